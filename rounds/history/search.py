"""Turns a filter into rows with `played_at` and `round_id`, from the index that leaves the fewest to read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThan

from rounds.actor import Actor
from rounds.core.record import Status
from rounds.history.filters import STANDING, RoundFilter
from rounds.models import Discrepancy, Dispute, Hand, Player, RoundState, Source, TableTotal
from rounds.models.state import HAS_SPECIAL, NOT_OK

IS_BETTOR = Q(cards="")
# A bettor sees no other bettor's findings or corrections. So for each status that they may see on a shared
# round, these are the others under which it may be stored.
STORED_AS: dict[str, tuple[Status, ...]] = {
    Status.OK: (Status.PARTLY_CHECKED, Status.FLAGGED, Status.CORRECTED),
    Status.PARTLY_CHECKED: (Status.FLAGGED, Status.CORRECTED),
    Status.FLAGGED: (Status.CORRECTED,),
    Status.CORRECTED: (Status.FLAGGED,),
    Status.ACCEPTED: (Status.FLAGGED, Status.CORRECTED),
}


class Matches(NamedTuple):
    """An index keeps rows in time order only within a source, or within a player. Those are its owners."""

    # Not yet narrowed to the owners. An owner has at most one row for a round, without DISTINCT, under
    # which SQLite 3.40 gets a subquery's OFFSET wrong.
    rows: QuerySet[Any]
    owner_field: str
    owner_model: type[Source | Player]
    owners: Sequence[int]


def matches(actor: Actor, sources: Sequence[int], wanted: RoundFilter) -> Matches:
    disputed = Dispute.objects.filter(state__stage=wanted.dispute)
    if wanted.player or not actor.sees_all_players:
        hands, players = _hands(actor, sources, wanted)
        if wanted.dispute:
            # The hands are the named player's or the asker's own, so nobody finds a table-mate's dispute.
            own = disputed.filter(round=OuterRef("round_id"), player=OuterRef("player_id"))
            hands = hands.filter(Exists(own))
        stored_as = () if actor.sees_all_players else STORED_AS.get(wanted.status, ())
        return Matches(hands.filter(Exists(_state_of_row(wanted, stored_as))), "player", Player, players)

    fits = Exists(_state_of_row(wanted).filter(_has_type(wanted)))
    if wanted.dispute:
        disputes = _first_of_each_round(disputed, "pk").filter(fits)
        if wanted.finding:
            disputes = disputes.filter(Exists(_with_finding(wanted).filter(round=OuterRef("round_id"))))
        rows = disputes.annotate(played_at=F("round__played_at"))
        return Matches(rows, "state__source", Source, sources)
    if wanted.finding:
        found = _first_of_each_round(_with_finding(wanted), "seat").filter(fits)
        return Matches(found, "source", Source, sources)
    return Matches(_states(wanted), "source", Source, sources)


def as_recorded(sources: Sequence[int], wanted: RoundFilter) -> RoundFilter:
    """A loose filter with its table and ref spelt as the rounds have them."""
    if wanted.loose and wanted.table:
        tables = TableTotal.objects.filter(source__in=sources, table__iexact=wanted.table)
        spellings = set(tables.values_list("table", flat=True).distinct())
        if spellings and wanted.table not in spellings:
            wanted = replace(wanted, table=min(spellings))
    if wanted.loose and wanted.ref:
        # Only these are tried, because an index can find them and there may be millions of refs.
        cases = wanted.ref, wanted.ref.upper(), wanted.ref.lower()
        # The source is filtered here and not in SQL, so that the database uses the index of refs.
        found = RoundState.objects.filter(ref__in=cases).values_list("ref", "source")
        refs = {ref for ref, source in found if source in sources}
        wanted = replace(wanted, ref=next((ref for ref in cases if ref in refs), wanted.ref))
    return wanted


def _first_of_each_round(rows: QuerySet[Any], order: str) -> QuerySet[Any]:
    return rows.exclude(Exists(rows.filter(round=OuterRef("round_id"), **{f"{order}__lt": OuterRef(order)})))


def _hands(actor: Actor, sources: Sequence[int], wanted: RoundFilter) -> tuple[QuerySet[Hand], list[int]]:
    own = [player.pk for player in actor.players if player.source_id in sources]
    named = list(players_named(actor, sources, wanted)) if wanted.player else own
    if named or actor.sees_all_players:
        return Hand.objects.filter(*_hand_conditions(wanted)), named

    # A player finds table-mates by the name that the table showed: their ids are private. Other bettors
    # are private altogether.
    lookup = "iexact" if wanted.loose else "exact"
    by_id = Q(display_name="", **{f"player__name__{lookup}": wanted.player})
    shown = Q(**{f"display_name__{lookup}": wanted.player}) | by_id
    at_table = Hand.objects.filter(shown, ~IS_BETTOR | Q(player__in=own), *_hand_conditions(wanted))
    return Hand.objects.filter(Exists(at_table.filter(round=OuterRef("round_id")))), own


def players_named(actor: Actor, sources: Sequence[int], wanted: RoundFilter) -> dict[int, str]:
    """By id, the names of the players whom the filter's `player` may mean."""
    players = actor.narrow(Player.objects.filter(source__in=sources), player="pk")
    named = dict(players.filter(name=wanted.player).values_list("pk", "name"))
    if named or not wanted.loose or not actor.sees_all_players:
        return named
    alike = players.filter(name__iexact=wanted.player)
    # Nicknames have no index, which would slow every write. Looking for one reads all the hands, so it is
    # done only where players have nicknames, which each one's latest hand shows.
    latest = Hand.objects.filter(player=OuterRef("pk")).order_by("-played_at").values("display_name")[:1]
    if players.alias(nickname=Subquery(latest)).filter(nickname__gt="").exists():
        nicknamed = Hand.objects.filter(display_name__iexact=wanted.player).values("player")
        alike |= players.filter(pk__in=nicknamed)
    return dict(alike.values_list("pk", "name"))


