"""The one write path for rounds. The API, the form, the importer and the dealer all end here."""

import json
import secrets
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from rounds.actor import Actor, require
from rounds.core.draft import Draft, Refused
from rounds.core.judge import conflict, judge_all
from rounds.core.record import RoundRecord
from rounds.ledger.carry import carry_into
from rounds.ledger.derived import derive_new
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.rows import BETTORS, HANDS, ROUNDS
from rounds.ledger.sql import reserve_ids, time_adapter
from rounds.models import ImportRefusal, Player, Refusal, Round, RoundState, Source
from rounds.proofs.entries import round_entry
from rounds.proofs.entries_v1 import SALT_SIZE
from rules.services import ensure_stored

# Smaller batches spend their time committing; larger ones keep other writers waiting.
BATCH_SIZE = 5000

NAMES_AT_ONCE = 10_000
# A refusal is kept for good, so only this many characters of it are. A full table of ten takes about 3,000.
LONGEST_KEPT = 20_000


class Recorded(NamedTuple):
    record: RoundRecord


class Known(NamedTuple):
    """A round that was already recorded with the same content. `record` is the stored one."""

    record: RoundRecord


Result = Recorded | Known | Refused


class Holders(NamedTuple):
    """What is already stored under some refs."""

    # The rounds that hold them.
    held: dict[str, RoundRecord]
    # The refs that a withdrawn round once held.
    vacated: set[str]


def holders_of(source: Source, batch: Sequence[RoundRecord | Refused]) -> Holders:
    refs = [record.ref for record in batch if not isinstance(record, Refused) or record.early]
    states = RoundState.objects.filter(source=source, ref__in=refs).values_list("round_id", "ref", "vacated")
    held = load_rounds([round_id for round_id, _ref, vacated in states if not vacated])
    return Holders({record.ref: record for record in held}, {ref for _id, ref, vacated in states if vacated})


def sort_out(source: Source, batch: Sequence[RoundRecord | Refused]) -> list[Result]:
    """Tell new rounds from retries and conflicts, within the batch too. It needs no lock for a preview."""
    held = holders_of(source, batch).held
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
    if fault := conflict(record, earlier):
        return Refused([fault], record.raw, record.ref, record.table, record.played_at)
    return Known(earlier)


def record_rounds(
    *,
    source: Source,
    drafts: Sequence[Draft | RoundRecord | Refused],
    actor: Actor,
    import_id: int | None = None,
) -> list[Result]:
    """Judge, store and log up to `BATCH_SIZE` rounds in one transaction. One result for each, in order."""
    require(actor.may_record)
    # Judge before taking the lock, so that other writers do not wait for it.
    batch = judge_all(drafts)
    with open_log(source, actor.by) as log:
        return record_batch(log, batch, import_id)


def record_batch(log: Log, batch: Sequence[RoundRecord | Refused], import_id: int | None) -> list[Result]:
    held, vacated = holders_of(log.source, batch)
    results = [result_for(record, held) for record in batch]
    new = [result.record for result in results if isinstance(result, Recorded)]
    store_rounds(log, new, import_id)
    if vacated:
        carry_into(log, [record for record in new if record.ref in vacated])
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


def store_rounds(log: Log, records: Sequence[RoundRecord], import_id: int | None) -> None:
    if not records:
        return
    _stamp(log, records, import_id)
    # Rules are stored in sorted order, so that two sources storing the same new rules cannot deadlock.
    rule_ids = {
        rules: ensure_stored(rules=rules, by=log.by).pk
        for rules in sorted({record.rules for record in records}, key=lambda rules: rules[:2])
    }
    times = list(map(time_adapter(), (record.played_at for record in records)))
    ROUNDS.insert(
        records,
        played_at=times,
        rules_id=[rule_ids[record.rules] for record in records],
        imported_id=[record.import_id for record in records],
        deal_id=[record.dealt and record.dealt.deal_id for record in records],
        client_seeds=[record.dealt and json.dumps(record.dealt.client_seeds) for record in records],
    )
    HANDS.insert(
        [hand for record in records for hand in record.hands],
        round_id=[record.id for record in records for _hand in record.hands],
        played_at=[time for record, time in zip(records, times, strict=True) for _hand in record.hands],
    )
    if bettors := [bettor for record in records for bettor in record.bettors]:
        BETTORS.insert(
            bettors,
            round_id=[record.id for record in records for _bettor in record.bettors],
            played_at=[time for record, time in zip(records, times, strict=True) for _ in record.bettors],
            cards=[""] * len(bettors),
        )
    log.append(Round.entry_kind, [(record.id, round_entry(record, log.origin)) for record in records])
    derive_new(log, records)


def _stamp(log: Log, records: Sequence[RoundRecord], import_id: int | None) -> None:
    names = {stake.player for record in records for stake in record.stakes}
    players = _player_ids(log.source, names - {""})
    salts = secrets.token_bytes(SALT_SIZE * len(records))
    source_id, first_index = log.source.pk, log.size
    for number, (record, round_id) in enumerate(zip(records, reserve_ids(Round, len(records)), strict=True)):
        record.id, record.source_id, record.log_index = round_id, source_id, first_index + number
        record.at, record.by, record.import_id = log.at, log.by, import_id or record.import_id
        record.salt = salts[number * SALT_SIZE : (number + 1) * SALT_SIZE]
        for seat in record.seats:
            seat.player_id = players.get(seat.player)


def _player_ids(source: Source, names: set[str]) -> dict[str, int]:
    wanted = sorted(names)
    ids: dict[str, int] = {}
    for start in range(0, len(wanted), NAMES_AT_ONCE):
        known = Player.objects.filter(source=source, name__in=wanted[start : start + NAMES_AT_ONCE])
        ids.update(known.values_list("name", "pk"))
    new = Player.objects.bulk_create([Player(source=source, name=name) for name in wanted if name not in ids])
    return ids | {player.name: player.pk for player in new}
