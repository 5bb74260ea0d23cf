"""Finds the fields that name things: the claimed type, player, seat, round, time and table."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.fields import MOST_SEATS
from rounds.checking.inference.hand_table import HandTable
from rounds.checking.inference.joins import Column, is_time

LEAST_PURITY = 0.85
_CLOCK = re.compile("[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?")
_DAY = re.compile("[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}")


def find_type(table: HandTable, types: NDArray[np.intp]) -> Column | None:
    """The column that the cards determine, and that in turn tells the types apart."""
    rows, best = np.flatnonzero(types >= 0).tolist(), None
    for column in table.columns:
        if column.per_round or column.distinct > 40:
            continue
        pairs = Counter((types[row], column.texts[row]) for row in rows if not column.may_lack[row])
        usual: dict[object, tuple[str, int]] = {}
        for (hand_type, text), count in pairs.most_common():
            usual.setdefault(hand_type, (text, count))
        purity = sum(count for _text, count in usual.values()) / max(pairs.total(), 1)
        # A multiplier is determined by the cards too, but the low types share one.
        is_telling = len({text for text, _count in usual.values()}) == len(usual) > 5
        # Where niu 7 pays 7, the multiplier falls short only in giving no niu and niu 1 the same.
        if is_telling and purity >= LEAST_PURITY and (best is None or purity > best[0]):
            best = purity, column
    return best[1] if best else None


def find_players(table: HandTable, taken: Collection[int]) -> tuple[Column | None, Column | None]:
    """The players' ids, and their nicknames. Nobody sits twice in a round, and ids recur between rounds."""
    widest = int(np.bincount(table.rounds).max())
    found = []
    for column in table.columns:
        if id(column) in taken or column.per_round or column.is_time or _is_seat(table, column):
            continue
        is_amount = column.is_numeric and (
            np.nanmin(column.numbers) < 0 or np.any(np.nan_to_num(column.numbers) % 1)
        )
        if (once := table.once_a_round(column)) >= 0.97 and column.distinct >= widest and not is_amount:
            recurs = column.distinct < 0.6 * len(table.rounds)
            # A row's own number counts up by one.
            counts_up = column.is_numeric and np.mean(np.diff(column.numbers) == 1) > 0.6 and not recurs
            is_named = column.is_called("id|user|player|account|玩家") and not column.is_called("nick")
            is_plain = all(text.isascii() for text in column.texts)
            is_long = np.median(list(map(len, column.texts))) > 2
            if not counts_up:
                found.append(
                    (
                        (is_long, recurs, once == 1, is_named, is_plain, column.is_numeric, -column.distinct),
                        column,
                    )
                )
    if not found:
        return None, None
    ids = max(found, key=lambda entry: entry[0])[1]
    for _rank, column in found:
        is_one_to_one = len(set(zip(ids.texts, column.texts, strict=True))) <= 1.02 * len(set(ids.texts))
        if (
            column is not ids
            and is_one_to_one
            and not column.is_numeric
            and ids.distinct < 0.6 * len(table.rounds)
        ):
            return ids, column
    return ids, None


def find_seat(table: HandTable, taken: Collection[int]) -> Column | None:
    """A place in a list serves only where the log has no seat of its own."""
    seats = [column for column in table.columns if id(column) not in taken and _is_seat(table, column)]
    own = [column for column in seats if column.name != "key" or column.jq == "$hand.key"]
    return min(
        own,
        key=lambda column: (column.name == "key", not column.is_called("seat|chair|pos|座")),
        default=None,
    )


def _is_seat(table: HandTable, column: Column) -> bool:
    numbers = column.numbers
    is_small = bool(np.all((numbers >= 0) & (numbers <= MOST_SEATS) & (numbers % 1 == 0)))
    return is_small and not column.per_round and table.once_a_round(column) == 1


def find_time(table: HandTable) -> list[Column]:
    """One column, or a date and a clock. Of a round's start and its end, the start."""
    shared = [column for column in table.columns if column.per_round or not table.hands_jq]
    for day, clock in product(shared, shared):
        is_pair = _DAY.fullmatch(day.texts[0]) and _CLOCK.fullmatch(clock.texts[0])
        if is_pair and is_time(f"{day.texts[0]} {clock.texts[0]}"):
            return [day, clock]

    def rank(column: Column) -> tuple[object, ...]:
        first = column.texts[0]
        # An id with ten digits can pass for a time, but it counts up by one.
        counts_up = column.is_numeric and np.median(np.abs(np.diff(column.numbers[table.firsts]))) <= 1
        return (
            counts_up,
            not column.is_called("time|date|at$|ts|时"),
            -min(column.distinct, 5),
            len(column.name.split()),
            first,
        )

    return sorted((column for column in shared if column.is_time), key=rank)[:1]


def find_ref(table: HandTable, taken: Collection[int], times: Collection[Column]) -> list[Column]:
    """The column, or two, that no two rounds share. A time serves if nothing else does."""
    if table.ref:
        return list(table.ref)
    # A log may hold a round twice, and then its cards are there twice too.
    starts = list({table.hands[row]: row for row in table.firsts.tolist()}.values())

    def is_unique(*columns: Column) -> bool:
        refs = {tuple(column.texts[row] for column in columns) for row in starts}
        return len(refs) == len(starts) and all(all(ref) and len("/".join(ref)) <= 100 for ref in refs)

    def rank(column: Column) -> tuple[object, ...]:
        numbers = column.numbers[starts]
        # A decoy of random numbers may repeat later in the log. One that counts up, or a text, will not.
        is_random = column.is_numeric and np.mean(np.diff(numbers) > 0) < 0.8 and np.nanmax(numbers) < 1e12
        is_timed = any(column is time for time in times) or column.is_time
        return is_random, is_timed, not column.is_called("id|no|ref|round|game|局"), len(column.name.split())

    shared = sorted(
        (column for column in table.columns if column.per_round and id(column) not in taken), key=rank
    )
    singles = [column for column in shared if is_unique(column)]
    if singles and not rank(singles[0])[1]:
        return singles[:1]
    untimed = [column for column in shared if not column.is_time and column.distinct > 1]
    pairs = (list(pair) for columns in (untimed, shared) for pair in combinations(columns[:20], 2))
    counted = (pair for pair in pairs if is_unique(*pair) and (not singles or _counts_on(starts, *pair)))
    return next(counted, singles[:1])


def _counts_on(starts: list[int], one: Column, other: Column) -> bool:
    """Whether one of the two goes up within each value of the other, as a table's own round numbers do."""
    for group, counter in ((one, other), (other, one)):
        latest: dict[str, float] = {}
        rises = []
        for row in starts:
            if group.texts[row] in latest:
                rises.append(counter.numbers[row] > latest[group.texts[row]])
            latest[group.texts[row]] = counter.numbers[row]
        if len(rises) > len(starts) / 3 and all(rises):
            return True
    return False


def find_table(table: HandTable, taken: Collection[int]) -> Column | None:
    """Nothing in a log's values marks the table, so without a telling name it is left out."""
    for column in table.columns:
        is_named = column.per_round and column.is_called("table|desk|room|^tid$|桌|房")
        fits = column.distinct < len(table.firsts) and max(map(len, column.texts)) <= 100
        if is_named and fits and id(column) not in taken:
            return column
    return None
