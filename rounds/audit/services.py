"""Runs an audit and keeps its result, and makes all derived state again from the facts."""

from collections.abc import Sequence
from contextlib import ExitStack
from time import monotonic

from django.db import connection

from rounds.actor import Actor, require
from rounds.audit.derived import STATE_COLUMNS, TotalsCheck, Weights, state_rows
from rounds.audit.outside_log import check_guards, check_rows_outside_log, check_rule_versions, orphaned_state
from rounds.audit.result import AuditResult
from rounds.audit.tree import TreeCheck
from rounds.audit.walk import ENTRIES_AT_ONCE, ReportProgress, Stretch, Walked, walk
from rounds.ledger.batches import batches_of_ids
from rounds.ledger.cores import process_count, spread
from rounds.ledger.derived import derive_casework
from rounds.ledger.load import load_rounds
from rounds.ledger.log import open_log
from rounds.ledger.sql import insert_rows, long_run, snapshot
from rounds.ledger.totals import rebuild_totals
from rounds.models import AuditRun, Checkpoint, LogEntry, Round, RoundState, Source
from rounds.models.guards import fact_models

PROBLEMS_KEPT = 200
ENTRIES_WORTH_FORKING = 10_000
# Enough to keep the helpers busy while the audit's own process does its part.
STRETCHES_AHEAD = 20


def audit_source(
    source: Source, *, kept: Sequence[str] = (), progress: ReportProgress = lambda *_: None
) -> AuditResult:
    """Check one source, in one snapshot and in flat memory. `kept` are checkpoints that someone saved."""
    started = monotonic()
    is_long = LogEntry.objects.filter(source=source, log_index=ENTRIES_WORTH_FORKING).exists()
    with (
        long_run(),
        spread(_Helper().walk, process_count() if is_long else 1, ahead=STRETCHES_AHEAD) as walk_all,
        snapshot(),
    ):
        # Read the source again in the snapshot, because its zone decides the days of its totals.
        report = AuditResult(Source.objects.get(pk=source.pk))
        tree, totals = TreeCheck(report, kept), TotalsCheck(report.source)
        stretches = _stretches(report.source, tree, totals.weights)
        walked = walk_all(stretches)
        # These need nothing from the walk, so they are done while the helpers are busy with it.
        outside = AuditResult(report.source)
        check_rows_outside_log(outside, tree.size)
        totals.read_stored()
        for stretch, found in zip(stretches, walked, strict=True):
            for part, leaves, checksums in found or walk(stretch):
                report.include(part)
                totals.add_checksums(checksums)
                for leaf in leaves:
                    tree.append(*leaf)
            report.entries = stretch.end
            progress(stretch.end, tree.size)
        if tree.origin:
            tree.finish()
        report.include(outside)
        check_rule_versions(report)
        totals.report_to(report)
        check_guards(report)
    report.seconds = monotonic() - started
    return report


def _stretches(source: Source, tree: TreeCheck, weights: Weights) -> list[Stretch]:
    # Without its origin no entry can be rebuilt, and every one would be reported.
    size, step, note = tree.size if tree.origin else 0, ENTRIES_AT_ONCE, _note_of(source)
    models = [model for model in fact_models() if model._default_manager.filter(source=source).exists()]
    return [
        Stretch(source, tree.origin, start, min(start + step, size), weights, note, models)
        for start in range(0, size, step)
    ]


def _note_of(source: Source) -> object:
    return Checkpoint.objects.filter(source=source).values_list("note", flat=True).first()


class _Helper:
    """Walks stretches for an audit, perhaps in another process, which then needs a snapshot of its own."""

    def __init__(self) -> None:
        self._until_exit = ExitStack()

    def walk(self, stretch: Stretch) -> list[Walked] | None:
        """None if something was logged between the two snapshots. The audit then walks the stretch itself."""
        if not connection.in_atomic_block:
            self._until_exit.enter_context(snapshot())
        return walk(stretch) if _note_of(stretch.source) == stretch.note else None


def save_result(report: AuditResult) -> AuditRun:
    return AuditRun.objects.create(
        source=report.source,
        at=report.at,
        seconds=report.seconds,
        rounds=report.rounds,
        entries=report.entries,
        kept_checkpoints=report.kept_checkpoints,
        problem_count=report.problem_count,
        problems=[
            problem.to_json() | {"detail": problem.detail.to_json()}
            for problem in report.problems[:PROBLEMS_KEPT]
        ],
    )


def rebuild_derived(*, source: Source, actor: Actor, progress: ReportProgress = lambda *_: None) -> int:
    """Rebuild a source's derived rows, and return its number of rounds. Its writers are refused meanwhile."""
    require(actor.is_operator)
    count = 0
    with open_log(source, actor.by, rebuilding=True) as log:
        for rows in orphaned_state():
            rows.delete()
        # Delete them all first, because a wrong row might hold the ref of a round that is rebuilt before it.
        RoundState.objects.filter(round__source=source).delete()
        for start in range(0, log.size, ENTRIES_AT_ONCE):
            end = min(start + ENTRIES_AT_ONCE, log.size)
            stretch = Round.objects.filter(source=source, log_index__gte=start, log_index__lt=end)
            for ids in batches_of_ids(list(stretch.values_list("pk", flat=True)), ENTRIES_AT_ONCE):
                records = load_rounds(ids)
                insert_rows(RoundState, STATE_COLUMNS, state_rows(records))
                derive_casework(records)
                count += len(records)
            progress(end, log.size)
        rebuild_totals(log)
    return count
