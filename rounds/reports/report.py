"""What a report is: columns, and a function that gives its rows. Sorting and paging work on any."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from django_stubs_ext import StrOrPromise

from rounds.history.filters import STANDING
from rounds.ledger.sql import Columns
from rounds.reports.ordering import Order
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


@dataclass(frozen=True, eq=False)
class Report:
    # Its address under `reports/`.
    name: str
    # The first says what a row is about.
    columns: Sequence[Column]
    rows: Callable[[Selection], list[Row]]
    ordering: str = ""
    # Tells it from others of its name, which have only some of the rows.
    variant: str = ""
    # The field that orders equal rows, where that is not the first column.
    tiebreak: str = ""
    # For a report that can grow very long: at least the columns with these keys, for a selection that
    # names no player and no table. Its `rows` must then heed `Selection.only`.
    columns_of: Callable[[Selection, Collection[str]], Columns] | None = None

    def column(self, key: str) -> Column:
        return next(column for column in self.columns if column.key == key)

    def document(self, row: Row) -> Row:
        return {column.key: column.value(row) for column in self.columns}

    def order(self, ordering: str = "") -> Order:
        last = self.tiebreak or self.columns[0].key
        return Order((*self._read_ordering(ordering or self.ordering), (last, False)))

    def page(
        self, rows: list[Row], ordering: str = "", cursor: str = "", limit: int | None = None
    ) -> Page[Row]:
        """Sort the rows and cut a page."""
        order = self.order(ordering)
        rows = sorted(rows, key=order.place_of)
        start = order.start_after(cursor, rows, order.place_of)
        if limit is None:
            return Page(rows[start:])
        return paginate(lambda count: rows[start : start + count], limit, order.cursor_of)

    def _read_ordering(self, ordering: str) -> list[tuple[str, bool]]:
        keys = [column.key for column in self.columns]
        parts = [part.strip() for part in ordering.split(",")] if ordering else []
        order = [(part.removeprefix("-"), part.startswith("-")) for part in parts]
        if len(dict(order)) < len(order) or not all(key in keys for key, _descending in order):
            message = Message(
                "%(value)s is not an ordering. Name any of %(columns)s, with a minus for largest first.",
                value=quote(ordering),
                columns=listing(keys),
            )
            raise RulesError("bad_value", message, "ordering")
        return order


def share(part: float, whole: float) -> float | None:
    return round(part / whole, 8) if whole else None
