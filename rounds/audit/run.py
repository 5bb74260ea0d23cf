import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic

from rounds.audit.report import Report
from rounds.audit.strays import check_guards, check_rule_versions, check_strays
from rounds.audit.walk import Progress, Walk
from rounds.models import AuditRun, Source
from rounds.queries.snapshot import snapshot

PROBLEMS_KEPT = 200


def audit_source(source: Source, *, kept: Sequence[str] = (), progress: Progress = lambda *_: None) -> Report:
    """Check one source, in one snapshot and in flat memory. `kept` are checkpoints that someone saved."""
    started = monotonic()
    with snapshot(), _rare_collections():
        # Read again in the snapshot: its zone decides the days of its totals.
        report = Report(Source.objects.get(pk=source.pk))
        walk = Walk(report, kept)
        walk.check_entries(progress)
        check_strays(report, walk.size)
        check_rule_versions(report)
        walk.check_totals()
        check_guards(report)
    report.seconds = monotonic() - started
    return report


def save_report(report: Report) -> AuditRun:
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
    """Records hold no cycles, and the collector would go through each stretch of them many times."""
    before = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)
