"""Reads the fields and hands of a round from JSON-like data.

A round that is only settled and a round that is recorded are both read here, so they accept the same
spellings. Flaws are collected instead of raised, because a refusal carries the first code that fits.
"""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

from rules.engine.amounts import parse_amount
from rules.engine.card_codes import CardCodes, read_card_codes
from rules.engine.cards import Hand
from rules.engine.classify import check_deck
from rules.engine.errors import REFUSAL_CODES, AmbiguousError, CardError, RulesError
from rules.engine.messages import Message, listing, quote
from rules.engine.notation import parse_hand
from rules.engine.rule_set import RuleSet
from rules.engine.table import table_errors
from rules.engine.values import read_role, read_text, read_whole

MOST_REMEMBERED = 20_000
LONGEST_REMEMBERED = 100
# A list far longer than any table is refused without being read.
MOST_HANDS_READ = 100

_NUMBERS = {bool, int, float}
NO_CARDS = tuple.__new__(Hand)
# An unreadable field takes this value while the rest is checked, so that it is not also reported missing.
_STAND_INS = {
    "ref": "",
    "table": "",
    "player": "",
    "cards": NO_CARDS,
    "bet": 1,
    "paid": 0,
    "bid": 1,
    "seat": -1,
}


@dataclass(slots=True)
class DraftHand:
    """What the game said of one hand. Amounts are hundredths, and None where it said nothing."""

    seat: int = -1
    player: str = ""
    display_name: str = ""
    robot: bool | None = None
    banker: bool = False
    cards: Hand = NO_CARDS
    bet: int | None = None
    balance: int | None = None
    claimed_type: str = ""
    paid: int | None = None
    # The commission that the game says it took, so that `paid + tax` is the result before commission.
    tax: int | None = None


class Flaw(NamedTuple):
    """One reason why a round is refused, and where in the round it lies."""

    code: str
    cause: Message
    # Such as `played_at`, or `cards` in a hand. None where the whole round or hand is at fault.
    field: str | None = None
    # The reading option that would settle it, where the input is only ambiguous.
    option: str | None = None
    # The hand's position, counted from 0 in the order in which the hands arrived.
    hand: int | None = None
    # In a round of shared hands, the bettor's position, and the position of the bet among theirs.
    bettor: int | None = None
    bet: int | None = None

    @classmethod
    def of(cls, error: RulesError, field: str | None, hand: int | None = None) -> "Flaw":
        option = error.attr if isinstance(error, AmbiguousError) else None
        return cls(error.code, error.message, field, option, hand)

    @property
    def attr(self) -> str | None:
        """The flaw's place as the API's errors name it, such as `hands.1.cards`."""
        if self.bettor is not None:
            bet = "" if self.bet is None else f".bets.{self.bet}"
            return f"bettors.{self.bettor}{bet}" + (f".{self.field}" if self.field else "")
        if self.hand is None:
            return self.field
        return f"hands.{self.hand}.{self.field}" if self.field else f"hands.{self.hand}"

    @property
    def place(self) -> Message | str | None:
        """The flaw's place in words, for a person to read."""
        if self.bettor is not None:
            parts: list[Message | str] = [Message("bettor %(number)s", number=self.bettor + 1)]
            if self.bet is not None:
                parts.append(Message("bet %(number)s", number=self.bet + 1))
            return listing([*parts, self.field] if self.field else parts)
        if self.hand is None:
            return self.field
        if self.field:
            return Message("hand %(number)s, %(field)s", number=self.hand + 1, field=self.field)
        return Message("hand %(number)s", number=self.hand + 1)


def first_flaw(flaws: Iterable[Flaw]) -> Flaw:
    """The flaw whose code comes first in `REFUSAL_CODES`, which is the one that a refusal names."""
    return min(flaws, key=lambda flaw: REFUSAL_CODES.index(flaw.code))


class FieldReader(dict[str | tuple[type, object], object]):
    """`reader[text]` is what the text means, or None if it is blank. A number goes in with its type.

    A file names the same players, roles and stakes over and over, and a look-up costs a tenth of a reading.
    """

    def __init__(self, read: Callable[[Any], object], *, repeats: bool = True) -> None:
        self.read = read
        self._repeats = repeats

    def __missing__(self, key: str | tuple[type, object]) -> object:
        if isinstance(key, tuple):
            value = self.read(key[1])
        elif key.strip():
            value = self.read(key)
        else:
            value = None
        if self._repeats and len(key) <= LONGEST_REMEMBERED:
            if len(self) >= MOST_REMEMBERED:
                self.clear()
            self[key] = value
        return value


