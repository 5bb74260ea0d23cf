"""The sums behind every report: from the totals where they are fine enough, and else from the hands."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.db.models import Q, QuerySet, Sum

from rounds.core.totals import CARD_SUMS, DUEL_SUMS, ROOM_SUMS, TYPE_SUMS
from rounds.models import PlayerTotal, TableTotal
from rounds.reports import hands
from rounds.reports.hands import Sums
from rounds.reports.selection import Selection


def room_sums(selection: Selection, by: str) -> dict[Any, Sums]:
    """`ROOM_SUMS` and the players' `net`, by `day` or by `table`."""
    if selection.is_personal:
        return hands.room_sums(selection, by)
    rows = _summed(_tables(selection), [by], ROOM_SUMS)
    return {key: sums | {"net": -sums["house"]} for (key,), sums in rows.items()}


def deck_sums(selection: Selection, *, with_cards: bool) -> dict[int, Sums]:
    """What was dealt under each stored rule set: `rounds`, `void`, each type, and perhaps each card."""
    if selection.is_personal:
        return hands.deck_sums(selection, with_cards=with_cards)
    names = ("rounds", "void", *DUEL_SUMS, *TYPE_SUMS, *(CARD_SUMS if with_cards else ()))
    return {rules: sums for (rules,), sums in _summed(_tables(selection), ["rules_id"], names).items()}


def player_sums(selection: Selection, by: Sequence[str], names: Sequence[str]) -> dict[Any, Sums]:
    """Some of `PLAYER_SUMS`, by a tuple of `player_id` and any of `rules_id` and `robot`."""
    if selection.table and (selection.is_personal or _has_other_tables(selection)):
        return hands.player_sums(selection, by, names)
    totals: dict[Any, Sums] = {}
    # A query for each span: given them all with OR, SQLite reads every row of the source.
    for span in _spans(selection):
        for key, sums in _summed(selection.visible(PlayerTotal.objects.filter(span)), by, names).items():
            so_far = totals.get(key)
            totals[key] = {name: so_far[name] + sums[name] for name in names} if so_far else sums
    return totals


def _tables(selection: Selection) -> QuerySet[TableTotal]:
    return selection.visible(TableTotal.objects.filter(selection.days(), selection.at_table()), player=None)


def _has_other_tables(selection: Selection) -> bool:
    tables = selection.visible(TableTotal.objects.filter(selection.days()), player=None)
    return tables.exclude(table=selection.table).exists()


def _spans(selection: Selection) -> list[Q]:
    """The whole months in the range, and the days left at each end."""
    since, until = selection.since, selection.until
    first = since and _month_from(since)
    last = until and until.replace(day=1)
    # `IN`, because a bare `NOT monthly` keeps SQLite from using the rest of the key.
    days = Q(monthly__in=[False])
    if first and last and first >= last:
        return [days & selection.days()]
    months, ends = Q(monthly__in=[True]), []
    if first:
        months &= Q(day__gte=first)
        ends.append(days & Q(day__gte=since, day__lt=first))
    if last:
        months &= Q(day__lt=last)
        ends.append(days & Q(day__gte=last, day__lt=until))
    return [months, *ends]


def _month_from(day: date) -> date:
    """The first day of a month that is this day or later."""
    return day if day.day == 1 else (day.replace(day=28) + timedelta(days=4)).replace(day=1)


def _summed(rows: QuerySet[Any], by: Sequence[str], names: Sequence[str]) -> dict[Any, Sums]:
    grouped = rows.values_list(*by).annotate(*(Sum(name) for name in names)).order_by()
    return {row[: len(by)]: dict(zip(names, row[len(by) :], strict=True)) for row in grouped}
