"""The sums behind every report: from the totals where they are fine enough, and else from the hands."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import chain
from operator import add, itemgetter
from typing import Any

from django.db.models import Q, QuerySet, Sum

from rounds.core.totals import CARD_SUMS, DUEL_SUMS, HEAVY_SUMS, ROOM_SUMS, TYPE_SUMS
from rounds.ledger.sql import Columns, DbRow
from rounds.models import Discrepancy, Hand, Player, PlayerTotal, TableTotal
from rounds.reports import hands
from rounds.reports.hands import Sums
from rounds.reports.selection import Selection


def room_sums(selection: Selection, by: str, *, with_house: bool = True) -> dict[Any, Sums]:
    """`ROOM_SUMS` by `day` or by `table`. The house's may be left incomplete."""
    if selection.is_personal:
        return hands.room_sums(selection, by, with_house=with_house)
    rows = _summed([_tables(selection)], [by], ROOM_SUMS)
    return {key: sums for (key,), sums in rows.items()}


def excess_sums(selection: Selection, by: str) -> dict[Any, int]:
    """How much the nets are above their dues, by `day` or by `table`, table-mates' nets included."""
    gaps = Discrepancy.objects.filter(selection.period(), selection.at_table(), source=selection.source)
    if selection.is_personal:
        own = Hand.objects.filter(selection.period(), player__in=selection.player_ids)
        gaps = Discrepancy.objects.filter(selection.at_table(), round__in=own.values("round_id"))
    elif selection.only is not None:
        gaps = gaps.filter(table__in=selection.only)
    return dict(gaps.values_list(by).annotate(Sum("excess")))


def deck_sums(selection: Selection, *, with_cards: bool) -> dict[int, Sums]:
    """What was dealt under each stored rule set: `rounds`, `void`, each type, and perhaps each card."""
    if selection.is_personal:
        return hands.deck_sums(selection, with_cards=with_cards)
    names = ("rounds", "void", *DUEL_SUMS, *HEAVY_SUMS, *TYPE_SUMS, *(CARD_SUMS if with_cards else ()))
    return {rules: sums for (rules,), sums in _summed([_tables(selection)], ["rules_id"], names).items()}


def player_sums(selection: Selection, by: Sequence[str], names: Sequence[str]) -> dict[Any, Sums]:
    """Some of `PLAYER_SUMS`, by a tuple of `player_id` and any of `rules_id` and `robot`."""
    if selection.table and (selection.is_personal or _has_other_tables(selection)):
        return selection.cached(f"players {by} {names}", lambda: hands.player_sums(selection, by, names))
    return _summed(_players(selection), by, names)


def player_columns(selection: Selection, names: Collection[str]) -> Columns:
    """Each `player` of a whole room, and these of `PLAYER_SUMS`."""
    return _columns(["player", *names], _added(_players(selection), ["player__name"], names))


def table_columns(selection: Selection, names: Collection[str]) -> Columns:
    """Each `table` of a whole room, and these of `ROOM_SUMS`."""
    return _columns(["table", *names], _added([_tables(selection)], ["table"], names))


def _players(selection: Selection) -> Iterator[QuerySet[PlayerTotal]]:
    # A query for each span: given them all with OR, SQLite reads every row of the source.
    # And `IN`, because a bare `NOT monthly` keeps it from using the rest of the key.
    for span, monthly in _spans(selection):
        rows = selection.visible(PlayerTotal.objects.filter(monthly__in=[monthly]))
        if selection.only is None:
            yield rows.filter(span)
        else:
            players = Player.objects.filter(source=selection.source, name__in=selection.only)
            days = [day for day in _days_in(rows.filter(span)) if day.day == 1 or not monthly]
            yield rows.filter(day__in=days, player__in=list(players.values_list("pk", flat=True)))


def _tables(selection: Selection) -> QuerySet[TableTotal]:
    rows = selection.visible(TableTotal.objects.filter(selection.at_table()), player=None)
    if selection.only is None:
        return rows.filter(selection.days())
    return rows.filter(day__in=_days_in(rows.filter(selection.days())), table__in=selection.only)


def _has_other_tables(selection: Selection) -> bool:
    tables = selection.visible(TableTotal.objects.filter(selection.days()), player=None)
    return tables.exclude(table=selection.table).exists()


def _days_in(totals: QuerySet[Any]) -> list[date]:
    """Every day that these totals span. Naming each lets the database seek the key's next column.

    Give it no range of days as well, or SQLite reads through the range instead.
    """
    days = totals.order_by("day").values_list("day", flat=True)
    first, last = days.first(), days.last()
    return [first + timedelta(step) for step in range((last - first).days + 1)] if first and last else []


def _spans(selection: Selection) -> list[tuple[Q, bool]]:
    """The whole months in the range, and the days left at each end. Each comes with whether it is monthly."""
    since, until = selection.since, selection.until
    first = since and _month_from(since)
    last = until and until.replace(day=1)
    if first and last and first >= last:
        return [(selection.days(), False)]
    months, ends = Q(), []
    if first:
        months &= Q(day__gte=first)
        ends.append((Q(day__gte=since, day__lt=first), False))
    if last:
        months &= Q(day__lt=last)
        ends.append((Q(day__gte=last, day__lt=until), False))
    return [(months, True), *ends]


def _month_from(day: date) -> date:
    """The first day of a month that is this day or later."""
    return day if day.day == 1 else (day.replace(day=28) + timedelta(days=4)).replace(day=1)


def _summed(parts: Iterable[QuerySet[Any]], by: Sequence[str], names: Sequence[str]) -> dict[Any, Sums]:
    rows = _added(parts, by, names)
    return {row[: len(by)]: dict(zip(names, row[len(by) :], strict=True)) for row in rows}


def _columns(keys: Sequence[str], rows: list[DbRow]) -> Columns:
    return {key: list(map(itemgetter(place), rows)) for place, key in enumerate(keys)}


def _added(parts: Iterable[QuerySet[Any]], by: Sequence[str], names: Collection[str]) -> list[DbRow]:
    """For each group in these totals, a tuple of its key and then its sums."""
    groups, sums = [rows.values_list(*by).order_by() for rows in parts], [Sum(name) for name in names]
    first, *others = (list(rows.annotate(*sums) if sums else rows.distinct()) for rows in groups)
    if not others:
        return first
    width = len(by)
    added = {row[:width]: row for row in first}
    for row in chain.from_iterable(others):
        so_far = added.get(key := row[:width])
        added[key] = (*key, *map(add, so_far[width:], row[width:])) if so_far else row
    return list(added.values())
