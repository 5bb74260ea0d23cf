"""Finds the fields beside the duels: the claimed type, player, seat, time, table, tax and balance."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC, timedelta
from itertools import permutations, product
from statistics import median

import numpy as np

from rounds.checking.inference.cards import spread
from rounds.checking.inference.flatten import as_time
from rounds.checking.inference.outcomes import DUST, Result
from rounds.checking.inference.table import (
    MOST_KINDS,
    MOST_SEATS,
    NEARLY_ALL,
    Column,
    Flags,
    Indexes,
    Numbers,
    Table,
    by_name,
)
from rounds.reading.roles.mapping import OWN_FIELDS
from rounds.reading.roles.paths import AXES
from rules.engine.hand_types import TYPES

# Most hands of one type have the same code, though some are specials or faults.
LEAST_PURITY = 0.85
# A sample shows at least so many of the eleven plain types, in enough hands for each to recur.
FEWEST_TYPES, FEWEST_CLAIMS = 6, 30
# Where robots have no names, the field of the players is filled in at least this share of the seats.
LEAST_NAMED = 0.3
# A relation between amounts holds in most rows, but caps, top-ups and faults break it in some.
MOSTLY = 0.7
# Balances are looked for among so many columns.
MOST_BALANCES = 24
# Clocks of one server are this close, after any whole hours between their zones.
SAME_INSTANT = timedelta(minutes=2)
# So many other fields of a round are passed on. Each costs a little time and space in every round.
MOST_FIELDS = 8

PLAYER_NAMES = "uid|user|player|account|member|玩家|用户|账号"
_NOT_PLAYERS = "ping|latency|level|ip$|avatar|head|url|time|score|coin|gold|money|balance"
_TABLE_NAMES = ("table|desk|^tid$|桌", "room|房")
_MODE_NAMES = "status|state|mode|rule|状态"
_CLOCK = re.compile("[0-9]{1,2}:[0-9]{2}(:[0-9]{2})?")


def find_type(table: Table, types: Indexes) -> tuple[float, Column | None]:
    """The column that the cards determine, and that in turn tells the types apart, with its purity."""
    best: tuple[float, Column | None] = 0, None
    for column in table.columns:
        if column.per_round or not FEWEST_TYPES <= column.distinct <= 2 * len(TYPES):
            continue
        rows = (types >= 0) & (column.filled | column.means_zero)
        pairs = Counter(zip(types[rows].tolist(), column.codes[rows].tolist(), strict=True))
        usual = {hand_type: (code, count) for (hand_type, code), count in reversed(pairs.most_common())}
        purity = sum(count for _code, count in usual.values()) / max(pairs.total(), 1)
        # A multiplier is determined by the cards too, but gives at least no niu and niu 1 the same.
        is_telling = len({code for code, _count in usual.values()}) == len(usual) >= FEWEST_TYPES
        if is_telling and pairs.total() >= FEWEST_CLAIMS and purity >= LEAST_PURITY and purity > best[0]:
            best = purity, column
    return best


def find_players(table: Table, taken: Collection[Column], *, may_repeat: bool = False) -> list[Column]:
    """The likeliest come first. Nobody sits twice in a round, and players recur where pings only collide."""

    def rank(column: Column) -> tuple[object, ...]:
        texts = column.texts[column.filled]
        is_named = column.is_called(PLAYER_NAMES) and not column.is_called("nick|name$")
        return (
            not column.is_called(_NOT_PLAYERS) or is_named,
            median(map(len, texts)) > 2 or column.is_called(f"{PLAYER_NAMES}|id$"),
            round(table.once_a_round(column), 2) == 1 or column.is_called(PLAYER_NAMES),
            column.distinct < MOSTLY * len(texts) or column.is_called(PLAYER_NAMES),
            round(float(column.filled.mean()), 1),
            is_named or column.is_called("id$"),
            "(" not in column.path.lstrip("("),
            all(text.isascii() for text in texts),
            column.is_numeric,
            -column.distinct,
        )

    found = [
        column
        for column in table.columns
        if column not in taken
        and column.distinct > 1
        and (may_repeat or table.once_a_round(column) >= NEARLY_ALL)
        and table.varies_by_row(column)
        and column.filled.mean() >= LEAST_NAMED
        and not (column.is_time or _is_seat(table, column) or _is_amount(column) or _counts_up(column))
    ]
    return sorted(found, key=rank, reverse=True)


def _is_amount(column: Column) -> bool:
    return column.is_numeric and bool(np.any((column.numbers < -1) | (column.numbers % 1 > 0)))


def _counts_up(column: Column) -> bool:
    """As a row's own number does."""
    return bool(np.mean(np.diff(column.numbers) > 0) >= NEARLY_ALL)


