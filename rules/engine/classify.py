"""A hand's type, the cards that make it, and how strong it is among the hands of that type."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, combinations_with_replacement, product
from operator import itemgetter
from typing import NamedTuple, SupportsIndex

from rules.engine.cards import ALL_CARDS, DECK, FIRST_JOKER, Card, Hand, five_cards
from rules.engine.errors import CardError
from rules.engine.hand_types import HandType
from rules.engine.messages import Message
from rules.engine.notation import parse_hand
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.type_table import JOKER_BIT, PLAIN_RANKS, RANK_BITS, base_of, points_of, type_as_replaced

# A hand, its text, or five card indexes.
Cards = Hand | str | Iterable[SupportsIndex]
# A constructor written in Python would take as long as the look-up itself.
_new = tuple.__new__
HIGH_ACE = 14
# The places among the ranked cards whose ranks each tie rule compares, before the top card's suit.
# Sorted, the middle card always belongs to the three or four of a kind.
PLACES_COMPARED = {"high_card": (0,), "all_ranks": (0, 1, 2, 3, 4), "set_rank": (2,)}
_STRAIGHTS = (HandType.STRAIGHT, HandType.STRAIGHT_FLUSH)

Ranked = list[tuple[int, int, Card]]


class _HandAndType(NamedTuple):
    hand: Hand
    type: HandType


class Classification(_HandAndType):
    """It is the pair of hand and type, because callers unpack it."""

    # Set only where the split depends on them, which takes wild jokers or extra bases.
    rules = CLASSIC

    @property
    def ten(self) -> tuple[Card, ...]:
        """The three cards that make the niu's base. Empty for no niu and for the special types."""
        return self._split()[0]

    @property
    def base(self) -> str | None:
        """Why those three count: `ten`, or under `extra_bases` also `triple` or `run`."""
        return self._split()[1]

    @property
    def rest(self) -> tuple[Card, ...]:
        """The cards outside `ten`, highest first."""
        return tuple(sorted(set(self.hand) - set(self.ten), reverse=True))

    @property
    def stand_ins(self) -> dict[Card, Card]:
        """The card that each wild joker stands for."""
        jokers = sorted(card for card in self.hand if card.is_joker)
        if not jokers or self.rules.jokers != "wild":
            return {}
        return dict(zip(jokers, strongest_stand_ins(self.hand, self.type, self.rules), strict=True))

    def as_played(self, cards: Iterable[Card]) -> list[Card]:
        """These cards of the hand, with each wild joker replaced by the card that it stands for."""
        stand_ins = self.stand_ins
        return [stand_ins.get(card, card) for card in cards]

    def _split(self) -> tuple[tuple[Card, ...], str | None]:
        if not HandType.NIU_1 <= self.type <= HandType.NIU_NIU:
            return (), None
        cards = sorted(self.hand, reverse=True)
        ranks = {card: played.rank for card, played in zip(cards, self.as_played(cards), strict=True)}
        total = points_of(list(ranks.values()))
        # A multiple of ten is shown wherever it does as well as an extra base.
        for extra_bases in ((), self.rules.extra_bases):
            for three in combinations(cards, 3):
                its_ranks = sorted([ranks[card] for card in three])
                base = base_of(its_ranks, extra_bases)
                if base and (total - points_of(its_ranks) - self.type) % 10 == 0:
                    return three, base
        raise ValueError(f"{self.hand} is no {self.type.key}.")


def classify(hand: Cards, rules: RuleSet = CLASSIC) -> Classification:
    if not isinstance(hand, Hand):
        hand = parse_hand(hand) if isinstance(hand, str) else _new(Hand, five_cards(hand))
    classification = _new(Classification, (hand, type_of(hand, rules)))
    if rules.shapes_splits:
        classification.rules = rules
    return classification


def type_of(hand: Hand, rules: RuleSet) -> HandType:
    a, b, c, d, e = hand
    key = RANK_BITS[a] + RANK_BITS[b] + RANK_BITS[c] + RANK_BITS[d] + RANK_BITS[e]
    if key >= JOKER_BIT or rules.deck_size < FIRST_JOKER:
        check_deck(hand, rules)
        one_suit = len({card % 4 for card in hand if card < FIRST_JOKER}) == 1
        return rules.type_table[-key if one_suit else key]
    return rules.type_table[-key if a % 4 == b % 4 == c % 4 == d % 4 == e % 4 else key]


def check_deck(hand: Hand, rules: RuleSet) -> Hand:
    if (highest := max(hand)) >= rules.deck_size:
        raise not_in_deck(highest)
    return hand


def not_in_deck(card: Card) -> CardError:
    if card.is_joker:
        names = {"card": str(card), "chinese": card.chinese}
        message = Message("%(card)s (%(chinese)s) is a joker, and these rules have none.", **names)
        return CardError("unsupported", message)
    message = Message("%(card)s is not in the 40-card deck that these rules use.", card=str(card))
    return CardError("bad_card", message)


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
                    yield tuple(DECK[(rank - 1) * 4 + chosen_suits[at]] for at, rank in enumerate(chosen))
