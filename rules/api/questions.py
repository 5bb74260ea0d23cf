"""Reads the bodies of the stateless endpoints, with the refusal codes of a recorded round."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from rules import Hand, RulesError, RuleSet, Seat, parse_amount, parse_hand
from rules.engine.card_codes import read_card_codes
from rules.engine.classify import check_deck
from rules.engine.errors import REFUSAL_CODES
from rules.engine.messages import Message, quote
from rules.engine.rule_set import CLASSIC
from rules.engine.table import table_faults
from rules.engine.text import check_text

T = TypeVar("T")
# Stands in for cards that could not be read, so that the rest can still be checked.
_NO_CARDS = tuple.__new__(Hand)
# Far past any table: a longer list is refused unread.
_MOST_HANDS_READ = 100


class Table(NamedTuple):
    seats: list[Seat]
    players: list[str | None]
    bid: int


class Question:
    """A request's body. Faults are collected, because the answer must carry the first code that fits."""

    def __init__(self, body: object) -> None:
        if not isinstance(body, Mapping):
            raise RulesError("malformed", Message("The body must be a JSON object."))
        self._body = body
        self._faults: list[RulesError] = []
        self.rules = self._read(body, "rules", _rules, CLASSIC)
        self._codes = self._read(body, "card_codes", read_card_codes, None)

    def hands(self, *fields: str) -> list[Hand]:
        hands = [self._cards(self._body, field) for field in fields]
        self._refuse_if_faulty()
        return hands

    def table(self) -> Table:
        hands: list[Any] = self._read(self._body, "hands", _hand_list, [], required=True)
        bid = self._read(self._body, "bid", _bid, 1)
        seats, players = [], []
        for position, hand in enumerate(hands):
            place = f"hands.{position}."
            player = self._read(hand, "player", _player, None, place=place)
            if player is not None and player in players:
                message = Message("%(player)s has two hands in this round.", player=quote(player))
                self._faults.append(RulesError("duplicate_player", message, place + "player"))
            players.append(player)
            seats.append(self._seat(hand, place))
        self._faults += table_faults(seats, self.rules, bid)
        self._refuse_if_faulty()
        return Table(seats, players, bid)

    def _seat(self, hand: Mapping[str, Any], place: str) -> Seat:
        # A bet that is given but unreadable must not be reported missing as well.
        stand_in = None if _is_empty(hand.get("bet")) else 1
        return Seat(
            self._cards(hand, "cards", place),
            self._read(hand, "banker", _banker, False, place=place),
            self._read(hand, "bet", parse_amount, stand_in, place=place),
            self._read(hand, "balance", parse_amount, None, place=place),
        )

    def _cards(self, data: Mapping[str, Any], field: str, place: str = "") -> Hand:
        def read(cards: object) -> Hand:
            hand = parse_hand(cards, self._codes)
            check_deck(hand, self.rules)
            return hand

        return self._read(data, field, read, _NO_CARDS, place=place, required=True)

    def _read(
        self,
        data: Mapping[str, Any],
        field: str,
        read: Callable[[Any], T],
        default: T,
        *,
        place: str = "",
        required: bool = False,
    ) -> T:
        try:
            if not _is_empty(data.get(field)):
                return read(data[field])
            if required:
                raise RulesError("missing_field", Message("This is required, but missing or empty."))
        except RulesError as error:
            self._faults.append(RulesError(error.code, error.message, place + field))
        return default

    def _refuse_if_faulty(self) -> None:
        if self._faults:
            raise min(self._faults, key=lambda fault: REFUSAL_CODES.index(fault.code))


def _is_empty(value: object) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def _rules(given: object) -> RuleSet:
    return RuleSet.preset(given.strip()) if isinstance(given, str) else RuleSet.from_options(given)


def _hand_list(hands: object) -> list[Any]:
    if not isinstance(hands, list) or not all(isinstance(hand, Mapping) for hand in hands):
        raise RulesError("malformed", Message("This must be a list of objects, one for each hand."))
    if len(hands) > _MOST_HANDS_READ:
        raise RulesError(
            "seat_count",
            Message(
                "A round has 2 to %(most)s hands, not %(count)s.", most=CLASSIC.most_hands, count=len(hands)
            ),
        )
    return hands


def _bid(bid: object) -> int:
    if type(bid) in (int, str, Decimal) and (
        number := re.fullmatch(r"([0-9]{1,3})(\.0+)?", str(bid).strip())
    ):
        return int(number[1])
    raise RulesError(
        "bad_value", Message("The bid is a whole number from 1 to 100, not %(bid)s.", bid=quote(bid))
    )


def _banker(value: object) -> bool:
    if value not in (True, False):
        raise RulesError("bad_value", Message("This is true or false, not %(value)s.", value=quote(value)))
    return bool(value)


def _player(value: object) -> str:
    if type(value) not in (str, int):
        raise RulesError("malformed", Message("%(value)s is not text.", value=quote(value)))
    return check_text(str(value).strip())
