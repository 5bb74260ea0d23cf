"""Reads the fields, hands and bettors of a round from JSON-like data.

A round that is only settled and a round that is recorded are both read here, so they accept the same
spellings. Flaws are collected instead of raised, because a refusal carries the first code that fits.
With shared hands, the banker's hand meets a few boxes, which are hands without a player, and any number of
bettors put points on those boxes.
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple, TypeGuard

from rules.engine.amounts import parse_amount
from rules.engine.card_codes import CardCodes, read_card_codes
from rules.engine.cards import Hand
from rules.engine.classify import not_in_deck
from rules.engine.errors import CardError, Flaw, RulesError
from rules.engine.messages import Message, quote
from rules.engine.notation import parse_hand
from rules.engine.rule_set import RuleSet
from rules.engine.table import NO_BANKER, Bet, bet_flaws, seat_count_flaw, table_flaws
from rules.engine.values import read_role, read_text, read_whole, read_yes_no

MOST_REMEMBERED = 20_000
LONGEST_REMEMBERED = 100
# A list far longer than any table is refused without being read.
MOST_HANDS_READ = 100

_NUMBERS = {bool, int, float}
NO_CARDS = tuple.__new__(Hand)
# An unreadable field takes this value while the rest is checked, so that it is not also reported missing.
_STAND_INS = {"cards": NO_CARDS, "bet": 1, "paid": 0, "bid": 1, "seat": -1}
_STAND_INS |= dict.fromkeys(("ref", "table", "player"), "")
MOST_BETTORS = 5_000
# In the whole round. Some servers log every chip as a bet of its own.
MOST_BETS = 100_000
# One mistake is often repeated for every bettor, and a few examples of it say as much as thousands.
MOST_FLAWS_OF_A_CODE = 10

_BOX_HAS_NO = ("player", "bet", "paid", "tax")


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


class FieldReader(dict[str | tuple[type, object], object]):
    """`reader[text]` is what the text means, or None if it is blank. A number goes in with its type.

    A file names the same players, roles and stakes over and over, and a look-up costs a tenth of a reading.
    """

    def __init__(self, read: Callable[[Any], object], *, repeats: bool = True) -> None:
        self.read = read
        self._repeats = repeats

    def __missing__(self, key: str | tuple[type, object]) -> object:
        value = self.read(key[1]) if isinstance(key, tuple) else self.read(key) if key.strip() else None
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
    data: object,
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
    if data in (None, "", []):
        flaws.append(missing_field("hands"))
        return []
    if not is_list_of_objects(data):
        cause = Message("This must be a list of objects, one for each hand.")
        flaws.append(Flaw("malformed", cause, "hands"))
        return []
    if len(data) > MOST_HANDS_READ:
        flaws.append(seat_count_flaw(len(data), rules))
        return []
    if card_codes:
        readers = {**readers, "cards": FieldReader(functools.partial(parse_hand, codes=card_codes))}
    hands = [
        DraftHand(**read_fields(hand, readers, required, flaws, position))
        for position, hand in enumerate(data)
    ]
    flaws += table_flaws(hands, rules, bid, partial=partial, hands_missing=max(hands_dealt - len(hands), 0))
    players = set()
    for position, hand in enumerate(hands):
        if hand.player in players and hand.player:
            cause = Message("%(player)s has two hands in this round.", player=quote(hand.player))
            flaws.append(Flaw("duplicate_player", cause, "player", hand=position))
        players.add(hand.player)
        if hand.cards and (highest := max(hand.cards)) >= rules.deck_size:
            flaws.append(Flaw.of(not_in_deck(highest), "cards", position))
    return hands


def is_list_of_objects(data: object) -> TypeGuard[list[dict[str, object]]]:
    return isinstance(data, list) and all(map(isinstance, data, repeat(dict)))


def missing_field(field: str, hand: int | None = None) -> Flaw:
    return Flaw("missing_field", Message("This is required, but missing or empty."), field, hand=hand)


@dataclass(slots=True)
class DraftBettor:
    """What the game said of one bettor. Amounts are hundredths, and None where it said nothing."""

    player: str = ""
    display_name: str = ""
    robot: bool | None = None
    # Empty where a partial round does not give them.
    bets: tuple[Bet, ...] = ()
    balance: int | None = None
    paid: int | None = None
    tax: int | None = None


class BettorReaders(NamedTuple):
    bettor: FieldReaders
    bet: FieldReaders


def bettor_readers(read_amount: Callable[[Any], int] = parse_amount) -> BettorReaders:
    text, amount = FieldReader(read_text), FieldReader(read_amount)
    return BettorReaders(
        bettor={
            **dict.fromkeys(("player", "display_name"), text),
            **dict.fromkeys(("balance", "paid", "tax"), amount),
            "robot": FieldReader(read_yes_no),
        },
        bet={"seat": FieldReader(read_whole), "bet": amount, "kind": text},
    )


def is_shared(data: Mapping[str, object]) -> bool:
    """Whether a round has shared hands. An empty `bettors` beside seated players does not make it so."""
    bettors, hands = data.get("bettors"), data.get("hands")
    if bettors == [] and is_list_of_objects(hands):
        players = sum(hand.get("player") not in (None, "") for hand in hands)
        return players < 2 and all(hand.get("bet") in (None, "") for hand in hands)
    return bettors not in (None, "", [])


def read_bettors(
    data: object,
    readers: BettorReaders,
    flaws: list[Flaw],
    *,
    hands: Sequence[DraftHand],
    rules: RuleSet,
    bid: int = 1,
    partial: bool = False,
    named: bool = True,
) -> list[DraftBettor]:
    """Read `bettors`, in the order given. `hands` come from `read_hands`, still in the order given.

    In a `partial` round a bettor may lack `player` or `bets`, and a bet its amount. Unless the bettors must
    be `named`, they may lack `player` in a whole round too.
    """
    if not is_list_of_objects(data):
        cause = Message("This must be a list of objects, one for each bettor.")
        flaws.append(Flaw("malformed", cause, "bettors"))
        return []
    bets = sum(len(own) for bettor in data if isinstance(own := bettor.get("bets"), list))
    if len(data) > MOST_BETTORS or bets > MOST_BETS:
        flaws.append(Flaw("too_long", _too_many(len(data), bets), "bettors"))
        return []
    flaws += _table_flaws(hands, rules, bid)

    required = ("player",) if named and not partial else ()
    banker = next((hand.player for hand in hands if hand.banker), "")
    bettors, players, counts = [], set[str](), Counter[str]()
    for position, given in enumerate(data):
        found: list[Flaw] = []
        bettor = DraftBettor(**read_fields(given, readers.bettor, required, found))
        if given.get("bets") not in (None, "", []):
            bettor.bets = _read_bets(given["bets"], readers.bet, found, hands, rules, partial)
        elif not partial:
            found.append(missing_field("bets"))
        if bettor.player and bettor.player == banker:
            cause = Message("%(player)s is the banker, and so cannot bet.", player=quote(banker))
            found.append(Flaw("duplicate_player", cause, "player"))
        elif bettor.player and bettor.player in players:
            cause = Message(
                "%(player)s is listed twice. Give all their bets together.", player=quote(bettor.player)
            )
            found.append(Flaw("duplicate_player", cause, "player"))
        players.add(bettor.player)
        bettors.append(bettor)
        for flaw in found:
            counts[flaw.code] += 1
            if counts[flaw.code] <= MOST_FLAWS_OF_A_CODE:
                flaws.append(flaw._replace(bettor=position))
    return bettors


def _too_many(bettors: int, bets: int) -> Message:
    if bettors > MOST_BETTORS:
        counts = {"most": f"{MOST_BETTORS:,}", "count": f"{bettors:,}"}
        return Message("A round has up to %(most)s bettors, not %(count)s.", **counts)
    return Message(
        "A round has up to %(most)s bets, not %(count)s.", most=f"{MOST_BETS:,}", count=f"{bets:,}"
    )


def _table_flaws(hands: Sequence[DraftHand], rules: RuleSet, bid: int) -> Iterator[Flaw]:
    if not rules.has_banker:
        yield NO_BANKER
    elif bid != 1:
        yield Flaw("bad_value", Message("A round of shared hands has no bid."), "bid")
    # Until one banker is marked, the banker's hand cannot be told from a box.
    has_boxes = sum(bool(hand.banker) for hand in hands) == 1
    for position, hand in enumerate(hands):
        if hand.seat not in (-1, position + 1):
            cause = Message(
                "With bettors, a hand's seat is its place in the list: %(place)s, not %(seat)s.",
                place=position + 1,
                seat=hand.seat,
            )
            yield Flaw("bad_value", cause, "seat", hand=position)
        for field in _BOX_HAS_NO if has_boxes and not hand.banker else ():
            if getattr(hand, field) not in (None, ""):
                cause = Message("With bettors, this belongs to a bettor and not to the box that they back.")
                yield Flaw("bad_value", cause, field, hand=position)


def _read_bets(
    data: object,
    readers: FieldReaders,
    flaws: list[Flaw],
    hands: Sequence[DraftHand],
    rules: RuleSet,
    partial: bool,
) -> tuple[Bet, ...]:
    if not is_list_of_objects(data):
        flaws.append(Flaw("malformed", Message("This must be a list of objects, one for each bet."), "bets"))
        return ()
    bankers, bets = [hand.banker for hand in hands], []
    for position, given in enumerate(data):
        found: list[Flaw] = []
        fields = read_fields(given, readers, ("seat",) if partial else ("seat", "bet"), found)
        bets.append(Bet(fields.get("seat", -1), fields.get("bet"), fields.get("kind") or ""))
        for flaw in found or (bet_flaws(bets[-1], bankers, rules) if hands else ()):
            flaws.append(flaw._replace(bet=position))
    return tuple(bets)