def _hand_conditions(wanted: RoundFilter) -> Iterator[Q | Exists]:
    if wanted.type is not None:
        # A bettor holds no cards, so for them it is the type of any box.
        box = Hand.objects.filter(round=OuterRef("round_id"), type=wanted.type, banker=False)
        yield Q(type=wanted.type) | Q(Exists(box), type=None)
    if wanted.role == "holder":
        yield ~IS_BETTOR
    elif wanted.role:
        yield Q(banker=wanted.role == "banker")
    if wanted.result:
        side, outcome = ("gt", "win") if wanted.result == "won" else ("lt", "lose")
        without_due = Q(outcome=outcome) | Q(outcome="", **{f"original__{side}": 0})
        yield Q(**{f"due__{side}": 0}) | Q(without_due, due=None)
    if wanted.finding:
        yield Exists(_with_finding(wanted).filter(round=OuterRef("round_id"), seat=OuterRef("seat")))


def _with_finding(wanted: RoundFilter) -> QuerySet[Discrepancy]:
    return Discrepancy.objects.exclude(**{"excess" if wanted.finding == "off_due" else wanted.finding: 0})


def _has_type(wanted: RoundFilter) -> Q:
    return Q() if wanted.type is None else Q(GreaterThan(F("types").bitand(1 << wanted.type), 0))


def _states(wanted: RoundFilter) -> QuerySet[RoundState]:
    states = RoundState.objects.filter(_state_condition(wanted), _has_type(wanted))
    if wanted.status not in ("", STANDING, Status.OK):
        states = states.filter(NOT_OK)
    if wanted.type is not None and wanted.type.is_special:
        states = states.filter(HAS_SPECIAL)
    return states


def _state_of_row(wanted: RoundFilter, or_shared: Sequence[Status] = ()) -> QuerySet[RoundState]:
    return RoundState.objects.filter(_state_condition(wanted, or_shared), round=OuterRef("round_id"))


def _state_condition(wanted: RoundFilter, or_shared: Sequence[Status] = ()) -> Q:
    """A shared round also passes with one of the statuses in `or_shared`."""
    is_named = wanted.status not in ("", STANDING)
    condition = Q(status=wanted.status) if is_named else ~Q(status=Status.WITHDRAWN.value)
    if or_shared:
        condition |= Q(status__in=[status.value for status in or_shared], round__shared=True)
    if wanted.result or wanted.status == STANDING:
        condition &= ~Q(status=Status.VOID.value)
    exactly = {"table": wanted.table, "ref": wanted.ref, "round__imported": wanted.import_id}
    return condition & Q(**{field: value for field, value in exactly.items() if value})
