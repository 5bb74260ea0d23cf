from rounds.models import Source
from rounds.queries.accounts import is_superuser
from rounds.queries.scope import Scope
from rounds.services.errors import require
from rounds.services.log import open_log


def set_approval_limit(*, source: Source, limit: int | None, actor: Scope) -> None:
    """In hundredths; None asks for no approvals. Under the lock, so a correction sees one limit."""
    require(is_superuser(actor))
    with open_log(source, actor.by):
        Source.objects.filter(pk=source.pk).update(approval_limit=limit)
