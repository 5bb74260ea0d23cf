"""Reads a hand in any notation that people and servers write."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from rules.engine.card_codes import SCHEMES, SEPARATORS, CardCodes, CardTable, Code, read_card_codes
from rules.engine.cards import DECK, HAND_SIZE, JOKERS, RANKS, Card, Hand
from rules.engine.errors import AmbiguousError, CardError
from rules.engine.messages import Message, listing, quote

LONGEST_TEXT = 300

_NAMES_BY_SUIT = (
    "D ♦ ♢ 方块 方塊 方片",
    "C ♣ ♧ 梅花 草花",
    "H ♥ ♡ 红桃 紅桃 红心 紅心",
    "S ♠ ♤ 黑桃",
)
SUIT_NAMES = {name: suit for suit, names in enumerate(_NAMES_BY_SUIT) for name in names.split()}
RANK_NAMES = {name: rank for rank, name in enumerate(RANKS)} | {"1": 0, "T": 9}
_SUIT = f"(?P<suit>{'|'.join(SUIT_NAMES)})"
# All the digits, so that 10 is never an ace and 11 is never two.
_RANK = "(?P<rank>[0-9]+|[AJQKT])"
_RANK_FIRST, _SUIT_FIRST = re.compile(_RANK + _SUIT), re.compile(_SUIT + _RANK)
_ANY_RANK_WORD = "ACE|TWO|THREE|FOUR|FIVE|SIX|SEVEN|EIGHT|NINE|TEN|JACK|QUEEN|KING"
_RANK_WORDS = dict(zip(_ANY_RANK_WORD.split("|"), RANKS, strict=True))
_RANK_WORD = f"(?P<rank>{_ANY_RANK_WORD}|[0-9]+|[AJQKT])"
_SUIT_WORD = "(?P<suit>DIAMOND|CLUB|HEART|SPADE)S?"
# As in “ace of spades” and “spades_ace”.
_RANK_WORD_FIRST = re.compile(rf"\b{_RANK_WORD}[-_. ]?(?:OF[-_ ]?)?{_SUIT_WORD}\b")
_SUIT_WORD_FIRST = re.compile(rf"\b{_SUIT_WORD}[-_. ]?{_RANK_WORD}\b")
_ANY_SUIT_WORD = re.compile(_SUIT_WORD)
_GAP_AFTER_CHINESE_SUIT = re.compile(r"(?<=[块塊片花桃心]) (?=[0-9AJQKT])")
_EMOJI_SELECTORS = dict.fromkeys([0xFE0E, 0xFE0F])
_NUMBER = re.compile("-?[0-9]+|0X[0-9A-F]+")
_PACKED = re.compile("(?:0X)?([0-9A-F]{10})")
# Clubs and diamonds, written without spaces, can look like hex.
_ALL_NAMED = re.compile("((10|[1-9A])[CD])+|([CD](10|[1-9A]))+")
JOKER_NAMES = dict(zip(("SJ", "BJ", "小王", "大王", "小鬼", "大鬼"), JOKERS * 3, strict=True))
_JOKER = re.compile("|".join(JOKER_NAMES))
_LEADING_JOKERS = re.compile(f"(?:(?:{_JOKER.pattern}) ?)*")
_EITHER_JOKER = re.compile("JOKER|(?<![大小])[王鬼]|[🃏🂿🃟]")


def parse_hand(cards: object, codes: object = None) -> Hand:
    """Five cards from one string or a list. Numbers are read only under the scheme named by `codes`."""
    if isinstance(cards, Hand):
        return cards
    scheme = None if codes is None else read_card_codes(codes)
    if hand := _looked_up(cards, scheme):
        return hand
    if isinstance(cards, list | tuple) and set(map(type, cards)) == {Card}:
        return Hand(cards)
    text = _plain_text(cards)
    # A table may have any words for its jokers.
    if not isinstance(scheme, CardTable) and (joker := _EITHER_JOKER.search(text)):
        message = Message(
            "%(card)s does not say which joker it is. "
            "Write SJ or 小王 for the small one, BJ or 大王 for the big.",
            card=quote(joker[0]),
        )
        raise CardError("unsupported", message)
    if scheme is not None:
        # Ten digits without a letter are hex only in a scheme that gives each suit sixteen numbers.
        if (packed := _PACKED.fullmatch(text)) and (scheme.suit_step == 16 or not text.isdigit()):
            text = " ".join(f"0X{byte:02X}" for byte in bytes.fromhex(packed[1]))
        return Hand([_numbered(word, scheme) for word in text.split()])
    if suit := _ANY_SUIT_WORD.search(text):
        order = _RANK_WORD_FIRST if _RANK_WORD_FIRST.search(text[: suit.end()]) else _SUIT_WORD_FIRST
        text = order.sub(lambda card: _RANK_WORDS.get(card["rank"], card["rank"]) + card["suit"][0], text)
    if text and not _RANK_FIRST.match(text):
        text = _GAP_AFTER_CHINESE_SUIT.sub("", text)
    return Hand(_named(text.split()))


def _looked_up(cards: object, scheme: CardCodes | None) -> Hand | None:
    """The hand, if it is five different words that each spell a card. Nearly every hand of a log is."""
    if isinstance(cards, str):
        words = cards.replace(",", " ").split()
    elif isinstance(cards, list) and set(map(type, cards)) <= {str, int}:
        words = cards
    else:
        return None
    for known in _spellings(scheme):
        try:
            a, b, c, d, e = words
            hand = known[a], known[b], known[c], known[d], known[e]
        except (KeyError, ValueError):
            continue
        return tuple.__new__(Hand, hand) if len(set(hand)) == HAND_SIZE else None
    return None


@lru_cache(maxsize=64)
def _spellings(scheme: CardCodes | None) -> list[dict[Code, Card]]:
    """The cards by their words. Without a scheme there is a table for each order, as a hand keeps to one."""
    if scheme is not None:
        return [scheme.cards | {str(code): card for code, card in scheme.cards.items()}]
    cards = [
        (rank, suit, DECK[RANK_NAMES[rank] * 4 + SUIT_NAMES[name]])
        for rank, name in product(RANK_NAMES, SUIT_NAMES)
        for suit in (name, name.lower())
    ]
    rank_first: dict[Code, Card] = {rank + suit: card for rank, suit, card in cards}
    return [rank_first | {**JOKER_NAMES}, {suit + rank: card for rank, suit, card in cards}]


def _plain_text(cards: object) -> str:
    if isinstance(cards, list | tuple) and all(
        isinstance(card, str | Card) or (type(card) is int and abs(card) < 10**12) for card in cards
    ):
        cards = " ".join(map(str, cards))
    if not isinstance(cards, str):
        raise _bad(
            Message("Cards are a text or a list of texts or numbers, not %(cards)s.", cards=quote(cards))
        )
    if len(cards) > LONGEST_TEXT:
        raise _bad(Message("%(cards)s is too long to be a hand.", cards=quote(cards)))
    text = unicodedata.normalize("NFKC", cards).translate(_EMOJI_SELECTORS).upper()
    return SEPARATORS.sub(" ", text).strip()


def _numbered(word: str, scheme: CardCodes) -> Card:
    if word in scheme.cards:
        return scheme.cards[word]
    if word in JOKER_NAMES:
        return JOKER_NAMES[word]
    is_number = _NUMBER.fullmatch(word)
    if not is_number and not isinstance(scheme, CardTable):
        raise _bad(
            Message("With a card scheme every card is a number, and %(card)s is not.", card=quote(word))
        )
    card = scheme.cards.get(int(word, 16 if word.startswith("0X") else 10)) if is_number else None
    if card is None:
        raise _bad(Message("%(card)s is no card in this card scheme.", card=quote(word)))
    return card


def _named(words: Sequence[str]) -> list[Card]:
    is_packed = len(words) == 1 and _PACKED.fullmatch(words[0]) and not _ALL_NAMED.fullmatch(words[0])
    if is_packed or (words and all(_NUMBER.fullmatch(word) for word in words)):
        message = Message(
            "%(cards)s has no suits. If these are a server's card numbers, name their scheme: %(schemes)s.",
            cards=quote(" ".join(words)),
            schemes=listing(SCHEMES),
        )
        raise AmbiguousError("bad_card", message, "card_codes")
    # The other cards say which order the hand is in. Where the suit comes first, SJ is the jack of spades.
    suit_first = bool(_SUIT_FIRST.match(_LEADING_JOKERS.sub("", " ".join(words), count=1)))
    order, other = (_SUIT_FIRST, _RANK_FIRST) if suit_first else (_RANK_FIRST, _SUIT_FIRST)
    cards = []
    for rest in words:
        while rest:
            if not (card := order.match(rest) or _JOKER.match(rest)):
                raise _bad(_unreadable(rest, other))
            if card.re is _JOKER:
                cards.append(JOKER_NAMES[card[0]])
            elif card["rank"] in RANK_NAMES:
                cards.append(DECK[RANK_NAMES[card["rank"]] * 4 + SUIT_NAMES[card["suit"]]])
            else:
                text = quote(card[0])
                raise _bad(Message("%(card)s has no such rank: ranks are A, 2 to 10, J, Q and K.", card=text))
            rest = rest[card.end() :]
    return cards


def _unreadable(rest: str, other_order: re.Pattern[str]) -> Message:
    card = quote(rest)
    if other_order.match(rest):
        return Message(
            "%(card)s changes the order: write all cards suit first, or all rank first.", card=card
        )
    if rest in RANK_NAMES:
        return Message("%(card)s has no suit.", card=card)
    return Message("%(card)s is not a card. Write cards like AS, 10H, ♠A or 黑桃A.", card=card)


def _bad(message: Message) -> CardError:
    return CardError("bad_card", message)
