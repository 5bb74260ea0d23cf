"""Rounds as someone may see them: one, a page, or all that match."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import Any, NamedTuple, Self

from django.db.models import F, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce
from django.http import Http404

from rounds.actor import Actor
from rounds.core.record import RoundRecord, SeatRecord, Status
from rounds.history.filters import RoundFilter, instant
from rounds.history.search import STORED_AS, Matches, as_recorded, matches
from rounds.ledger.load import batches_of_ids, load_rounds
from rounds.ledger.sql import LARGEST_ID
from rounds.models import RoundState
from rules import RulesError
from rules.engine.messages import Message, quote
from rules.engine.values import read_text
from rules.paging import Page, paginate

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CURSOR = re.compile(r"([0-9]{1,17})-([0-9]{1,18})")

# The first and the last instant, both included.
_Period = tuple[datetime, datetime]


class Cursor(NamedTuple):
    """A place in time order. A page starts from one, so a deep page costs what the first does."""

    played_at: datetime
    round_id: int

    @classmethod
    def parse(cls, text: str | None) -> Self | None:
        if not text:
            return None
        if not (parts := _CURSOR.fullmatch(text)):
            raise not_a_cursor(text)
        return cls(_EPOCH + int(parts[1]) * _MICROSECOND, int(parts[2]))

    def __str__(self) -> str:
        return f"{(self.played_at - _EPOCH) // _MICROSECOND}-{self.round_id}"


def not_a_cursor(text: str) -> RulesError:
    message = Message("%(value)s is not a cursor. Follow the link to the next page.", value=quote(text))
    return RulesError("bad_value", message, "cursor")


def get_round(actor: Actor, round_id: int) -> RoundRecord:
    """A round that may not be seen is a 404, exactly like one that does not exist."""
    if not (found := visible_rounds(actor, [round_id] if round_id <= LARGEST_ID else [])):
        raise Http404
    return found[0]


def round_named(actor: Actor, round_id: int | None, ref: str | None) -> int | None:
    """The id of the round that a request names by its id or by its ref, or None if it gives neither."""
    if ref and round_id is not None:
        raise RulesError("bad_value", Message("Give the round's id or its ref, but not both."), "ref")
    return round_by_ref(actor, ref) if ref else round_id


def round_by_ref(actor: Actor, ref: str) -> int:
    """The id of the round that holds this ref or, if all were withdrawn, of the last that did."""
    states = RoundState.objects.filter(ref=read_text(ref), source__in=actor.sources())
    # A ref is free only after a withdrawal, so its newest round is its holder.
    if not (seen := visible_rounds(actor, sorted(states.values_list("round_id", flat=True), reverse=True))):
        raise Http404
    if any(record.source_id != seen[0].source_id for record in seen):
        message = Message("Several sources have a round %(ref)s. Choose one with ?source=.", ref=quote(ref))
        raise RulesError("missing_field", message, "source")
    return seen[0].id


def stake_named(record: RoundRecord, player: str) -> SeatRecord:
    """Only for those who see all players, because the refusal tells who sat in the round."""
    for stake in record.stakes:
        if stake.player == player:
            return stake
    message = Message("%(player)s did not sit in this round.", player=quote(player))
    raise RulesError("bad_value", message, "player")


def page_of_rounds(
    actor: Actor, wanted: RoundFilter, *, after: Cursor | None = None, limit: int, oldest_first: bool = False
) -> Page[RoundRecord]:
    find = partial(find_rounds, actor, wanted, after=after, oldest_first=oldest_first)
    places = as_many_as_fit(paginate(lambda count: find(limit=count), limit))
    return Page(visible_rounds(actor, [place.round_id for place in places.rows]), places.next)


def as_many_as_fit(page: Page[Any], round_of: Callable[[Any], Any] = lambda row: row.round_id) -> Page[Any]:
    """End a page early, where thousands of bettors in each of its rounds would fill the memory.

    Each row is its own cursor. `round_of` gives the id of its round, or None for a row about no round.
    """
    ids = [round_of(row) or 0 for row in page.rows]
    count = len(next(batches_of_ids(ids, len(ids) or 1), []))
    return page if count >= len(ids) else Page(page.rows[:count], page.rows[count - 1])


def all_rounds(actor: Actor, wanted: RoundFilter) -> Iterator[RoundRecord]:
    """Every matching round, oldest first. The first page is small so that a download starts at once."""
    page = page_of_rounds(actor, wanted, limit=50, oldest_first=True)
    yield from page.rows
    while page.next:
        page = page_of_rounds(actor, wanted, after=page.next, limit=1000, oldest_first=True)
        yield from page.rows


def find_rounds(
    actor: Actor, wanted: RoundFilter, *, after: Cursor | None = None, limit: int, oldest_first: bool = False
) -> list[Cursor]:
    """The places of the matching rounds, in time order."""
    places: list[Cursor] = []
    while True:
        found = _candidates(actor, wanted, after, limit, oldest_first)
        places += _with_status_as_seen(actor, wanted, found)
        if len(places) >= limit or len(found) < limit:
            return places[:limit]
        after = found[-1]


def _with_status_as_seen(actor: Actor, wanted: RoundFilter, places: list[Cursor]) -> list[Cursor]:
    """Drops the shared rounds that a bettor, who sees no other bettor's faults, knows by another status."""
    if actor.sees_all_players or wanted.status not in STORED_AS:
        return places
    shared = RoundState.objects.filter(round__in=[place.round_id for place in places], round__shared=True)
    doubtful = shared.exclude(status=Status.OK.value).values_list("round_id", flat=True)
    # One at a time, because each may have thousands of bettors.
    unlike = {pk for pk in doubtful if get_round(actor, pk).status != wanted.status}
    return [place for place in places if place.round_id not in unlike]


