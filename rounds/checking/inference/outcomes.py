"""Step 5: finds the card scheme, the banker and the results together, by duels that no rule can change.

A hand of a higher plain type beats a lower one under every rule set. Only the truth agrees on all of those.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from typing import NamedTuple

import numpy as np

from rounds.checking.inference.cards import MOST_SEATS, NEARLY_ALL
from rounds.checking.inference.places import BANKER_NAMES
from rounds.checking.inference.schemes import UNSURE, Scheme
from rounds.checking.inference.table import Column, Flags, Indexes, Numbers, Table, Test, share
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

    @property
    def sizes(self) -> int:
        return len(np.unique(np.abs(self.amounts)))


@dataclass
class Outcomes:
    """A scheme and a banker for a table of hands, and the results that they would explain."""

    table: Table
    scheme: Scheme
    # Each row's plain type.
    types: Indexes
    # What is true of the banker's hand. Its path is empty where the best hand takes from all the others.
    banker: Test
    # The likeliest come first.
    results: Sequence[Result] = ()
    # The share of so many duels whose winner is as the results say.
    agreement: float = 0
    duels: int = 0

    @property
    def centres(self) -> Flags:
        """The hands that the others meet: the banker's, or else the one that is surely the best."""
        table, types, banks = self.table, self.types, self.banker.rows
        is_top = types == np.maximum.reduceat(types, table.firsts)[table.rounds]
        is_clear = (table.total(is_top) == 1) & (table.total((types == UNSURE) | banks) == 0)
        return np.asarray(banks | (is_top & is_clear[table.rounds]))

    @property
    def signs(self) -> Numbers:
        """1 for a sure win, -1 for a sure loss, and otherwise 0."""
        centres, mine = self.centres, self.types
        theirs = self.table.spread_from(centres, mine)
        return np.where((mine >= 0) & (theirs >= 0), np.sign(mine - theirs), 0) + (
            centres & ~self.banker.rows
        )

    @property
    def is_convincing(self) -> bool:
        """Whether a coin's toss for each duel would hardly ever do as well."""
        surprise = sum(one * math.log(2 * one) for one in (self.agreement, 1 - self.agreement) if one > 0)
        return bool(self.agreement >= LEAST_AGREEMENT and self.duels * surprise >= math.log(GUESSES))


def find_outcomes(readings: list[Outcomes], paid: str) -> list[Outcomes]:
    """The best of the readings with its results, however poor, and any that the duels cannot tell from it."""

    def best(results: list[Result]) -> list[Outcomes]:
        rivals = best_readings(readings, signs, results, table.known, NEAR)
        return [replace(one, results=_likeliest(table, one.results)) for one in rivals]

    def balanced(some: list[Outcomes]) -> list[Outcomes]:
        return [one for one in some if one.is_convincing and balanced_share(table, one.results[0]) > 1 / 2]

    if not readings:
        return []
    table, signs = readings[0].table, [reading.signs for reading in readings]
    found = best(possible_results(table, paid))
    return found if paid or balanced(found) else balanced(best(_signed_sizes(table))) or found


def best_readings(
    readings: list[Outcomes], signs: list[Numbers], results: list[Result], known: Flags, margin: float
) -> list[Outcomes]:
    """Those whose `signs` some result follows best, each with the results within the margin of that."""
    if not results:
        return []
    # There are thousands of pairs of a reading and a result, so their signs are compared as bits.
    bits, scored = np.packbits([(one.amounts > 0, one.amounts < 0) for one in results], axis=-1), []
    for reading, expected in zip(readings, signs, strict=True):
        agreements, duels = np.full(len(results), 1 / 2), np.zeros(len(results), int)
        # Wins and losses count alike, or a column that is always positive would explain a reading of wins.
        for side in (1, -1):
            asked = (expected * side > 0) & known
            won, lost = np.bitwise_count(bits & np.packbits(asked)).sum(axis=-1, dtype=int).T
            agreements += side * (won - lost) / np.maximum(won + lost, max(LEAST_SPOKEN * asked.sum(), 1)) / 4
            duels += won + lost
        top = (order := np.argsort(-agreements, kind="stable"))[0]
        near = [results[at] for at in order[agreements[order] >= agreements[top] - margin]]
        scored.append(replace(reading, results=near, agreement=agreements[top], duels=int(duels[top])))
    least = max(one.agreement for one in scored) - NEAR
    return [one for one in scored if one.agreement >= least][:MOST_RIVALS]


