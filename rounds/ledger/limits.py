"""Changes a source's approval limit and logs the change, so that it cannot be lifted unseen."""

from rounds.actor import Actor, require
from rounds.ledger.log import open_log
from rounds.models import LimitChange, Source


def set_approval_limit(*, source: Source, limit: int | None, actor: Actor) -> LimitChange | None:
    """Set the limit, in hundredths, or remove it with None. Nothing is logged if it is unchanged."""
    require(actor.is_staff)
    with open_log(source, actor.by) as log:
        old, source.approval_limit = log.source.approval_limit, limit
        if old == limit:
            return None
        source.save(update_fields=["approval_limit"])
        return log.add(LimitChange(old_limit=old, new_limit=limit))
