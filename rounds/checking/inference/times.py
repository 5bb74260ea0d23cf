"""Finds the field that says when a round was played, among all the times that a record has."""

import re
from datetime import UTC, timedelta
from itertools import product

import numpy as np

from rounds.checking.inference.cards import spread
from rounds.checking.inference.table import MOSTLY, Column, Table
from rounds.checking.inference.texts import as_time

# Clocks of one server are this close, after any whole hours between their zones, in each of so many rows.
SAME_INSTANT, ROWS_COMPARED = timedelta(minutes=2), 20

_CLOCK = re.compile("[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?")


def find_time(table: Table, cards: str) -> Column | None:
    """The game's own: it stands with the cards and not in a shipper's envelope, and is the earliest."""
    times = [column for column in table.columns if column.is_time]
    clocks = [column for column in table.columns if _CLOCK.fullmatch(column.texts[0])]
    times += [table.column(f"join({day.path}, {at.path})") for day, at in product(times[:2], clocks[:2])]
    counts = {one: len(np.unique(one.codes[table.firsts])) for one in times if _is_no_id(table, one)}
    ranks = {
        column: (
            # A day, or the time at which a room was opened, is the same for many rounds.
            count >= max(counts.values()) / 2,
            column.filled.sum(),
            not column.path.startswith(("split(", "part(")),
            not column.name.startswith(("@", "_")) and "PREFIX" not in column.path,
            sum(column.path[: step.end()] in cards for step in re.finditer(r"[.\[]", column.path)),
        )
        for column, count in counts.items()
    }
    best = None
    for column in (column for column in ranks if ranks[column] == max(ranks.values())):
        best = column if best is None or _is_before(column, best) else best
    return best


def _is_no_id(table: Table, column: Column) -> bool:
    """An id with ten digits can pass for a time, but it counts by one or else jumps about."""
    if not column.is_numeric or len(table.firsts) < 2:
        return column.is_time
    steps = np.diff(column.numbers[table.firsts])
    is_ordered = max(np.mean(steps >= 0), np.mean(steps <= 0)) >= MOSTLY
    return bool(np.median(np.abs(steps)) != 1 and (is_ordered or column.is_called("time|date|at$|ts|时")))


def _is_before(one: Column, other: Column) -> bool:
    """Of two that are always whole hours apart, and so one instant, the one that says its zone is better."""
    rows = spread(range(len(one.codes)), ROWS_COMPARED)
    pairs = [(as_time(one.values[one.codes[row]]), as_time(other.values[other.codes[row]])) for row in rows]
    both = [(mine, theirs) for mine, theirs in pairs if mine and theirs]
    gaps = sorted(a.replace(tzinfo=a.tzinfo or UTC) - b.replace(tzinfo=b.tzinfo or UTC) for a, b in both)
    usual = gaps[len(gaps) // 2] if gaps else timedelta()
    hours = timedelta(hours=round(usual / timedelta(hours=1)))
    if not hours or any(abs(gap - hours) > SAME_INSTANT for gap in gaps):
        return usual < timedelta()
    mine, theirs = (moment.tzinfo is not None for moment in both[0])
    is_local = hours > timedelta() if mine == theirs else mine
    return other.is_called("utc|gmt") or (is_local and not one.is_called("utc|gmt"))
