"""Step 5: finds the card scheme, the banker and the results together, by duels that no rule can change.

A hand of a higher plain type beats a lower one under every rule set. Only the truth agrees on all of those.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.cards import Symbols
from rounds.checking.inference.flatten import MOST_SEATS
from rounds.checking.inference.places import BANKER_NAMES
from rounds.checking.inference.schemes import UNSURE, Scheme, by_ties
from rounds.checking.inference.table import NEARLY_ALL, Column, Flags, Indexes, Numbers, Table, Test
from rounds.reading.roles.paths import AXES
from rules.engine.hand_types import TYPES

# A wrong banker agrees with four duels in five, and a wrong scheme with little over half. The true ones
# agree with all but the faults, which leaves this much where a third of the rounds have one.
LEAST_AGREEMENT = 0.88
# The agreement must also be beyond what the best of so many guesses would reach by luck.
GUESSES = 1e6
# Readings whose agreement is this close are told apart by other means. So many of them are kept.
NEAR, MOST_RIVALS = 0.02, 4
# A result that is mostly zero says too little, so it must speak in this share of the duels.
LEAST_SPOKEN = 0.8
# Some servers play a share of their rounds without a banker.
LEAST_BANKED = 0.5
# The differences of so many columns are tried, which is a few hundred.
MOST_AMOUNTS = 24
# The house is not taken to keep more than this share of the wins.
HIGHEST_CUT = 0.25
# Amounts are hundredths at the finest, so anything less is the dust of floats.
DUST = 0.005
# Results are equally likely if their rounds sum to zero about as often.
AS_BALANCED = 0.1


class Result(NamedTuple):
    path: str
    amounts: Numbers
    columns: tuple[Column, ...]
    # The path of the same with the other sign.
    opposite: str = ""

    def negated(self) -> "Result":
        return Result(self.opposite or f"-{self.path}", -self.amounts, self.columns[::-1])

    @property
    def sizes(self) -> int:
        return len(np.unique(np.abs(self.amounts)))


@dataclass
class Outcomes:
    scheme: Scheme
    # Each row's plain type.
    types: Indexes
    # What is true of the banker's hand. Its path is empty where the best hand takes from all the others.
    banker: Test
    # The likeliest come first.
    results: list[Result] = field(default_factory=list)
    # The share of so many duels whose winner is as the results say.
    agreement: float = 0
    duels: int = 0

    @property
    def is_convincing(self) -> bool:
        """Whether a coin's toss for each duel would hardly ever do as well."""
        surprise = sum(one * math.log(2 * one) for one in (self.agreement, 1 - self.agreement) if one > 0)
        return bool(self.agreement >= LEAST_AGREEMENT and self.duels * surprise >= math.log(GUESSES))


def possible_results(table: Table, paid: str) -> list[Result]:
    """The given path, or else every column of numbers and the differences of the likeliest."""
    amounts = [one for one in table.columns if one.distinct > 1 and one.is_amount and one.path not in AXES]
    amounts = [table.column(paid)] if paid else list(filter(table.varies_by_row, amounts))
    results = [Result(column.as_number, column.numbers, (column,)) for column in amounts]
    # A flag is no amount to subtract.
    varied = [one for one in amounts if one.distinct > 2 or np.any(np.abs(one.numbers) > 1)]
    varied.sort(key=lambda column: -min(column.distinct, 2 * len(TYPES)))
    for pair in combinations(varied[:MOST_AMOUNTS], 2):
        # The difference of two types agrees with the duels as well.
        if max(column.distinct for column in pair) > len(TYPES):
            alike = np.mean(np.isnan(pair[0].numbers) == np.isnan(pair[1].numbers))
            is_paired = table.own is not None or bool(alike >= NEARLY_ALL)
            (plus, gains), (minus, costs) = (_term(one, keeps_blanks=is_paired) for one in pair)
            results.append(Result(f"{plus} - {minus}", np.round(gains - costs, 2), pair, f"{minus} - {plus}"))
    return results