def _candidates(
    actor: Actor, wanted: RoundFilter, after: Cursor | None, limit: int, oldest_first: bool
) -> list[Cursor]:
    # A date begins at another instant in each zone, so then each zone's sources are asked by themselves.
    by_period: dict[_Period, list[int]] = defaultdict(list)
    for source in actor.sources():
        by_period[_period(wanted, source.zone, after, oldest_first)].append(source.pk)
    places: list[Cursor] = []
    for period, sources in by_period.items():
        spelt = as_recorded(sources, wanted)
        found = matches(actor, sources, spelt)
        rows = found.rows
        if after:
            passed = {"round__lte" if oldest_first else "round__gte": after.round_id}
            rows = rows.exclude(played_at=after.played_at, **passed)
        if spelt.ref:
            # Look up this ref's times first, and give no range, so that SQLite seeks the time index instead
            # of walking it.
            times = RoundState.objects.filter(ref=spelt.ref, source__in=sources).values_list("played_at")
            rows = rows.filter(played_at__in=[time for (time,) in times if period[0] <= time <= period[1]])
        else:
            rows = rows.filter(_within_reach(found._replace(rows=rows), period, limit, oldest_first))
        order = ["played_at", "round_id"] if oldest_first else ["-played_at", "-round_id"]
        rows = rows.filter(**{f"{found.owner_field}__in": found.owners}).order_by(*order)
        # Several of the players may have sat in one round.
        rows = rows.distinct() if len(found.owners) > 1 else rows
        places += map(Cursor._make, rows.values_list("played_at", "round_id")[:limit])
    return sorted(places, reverse=not oldest_first)[:limit]


def _period(wanted: RoundFilter, zone: tzinfo, after: Cursor | None, oldest_first: bool) -> _Period:
    """One bound for each side, because SQLite seeks by only one and need not choose the tighter."""
    first = instant(wanted.since, zone) if wanted.since else _EPOCH
    last = instant(wanted.until, zone) - _MICROSECOND if wanted.until else _END_OF_TIME
    if after is None:
        return first, last
    return (max(first, after.played_at), last) if oldest_first else (first, min(last, after.played_at))


def _within_reach(found: Matches, period: _Period, limit: int, oldest_first: bool) -> Q:
    """The part of the period that can hold the first rows of all the owners together.

    Sorting all their rows would read every one. But the page cannot reach past the time at which one owner
    alone fills it, and up to that time each has at most a page of rows.
    """
    bounds: list[object] = list(period)
    if len(found.owners) > 1:
        own = found.rows.filter(played_at__range=period, **{found.owner_field: OuterRef("pk")})
        times = own.order_by("played_at" if oldest_first else "-played_at").values("played_at")
        fills_at = Subquery(times[limit - 1 : limit])
        owners = found.owner_model.objects.filter(pk__in=found.owners).annotate(fills_at=fills_at)
        soonest = F("fills_at").asc(nulls_last=True) if oldest_first else F("fills_at").desc(nulls_last=True)
        far = 1 if oldest_first else 0
        bounds[far] = Coalesce(Subquery(owners.order_by(soonest).values("fills_at")[:1]), Value(period[far]))
    return Q(played_at__gte=bounds[0], played_at__lte=bounds[1])


def visible_rounds(actor: Actor, ids: list[int]) -> list[RoundRecord]:
    return [seen for record in load_rounds(ids) if (seen := actor.view_of(record))]
