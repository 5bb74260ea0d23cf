"""Pages a very long report without adding up all of its rows each time.

To sort 100,000 players by net, every net must be known. So each process remembers the order of the few long
reports that were last asked for, and asks the log which rows can have moved since. Only the order is
remembered: the figures on a page are always read anew.
"""

from bisect import bisect_left, insort
from collections.abc import Collection
from dataclasses import replace

from rounds.reports.memory import MOST_CHANGES, Memory
from rounds.reports.ordering import Place
from rounds.reports.report import Report, Row
from rounds.reports.selection import Selection
from rules.paging import Page, paginate

# A shorter report is added up as quickly as its page is drawn.
LEAST_ROWS = 1000


class Ranking:
    """The places of a report's rows, in order. Each place ends in its row's subject."""

    def __init__(self, places: list[Place]) -> None:
        self.places = sorted(places)
        self._by_subject: dict[str, Place] = {place[-1]: place for place in places}

    def __len__(self) -> int:
        return len(self.places)

    def move(self, subjects: Collection[str], places: list[Place]) -> None:
        """Put these subjects in their new places. One that has no place any more is dropped."""
        for subject in subjects:
            if place := self._by_subject.pop(subject, None):
                del self.places[bisect_left(self.places, place)]
        for place in places:
            insort(self.places, place)
            self._by_subject[place[-1]] = place


RANKINGS = Memory[Ranking]()


def page_of(report: Report, selection: Selection, ordering: str, cursor: str, limit: int | None) -> Page[Row]:
    """A page of a report's rows, or with no limit all of them."""
    if limit is None or not report.ranked or selection.is_personal or selection.table:
        return report.page(report.rows(selection), ordering, cursor, limit)
    order, (subject_of_round, columns) = report.order(ordering), report.ranked

    def places(only: frozenset[str] | None = None) -> list[Place]:
        return order.places_of(columns(replace(selection, only=only), dict(order.fields)))

    with RANKINGS.recall(selection, report, order) as slot:
        if slot.value is not None and slot.behind_since is not None:
            moved = frozenset(slot.changed_rounds(selection).values_list(subject_of_round, flat=True)) - {
                None
            }
            if len(moved) > MOST_CHANGES:
                slot.value = None
            else:
                slot.value.move(moved, places(moved))
        if slot.value is None:
            if len(found := places()) < LEAST_ROWS:
                return report.page(report.rows(selection), ordering, cursor, limit)
            slot.value = Ranking(found)
        start = order.start_after(cursor, slot.value.places)
        subjects = frozenset(place[-1] for place in slot.value.places[start : start + limit + 1])
        rows = sorted(report.rows(replace(selection, only=subjects)), key=order.place_of)
    return paginate(lambda _count: rows, limit, order.cursor_of)