def _term(column: Column, *, keeps_blanks: bool) -> tuple[str, Numbers]:
    """A stake that the banker lacks, or a column for wins alone, counts as zero where it is blank."""
    path, numbers = column.as_number, column.numbers
    if not np.any(numbers > 0):
        path, numbers = f"abs({path})", -numbers
    if keeps_blanks or column.means_zero or column.filled.all():
        return path, numbers
    return f"({path} or 0)", np.where(column.filled, numbers, 0)


def _signed_sizes(table: Table) -> Iterator[Result]:
    """Where no amount has a sign, a flag for won, lost and drawn may give it one."""
    sizes = [one for one in table.columns if not (one.per_round or one.is_small) and one.is_amount]
    flags = [(one, one.column) for one in table.flags() if one.column and one.column.distinct <= 3]
    for (flag, column), size in product(flags[: 2 * MOST_AMOUNTS : 2], sizes[:MOST_AMOUNTS]):
        amounts = np.where(flag.rows, 1, -1) * size.numbers
        yield Result(f"{size.path} * (1 if {flag.path} else -1)", amounts, (size, column))


class Signs:
    """The signs of the possible results as bits, for holding against those that some reading expects."""

    def __init__(self, results: list[Result], known: Flags) -> None:
        self._results, self._known = results, known
        amounts = np.reshape([result.amounts for result in results], (len(results), len(known)))
        self._bits = _bits(np.array([amounts > 0, amounts < 0]))

    def leans(self, expected: Numbers) -> tuple[Numbers, Numbers]:
        """How far each result agrees, from -1 to 1, and in how many duels it speaks."""
        duels, lean = np.zeros((2, len(self._results)))
        # Wins and losses count alike, or a column that is always positive would explain a reading of wins.
        for side in (1, -1):
            asked = (expected * side > 0) & self._known
            won, lost = np.bitwise_count(self._bits & _bits(asked)).sum(axis=-1, dtype=int)
            lean += side * (won - lost) / np.maximum(won + lost, max(LEAST_SPOKEN * asked.sum(), 1)) / 2
            duels += won + lost
        return lean, duels

    def near_best(self, lean: Numbers, margin: float = NEAR) -> list[Result]:
        near = np.flatnonzero(np.abs(lean) >= np.abs(lean).max() - 2 * margin)
        near = near[np.argsort(-np.abs(lean[near]), kind="stable")]
        return [self._results[at] if lean[at] > 0 else self._results[at].negated() for at in near]


def _bits(flags: Flags) -> NDArray[np.uint64]:
    padded = np.zeros((*flags.shape[:-1], math.ceil(flags.shape[-1] / 64) * 64), bool)
    padded[..., : flags.shape[-1]] = flags
    return np.packbits(padded, axis=-1).view(np.uint64)


def find_outcomes(table: Table, hands: list[Symbols], readings: list[Outcomes], paid: str) -> list[Outcomes]:
    """The best of the readings with its results, however poor, and any that the duels cannot tell from it."""

    def balanced(some: list[Outcomes]) -> list[Outcomes]:
        return [one for one in some if one.is_convincing and balanced_share(table, one.results[0]) > 1 / 2]

    found = _best(table, readings, possible_results(table, paid))
    if not paid and not balanced(found):
        found = balanced(_best(table, readings, list(_signed_sizes(table)))) or found
    return [_with_suits(table, hands, one) if one.is_convincing else one for one in found]


def _best(table: Table, readings: list[Outcomes], results: list[Result]) -> list[Outcomes]:
    signs, scored = Signs(results, table.known), []
    for reading in readings if results else ():
        lean, duels = signs.leans(expected_signs(table, reading.types, reading.banker))
        top = np.abs(lean).argmax()
        scored.append((replace(reading, agreement=(1 + abs(lean[top])) / 2, duels=int(duels[top])), lean))
    least = max((one.agreement for one, _lean in scored), default=0) - NEAR
    rivals = [(one, lean) for one, lean in scored if one.agreement >= least][:MOST_RIVALS]
    return [replace(one, results=_likeliest(table, signs.near_best(lean))) for one, lean in rivals]


