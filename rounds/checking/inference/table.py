"""A table whose rows are hands, bettors or bets, and whose columns are every field that a row can reach."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.cards import MOST_KINDS, MOST_SEATS, NEARLY_ALL, spread
from rounds.checking.inference.flatten import Field, flatten, literal
from rounds.checking.inference.texts import as_time
from rounds.reading.roles.paths import AXES, RESERVED, Rows
from rounds.reading.roles.values import TRANSFORMS, number, signed, text

Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]

# An unsigned number this close to its top is a loss. Times in seconds and most ids are further below it.
_LARGEST_LOSS = 1 << 29
# The single letters are those of wrappers such as {"N": "20"}.
_NOT_NAMES = {*RESERVED, *TRANSFORMS, "each", "None", "N", "S", "M", "L"}


def share(flags: Flags) -> float:
    return int(np.count_nonzero(flags)) / max(len(flags), 1)


@dataclass(eq=False)
class Column:
    path: str
    # The field's own name, without the steps that lead to it.
    name: str
    # Each row's place among the `values`, of which the first stands for a blank.
    codes: Indexes
    values: list[Any]
    # Of each of the values, its text, and its number or else NaN.
    labels: NDArray[Any]
    amounts: Numbers
    # Whether all the rows of a round have the same value.
    per_round: bool = False

    def __post_init__(self) -> None:
        self.texts, self.numbers = self.labels[self.codes], self.amounts[self.codes]
        self.filled: Flags = self.codes > 0
        self.distinct = int(np.count_nonzero(np.bincount(self.codes)[1:]))
        self.means_zero = bool(self.amounts[0] == 0)
        self.is_full = self.means_zero or share(self.filled) >= NEARLY_ALL
        self.as_number = f"({self.path} or 0)" if self.means_zero else self.path
        # A sum that we made is no field of the log.
        self.is_total = self.path.startswith("total(")
        # A banker's bet may be a dash, so half of the values are enough.
        self.is_numeric = share(~np.isnan(self.numbers[self.filled])) >= 1 / 2

    @classmethod
    def of(cls, found: Field, name: str = "") -> Self:
        path, keys = found.path, [one if type(one) in (int, str) else text(one) for one in found.values]
        raw = dict(zip(keys, found.values, strict=True))
        values = {"": None} | {text(key): value for key, value in raw.items() if key != ""}
        places = {label: place for place, label in enumerate(values)}
        codes = np.array(list(map({key: places[text(key)] for key in raw}.__getitem__, keys)), np.intp)
        numbers: list[Any] = list(map(number, values))
        if None not in numbers[1:] and any(-_LARGEST_LOSS < signed(one) < 0 < one for one in numbers[1:]):
            path, numbers = f"signed({path})", list(map(signed, numbers))
        # A missing number is zero only where the log never writes a zero in that field.
        numbers[0] = 0 if found.is_left_out and all(numbers[1:]) else None
        labels, amounts = np.array([*values], object), np.array(numbers, float)
        return cls(path, name or _name_in(path), codes, [*values.values()], labels, amounts)

    @cached_property
    def is_time(self) -> bool:
        """Many times may be blank or zero, so half of them are enough."""
        values = [self.values[code] for code in spread(self.codes[self.filled].tolist(), MOST_SEATS)]
        return sum(as_time(value) is not None for value in values) > len(values) / 2

    @property
    def is_amount(self) -> bool:
        return self.is_numeric and not self.is_time

    @cached_property
    def is_small(self) -> bool:
        """Whether its values could be those of seats."""
        return share(np.isin(np.abs(self.numbers[self.filled]), range(MOST_SEATS + 1))) >= NEARLY_ALL

    @cached_property
    def may_be_id(self) -> bool:
        is_money = self.is_numeric and np.any((self.numbers < -1) | (self.numbers % 1 > 0))
        return self.distinct > 1 and not (is_money or self.is_total or self.is_time)

    def is_called(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.name, re.IGNORECASE))


def _name_in(path: str) -> str:
    """The last name in the path that is not in a join's condition."""
    path = re.sub(r"\['([^']*)'\]", r".\1", path)
    while (shorter := re.sub(r"\[[^\[\]]*\]", "", path)) != path:
        path = shorter
    words = [word for word in re.findall(r"[^\W\d][\w @$]*|@\w+", path) if word not in _NOT_NAMES]
    return words[-1] if words else path