def possible_results(table: Table, paid: str) -> list[Result]:
    """The given path or else every column of numbers, with either sign, and differences of the likeliest."""
    amounts = [one for one in table.of_rows if one.distinct > 1 and one.is_amount and one.path not in AXES]
    amounts = [table.column(paid)] if paid else amounts
    results = [Result(column.as_number, column.numbers, (column,)) for column in amounts]
    results += [Result(f"-{one.path}", -one.amounts, one.columns) for one in results]
    # A flag is no amount to subtract.
    varied = [one for one in amounts if one.distinct > 2 or np.any(np.abs(one.numbers) > 1)]
    varied.sort(key=lambda column: -min(column.distinct, 2 * len(TYPES)))
    for pair in combinations(varied[:MOST_AMOUNTS], 2):
        # The difference of two types agrees with the duels as well.
        if max(column.distinct for column in pair) > len(TYPES):
            alike = share(np.isnan(pair[0].numbers) == np.isnan(pair[1].numbers))
            terms = [_term(one, keeps_blanks=table.has_own_records or alike >= NEARLY_ALL) for one in pair]
            for (plus, gains), (minus, costs) in permutations(terms):
                results.append(Result(f"{plus} - {minus}", np.round(gains - costs, 2), pair))
    return results


def _term(column: Column, *, keeps_blanks: bool) -> tuple[str, Numbers]:
    """A stake that the banker lacks, or a column for wins alone, counts as zero where it is blank."""
    path, numbers = column.as_number, column.numbers
    if not np.any(numbers > 0):
        path, numbers = f"abs({path})", -numbers
    if keeps_blanks or column.means_zero or column.filled.all():
        return path, numbers
    return f"({path} or 0)", np.where(column.filled, numbers, 0)


def _signed_sizes(table: Table) -> list[Result]:
    """Where no amount has a sign, a flag for won, lost and drawn may give it one."""
    sizes = [one for one in table.of_rows if one.is_amount and not one.is_small]
    flags = [(one, one.column) for one in table.flags() if one.column and one.column.distinct <= 3]
    return [
        Result(
            f"{size.path} * (1 if {flag.path} else -1)", (2 * flag.rows - 1) * size.numbers, (size, column)
        )
        for (flag, column), size in product(flags[: 2 * MOST_AMOUNTS], sizes[:MOST_AMOUNTS])
    ]


def possible_bankers(table: Table) -> list[Test]:
    """Tests that are true once in at least half of the rounds, and none, for a game without a banker."""

    def oddness(test: Test) -> tuple[int, ...]:
        """Of tests that agree in the sample, the plainest is the likeliest to hold in the rest of the log."""
        is_wide = test.column is not None and not test.column.per_round and test.column.distinct > 2
        is_stand_in = is_wide or test.path.endswith("''")
        is_roundabout = " != " in test.path or test.path.startswith("HAND ")
        return not test.is_called(BANKER_NAMES), is_stand_in, is_roundabout, len(test.path)

    found: dict[bytes, Test] = {}
    for test in sorted((*table.flags(), *table.pointers(), table.nobody), key=oddness):
        is_usual = 2 * np.count_nonzero(test.rows) >= len(table.firsts)
        if not test.path or (is_usual and share(table.total(test.rows) <= 1) >= NEARLY_ALL):
            found.setdefault(test.rows.tobytes(), test)
    return list(found.values())


def balanced_share(table: Table, result: Result) -> float:
    """The share of rounds whose results come to zero, or to what the house may have kept."""
    total, wins = table.total(result.amounts), table.total(np.maximum(result.amounts, 0))
    return share((total <= MOST_SEATS * DUST) & (total >= -HIGHEST_CUT * wins - MOST_SEATS * DUST))


def _likeliest(table: Table, results: Sequence[Result]) -> list[Result]:
    """Of results with the right signs, those that sum to about zero and are richest in detail.

    A net result has more different sizes than the same before commission, and far more than a winner's flag.
    """
    shares = [balanced_share(table, result) for result in results]
    results = [one for one, own in zip(results, shares, strict=True) if own >= max(shares) - AS_BALANCED]
    # A payout that includes the stake has the right signs too, but is zero wherever just the stake was lost.
    most = max(np.sum(np.abs(result.amounts) > 0) for result in results)
    results = [result for result in results if np.sum(np.abs(result.amounts) > 0) >= NEARLY_ALL * most]
    plain = {result.columns[0] for result in results if len(result.columns) == 1}
    results = [result for result in results if len(result.columns) == 1 or plain.isdisjoint(result.columns)]
    return sorted(results, key=lambda result: (-result.sizes, len(result.columns)))[:MOST_RIVALS]
