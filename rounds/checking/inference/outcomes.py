"""Finds the card scheme, the banker and the results together, by duels that no rule can change.

A hand of a higher plain type beats a lower one under every rule set. Only the truth agrees on all of those.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from rounds.checking.diagnosis.affected import possible_types
from rounds.checking.inference.cards import Symbols
from rounds.checking.inference.flatten import literal
from rounds.checking.inference.schemes import Scheme, with_other_suits
from rounds.checking.inference.table import MOST_SEATS, NEARLY_ALL, Column, Flags, Indexes, Numbers, Table
from rounds.reading.roles.paths import AXES
from rules import Hand
from rules.engine.cards import FIRST_JOKER, RANKS, SUITS
from rules.engine.hand_types import TYPES

# A wrong banker agrees with four duels in five, and a wrong scheme with little over half. The true ones
# agree with all but the faults, which leaves this much where a third of the rounds have one.
LEAST_AGREEMENT = 0.88
# The agreement must also be beyond what the best of so many guesses would reach by luck.
GUESSES = 1e6
# Readings whose agreement is this close are told apart by other means.
NEAR = 0.02
# A result that is mostly zero says too little, so it must speak in this share of the duels.
LEAST_SPOKEN = 0.8
# Some servers play a share of their rounds without a banker.
LEAST_BANKED = 0.5
# The differences of so many columns are tried, which is a few hundred.
MOST_AMOUNTS, MOST_RESULTS = 24, 4
# The house is not taken to keep more than this share of the wins.
HIGHEST_CUT = 0.25
# Amounts are hundredths at the finest, so anything less is the dust of floats.
DUST = 0.005
# Other suits must explain this share of so many ties. The best of all orders gets two in three by luck.
FEWEST_TIES, TIES_EXPLAINED = 25, 0.75
# Results are equally likely if their rounds sum to zero about as often.
AS_BALANCED = 0.1
# The type of a hand that may be special, or that has a joker.
UNSURE = -1

BANKER_NAMES = "bank|dealer|zhuang|庄|莊"


class Banker(NamedTuple):
    # What is true of the banker's hand. Empty where the best hand takes from all the others.
    path: str
    rows: Flags
    columns: tuple[Column, ...] = ()


class Result(NamedTuple):
    path: str
    amounts: Numbers
    columns: tuple[Column, ...]
    # The path of the same with the other sign.
    opposite: str = ""

    def negated(self) -> "Result":
        return Result(self.opposite or f"-{self.path}", -self.amounts, self.columns[::-1])


@dataclass
class Outcomes:
    scheme: Scheme
    # Each row's plain type.
    types: Indexes
    banker: Banker
    # The likeliest come first.
    results: list[Result]
    # The share of so many duels whose winner is as the results say.
    agreement: float
    duels: int

    @property
    def is_convincing(self) -> bool:
        luck = self.duels * 2 * (self.agreement - 0.5) ** 2
        return self.agreement >= LEAST_AGREEMENT and luck >= math.log(GUESSES)


def plain_types(hands: Sequence[Symbols], scheme: Scheme) -> Indexes:
    types = np.full(len(hands), UNSURE, np.intp)
    for row, symbols in enumerate(hands):
        cards = [scheme.cards.get(symbol, FIRST_JOKER) for symbol in symbols]
        if max(cards) < FIRST_JOKER and len(found := possible_types(Hand(cards))) == 1:
            types[row] = found[0]
    return types


def possible_results(table: Table, paid: str) -> list[Result]:
    """The given path, or else every column of numbers and the differences of the likeliest."""
    amounts = [
        column for column in table.columns if column.is_numeric and column.distinct > 1 and not column.is_time
    ]
    amounts = [column for column in amounts if table.varies_by_row(column)]
    amounts = [table.column(paid)] if paid else amounts
    varied = sorted(amounts, key=lambda column: -min(column.distinct, 2 * len(TYPES)))
    results = [Result(column.as_number, column.numbers, (column,)) for column in amounts]
    terms = [(column, *_term(table, column)) for column in varied[:MOST_AMOUNTS]]
    for (one, plus, gains), (other, minus, costs) in combinations(terms, 2):
        # The difference of two types agrees with the duels as well.
        if max(one.distinct, other.distinct) > len(TYPES):
            difference = np.round(gains - costs, 2)
            results.append(Result(f"{plus} - {minus}", difference, (one, other), f"{minus} - {plus}"))
    return results


def _term(table: Table, column: Column) -> tuple[str, Numbers]:
    """A stake that the banker lacks, or a column for wins alone, counts as zero where it is blank."""
    if np.isnan(column.numbers[table.own_rows]).mean() <= 1 - NEARLY_ALL:
        return column.as_number, column.numbers
    return f"(abs({column.path}) or 0)", np.abs(np.nan_to_num(column.numbers))


class Signs:
    """The signs of the possible results, for holding against those that some reading expects."""

    def __init__(self, results: list[Result], known: Flags) -> None:
        self._results, self._known = results, known
        self._signs = np.sign(np.nan_to_num([result.amounts for result in results])).astype(np.float32)
        self._spoken = np.abs(self._signs)

    def best(self, expected: Numbers) -> tuple[float, int, list[Result]]:
        """The best agreement, the duels that it rests on, and the results that come near it."""
        wanted = (expected * self._known).astype(np.float32)
        duels, lean = np.zeros((2, len(self._results)))
        # Wins and losses count alike, or a column that is always positive would explain a reading of wins.
        for side in (np.maximum(wanted, 0), np.minimum(wanted, 0)):
            spoken = self._spoken @ np.abs(side)
            lean += (self._signs @ side) / np.maximum(spoken, max(LEAST_SPOKEN * np.abs(side).sum(), 1)) / 2
            duels += spoken
        top = np.abs(lean).max()
        near = np.flatnonzero(np.abs(lean) >= top - 2 * NEAR)
        found = [self._results[at] if lean[at] > 0 else self._results[at].negated() for at in near[:100]]
        return (1 + float(top)) / 2, int(duels[np.abs(lean).argmax()]), found


def find_outcomes(
    table: Table, hands: list[Symbols], schemes: list[Scheme], bankers: list[Banker], paid: str
) -> Outcomes | None:
    """The best reading, however poor."""
    results = possible_results(table, paid)
    if not results:
        return None
    signs, best = Signs(results, table.own_rows), None
    for scheme in schemes:
        types = plain_types(hands, scheme)
        for banker in bankers:
            agreement, duels, near = signs.best(expected_signs(table, types, banker))
            # A winner's flag agrees with every duel too, so a table without a banker wins a near tie.
            margin = NEAR if best and banker.path and not best.banker.path else 0
            if best is None or agreement > best.agreement + margin:
                best = Outcomes(scheme, types, banker, near, agreement, duels)
    if best and best.is_convincing:
        best.results = _likeliest(table, _with_sizes(table, best.results))
        best.scheme = _by_ties(table, hands, best)
    return best


def possible_bankers(table: Table) -> list[Banker]:
    """None at all, then tests that are true once a round: flags, pointers, and stand-ins such as no bet."""
    own = sorted((c for c in table.columns if not c.per_round), key=lambda c: c.path in AXES)
    flags = [column for column in own if column.distinct <= 2 and column.filled.mean() >= NEARLY_ALL]
    found = {b"": Banker("", np.zeros(len(table.rounds), bool))}
    every = (*_flags(flags), *_pointers(table, own), *_flags(own))
    for banker in sorted(every, key=_oddness):
        counts = table.total(banker.rows)
        if np.mean(counts <= 1) >= NEARLY_ALL and np.mean(counts == 1) >= LEAST_BANKED:
            found.setdefault(banker.rows.tobytes(), banker)
    return list(found.values())


def _oddness(banker: Banker) -> tuple[bool, ...]:
    """Of tests that agree in the sample, the plainest is the likeliest to hold in the rest of the log."""
    return not banker.columns[0].is_called(BANKER_NAMES), banker.path.endswith("''"), "(" in banker.path


def _flags(columns: list[Column]) -> Iterator[Banker]:
    for column in columns:
        values = sorted(set(column.texts), reverse=True) if column.distinct <= MOST_SEATS else ("", "0", "-1")
        for value in values:
            rows = column.texts == value
            yield Banker(f"{column.path} == {literal(value)}", rows, (column,))
            yield Banker(f"{column.path} != {literal(value)}", ~rows, (column,))


def _pointers(table: Table, own: list[Column]) -> Iterator[Banker]:
    keys = [column for column in own if table.once_a_round(column) >= NEARLY_ALL]
    pointers = [column for column in table.columns if column.per_round and column.distinct > 1]
    for key in keys:
        values = set(key.texts)
        for pointer in pointers:
            if (
                not values.isdisjoint(pointer.texts[table.firsts[: MOST_SEATS * 2]])
                and not pointer.means_zero
            ):
                yield Banker(
                    f"{key.path} == {pointer.path}", (key.texts == pointer.texts) & key.filled, (pointer,)
                )
            for shift, step in (("", 0), (" + 1", 1), (" - 1", -1)) if key.distinct <= MOST_SEATS else ():
                path = f"{key.as_number} == {pointer.as_number}{shift}"
                yield Banker(path, key.numbers == pointer.numbers + step, (pointer,))


def centres(table: Table, types: Indexes, banker: Banker) -> Flags:
    """The hands that the others meet: the banker's, or else the one that is surely the best."""
    is_top = types == np.maximum.reduceat(types, table.firsts)[table.rounds]
    is_clear = (table.total(is_top) == 1) & (table.total(types == UNSURE) == 0)
    return banker.rows | (is_top & (is_clear & (table.total(banker.rows) == 0))[table.rounds])


