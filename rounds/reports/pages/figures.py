"""A report's figure as people read it, linked to the rounds behind it."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from rounds.models.disputes import Stage
from rounds.reports.pages.frame import address
from rounds.reports.report import Column, Kind, Report, Row
from rounds.reports.selection import Selection
from rounds.web.pages import nickname_of
from rules.templatetags.points import gain, points
from rules.wording import type_name

NOTHING = "–"
SMALLEST_P_VALUE = 0.000001


class Headline(NamedTuple):
    label: StrOrPromise
    figure: str


def headlines(selection: Selection, report: Report, row: Row, keys: Sequence[str]) -> list[Headline]:
    columns = [report.column(key) for key in keys if row.get(key) is not None]
    return [Headline(column.label, figure(selection, column, row)) for column in columns]


def total_of(rows: Sequence[Row], keys: Sequence[str]) -> Row:
    return {key: sum(row[key] for row in rows) for key in keys if rows and rows[0][key] is not None}


def figure(selection: Selection, column: Column, row: Row) -> str:
    value = row[column.key]
    text = written(column.kind, value)
    narrowing = _narrowing(row)
    if not value or column.rounds is None or narrowing is None:
        return text
    filters = {**narrowing, **column.rounds}
    if not (selection.is_personal or "player" in filters):
        # A role is someone's, and these figures are everyone's.
        filters.pop("role", None)
    return link(address("history", selection, **filters), text)


def subject(selection: Selection, row: Row) -> str:
    """What a row is about, linked to its own report where it has one."""
    if "ref" in row:
        return link(reverse("round", args=[row["round"]]), row["ref"])
    if row.get("player") == "":
        return _("Unnamed players")
    if "player" in row:
        # Players know themselves by their nicknames. Staff and the API go by the game's ids.
        own = [] if selection.actor.is_staff else selection.actor.players
        nicknames = (
            nickname_of(player)
            for player in own
            if (player.source_id, player.name) == (selection.source.pk, row["player"])
        )
        return link(address("players", selection, player=row["player"]), next(nicknames, row["player"]))
    if "type" in row:
        return type_name(row["type"])
    if "state" in row:
        return str(Stage(row["state"]).label)
    narrowing = _narrowing(row)
    if narrowing is None:
        return _("No table")
    return link(address("players", selection, **narrowing), row.get("day") or row["table"])


def written(kind: Kind, value: Any) -> str:
    if value is None:
        return NOTHING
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


def link(url: str, text: str) -> str:
    return format_html('<a href="{}">{}</a>', url, text)


def _narrowing(row: Row) -> dict[str, str] | None:
    """The history's filters for a row's rounds. None where no table or player is named to filter by."""
    if "day" in row:
        return {"since": row["day"], "until": str(date.fromisoformat(row["day"]) + timedelta(1))}
    if "state" in row:
        return {"dispute": row["state"]} | ({"status": "withdrawn"} if row["state"] == Stage.CLOSED else {})
    if "" in (row.get("table"), row.get("player")):
        return None
    return {key: row[key] for key in ("player", "table", "type") if key in row}
