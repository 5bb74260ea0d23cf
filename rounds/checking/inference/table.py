"""A table whose rows are hands, bettors or bets, and whose columns are every field that a row can reach."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.cards import spread
from rounds.checking.inference.flatten import Field, as_time, flatten, literal
from rounds.checking.inference.sample import Sample
from rounds.reading.roles.paths import AXES, Scope
from rounds.reading.roles.values import TRANSFORMS, entries, number, signed, text

Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]

# One deck deals ten hands.
MOST_SEATS = 10
# A field that says which game or event a record is has at most so many values.
MOST_KINDS = 12
# What is true of a field may fail in a few rounds, which are damaged, faulty or cut by the sample's edge.
NEARLY_ALL = 0.95
# A field with many times that are blank or zero is still the time.
LEAST_TIMES = 0.5
# An unsigned number this close to its top is a loss. Times in seconds and most ids are further below it.
_LARGEST_LOSS = 1 << 29
_NOT_NAMES = {*AXES, *TRANSFORMS, "each", "RECORD", "RECORDS", "TABLES"}


@dataclass(eq=False)
class Column:
    path: str
    # The field's own name, without the steps that lead to it.
    name: str
    # Each row's place among the `values`, of which the first stands for a blank.
    codes: Indexes
    values: list[Any]
    is_left_out: bool = False
    is_hand: bool = False
    # Whether all the rows of a round have the same value.
    per_round: bool = False

    @classmethod
    def of(cls, found: Field, name: str = "") -> Self:
        places, values, codes = {"": 0}, [None], []
        for value in found.values:
            code = places.setdefault(text(value), len(places))
            codes.append(code)
            if code == len(values):
                values.append(value)
        path = found.path
        if any(map(_is_unsigned_loss, places)) and all(number(value) is not None for value in values[1:]):
            path, values = f"signed({path})", list(map(signed, values))
        return cls(
            path, name or _name_in(path), np.array(codes, np.intp), values, found.is_left_out, found.is_hand
        )

    def at(self, rows: Indexes) -> Self:
        return replace(self, codes=self.codes[rows])

    @cached_property
    def texts(self) -> NDArray[Any]:
        return np.array([text(value) for value in self.values], object)[self.codes]

    @cached_property
    def filled(self) -> Flags:
        return self.codes > 0

    @cached_property
    def distinct(self) -> int:
        return int(np.count_nonzero(np.bincount(self.codes)[1:]))

    @cached_property
    def means_zero(self) -> bool:
        """A missing number is zero only where the log never writes a zero in that field."""
        return self.is_left_out and all(number(value) for value in self.values[1:])

    @property
    def as_number(self) -> str:
        return f"({self.path} or 0)" if self.means_zero else self.path

    @cached_property
    def numbers(self) -> Numbers:
        """NaN for what is no number."""
        numbers = [value if isinstance(value, Decimal) else number(value) for value in self.values]
        numbers[0] = 0 if self.means_zero else None
        return np.array([np.nan if value is None else float(value) for value in numbers])[self.codes]

    @cached_property
    def is_numeric(self) -> bool:
        """A banker's bet may be a dash, so half of the values are enough."""
        return 2 * np.count_nonzero(~np.isnan(self.numbers[self.filled])) >= max(self.filled.sum(), 1)

    @cached_property
    def is_time(self) -> bool:
        values = [self.values[code] for code in spread(self.codes[self.filled].tolist(), MOST_SEATS)]
        is_short = all(len(text(value)) < len("20260301") for value in values)
        return not is_short and sum(as_time(value) is not None for value in values) > LEAST_TIMES * len(
            values
        )

    def is_called(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.name, re.IGNORECASE))


def _is_unsigned_loss(label: str) -> bool:
    amount = signed(label) if len(label) >= len(str(1 << 32)) else None
    return type(amount) is int and -_LARGEST_LOSS < amount < 0


def _name_in(path: str) -> str:
    """The last name in the path that is not in a join's condition, nor a wrapper's single letter."""
    path = re.sub(r"\['([^']*)'\]", r".\1", path)
    while (shorter := re.sub(r"\[[^\[\]]*\]", "", path)) != path:
        path = shorter
    words = [word for word in re.findall(r"[^\W\d][\w @$]*|@\w+", path) if word not in _NOT_NAMES]
    return next((word for word in reversed(words) if word not in ("N", "S", "M", "L")), path)