def values_of(table: Table, rows: Flags, values: Numbers | Indexes) -> Numbers:
    """For each row, the value that the one marked row of its round has. NaN where there is no one such."""
    found = np.full(len(table.firsts), np.nan)
    found[table.rounds[rows]] = values[rows]
    found[table.total(rows) != 1] = np.nan
    return found[table.rounds]


def expected_signs(table: Table, types: Indexes, banker: Banker) -> Numbers:
    """1 for a sure win, -1 for a sure loss, and otherwise 0."""
    centre = centres(table, types, banker)
    theirs = values_of(table, centre, types)
    signs = np.where((types >= 0) & (theirs >= 0), np.sign(types - np.nan_to_num(theirs)), 0)
    return (signs + (centre & ~banker.rows)).astype(np.float64)


def _with_sizes(table: Table, results: list[Result]) -> list[Result]:
    """Where only a flag agrees with the duels, it may give the sign to an amount that has none."""
    flags = [result for result in results if len(np.unique(np.abs(result.amounts))) <= 2]
    sizes = [
        c for c in table.columns if c.is_numeric and c.distinct > MOST_SEATS and np.nanmin(c.numbers) >= 0
    ]
    return results + [
        Result(f"{size.path} * ({flag.path})", size.numbers * flag.amounts, (size, *flag.columns))
        for flag in flags[:1]
        if all(
            flag.columns[0] in result.columns or balanced_share(table, result) < 1 / 2 for result in results
        )
        for size in sizes[:MOST_AMOUNTS]
    ]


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
    results = [
        result for result, share in zip(results, shares, strict=True) if share >= max(shares) - AS_BALANCED
    ]
    plain = {result.columns[0] for result in results if len(result.columns) == 1}
    results = [result for result in results if len(result.columns) == 1 or plain.isdisjoint(result.columns)]
    return sorted(results, key=lambda result: -len(np.unique(np.abs(result.amounts))))[:MOST_RESULTS]