def find_nickname(players: list[Column]) -> Column | None:
    """Text that goes with the player's id."""
    for column in players[1:]:
        pairs = len(np.unique(players[0].codes * len(column.values) + column.codes))
        is_name = column.is_called("name|nick|account|称") or not all(text.isascii() for text in column.texts)
        if is_name and not column.is_numeric and pairs * NEARLY_ALL <= players[0].distinct + 1:
            return column
    return None


def find_seat(table: Table, taken: Collection[Column]) -> Column | None:
    """A place in a list serves only where the log has no seat of its own."""
    seats = [column for column in table.columns if column not in taken and _is_seat(table, column)]
    seats = [column for column in seats if column.filled.all() or column.means_zero]
    return min(seats, key=lambda column: (column.path in AXES, len(column.path)), default=None)


def _is_seat(table: Table, column: Column) -> bool:
    numbers = column.numbers[column.filled]
    is_small = bool(np.all((numbers >= 0) & (numbers <= MOST_SEATS) & (numbers % 1 == 0)))
    return is_small and not column.per_round and table.once_a_round(column) >= NEARLY_ALL


def find_time(table: Table, cards: str) -> Column | None:
    """The game's own: it stands with the cards and not in a shipper's envelope, and is the earliest."""
    times = [column for column in table.columns if column.is_time and not _counts_by_one(table, column)]
    clocks = [column for column in table.columns if _CLOCK.fullmatch(column.texts[0])]
    times += [
        table.column(f"join({day.path}, {clock.path})") for day, clock in product(times[:2], clocks[:2])
    ]
    times = [column for column in times if column.is_time]

    def rank(column: Column) -> tuple[object, ...]:
        # A day, or the time at which a room was opened, is the same for many rounds.
        finest = max(map(in_rounds, times))
        return (
            not column.is_numeric or column.is_called("time|date|at$|ts|时") or _mostly_rises(table, column),
            in_rounds(column) >= finest / 2,
            column.filled.mean() >= max(other.filled.mean() for other in times),
            not column.path.startswith(("split(", "part(")),
            not column.name.startswith(("@", "_")) and "PREFIX" not in column.path,
            sum(cards.find(column.path[: step.end()]) >= 0 for step in re.finditer(r"[.\[]", column.path)),
        )

    def in_rounds(column: Column) -> int:
        return len(np.unique(column.codes[table.firsts]))

    ranks = {column: rank(column) for column in times}
    best = None
    for column in (column for column in times if ranks[column] == max(ranks.values()) and ranks[column][0]):
        best = column if best is None or _is_before(column, best) else best
    return best


def _counts_by_one(table: Table, column: Column) -> bool:
    """An id with ten digits can pass for a time."""
    return column.is_numeric and bool(np.median(np.abs(np.diff(column.numbers[table.firsts]))) == 1)


def _mostly_rises(table: Table, column: Column) -> bool:
    steps = np.diff(column.numbers[table.firsts])
    return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) >= MOSTLY)


