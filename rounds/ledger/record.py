"""The one write path for rounds. The API, the form, the importer and the dealer all end here.

Most of the work needs no lock, and is kept apart in `Prepared`. An import does that part for one batch while
another process is writing the batch before it.
"""

import json
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import repeat
from operator import is_
from typing import NamedTuple

from django.db import connection

from rounds.actor import Actor, require
from rounds.core.draft import Draft, Refused
from rounds.core.judge import conflict, judge_all
from rounds.core.record import RoundRecord
from rounds.core.totals import STATE, Tally, state_of
from rounds.ledger import sql
from rounds.ledger.carry import carry_into
from rounds.ledger.derived import Additions, Ids
from rounds.ledger.holdings import note_held
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.rows import BETTORS, HANDS, ROUNDS
from rounds.ledger.turns import GroupCommit
from rounds.models import Hand, ImportRefusal, Player, Refusal, Round, RoundState, Source
from rounds.models.log import new_salt
from rounds.proofs.entries import entry_fields, stamped_entry
from rules.services import ensure_stored

# Smaller batches spend their time committing; larger ones keep other writers waiting.
BATCH_SIZE = 5000

# A refusal is kept for good, so only this many characters of it are. A full table of ten takes about 3,000.
LONGEST_KEPT = 20_000


class Recorded(NamedTuple):
    record: RoundRecord


class Known(NamedTuple):
    """A round that was already recorded with the same content. `record` is the stored one."""

    record: RoundRecord


Result = Recorded | Known | Refused

_together = GroupCommit[RoundRecord | Refused, Result](BATCH_SIZE)


class Prepared:
    """What can be worked out about some new rounds before they, their players and their rules have ids."""

    def __init__(self, source: Source, records: Sequence[RoundRecord]) -> None:
        self.records, self.timezone = records, source.timezone
        for record in records:
            record.salt = new_salt()
        self.entries = list(map(entry_fields, records))
        self.times = list(map(sql.time_adapter(), (record.played_at for record in records)))
        self.states = sql.columns_of(STATE, map(state_of, records))
        self.rounds = ROUNDS.encode(records, "played_at", "id", "source_id", "log_index", "at", "by")
        bettors = [bettor for record in records for bettor in record.bettors]
        self.seats = {
            "hands": HANDS.encode([hand for record in records for hand in record.hands], "player_id"),
            "bettors": BETTORS.encode(bettors, "player_id") | {"cards": [""] * len(bettors)},
        }
        self.players = {seat.player for record in records for seat in record.seats} - {""}
        self.totals = Additions(Tally(source.zone, records))

    def fits(self, source: Source, records: Sequence[RoundRecord]) -> bool:
        """False if some rounds turned out to be known, or if the source's days have changed."""
        same_rounds = len(records) == len(self.records) and all(map(is_, records, self.records))
        return same_rounds and source.timezone == self.timezone


def holders_of(
    source: Source, batch: Sequence[RoundRecord | Refused]
) -> tuple[dict[str, RoundRecord], set[str]]:
    """The stored rounds that hold these rounds' refs, and those of the refs that a withdrawn round held."""
    refs = [record.ref for record in batch if not isinstance(record, Refused) or record.early]
    states = RoundState.objects.filter(source=source, ref__in=sql.any_text(refs))
    rows = states.values_list("round", "ref", "vacated")
    held = load_rounds([round_id for round_id, _ref, vacated in rows if not vacated])
    return {record.ref: record for record in held}, {ref for _id, ref, vacated in rows if vacated}


def sort_out(source: Source, batch: Sequence[RoundRecord | Refused]) -> list[Result]:
    """Tell new rounds from retries and conflicts, within the batch too. It needs no lock for a preview."""
    held, _vacated = holders_of(source, batch)
    return [result_for(record, held) for record in batch]


def result_for(record: RoundRecord | Refused, held: dict[str, RoundRecord]) -> Result:
    """What becomes of one round. A new one is added to `held`."""
    if isinstance(record, Refused):
        # A round that we once accepted stays known, even if our clock has since been set back.
        if record.early and record.ref in held and not conflict(record.early, held[record.ref]):
            return Known(held[record.ref])
        return record
    if (earlier := held.setdefault(record.ref, record)) is record:
        return Recorded(record)
    if flaw := conflict(record, earlier):
        return Refused([flaw], record.raw, record.ref, record.table, record.played_at)
    return Known(earlier)


def record_rounds(
    *,
    source: Source,
    drafts: Sequence[Draft | RoundRecord | Refused],
    actor: Actor,
    import_id: int | None = None,
    prepared: Prepared | None = None,
) -> list[Result]:
    """Judge, store and log some rounds in one transaction. One result for each, in order.

    Cut a long history into at most `BATCH_SIZE` rounds at a time.
    `prepared` saves time under the lock, if it was made of exactly the rounds that turn out to be new.
    """
    require(actor.may_record)
    # Judge before taking the lock, so that other writers do not wait for it.
    batch = judge_all(drafts)

    def write(all_waiting: Callable[[], list[RoundRecord | Refused]]) -> list[Result]:
        with open_log(source, actor.by) as log:
            return record_batch(log, all_waiting(), import_id, prepared)

    if connection.in_atomic_block:
        # The caller's own transaction may yet be rolled back, so it can take nobody else's rounds.
        return write(lambda: batch)
    return _together.write((source.pk, actor.by, import_id), batch, write)