def _by_ties(table: Table, hands: list[Symbols], outcomes: Outcomes) -> Scheme:
    """Between hands of one type and one top rank, the suit decides. Nothing else shows the suits."""
    own, banker, amounts = outcomes.scheme, outcomes.banker, np.nan_to_num(outcomes.results[0].amounts)
    bankers = values_of(table, banker.rows, np.arange(len(hands)))
    is_level = (outcomes.types == values_of(table, banker.rows, outcomes.types)) & (outcomes.types >= 0)
    rows = np.flatnonzero(is_level & ~banker.rows & (amounts != 0))
    duels = [(hands[row], hands[int(bankers[row])], amounts[row] > 0) for row in rows]

    def explained(scheme: Scheme) -> tuple[int, int]:
        return max(_ties_explained(scheme, duels, ace) for ace in (1, len(RANKS) + 1))

    for other in with_other_suits(own):
        right, ties = explained(other)
        if ties >= FEWEST_TIES and right >= TIES_EXPLAINED * ties and right > explained(own)[0]:
            return other
    return own


def _ties_explained(scheme: Scheme, duels: list[tuple[Symbols, Symbols, bool]], ace: int) -> tuple[int, int]:
    """How many ties the best order of the suits explains, and how many there are, with the ace so high."""

    def top(hand: Symbols) -> tuple[int, list[str]]:
        cards = [
            (ace if card.rank == 1 else card.rank, card.suit) for card in map(scheme.cards.__getitem__, hand)
        ]
        return max(cards)[0], [suit for rank, suit in cards if rank == max(cards)[0]]

    tops = ((top(mine), top(theirs), won) for mine, theirs, won in duels)
    ties = [(mine[1], theirs[1], won) for mine, theirs, won in tops if mine[0] == theirs[0]]
    counts = (
        sum(
            (max(map(order.index, mine)) > max(map(order.index, theirs))) == won for mine, theirs, won in ties
        )
        for order in permutations(SUITS)
    )
    return max(counts), len(ties)
