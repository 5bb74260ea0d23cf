"""A report's rows as a table that sorts and pages without script."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.http import QueryDict
from django.utils.http import urlencode
from django.utils.text import slugify
from django_stubs_ext import StrOrPromise

from rounds.reports.pages.figures import figure, subject
from rounds.reports.pages.frame import address
from rounds.reports.rankings import page_of
from rounds.reports.report import Column, Kind, Report, Row
from rounds.reports.selection import Selection

PAGE_SIZE = 31


class Heading(NamedTuple):
    label: StrOrPromise
    sort_url: str
    # For aria-sort, on the column that the rows are sorted by.
    direction: str


class Line(NamedTuple):
    subject: str
    figures: list[str]
    # Each figure's heading. On a phone it is shown beside the figure.
    labels: Sequence[StrOrPromise] = ()

    @property
    def cells(self) -> list[tuple[StrOrPromise, str]]:
        return list(zip(self.labels, self.figures, strict=True))


class Listing(NamedTuple):
    id: str
    title: str
    headings: list[Heading]
    lines: list[Line]
    csv_url: str
    first_url: str
    next_url: str


def listing(
    selection: Selection,
    query: QueryDict,
    report: Report,
    rows: list[Row] | None = None,
    *,
    title: str,
    keys: Sequence[str] | None = None,
    ordering: str = "",
    size: int = PAGE_SIZE,
    subject: Callable[[Selection, Row], str] = subject,
) -> Listing:
    """Build a table. `keys` are the figures to show, and the query's `list` names the table that it sorts.

    Pass the report's `rows` only if they have been read already.
    """
    name = slugify(report.name.replace("/", "-"))
    mine = query if query.get("list") == name else QueryDict()
    ordering, cursor = mine.get("ordering") or ordering or report.ordering, mine.get("cursor", "")
    page = (
        page_of(report, selection, ordering, cursor, size)
        if rows is None
        else report.page(rows, ordering, cursor, size)
    )
    columns = [report.column(key) for key in keys] if keys else report.columns[1:]
    labels = [column.label for column in columns]
    kept = selection.parameters | {"list": name} | ({"role": role} if (role := query.get("role")) else {})

    def url(**changes: str) -> str:
        return f"?{urlencode(kept | changes)}#{name}"

    def heading(column: Column) -> Heading:
        up, down, now = column.key, f"-{column.key}", ordering.partition(",")[0]
        first, second = (up, down) if column.kind in (Kind.TEXT, Kind.P_VALUE) else (down, up)
        direction = {up: "ascending", down: "descending"}.get(now, "")
        return Heading(column.label, url(ordering=second if now == first else first), direction)

    return Listing(
        name,
        title,
        [heading(column) for column in (report.columns[0], *columns)],
        [
            Line(subject(selection, row), [figure(selection, column, row) for column in columns], labels)
            for row in page.rows
        ],
        csv_url(selection, report, ordering=ordering),
        url(ordering=ordering) if cursor else "",
        url(ordering=ordering, cursor=page.next) if page.next else "",
    )


def csv_url(selection: Selection, report: Report, **more: str) -> str:
    return address(f"api-report-{report.name}", selection, format="csv", **more)
