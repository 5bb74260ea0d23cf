"""What the audits so far have covered, for the admin's first page."""

from typing import NamedTuple

from django.db.models import Max, QuerySet

from rounds.actor import Actor
from rounds.audit.tasks import sources_being_audited
from rounds.models import AuditRun, Checkpoint, Source


class Coverage(NamedTuple):
    source: Source
    # The source's newest audit.
    run: AuditRun | None
    # The log entries that have been written since.
    unaudited: int
    is_running: bool

    @property
    def tone(self) -> str:
        """A source is shown as sound only if its audit covered something, and nothing has been added."""
        if self.run and self.run.problem_count:
            return "error"
        return "ok" if self.run and self.run.entries and not self.unaudited else ""


def audit_coverage(actor: Actor) -> list[Coverage]:
    """An item for each source, in a fixed number of queries. Those with problems come first."""
    runs = {run.source_id: run for run in _newest_runs(actor).defer("problems")}
    sizes, running = dict(Checkpoint.objects.values_list("source", "size")), sources_being_audited()
    found = []
    for source in actor.sources():
        run = runs.get(source.pk)
        unaudited = max(sizes.get(source.pk, 0) - (run.entries if run else 0), 0)
        found.append(Coverage(source, run, unaudited, source.pk in running))
    return sorted(found, key=lambda coverage: coverage.tone != "error")


def latest_audit(actor: Actor) -> AuditRun | None:
    """The newest audit; but while any source's own latest has problems, that one."""
    return max(_newest_runs(actor), key=lambda run: (run.problem_count > 0, run.pk), default=None)


def _newest_runs(actor: Actor) -> QuerySet[AuditRun]:
    runs = actor.narrow(AuditRun.objects.all(), player=None)
    return runs.filter(pk__in=runs.order_by().values("source").annotate(newest=Max("pk")).values("newest"))
