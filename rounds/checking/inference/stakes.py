"""Finds what the size of a seated player's result follows from: the stake, the base and the bid.

It looks at losses, which carry no commission. Under the true stake, two losses to one type are the same
multiple of their stakes. Counting such pairs is not upset by the few that a cap or a fault has changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.flatten import MOST_SEATS
from rounds.checking.inference.outcomes import Outcomes, Result, centres
from rounds.checking.inference.table import NEARLY_ALL, Column, Indexes, Numbers, Table
from rules import HandType
from rules.engine.table import HIGHEST_BID

# Shares of the pairs of losses that agree. Below the first, nothing explains the amounts; below the second,
# rooms may differ in their pay tables or base stakes.
LEAST_FIT, GOOD_FIT = 0.4, 0.9
# What a factor has to add to the fit to be taken, and what grouping by a column has to.
COST_OF_A_FACTOR, COST_OF_ROOMS = 0.003, 0.1
# A stake is at most a bet, a multiple, a base and a bid. So many are tried alone, and so many together.
MOST_FACTORS, MOST_CANDIDATES, MOST_COMBINED = 4, 60, 8
# Fewer losses, or pairs of them, agree by chance.
FEWEST_LOSSES, FEWEST_PAIRS = 10, 20
# Ratios that differ by less than this share are equal.
PRECISION = 1e-4
# High types paying what a low type pays this often shows that a factor holds the multiplier.
FLAT = 0.6
# Caps and faults change up to this share of the losses, without there being another base stake.
CHANGED = 0.3

BET_NAMES, BASE_NAMES = "bet|stake|wager|注", "base|ante|底"


class Factor(NamedTuple):
    column: Column
    # Whether it is the banker's value of a column that every hand has.
    of_banker: bool
    # Its logarithm in each row. A zero or a blank is read as 1.
    logs: Numbers


Factors = tuple[Factor, ...]


@dataclass
class Stakes:
    """The stake is the product of `bet` and `base`, and is multiplied by `bid`."""

    # The share of pairs of losses that agree.
    fit: float
    bet: list[Column] = field(default_factory=list)
    base: list[Column] = field(default_factory=list)
    bid: list[Column] = field(default_factory=list)
    # Whether it takes a base stake that the log does not hold.
    lacks_base: bool = False
    # The column by which the base stake or the pay table goes.
    rooms: Column | None = None


class _Losses:
    """What the players lost to the banker, or else the banker to them."""

    def __init__(self, table: Table, outcomes: Outcomes, result: Result, *, of_banker: bool = False) -> None:
        centre = centres(table, outcomes.types, outcomes.banker)
        winners = outcomes.types if of_banker else table.spread_from(centre, outcomes.types)
        losses = result.amounts if of_banker else -result.amounts
        is_loss = (losses > 0) & ~centre & (winners >= 0)
        # A banker without a record of their own may have made any bid.
        is_loss &= table.total(outcomes.banker.rows & ~table.known)[table.rounds] == 0
        self.rows = np.flatnonzero(is_loss)
        self.logs, self.rounds = np.log(losses[self.rows]), table.rounds[self.rows]
        self.winners = winners[self.rows].astype(np.intp)
        # Every pay table pays the lowest types once the stake. Without a banker, those seldom win.
        lowest = np.percentile(self.winners, 10) if len(self.rows) else 0
        self.is_low = self.winners <= max(HandType.NIU_1, lowest)

    def left(self, factors: Factors) -> Numbers:
        return self.logs - sum(factor.logs[self.rows] for factor in factors)

    def ratios(self, factors: Factors) -> NDArray[np.int64]:
        """Shifted so that a group's number can be added. The offset keeps round ones off a bucket's edge."""
        return np.floor(self.left(factors) / PRECISION + 0.37).astype(np.int64) << 24

    def fit(self, factors: Factors, rooms: Indexes) -> float:
        """Of the pairs of losses to one type, from two rounds of one room, the share with the same ratio."""
        ratios, groups = self.ratios(factors), self.winners + len(HandType) * rooms[self.rows]
        pairs = _pairs(groups) - _pairs(self.rounds)
        alike = _pairs(groups + ratios) - _pairs(self.rounds + ratios)
        return alike / pairs if pairs >= FEWEST_PAIRS else 0

    def is_flat(self, factors: Factors, rooms: Indexes) -> bool:
        """Whether high types seem to pay what low ones pay, as if a factor held the multiplier."""
        kept = (self.winners >= HandType.NIU_8) | (self.winners <= HandType.NIU_6)
        high = self.winners[kept] >= HandType.NIU_8

        def across(keys: NDArray[np.integer]) -> int:
            return _pairs(keys) - _pairs(keys[high]) - _pairs(keys[~high])

        alike = across((rooms[self.rows] + self.ratios(factors))[kept])
        return alike > FLAT * across(rooms[self.rows][kept]) * self.fit(factors, rooms) > 0


def find_stakes(table: Table, outcomes: Outcomes, result: Result) -> Stakes | None:
    losses = _Losses(table, outcomes, result)
    if len(losses.rows) < FEWEST_LOSSES:
        return None
    candidates = _factors(table, outcomes, losses)
    wins = _Losses(table, outcomes, result, of_banker=True)
    fit, factors = _search(losses, wins, candidates, np.zeros_like(table.rounds))
    stakes = Stakes(fit)
    for column in _likely_rooms(table, losses, factors) if fit < GOOD_FIT else ():
        by_room, its_factors = _search(losses, wins, candidates, column.codes)
        if by_room > stakes.fit + COST_OF_ROOMS:
            stakes, factors = Stakes(by_room, rooms=column), its_factors
    if stakes.fit < LEAST_FIT:
        return None
    rooms = stakes.rooms.codes if stakes.rooms else np.zeros_like(table.rounds)
    for raised in _with_raises(table, factors):
        if (fit := losses.fit(raised, rooms)) > stakes.fit + COST_OF_A_FACTOR:
            stakes.fit, factors = fit, raised
    _give_roles(stakes, factors, has_banker=bool(outcomes.banker.path))
    _find_base(stakes, table, losses, factors)
    return stakes


def _likely_rooms(table: Table, losses: _Losses, factors: Factors) -> list[Column]:
    """The two columns within whose values the losses agree best. A room has a few rounds at least."""
    found = [one for one in table.columns if one.per_round and 1 < one.distinct <= len(table.firsts) / 3]
    found = [column for column in found if column.filled.all()]
    # Of those that agree about as well, the coarsest has the most rounds to show its base stake.
    return sorted(found, key=lambda c: (-round(losses.fit(factors, c.codes), 1), c.is_time, c.distinct))[:2]


def _factors(table: Table, outcomes: Outcomes, losses: _Losses) -> Factors:
    found: dict[bytes, Factor] = {}
    numeric = [column for column in table.columns if column.is_amount]
    for column in sorted(numeric, key=lambda column: not column.is_called(f"{BET_NAMES}|{BASE_NAMES}")):
        readings = [(False, column.numbers)]
        if outcomes.banker.path and not column.per_round:
            readings.append((True, table.spread_from(outcomes.banker.rows, column.numbers)))
        # Some servers write -1 for a player who did not bid.
        for of_banker, numbers in readings if not np.any(column.numbers < -1) else ():
            every = np.log(np.where(numbers > 0, numbers, 1))
            values, logs = np.nan_to_num(numbers[losses.rows]), every[losses.rows]
            is_bid = values.max() <= HIGHEST_BID and not np.any(values % 1)
            is_the_loss = np.mean(np.isclose(logs, losses.logs)) >= NEARLY_ALL
            # A banker's multiplier only repeats their type.
            keys = np.round(logs / PRECISION).astype(np.int64) << 24
            follows_type = _pairs(losses.winners + keys) >= NEARLY_ALL * _pairs(losses.winners)
            is_varied = _pairs(keys) < GOOD_FIT * _pairs(keys * 0)
            may_be = not of_banker or (is_bid and not (follows_type and is_varied))
            if np.ptp(logs) > 0 and not is_the_loss and may_be:
                found.setdefault(logs.tobytes(), Factor(column, of_banker, every))
    # A true factor divides the losses, which few other columns do.
    shares = {
        key: np.mean(np.isclose(ratios := np.exp(losses.left((factor,))) * 100, np.round(ratios), rtol=0))
        for key, factor in found.items()
    }
    best = set(sorted(found, key=lambda key: -shares[key])[:MOST_CANDIDATES])
    return tuple(factor for key, factor in found.items() if key in best and shares[key] >= LEAST_FIT)


def _search(losses: _Losses, wins: _Losses, candidates: Factors, rooms: Indexes) -> tuple[float, Factors]:
    """The few factors that fit best together. A true one improves the fit even by itself."""
    likeliest = np.argsort([-losses.fit((factor,), rooms) for factor in candidates], kind="stable")
    some = [candidates[at] for at in sorted(likeliest[:MOST_COMBINED])]

    def rank(fit: float, chosen: Factors) -> tuple[float, bool]:
        return round(COST_OF_A_FACTOR * len(chosen) - fit, 3), not any(one.of_banker for one in chosen)

    every = (chosen for size in range(MOST_FACTORS + 1) for chosen in combinations(some, size))
    ranked = sorted(((losses.fit(chosen, rooms), chosen) for chosen in every), key=lambda one: rank(*one))
    for fit, chosen in ranked:
        if fit >= ranked[0][0] / 3 and not (losses.is_flat(chosen, rooms) or wins.is_flat(chosen, rooms)):
            return fit, chosen
    return ranked[0]


def _with_raises(table: Table, factors: Factors) -> Iterator[Factors]:
    """A raise that few players make may be in a field of its own, which adds to the bet or replaces it."""
    raises = [one for one in table.columns if not one.per_round and 0 < np.mean(one.numbers > 0) < CHANGED]
    bets = [one for one in factors if not (one.of_banker or one.column.per_round)]
    for bet, extra in product(bets, raises[:MOST_COMBINED]):
        for path in (f"({bet.column.path} + ({extra.path} or 0))", f"({extra.path} or {bet.column.path})"):
            numbers = (column := table.column(path)).numbers
            raised = Factor(column, False, np.log(np.where(numbers > 0, numbers, 1)))
            yield tuple(raised if one is bet else one for one in factors if one.column is not extra)


def _give_roles(stakes: Stakes, factors: Factors, *, has_banker: bool) -> None:
    """A product cannot tell a round's bid from its base, and no verdict hangs on it. Small ones are bids."""
    stakes.bid = [factor.column for factor in factors if factor.of_banker]
    stakes.bet = [factor.column for factor in factors if not factor.of_banker and not factor.column.per_round]
    common = [factor.column for factor in factors if factor.column.per_round]
    for column in sorted(common, key=lambda column: float(np.nanmax(column.numbers))):
        is_small = np.isin(column.numbers[column.filled], range(-1, MOST_SEATS + 1)).all()
        is_bid = has_banker and is_small and not stakes.bid and not column.is_called(BASE_NAMES)
        (stakes.bid if is_bid else stakes.base).append(column)