def record_batch(
    log: Log, batch: Sequence[RoundRecord | Refused], import_id: int | None, prepared: Prepared | None = None
) -> list[Result]:
    held, vacated = holders_of(log.source, batch)
    results = [result_for(record, held) for record in batch]
    new = [result.record for result in results if isinstance(result, Recorded)]
    store_rounds(log, new, import_id, prepared)
    if returning := [record for record in new if record.ref in vacated]:
        carry_into(log, returning)
    if import_id:
        note_held(import_id, (result.record for result in results if isinstance(result, Known)))
    keep_refusals(log, [result for result in results if isinstance(result, Refused)], import_id)
    return results


def keep_refusals(log: Log, refused: Sequence[Refused], import_id: int | None) -> None:
    if not refused:
        return
    rows: dict[str, Refusal] = {}
    for refusal in refused:
        raw = refusal.raw_text
        digest = sha256(f"{refusal.code}\n{raw}".encode()).hexdigest()
        rows[digest] = Refusal(
            ref=refusal.ref,
            table=refusal.table,
            played_at=refusal.played_at,
            code=refusal.code,
            message=refusal.detail.to_json(),
            raw=raw if len(raw) <= LONGEST_KEPT else raw[:LONGEST_KEPT] + "…",
            digest=digest,
            imported_id=import_id,
        )
    kept = set(Refusal.objects.filter(source=log.source, digest__in=rows).values_list("digest", flat=True))
    log.add_all([row for digest, row in rows.items() if digest not in kept])
    if import_id:
        ids = Refusal.objects.filter(source=log.source, digest__in=rows).values_list("pk", flat=True)
        listed = [ImportRefusal(imported_id=import_id, refusal_id=pk) for pk in ids]
        ImportRefusal.objects.bulk_create(listed, ignore_conflicts=True)


def store_rounds(
    log: Log, records: Sequence[RoundRecord], import_id: int | None, prepared: Prepared | None = None
) -> None:
    """Store new rounds: their rows, their log entries and what is derived from them."""
    if not records:
        return
    if prepared is None or not prepared.fits(log.source, records):
        prepared = Prepared(log.source, records)
    ids, count = _ids_for(log, prepared), len(records)
    round_ids, indexes = sql.reserve_ids(Round, count), range(log.size, log.size + count)
    for record, round_id, index in zip(records, round_ids, indexes, strict=True):
        record.id, record.source_id, record.log_index = round_id, log.source.pk, index
        record.at, record.by, record.import_id = log.at, log.by, import_id or record.import_id
        for seat in record.seats:
            seat.player_id = ids.get(seat.player)

    common: sql.Columns = {"source_id": [log.source.pk] * count, "played_at": prepared.times}
    stamped: sql.Columns = {
        "id": round_ids,
        "log_index": indexes,
        "at": [sql.time_adapter()(log.at)] * count,
        "by": [log.by] * count,
        "rules_id": [ids[record.rules[:2]] for record in records],
        "imported_id": [record.import_id for record in records],
        "deal_id": [record.dealt and record.dealt.deal_id for record in records],
        "client_seeds": [record.dealt and json.dumps(record.dealt.client_seeds) for record in records],
    }
    sql.insert_columns(Round, prepared.rounds | common | stamped)
    for kind, columns in prepared.seats.items():
        timed = zip(records, prepared.times, strict=True)
        owners = [(one.id, time, seat.player_id) for one, time in timed for seat in getattr(one, kind)]
        sql.insert_columns(Hand, columns | sql.columns_of(("round_id", "played_at", "player_id"), owners))
    sql.insert_columns(RoundState, prepared.states | common | {"round_id": round_ids, "last_index": indexes})
    entries = map(stamped_entry, prepared.entries, records, repeat(log.origin))
    log.append("round", zip(round_ids, entries, strict=True))
    prepared.totals.store(log.source, ids)


def _ids_for(log: Log, prepared: Prepared) -> Ids:
    """Players and rules that are new are stored here."""
    known = Player.objects.filter(source=log.source, name__in=sql.any_text(prepared.players))
    ids: Ids = dict(sql.plain_rows(known, "name", "pk"))
    new = [Player(source=log.source, name=name) for name in sorted(prepared.players - ids.keys())]
    ids |= {player.name: player.pk for player in Player.objects.bulk_create(new)}
    # Rules are stored in sorted order, so that two sources storing the same new rules cannot deadlock.
    used = {record.rules[:2]: record.rules for record in prepared.records}
    return ids | {key: ensure_stored(rules=used[key], by=log.by).pk for key in sorted(used)}
