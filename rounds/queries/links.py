from rounds.models import HistoryLink, Player, Source
from rounds.models.access import token_digest
from rounds.queries.scope import Scope, live_links


def find_link(token: str) -> HistoryLink | None:
    """The link, for as long as it holds."""
    return live_links().filter(digest=token_digest(token)).first()


def find_player(scope: Scope, source: Source, name: str) -> Player | None:
    return scope.narrow(Player.objects.filter(source=source, name=name), player="pk").first()