def grouped(columns: Sequence[Column]) -> Indexes:
    """A number for each row, from 0, which rows share if these columns agree."""
    codes = np.ravel_multi_index([one.codes for one in columns], [len(one.values) for one in columns])
    return np.unique(codes, return_inverse=True)[1]


class Test(NamedTuple):
    """A condition, the rows of which it is true, and the column that it goes by."""

    path: str
    rows: Flags
    column: Column | None = None

    def is_called(self, pattern: str) -> bool:
        return self.column is not None and self.column.is_called(pattern)


@dataclass
class Table:
    rows: Rows
    # Each row's round. The rounds are numbered from 0, and the rows of one are together.
    rounds: Indexes
    columns: list[Column] = field(default_factory=list)
    # The paths of the lists that a row can reach.
    lists: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.firsts = np.flatnonzero(np.diff(self.rounds, prepend=-1))
        # Each row's place in its round, from 0.
        self.places = np.arange(len(self.rounds)) - self.firsts[self.rounds]
        # Where each record has all the hands but only one player's fields, only some rows have such a record.
        self.known: Flags = np.ones(len(self.rounds), bool)
        self.has_own_records = False
        self.nobody = Test("", ~self.known)

    def add(self, path: str, closed: Collection[str] = ()) -> None:
        """Adds all that is at this path, but for columns that it has already."""
        known = set(map(_fingerprint, self.columns))
        for found in flatten(self.rows, path, closed=closed):
            if found.is_list:
                # A record that is a list has its fields by position, and those are not one for each seat.
                self.lists += [found.path] * (found.path != "RECORD")
            elif not found.is_hand and (mark := _fingerprint(column := Column.of(found))) not in known:
                known.add(mark)
                self.columns.append(self._placed(column))

    def forget_items(self, path: str) -> None:
        """Once each row has its own item of a list, the first or the second item means nothing by itself."""
        members = set(path[1:-1].split(", ")) if path.startswith("(") and "*" not in path else set()
        by_position = re.compile(re.escape(path) + r"\[[0-9]+\]")
        self.columns = [c for c in self.columns if c.path not in members and not by_position.search(c.path)]

    def column(self, path: str, name: str = "") -> Column:
        return self._placed(Column.of(Field(path, self.rows.follow(path)), name))

    def _placed(self, column: Column) -> Column:
        differs = column.codes != column.codes[self.firsts][self.rounds]
        column.per_round = share(self.total(differs) == 0) >= NEARLY_ALL
        return column

    def only(self, at: Indexes, rounds: Indexes | None = None, rows: Rows | None = None) -> "Table":
        """The rows at these positions, in rounds that are given or else kept."""
        numbers = np.unique(self.rounds[at] if rounds is None else rounds, return_inverse=True)[1]
        table = Table(self.rows.only(at.tolist()) if rows is None else rows, numbers, lists=list(self.lists))
        table.columns = [table._placed(replace(column, codes=column.codes[at])) for column in self.columns]
        return table

    def along(self, axis: str, path: str, most: int | None = None) -> "Table":
        """A row for each item of a list, up to so many. Without a path, the rows stay as they are."""
        rows = self.rows.along(axis, path, most)
        table = self.only(np.array(rows.owners, np.intp), rows=rows)
        if path and len(rows):
            table.forget_items(path)
            table.lists = [other for other in table.lists if other != path]
            table.columns.append(table.column(axis, _name_in(path)))
            table.add(f"{path}[{axis}]")
        return table

    def total(self, values: NDArray[Any]) -> Numbers:
        """The sum for each round."""
        weights = values if values.dtype == bool else np.nan_to_num(values)
        return np.bincount(self.rounds, weights, len(self.firsts)).astype(np.float64)

    def spread_from(self, rows: Flags, values: NDArray[Any]) -> Numbers:
        """For each row, the value of the one marked row of its round. NaN where there is no one such."""
        return np.where(self.total(rows) == 1, self.total(np.where(rows, values, 0)), np.nan)[self.rounds]

    @property
    def of_rounds(self) -> list[Column]:
        return [column for column in self.columns if column.per_round]

    @property
    def of_rows(self) -> list[Column]:
        """The columns that may belong to a row and not to its round. Most rounds may have only one bettor."""
        has_single_rows = len(self.firsts) > NEARLY_ALL * len(self.rounds)
        return [column for column in self.columns if has_single_rows or not column.per_round]

    def once_a_round(self, column: Column) -> float:
        """The share of rounds in which no value is there twice."""
        keys = np.sort((self.rounds * len(column.values) + column.codes)[column.filled | column.means_zero])
        return 1 - len(set((keys[1:][np.diff(keys) == 0] // len(column.values)).tolist())) / len(self.firsts)

    def key_columns(self) -> list[Column]:
        """The columns that tell a round's rows apart. Seats and players, which recur, come first."""
        keys = [one for one in self.columns if not one.per_round and one.is_full and one.may_be_id]
        keys = [key for key in keys if self.once_a_round(key) >= NEARLY_ALL]
        return sorted(keys, key=lambda key: (key.distinct > len(self.rounds) / 2, key.path in AXES))

    def flags(self) -> Iterator[Test]:
        """That a column has, or has not, one of its few values, or else is blank or zero."""
        for column in self.of_rows:
            few = column.labels[np.unique(column.codes)] if column.distinct <= MOST_SEATS else ()
            for value in sorted(few, reverse=True) or ("", "0", "-1"):
                for code in np.flatnonzero(column.labels == value):
                    yield Test(f"{column.path} == {literal(value)}", column.codes == code, column)
                    yield Test(f"{column.path} != {literal(value)}", column.codes != code, column)

    def pointers(self) -> Iterator[Test]:
        """That a row's seat or player is the one that a field of its round names."""
        for key in self.key_columns()[:MOST_SEATS]:
            values = set(key.texts)
            for one in (column for column in self.of_rounds if column.distinct > 1):
                if key.is_small and one.is_small:
                    path = f"{key.as_number} == {one.as_number}"
                    for shift, step in (("", 0), (" + 1", 1), (" - 1", -1)):
                        yield Test(path + shift, key.numbers == one.numbers + step, one)
                elif not values.isdisjoint(one.labels[1:]):
                    yield Test(f"{key.path} == {one.path}", (key.texts == one.texts) & key.filled, one)

    def telling_apart(self, wanted: Flags, unwanted: Flags) -> str:
        """A condition on a field of few values that is true of the wanted rows, and not of the unwanted."""
        for column in sorted(self.columns, key=lambda column: column.distinct):
            is_dropped = ~np.isin(column.codes[unwanted], column.codes[wanted])
            if column.distinct <= MOST_KINDS and share(is_dropped) >= NEARLY_ALL:
                kept, dropped = set(column.texts[wanted]), set(column.texts[unwanted])
                tests = (f"{column.path} != {literal(value)}" for value in sorted(dropped - kept))
                return f"{column.path} == {literal(kept.pop())}" if len(kept) == 1 else " and ".join(tests)
        return ""


def _fingerprint(column: Column) -> object:
    # Constants are told apart only by their names.
    return hash(tuple(column.texts)), column.name if len(column.values) <= 2 else ""
