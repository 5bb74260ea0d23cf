"""Gives each role its path, for one way of reading the hands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rounds.checking.inference import labels
from rounds.checking.inference.boxes import Bettors
from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.outcomes import Outcomes, Result, balanced_share
from rounds.checking.inference.stakes import Stakes, find_stakes
from rounds.checking.inference.table import NEARLY_ALL, Column, Flags, Table
from rounds.reading.roles.mapping import KEYS

# A fit that confirms the stakes. Wrong ones stay far below it, even where many rounds are capped or faulty.
SURE_FIT = 0.5
# A likelier result is kept unless another's stakes fit this much better.
BETTER_FIT = 0.25

_LESSER = ("bet", "base", "bid", "seat", "display_name", "tax", "balance")


@dataclass
class Reading:
    """One way of reading a log, with the evidence for it."""

    hands: Hands
    outcomes: Outcomes
    # The table whose rows have the players and their results: that of the hands, or of the bettors.
    players: Table
    roles: dict[str, Any] = field(default_factory=dict)
    # The columns behind each role.
    columns: dict[str, Sequence[Column]] = field(default_factory=dict)
    fit: float = 0
    confirmed: set[str] = field(default_factory=set)

    @property
    def taken(self) -> set[Column]:
        return {column for columns in self.columns.values() for column in columns}

    def give(self, role: str, *columns: Column | None, path: str = "") -> None:
        found = [column for column in columns if column]
        if found or path:
            self.roles[role], self.columns[role] = path or found[0].path, found

    @property
    def worth(self) -> tuple[float, ...]:
        """Cards may be logged twice, as dealt and as shown, and more may be joined to one than the other."""
        return len(self.confirmed), round(self.fit, 1), len(self.roles.keys() & {"claimed_type", "played_at"})


def seated_reading(hands: Hands, outcomes: Outcomes, given: Mapping[str, str]) -> Reading:
    table = hands.table
    staked: list[tuple[Result, Stakes | None]] = []
    for result in outcomes.results:
        staked.append((result, stakes := find_stakes(table, outcomes, result)))
        if stakes and stakes.fit >= 1 - BETTER_FIT and not stakes.lacks_base:
            break

    def worth(stakes: Stakes | None) -> float:
        return stakes.fit - stakes.lacks_base * 2 * BETTER_FIT * (len(staked) > 1) if stakes else -1

    best = max((worth(stakes) for _result, stakes in staked), default=0)
    reading = Reading(hands, outcomes, table)
    result, stakes = next((pair for pair in staked if worth(pair[1]) >= best - BETTER_FIT), (None, None))
    if stakes:
        _give_stakes(reading, stakes)
    if result:
        # A house that banks may have no result at all, which is not a result of zero.
        [first, *others] = result.columns
        is_house = not others and first.filled[outcomes.banker.rows].sum() < outcomes.banker.rows.sum() / 2
        reading.give("paid", *result.columns, path=first.path if is_house else result.path)
        tax = labels.find_tax(table, result)
        reading.give("tax", tax, path=f"abs({tax.path})" if tax and np.any(tax.numbers < 0) else "")
        if balanced_share(table, result) >= labels.MOSTLY:
            reading.confirmed.add("results")
    _give_labels(reading, result, given)
    if seat := labels.find_seat(table, reading.taken):
        reading.give("seat", seat, path=seat.as_number + (" + 1" if np.nanmin(seat.numbers) == 0 else ""))
    if stakes and stakes.rooms and (stakes.lacks_base or "table" not in reading.roles):
        reading.give("table", stakes.rooms)
    return _finished(reading, given)


def bettors_reading(hands: Hands, bettors: Bettors, given: Mapping[str, str]) -> Reading:
    reading, result = Reading(hands, bettors.outcomes, bettors.table), bettors.outcomes.results[0]
    reading.give("paid", *result.columns, path=result.path)
    reading.roles["box"] = "BET"
    if bets := bettors.bets:
        reading.fit = bets.fit
        reading.give("bet", *bets.columns, path=bets.columns[0].path)
        roles = {"box": bets.label, "boxes": bets.boxes, "kinds": bets.kinds, "banks": bettors.banks}
        reading.roles |= {role: value for role, value in roles.items() if value}
    has_a_row_a_bet = "[BET]" not in reading.roles.get("bet", "[BET]")
    if has_a_row_a_bet and "BETTOR" not in result.path:
        reading.roles["one_bet_a_record"] = True
    _give_labels(reading, result, given, may_repeat=has_a_row_a_bet)
    return _finished(reading, given)


def _give_stakes(reading: Reading, stakes: Stakes) -> None:
    table, banks = reading.hands.table, reading.outcomes.banker.rows
    is_own = table.own_rows
    reading.fit = stakes.fit
    bet = [*stakes.bet, *stakes.base] if stakes.lacks_base else stakes.bet
    reading.give("bet", *bet, path=_product(bet, ~banks & is_own))
    if stakes.bid:
        reading.give("bid", *stakes.bid, path=_product(stakes.bid, banks & is_own))
    if stakes.base or stakes.lacks_base:
        reading.give(
            "base", *stakes.base, path="None" if stakes.lacks_base else _product(stakes.base, is_own)
        )


def _product(columns: Sequence[Column], rows: Flags) -> str:
    """A factor that is zero or blank in many of these rows counts as 1, as a bid that nobody made does."""

    def factor(column: Column) -> str:
        numbers = column.numbers[rows]
        if np.any(numbers <= 0) or np.isnan(numbers).mean() > 1 - NEARLY_ALL:
            return f"(abs({column.path}) or 1)" if np.any(numbers < 0) else f"({column.path} or 1)"
        return column.path

    return " * ".join(map(factor, columns)) or "1"


def _give_labels(
    reading: Reading, result: Result | None, given: Mapping[str, str], *, may_repeat: bool = False
) -> None:
    hands, table, outcomes = reading.hands, reading.players, reading.outcomes
    reading.give("cards", path=hands.source.cards)
    reading.give("banker", *outcomes.banker.columns, path=outcomes.banker.path)
    _purity, claim = labels.find_type(hands.table, outcomes.types)
    reading.give("claimed_type", claim, path=claim.as_number if claim else "")
    time = labels.find_time(hands.table, hands.source.cards)
    reading.give("played_at", time)
    key = [column.path for column in hands.key] or [
        f"join({', '.join(c for c in (time and time.path, hands.source.cards) if c)})"
    ]
    reading.give("round", path=key[0] if len(key) == 1 else f"({', '.join(key)})")
    ids = {column for column in table.columns if column.path in key}
    flags = {column for column in outcomes.banker.columns if column.distinct > 2}
    players = labels.find_players(table, (reading.taken - flags) | ids, may_repeat=may_repeat)
    if "player" in given:
        players.insert(0, table.column(given["player"]))
    player = players[0] if players else None
    if result and (balance := labels.find_balance(table, result, player)):
        column, is_after = balance
        reading.give(
            "balance", column, path=f"{column.as_number} - ({result.path})" if is_after else column.as_number
        )
        reading.confirmed |= {"results"} if not column.is_called("^balance$") else set()
    reading.give("player", player)
    reading.give("display_name", labels.find_nickname(players))
    reading.give("robot", path=labels.find_robot(table))
    if player and (
        player.is_called(labels.PLAYER_NAMES) or player.distinct < labels.MOSTLY * player.filled.sum()
    ):
        reading.confirmed.add("players")
    reading.give(
        "table", labels.find_table(hands.table, reading.taken, player if table is hands.table else None)
    )
    if claim:
        reading.confirmed.add("cards")


def _finished(reading: Reading, given: Mapping[str, str]) -> Reading:
    hands, outcomes = reading.hands, reading.outcomes
    if reading.fit >= SURE_FIT:
        reading.confirmed |= {"stakes", "results"}
    # Amounts that follow the winner's type bear out the duels, even where many of those are faulty.
    if outcomes.is_convincing and (outcomes.agreement >= NEARLY_ALL or reading.fit >= SURE_FIT):
        reading.confirmed |= {"cards", "banker"}
    # A field that the user has given one role does not keep a lesser one.
    lost = [role for role in _LESSER if reading.roles.get(role) in given.values()]
    roles = {role: path for role, path in reading.roles.items() if role not in lost} | dict(given)
    table = hands.table if reading.players is hands.table else hands.units
    taken = {column.path for column in (*reading.taken, *hands.key)}
    others = {
        "where": hands.where,
        "own": hands.own,
        "fields": labels.find_fields(table, taken, hands.source.hands),
    }
    roles |= {role: value for role, value in others.items() if value}
    reading.roles = {role: roles[role] for role in KEYS if role in roles}
    return reading
