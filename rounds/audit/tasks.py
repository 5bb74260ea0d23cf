"""Runs an audit in the background worker, when staff ask for one in the admin."""

from datetime import timedelta

from django.utils import timezone
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from rounds.actor import Actor, require
from rounds.audit.services import audit_source, save_result
from rounds.models import Source

AUDIT_QUEUE = "audits"
# An audit whose worker was killed never ends. After this long, it may be asked for again.
PATIENCE = timedelta(minutes=30)


def request_audit(*, source: Source, actor: Actor) -> None:
    """Ask the worker to audit a source, unless it has been asked already."""
    require(actor.is_staff)
    if source.pk not in sources_being_audited():
        run_audit.enqueue(source.pk)


def sources_being_audited() -> set[int]:
    unfinished = DBTaskResult.objects.filter(
        queue_name=AUDIT_QUEUE, finished_at=None, enqueued_at__gt=timezone.now() - PATIENCE
    )
    return {call["args"][0] for call in unfinished.values_list("args_kwargs", flat=True)}


@task(queue_name=AUDIT_QUEUE)
def run_audit(source_id: int) -> None:
    save_result(audit_source(Source.objects.get(pk=source_id)))
