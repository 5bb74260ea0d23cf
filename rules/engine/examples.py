"""An example of each hand type, under any rule set."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from rules.engine.cards import JOKER_RANK, JOKERS, Hand
from rules.engine.classify import Classification, classify
from rules.engine.hand_types import HandType
from rules.engine.rule_set import RuleSet
from rules.engine.type_table import rank_patterns


@lru_cache(maxsize=64)
def example_hands(rules: RuleSet) -> dict[HandType, Classification]:
    """A type that cannot occur is missing: gold in 40 cards, or a special that a higher one covers."""
    examples: dict[HandType, Classification] = {}
    for hand in _hands(rules.deck_size):
        classification = classify(hand, rules)
        examples.setdefault(classification.type, classification)
        if len(examples) == len(rules.ladder):
            break
    return examples


def _hands(deck_size: int) -> Iterator[Hand]:
    """One hand of every kind, those with the fewest jokers and pairs first: they distract least."""
    patterns = list(rank_patterns(deck_size))
    Random(8).shuffle(patterns)
    patterns.sort(key=lambda ranks: (ranks.count(JOKER_RANK), -len(set(ranks))))
    for turn, ranks in enumerate(patterns):
        plain = [rank for rank in ranks if rank != JOKER_RANK]
        jokers = JOKERS[: len(ranks) - len(plain)]
        yield Hand([*((rank - 1) * 4 + (turn + place) % 4 for place, rank in enumerate(plain)), *jokers])
        if len(set(plain)) == len(plain):
            yield Hand([*((rank - 1) * 4 + turn % 4 for rank in plain), *jokers])
