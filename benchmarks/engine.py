"""Classifying hands, one at a time and in batches, and counting exact odds."""

from random import Random

import numpy as np

from benchmarks.figure import Figure, median_seconds
from benchmarks.random_play import random_rules
from rules import Hand, RuleSet, batch, classify
from rules.engine.odds import count_odds

HANDS = 200_000
BATCH_REPEATS = 10


def measure(baseline: dict[str, float]) -> list[Figure]:
    random = Random(1)
    indexes = [random.sample(range(52), 5) for _ in range(HANDS)]
    hands = [Hand(cards) for cards in indexes]
    array = np.tile(np.array(indexes, np.int64), (BATCH_REPEATS, 1))
    with_jokers = np.tile(np.array([random.sample(range(54), 5) for _ in range(HANDS)]), (BATCH_REPEATS, 1))
    # Flushes count under these rules, which is the slower case.
    wild = RuleSet.from_options({"base": "crazy", "jokers": "wild"})

    def against_plain(work: str, count: int, seconds: float, at_least: float) -> Figure:
        rate, plain = count / seconds, baseline["plain_hands"]
        return Figure(
            work, rate / plain, "× plain_hands", f"{rate:,.0f} against {plain:,.0f} hands/s", at_least
        )

    # Every special, so that suits count too, and new rules each time, so that nothing is cached.
    specials = ["straight", "silver", "gold", "flush", "full_house", "bomb", "five_small", "straight_flush"]
    odds = median_seconds(lambda: count_odds(random_rules(random, deck="full", specials=specials)))
    return [
        against_plain(
            "batch.classify, shuffled hands", len(array), median_seconds(lambda: batch.classify(array)), 150
        ),
        against_plain(
            "batch.classify, wild jokers",
            len(with_jokers),
            median_seconds(lambda: batch.classify(with_jokers, wild)),
            100,
        ),
        against_plain(
            "classify, parsed hands",
            HANDS,
            median_seconds(lambda: [classify(hand).type for hand in hands]),
            1,
        ),
        against_plain(
            "classify, lists of card indexes",
            HANDS,
            median_seconds(lambda: [classify(cards).type for cards in indexes]),
            1,
        ),
        Figure("exact odds for a new rule set", odds, "s", "52 cards, all 19 types", at_most=15),
    ]