@dataclass
class Table:
    sample: Sample
    scopes: list[Scope]
    # Each row's round. The rounds are numbered from 0, and the rows of one are together.
    rounds: Indexes
    columns: list[Column] = field(default_factory=list)
    # The paths of the lists that a row can reach.
    lists: list[str] = field(default_factory=list)
    # Where each record has all the hands but only one player's fields: the rows that have such a record.
    is_own: Flags | None = None

    def add(self, path: str) -> None:
        """Adds all that is at this path, but for columns that it has already."""
        known = set(map(_fingerprint, self.columns))
        values = self.sample.follow(path or "RECORD", self.scopes)
        # Many rows reach the same object, which may be a whole document.
        _ids, firsts, rows = np.unique(list(map(id, values)), return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        for found in flatten(path, [values[row] for row in firsts[order]]):
            column = None if found.is_list else Column.of(found).at(np.argsort(order)[rows])
            if column is None:
                self.lists.append(found.path)
            elif (mark := _fingerprint(column)) not in known:
                known.add(mark)
                self.columns.append(self._placed(column))

    def forget_items(self, path: str) -> None:
        """Once each row has its own item of a list, the first or the second item means nothing by itself."""
        members = set(path[1:-1].split(", ")) if path.startswith("(") else set()
        by_position = re.compile(re.escape(path) + r"\[[0-9]+\]")
        self.columns = [c for c in self.columns if c.path not in members and not by_position.search(c.path)]

    def column(self, path: str, name: str = "") -> Column:
        return self._placed(Column.of(Field(path, self.sample.follow(path, self.scopes)), name))

    def _placed(self, column: Column) -> Column:
        differs = column.codes != column.codes[self.firsts][self.rounds]
        column.per_round = np.mean(self.total(differs) == 0) >= NEARLY_ALL
        return column

    def rows(self, rows: Indexes, rounds: Indexes | None = None) -> "Table":
        """These rows, in rounds that are given or else kept."""
        numbers = np.unique(self.rounds[rows] if rounds is None else rounds, return_inverse=True)[1]
        table = Table(self.sample, [self.scopes[row] for row in rows], numbers, lists=list(self.lists))
        table.columns = [table._placed(column.at(rows)) for column in self.columns]
        return table

    def along(self, path: str, axis: str, most: int) -> tuple["Table", Indexes]:
        """A row for each item of a list, up to about so many, and the row of this table that each is in."""
        owners: list[int] = []
        keys: list[Any] = []
        for row, value in enumerate(self.sample.follow(path, self.scopes)):
            for key, item in entries(value) if len(keys) < most else ():
                if item is not None:
                    owners.append(row)
                    keys.append(key)
        table = self.rows(np.array(owners, np.intp))
        table.forget_items(path)
        table.lists = [other for other in table.lists if other != path]
        table.scopes = [scope.at(axis, key) for scope, key in zip(table.scopes, keys, strict=True)]
        if keys:
            table.columns.append(table.column(axis, _name_in(path)))
            table.add(f"{path}[{axis}]")
        return table, np.array(owners, np.intp)

    @cached_property
    def firsts(self) -> Indexes:
        return np.flatnonzero(np.diff(self.rounds, prepend=-1))

    @property
    def own_rows(self) -> Flags:
        return np.ones(len(self.scopes), bool) if self.is_own is None else self.is_own

    def total(self, values: NDArray[Any]) -> Numbers:
        """The sum for each round."""
        return np.bincount(self.rounds, np.nan_to_num(values), len(self.firsts)).astype(np.float64)

    def varies_by_row(self, column: Column) -> bool:
        """Whether it may belong to a row and not to its round. Most rounds may have only one bettor."""
        return not column.per_round or len(self.firsts) > NEARLY_ALL * len(self.rounds)

    def once_a_round(self, column: Column) -> float:
        """The share of rounds in which no value is there twice."""
        keys, counts = np.unique(
            (self.rounds * len(column.values) + column.codes)[column.filled], return_counts=True
        )
        return 1 - len(np.unique(keys[counts > 1] // len(column.values))) / len(self.firsts)

    def telling_apart(self, wanted: Flags, unwanted: Flags) -> str:
        """A condition on a field of few values that is true of the wanted rows, and not of the unwanted."""
        for column in sorted(self.columns, key=lambda column: column.distinct):
            kept, dropped = set(column.texts[wanted]), set(column.texts[unwanted])
            is_left = np.isin(column.codes[unwanted], column.codes[wanted])
            if column.distinct <= MOST_KINDS and is_left.mean() <= 1 - NEARLY_ALL:
                tests = (f"{column.path} != {literal(value)}" for value in sorted(dropped - kept))
                return f"{column.path} == {literal(kept.pop())}" if len(kept) == 1 else " and ".join(tests)
        return ""


def _fingerprint(column: Column) -> object:
    # Constants are told apart only by their names.
    name = column.name if len(column.values) <= 2 else ""
    return hash(column.codes.tobytes()), tuple(map(text, column.values[:MOST_SEATS])), name


def by_name(columns: Iterable[Column], pattern: str) -> Column | None:
    return next((column for column in columns if column.is_called(pattern)), None)
