"""Pages a very long report without adding up all of its rows each time.

To sort 100,000 players by net, every net must be known. So each process remembers the order of the few long
reports that were last asked for, and asks the log which rows can have moved since. Only the order is
remembered: the figures on a page are always read anew.
"""

from bisect import bisect_left, insort
from collections import OrderedDict
from collections.abc import Collection, Hashable
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from rounds.ledger.sql import snapshot
from rounds.models import LogEntry, Round, Source
from rounds.reports.ordering import Order, Place
from rounds.reports.report import Report, Row
from rounds.reports.selection import Selection
from rules.paging import Page, paginate

# A shorter report is added up as quickly as its page is drawn.
LEAST_ROWS = 1000
# A ranking of 100,000 rows takes about 20 MB.
MOST_KEPT = 4
# With more new entries or more moved rows than this, it is as quick to add up everything.
MOST_CHANGES = 5000


class LogMark(NamedTuple):
    """A source's newest log entry. Its hashes tell this log from one that a restored backup has regrown."""

    log_index: int
    hashes: bytes


class Ranking:
    """The places of a report's rows, in order. Each place ends in its row's subject."""

    def __init__(self, order: Order, rows: list[Row], mark: LogMark) -> None:
        self.order, self.mark = order, mark
        self.places = sorted(map(order.place_of, rows))
        self._by_subject: dict[str, Place] = {place[-1]: place for place in self.places}

    def move(self, subjects: Collection[str], rows: list[Row], mark: LogMark) -> None:
        """Put these subjects where their new rows belong. One that has no row any more is dropped."""
        for subject in subjects:
            if place := self._by_subject.pop(subject, None):
                del self.places[bisect_left(self.places, place)]
        for place in map(self.order.place_of, rows):
            insort(self.places, place)
            self._by_subject[place[-1]] = place
        self.mark = mark


_kept: OrderedDict[Hashable, Ranking] = OrderedDict()
_lock = Lock()


def page_of(report: Report, selection: Selection, ordering: str, cursor: str, limit: int | None) -> Page[Row]:
    """A page of a report's rows, or with no limit all of them."""
    if limit is None or not report.subject_of_round or selection.is_personal or selection.table:
        return report.page(report.rows(selection), ordering, cursor, limit)
    order, source = report.order(ordering), selection.source
    key = (report, order, source.pk, source.timezone, selection.since, selection.until)
    # One request at a time, so that several who want the same new ranking wait for one sum.
    with _lock, snapshot():
        mark = _newest_entry(source)
        ranking = _kept.pop(key, None)
        if not (ranking and mark and _catch_up(ranking, report, selection, mark)):
            rows = report.rows(selection)
            if mark is None or len(rows) < LEAST_ROWS:
                return report.page(rows, ordering, cursor, limit)
            ranking = Ranking(order, rows, mark)
        _kept[key] = ranking
        while len(_kept) > MOST_KEPT:
            _kept.popitem(last=False)
        start = order.start_after(cursor, ranking.places)
        subjects = frozenset(place[-1] for place in ranking.places[start : start + limit + 1])
        rows = sorted(report.rows(replace(selection, only=subjects)), key=order.place_of)
    return paginate(lambda _count: rows, limit, order.cursor_of)


def _catch_up(ranking: Ranking, report: Report, selection: Selection, mark: LogMark) -> bool:
    """Bring a ranking up to this entry of the log. False if it has to be made again."""
    if ranking.mark == mark:
        return True
    entries, seen = LogEntry.objects.filter(source=selection.source), ranking.mark
    if mark.log_index - seen.log_index > MOST_CHANGES:
        return False
    if not entries.filter(log_index=seen.log_index, hashes=seen.hashes).exists():
        return False
    rounds = Round.objects.filter(pk__in=entries.filter(log_index__gt=seen.log_index).values("round_id"))
    subjects = frozenset(rounds.values_list(report.subject_of_round, flat=True).distinct()) - {None}
    if len(subjects) > MOST_CHANGES:
        return False
    ranking.move(subjects, report.rows(replace(selection, only=subjects)), mark)
    return True


def _newest_entry(source: Source) -> LogMark | None:
    newest = (
        LogEntry.objects.filter(source=source)
        .order_by("-log_index")
        .values_list("log_index", "hashes")
        .first()
    )
    return LogMark(newest[0], bytes(newest[1])) if newest else None
