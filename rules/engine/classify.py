from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple, SupportsIndex

from rules.engine.cards import Card, Hand, five_cards
from rules.engine.errors import CardError
from rules.engine.hand_types import HandType
from rules.engine.messages import Message
from rules.engine.notation import parse_hand
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.type_table import RANK_BITS

# A hand, its text, or five card indexes.
Cards = Hand | str | Iterable[SupportsIndex]
# A constructor written in Python would take as long as the look-up itself.
_new = tuple.__new__


class Classification(NamedTuple):
    hand: Hand
    type: HandType

    @property
    def ten(self) -> tuple[Card, ...]:
        """The three cards that total a multiple of ten. Empty for no niu and for the special types."""
        if not HandType.NIU_1 <= self.type <= HandType.NIU_NIU:
            return ()
        threes = combinations(sorted(self.hand, reverse=True), 3)
        return next(three for three in threes if sum(card.points for card in three) % 10 == 0)

    @property
    def rest(self) -> tuple[Card, ...]:
        """The cards outside `ten`, highest first."""
        return tuple(sorted(set(self.hand) - set(self.ten), reverse=True))


def classify(hand: Cards, rules: RuleSet = CLASSIC) -> Classification:
    if not isinstance(hand, Hand):
        hand = parse_hand(hand) if isinstance(hand, str) else _new(Hand, five_cards(hand))
    return _new(Classification, (hand, type_of(hand, rules)))


def type_of(hand: Hand, rules: RuleSet) -> HandType:
    if rules.deck_size < 52:
        check_deck(hand, rules)
    a, b, c, d, e = hand
    key = RANK_BITS[a] + RANK_BITS[b] + RANK_BITS[c] + RANK_BITS[d] + RANK_BITS[e]
    return rules.type_table[-key if a % 4 == b % 4 == c % 4 == d % 4 == e % 4 else key]


def check_deck(hand: Hand, rules: RuleSet) -> None:
    if max(hand) >= rules.deck_size:
        message = Message("%(card)s is not in the 40-card deck that these rules use.", card=str(max(hand)))
        raise CardError("bad_card", message)
