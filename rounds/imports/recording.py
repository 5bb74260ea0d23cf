"""Records a spool of judged rounds. One process writes a batch while another prepares the next."""

import time
from collections.abc import Generator, Iterable, Sequence

from django.db import connection

from rounds.actor import Actor
from rounds.checking.check import JudgedBatch
from rounds.checking.drafts import ROUNDS_AT_ONCE
from rounds.core.record import RoundRecord
from rounds.core.staging import in_batches
from rounds.imports.replacing import Batch, Replacer
from rounds.imports.summary import Summary
from rounds.ledger.cores import InTurn, process_count, spread
from rounds.ledger.record import Known, Recorded, record_rounds
from rounds.ledger.store import Prepared
from rounds.models import Checkpoint, Import

# Writers of rounds queue for their turn. Any other that waits for SQLite, such as someone signing in, looks
# every 100 ms and gets in only if it finds the lock free. So the import pauses after every few batches.
PAUSE_SECONDS, BATCHES_BETWEEN_PAUSES = 0.11, 3
# Only one process can write at a time, and one more keeps it supplied.
MOST_RECORDERS = 2
# A transaction ends early once its rounds take this much when packed, as those with many bettors do.
MOST_BYTES = 4 << 20


def record_batches(
    imported: Import,
    batches: Iterable[JudgedBatch],
    *,
    rounds: int,
    batch_size: int,
    actor: Actor,
    own_from: int | None,
    replacer: Replacer,
) -> Generator[Summary, None, None]:
    """Record the batches, which hold so many `rounds`, in their order. Yields each transaction's counts."""
    source, turns = imported.source, InTurn()
    size = Checkpoint.objects.get(source=source).size
    earlier_attempts = range(size if own_from is None else own_from, size)

    def record(numbered: tuple[int, list[JudgedBatch]]) -> Summary:
        number, counts = numbered[0], Summary()
        with turns.step(number) as wait_for_turn:
            judged, places = _unpacked(numbered[1])
            prepared = Prepared(source, [one for one in judged if isinstance(one, RoundRecord)]).count_early()
            wait_for_turn()
            if connection.vendor == "sqlite" and number and number % BATCHES_BETWEEN_PAUSES == 0:
                time.sleep(PAUSE_SECONDS)
            judged, places = replacer((judged, places), counts)
            results = record_rounds(
                source=source, drafts=judged, actor=actor, import_id=imported.pk, prepared=prepared
            )
        # By id, so that a round which the files have twice counts once.
        known = {
            result.record.id: (at, result.record)
            for at, result in enumerate(results)
            if isinstance(result, Known)
        }
        for position, held in known.values():
            if held.import_id == imported.pk and held.log_index in earlier_attempts:
                results[position] = Recorded(held)
        counts.count(results, places)
        return counts

    processes = min(process_count(), MOST_RECORDERS) if rounds > 2 * batch_size else 1
    with spread(record, processes, ahead=processes + 1) as record_each:
        most = max(batch_size // ROUNDS_AT_ONCE, 1)
        yield from record_each(
            enumerate(in_batches(batches, most, lambda one: len(one.rounds.data), MOST_BYTES))
        )


def _unpacked(group: Sequence[JudgedBatch]) -> Batch:
    judged = [one for batch in group for one in batch.rounds.unpacked()]
    return judged, [place for batch in group for place in batch.places]
