"""Runs an audit in the background worker, when staff ask for one in the admin."""

from datetime import timedelta

from rounds.actor import Actor, require
from rounds.audit.services import audit_source, save_result
from rounds.jobs.tasks import Run, task
from rounds.models import Source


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
