"""Reads the request bodies of the endpoints that judge without recording."""

from collections.abc import Mapping
from typing import NamedTuple

from rules import Hand, RulesError, RuleSet, Seat, parse_hand
from rules.engine.bettors import DraftBettor, bettor_readers, is_shared, read_bettors
from rules.engine.classify import check_deck
from rules.engine.messages import Message
from rules.engine.reading import (
    DraftHand,
    FieldReader,
    Flaw,
    first_flaw,
    read_fields,
    read_hands,
    seat_readers,
    table_readers,
)
from rules.engine.rule_set import CLASSIC


class Table(NamedTuple):
    seats: list[Seat]
    players: list[str | None]
    bid: int


class RequestBody:
    """A request's body. `hands` and `table` raise the fault for which a recorded round would be refused."""

    def __init__(self, body: object) -> None:
        if not isinstance(body, Mapping):
            raise RulesError("malformed", Message("The body must be a JSON object."))
        self._body = body
        self._faults: list[Flaw] = []
        readers = {"rules": FieldReader(_read_rules), "card_codes": table_readers()["card_codes"]}
        fields = read_fields(body, readers, (), self._faults)
        self.rules: RuleSet = fields.get("rules") or CLASSIC
        self._codes = fields.get("card_codes")

    def hands(self, *fields: str) -> list[Hand]:
        """The cards in each of these fields."""
        readers = dict.fromkeys(fields, FieldReader(self._read_cards))
        hands = read_fields(self._body, readers, fields, self._faults)
        self._refuse_if_faulty()
        return [hands[field] for field in fields]

    def table(self) -> Table:
        bid = self._read_bid()
        hands = self._read_hands(bid)
        self._refuse_if_faulty()
        seats = [Seat(hand.cards, hand.banker, hand.bet, hand.balance) for hand in hands]
        return Table(seats, [hand.player or None for hand in hands], bid)

    @property
    def has_bettors(self) -> bool:
        return is_shared(self._body)

    def shared_table(self) -> tuple[list[DraftHand], list[DraftBettor]]:
        bid = self._read_bid()
        hands = self._read_hands(bid)
        bettors = read_bettors(
            self._body["bettors"],
            bettor_readers(),
            self._faults,
            hands=hands,
            rules=self.rules,
            bid=bid,
            named=False,
        )
        self._refuse_if_faulty()
        return hands, bettors

    def _read_bid(self) -> int:
        bid: int = read_fields(self._body, {"bid": table_readers()["bid"]}, (), self._faults).get("bid", 1)
        return bid

    def _read_hands(self, bid: int) -> list[DraftHand]:
        given = self._body.get("hands")
        return read_hands(
            given, seat_readers(), ("cards",), self._faults, rules=self.rules, bid=bid, card_codes=self._codes
        )

    def _read_cards(self, cards: object) -> Hand:
        hand = parse_hand(cards, self._codes)
        check_deck(hand, self.rules)
        return hand

    def _refuse_if_faulty(self) -> None:
        if self._faults:
            fault = first_flaw(self._faults)
            raise RulesError(fault.code, fault.cause, fault.attr)


def _read_rules(given: object) -> RuleSet:
    return RuleSet.preset(given.strip()) if isinstance(given, str) else RuleSet.from_options(given)