def possible_bankers(table: Table) -> list[Test]:
    """Tests that are true once a round, and none at all, which comes after those that are called so."""

    def oddness(test: Test) -> tuple[int, ...]:
        """Of tests that agree in the sample, the plainest is the likeliest to hold in the rest of the log."""
        is_wide = test.column is not None and not test.column.per_round and test.column.distinct > 2
        is_stand_in = is_wide or test.path.endswith("''")
        is_roundabout = " != " in test.path or test.path.startswith("HAND ")
        return not test.is_called(BANKER_NAMES), is_stand_in, is_roundabout, len(test.path)

    found, nobody = dict[bytes, Test](), Test("", np.zeros(len(table.rounds), bool))
    for test in sorted((*table.flags(), *table.pointers(), nobody), key=oddness):
        share = np.count_nonzero(test.rows) / len(table.firsts)
        if not test.path or (share >= LEAST_BANKED and np.mean(table.total(test.rows) <= 1) >= NEARLY_ALL):
            found.setdefault(test.rows.tobytes(), test)
    return list(found.values())


def centres(table: Table, types: Indexes, banker: Test) -> Flags:
    """The hands that the others meet: the banker's, or else the one that is surely the best."""
    is_top = types == np.maximum.reduceat(types, table.firsts)[table.rounds]
    is_clear = (table.total(is_top) == 1) & (table.total((types == UNSURE) | banker.rows) == 0)
    return np.asarray(banker.rows | (is_top & is_clear[table.rounds]))


def expected_signs(table: Table, types: Indexes, banker: Test) -> Numbers:
    """1 for a sure win, -1 for a sure loss, and otherwise 0."""
    centre = centres(table, types, banker)
    theirs = table.spread_from(centre, types)
    return np.where((types >= 0) & (theirs >= 0), np.sign(types - theirs), 0) + (centre & ~banker.rows)


def balanced_share(table: Table, result: Result) -> float:
    """The share of rounds whose results come to zero, or to what the house may have kept."""
    total, wins = table.total(result.amounts), table.total(np.maximum(result.amounts, 0))
    slack = MOST_SEATS * DUST
    return float(np.mean((total <= slack) & (total >= -HIGHEST_CUT * wins - slack)))


def _likeliest(table: Table, results: list[Result]) -> list[Result]:
    """Of results with the right signs, those that sum to about zero and are richest in detail.

    A net result has more different sizes than the same before commission, and far more than a winner's flag.
    """
    shares = [balanced_share(table, result) for result in results]
    results = [one for one, share in zip(results, shares, strict=True) if share >= max(shares) - AS_BALANCED]
    # A payout that includes the stake has the right signs too, but is zero wherever just the stake was lost.
    most = max(np.sum(np.abs(result.amounts) > 0) for result in results)
    results = [result for result in results if np.sum(np.abs(result.amounts) > 0) >= NEARLY_ALL * most]
    plain = {result.columns[0] for result in results if len(result.columns) == 1}
    results = [result for result in results if len(result.columns) == 1 or plain.isdisjoint(result.columns)]
    return sorted(results, key=lambda result: (-result.sizes, len(result.columns)))[:MOST_RIVALS]


def _with_suits(table: Table, hands: list[Symbols], outcomes: Outcomes) -> Outcomes:
    banks, types, amounts = outcomes.banker.rows, outcomes.types, np.nan_to_num(outcomes.results[0].amounts)
    bankers = table.spread_from(banks, np.arange(len(hands)))
    is_level = (types == table.spread_from(banks, types)) & (types >= 0) & ~banks & (amounts != 0)
    duels = [(hands[row], hands[int(bankers[row])], amounts[row] > 0) for row in np.flatnonzero(is_level)]
    return replace(outcomes, scheme=by_ties(outcomes.scheme, duels))
