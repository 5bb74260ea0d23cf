"""Which type a hand has. Only its ranks matter, and whether its plain cards are all of one suit."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from rules.engine.cards import ALL_CARDS, JOKER_RANK
from rules.engine.hand_types import PLAIN_TYPES, SPECIAL_TYPES, TYPES, HandType

Ranks = tuple[int, ...]
ACE_HIGH_RUN = (1, 10, 11, 12, 13)
QUEEN_KING_ACE = (1, 12, 13)
PLAIN_RANKS = range(1, JOKER_RANK)

# Three bits count the cards of each rank, so the sum over a hand is the same in any order.
RANK_BITS = tuple(1 << 3 * (card.rank - 1) for card in ALL_CARDS)
JOKER_BIT = RANK_BITS[-1]


class TypeRules(NamedTuple):
    """The part of a rule set that decides a hand's type."""

    specials: tuple[HandType, ...]
    five_small_total: int
    five_small_card: int
    silver_tens: str
    gold_tens: bool
    ace_high_straight: bool
    extra_bases: tuple[str, ...] = ()
    jokers: str = "none"
    joker_specials: tuple[HandType, ...] = SPECIAL_TYPES
    specials_need_niu: tuple[HandType, ...] = ()


def type_of_ranks(ranks: Ranks, one_suit: bool, rules: TypeRules) -> HandType:
    """The definition of the hand types. `ranks` ascend, from ace 1 to king 13, with any jokers last."""
    if ranks[-1] == JOKER_RANK:
        return _type_with_jokers(ranks, one_suit, rules)
    for special in reversed(rules.specials):
        if fits(special, ranks, one_suit, rules) and _has_any_niu_needed(special, ranks, rules):
            return special
    return plain_type(ranks, rules.extra_bases)


def _has_any_niu_needed(special: HandType, ranks: Ranks, rules: TypeRules) -> bool:
    return special not in rules.specials_need_niu or plain_type(ranks, rules.extra_bases) != HandType.NO_NIU


@cache
def plain_type(ranks: Ranks, extra_bases: tuple[str, ...]) -> HandType:
    """The type apart from the specials: the best that two cards leave beside three that make a base."""
    total, best = points_of(ranks), 0
    for three in combinations(ranks, 3):
        if base_of(three, extra_bases):
            best = max(best, (total - points_of(three)) % 10 or 10)
            if not extra_bases:
                # Every multiple of ten leaves the same number.
                break
    return TYPES[best]


def base_of(three: Sequence[int], extra_bases: Sequence[str]) -> str | None:
    """`ten`, `triple` or `run`, if these ascending ranks make a niu's base. A joker here counts ten."""
    if points_of(three) % 10 == 0:
        return "ten"
    low, middle, high = three
    if high == JOKER_RANK:
        return None
    if "triple" in extra_bases and low == high:
        return "triple"
    if "run" in extra_bases and (low + 1 == middle == high - 1 or tuple(three) == QUEEN_KING_ACE):
        return "run"
    return None


def points_of(ranks: Sequence[int]) -> int:
    return sum([rank if rank < 10 else 10 for rank in ranks])


def _type_with_jokers(ranks: Ranks, one_suit: bool, rules: TypeRules) -> HandType:
    plain = [rank for rank in ranks if rank != JOKER_RANK]
    if rules.jokers == "wild":
        # A joker that takes the plain cards' suit can only do better than one that does not.
        choices = combinations_with_replacement(PLAIN_RANKS, len(ranks) - len(plain))
        types = {type_as_replaced(plain, chosen, one_suit, rules) for chosen in choices}
    else:
        # Its rank is above the king's, so `fits` takes it for a face.
        faces = {HandType.SILVER, HandType.GOLD}.intersection(rules.specials)
        types = {special for special in faces if fits(special, ranks, False, rules)}
        types |= {bomb for bomb in _plain_bomb(plain, rules) if _has_any_niu_needed(bomb, ranks, rules)}
        types.add(plain_type(ranks, rules.extra_bases))
    return _strongest(types, rules)


def type_as_replaced(
    plain: Sequence[int], chosen: Sequence[int], one_suit: bool, rules: TypeRules
) -> HandType:
    """The type of these plain ranks, where wild jokers stand for the `chosen` ranks."""
    key = sum([1 << 3 * (rank - 1) for rank in (*plain, *chosen)])
    replaced = _table_for_replaced(rules)[-key if one_suit else key]
    bomb = _plain_bomb(plain, rules)
    return _strongest({replaced, *bomb}, rules) if bomb else replaced


def _plain_bomb(plain: Sequence[int], rules: TypeRules) -> list[HandType]:
    """Four plain cards of a rank are a bomb, whatever a joker may do."""
    is_bomb = len(plain) == 4 and len(set(plain)) == 1 and HandType.BOMB in rules.specials
    return [HandType.BOMB] if is_bomb else []


def _strongest(types: set[HandType], rules: TypeRules) -> HandType:
    return max(types, key=(PLAIN_TYPES + rules.specials).index)


def fits(special: HandType, ranks: Ranks, one_suit: bool, rules: TypeRules) -> bool:
    lowest, second, middle, fourth, highest = ranks
    match special:
        case HandType.SILVER:
            return lowest == 10 and (second > 10 or rules.silver_tens == "any")
        case HandType.GOLD:
            return lowest >= (10 if rules.gold_tens else 11)
        case HandType.BOMB:
            return lowest == fourth or second == highest
        case HandType.FIVE_SMALL:
            return points_of(ranks) <= rules.five_small_total and min(highest, 10) <= rules.five_small_card
        case HandType.STRAIGHT:
            in_a_row = len(set(ranks)) == 5 and highest - lowest == 4
            return in_a_row or (rules.ace_high_straight and ranks == ACE_HIGH_RUN)
        case HandType.FLUSH:
            return one_suit
        case HandType.FULL_HOUSE:
            return lowest == second != fourth == highest and middle in (lowest, highest)
        case _:
            return one_suit and fits(HandType.STRAIGHT, ranks, one_suit, rules)


class TypeTable(dict[int, HandType]):
    """Types by a hand's summed `RANK_BITS`, negated for one suit; each is worked out when first met."""

    def __init__(self, rules: TypeRules) -> None:
        self.rules = rules

    def __missing__(self, key: int) -> HandType:
        ranks = tuple(rank + 1 for rank in range(JOKER_RANK) for _ in range(abs(key) >> 3 * rank & 7))
        self[key] = type_of_ranks(ranks, key < 0, self.rules)
        return self[key]


# Rule sets that differ only in ties or payouts share the types already worked out.
type_table_for = lru_cache(maxsize=64)(TypeTable)


@lru_cache(maxsize=64)
def _table_for_replaced(rules: TypeRules) -> TypeTable:
    allowed = tuple(special for special in rules.specials if special in rules.joker_specials)
    return type_table_for(rules._replace(specials=allowed))


def rank_patterns(deck_size: int) -> Iterator[Ranks]:
    """The ascending ranks of every hand there is, each once."""
    patterns = combinations_with_replacement(range(1, ALL_CARDS[deck_size - 1].rank + 1), 5)
    return (ranks for ranks in patterns if ranks[0] != ranks[4] and ranks[2] != JOKER_RANK)
