"""Who may change whose account."""

from django.contrib.auth.models import User

from rounds.queries.scope import Scope


def is_superuser(actor: Scope) -> bool:
    return actor.user is not None and actor.user.is_superuser


def has_role(user: User) -> bool:
    """Also while the account is switched off: it may be switched on again."""
    return user.is_superuser or user.groups.exists()


def may_manage(actor: Scope, user: User) -> bool:
    """Operators manage players' accounts. Staff's, their own included, are a superuser's alone."""
    return is_superuser(actor) or (actor.is_operator and not has_role(user))
