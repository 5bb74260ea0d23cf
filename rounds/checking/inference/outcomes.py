"""Finds the card numbering, the banker and the results together, by duels that no rule can change.

A hand of a higher plain type beats a lower one under every rule set. Only the truth agrees on all of those.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rounds.checking.diagnosis.affected import possible_types
from rounds.checking.inference.cards import Numbering, numberings
from rounds.checking.inference.fields import MOST_SEATS, quoted
from rounds.checking.inference.hand_table import HandTable
from rounds.checking.inference.joins import Column

# A wrong banker agrees with about three duels in four, and a wrong numbering with little over half.
LEAST_AGREEMENT = 0.9
MOST_AMOUNTS = 40
MOST_RESULTS = 4
# The type of a hand that may be special, or that has a joker.
UNSURE = -1


class Banker(NamedTuple):
    # The jq that is true for the banker's hand. Empty where the best hand takes from all the others.
    jq: str
    name: str
    rows: NDArray[np.bool_]
    needs: tuple[str, ...] = ()


class Result(NamedTuple):
    """A column, the other side of one, or the difference of two."""

    plus: Column | None
    minus: Column | None

    @property
    def amounts(self) -> NDArray[np.float64]:
        plus, minus = (0 if column is None else column.numbers for column in self)
        return np.round(plus - minus, 2)


@dataclass
class Outcomes:
    numbering: Numbering
    # Each row's plain type.
    types: NDArray[np.intp]
    banker: Banker
    # The likeliest come first.
    results: list[Result]
    # The share of so many duels whose winner is as the results say.
    agreement: float
    duels: int


def plain_types(table: HandTable, numbering: Numbering) -> NDArray[np.intp]:
    hands = (numbering.hand(cards) for cards in table.hands)
    found = (possible_types(hand) if hand else () for hand in hands)
    return np.array([types[0] if len(types) == 1 else UNSURE for types in found], dtype=np.intp)


def find_outcomes(table: HandTable) -> Outcomes | None:
    """The best reading, however poor. `is_convincing` says whether to believe it."""
    amounts = [
        column
        for column in table.columns
        if column.is_numeric and not column.per_round and column.distinct > 1
    ]
    amounts = sorted(amounts, key=lambda column: -min(column.distinct, MOST_SEATS + 1))[:MOST_AMOUNTS]
    results = [
        *(Result(column, None) for column in amounts),
        *(Result(*pair) for pair in combinations(amounts, 2)),
    ]
    if not results:
        return None
    signs = np.sign(np.nan_to_num([result.amounts for result in results])).astype(np.float32)
    bankers, best = list(_bankers(table)), None
    for numbering in numberings(filter(None, table.hands)):
        types = plain_types(table, numbering)
        for banker in (_best_hands(table, types), *bankers):
            expected = _expected_signs(table, types, banker)
            duels = np.abs(signs) @ np.abs(expected)
            # A result that is mostly zero says too little, so each missing duel counts as a toss.
            lean = (signs @ expected) / np.maximum(np.maximum(duels, 0.8 * np.abs(expected).sum()), 1)
            agreement = (1 + float(np.abs(lean).max())) / 2
            # A winner's flag agrees with every duel too, so a table without a banker wins a near tie.
            if best is None or agreement > best.agreement + (0 if best.banker.jq else 0.02):
                near = np.flatnonzero(np.abs(lean) >= np.abs(lean).max() - 0.04)
                shortlist = [results[at] if lean[at] > 0 else Result(*results[at][::-1]) for at in near]
                best = Outcomes(numbering, types, banker, shortlist, agreement, int(duels[near[0]]))
    if best:
        best.results = _likeliest(table, best.results)
    return best


def is_convincing(outcomes: Outcomes) -> bool:
    """Whether the agreement is high, and beyond what the best of a million guesses would reach by luck."""
    luck = outcomes.duels * 2 * (outcomes.agreement - 0.5) ** 2
    return outcomes.agreement >= LEAST_AGREEMENT and luck >= math.log(1e6)


def _bankers(table: HandTable) -> Iterator[Banker]:
    """Tests that are true once a round: flags, then pointers, then stand-ins such as a bet of zero."""
    own = [column for column in table.columns if not column.per_round]
    flags = [column for column in own if column.distinct <= 2]
    seen: set[bytes] = set()
    for banker in (*_flags(flags), *_pointers(table, own), *_flags(own)):
        if np.mean(table.total(banker.rows) == 1) >= 0.95 and banker.rows.tobytes() not in seen:
            seen.add(banker.rows.tobytes())
            yield banker


def _flags(columns: list[Column]) -> Iterator[Banker]:
    for column in columns:
        texts = np.array(column.texts)
        for text in (
            sorted(set(column.texts), reverse=True) if column.distinct <= MOST_SEATS else ("", "0", "-1")
        ):
            for sign, rows in (("==", texts == text), ("!=", texts != text)):
                yield Banker(f"({column.jq} | text) {sign} {quoted(text)}", column.name, rows, column.needs)


def _pointers(table: HandTable, own: list[Column]) -> Iterator[Banker]:
    keys = [column for column in own if table.once_a_round(column) >= 0.95]
    for pointer in (column for column in table.columns if column.per_round and column.distinct > 1):
        texts = np.array(pointer.texts)
        for key in keys:
            rows = (np.array(key.texts) == texts) & (texts != "")
            yield Banker(f"({key.jq} | text) == ({pointer.jq} | text)", pointer.name, rows, key.needs)
            for offset in (1, -1):
                jq = f"({key.jq} | number) {offset:+} == ({pointer.jq} | number)"
                yield Banker(jq, pointer.name, key.numbers + offset == pointer.numbers, key.needs)


def _best_hands(table: HandTable, types: NDArray[np.intp]) -> Banker:
    """The hand that is sure to be the best of its round, where there is one."""
    is_top = types == np.maximum.reduceat(types, table.firsts)[table.rounds]
    is_clear = (table.total(is_top) == 1) & (table.total(types == UNSURE) == 0)
    return Banker("", "", is_top & is_clear[table.rounds])


def centre_values(table: HandTable, banker: Banker, values: NDArray[np.generic]) -> NDArray[np.float64]:
    """For each row, the value that its round's banker or best hand has.

    NaN where there is no one such hand.
    """
    found = np.full(len(table.firsts), np.nan)
    found[table.rounds[banker.rows]] = values[banker.rows]
    found[table.total(banker.rows) != 1] = np.nan
    return found[table.rounds]


def _expected_signs(table: HandTable, types: NDArray[np.intp], banker: Banker) -> NDArray[np.float32]:
    """1 for a sure win, -1 for a sure loss, and otherwise 0."""
    theirs = centre_values(table, banker, types)
    signs = np.where((types >= 0) & (theirs >= 0), np.sign(types - np.nan_to_num(theirs)), 0)
    return (signs if banker.jq else signs + banker.rows).astype(np.float32)


def _likeliest(table: HandTable, results: list[Result]) -> list[Result]:
    """Of results with the right signs, those that sum to about zero and are richest in detail.

    A net result has more different sizes than the same before commission, and far more than a winner's flag.
    """
    plain = {id(plus or minus) for plus, minus in results if not (plus and minus)}
    results = [result for result in results if None in result or not plain & set(map(id, result))]

    def balanced(result: Result) -> float:
        total, wins = table.total(result.amounts), table.total(np.maximum(result.amounts, 0))
        return float(np.mean((total <= 0.02) & (total >= -0.25 * wins - 0.02)))

    shares = [balanced(result) for result in results]
    results = [result for result, share in zip(results, shares, strict=True) if share >= max(shares) - 0.15]
    return sorted(results, key=lambda result: -len(np.unique(np.abs(result.amounts))))[:MOST_RESULTS]
