"""A report's figures as people read them, linked to their rounds, and its rows as a table that sorts."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.http import QueryDict
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from rounds.models.disputes import Stage
from rounds.reports.report import COUNTED, Column, Kind, Report, Row
from rounds.reports.selection import Selection
from rounds.web.pages import nickname_of
from rounds.web.wording import link
from rules.templatetags.points import gain, points
from rules.wording import type_name

# A month of days.
PAGE_SIZE = 31
SMALLEST_P_VALUE = 0.000001

# Each figure after its label, which a phone shows beside it.
Cells = list[tuple[StrOrPromise, str]]


def written(kind: Kind, value: Any) -> str:
    if value is None:
        return "–"
    match kind:
        case Kind.TEXT:
            return str(value)
        case Kind.AMOUNT:
            return points(value)
        case Kind.GAIN:
            return gain(value)
        case Kind.SHARE:
            return f"{value:.3%}" if 0 < value < 0.005 else f"{value:.1%}"
        case Kind.NUMBER:
            return f"{value:,.2f}" if value < 100 else f"{value:,.0f}"
        case Kind.P_VALUE if value < SMALLEST_P_VALUE:
            return f"< {SMALLEST_P_VALUE:f}"
        case Kind.P_VALUE:
            return f"{value:.3f}" if value >= 0.01 else f"{value:f}"
        case _:
            return f"{value:,}"


def figure(selection: Selection, column: Column, row: Row) -> str:
    text, narrowing = written(column.kind, row[column.key]), _narrowing(row)
    if not row[column.key] or column.rounds is None or narrowing is None:
        return text
    filters = {**narrowing, **column.rounds}
    if not (selection.is_personal or "player" in filters):
        # A role is someone's, and these figures are everyone's.
        filters.pop("role", None)
    elif column.key == "unexplained":
        # It counts table-mates' nets too, while the history's `finding` would go by the player's own.
        filters = narrowing | COUNTED
    return format_html('<a href="{}">{}</a>', selection.url("history", **filters), text)


def cells(selection: Selection, report: Report, row: Row, keys: Sequence[str]) -> Cells:
    return [(column.label, figure(selection, column, row)) for column in map(report.column, keys) if row]


def total_of(rows: Sequence[Row], keys: Sequence[str]) -> Row:
    return {key: sum(row[key] for row in rows) for key in keys if rows and rows[0][key] is not None}


def subject(selection: Selection, row: Row, players_page: str = "players") -> str:
    """What a row is about, linked to its own report where it has one."""
    if "ref" in row:
        return link(reverse("round", args=[row["round"]]), row["ref"])
    if "type" in row:
        return type_name(row["type"])
    if "state" in row:
        return str(Stage(row["state"]).label)
    if (narrowing := _narrowing(row)) is None:
        return _("Unnamed players") if "player" in row else _("No table")
    name = row.get("player") or row.get("day") or row["table"]
    # Players know themselves by their nicknames. Staff and the API go by the game's ids.
    for player in () if selection.actor.is_staff else selection.actor.players:
        if (player.source_id, player.name) == (selection.source.pk, row.get("player")):
            name = nickname_of(player)
    return link(selection.url(players_page, **narrowing), name)


def _narrowing(row: Row) -> dict[str, str] | None:
    """The history's filters for a row's rounds. None where no table or player is named to filter by."""
    if "day" in row:
        return {"since": row["day"], "until": str(date.fromisoformat(row["day"]) + timedelta(1))}
    if "state" in row:
        return {"dispute": row["state"]} | ({"status": "withdrawn"} if row["state"] == Stage.CLOSED else {})
    if "" in (row.get("table"), row.get("player")):
        return None
    return {key: row[key] for key in ("player", "table", "type") if key in row}


def listing(
    selection: Selection,
    query: QueryDict,
    report: Report,
    rows: list[Row] | None = None,
    *,
    title: str,
    keys: Sequence[str] = (),
    ordering: str = "",
    size: int = PAGE_SIZE,
    role: str = "",
    players_page: str = "players",
) -> dict[str, Any]:
    """What `listing.html` takes as `table`. Pass the report's `rows` only if they have been read already.

    `keys` are the figures to show, and `role` keeps to the players who have held it. A page may have several
    tables, so the query's `list` names the one that it sorts.
    """
    name, keys = report.name.replace("/", "-"), keys or [column.key for column in report.columns[1:]]
    mine = query if query.get("list") == name else QueryDict()
    ordering, cursor = mine.get("ordering") or ordering or report.ordering, mine.get("cursor", "")
    if rows is None:
        page = report.read(selection, ordering, cursor, size, having=role and f"{role}_rounds")
    else:
        page = report.page(rows, ordering, cursor, size)
    kept = selection.parameters | {"list": name, "ordering": ordering} | ({"role": role} if role else {})

    def url(**changes: str) -> str:
        return f"?{urlencode(kept | changes)}#{name}"

    def heading(column: Column) -> tuple[StrOrPromise, str, str]:
        """Its label, where it leads, and for aria-sort how the rows are sorted by it."""
        up, down, now = column.key, f"-{column.key}", ordering.partition(",")[0]
        first, second = (up, down) if column.kind in (Kind.TEXT, Kind.P_VALUE) else (down, up)
        direction = {up: "ascending", down: "descending"}.get(now, "")
        return column.label, url(ordering=second if now == first else first), direction

    return {
        "id": name,
        "title": title,
        "headings": [heading(column) for column in (report.columns[0], *map(report.column, keys))],
        "lines": [
            (subject(selection, row, players_page), cells(selection, report, row, keys)) for row in page.rows
        ],
        "csv_url": csv_url(selection, report.name, ordering=ordering),
        "first_url": cursor and url(),
        "next_url": page.next and url(cursor=page.next),
    }


def csv_url(selection: Selection, name: str, **more: str) -> str:
    return selection.url(f"api-report-{name}", format="csv", **more)
