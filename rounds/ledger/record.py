"""The one write path for rounds. The API, the form, the importer and the dealer all end here."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import NamedTuple

from django.db import connection

from rounds.actor import Actor, require
from rounds.core.draft import Draft, Refused
from rounds.core.judge import conflict, judge_all
from rounds.core.record import RoundRecord
from rounds.ledger.carry import carry_into
from rounds.ledger.holdings import note_held
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log, open_log
from rounds.ledger.sql import any_text
from rounds.ledger.store import Prepared, store_rounds
from rounds.ledger.turns import GroupCommit
from rounds.models import ImportRefusal, Refusal, RoundState, Source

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


def holders_of(
    source: Source, batch: Sequence[RoundRecord | Refused]
) -> tuple[dict[str, RoundRecord], set[str]]:
    """The stored rounds that hold these rounds' refs, and those of the refs that a withdrawn round held."""
    refs = [record.ref for record in batch if not isinstance(record, Refused) or record.early]
    states = RoundState.objects.filter(source=source, ref__in=any_text(refs))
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
