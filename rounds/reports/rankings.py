"""Pages a very long report, by adding up only the figures that it is sorted by, and then one page's rows."""

from dataclasses import replace

from rounds.ledger.sql import snapshot
from rounds.reports.report import Report, Row
from rounds.reports.selection import Selection
from rules.paging import Page

# A shorter report is added up as quickly as its page is drawn.
LEAST_ROWS = 1000


def page_of(report: Report, selection: Selection, ordering: str, cursor: str, limit: int | None) -> Page[Row]:
    """A page of a report's rows, or with no limit all of them."""
    if limit is None or not report.columns_of or selection.is_personal or selection.table:
        return report.page(report.rows(selection), ordering, cursor, limit)
    order, columns_of = report.order(ordering), report.columns_of

    def subjects() -> frozenset[str] | None:
        places = sorted(order.places_of(columns_of(selection, dict(order.fields))))
        start = order.start_after(cursor, places)
        # Each place ends in what its row is about.
        on_page = frozenset(place[-1] for place in places[start : start + limit + 1])
        return on_page if len(places) >= LEAST_ROWS else None

    with snapshot():
        only = selection.cached(f"{report.name} {report.variant} {order} {cursor} {limit}", subjects)
        return report.page(report.rows(replace(selection, only=only)), ordering, cursor, limit)
