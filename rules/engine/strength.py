"""How strong a hand is among those of its type, and so which cards its wild jokers stand for."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations_with_replacement, product
from operator import itemgetter

from rules.engine.cards import ALL_CARDS, DECK, Card, Hand
from rules.engine.hand_types import HandType
from rules.engine.rule_set import RuleSet
from rules.engine.type_table import PLAIN_RANKS, type_as_replaced

HIGH_ACE = 14
# The places among the ranked cards whose ranks each tie rule compares, before the top card's suit.
# Sorted, the middle card always belongs to the three or four of a kind.
PLACES_COMPARED = {"high_card": (0,), "all_ranks": (0, 1, 2, 3, 4), "set_rank": (2,)}
_STRAIGHTS = (HandType.STRAIGHT, HandType.STRAIGHT_FLUSH)

Ranked = list[tuple[int, int, Card]]


def ranked(cards: Sequence[Card], hand_type: HandType, rules: RuleSet) -> Ranked:
    """(rank, suit, card) from the top down, as these rules value them in a hand of this type."""
    if hand_type in _STRAIGHTS:
        ace_is_high = max(cards).rank == 13
    elif rules.ace_high == "sets":
        ace_is_high = rules.ties[hand_type] == "set_rank"
    else:
        ace_is_high = rules.ace_high == "always"
    return sorted(itemgetter(*cards)(_values(ace_is_high, rules.suit_strengths)), reverse=True)


@cache
def _values(ace_is_high: bool, suits: tuple[int, ...]) -> Ranked:
    """Every card's, by its index. About one duel in eight is between equal types, and comes here."""
    ace = HIGH_ACE if ace_is_high else 1
    return [(card // 4 + 1 if card > 3 else ace, suits[card % 4], card) for card in ALL_CARDS]


@lru_cache(maxsize=4096)
def strongest_stand_ins(hand: Hand, hand_type: HandType, rules: RuleSet) -> tuple[Card, ...]:
    """What wild jokers stand for, ascending: of the cards that give the hand its type, the best in a tie."""
    plain = [card for card in hand if not card.is_joker]
    rule = rules.ties[hand_type]

    def strength(chosen: tuple[Card, ...]) -> tuple[object, ...]:
        cards = ranked([*plain, *chosen], hand_type, rules)
        ranks = [cards[place][0] for place in PLACES_COMPARED.get(rule, ())]
        top_suit = cards[0][1] if rule in ("high_card", "all_ranks") else 0
        # Where the tie rule does not care, a card that the hand lacks reads better than a copy.
        return ranks, top_suit, len({*plain, *chosen}), cards

    return tuple(sorted(max(_replacements(plain, len(hand) - len(plain), hand_type, rules), key=strength)))


def _replacements(
    plain: list[Card], jokers: int, hand_type: HandType, rules: RuleSet
) -> Iterator[tuple[Card, ...]]:
    ranks, suits = [card.rank for card in plain], {card % 4 for card in plain}
    for chosen in combinations_with_replacement(PLAIN_RANKS, jokers):
        mixed = type_as_replaced(ranks, chosen, False, rules.type_rules)
        suited = type_as_replaced(ranks, chosen, len(suits) == 1, rules.type_rules)
        if hand_type in (mixed, suited):
            for chosen_suits in product(range(4), repeat=jokers):
                if hand_type == (suited if suits.issuperset(chosen_suits) else mixed):
                    yield tuple(
                        DECK[(rank - 1) * 4 + suit] for rank, suit in zip(chosen, chosen_suits, strict=True)
                    )
