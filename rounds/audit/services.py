"""Runs an audit and keeps its result, and makes all derived state again from the facts."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise, zip_longest
from time import monotonic

from django.db import connection

from rounds.actor import Actor, require
from rounds.audit.outside_log import check_guards, check_rows_outside_log, check_rule_versions, orphaned_state
from rounds.audit.result import AuditResult
from rounds.audit.totals import Checksums, report_gaps, stored_checksums
from rounds.audit.tree import TreeCheck
from rounds.audit.walk import Stretch, Walk, state_rows
from rounds.core.record import RoundRecord
from rounds.core.totals import STATE
from rounds.ledger.cores import process_count, spread
from rounds.ledger.derived import derive_casework, rebuild_totals
from rounds.ledger.load import batches_of_ids
from rounds.ledger.log import open_log
from rounds.ledger.sql import insert_rows, plain_rows, snapshot
from rounds.models import AuditRun, Checkpoint, LogEntry, Round, RoundState, Source
from rounds.models.guards import fact_models

# Called with the number of entries checked, and the number there are.
ReportProgress = Callable[[int, int], object]

PROBLEMS_KEPT = 200
ENTRIES_AT_ONCE = 2000
ENTRIES_WORTH_FORKING = 10_000
# Enough to keep the helpers busy while the audit's own process does its part.
STRETCHES_AHEAD = 20


def audit_source(
    source: Source, *, kept: Sequence[str] = (), progress: ReportProgress = lambda *_: None
) -> AuditResult:
    """Check one source, in one snapshot and in flat memory. `kept` are checkpoints that someone saved."""
    started = monotonic()
    is_long = LogEntry.objects.filter(source=source, log_index=ENTRIES_WORTH_FORKING).exists()
    walk_apart = partial(_walk_apart, ExitStack())
    processes = process_count() if is_long else 1
    with spread(walk_apart, processes, ahead=STRETCHES_AHEAD) as walk_all, snapshot():
        # Read the source again in the snapshot, because its zone decides the days of its totals.
        report = AuditResult(Source.objects.get(pk=source.pk))
        tree, salt, gaps = TreeCheck(report, kept), secrets.randbits(60), Checksums()
        walks = walk_all(_stretches(report.source, tree, salt))
        # These checks, and the reading of the totals, need nothing from the walk. So they are done while the
        # helpers are busy with it.
        outside = AuditResult(report.source)
        check_rows_outside_log(outside, tree.size)
        for stored, found in zip_longest(stored_checksums(report.source, salt), walks):
            gaps.subtract(stored)
            if found:
                walk = found if isinstance(found, Walk) else Walk(found)
                report.include(walk.report)
                gaps.update(walk.checksums)
                for leaf in walk.leaves:
                    tree.append(*leaf)
                report.entries = walk.end
                progress(walk.end, tree.size)
        if tree.origin:
            tree.finish()
        report.include(outside)
        check_rule_versions(report)
        report_gaps(report, gaps)
        check_guards(report)
    report.seconds = monotonic() - started
    return report


def _stretches(source: Source, tree: TreeCheck, salt: int) -> Iterator[Stretch]:
    """A stretch is cut shorter where its rounds have more bettors than fit in memory at once."""
    # Without its origin no entry can be rebuilt, and every one would be reported.
    size, note = tree.size if tree.origin else 0, _note_of(source)
    models = [model for model in fact_models() if model._default_manager.filter(source=source).exists()]
    with_bettors = Round.objects.filter(source=source, shared=True).order_by("log_index")
    for first in range(0, size, ENTRIES_AT_ONCE):
        last = min(first + ENTRIES_AT_ONCE, size)
        rounds = with_bettors.filter(log_index__gte=first, log_index__lt=last)
        indexes = dict[int, float](plain_rows(rounds, "id", "log_index"))
        cuts = [int(indexes[ids[0]]) for ids in batches_of_ids(list(indexes), ENTRIES_AT_ONCE)][1:]
        for start, end in pairwise([first, *cuts, last]):
            yield Stretch(source, tree.origin, start, end, salt, note, models)


def _note_of(source: Source) -> object:
    return Checkpoint.objects.filter(source=source).values_list("note", flat=True).first()


def _walk_apart(until_exit: ExitStack, stretch: Stretch) -> Walk | Stretch:
    """Another process needs a snapshot of its own. If that is a later one, it gives the stretch back."""
    if not connection.in_atomic_block:
        until_exit.enter_context(snapshot())
    return Walk(stretch) if _note_of(stretch.source) == stretch.note else stretch


def save_result(report: AuditResult) -> AuditRun:
    counts = ("source", "at", "seconds", "rounds", "entries", "kept_checkpoints", "problem_count")
    problems = [one.to_json() | {"detail": one.detail.to_json()} for one in report.problems[:PROBLEMS_KEPT]]
    return AuditRun.objects.create(problems=problems, **{name: getattr(report, name) for name in counts})


def rebuild_derived(*, source: Source, actor: Actor, progress: ReportProgress = lambda *_: None) -> int:
    """Rebuild a source's derived rows, and return its number of rounds. Its writers are refused meanwhile."""
    require(actor.is_operator)

    def derive(records: list[RoundRecord]) -> None:
        insert_rows(RoundState, (*STATE, "played_at", "last_index"), state_rows(records))
        derive_casework(records)
        progress(records[-1].log_index, log.size)

    with open_log(source, actor.by, rebuilding=True) as log:
        for rows in orphaned_state():
            rows.delete()
        # Delete them all first, because a wrong row might hold the ref of a round that is rebuilt before it.
        RoundState.objects.filter(round__source=source).delete()
        rebuild_totals(log, also=derive)
        return Round.objects.filter(source=source).count()