FieldReaders = Mapping[str, FieldReader]


def table_readers() -> FieldReaders:
    """Readers for the fields of a round that settling it needs."""
    return {"bid": FieldReader(read_whole), "card_codes": FieldReader(read_card_codes)}


def seat_readers(
    read_amount: Callable[[Any], int] = parse_amount, read_cards: Callable[[Any], Hand] = parse_hand
) -> FieldReaders:
    """Readers for the fields of a hand that settling it needs."""
    return {
        "player": FieldReader(read_text),
        "banker": FieldReader(read_role),
        "cards": FieldReader(read_cards, repeats=False),
        "bet": FieldReader(read_amount),
        "balance": FieldReader(read_amount),
    }


def read_fields(
    data: Mapping[str, object],
    readers: FieldReaders,
    required: tuple[str, ...],
    flaws: list[Flaw],
    position: int | None = None,
) -> dict[str, Any]:
    """Read each field that has a reader and is not blank. `position` is the hand's, if `data` is a hand."""
    fields: dict[str, Any] = {}
    for name, value in data.items():
        if value is not None and name in readers:
            try:
                if isinstance(value, str):
                    read = readers[name][value]
                elif type(value) in _NUMBERS:
                    # Without its type, true would be taken for 1.
                    read = readers[name][type(value), value]
                else:
                    read = readers[name].read(value)
                if read is not None:
                    fields[name] = read
            except RulesError as error:
                is_empty = isinstance(error, CardError) and value == []
                flaws.append(missing_field(name, position) if is_empty else Flaw.of(error, name, position))
                fields[name] = _STAND_INS.get(name)
    for name in required:
        if name not in fields:
            flaws.append(missing_field(name, position))
    return fields


def read_hands(
    data: Any,
    readers: FieldReaders,
    required: tuple[str, ...],
    flaws: list[Flaw],
    *,
    rules: RuleSet,
    bid: int,
    card_codes: CardCodes | None,
    partial: bool = False,
    hands_dealt: int = 0,
) -> list[DraftHand]:
    """Read a round's hands, in the order given, and check that they can have met at one table."""
    if flaw := _not_a_list_of_hands(data, rules):
        flaws.append(flaw)
        return []
    if card_codes:
        readers = {**readers, "cards": FieldReader(functools.partial(parse_hand, codes=card_codes))}
    hands = [
        DraftHand(**read_fields(hand, readers, required, flaws, position))
        for position, hand in enumerate(data)
    ]
    hands_missing = hands_dealt - len(hands) if hands_dealt > len(hands) else 0
    for error in table_errors(hands, rules, bid, partial=partial, hands_missing=hands_missing):
        flaws.append(Flaw.of(error, error.field, error.hand))
    flaws += _hand_flaws(hands, rules)
    return hands


def _not_a_list_of_hands(data: object, rules: RuleSet) -> Flaw | None:
    if data in (None, "", []):
        return missing_field("hands")
    if not isinstance(data, list) or not all(map(isinstance, data, repeat(dict))):
        return Flaw("malformed", Message("This must be a list of objects, one for each hand."), "hands")
    if len(data) > MOST_HANDS_READ:
        cause = Message(
            "A round has 2 to %(most)s hands, not %(count)s.", most=rules.most_hands, count=len(data)
        )
        return Flaw("seat_count", cause, "hands")
    return None


def _hand_flaws(hands: list[DraftHand], rules: RuleSet) -> Iterator[Flaw]:
    players = set()
    for position, hand in enumerate(hands):
        if hand.player in players and hand.player:
            cause = Message("%(player)s has two hands in this round.", player=quote(hand.player))
            yield Flaw("duplicate_player", cause, "player", hand=position)
        players.add(hand.player)
        if hand.cards and max(hand.cards) >= rules.deck_size:
            try:
                check_deck(hand.cards, rules)
            except RulesError as error:
                yield Flaw.of(error, "cards", position)


def missing_field(field: str, hand: int | None = None) -> Flaw:
    return Flaw("missing_field", Message("This is required, but missing or empty."), field, hand=hand)
