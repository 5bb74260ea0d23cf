"""The audit that the admin's first page shows."""

from django.db.models import Max

from rounds.actor import Actor
from rounds.models import AuditRun


def latest_audit(actor: Actor) -> AuditRun | None:
    """The newest audit; but while any source's own latest has problems, that one."""
    runs = actor.narrow(AuditRun.objects.all(), player=None)
    latest = runs.order_by().values("source").annotate(newest=Max("pk")).values("newest")
    return max(
        runs.filter(pk__in=latest).select_related("source"),
        key=lambda run: (run.problem_count > 0, run.pk),
        default=None,
    )
