"""Rounds as someone may see them: one, a page, or all that match."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import GreaterThan
from django.http import Http404

from rounds.actor import Actor
from rounds.core.record import RoundRecord, Status
from rounds.history.filters import RoundFilter, instant
from rounds.ledger.load import load_rounds
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Discrepancy, Dispute, Hand, Player, RoundState, Source
from rounds.models.state import HAS_SPECIAL, NOT_OK
from rules import RulesError
from rules.engine.messages import Message, quote
from rules.paging import Page, paginate

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_CURSOR = re.compile(r"([0-9]{1,17})-([0-9]{1,18})")


class Cursor(NamedTuple):
    """A place in time order. A page starts from one, so a deep page costs what the first does."""

    played_at: datetime
    round_id: int

    @classmethod
    def at(cls, record: RoundRecord) -> Self:
        return cls(record.played_at, record.id)

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (parts := _CURSOR.fullmatch(text)):
            message = Message(
                "%(value)s is not a cursor. Follow the link to the next page.", value=quote(text)
            )
            raise RulesError("bad_value", message, "cursor")
        return cls(_EPOCH + int(parts[1]) * _MICROSECOND, int(parts[2]))

    def __str__(self) -> str:
        return f"{(self.played_at - _EPOCH) // _MICROSECOND}-{self.round_id}"


def get_round(actor: Actor, round_id: int) -> RoundRecord:
    """A round that may not be seen is a 404, exactly like one that does not exist."""
    found = _visible(actor, [round_id] if round_id <= LARGEST_ID else [])
    if not found:
        raise Http404
    return found[0]


def page_of_rounds(
    actor: Actor, wanted: RoundFilter, *, after: Cursor | None = None, limit: int, oldest_first: bool = False
) -> Page[RoundRecord]:
    places = paginate(
        lambda count: find_rounds(actor, wanted, after=after, limit=count, oldest_first=oldest_first), limit
    )
    return Page(_visible(actor, [place.round_id for place in places.rows]), places.next)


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
    """The places of the matching rounds, in time order.

    There is one query for each source, because every index starts with the source and each has its own zone.
    """
    order = ["played_at", "round_id"] if oldest_first else ["-played_at", "-round_id"]
    places: list[Cursor] = []
    for source in actor.sources():
        rows = _in_period(_matching(actor, source, wanted), source, wanted)
        if wanted.ref:
            # Look up this ref's times first, so that SQLite seeks the time index instead of walking it.
            times = RoundState.objects.filter(ref=wanted.ref, source=source).values_list("played_at")
            rows = rows.filter(played_at__in=[played_at for (played_at,) in times])
        if after and oldest_first:
            rows = rows.filter(played_at__gte=after.played_at).exclude(
                played_at=after.played_at, round__lte=after.round_id
            )
        elif after:
            rows = rows.filter(played_at__lte=after.played_at).exclude(
                played_at=after.played_at, round__gte=after.round_id
            )
        places += map(Cursor._make, rows.order_by(*order).values_list("played_at", "round_id")[:limit])
    return sorted(places, reverse=not oldest_first)[:limit]


def _visible(actor: Actor, ids: list[int]) -> list[RoundRecord]:
    return [seen for record in load_rounds(ids) if (seen := actor.view_of(record))]


def _in_period(rows: QuerySet[Any], source: Source, wanted: RoundFilter) -> QuerySet[Any]:
    if wanted.since:
        rows = rows.filter(played_at__gte=instant(wanted.since, source.zone))
    if wanted.until:
        rows = rows.filter(played_at__lt=instant(wanted.until, source.zone))
    return rows


def _matching(actor: Actor, source: Source, wanted: RoundFilter) -> QuerySet[Any]:
    """Rows with `played_at` and `round_id`, from whichever table's index leaves the fewest to look at."""
    if wanted.player or not actor.sees_all_players:
        hands = _hands(actor, source, wanted)
        # The hands are the named player's or the asker's own, so nobody finds a table-mate's dispute.
        disputed = Dispute.objects.filter(
            round=OuterRef("round_id"), player=OuterRef("player_id"), state__stage=wanted.dispute
        )
        return hands.filter(Exists(disputed)) if wanted.dispute else hands

    fits = Exists(_state_of_row(wanted).filter(_has_type(wanted)))
    if wanted.dispute:
        disputes = Dispute.objects.filter(fits, state__source=source, state__stage=wanted.dispute)
        if wanted.finding:
            disputes = disputes.filter(Exists(_with_finding(wanted).filter(round=OuterRef("round_id"))))
        return disputes.annotate(played_at=F("round__played_at")).distinct()
    if wanted.finding:
        return _with_finding(wanted).filter(fits, source=source).distinct()
    return _states(source, wanted)


def _hands(actor: Actor, source: Source, wanted: RoundFilter) -> QuerySet[Hand]:
    own = [player.pk for player in actor.players if player.source_id == source.pk]
    if wanted.player and (named := _player_ids(actor, source, wanted.player)):
        return Hand.objects.filter(*_hand_conditions(wanted), Exists(_state_of_row(wanted)), player__in=named)
    if actor.sees_all_players:
        return Hand.objects.none()

    # A player finds table-mates by the name that the table showed: their ids are private.
    at_table = Hand.objects.filter(*_hand_conditions(wanted), round=OuterRef("round_id"))
    if wanted.player:
        at_table = at_table.filter(
            Q(display_name=wanted.player) | Q(display_name="", player__name=wanted.player)
        )
    return Hand.objects.filter(Exists(at_table), Exists(_state_of_row(wanted)), player__in=own).distinct()


def _hand_conditions(wanted: RoundFilter) -> Iterator[Q | Exists]:
    if wanted.type is not None:
        yield Q(type=wanted.type)
    if wanted.role:
        yield Q(banker=wanted.role == "banker")
    if wanted.finding:
        yield Exists(_with_finding(wanted).filter(round=OuterRef("round_id"), seat=OuterRef("seat")))


def _with_finding(wanted: RoundFilter) -> QuerySet[Discrepancy]:
    return Discrepancy.objects.exclude(**{"excess" if wanted.finding == "off_due" else wanted.finding: 0})


def _has_type(wanted: RoundFilter) -> Q:
    return Q() if wanted.type is None else Q(GreaterThan(F("types").bitand(1 << wanted.type), 0))


def _player_ids(actor: Actor, source: Source, name: str) -> list[int]:
    return list(
        actor.narrow(Player.objects.filter(source=source, name=name), player="pk").values_list(
            "pk", flat=True
        )
    )


def _states(source: Source, wanted: RoundFilter) -> QuerySet[RoundState]:
    states = RoundState.objects.filter(_state_condition(wanted), _has_type(wanted), source=source)
    if wanted.status and wanted.status != Status.OK:
        states = states.filter(NOT_OK)
    if wanted.type is not None and wanted.type.is_special:
        states = states.filter(HAS_SPECIAL)
    return states


def _state_of_row(wanted: RoundFilter) -> QuerySet[RoundState]:
    return RoundState.objects.filter(_state_condition(wanted), round=OuterRef("round_id"))


def _state_condition(wanted: RoundFilter) -> Q:
    condition = Q(status=wanted.status) if wanted.status else ~Q(status=Status.WITHDRAWN.value)
    if wanted.table:
        condition &= Q(table=wanted.table)
    if wanted.ref:
        condition &= Q(ref=wanted.ref)
    if wanted.import_id:
        condition &= Q(round__imported=wanted.import_id)
    return condition
