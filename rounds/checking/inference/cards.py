"""Tells hands of cards from other values, before anything is known of what their symbols mean."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from rounds.reading.records import Record
from rounds.reading.roles.values import DEEPEST, TRANSFORMS, cards_in, items, opened, text
from rules import RulesError, parse_hand
from rules.engine.card_codes import LONGEST_CODE, SEPARATORS, CardCodes, Code
from rules.engine.cards import ALL_CARDS, HAND_SIZE, JOKERS

# Five different symbols, each a number or a word in capitals.
Symbols = tuple[Code, ...]

# One deck deals ten hands. A field that says which game or event a record is has about as few values.
MOST_SEATS, MOST_KINDS = 10, 12
# What is true of a field may fail in a few rounds, which are damaged, faulty or cut by the sample's edge.
NEARLY_ALL = 0.95
# A relation between amounts holds in most rows, but caps, top-ups and faults break it in some.
MOSTLY = 0.7
# What a value is like is judged from so many.
PROBE = 80
# A deck without faces has 40 cards, and a short log may not show them all.
FEWEST_CARDS = 32
# Fewer different hands than this could be any five numbers.
FEWEST_HANDS = 8
# A few symbols outside the deck are damage. More mean that these are no cards.
IN_ONE_DECK = 0.97
# A card is in a tenth of the hands. A symbol in this share of them is rather the month of a date.
COMMONEST = 0.4
# Other games may put other things in the same field.
LEAST_SHARE_OF_HANDS = 0.25
# Enough to tell, since a wrong guess is only tried and dropped.
_FIRST_LOOK = 20
# The largest in a known scheme is 517. Players' ids, which also come in fives, are mostly above this.
_LARGEST_CARD = 9999

_NUMBER = re.compile("-?[0-9]{1,7}|0X[0-9A-F]{1,5}")
_PACKED = re.compile("(0x)?[0-9a-fA-F]{10,120}")
_SHORTEST_HAND = len("AQIDBAU=")
FIVE_WORDS = re.compile(r"(?<!\w)\w{1,4}(, |[,|_ -])\w{1,4}(?:\1\w{1,4}){3}(?!\w)")
_TWO_PARTS = re.compile(r"\D_?\d\d?|\d\d?_?\D|\d\d?_\d\d?")
_SUIT = re.compile("[DCHS♦♣♥♠♢♧♡♤块塊片花桃心]", re.IGNORECASE)
_FIVE_BYTES = re.compile("[A-Za-z0-9+/]{7}=")


def symbols_in(value: Any) -> Symbols | None:
    """The five different cards that this value could be, as a mapping would pass it on."""
    cards = None if isinstance(value, list) and len(value) != HAND_SIZE else cards_in(value)
    if isinstance(cards, str) and len(cards) <= HAND_SIZE * LONGEST_CODE:
        words = [word for word in SEPARATORS.split(cards) if word]
        cards = words if len(words) == HAND_SIZE else _named(cards)
    if not isinstance(cards, list) or len(cards) != HAND_SIZE:
        return None
    symbols = tuple(map(_symbol, cards))
    return symbols if len(set(symbols)) == HAND_SIZE and "" not in symbols else None


def _named(cards: str) -> list[str] | None:
    with suppress(RulesError):
        if len(_SUIT.findall(cards)) >= HAND_SIZE - len(JOKERS):
            return [str(card) for card in parse_hand(cards)]
    return None


@lru_cache(maxsize=1024)
def _symbol(card: Code) -> Code:
    word = str(card).strip().upper()
    if _NUMBER.fullmatch(word):
        return int(word, 16 if "X" in word else 10)
    return word if len(word) <= LONGEST_CODE and word[:1] not in "[{" else ""


def are_hands(values: Sequence[Any], share: float = LEAST_SHARE_OF_HANDS) -> bool:
    """Whether so many of these are hands from one deck. Empty seats and repeats do not count."""
    if not any(map(symbols_in, spread(values, _FIRST_LOOK))):
        return False
    different = {str(value): value for value in values if cards_in(value)}
    hands = list(filter(None, map(symbols_in, different.values())))
    alphabet = Counter(symbol for hand in hands for symbol in hand)
    in_one_deck = sum(count for _symbol, count in alphabet.most_common(len(ALL_CARDS)))
    return (
        len(hands) >= max(FEWEST_HANDS, share * len(different))
        and len(alphabet) >= min(FEWEST_CARDS, len(hands))
        and max(alphabet.values()) <= max(HAND_SIZE, COMMONEST * len(hands))
        and not any(type(symbol) is int and symbol > _LARGEST_CARD for symbol, _n in alphabet.most_common(1))
        and in_one_deck >= IN_ONE_DECK * alphabet.total()
    )


def holds_hands(record: Record, codes: CardCodes | None = None) -> bool:
    """Whether anything in one record looks like five cards, in this scheme if one is known.

    It has no other records to compare with, so it cannot tell this game from another that deals five.
    """
    return any(_looks_dealt(found, codes) for found in _fives(record.value, DEEPEST))


def _fives(value: Any, depth: int) -> Iterator[Any]:
    """All that might be a hand."""
    inside = opened(value)
    if inside is None and isinstance(value, str) and len(value) >= _SHORTEST_HAND:
        yield value
        yield from (found[0].replace(found[1], " ") for found in FIVE_WORDS.finditer(value))
        if _FIVE_BYTES.fullmatch(value):
            yield TRANSFORMS["base64"](value)
        elif _PACKED.fullmatch(value) and not value.isdigit():
            # No card is above 0x4F in a scheme of bytes, so a hash or an id seldom passes.
            starts = (TRANSFORMS["hex"](value[start : start + 2 * HAND_SIZE]) for start in (0, 1, 2))
            yield from (cards for cards in starts if cards and max(cards) <= 0x4F)
    elif inside and depth:
        members = items(inside)
        if len(members) == HAND_SIZE and isinstance(inside, list):
            # A card may be an object of its suit and rank, or a number in a wrapper.
            yield ["_".join(map(text, items(member)[:2] or [member])) for member in members]
        for member in members:
            yield from () if type(member) is int else _fives(member, depth - 1)


def _looks_dealt(value: Any, codes: CardCodes | None) -> bool:
    symbols = symbols_in(value)
    if symbols is None:
        return False
    numbers = [symbol for symbol in symbols if isinstance(symbol, int)]
    if len(numbers) == HAND_SIZE:
        # Five numbers in a row are rather seats, or an order in which to show the cards.
        is_in_deck = all(n in codes.cards if codes else 0 <= n <= _LARGEST_CARD for n in numbers)
        return is_in_deck and max(numbers) > HAND_SIZE + 1
    return all(map(_TWO_PARTS.fullmatch, map(str, symbols))) or bool(_named(" ".join(map(str, symbols))))


def spread(values: Sequence[Any], count: int) -> Sequence[Any]:
    """Up to so many, from all through. They are taken unevenly, since logs repeat their kinds in cycles."""
    if len(values) <= count:
        return values
    step = len(values) / count
    return [values[int((index + index * 0.618 % 1) * step)] for index in range(count)]
