"""Finds what the size of a result follows from: the stake, the bid, and the balance and tax beside them.

It looks at losses, which carry no commission. Under the true stake, two losses to one type are the same
multiple of their stakes. Counting such pairs is not upset by the few that a cap or a fault has changed.
"""

from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.hand_table import HandTable
from rounds.checking.inference.joins import Column
from rounds.checking.inference.outcomes import Outcomes, Result, centre_values
from rules import HandType
from rules.engine.table import HIGHEST_BID

LEAST_FIT = 0.4
# What a factor has to add to the fit to be taken.
COST_OF_A_FACTOR = 0.003
MOST_FACTORS, MOST_CANDIDATES, BEAM = 4, 60, 4
LEAST_PAIRS = 20


class Factor(NamedTuple):
    column: Column
    # Whether it is the banker's value of a column that every hand has.
    of_banker: bool
    # Its logarithm in each loss. A zero or a blank is read as 1.
    logs: NDArray[np.float64]


@dataclass
class Stakes:
    """The stake is the product of `bet` and `base`, and is multiplied by `bid`."""

    # The share of pairs of losses that agree.
    fit: float
    bet: list[Column] = field(default_factory=list)
    base: list[Column] = field(default_factory=list)
    bid: list[Column] = field(default_factory=list)
    # Whether it takes a base stake that the log does not hold, and the column of tables that it goes by.
    lacks_base: bool = False
    table: Column | None = None


class _Losses:
    def __init__(self, table: HandTable, outcomes: Outcomes, result: Result) -> None:
        amounts, winners = result.amounts, centre_values(table, outcomes.banker, outcomes.types)
        self.rows = np.flatnonzero((amounts < 0) & ~outcomes.banker.rows & (winners >= 0))
        self.logs, self.rounds = np.log(-amounts[self.rows]), table.rounds[self.rows]
        self.winners = winners[self.rows].astype(np.intp)

    def ratios(self, factors: tuple[Factor, ...]) -> NDArray[np.int64]:
        logs = self.logs - sum(factor.logs for factor in factors)
        # The offset keeps round ratios away from the edges of the buckets.
        return np.floor(logs * 1e4 + 0.37).astype(np.int64)

    def fit(self, factors: tuple[Factor, ...], groups: NDArray[np.intp]) -> float:
        """Of the pairs of losses from two rounds of one group, the share that have the same ratio."""
        ratios, pairs = self.ratios(factors), _pairs(groups) - _pairs(self.rounds)
        alike = _pairs(groups + (ratios << 24)) - _pairs(self.rounds + (ratios << 24))
        return alike / pairs if pairs >= LEAST_PAIRS else 0

    def has_other_bases(self, factors: tuple[Factor, ...], tables: NDArray[np.intp]) -> bool:
        """Whether the losses that stray from the usual ratio agree among themselves at each table.

        A field that follows from the outcome, such as a fee, can set the capped losses apart as well. But
        those agree with nothing.
        """
        ratios, strays = self.ratios(factors), np.ones(len(self.rows), bool)
        for winner in set(self.winners.tolist()):
            values, counts = np.unique(ratios[self.winners == winner], return_counts=True)
            strays &= (self.winners != winner) | (ratios != values[counts.argmax()])
        groups, rounds, ratios = (self.winners + 32 * tables)[strays], self.rounds[strays], ratios[strays]
        alike = _pairs(groups + (ratios << 24)) - _pairs(rounds + (ratios << 24))
        return alike >= max(0.5 * (_pairs(groups) - _pairs(rounds)), LEAST_PAIRS / 2)

    def is_flat(self, factors: tuple[Factor, ...], tables: NDArray[np.intp]) -> bool:
        """Whether niu-niu seems to pay what a low type pays, as it would if a factor held the multiplier."""
        kept = (self.winners == HandType.NIU_NIU) | (self.winners <= HandType.NIU_6)
        keys, high = (tables + (self.ratios(factors) << 24))[kept], self.winners[kept] == HandType.NIU_NIU
        across = _pairs(keys) - _pairs(keys[high]) - _pairs(keys[~high])
        possible = _pairs(tables[kept]) - _pairs(tables[kept][high]) - _pairs(tables[kept][~high])
        return across > 0.6 * possible * self.fit(factors, self.winners + 32 * tables)


