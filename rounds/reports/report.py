"""What a report is: columns, and a function that gives its rows. Sorting and paging work on any."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import inf
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from rounds.history.filters import STANDING
from rounds.history.queries import not_a_cursor
from rounds.reports.selection import Selection
from rules import RulesError, format_amount
from rules.engine.messages import Message, listing, quote
from rules.paging import Page, paginate

Row = dict[str, Any]
# For `Column.rounds`: most figures leave out void rounds, and those about cards leave out bettors as well.
COUNTED = {"status": STANDING}
HELD = COUNTED | {"role": "holder"}


class Kind(Enum):
    TEXT = auto()
    # As ISO text.
    DAY = auto()
    COUNT = auto()
    # Hundredths. A gain is shown with its sign.
    AMOUNT = auto()
    GAIN = auto()
    # From 0 to 1.
    SHARE = auto()
    NUMBER = auto()
    P_VALUE = auto()


class Column(NamedTuple):
    key: str
    label: StrOrPromise
    kind: Kind
    # For the OpenAPI document.
    about: str = ""
    # What narrows the row's rounds in the history to those behind this figure; None where nothing can.
    rounds: Mapping[str, str] | None = None
    nullable: bool = False

    def value(self, row: Row) -> Any:
        """The row's value as the API and CSV give it."""
        value = row[self.key]
        return format_amount(value) if value is not None and self.kind in (Kind.AMOUNT, Kind.GAIN) else value


DAY = Column("day", _("Day"), Kind.DAY, "In the source's zone.")
PLAYER = Column("player", _("Player"), Kind.TEXT, "Empty for hands whose player the log does not name.")
ROUNDS = Column("rounds", pgettext_lazy("count", "Rounds"), Kind.COUNT, "Void ones are left out.", COUNTED)


@dataclass(frozen=True, eq=False)
class Report:
    # Its address under `reports/`.
    name: str
    about: str
    # The first says what a row is about.
    columns: Sequence[Column]
    rows: Callable[[Selection], list[Row]]
    ordering: str = ""
    # The field that orders equal rows, where that is not the first column.
    tiebreak: str = ""
    # Whether its pages are worth caching: it can grow very long, and changes only with the log.
    is_long: bool = False

    def column(self, key: str) -> Column:
        return next(column for column in self.columns if column.key == key)

    def document(self, row: Row) -> Row:
        return {column.key: column.value(row) for column in self.columns}

    def read(
        self, selection: Selection, ordering: str, cursor: str, limit: int | None, having: str = ""
    ) -> Page[Row]:
        """A page of the selection's rows. With `having`, only of those in which that figure is not zero."""

        def work_out() -> Page[Row]:
            rows = [row for row in self.rows(selection) if not having or row[having]]
            return self.page(rows, ordering, cursor, limit)

        wanted = self.name, ordering, cursor, limit, having
        return selection.cached(wanted, work_out) if self.is_long and limit else work_out()

    def page(
        self, rows: list[Row], ordering: str = "", cursor: str = "", limit: int | None = None
    ) -> Page[Row]:
        """Sort the rows and cut a page. A cursor holds the last row's values, so new rows shift no page."""
        order = self._order(ordering or self.ordering)
        if cursor:
            try:
                last = dict(zip(order, json.loads(urlsafe_b64decode(cursor)), strict=True), is_cursor=True)
                rows = _sorted([*rows, last], order)
            except (ValueError, TypeError, RecursionError):
                raise not_a_cursor(cursor) from None
            rows = rows[rows.index(last) + 1 :]
        else:
            rows = _sorted(rows, order)

        def cursor_of(row: Row) -> str:
            return urlsafe_b64encode(json.dumps([row[key] for key in order]).encode()).decode()

        return paginate(lambda count: rows[:count], limit, cursor_of) if limit else Page(rows)

    def _order(self, ordering: str) -> dict[str, bool]:
        """The fields to sort by, and whether the largest come first. Together they tell any rows apart."""
        keys = [column.key for column in self.columns]
        parts = [part.strip() for part in ordering.split(",")] if ordering else []
        order = {part.removeprefix("-"): part.startswith("-") for part in parts}
        if len(order) < len(parts) or order.keys() - keys:
            message = Message(
                "%(value)s is not an ordering. Name any of %(columns)s, with a minus for largest first.",
                value=quote(ordering),
                columns=listing(keys),
            )
            raise RulesError("bad_value", message, "ordering")
        order.setdefault(self.tiebreak or keys[0], False)
        return order


def _sorted(rows: list[Row], order: dict[str, bool]) -> list[Row]:
    # A sort keeps the order of equal rows, so the field that matters least goes first.
    for key, descending in reversed(order.items()):
        rows = sorted(rows, key=lambda row: -inf if (it := row[key]) is None else it, reverse=descending)
    return rows


def share(part: float, whole: float) -> float | None:
    return round(part / whole, 8) if whole else None
