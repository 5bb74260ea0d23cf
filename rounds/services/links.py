"""History links: how a game shows a player their rounds without a second account."""

import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from rounds.models import HistoryLink, Player
from rounds.models.access import token_digest
from rounds.queries.rounds import get_round
from rounds.queries.scope import Scope
from rounds.services.errors import require
from rules import RulesError
from rules.engine.messages import Message, quote

DEFAULT_SECONDS = 24 * 3600
LONGEST_SECONDS = 30 * DEFAULT_SECONDS


def create_link(
    *, player: Player, actor: Scope, round_id: int | None = None, expires_in: int | None = None
) -> tuple[HistoryLink, str]:
    """The stored link and its token, which cannot be had again. The `history_link` URL takes the token."""
    require((actor.is_staff or actor.has_write_key) and actor.source_id in (None, player.source_id))
    seconds = DEFAULT_SECONDS if expires_in is None else expires_in
    if not 1 <= seconds <= LONGEST_SECONDS:
        message = Message("A link lasts from 1 to %(most)s seconds, which is 30 days.", most=LONGEST_SECONDS)
        raise RulesError("bad_value", message, "expires_in")
    if round_id is not None and not Scope.of_player(player).sat_in(get_round(actor, round_id)):
        message = Message(
            "%(player)s did not sit in round %(round)s.", player=quote(player.name), round=round_id
        )
        raise RulesError("bad_value", message, "round")
    token = secrets.token_urlsafe(32)
    link = HistoryLink.objects.create(
        player=player,
        round_id=round_id,
        expires_at=timezone.now() + timedelta(seconds=seconds),
        digest=token_digest(token),
        by=actor.by,
    )
    return link, token


def revoke_links(*, links: QuerySet[HistoryLink], actor: Scope) -> int:
    """How many still held. A browser that has opened one loses it with its next request."""
    require(actor.is_staff)
    now = timezone.now()
    return links.filter(revoked_at=None, expires_at__gt=now).update(revoked_at=now)
