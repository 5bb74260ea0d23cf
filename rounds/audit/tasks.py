"""The audits that staff ask for in the admin, which the worker runs, and what they have covered."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Max

from rounds.actor import Actor, require
from rounds.audit.services import audit_source, save_result
from rounds.jobs.tasks import Run, task
from rounds.models import AuditRun, Checkpoint, Job, Source


def request_audit(*, source: Source, actor: Actor) -> None:
    """Ask the worker to audit a source, unless it is doing so already."""
    require(actor.is_staff)
    if (earlier := run_audit.find(source_id=source.pk)) and earlier.is_finished:
        earlier.remove()
    run_audit.ask(source_id=source.pk)


def cancel_audit(*, source: Source, actor: Actor) -> None:
    require(actor.is_staff)
    run_audit.cancel(source_id=source.pk)


# The job stays so that the admin can say why it failed, if it did.
@task(kept_for=timedelta(days=1))
def run_audit(run: Run, *, source_id: int) -> None:
    source = Source.objects.get(pk=source_id)
    save_result(audit_source(source, progress=lambda done, total: run.progress("auditing", done / total)))


class Coverage(NamedTuple):
    source: Source
    # The source's newest audit.
    run: AuditRun | None
    # The log entries that have been written since.
    unaudited: int
    # The audit that was last asked for in the admin.
    job: Job | None

    @property
    def tone(self) -> str:
        """A source is shown as sound only if its audit covered something, and nothing has been added."""
        if self.run and self.run.problem_count:
            return "error"
        return "ok" if self.run and self.run.entries and not self.unaudited else ""


def audit_coverage(actor: Actor) -> list[Coverage]:
    """An item for each source, in a fixed number of queries. Those with problems come first."""
    newest = AuditRun.objects.order_by().values("source").annotate(newest=Max("pk")).values("newest")
    runs = {run.source_id: run for run in AuditRun.objects.filter(pk__in=newest).defer("problems")}
    sizes = dict(Checkpoint.objects.values_list("source", "size"))
    jobs = {job.arguments["source_id"]: job for job in run_audit.jobs()}
    found = []
    for source in actor.sources():
        run = runs.get(source.pk)
        unaudited = max(sizes.get(source.pk, 0) - (run.entries if run else 0), 0)
        found.append(Coverage(source, run, unaudited, jobs.get(source.pk)))
    return sorted(found, key=lambda coverage: coverage.tone != "error")
