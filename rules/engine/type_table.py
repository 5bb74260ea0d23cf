"""Which type a hand has. Only its ranks matter, and whether it is all one suit."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from rules.engine.cards import DECK
from rules.engine.hand_types import TYPES, HandType

ACE_HIGH_RUN = (1, 10, 11, 12, 13)

# Three bits count the cards of each rank, so the sum over a hand is the same in any order.
RANK_BITS = tuple(1 << 3 * (card.rank - 1) for card in DECK)


class TypeRules(NamedTuple):
    """The part of a rule set that decides a hand's type."""

    specials: tuple[HandType, ...]
    five_small_total: int
    five_small_card: int
    silver_tens: str
    gold_tens: bool
    ace_high_straight: bool


def type_of_ranks(ranks: Sequence[int], one_suit: bool, rules: TypeRules) -> HandType:
    """The definition of the hand types. `ranks` ascend, from ace 1 to king 13."""
    for special in reversed(rules.specials):
        if fits(special, ranks, one_suit, rules):
            return special
    points = [min(rank, 10) for rank in ranks]
    if any(sum(three) % 10 == 0 for three in combinations(points, 3)):
        return TYPES[sum(points) % 10 or 10]
    return HandType.NO_NIU


def fits(special: HandType, ranks: Sequence[int], one_suit: bool, rules: TypeRules) -> bool:
    lowest, second, middle, fourth, highest = ranks
    match special:
        case HandType.SILVER:
            return lowest == 10 and (second > 10 or rules.silver_tens == "any")
        case HandType.GOLD:
            return lowest >= (10 if rules.gold_tens else 11)
        case HandType.BOMB:
            return lowest == fourth or second == highest
        case HandType.FIVE_SMALL:
            points = [min(rank, 10) for rank in ranks]
            return sum(points) <= rules.five_small_total and points[-1] <= rules.five_small_card
        case HandType.STRAIGHT:
            in_a_row = len(set(ranks)) == 5 and highest - lowest == 4
            return in_a_row or (rules.ace_high_straight and tuple(ranks) == ACE_HIGH_RUN)
        case HandType.FLUSH:
            return one_suit
        case HandType.FULL_HOUSE:
            return lowest == second and fourth == highest and middle in (lowest, highest)
        case _:
            return one_suit and fits(HandType.STRAIGHT, ranks, one_suit, rules)


class TypeTable(dict[int, HandType]):
    """Types by a hand's summed `RANK_BITS`, negated for one suit; each is worked out when first met."""

    def __init__(self, rules: TypeRules) -> None:
        self.rules = rules

    def __missing__(self, key: int) -> HandType:
        ranks = [rank + 1 for rank in range(13) for _ in range(abs(key) >> 3 * rank & 7)]
        self[key] = type_of_ranks(ranks, key < 0, self.rules)
        return self[key]


# Rule sets that differ only in ties or payouts share the types already worked out.
type_table_for = lru_cache(maxsize=64)(TypeTable)


def rank_patterns(deck_size: int) -> Iterator[tuple[int, ...]]:
    """The ascending ranks of every hand there is, each once."""
    patterns = combinations_with_replacement(range(1, deck_size // 4 + 1), 5)
    return (ranks for ranks in patterns if ranks[0] != ranks[4])
