"""Looks for the signs of a rigged deal. NumPy is slow to load, so import this only when needed.

With marks c and strengths x, both less their means within a group of n rows, the sums over all groups of
S = Σ c·x and V = Σ c² · Σ x² / (n − 1) make S / √V a standard normal under a fair deal, whatever the rules.
"""

from collections.abc import Collection
from heapq import nlargest

import numpy as np

from rounds.checking.fairness.between_rounds import BetweenRounds
from rounds.checking.fairness.blocks import Array, Block, Past, blocks_of, less_mean, widened
from rounds.checking.fairness.marks import MARKS, Mark, Marked
from rounds.checking.fairness.repeats import Repeats
from rounds.checking.fairness.significance import normal_tail
from rounds.checking.fairness.trail import Trail
from rounds.checking.fairness.verdict import (
    LEAST_HANDS,
    LEAST_ROUNDS,
    LEVEL,
    ROUNDS_CITED,
    Bar,
    Cited,
    Search,
    Sign,
)
from rules.engine.messages import Message, quote


def search(trail: Trail, *, skipped: int = 0, only: Collection[str] | None = None) -> Search:
    """One pass over the trail, and a second to describe any sign. `only` are the players who may be named."""
    past, repeats, between, rounds = Past(), Repeats(), BetweenRounds(trail), 0
    tests = [_Test(mark) for mark in MARKS]
    for block in blocks_of(trail, past):
        rounds += len(block.rounds)
        repeats.add(block)
        between.add(block)
        for test in tests:
            test.add(block)
    names = list(past.numbers)
    questions = between.questions(names, skipped)
    if rounds < LEAST_ROUNDS:
        return Search(rounds, {}, [], questions)

    # A sign is as strong as its strongest mark and suspect, after allowing for how many were tried.
    tried: dict[str, list[tuple[float, int, _Test]]] = {}
    for test in tests:
        for suspect, p_value in test.p_values().items():
            if not suspect or only is None or names[suspect] in only:
                tried.setdefault(test.mark.sign, []).append((p_value, suspect, test))
    p_values, portraits = {}, []
    for sign, found in tried.items():
        found.sort(key=lambda each: each[0])
        p_value, suspect, test = found[0]
        p_values[sign] = min(1, p_value * len(found))
        if p_values[sign] < LEVEL:
            named = {
                names[who]: p * len(found) for p, who, _test in found[::-1] if who and p * len(found) < LEVEL
            }
            portraits.append(_Portrait(test.mark, suspect, p_values[sign], named))
    for block in blocks_of(trail, Past()) if portraits else ():
        for portrait in portraits:
            portrait.add(block)
    signs = [portrait.sign(names) for portrait in portraits]
    if repeats.by_chance:
        signs.append(repeats.sign())
        p_values["repeated_deals"] = signs[-1].p_value
    saw_the_house = bool(tests[0].p_values())
    return Search(rounds, p_values, signs, questions, saw_the_house)


def _terms(rows: Marked) -> tuple[Array, Array]:
    """Each row's part of S, and of V."""
    mark, strength = less_mean(rows.mark, rows.group), less_mean(rows.strength, rows.group)
    spread = np.bincount(rows.group, strength**2) / np.maximum(np.bincount(rows.group) - 1, 1)
    return mark * strength, mark**2 * spread[rows.group]


class _Test:
    def __init__(self, mark: Mark) -> None:
        self.mark = mark
        # For each suspect: S, V, the rounds that tell anything, and how many of their rows are a robot's.
        self._sums = np.zeros((4, 1))

    def add(self, block: Block) -> None:
        rows, size = self.mark.rows(block), len(block.past.numbers)
        products, variances = _terms(rows)
        telling = np.unique((block.round[rows.seat] * size + rows.suspect)[variances > 0]) % size
        self._sums = widened(self._sums, size) + np.array(
            [
                np.bincount(rows.suspect, products, size),
                np.bincount(rows.suspect, variances, size),
                np.bincount(telling, minlength=size),
                np.bincount(rows.suspect, block.robot[rows.seat], size),
            ]
        )

    def p_values(self) -> dict[int, float]:
        suspects = np.flatnonzero(self._sums[2] >= LEAST_HANDS)
        products, variances, _rounds, as_robot = self._sums[:, suspects]
        # What most people manage is nobody's secret. They go by something that the log lacks, like a bid.
        leanings = np.sort((products / variances)[as_robot == 0])
        usual = max(leanings[(len(leanings) - 1) // 2], 0) if len(leanings) > 1 else 0
        scores = (products - usual * variances) / np.sqrt(variances)
        return dict(zip(suspects.tolist(), map(normal_tail, scores), strict=True))


class _Portrait:
    """Gathers what a reader is shown of a sign: its two sides, the points, and the rounds that weigh most."""

    def __init__(self, mark: Mark, suspect: int, p_value: float, named: dict[str, float]) -> None:
        self._mark, self._suspect, self._p_value, self._named = mark, suspect, p_value, named
        self._rows, self._better, self._points = np.zeros(2), np.zeros(2), 0.0
        self._heaviest: list[tuple[float, Cited]] = []

    def add(self, block: Block) -> None:
        rows = self._mark.rows(block)
        products, _variances = _terms(rows)
        varies = np.bincount(rows.group, np.abs(less_mean(rows.mark, rows.group)))[rows.group] > 0
        counts, first = varies & (rows.suspect == self._suspect), -1 if self._mark.first_pays else 1
        sides = [counts & (np.sign(rows.mark) == side) for side in (first, -first)]
        self._rows += [side.sum() for side in sides]
        self._better += [rows.better[side].sum() for side in sides]
        self._points += first * rows.result[sides[0]].sum()
        weights = np.bincount(block.round[rows.seat], products * counts, len(block.rounds))
        for at in np.argsort(-weights, kind="stable")[:ROUNDS_CITED]:
            self._heaviest.append((weights[at], Cited(block.rounds[at].ref, block.rounds[at].round_id)))

    def sign(self, names: list[str]) -> Sign:
        # A side with no hands is shown as a fair deal would have it.
        shares = np.divide(self._better, self._rows, out=np.full(2, 0.5), where=self._rows > 0).tolist()
        # In a long log a gap of one in a hundred is already beyond chance.
        places = int(abs(shares[0] - shares[1]) < 0.03)
        first, second = (
            Bar(side, f"{share:.{places}%}", share)
            for side, share in zip(self._mark.sides, shares, strict=True)
        )
        text = Message(
            self._mark.sentence.template,
            first=first.figure,
            second=second.figure,
            player=quote(names[self._suspect]),
        )
        rounds = [cited for _weight, cited in nlargest(ROUNDS_CITED, self._heaviest)]
        points = max(int(self._points), 0)
        return Sign(self._mark.sign, self._p_value, text, (first, second), points, rounds, self._named)
