"""Makes and revokes what lets someone in: accounts, API keys and history links."""

import secrets
from datetime import timedelta
from itertools import chain, count

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from rounds.actor import Actor, may_manage, require
from rounds.history.queries import get_round
from rounds.models import ApiKey, HistoryLink, Player, PlayerAccount, Source
from rounds.models.access import token_digest
from rules import RulesError
from rules.engine.messages import Message, quote
from rules.engine.values import read_text

DEFAULT_SECONDS = 24 * 3600
LONGEST_SECONDS = 30 * DEFAULT_SECONDS


def random_password() -> str:
    """A password of about 79 bits, without the characters that are mistaken for each other."""
    alphabet = "abcdefghjkmnpqrstuvwxyz23456789"
    return "-".join("".join(secrets.choice(alphabet) for _ in range(4)) for _ in range(4))


@transaction.atomic
def create_first_admin() -> tuple[str, str] | None:
    """Create a superuser, unless there is one already, and return their name and password."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    names = chain(["admin"], (f"admin{number}" for number in count(2)))
    name = next(name for name in names if not User.objects.filter(username=name).exists())
    password = random_password()
    User.objects.create_superuser(name, password=password)
    return name, password


def link_player(*, user: User, player: Player, actor: Actor, linked: bool = True) -> None:
    require(may_manage(actor, user))
    if linked:
        PlayerAccount.objects.get_or_create(user=user, player=player)
    else:
        PlayerAccount.objects.filter(user=user, player=player).delete()


def create_key(*, source: Source, name: str, scope: str, actor: Actor, once: str = "") -> tuple[ApiKey, str]:
    """The stored key and its secret. Calls with the same `once` make one key between them."""
    require(actor.is_operator)
    if not (name := read_text(name)):
        message = Message("A key needs a name, such as the program that uses it.")
        raise RulesError("missing_field", message, "name")
    # The prefix lets secret scanners find a leaked key, and keeps it from starting with a dash.
    secret = f"niuniu_{_new_token(once, actor.by, source.pk, name, scope)}"
    fields = {"source": source, "name": name, "scope": ApiKey.Access(scope), "by": actor.by}
    return ApiKey.objects.get_or_create(digest=token_digest(secret), defaults=fields)[0], secret


def _new_token(once: str, *what_for: object) -> str:
    """256 bits that nobody can guess. `once` is a random value from a form, and is never stored.

    A form that is sent twice, by a reload or a double click, then gives the same token both times.
    """
    if not once:
        return secrets.token_urlsafe(32)
    return urlsafe_base64_encode(salted_hmac(__name__, repr((once, *what_for)), algorithm="sha256").digest())


def revoke_keys(*, keys: QuerySet[ApiKey], actor: Actor) -> int:
    """Revoke keys, and return how many still worked. The rows stay, because the log names keys as authors."""
    require(actor.is_operator)
    return keys.filter(revoked_at=None).update(revoked_at=timezone.now())


def create_link(
    *,
    player: Player,
    actor: Actor,
    round_id: int | None = None,
    expires_in: int | None = None,
    once: str = "",
) -> tuple[HistoryLink, str]:
    """The stored link and its token, which the `history_link` URL takes. `once` is as for `create_key`."""
    require((actor.is_staff or actor.has_write_key) and actor.source_id in (None, player.source_id))
    seconds = DEFAULT_SECONDS if expires_in is None else expires_in
    if not 1 <= seconds <= LONGEST_SECONDS:
        message = Message("A link lasts from 1 to %(most)s seconds, which is 30 days.", most=LONGEST_SECONDS)
        raise RulesError("bad_value", message, "expires_in")
    if round_id is not None and not Actor.of_player(player).sat_in(get_round(actor, round_id)):
        message = Message(
            "%(player)s did not sit in round %(round)s.", player=quote(player.name), round=round_id
        )
        raise RulesError("bad_value", message, "round")
    token = _new_token(once, actor.by, player.pk, round_id, seconds)
    expires_at = timezone.now() + timedelta(seconds=seconds)
    fields = {"player": player, "round_id": round_id, "expires_at": expires_at, "by": actor.by}
    return HistoryLink.objects.get_or_create(digest=token_digest(token), defaults=fields)[0], token


def revoke_links(*, links: QuerySet[HistoryLink], actor: Actor) -> int:
    """Revoke links, and return how many still worked. A browser loses one with its next request."""
    require(actor.is_staff)
    now = timezone.now()
    return links.filter(revoked_at=None, expires_at__gt=now).update(revoked_at=now)
