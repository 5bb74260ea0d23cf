"""Finds a history link by its token, and a player by name."""

from rounds.actor import Actor, live_links
from rounds.models import HistoryLink, Player, Source
from rounds.models.access import token_digest


def find_link(token: str) -> HistoryLink | None:
    """The link with this token, unless it has expired or been revoked."""
    return live_links().filter(digest=token_digest(token)).first()


def find_player(actor: Actor, source: Source, name: str) -> Player | None:
    return actor.narrow(Player.objects.filter(source=source, name=name), player="pk").first()