def _find_base(stakes: Stakes, table: Table, losses: _Losses, factors: Factors) -> None:
    """What the lowest types pay beyond the stake is a base: a field that never changes, or not in the log."""
    values, counts = np.unique(np.round(np.exp(losses.left(factors))[losses.is_low], 4), return_counts=True)
    usual, is_constant = values[counts.argmax()], counts.max() >= (1 - CHANGED) * counts.sum()
    is_often_higher = counts[values > usual].sum() > (1 - NEARLY_ALL) * counts.sum()
    if stakes.rooms is not None and (is_often_higher or not is_constant):
        stakes.lacks_base = True
        return
    constants = [column for column in table.columns if np.all(column.numbers[losses.rows] == usual)]
    named = [column for column in constants if column.is_called(f"{BET_NAMES}|{BASE_NAMES}")]
    # A field that is always 1 counts only by its name. It may be another number in the rest of the log.
    for column in (named if usual == 1 else named or constants)[:1]:
        (stakes.base if column.per_round else stakes.bet).append(column)
        return
    stakes.lacks_base = usual != 1


def _pairs(keys: NDArray[np.integer]) -> int:
    """How many pairs of these are equal."""
    ordered = np.sort(keys)
    return int((np.arange(len(keys)) - ordered.searchsorted(ordered)).sum())
