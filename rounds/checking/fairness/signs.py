"""Looks for the signs of a rigged deal. NumPy is slow to load, so import this only when needed.

With marks c and strengths x, both less their means within a group of n rows, the sums over all groups of
S = Σ c·x and V = Σ c² · Σ x² / (n − 1) make S / √V a standard normal under a fair deal, whatever the rules.
"""

from collections import defaultdict
from collections.abc import Collection
from heapq import nlargest
from operator import itemgetter

import numpy as np

from rounds.checking.fairness.between_rounds import BetweenRounds
from rounds.checking.fairness.blocks import Array, Block, Past, blocks_of, less_mean, widened
from rounds.checking.fairness.counts import LEAST_HANDS
from rounds.checking.fairness.marks import MARKS, Mark, Marked
from rounds.checking.fairness.repeats import Repeats
from rounds.checking.fairness.tails import normal_tail
from rounds.checking.fairness.trail import Trail
from rounds.checking.fairness.verdict import LEAST_ROUNDS, LEVEL, ROUNDS_CITED, Bar, Cited, Search, Sign
from rules.engine.messages import Message, quote


def search(trail: Trail, *, skipped: int = 0, only: Collection[str] | None = None) -> Search:
    """One pass over the trail, and another to describe a sign. `only` are the players who may be named."""
    past, repeats, between, rounds = Past(), Repeats(), BetweenRounds(trail), 0
    sums = {mark: np.zeros((4, 1)) for mark in MARKS}
    for block in blocks_of(trail, past):
        rounds += len(block.rounds)
        repeats.add(block)
        between.add(block)
        sums = {mark: widened(sums[mark], len(past.numbers)) + _sums_of(mark, block) for mark in MARKS}
    names = list(past.numbers)
    questions = between.questions(names, skipped)
    if rounds < LEAST_ROUNDS:
        return Search(rounds, {}, [], questions)

    # A sign is as strong as its strongest mark and suspect, after allowing for how many were tried.
    tried: dict[str, list[tuple[float, int, Mark]]] = defaultdict(list)
    for mark in MARKS:
        for suspect, p_value in _p_values(sums[mark]).items():
            if not suspect or only is None or names[suspect] in only:
                tried[mark.sign].append((p_value, suspect, mark))
    p_values, signs = {}, []
    for sign, found in tried.items():
        found = sorted(((p * len(found), who, mark) for p, who, mark in found), key=itemgetter(0))
        p_value, suspect, mark = found[0]
        p_values[sign] = min(1, p_value)
        if p_value < LEVEL:
            named = {names[who]: p for p, who, _mark in found[::-1] if who and p < LEVEL}
            signs.append(_describe(trail, mark, suspect, p_value, named))
    if repeats.by_chance:
        signs.append(repeats.sign())
        p_values["repeated_deals"] = signs[-1].p_value
    return Search(rounds, p_values, signs, questions, saw_the_house=bool(_p_values(sums[MARKS[0]])))


def _terms(rows: Marked) -> tuple[Array, Array]:
    """Each row's part of S, and of V."""
    mark, strength = less_mean(rows.mark, rows.group), less_mean(rows.strength, rows.group)
    spread = np.bincount(rows.group, strength**2) / np.maximum(np.bincount(rows.group) - 1, 1)
    return mark * strength, mark**2 * spread[rows.group]


def _sums_of(mark: Mark, block: Block) -> Array:
    """For each suspect: S, V, how many of their rows are a robot's, and the rounds that tell anything."""
    rows, size = mark.rows(block), len(block.past.numbers)
    products, variances = _terms(rows)
    sums = [np.bincount(rows.suspect, part, size) for part in (products, variances, block.robot[rows.seat])]
    telling = np.unique((block.round[rows.seat] * size + rows.suspect)[variances > 0]) % size
    return np.array([*sums, np.bincount(telling, minlength=size)])


def _p_values(sums: Array) -> dict[int, float]:
    suspects = np.flatnonzero(sums[-1] >= LEAST_HANDS)
    products, variances, as_robot, _rounds = sums[:, suspects]
    # What most people manage is nobody's secret. They go by something that the log lacks, like a bid.
    leanings = np.sort((products / variances)[as_robot == 0])
    usual = max(leanings[(len(leanings) - 1) // 2], 0) if len(leanings) > 1 else 0
    scores = (products - usual * variances) / np.sqrt(variances)
    return dict(zip(suspects.tolist(), map(normal_tail, scores), strict=True))


def _describe(trail: Trail, mark: Mark, suspect: int, p_value: float, named: dict[str, float]) -> Sign:
    """Gathers what a reader is shown of a sign: its two sides, the points, and the rounds that weigh most."""
    past, sums, heaviest, lean = Past(), np.zeros((2, 3)), [], -1 if mark.first_pays else 1
    for block in blocks_of(trail, past):
        rows = mark.rows(block)
        varies = np.bincount(rows.group, np.abs(less_mean(rows.mark, rows.group)))[rows.group] > 0
        counts = varies & (rows.suspect == suspect)
        sides = (counts & (np.sign(rows.mark) == side) for side in (lean, -lean))
        sums += [(side.sum(), rows.better[side].sum(), rows.result[side].sum()) for side in sides]
        weights = np.bincount(block.round[rows.seat], _terms(rows)[0] * counts, len(block.rounds))
        for at in np.argsort(-weights, kind="stable")[:ROUNDS_CITED]:
            heaviest.append((weights[at], Cited(block.rounds[at].ref, block.rounds[at].round_id)))
    # A side with no hands is shown as a fair deal would have it.
    shares = [better / hands if hands else 0.5 for hands, better, _result in sums.tolist()]
    # In a long log a gap of one in a hundred is already beyond chance.
    places = int(abs(shares[0] - shares[1]) < 0.03)
    first, second = map(Bar, mark.sides, [f"{share:.{places}%}" for share in shares], shares)
    player = quote(list(past.numbers)[suspect])
    text = Message(mark.sentence.template, first=first.figure, second=second.figure, player=player)
    rounds = [cited for _weight, cited in nlargest(ROUNDS_CITED, heaviest)]
    return Sign(mark.sign, p_value, text, (first, second), max(int(lean * sums[0, 2]), 0), rounds, named)
