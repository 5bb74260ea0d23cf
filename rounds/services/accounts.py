"""Users' accounts, and which players they are."""

import secrets
from itertools import chain, count
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from rounds.models import Player, PlayerAccount
from rounds.queries.accounts import may_manage
from rounds.queries.scope import Scope
from rounds.services.errors import require


class SignIn(NamedTuple):
    name: str
    password: str


def random_password() -> str:
    """About 79 bits, without the characters that are mistaken for each other."""
    alphabet = "abcdefghjkmnpqrstuvwxyz23456789"
    return "-".join("".join(secrets.choice(alphabet) for _ in range(4)) for _ in range(4))


@transaction.atomic
def create_first_admin() -> SignIn | None:
    """A superuser, unless there is one."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    names = chain(["admin"], (f"admin{number}" for number in count(2)))
    name = next(name for name in names if not User.objects.filter(username=name).exists())
    password = random_password()
    User.objects.create_superuser(name, password=password)
    return SignIn(name, password)


def link_player(*, user: User, player: Player, actor: Scope) -> None:
    require(may_manage(actor, user))
    PlayerAccount.objects.get_or_create(user=user, player=player)


def unlink_player(*, user: User, player: Player, actor: Scope) -> None:
    require(may_manage(actor, user))
    PlayerAccount.objects.filter(user=user, player=player).delete()