def find_stakes(table: HandTable, outcomes: Outcomes, result: Result) -> Stakes | None:
    losses = _Losses(table, outcomes, result)
    if len(losses.rows) < 10:
        return None
    candidates = _factors(table, outcomes, losses, result)
    fit, factors = _search(losses, candidates, np.zeros_like(losses.rounds))
    stakes = Stakes(fit)
    for column, tables in _likely_tables(table, losses, factors) if fit < 0.9 else ():
        by_table, its_factors = _search(losses, candidates, tables)
        if by_table > stakes.fit + 0.1 and losses.has_other_bases(its_factors, tables):
            stakes, factors = Stakes(by_table, lacks_base=True, table=column), its_factors
    if stakes.fit < LEAST_FIT:
        return None
    _give_roles(stakes, factors, bool(outcomes.banker.jq))
    if not stakes.lacks_base:
        _find_constant(stakes, table, losses, factors)
    return stakes


def _likely_tables(
    table: HandTable, losses: _Losses, factors: tuple[Factor, ...]
) -> list[tuple[Column, NDArray[np.intp]]]:
    """The few columns within whose values the losses agree best, each with a number for each loss."""
    found = [
        (column, np.unique(np.array(column.texts)[losses.rows], return_inverse=True)[1])
        for column in table.columns
        if column.per_round and 1 < column.distinct <= len(table.firsts) / 3 and all(column.texts)
    ]
    return sorted(found, key=lambda entry: -losses.fit(factors, losses.winners + 32 * entry[1]))[:BEAM]


def _factors(table: HandTable, outcomes: Outcomes, losses: _Losses, result: Result) -> list[Factor]:
    found: dict[bytes, Factor] = {}
    for column in table.columns:
        if not column.is_numeric or column.name == "key" or np.nanmin(column.numbers) < 0 or column.is_time:
            continue
        readings = [(False, column.numbers)]
        if outcomes.banker.jq and not column.per_round:
            readings.append((True, centre_values(table, outcomes.banker, column.numbers)))
        for of_banker, numbers in readings:
            values = np.nan_to_num(numbers[losses.rows])
            logs = np.log(np.where(values > 0, values, 1))
            is_the_loss = np.mean(np.isclose(logs, losses.logs)) > 0.97 and column.distinct > 1
            is_bid = values.max() <= HIGHEST_BID and not np.any(values % 1)
            if (
                np.ptp(logs) > 0
                and (is_bid or not of_banker)
                and not (is_the_loss and _is_size_of(column, result))
            ):
                found.setdefault(logs.tobytes(), Factor(column, of_banker, logs))
    return sorted(found.values(), key=lambda factor: factor.column.distinct > 12)[:MOST_CANDIDATES]


def _is_size_of(column: Column, result: Result) -> bool:
    """Whether it is the result without its sign, the banker's too, or the part of it that was lost."""
    return bool(np.mean(np.isclose(column.numbers, -result.amounts)[result.amounts < 0]) > 0.97)


def _search(
    losses: _Losses, candidates: list[Factor], tables: NDArray[np.intp]
) -> tuple[float, tuple[Factor, ...]]:
    """The product that fits best. One under which the types pay differently is preferred."""
    groups = losses.winners + 32 * tables
    fits: dict[frozenset[int], float] = {frozenset(): losses.fit((), groups)}

    def factors(chosen: frozenset[int]) -> tuple[Factor, ...]:
        return tuple(candidates[at] for at in sorted(chosen))

    beam: list[frozenset[int]] = [frozenset()]
    for size in range(1, MOST_FACTORS + 1):
        longer = {chosen | {at} for chosen in beam for at in range(len(candidates)) if at not in chosen}
        fits |= {chosen: losses.fit(factors(chosen), groups) - COST_OF_A_FACTOR * size for chosen in longer}
        beam = sorted(longer, key=lambda chosen: (-fits[chosen], sorted(chosen)))[
            : BEAM * (3 if size == 1 else 1)
        ]
    ranked = sorted(fits, key=lambda chosen: (-fits[chosen], sorted(chosen)))
    good = (chosen for chosen in ranked[:20] if fits[chosen] >= max(LEAST_FIT, fits[ranked[0]] - 0.4))
    best = next((chosen for chosen in good if not losses.is_flat(factors(chosen), tables)), ranked[0])
    return fits[best] + COST_OF_A_FACTOR * len(best), factors(best)


