"""Finds the fields beside the duels: the claimed type, the player, the seat, the table, tax and balance."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import permutations, product
from statistics import median

import numpy as np

from rounds.checking.inference.flatten import MOST_SEATS
from rounds.checking.inference.outcomes import DUST, HIGHEST_CUT, Result
from rounds.checking.inference.places import BANKER_NAMES
from rounds.checking.inference.table import (
    MOST_KINDS,
    MOSTLY,
    NEARLY_ALL,
    Column,
    Flags,
    Indexes,
    Numbers,
    Table,
    Test,
    grouped,
)
from rounds.reading.roles.mapping import OWN_FIELDS
from rounds.reading.roles.paths import AXES
from rules.engine.hand_types import TYPES

# Most hands of one type have the same code, though some are specials or faults.
LEAST_PURITY = 0.85
# A sample shows at least so many of the eleven plain types, in enough hands for each to recur.
FEWEST_TYPES, FEWEST_CLAIMS = 6, 30
# Where robots have no names, the field of the players is filled in at least this share of the seats.
LEAST_NAMED = 0.15
# Fewer taxes, or losses that stop at a balance, than this could be a coincidence.
FEWEST_TELLING = 3
# Balances are looked for among so many columns.
MOST_BALANCES = 24
# People come and go, so a table sees up to so many times the players of one round.
TURNOVER = 1.5
# So many other fields of a round are passed on. Each costs a little time and space in every round.
MOST_FIELDS = 8

PLAYER_NAMES = "uid|user|player|account|member|玩家|用户|账号"
_OTHER_NAMES = "ping|latency|level|ip$|avatar|url|time|score|coin|gold|money|balance|amount|room|table|card"
_NOT_PLAYERS = f"({_OTHER_NAMES})(?!.*({PLAYER_NAMES}))"
_ROBOT_NAMES = "robot|android|^(is_?)?(bot|ai|npc)$|机器"
_TABLE_NAMES = ("table|desk|^tid$|桌", "room|房")
_MODE_NAMES = "status|state|mode|rule|状态"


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


def find_players(table: Table, taken: Collection[str], *, may_repeat: bool = False) -> list[Column]:
    """The likeliest come first. Nobody sits twice in a round, and players recur where pings only collide."""

    def could_be(column: Column) -> bool:
        if column.is_called(f"({PLAYER_NAMES})_?(id|name)$|^uid$") and not column.is_called(BANKER_NAMES):
            # A record's one player may have a row for each of their bets.
            return may_repeat or (table.varies_by_row(column) and table.once_a_round(column) >= NEARLY_ALL)
        # A row's own number counts up, in its table or in its list.
        is_count = max(np.mean(np.diff(column.numbers) > 0), np.mean(column.numbers == table.places + 1))
        is_other = column.is_small or is_count >= NEARLY_ALL
        is_other |= column.path not in AXES and column.is_called(_NOT_PLAYERS)
        is_apart = table.varies_by_row(column) and (may_repeat or table.once_a_round(column) >= NEARLY_ALL)
        ever_recurs = column.distinct < NEARLY_ALL * column.filled.sum() or column.is_called(PLAYER_NAMES)
        return is_apart and ever_recurs and not is_other

    def rank(column: Column) -> tuple[object, ...]:
        texts, is_named = column.texts[column.filled], column.is_called(PLAYER_NAMES)
        return (
            is_named or median(map(len, texts)) > 2 or column.is_called("id$"),
            is_named or round(table.once_a_round(column), 2) == 1,
            is_named or column.distinct < MOSTLY * len(texts),
            not column.per_round,
            round(float(column.filled.mean()), 1),
            is_named and not column.is_called("nick|name$"),
            column.is_called("id$"),
            "(" not in column.path.lstrip("("),
            all(text.isascii() for text in texts),
            column.is_numeric,
            -column.distinct,
        )

    columns = (one for one in table.columns if one.path not in taken and one.may_be_id)
    columns = (column for column in columns if column.filled.mean() >= LEAST_NAMED)
    return sorted(filter(could_be, columns), key=rank, reverse=True)


def find_human_banker(bettors: Table, player: Column, result: Result, banks: Test) -> dict[str, str]:
    """The roles of a banker who has a row among the bettors, or fields of the round.

    Only one whose result is what the bettors' come to counts, since a log may leave out the robots' bets.
    """
    amounts = np.nan_to_num(result.amounts) * ~banks.rows
    owed, slack = (bettors.total(some)[bettors.rounds] for some in (-amounts, HIGHEST_CUT * np.abs(amounts)))

    def settles(paid: Numbers, rows: Flags) -> bool:
        return bool(rows.any() and np.mean((np.abs(paid - owed) <= slack)[rows]) >= NEARLY_ALL)

    if settles(result.amounts, banks.rows):
        paths = {"banker_player": player.path, "banker_paid": result.path}
        return {role: f"{path} if {banks.path} else None" for role, path in paths.items()}
    own = [one for one in bettors.columns if one.per_round and re.search(BANKER_NAMES, one.path.lower())]
    for name, paid in permutations(own, 2):
        is_player = 2 * len(set(player.labels) & set(name.labels)) > name.distinct > 1
        also_bets = np.any((name.texts == player.texts) & ~banks.rows)
        if is_player and not also_bets and settles(paid.numbers, name.filled & (name.numbers != 0)):
            return {"banker_player": name.path, "banker_paid": paid.path}
    return {}


def find_nickname(players: list[Column]) -> Column | None:
    """Text that goes with the player's id."""
    for column in players[1:]:
        is_name = column.is_called("name|nick|account|称") or not all(map(str.isascii, column.labels))
        is_one_each = grouped([players[0], column]).max() * NEARLY_ALL <= players[0].distinct
        if is_name and is_one_each and not column.is_numeric:
            return column
    return None


