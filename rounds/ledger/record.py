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
from rounds.ledger.derived import derive_new
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.rows import HANDS, ROUNDS
from rounds.ledger.sql import reserve_ids, time_adapter
from rounds.models import ImportRefusal, Player, Refusal, Round, RoundState, Source
from rounds.proofs.entries import round_entry
from rounds.proofs.entries_v1 import SALT_SIZE
from rules.services import ensure_stored

# Smaller batches spend their time committing; larger ones keep other writers waiting.
BATCH_SIZE = 5000

NAMES_AT_ONCE = 10_000


class Recorded(NamedTuple):
    record: RoundRecord


class Known(NamedTuple):
    """A round that was already recorded with the same content. `record` is the stored one."""

    record: RoundRecord


Result = Recorded | Known | Refused


def sort_out(source: Source, batch: Sequence[RoundRecord | Refused]) -> list[Result]:
    """Tell new rounds from retries and conflicts, within the batch too. It needs no lock for a preview."""
    refs = [record.ref for record in batch if not isinstance(record, Refused)]
    holders = RoundState.objects.filter(source=source, ref__in=refs, vacated=0)
    held = {record.ref: record for record in load_rounds(list(holders.values_list("round_id", flat=True)))}
    results: list[Result] = []
    for record in batch:
        if isinstance(record, Refused):
            results.append(record)
        elif (earlier := held.setdefault(record.ref, record)) is record:
            results.append(Recorded(record))
        elif fault := conflict(record, earlier):
            results.append(Refused([fault], record.raw, record.ref, record.table, record.played_at))
        else:
            results.append(Known(earlier))
    return results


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
        results = sort_out(source, batch)
        store_rounds(log, [result.record for result in results if isinstance(result, Recorded)], import_id)
        _keep_refusals(log, [result for result in results if isinstance(result, Refused)], import_id)
    return results


def _keep_refusals(log: Log, refused: Sequence[Refused], import_id: int | None) -> None:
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
            raw=raw,
            digest=digest,
            imported_id=import_id,
        )
    kept = set(Refusal.objects.filter(source=log.source, digest__in=rows).values_list("digest", flat=True))
    log.add_all([row for digest, row in rows.items() if digest not in kept])
    if import_id and rows:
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
    log.append(Round.entry_kind, [(record.id, round_entry(record, log.origin)) for record in records])
    derive_new(log, records)


def _stamp(log: Log, records: Sequence[RoundRecord], import_id: int | None) -> None:
    names = {stake.player for record in records for stake in record.stakes}
    players = _player_ids(log.source, names - {""})
    salts = secrets.token_bytes(SALT_SIZE * len(records))
    source_id, first_index = log.source.pk, log.size
    for number, (record, round_id) in enumerate(zip(records, reserve_ids(Round, len(records)), strict=True)):
        record.id, record.source_id, record.log_index = round_id, source_id, first_index + number
        record.at, record.by, record.import_id = log.at, log.by, import_id
        record.salt = salts[number * SALT_SIZE : (number + 1) * SALT_SIZE]
        for hand in record.hands:
            hand.player_id = players.get(hand.player)


def _player_ids(source: Source, names: set[str]) -> dict[str, int]:
    wanted = sorted(names)
    ids: dict[str, int] = {}
    for start in range(0, len(wanted), NAMES_AT_ONCE):
        known = Player.objects.filter(source=source, name__in=wanted[start : start + NAMES_AT_ONCE])
        ids.update(known.values_list("name", "pk"))
    new = Player.objects.bulk_create([Player(source=source, name=name) for name in wanted if name not in ids])
    return ids | {player.name: player.pk for player in new}
