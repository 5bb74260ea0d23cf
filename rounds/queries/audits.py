from django.db.models import Max

from rounds.models import AuditRun
from rounds.queries.scope import Scope


def latest_audit(scope: Scope) -> AuditRun | None:
    """The newest audit; but while any source's own latest has problems, that one."""
    runs = scope.narrow(AuditRun.objects.all(), player=None)
    latest = runs.order_by().values("source").annotate(newest=Max("pk")).values("newest")
    return max(
        runs.filter(pk__in=latest).select_related("source"),
        key=lambda run: (run.problem_count > 0, run.pk),
        default=None,
    )
