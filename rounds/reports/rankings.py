"""Pages a very long report without adding up all of its rows each time.

To sort 100,000 players by net, every net must be known. So each process remembers the order of the few long
reports that were last asked for, and asks the log which rows can have moved since. Only the order is
remembered: the figures on a page are always read anew.
"""

from bisect import bisect_left, insort
from collections.abc import Collection
from dataclasses import replace

from rounds.models import LogEntry, Round
from rounds.reports.memory import MOST_CHANGES, Memory
from rounds.reports.ordering import Order, Place
from rounds.reports.report import Report, Row
from rounds.reports.selection import Selection
from rules.paging import Page, paginate

# A shorter report is added up as quickly as its page is drawn.
LEAST_ROWS = 1000


class Ranking:
    """The places of a report's rows, in order. Each place ends in its row's subject."""

    def __init__(self, order: Order, rows: list[Row]) -> None:
        self.order = order
        self.places = sorted(map(order.place_of, rows))
        self._by_subject: dict[str, Place] = {place[-1]: place for place in self.places}

    def move(self, subjects: Collection[str], rows: list[Row]) -> None:
        """Put these subjects where their new rows belong. One that has no row any more is dropped."""
        for subject in subjects:
            if place := self._by_subject.pop(subject, None):
                del self.places[bisect_left(self.places, place)]
        for place in map(self.order.place_of, rows):
            insort(self.places, place)
            self._by_subject[place[-1]] = place


RANKINGS = Memory[Ranking]()


def page_of(report: Report, selection: Selection, ordering: str, cursor: str, limit: int | None) -> Page[Row]:
    """A page of a report's rows, or with no limit all of them."""
    if limit is None or not report.subject_of_round or selection.is_personal or selection.table:
        return report.page(report.rows(selection), ordering, cursor, limit)
    order = report.order(ordering)
    with RANKINGS.recall(selection, report, order) as slot:
        if slot.value and slot.behind_since is not None:
            slot.value = _caught_up(slot.value, report, selection, slot.behind_since)
        if slot.value is None:
            rows = report.rows(selection)
            if len(rows) < LEAST_ROWS:
                return report.page(rows, ordering, cursor, limit)
            slot.value = Ranking(order, rows)
        start = order.start_after(cursor, slot.value.places)
        subjects = frozenset(place[-1] for place in slot.value.places[start : start + limit + 1])
        rows = sorted(report.rows(replace(selection, only=subjects)), key=order.place_of)
    return paginate(lambda _count: rows, limit, order.cursor_of)


def _caught_up(ranking: Ranking, report: Report, selection: Selection, seen: int) -> Ranking | None:
    """The ranking after the entries since `seen`, or None if so many rows have moved that it is no help."""
    entries = LogEntry.objects.filter(source=selection.source, log_index__gt=seen)
    rounds = Round.objects.filter(pk__in=entries.values("round_id"))
    subjects = frozenset(rounds.values_list(report.subject_of_round, flat=True).distinct()) - {None}
    if len(subjects) > MOST_CHANGES:
        return None
    ranking.move(subjects, report.rows(replace(selection, only=subjects)))
    return ranking
