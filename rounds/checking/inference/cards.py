"""Tells hands of cards from other values, and finds the schemes that could have numbered them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from rules import Hand, RulesError, parse_hand
from rules.engine.card_codes import SCHEMES, CardCodes, read_card_codes
from rules.engine.cards import DECK, HAND_SIZE

# Five cards: a `Hand` where the log names them, or else the server's own numbers.
Cards = tuple[int, ...]

_SEPARATORS = re.compile(r"""[\s,、|;()\[\]{}"']+""")
_NUMBER = re.compile("-?[0-9]{1,7}|0[xX][0-9a-fA-F]{1,5}")
_PACKED = re.compile("[0-9a-fA-F]{10}")
# A deck without faces has 40 cards, and a short log may not show them all.
FEWEST_CARDS, MOST_JOKERS = 32, 2


class Numbering(NamedTuple):
    # As a profile's `card_codes` spells it. None where the log names its cards.
    option: str | dict[str, Any] | None
    codes: CardCodes | None

    def hand(self, cards: Cards | None) -> Hand | None:
        """None for cards that it cannot read, and for a hand with a joker, whose type the rules decide."""
        if cards is None:
            return None
        known = cards if self.codes is None else [self.codes.cards.get(number, len(DECK)) for number in cards]
        return Hand(known) if max(known) < len(DECK) else None


NAMED = Numbering(None, None)


def cards_in(value: object) -> Cards | None:
    """The five different cards that this value could be."""
    if isinstance(value, list) and len(value) == HAND_SIZE:
        if not all(type(word) in (int, str) for word in value):
            return None
        words = [str(word).strip() for word in value]
    elif isinstance(value, str) and 5 <= len(value) <= 80:
        words = [word for word in _SEPARATORS.split(value) if word]
    else:
        return None
    if len(words) == HAND_SIZE and all(map(_NUMBER.fullmatch, words)):
        numbers = tuple(int(word, 16 if "x" in word.lower() else 10) for word in words)
    else:
        with suppress(RulesError):
            return parse_hand(words)
        numbers = tuple(bytes.fromhex(words[0])) if len(words) == 1 and _PACKED.fullmatch(words[0]) else ()
    return numbers if len(set(numbers)) == HAND_SIZE else None


def holds_hands(values: Sequence[object]) -> bool:
    """Whether these are hands from one deck, apart from the few values that stand for an empty seat."""
    given = Counter(repr(value) for value in values[:400])
    varied = [value for value in values[:400] if given[repr(value)] < 3][:150]
    if not varied or not any(map(cards_in, varied[:10])):
        return False
    hands = [cards for value in varied if (cards := cards_in(value))]
    alphabet = Counter(card for cards in hands for card in cards)
    in_one_deck = sum(count for _card, count in alphabet.most_common(len(DECK) + MOST_JOKERS))
    return len(hands) >= 0.7 * len(varied) and in_one_deck >= 0.98 * alphabet.total()


def numberings(hands: Iterable[Cards]) -> list[Numbering]:
    """Every way of reading these hands that fits the numbers in them. The ones that have names come first."""
    hands = list(hands)
    if sum(isinstance(cards, Hand) for cards in hands) > len(hands) / 2:
        return [NAMED]
    counts = Counter(card for cards in hands for card in cards)
    # A number that is far rarer than a card would be is damage, or belongs to another game.
    alphabet = sorted(card for card, count in counts.items() if count > counts.total() / len(DECK) / 8)
    if not FEWEST_CARDS <= len(alphabet) <= len(DECK) + MOST_JOKERS:
        return []
    found: dict[tuple[int, ...], tuple[int, Numbering]] = {}
    options: list[str | dict[str, Any]] = [*SCHEMES, *_grids(alphabet)]
    for option in options:
        with suppress(RulesError):
            codes = read_card_codes(option)
            numbers = [codes.number(card) for card in DECK]
            jokers = sorted(set(alphabet) - set(numbers))
            if len(jokers) <= MOST_JOKERS:
                # Schemes that differ only in the names of the suits are one reading.
                ranks = tuple(numbers.index(number) // 4 if number in numbers else -1 for number in alphabet)
                found.setdefault(ranks, (len(jokers), _with_jokers(option, codes, jokers)))
    fewest = min((jokers for jokers, _numbering in found.values()), default=0)
    return [numbering for jokers, numbering in found.values() if jokers == fewest]


def _grids(alphabet: list[int]) -> Iterable[dict[str, Any]]:
    """Schemes that start at one of the lowest numbers, with steps that the alphabet shows."""
    present = set(alphabet)
    for first in alphabet[: MOST_JOKERS + 1]:
        gaps = [number - first for number in alphabet if number > first]
        rank_steps = [gap for gap in gaps if sum(first + gap * rank in present for rank in range(13)) >= 8]
        suit_steps = [gap for gap in gaps if sum(first + gap * suit in present for suit in range(4)) >= 3]
        for rank_step, suit_step in product(rank_steps, suit_steps):
            grid = {first + rank_step * rank + suit_step * suit for rank in range(13) for suit in range(4)}
            if len(grid) == len(DECK) and len(present - grid) <= MOST_JOKERS:
                for start, step in ((first, rank_step), (first + 12 * rank_step, -rank_step)):
                    keys = {"first": start, "rank_step": step, "suit_step": suit_step}
                    yield from (keys, keys | {"ace": "last"})


def _with_jokers(option: str | dict[str, Any], codes: CardCodes, jokers: list[int]) -> Numbering:
    if all(number in codes.cards for number in jokers):
        return Numbering(option, codes)
    keys = {name: getattr(codes, name) for name in ("first", "rank_step", "suit_step", "suits", "ace")}
    # Where only one joker has shown, the other is taken to follow it.
    keys["jokers"] = [jokers[0], jokers[1] if len(jokers) > 1 else max(*codes.cards, *jokers) + 1]
    return Numbering(keys, read_card_codes(keys))
