"""Cards and hands. A card is its index, `(rank - 1) * 4 + suit`, and the two jokers are 52 and 53."""

from collections.abc import Iterable
from operator import index, itemgetter
from typing import Self, SupportsIndex

from rules.engine.errors import CardError
from rules.engine.messages import Message, quote

HAND_SIZE = 5
SUITS = "DCHS"
SUIT_SYMBOLS = "♦♣♥♠"
CHINESE_SUITS = ("方块", "梅花", "红桃", "黑桃")
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
TEXTS = (*(rank + suit for rank in RANKS for suit in SUITS), "SJ", "BJ")
FIRST_JOKER = 52
JOKER_RANK = 14
CHINESE_JOKERS = ("小王", "大王")


class Card(int):
    __slots__ = ()

    @property
    def is_joker(self) -> bool:
        return self >= FIRST_JOKER

    @property
    def rank(self) -> int:
        """Ace 1 to king 13, and `JOKER_RANK` for a joker."""
        return self // 4 + 1

    @property
    def suit(self) -> str:
        """Empty for a joker."""
        return "" if self.is_joker else SUITS[self % 4]

    @property
    def points(self) -> int:
        return min(self.rank, 10)

    @property
    def rank_name(self) -> str:
        return TEXTS[self] if self.is_joker else RANKS[self // 4]

    @property
    def suit_symbol(self) -> str:
        return "" if self.is_joker else SUIT_SYMBOLS[self % 4]

    @property
    def symbol(self) -> str:
        return self.suit_symbol + self.rank_name

    @property
    def chinese(self) -> str:
        if self.is_joker:
            return CHINESE_JOKERS[self - FIRST_JOKER]
        return CHINESE_SUITS[self % 4] + ("1" if self.rank == 1 else self.rank_name)

    def __str__(self) -> str:
        return TEXTS[self]

    def __repr__(self) -> str:
        return f"<Card {self}>"


# Every card, by index. A rule set's deck is the first `deck_size` of them.
ALL_CARDS = tuple(Card(number) for number in range(len(TEXTS)))
DECK, JOKERS = ALL_CARDS[:FIRST_JOKER], ALL_CARDS[FIRST_JOKER:]
SMALL_JOKER, BIG_JOKER = JOKERS
BY_TEXT = dict(zip(TEXTS, ALL_CARDS, strict=True))
_BY_INDEX: dict[int, Card] = dict(enumerate(ALL_CARDS))


def five_cards(cards: Iterable[SupportsIndex]) -> tuple[Card, ...]:
    """The cards at five different indexes."""
    try:
        given = tuple(cards)
        if len(given) == HAND_SIZE:
            # Spelled out, because this is most of the time that `classify` takes.
            a, b, c, d, e = given
            a, b, c, d, e = index(a), index(b), index(c), index(d), index(e)
            if len({a, b, c, d, e}) == HAND_SIZE:
                return _BY_INDEX[a], _BY_INDEX[b], _BY_INDEX[c], _BY_INDEX[d], _BY_INDEX[e]
        hand = [_BY_INDEX[index(card)] for card in given]
    except (KeyError, TypeError):
        message = Message("%(cards)s are not card indexes from 0 to 53.", cards=quote(cards))
        raise CardError("bad_card", message) from None
    text = quote(" ".join(map(str, hand)))
    if len(hand) != HAND_SIZE:
        message = Message("A hand has five cards, but %(cards)s has %(count)s.", cards=text, count=len(hand))
        raise CardError("card_count", message)
    twice = next(card for card in hand if hand.count(card) > 1)
    raise CardError("duplicate_card", Message("%(card)s is twice in %(cards)s.", card=str(twice), cards=text))


class Hand(tuple[Card, ...]):
    """Five different cards, in the order they were dealt."""

    __slots__ = ()

    def __new__(cls, cards: Iterable[SupportsIndex]) -> Self:
        return tuple.__new__(cls, five_cards(cards))

    @classmethod
    def from_canonical(cls, text: str) -> Self | None:
        """The hand that `str()` writes as exactly this text, if there is one."""
        try:
            a, b, c, d, e = text.split(" ")
            cards = BY_TEXT[a], BY_TEXT[b], BY_TEXT[c], BY_TEXT[d], BY_TEXT[e]
        except (KeyError, ValueError):
            return None
        return tuple.__new__(cls, cards) if len(set(cards)) == HAND_SIZE else None

    @property
    def chinese(self) -> str:
        """The classic Chinese form: suit then rank, ascending, unseparated."""
        return "".join(card.chinese for card in sorted(self))

    def __str__(self) -> str:
        return " ".join(itemgetter(*self)(TEXTS)) if self else ""

    def __repr__(self) -> str:
        return f"<Hand {self}>"
