"""Step 5 for seated players: finds the bet, the base and the bid that the size of a result follows from.

It looks at losses, which carry no commission. Under the true stake, two losses to one type are the same
multiple of their stakes. Counting such pairs is not upset by the few that a cap or a fault has changed.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, filterfalse, product
from typing import NamedTuple

import numpy as np

from rounds.checking.inference.cards import MOSTLY, NEARLY_ALL
from rounds.checking.inference.choices import Given
from rounds.checking.inference.guess import SURE_FIT, Guess
from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.labels import find_tax, with_labels
from rounds.checking.inference.outcomes import Outcomes, Result, balanced_share
from rounds.checking.inference.schemes import by_ties
from rounds.checking.inference.table import Column, Flags, Indexes, Numbers, Table, share
from rules import HandType
from rules.engine.table import HIGHEST_BID

# Shares of the pairs of losses that agree. Below the first, nothing explains the amounts; below the second,
# rooms may differ in their pay tables or base stakes.
LEAST_FIT, GOOD_FIT = 0.4, 0.9
# What it must add to the fit to take one more factor, to group by a column, and to take a less likely result.
COST_OF_A_FACTOR, COST_OF_ROOMS, COST_OF_A_RESULT = 0.003, 0.1, 0.25
# A stake is at most a bet, a multiple, a base and a bid. So many columns are tried together.
MOST_FACTORS, MOST_COMBINED = 4, 8
# Fewer losses, or pairs of them, agree by chance.
FEWEST_LOSSES, FEWEST_PAIRS = 10, 20
# Ratios that differ by less than this share are equal.
PRECISION = 1e-4
# High types paying what a low type pays this often shows that a factor holds the multiplier.
FLAT = 0.6

BET_NAMES, BASE_NAMES = "bet|stake|wager|注", "base|ante|底"


class Factor(NamedTuple):
    column: Column
    # Whether it is the banker's value of a column that every hand has.
    of_banker: bool
    # Its logarithm in each row. A zero or a blank is read as 1.
    logs: Numbers


class Stakes(NamedTuple):
    # The share of the pairs of losses that agree, if the stake is the product of these factors.
    fit: float
    factors: tuple[Factor, ...]
    # The column by which the base stake or the pay table goes.
    rooms: Column | None


def seated_guess(hands: Hands, outcomes: Outcomes, given: Given) -> Guess:
    """A log may have its results both in points and in money, of which only one follows from its stakes."""
    table, banks, tried = hands.table, outcomes.banker.rows, list[tuple[float, Guess]]()
    for result in outcomes.results:
        guess = Guess(hands, outcomes, table, result)
        _Losses(outcomes, result).give_stakes(guess)
        tried.append((guess.fit - (guess.roles.get("base") == "None") * 2 * COST_OF_A_RESULT, guess))
        if tried[-1][0] >= 1 - COST_OF_A_RESULT:
            break
    staked = [one for one in tried if one[1].fit] or tried
    best = max((worth for worth, _guess in staked), default=0)
    likely = (guess for worth, guess in staked if worth >= best - COST_OF_A_RESULT)
    guess = next(likely, Guess(hands, outcomes, table))
    if paid := guess.result:
        # A house that banks may have no result at all, which is not a result of zero.
        first, *others = paid.columns
        is_house = not others and share(~first.filled[banks]) > 1 / 2
        guess.give("paid", *paid.columns, path=paid.path.replace(first.as_number, first.path, is_house))
        # What a round's results lack is its tax.
        kept = np.where(table.total(np.isnan(paid.amounts)) == 0, -table.total(paid.amounts), np.nan)
        guess.give("tax", path=find_tax(table, table.rounds, kept))
        # Hands that often have no result may be the rest of the deck.
        has_results = share(~np.isnan(paid.amounts[table.known & ~banks])) >= MOSTLY
        if has_results and (guess.fit >= SURE_FIT or balanced_share(table, paid) >= MOSTLY):
            guess.confirmed.add("results")
        _find_suits(hands, outcomes, np.nan_to_num(paid.amounts))
    return with_labels(guess, given)


def _find_suits(hands: Hands, outcomes: Outcomes, paid: Numbers) -> None:
    banks, types, symbols = outcomes.banker.rows, outcomes.types, hands.symbols
    bankers = hands.table.spread_from(banks, np.arange(len(symbols)))
    is_level = (types == hands.table.spread_from(banks, types)) & (types >= 0) & ~banks & (paid != 0)
    duels = [(symbols[row], symbols[int(bankers[row])], paid[row] > 0) for row in np.flatnonzero(is_level)]
    outcomes.scheme = by_ties(outcomes.scheme, duels)


class _Losses:
    """What the players lost to the banker or the best hand, or else what the banker lost to them."""

    def __init__(self, outcomes: Outcomes, result: Result, *, of_banker: bool = False) -> None:
        self.table, self.banker = table, banker = outcomes.table, outcomes.banker
        winners = outcomes.types if of_banker else table.spread_from(outcomes.centres, outcomes.types)
        losses = result.amounts if of_banker else -result.amounts
        # A banker without a record of their own may have made any bid.
        is_known = table.total(banker.rows & ~table.known)[table.rounds] == 0
        self.rows = np.flatnonzero((losses > 0) & ~outcomes.centres & (winners >= 0) & is_known)
        self.logs, self.rounds = np.log(losses[self.rows]), table.rounds[self.rows]
        self.winners = winners[self.rows].astype(np.intp)
        # A factor may hold the multiplier only where the player has won.
        self.wins = _Losses(outcomes, result, of_banker=True) if banker.path and not of_banker else None

    def give_stakes(self, guess: Guess) -> None:
        """A product cannot tell a bid from its base, and no verdict hangs on it. A bid is small."""
        if len(self.rows) < FEWEST_LOSSES or (stakes := self._best()).fit < LEAST_FIT:
            return
        bids = [one.column for one in stakes.factors if one.of_banker]
        others = [one.column for one in stakes.factors if not one.of_banker]
        small = [one for one in others if one.per_round and one.is_small and not one.is_called(BASE_NAMES)]
        if self.banker.path and small and not bids:
            bids = [min(small, key=lambda column: float(np.nanmax(column.numbers)))]
        constants, lacks_base = self._constant(stakes)
        bases = [one for one in others + constants if one.per_round and one not in bids]
        bets = [one for one in others + constants if not one.per_round] + (bases if lacks_base else [])
        guess.fit, table, banks = stakes.fit, self.table, self.banker.rows
        guess.give("bet", *bets, path=_product(table, bets, ~banks) or "1")
        guess.give("bid", *bids, path=_product(table, bids, banks))
        guess.give("base", *bases, path="None" if lacks_base else _product(table, bases, ~banks))
        guess.give("table", path=stakes.rooms.path if stakes.rooms else "")

    def _best(self) -> Stakes:
        candidates = self._factors()
        best = self._search(candidates, None)
        if best.fit < GOOD_FIT:
            # A room has a few rounds at least. Of columns that do about as well, the coarsest shows the most.
            rooms = [one for one in self.table.of_rounds if 1 < one.distinct <= len(self.table.firsts) / 3]
            rooms = [column for column in rooms if column.filled.all()]
            fits = {column: round(self._fit(best.factors, column).fit, 1) for column in rooms}
            for column in sorted(rooms, key=lambda one: (-fits[one], one.is_time, one.distinct))[:2]:
                by_room = self._search(candidates, column)
                best = by_room if by_room.fit > best.fit + COST_OF_ROOMS else best
        for raised in self._with_raises(best):
            best = raised if raised.fit > best.fit + COST_OF_A_FACTOR else best
        return best

    def _factor(self, column: Column, *, of_banker: bool = False) -> Factor:
        numbers = self.table.spread_from(self.banker.rows, column.numbers) if of_banker else column.numbers
        return Factor(column, of_banker, np.log(np.where(numbers > 0, numbers, 1)))

    def _factors(self) -> list[Factor]:
        # Some servers write -1 for a player who did not bid.
        columns = [one for one in self.table.columns if one.is_amount and not np.any(one.numbers < -1)]
        found: dict[bytes, Factor] = {}
        for column in sorted(columns, key=lambda column: not column.is_called(f"{BET_NAMES}|{BASE_NAMES}")):
            bids = np.nan_to_num(column.numbers[self.banker.rows])
            may_be_bid = not column.per_round and np.all((bids <= HIGHEST_BID) & (bids % 1 == 0))
            for factor in (self._factor(column), self._factor(column, of_banker=bool(may_be_bid))):
                # A true factor divides the losses, which few other columns do, and is not the loss itself.
                is_varied, ratios = np.ptp(factor.logs[self.rows]) > 0, np.exp(self._left([factor]))
                divides = share(np.isclose(100 * ratios, np.round(100 * ratios), rtol=0)) >= LEAST_FIT
                if is_varied and divides and share(np.isclose(ratios, 1)) < NEARLY_ALL:
                    found.setdefault(factor.logs.tobytes(), factor)
        return list(found.values())

    def _search(self, candidates: list[Factor], rooms: Column | None) -> Stakes:
        """The few factors that fit best together. A true one improves the fit even by itself."""

        def rank(one: Stakes) -> tuple[float, bool]:
            cost = COST_OF_A_FACTOR * len(one.factors)
            return round(cost - one.fit, 3), not any(factor.of_banker for factor in one.factors)

        likeliest = np.argsort([-self._fit((factor,), rooms).fit for factor in candidates], kind="stable")
        some = [candidates[at] for at in sorted(likeliest[:MOST_COMBINED])]
        every = (chosen for size in range(MOST_FACTORS + 1) for chosen in combinations(some, size))
        ranked = sorted((self._fit(chosen, rooms) for chosen in every), key=rank)
        good = (one for one in ranked if one.fit >= ranked[0].fit / 3)
        return next(filterfalse(self._is_flat, good), ranked[0])

    def _left(self, factors: Sequence[Factor]) -> Numbers:
        return self.logs - sum(factor.logs[self.rows] for factor in factors)

    def _keys(self, factors: Sequence[Factor], rooms: Column | None) -> tuple[Indexes, Indexes]:
        """Each loss's room, and its ratio to its stake, shifted so that a group's number can be added."""
        # The offset keeps round ratios off a bucket's edge.
        ratios = np.floor(self._left(factors) / PRECISION + 0.37).astype(np.intp) << 24
        return rooms.codes[self.rows] if rooms else 0 * self.rows, ratios

    def _fit(self, factors: tuple[Factor, ...], rooms: Column | None) -> Stakes:
        """Of the pairs of losses to one type, from two rounds of one room, the share with the same ratio."""
        room, ratios = self._keys(factors, rooms)
        groups = self.winners + len(HandType) * room
        pairs = int(np.sum(np.bincount(groups) ** 2) - np.sum(np.bincount(self.rounds) ** 2)) // 2
        alike = _pairs(groups + ratios) - _pairs(self.rounds + ratios)
        return Stakes(alike / pairs if pairs >= FEWEST_PAIRS else 0, factors, rooms)

    def _is_flat(self, stakes: Stakes) -> bool:
        """Whether high types seem to pay what low ones pay, as if a factor held the multiplier."""
        high, low = self.winners >= HandType.NIU_8, self.winners <= HandType.NIU_6

        def across(keys: Indexes) -> int:
            return _pairs(keys[high | low]) - _pairs(keys[high]) - _pairs(keys[low])

        room, ratios = self._keys(stakes.factors, stakes.rooms)
        is_flat = (
            across(room + ratios) > FLAT * across(room) * self._fit(stakes.factors, stakes.rooms).fit > 0
        )
        return is_flat or (self.wins is not None and self.wins._is_flat(stakes))

    def _with_raises(self, stakes: Stakes) -> Iterator[Stakes]:
        """A raise that few players make may have a field of its own, which adds to the bet or replaces it."""
        raises = [one for one in self.table.of_rows if 0 < share(one.numbers > 0) < 1 - MOSTLY]
        bets = [one.column for one in stakes.factors if not (one.of_banker or one.column.per_round)]
        for bet, extra in product(bets, raises[:MOST_COMBINED]):
            others = [one for one in stakes.factors if one.of_banker or one.column not in (bet, extra)]
            for path in (f"({bet.path} + ({extra.path} or 0))", f"({extra.path} or {bet.path})"):
                yield self._fit((self._factor(self.table.column(path)), *others), stakes.rooms)

    def _constant(self, stakes: Stakes) -> tuple[list[Column], bool]:
        """What the lowest types pay beyond the stake is a base: a constant field, or not in the log."""
        # Every pay table pays the lowest types once the stake. Without a banker, those seldom win.
        is_low = self.winners <= max(HandType.NIU_1, np.percentile(self.winners, 10))
        ratios = np.round(np.exp(self._left(stakes.factors))[is_low], 4)
        values, counts = np.unique(ratios, return_counts=True)
        usual = values[counts.argmax()]
        if stakes.rooms and (share(ratios <= usual) < NEARLY_ALL or share(ratios == usual) < MOSTLY):
            return [], True
        constants = [column for column in self.table.columns if np.all(column.numbers[self.rows] == usual)]
        # A field that is always 1 counts only by its name. It may be another number in the rest of the log.
        named = [column for column in constants if column.is_called(f"{BET_NAMES}|{BASE_NAMES}")]
        found = named if usual == 1 else named or constants
        return found[:1], not found and usual != 1


def _product(table: Table, columns: Sequence[Column], rows: Flags) -> str:
    """A factor that is zero, or often blank, in these rows counts as 1, as a bid that nobody made does."""
    factors = []
    for column in columns:
        is_blank = not table.has_own_records and share(column.filled[rows]) < NEARLY_ALL
        path = f"({column.path} or 1)" if is_blank else column.path
        factors.append(f"max({path}, 1)" if np.any(column.numbers[rows & column.filled] <= 0) else path)
    return " * ".join(factors)


def _pairs(keys: Indexes) -> int:
    """How many pairs of these are equal."""
    ordered = np.sort(keys)
    return int((np.arange(len(keys)) - ordered.searchsorted(ordered)).sum())
