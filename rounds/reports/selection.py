"""Which rounds a report is about, and whose figures the asker may see."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from hashlib import sha256
from typing import Any, TypeVar, cast

from django import forms
from django.core.cache import cache
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from rounds.actor import Actor
from rounds.history.filters import RoundFilter, instant
from rounds.models import Checkpoint, Discrepancy, Hand, Player, Source
from rounds.web.fields import MomentField, TextField
from rounds.web.pages import url_with
from rules.api.parameters import check_parameters

T = TypeVar("T")


@dataclass(frozen=True)
class Selection:
    actor: Actor
    source: Source
    # The source's days: inclusive and exclusive.
    since: date | None = None
    until: date | None = None
    player: str = ""
    table: str = ""

    @property
    def is_personal(self) -> bool:
        """Whether it is about some players' own hands rather than whole rounds."""
        return bool(self.player) or not self.actor.sees_all_players

    @cached_property
    def player_ids(self) -> dict[int, str]:
        """Those players' ids, with their names. One who may not be seen is like one who never played."""
        players = self.actor.narrow(Player.objects.filter(source=self.source), player="pk")
        return dict((players.filter(name=self.player) if self.player else players).values_list("pk", "name"))

    def visible(self, rows: QuerySet[Any], player: str | None = "player") -> QuerySet[Any]:
        """The rows of this source and these players, given the path to the player that a row is about."""
        rows = self.actor.narrow(rows.filter(source=self.source), player=player)
        return rows.filter(**{f"{player}__in": self.player_ids}) if player and self.player else rows

    def days(self) -> Q:
        bounds = {"day__gte": self.since, "day__lt": self.until}
        return Q(**{lookup: day for lookup, day in bounds.items() if day})

    def period(self, field: str = "played_at") -> Q:
        """The selected days as a condition on a column of instants."""
        return self.round_filter.period(self.source.zone, field)

    def at_table(self, field: str = "table") -> Q:
        return Q(**{field: self.table}) if self.table else Q()

    def own_hands(self) -> QuerySet[Hand]:
        """For a personal selection."""
        return Hand.objects.filter(self.period(), self.at_table("round__table"), player__in=self.player_ids)

    def discrepancies(self) -> QuerySet[Discrepancy]:
        return self.visible(Discrepancy.objects.filter(self.period(), self.at_table()))

    @property
    def round_filter(self) -> RoundFilter:
        return RoundFilter(self.player, self.table, since=self.since, until=self.until)

    @property
    def parameters(self) -> dict[str, str]:
        given = {"since": self.since, "until": self.until, "player": self.player, "table": self.table}
        return {"source": self.source.name} | {name: str(value) for name, value in given.items() if value}

    def url(self, route: str, **changes: str) -> str:
        """A page about the same rounds. An empty change drops that filter."""
        return url_with(route, **self.parameters | changes)

    @property
    def identity(self) -> tuple[dict[str, str], list[int] | None]:
        """What its figures depend on, beside the log: the filters, and whose they are if a player asks."""
        return self.parameters, None if self.actor.sees_all_players else sorted(self.actor.player_ids)

    def log_state(self) -> str:
        """It changes with every entry in the source's log, and whenever the totals are counted again."""
        return _digest(Checkpoint.objects.filter(source=self.source).values_list("note", "recounts").first())

    def cached(self, what: object, work_out: Callable[[], T]) -> T:
        """A slow result, from Django's cache while the log stands as it did."""
        return cast(T, cache.get_or_set(_digest((what, self.identity, self.log_state())), work_out))


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()


class SelectionForm(forms.Form):
    since = MomentField(label=_("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = MomentField(label=_("Before"), required=False, widget=forms.DateInput({"type": "date"}))
    player = TextField(label=_("Player"), required=False)
    table = TextField(label=_("Table"), required=False)

    def __init__(self, data: Any, actor: Actor, source: Source) -> None:
        super().__init__(data)
        self._actor, self._source = actor, source

    def clean(self) -> None:
        zone = self._source.zone
        for name in ("since", "until"):
            if isinstance(moment := self.cleaned_data.get(name), datetime):
                day = self.cleaned_data[name] = instant(moment, zone).astimezone(zone).date()
                if instant(day, zone) != instant(moment, zone):
                    whole = _("Reports take whole days in %(zone)s. Write a date like 2026-03-01.")
                    self.add_error(name, whole % {"zone": zone})

    def to_selection(self, *also: str) -> Selection:
        """Raises for a parameter that is malformed, or is neither a field nor among `also`."""
        check_parameters(self, also)
        chosen = {name: self.cleaned_data[name] for name in SelectionForm.base_fields}
        return Selection(self._actor, self._source, **chosen)
