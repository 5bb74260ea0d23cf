"""An example of each hand type, under any rule set."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from rules.engine.cards import Hand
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
    """One hand of every kind, those with the fewest pairs first: they are the least distracting."""
    patterns = list(rank_patterns(deck_size))
    Random(8).shuffle(patterns)
    patterns.sort(key=lambda ranks: -len(set(ranks)))
    for turn, ranks in enumerate(patterns):
        yield Hand((rank - 1) * 4 + (turn + place) % 4 for place, rank in enumerate(ranks))
        if len(set(ranks)) == 5:
            yield Hand((rank - 1) * 4 + turn % 4 for rank in ranks)