def _is_before(one: Column, other: Column) -> bool:
    """Of two that are always whole hours apart, and so one instant, the one that says its zone is better."""
    rows = spread(range(len(one.codes)), 2 * MOST_SEATS)
    pairs = [(as_time(one.values[one.codes[row]]), as_time(other.values[other.codes[row]])) for row in rows]
    both = [(mine, theirs) for mine, theirs in pairs if mine and theirs]
    gaps = sorted(
        mine.replace(tzinfo=mine.tzinfo or UTC) - theirs.replace(tzinfo=theirs.tzinfo or UTC)
        for mine, theirs in both
    )
    if not gaps:
        return False
    hours = timedelta(hours=round(gaps[len(gaps) // 2] / timedelta(hours=1)))
    if hours and all(abs(gap - hours) <= SAME_INSTANT for gap in gaps):
        is_local = (
            hours > timedelta() if bool(both[0][0].tzinfo) == bool(both[0][1].tzinfo) else both[0][0].tzinfo
        )
        return other.is_called("utc|gmt") or (bool(is_local) and not one.is_called("utc|gmt"))
    return gaps[len(gaps) // 2] < timedelta()


def find_table(table: Table, taken: Collection[Column], player: Column | None) -> Column | None:
    """By its name, or else as the field within whose values the same players stay together."""
    columns = [
        column
        for column in table.columns
        if column.per_round
        and column not in taken
        and column.distinct < MOSTLY * len(table.firsts)
        and column.filled.mean() >= NEARLY_ALL
    ]
    plain = [
        column
        for column in columns
        if not column.is_time and not column.is_called("type|count|num$|fee|mode")
    ]
    for pattern in _TABLE_NAMES:
        if named := [column for column in plain if column.is_called(pattern)]:
            return max(
                named,
                key=lambda column: (column.distinct > 1, "(" not in column.path, column.is_called("id|no$")),
            )

    def seats(column: Column) -> float:
        """How many players sit under each value, as a multiple of the players of a round."""
        pairs = len(np.unique(column.codes * len(player.values) + player.codes)) if player else np.inf
        return pairs / max(column.distinct, 1) / (len(table.rounds) / len(table.firsts))

    rooms = [
        column for column in plain if 1 < column.distinct <= len(table.firsts) / 3 and seats(column) < 1.5
    ]
    return min(rooms, key=lambda column: ("(" in column.path, seats(column)), default=None)


def find_fields(table: Table, taken: Collection[str], hands: str) -> dict[str, str]:
    """The other fields of a round that have few values. Its rules, or its being cancelled, may go by them."""
    columns = [
        column
        for column in table.columns
        if column.per_round
        and column.distinct <= MOST_KINDS
        and column.path not in taken
        and not column.is_time
        if column.is_called(_MODE_NAMES) or (column.distinct > 1 and column.filled.mean() > MOSTLY)
        if column.path.endswith(column.name) and not (hands and column.path.startswith(hands))
    ]
    columns.sort(key=lambda column: not column.is_called(_MODE_NAMES))
    found: dict[str, str] = {}
    for column in columns[:MOST_FIELDS]:
        found.setdefault(f"own_{column.name}" if column.name in OWN_FIELDS else column.name, column.path)
    return found


def find_robot(table: Table) -> str:
    column = by_name(
        (c for c in table.columns if c.distinct <= 2), "robot|android|^(is_?)?(bot|ai|npc)$|机器"
    )
    values = set(column.texts) - {"", "0", "\0", "false", "False", "N", "no"} if column else set()
    return f"{column.path} == {min(values, default='true')!r}" if column and len(values) < 2 else ""


def find_tax(table: Table, result: Result) -> Column | None:
    """The column that only winners have, and that makes the results of a round sum to zero."""
    amounts = result.amounts
    is_whole = table.total(np.isnan(amounts)) == 0
    charged = (np.abs(table.total(amounts)) > DUST) & is_whole
    for column in table.columns if charged.sum() >= MOST_SEATS / 2 else ():
        taxes = np.abs(np.nan_to_num(column.numbers))
        only_winners = np.mean(taxes[amounts < 0] == 0) >= NEARLY_ALL and not column.per_round
        if (
            only_winners
            and np.mean(np.abs(table.total(amounts + taxes))[charged] <= MOST_SEATS * DUST) >= MOSTLY
        ):
            return column
    return None


def find_balance(table: Table, result: Result, player: Column | None) -> tuple[Column, bool] | None:
    """The column of balances, and whether they are those after the round.

    Two columns that differ by the result are the balances. One alone follows on from the player's last round,
    or shows where losses stop at it. A running total does the first too, but goes below zero.
    """
    amounts, known = result.amounts, ~np.isnan(result.amounts)
    columns = [
        column
        for column in table.columns
        if column.distinct > 2 * MOST_SEATS
        and np.mean(column.numbers[known] >= 0) >= NEARLY_ALL
        and column is not player
    ]
    columns = sorted(columns, key=lambda column: column not in result.columns)[:MOST_BALANCES]

    def holds(gaps: Numbers, rows: Flags) -> bool:
        return bool(rows.any() and np.mean(np.abs(gaps[rows]) < DUST) >= MOSTLY)

    for before, after in permutations(columns, 2):
        # A stake, and a payout that includes it, differ by the result too. But it is all lost in most losses.
        is_stake = np.mean(before.numbers[amounts < 0] <= -amounts[amounts < 0]) > 1 / 2
        if holds(after.numbers - before.numbers - amounts, known) and not is_stake:
            return before, False
    order = np.argsort(player.codes, kind="stable") if player else np.arange(0)
    again = (np.diff(player.codes[order]) == 0) & known[order][1:] if player else np.zeros(0, bool)
    for column, is_after in product(columns, (False, True)):
        start = column.numbers - amounts * is_after
        emptied = np.sum(np.abs((start + amounts)[amounts < 0]) < DUST)
        overdrawn = np.sum(np.minimum(start, start + amounts) < -DUST)
        stops_losses = 3 <= emptied <= (1 - MOSTLY) * np.sum(amounts < 0) and overdrawn <= emptied / 3
        if stops_losses or holds(np.diff(start[order]) - amounts[order][:-1], again):
            return column, is_after
    named = by_name(
        (column for column in table.columns if column.is_numeric and column.path not in AXES),
        "^balance$|before",
    )
    return (named, False) if named else None
