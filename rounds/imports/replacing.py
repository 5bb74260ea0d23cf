"""An import's part in replacing rounds: those of the file that differ from the record take its place."""

from collections import Counter
from collections.abc import Callable

from rounds.actor import Actor
from rounds.cases.replacing import preview_replacements, replace_rounds
from rounds.checking.faults import Place
from rounds.core.draft import Flaw, Refused
from rounds.core.record import RoundRecord
from rounds.imports.summary import MOST_REFS, Summary
from rounds.ledger.record import sort_out
from rounds.models import Import, Source

# Judged rounds, and where each of them starts.
Batch = tuple[list[RoundRecord | Refused], list[Place]]
# Takes a batch and the summary to count in, and gives what is left once its differing rounds are replaced.
Replacer = Callable[[Batch, Summary], Batch]


def replace_differing(
    batch: Batch, source: Source, summary: Summary, actor: Actor, reason: str, imported: Import | None
) -> Batch:
    """Gives what is left to record.

    Without an import to put them in, it only counts what it would replace.
    """
    rounds, places = batch
    # A ref that the file has twice could be replaced back and forth, so it stays a conflict.
    copies = Counter(record.ref for record in rounds)
    successors = [
        record
        for record, result in zip(rounds, sort_out(source, rounds), strict=True)
        if isinstance(record, RoundRecord) and isinstance(result, Refused) and copies[record.ref] == 1
    ]
    if not successors:
        return batch
    if imported is None:
        result = preview_replacements(source, successors, actor)
    else:
        result = replace_rounds(
            source=source, successors=successors, reason=reason, actor=actor, import_id=imported.pk
        )
    refusals = {skipped.ref: Flaw("conflict", skipped.why, "ref") for skipped in result.skipped}
    taken = [record.ref for record in successors if record.ref not in refusals]
    summary.replaced += result.done
    summary.proposed += result.proposed
    summary.known += result.already
    summary.replaced_refs = (summary.replaced_refs + taken)[:MOST_REFS]
    gone = set(taken)
    left: Batch = [], []
    for record, place in zip(rounds, places, strict=True):
        if record.ref in refusals:
            record = Refused([refusals[record.ref]], record.raw, record.ref, record.table, record.played_at)
        if record.ref not in gone:
            left[0].append(record)
            left[1].append(place)
    return left