def _give_roles(stakes: Stakes, factors: tuple[Factor, ...], has_banker: bool) -> None:
    """A product cannot tell a round's bid from its base, and no verdict hangs on it.

    Small numbers are bids.
    """
    stakes.bid = [factor.column for factor in factors if factor.of_banker]
    stakes.bet = [factor.column for factor in factors if not factor.of_banker and not factor.column.per_round]
    shared = [factor.column for factor in factors if factor.column.per_round]
    for column in sorted(shared, key=lambda column: float(np.nanmax(column.numbers))):
        is_small = np.nanmax(column.numbers) <= 10 and not np.any(np.nan_to_num(column.numbers) % 1)
        is_bid = has_banker and is_small and not stakes.bid and not column.is_called("base|ante|底")
        (stakes.bid if is_bid else stakes.base).append(column)


def _find_constant(stakes: Stakes, table: HandTable, losses: _Losses, factors: tuple[Factor, ...]) -> None:
    """The lowest types pay once the stake, so whatever else they pay is a base that never changes."""
    ratios = np.round(np.exp(losses.logs - sum(factor.logs for factor in factors)), 4)
    low = ratios[losses.winners <= max(HandType.NIU_1, np.percentile(losses.winners, 10))]
    values, counts = np.unique(low, return_counts=True)
    constant = values[counts.argmax()]
    if constant == 1:
        return
    for column in table.columns:
        if column.is_numeric and np.all(column.numbers[losses.rows] == constant):
            (stakes.base if column.per_round else stakes.bet).append(column)
            return
    stakes.lacks_base = True


def find_tax(table: HandTable, result: Result) -> Column | None:
    """The column that only winners have, and that makes the results of a round sum to zero."""
    amounts = result.amounts
    charged = np.abs(table.total(amounts)) > 0.001
    for column in table.columns if charged.sum() >= 5 else ():
        taxes = np.abs(np.nan_to_num(column.numbers))
        only_winners = np.mean(taxes[amounts < 0] == 0) >= 0.98 and not column.per_round
        if only_winners and np.mean(np.abs(table.total(amounts + taxes))[charged] <= 0.05) >= 0.7:
            return column
    return None


def find_balance(table: HandTable, result: Result) -> tuple[Column, bool] | None:
    """The column of balances, and whether they are those after the round.

    Two columns that differ by the result are the balances. One alone shows only where losses stop at it.
    """
    amounts = result.amounts
    columns = [
        column
        for column in table.columns
        if column.is_numeric
        and not column.per_round
        and column.distinct > 20
        and np.nanmedian(column.numbers) > 0
    ]
    for before, after in permutations(columns, 2):
        # A stake, and a payout that includes it, differ by the result too.
        is_pair = np.mean(np.abs(after.numbers - before.numbers - amounts) < 0.005) >= 0.9
        if is_pair and np.mean(np.isclose(before.numbers, -amounts)[amounts < 0]) < 0.4:
            return before, False
    for column in columns:
        for is_after, start in ((False, column.numbers), (True, column.numbers - amounts)):
            emptied = np.abs((start + amounts)[amounts < 0]) < 0.005
            overdrawn = np.sum(np.minimum(start, start + amounts) < -0.005)
            if 3 <= emptied.sum() <= 0.4 * len(emptied) and overdrawn <= emptied.sum() / 3:
                return column, is_after
    return None


def _pairs(keys: NDArray[np.integer]) -> int:
    """How many pairs of these are equal."""
    counts = np.unique(keys, return_counts=True)[1]
    return int((counts * (counts - 1)).sum()) // 2