def find_seat(table: Table, taken: Collection[str], *, by_position: bool) -> Column | None:
    """A place in a list serves only where the log has no seat of its own, and the list has all the hands."""
    seats = [
        column
        for column in table.key_columns()
        if column.is_small and column.path not in taken and (by_position or column.path not in AXES)
        if np.all(column.numbers >= 0) and table.once_a_round(column) > (1 + NEARLY_ALL) / 2
    ]
    return min(seats, key=lambda column: (column.path in AXES, len(column.path)), default=None)


def find_table(table: Table, taken: Collection[str], player: Column | None) -> Column | None:
    """By its name, or else as the field within whose values the same players stay together."""
    columns = [
        one
        for one in table.columns
        if one.per_round and one.distinct < MOSTLY * len(table.firsts) and one.filled.mean() >= NEARLY_ALL
        if not (one.is_time or one.is_called("type|count|num$|fee|mode"))
    ]
    for pattern in _TABLE_NAMES:
        if named := [column for column in columns if column.is_called(pattern)]:
            return max(named, key=lambda c: (c.distinct > 1, "(" not in c.path, c.is_called("id|no$")))
    turnovers = {
        one: (grouped([one, player]).max() + 1) / one.distinct * len(table.firsts) / len(table.rounds)
        for one in columns
        if player and 1 < one.distinct <= len(table.firsts) / 3 and one.path not in taken
    }
    rooms = [column for column, turnover in turnovers.items() if turnover < TURNOVER]
    return min(rooms, key=lambda column: ("(" in column.path, turnovers[column]), default=None)


def find_fields(table: Table, taken: Collection[str], hands: str) -> dict[str, str]:
    """The other fields of a round that have few values. Its rules, or its being cancelled, may go by them."""
    columns = [
        one
        for one in table.columns
        if one.per_round and one.distinct <= MOST_KINDS and one.path not in taken and not one.is_time
        if one.is_called(_MODE_NAMES) or (one.distinct > 1 and one.filled.mean() > MOSTLY)
        if one.path.endswith(one.name) and not (hands and one.path.startswith(hands))
    ]
    found: dict[str, str] = {}
    for column in sorted(columns, key=lambda column: not column.is_called(_MODE_NAMES))[:MOST_FIELDS]:
        found.setdefault(f"own_{column.name}" if column.name in OWN_FIELDS else column.name, column.path)
    return found


def find_robot(table: Table) -> str:
    for column in table.columns:
        values = set(column.labels) - {"", "0", "\0", "false", "False", "N", "no"}
        if column.is_called(_ROBOT_NAMES) and len(values) < 2 and (table.own is None or not column.per_round):
            test = f"{column.path} == {min(values, default='true')!r}"
            # Another player's record does not say what this one is.
            return test if table.own is None else f"({test} if {column.path} != '' else None)"
    return ""


def find_tax(table: Table, groups: Indexes, kept: Numbers) -> str:
    """The path of the column that sums, in each group of rows, to what the house is known to have kept."""
    charged = kept > DUST
    for column in filter(table.varies_by_row, table.columns) if charged.sum() >= FEWEST_TELLING else ():
        taxes = np.bincount(groups, np.abs(np.nan_to_num(column.numbers)), len(kept))
        if np.mean(np.abs(taxes - kept)[charged] <= MOST_SEATS * DUST) >= MOSTLY:
            return f"abs({column.path})" if np.any(column.numbers < 0) else column.path
    return ""


def find_balance(table: Table, result: Result, player: Column | None) -> str:
    """The path of the balance before the round.

    Two columns that differ by the result are the balances. One alone follows on from the player's last round,
    or shows where losses stop at it. A running total does the first too, but goes below zero.
    """
    amounts, known, lost = result.amounts, ~np.isnan(result.amounts), result.amounts < 0
    columns = [
        one
        for one in sorted(table.columns, key=lambda column: column not in result.columns)
        if one.distinct > 2 * MOST_SEATS and np.sum(one.numbers[known] >= 0) >= NEARLY_ALL * known.sum()
        if one is not player and not one.is_total and not one.is_time
    ][:MOST_BALANCES]

    def holds(gaps: Numbers, rows: Flags) -> bool:
        return bool(rows.any() and np.mean(np.abs(gaps[rows]) < DUST) >= MOSTLY)

    for before, after in permutations(columns, 2):
        # A stake, and a payout that includes it, differ by the result too. But it is all lost in most losses.
        is_stake = np.sum((before.numbers + amounts)[lost] <= 0) > lost.sum() / 2
        if holds(after.numbers - before.numbers - amounts, known) and not is_stake:
            return before.as_number
    order = np.argsort(player.codes, kind="stable") if player else np.arange(0)
    again = (np.diff(player.codes[order]) == 0) & known[order][1:] if player else np.zeros(0, bool)
    for column, is_after in product(columns, (False, True)):
        start = column.numbers - amounts * is_after
        emptied = np.sum(np.abs((start + amounts)[lost]) < DUST)
        overdrawn = np.sum(np.minimum(start, start + amounts) < -DUST)
        stops_losses = FEWEST_TELLING <= emptied <= (1 - MOSTLY) * lost.sum() and overdrawn <= emptied / 3
        if stops_losses or holds(np.diff(start[order]) - amounts[order][:-1], again):
            return f"{column.as_number} - ({result.path})" if is_after else column.as_number
    return next((column.as_number for column in columns if column.is_called("before")), "")
