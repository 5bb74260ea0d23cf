"""The one visibility rule: who is asking, which sources and players they may see, and what they may do."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar, cast

from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from rounds.core.record import RoundRecord
from rounds.core.visibility import seen_by
from rounds.models import ApiKey, HistoryLink, Player, Source
from rounds.models.access import AUDITORS, OPERATORS
from rules import RulesError
from rules.engine.messages import Message, printable

LINK_IN_SESSION = "history_link"
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Actor:
    """Who is asking. It is falsy when nobody is signed in."""

    # What the log records as the author.
    by: str = ""
    label: str = ""
    user: User | None = None
    is_auditor: bool = False
    is_operator: bool = False
    key: ApiKey | None = None
    # The players that the asker is. Staff see everything anyway, but may not decide rounds that they played.
    players: tuple[Player, ...] = ()
    # Narrows everything to one source: a key's own, or the one that was chosen.
    source_id: int | None = None

    @classmethod
    def of_user(cls, user: User) -> Self:
        groups = {AUDITORS, OPERATORS} if user.is_superuser else {group.name for group in user.groups.all()}
        name, players = user.username, tuple(Player.objects.filter(playeraccount__user=user))
        return cls(f"user:{name}", name, user, AUDITORS in groups, OPERATORS in groups, players=players)

    @classmethod
    def of_key(cls, key: ApiKey) -> Self:
        return cls(f"key:{key.name}", key.name, key=key, source_id=key.source_id)

    @classmethod
    def of_player(cls, player: Player) -> Self:
        return cls("player", player.name, players=(player,))

    @classmethod
    def of_command(cls, name: str) -> Self:
        """Whoever has the shell acts as an operator."""
        return cls(f"command:{name}", name, is_operator=True)

    def __bool__(self) -> bool:
        return bool(self.by)

    @property
    def is_staff(self) -> bool:
        return self.is_auditor or self.is_operator

    @property
    def sees_all_players(self) -> bool:
        return self.is_staff or self.key is not None

    @property
    def has_write_key(self) -> bool:
        return self.key is not None and self.key.scope == ApiKey.Access.WRITE

    @property
    def may_record(self) -> bool:
        return self.is_operator or self.has_write_key

    @property
    def player_ids(self) -> set[int]:
        return {player.pk for player in self.players}

    def within(self, source: Source) -> Self:
        """The same asker, looking at one of their `sources()`."""
        return replace(self, source_id=source.pk)

    def within_named(self, name: str | None) -> Self:
        """As `within`, for the name in a request, if it has one. A source that they may not see is a 404."""
        return self.within(get_object_or_404(self.sources(), name=printable(name))) if name else self

    def sources(self) -> QuerySet[Source]:
        sources = Source.objects.all() if self.source_id is None else Source.objects.filter(pk=self.source_id)
        own = {player.source_id for player in self.players}
        return sources if self.sees_all_players else sources.filter(pk__in=own)

    def narrow(
        self, rows: QuerySet[M], *, source: str = "source", player: str | None = "player"
    ) -> QuerySet[M]:
        """The rows that may be seen, given the paths to a row's source and to the player it is about.

        Rows about no one player, such as a table's totals, are not for players at all.
        """
        if self.source_id is not None:
            rows = rows.filter(**{source: self.source_id})
        if self.sees_all_players:
            return rows
        return rows.filter(**{f"{player}__in": self.player_ids}) if player else rows.none()

    def sat_in(self, record: RoundRecord) -> bool:
        own = self.player_ids
        return any(stake.player_id in own for stake in record.stakes)

    def view_of(self, record: RoundRecord) -> RoundRecord | None:
        """The round as the asker may see it: a player gets it as the table showed it to them."""
        if self.source_id not in (None, record.source_id):
            return None
        if self.sees_all_players:
            return record
        return seen_by(record, self.player_ids)


class Forbidden(RulesError):
    def __init__(self, message: Message | None = None) -> None:
        super().__init__("forbidden", message or Message("Your role or key does not allow this."))


def require(allowed: bool) -> None:
    if not allowed:
        raise Forbidden


def actor_for(request: HttpRequest) -> Actor:
    """The actor behind a browser's request: its signed-in user, or else the player of a live history link."""
    if "_actor" not in vars(request):
        vars(request)["_actor"] = _browser_actor(request)
    return cast(Actor, vars(request)["_actor"])


def is_superuser(actor: Actor) -> bool:
    return actor.user is not None and actor.user.is_superuser


def has_role(user: User) -> bool:
    """Whether the user is staff. A deactivated account counts, because it may be activated again."""
    return user.is_superuser or user.groups.exists()


def may_manage(actor: Actor, user: User) -> bool:
    """Operators manage players' accounts. Only a superuser manages staff accounts."""
    return is_superuser(actor) or (actor.is_operator and not has_role(user))


def live_links() -> QuerySet[HistoryLink]:
    return HistoryLink.objects.filter(revoked_at=None, expires_at__gt=timezone.now()).select_related("player")


def _browser_actor(request: HttpRequest) -> Actor:
    # An error page can be rendered before the session and user are in place.
    if not hasattr(request, "user"):
        return Actor()
    if isinstance(request.user, User):
        return Actor.of_user(request.user)
    link_id = request.session.get(LINK_IN_SESSION)
    link = live_links().filter(pk=link_id).first() if link_id else None
    return Actor.of_player(link.player) if link else Actor()
