"""Runs an audit and keeps its result, and makes all derived state again from the facts."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from rounds.actor import Actor, require
from rounds.audit.derived import STATE_COLUMNS, state_rows
from rounds.audit.outside_log import check_guards, check_rows_outside_log, check_rule_versions, orphaned_state
from rounds.audit.result import AuditResult
from rounds.audit.walk import ENTRIES_AT_ONCE, ReportProgress, Walk
from rounds.ledger.derived import derive_casework
from rounds.ledger.load import load_rounds
from rounds.ledger.log import open_log
from rounds.ledger.sql import insert_rows, snapshot
from rounds.ledger.totals import rebuild_totals
from rounds.models import AuditRun, Round, RoundState, Source

PROBLEMS_KEPT = 200


def audit_source(
    source: Source, *, kept: Sequence[str] = (), progress: ReportProgress = lambda *_: None
) -> AuditResult:
    """Check one source, in one snapshot and in flat memory. `kept` are checkpoints that someone saved."""
    started = monotonic()
    with snapshot(), _rare_collections():
        # Read the source again in the snapshot, because its zone decides the days of its totals.
        report = AuditResult(Source.objects.get(pk=source.pk))
        walk = Walk(report, kept)
        walk.check_entries(progress)
        check_rows_outside_log(report, walk.size)
        check_rule_versions(report)
        walk.check_totals()
        check_guards(report)
    report.seconds = monotonic() - started
    return report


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


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Collect garbage less often. Records hold no cycles, so walking them again and again is wasted."""
    before = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def rebuild_derived(*, source: Source, actor: Actor, progress: ReportProgress = lambda *_: None) -> int:
    """Rebuild a source's derived rows, and return its number of rounds. Its writers wait meanwhile."""
    require(actor.is_operator)
    count = 0
    with open_log(source, actor.by) as log:
        for rows in orphaned_state():
            rows.delete()
        # Delete them all first, because a wrong row might hold the ref of a round that is rebuilt before it.
        RoundState.objects.filter(round__source=source).delete()
        for start in range(0, log.size, ENTRIES_AT_ONCE):
            end = min(start + ENTRIES_AT_ONCE, log.size)
            stretch = Round.objects.filter(source=source, log_index__gte=start, log_index__lt=end)
            records = load_rounds(list(stretch.values_list("pk", flat=True)))
            insert_rows(RoundState, STATE_COLUMNS, state_rows(records))
            derive_casework(records)
            count += len(records)
            progress(end, log.size)
        rebuild_totals(log)
    return count
