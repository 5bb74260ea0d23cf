"""A table's columns, and the search for lists that can be joined to its hands, by position or by a key."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.fields import MOST_SEATS, Family, Frame, reach
from rounds.core.times import read_time
from rules import RulesError

ROWS_TRIED = 200
MOST_LISTS, JOINS_OF_A_LIST = 40, 3
# A number like 45000 could be a day in a spreadsheet, but is far more often an id or an amount.
_TOO_SHORT_FOR_A_TIME = re.compile(r"-?[0-9]{1,8}(\.[0-9]{1,2})?")


@dataclass
class Column:
    # The jq for its value, and the log's own name for it.
    jq: str
    name: str
    values: list[Any]
    # Whether it belongs to the round, and so is the same in all of a round's rows.
    per_round: bool = False
    # The jq that must come before, to find the entries of other lists that it reads.
    needs: tuple[str, ...] = ()
    # The rows in which it can have no value, because the log keeps the banker's fields elsewhere.
    banker_rows: NDArray[np.bool_] | None = None

    def of_rows(self, rows: Iterable[int]) -> Self:
        rows = list(rows)
        bankers = None if self.banker_rows is None else self.banker_rows[rows]
        return replace(self, values=[self.values[row] for row in rows], banker_rows=bankers)

    @property
    def may_lack(self) -> NDArray[np.bool_]:
        return np.zeros(len(self.values), bool) if self.banker_rows is None else self.banker_rows

    @cached_property
    def texts(self) -> list[str]:
        """As jq's `tostring` gives them, but empty for null."""
        return [text_of(value) for value in self.values]

    @cached_property
    def distinct(self) -> int:
        return len(set(self.texts) - {""})

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """NaN for whatever is no number."""
        return np.array([_number(text) for text in self.texts])

    @cached_property
    def is_numeric(self) -> bool:
        return bool(np.isfinite(self.numbers).sum() >= 0.95 * sum(map(bool, self.texts)) > 0)

    @cached_property
    def is_time(self) -> bool:
        texts = list(dict.fromkeys(self.texts))[:30]
        return sum(map(is_time, texts)) >= 0.9 * len(texts)

    def is_called(self, words: str) -> bool:
        """Whether its name has one of these words. That only ever breaks a tie."""
        return bool(re.search(words, re.split(r"[ .]", self.name)[-1], re.I))


def text_of(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def is_time(text: str) -> bool:
    for order in ("dmy", "mdy") if not _TOO_SHORT_FOR_A_TIME.fullmatch(text) else ():
        with suppress(RulesError):
            return bool(read_time(text, UTC, order))
    return False


def columns_of(frame: Frame, root: str) -> list[Column]:
    return [Column(reach(root, field.path), field.name, field.values) for field in frame.fields]


def joined_columns(columns: list[Column], owners: list[int], families: Sequence[Family]) -> list[Column]:
    """The fields of every other list whose entries can be matched to the hands. `owners` are their rounds.

    The search runs twice, because a list of amounts may run parallel to a list of players.
    """
    found: list[Column] = []
    keys, joins = columns, 0
    waiting = [family for family in families if max(map(len, family.entries)) <= 3 * MOST_SEATS][:MOST_LISTS]
    for _ in range(2):
        keys, start = [column for column in keys if _tells_hands_apart(column.texts, owners)], len(found)
        for family in list(waiting):
            matches = list(_matches(family, keys, owners))
            best = max((match.share for match in matches), default=0)
            by_rows: dict[tuple[int | None, ...], _Match] = {}
            for match in matches:
                if match.share >= best - 0.02 and len(by_rows) < JOINS_OF_A_LIST:
                    by_rows.setdefault(_rows_matched(family, match, owners), match)
            for rows, match in by_rows.items():
                joins += 1
                found += _columns_through(family, match, rows, f"$entry{joins}")
            if any(match.theirs.jq != ".key" for match in by_rows.values()):
                waiting.remove(family)
        keys = found[start:]
    return found


class _Match(NamedTuple):
    """A list's key and the hands', with what to add to the hands'."""

    theirs: Column
    ours: Column
    offset: int
    # The share of hands that find an entry.
    share: float


def _matches(family: Family, keys: list[Column], owners: list[int]) -> Iterator[_Match]:
    their_owners = [at for at, entries in enumerate(family.entries) for _entry in entries]
    place = Column(".key", "key", [key for entries in family.entries for key, _value in entries])
    for theirs in (*columns_of(family.frame, ".value"), place):
        if not _tells_hands_apart(theirs.texts, their_owners):
            continue
        present = set(zip(their_owners, theirs.texts, strict=True))
        for ours in keys:
            is_small = ours.is_numeric and np.nanmax(ours.numbers) <= MOST_SEATS
            for offset in (0, -1, 1) if is_small else (0,):
                wanted = list(zip(owners[:ROWS_TRIED], _shifted(ours, offset), strict=False))
                share = sum(pair in present for pair in wanted if pair[1]) / len(wanted)
                # A list of bets has no entry for the banker.
                if share >= 0.45:
                    yield _Match(theirs, ours, offset, share)


def _shifted(column: Column, offset: int) -> Iterator[str]:
    if not offset:
        return iter(column.texts)
    return (f"{number + offset:g}" if math.isfinite(number) else "" for number in column.numbers.tolist())


def _rows_matched(family: Family, match: _Match, owners: list[int]) -> tuple[int | None, ...]:
    theirs, ours, offset, _share = match
    their_owners = (at for at, entries in enumerate(family.entries) for _entry in entries)
    rows: dict[tuple[int, str], int] = {}
    for row, pair in enumerate(zip(their_owners, theirs.texts, strict=True)):
        rows.setdefault(pair, row)
    return tuple(rows.get(pair) for pair in zip(owners, _shifted(ours, offset), strict=True))


def _columns_through(
    family: Family, match: _Match, rows: Sequence[int | None], variable: str
) -> list[Column]:
    theirs, ours, offset, _share = match
    source, needs = reach("$round", family.path), ours.needs
    keys = [key for entries in family.entries for key, _value in entries]
    columns = []
    is_same_kind = {type(key) for key in keys[:1]} == {type(ours.values[0])}
    if theirs.jq == ".key" and ours.jq == "$hand.key" and not offset and is_same_kind:
        root = f"{source}[$hand.key]"
    else:
        wanted = f"({ours.jq} | number) {offset:+}" if offset else ours.jq
        needs, root = (*needs, f"({source} | find({theirs.jq}; {wanted})) as {variable}"), f"{variable}.value"
        columns.append(Column(f"{variable}.key", "key", keys))
    name = " ".join(family.path)
    columns[:0] = [replace(column, name=column.name or name) for column in columns_of(family.frame, root)]
    return [
        replace(column, values=[None if row is None else column.values[row] for row in rows], needs=needs)
        for column in columns
    ]


def _tells_hands_apart(texts: list[str], owners: list[int]) -> bool:
    pairs = [pair for pair in zip(owners[:ROWS_TRIED], texts, strict=False) if pair[1]]
    return len(set(pairs)) >= 0.99 * len(pairs) > 0


def _number(text: str) -> float:
    with suppress(ValueError):
        if abs(number := float(text)) < 1e14:
            return number
    return math.nan
