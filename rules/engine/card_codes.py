"""Cards as the numbers that game servers log. The same number is another card on another server."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

from rules.engine.cards import BY_TEXT, DECK, FIRST_JOKER, JOKERS, SUITS, Card
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, quote

LARGEST_STEP = 1_000_000
# What stands between the cards of a hand, and so cannot be part of a code.
SEPARATORS = re.compile(r"""[\s,、|;()\[\]{}【】"']+""")
# Five codes of this length still fit in the longest text of a hand.
LONGEST_CODE = 40

Code = int | str


@dataclass(frozen=True)
class CardCodes:
    """`number = first + rank_step × rank + suit_step × suit`, with rank and suit counted from 0."""

    first: int
    rank_step: int
    suit_step: int
    suits: str = SUITS
    ace: str = "first"
    # The numbers of the small and the big joker, where the scheme has them.
    jokers: tuple[Code, ...] = ()

    def number(self, card: Card) -> Code:
        if card.is_joker:
            if not self.jokers:
                raise _error(Message("This card scheme has no numbers for the jokers."))
            return self.jokers[card - FIRST_JOKER]
        rank = card.rank - 1 if self.ace == "first" else (card.rank - 2) % 13
        return self.first + self.rank_step * rank + self.suit_step * self.suits.index(card.suit)

    @cached_property
    def cards(self) -> dict[Code, Card]:
        return {self.number(card): card for card in DECK + JOKERS[: len(self.jokers)]}

    @property
    def example(self) -> str:
        """A few cards with their numbers, by which a person can recognise the scheme."""
        shown = [BY_TEXT[text] for text in ("AD", "2D", "AC", "KS")]
        return ", ".join(f"{card.symbol} = {self.number(card)}" for card in shown)


@dataclass(frozen=True)
class CardTable(CardCodes):
    """A scheme that follows no formula: a number or a word for each card, in the order of the deck."""

    codes: tuple[Code, ...] = ()

    def number(self, card: Card) -> Code:
        return super().number(card) if card.is_joker else self.codes[card]


SCHEMES = {
    "byte": CardCodes(1, 1, 16, jokers=(0x4E, 0x4F)),
    "byte1": CardCodes(17, 1, 16),
    "hundreds": CardCodes(101, 1, 100, jokers=(516, 517)),
    "sequence": CardCodes(1, 1, 13, jokers=(53, 54)),
    "tens": CardCodes(11, 10, 1, "SHCD"),
    "sequence0": CardCodes(0, 1, 13, jokers=(52, 53)),
    "index": CardCodes(0, 4, 1, jokers=(52, 53)),
}
_interned = lru_cache(maxsize=64)(CardCodes)


def read_card_codes(scheme: object) -> CardCodes:
    """A scheme from its name, from its keys, or from a table of cards and their codes."""
    if isinstance(scheme, CardCodes):
        return scheme
    if isinstance(scheme, Mapping):
        return _from_table(scheme) if any(key in BY_TEXT for key in scheme) else _from_keys(scheme)
    if isinstance(scheme, str) and scheme in SCHEMES:
        return SCHEMES[scheme]
    values = {"name": quote(scheme), "schemes": listing(SCHEMES)}
    raise _error(Message("%(name)s is not a card scheme. The schemes are %(schemes)s.", **values))


def _from_keys(keys: Mapping[str, object]) -> CardCodes:
    _check_keys(keys, [field.name for field in fields(CardCodes)])
    steps = ("first", "rank_step", "suit_step")
    for key in steps:
        if not _is_number(keys.get(key)):
            raise _error(Message("card_codes needs %(key)s as a whole number up to a million.", key=key))
    suits, ace = keys.get("suits", SUITS), keys.get("ace", "first")
    if not isinstance(suits, str) or sorted(suits) != sorted(SUITS):
        raise _error(Message("card_codes needs suits as the letters D, C, H and S in some order."))
    if ace not in ("first", "last"):
        raise _error(Message("card_codes needs ace as “first” or “last”."))
    jokers = keys.get("jokers", ())
    if not (isinstance(jokers, list | tuple) and len(jokers) in (0, 2) and all(map(_is_number, jokers))):
        raise _error(
            Message("card_codes needs jokers as two whole numbers: the small one's, then the big one's.")
        )
    return _without_repeats(_interned(*map(keys.get, steps), suits, ace, tuple(jokers)))


def _from_table(table: Mapping[str, object]) -> CardCodes:
    _check_keys(table, BY_TEXT)
    jokers = JOKERS if any(str(joker) in table for joker in JOKERS) else ()
    codes = [_code(card, table.get(str(card))) for card in DECK + jokers]
    return _without_repeats(
        CardTable(0, 0, 0, jokers=tuple(codes[FIRST_JOKER:]), codes=tuple(codes[:FIRST_JOKER]))
    )


def _check_keys(given: Iterable[str], known: Container[str]) -> None:
    for key in given:
        if key not in known:
            raise _error(Message("card_codes has no key %(key)s.", key=quote(key)))


def _is_number(value: object) -> bool:
    return type(value) is int and abs(value) <= LARGEST_STEP


def _code(card: Card, code: object) -> Code:
    """In the form in which the words of a hand are looked up."""
    word = unicodedata.normalize("NFKC", str(code)).upper() if type(code) in (int, str) else ""
    if not 0 < len(word) <= LONGEST_CODE or SEPARATORS.search(word):
        raise _error(Message("card_codes needs a whole number or one word for %(card)s.", card=str(card)))
    return int(word) if re.fullmatch("-?[0-9]+", word) else word


def _without_repeats(codes: CardCodes) -> CardCodes:
    if len(codes.cards) != len(DECK) + len(codes.jokers):
        raise _error(Message("card_codes gives two cards the same number."))
    return codes


def _error(message: Message) -> OptionError:
    return OptionError("bad_value", message, "card_codes")
