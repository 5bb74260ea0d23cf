"""Reads the request bodies of the endpoints that judge without recording."""

from collections.abc import Mapping

from rules import Hand, RulesError, RuleSet, parse_hand
from rules.engine.bettors import DraftBettor, bettor_readers, is_shared, read_bettors
from rules.engine.classify import check_deck
from rules.engine.errors import Flaw, first_flaw
from rules.engine.messages import Message
from rules.engine.reading import DraftHand, FieldReader, read_fields, read_hands, seat_readers, table_readers
from rules.engine.rule_set import CLASSIC


class RequestBody:
    """A request's body. `hands` and `table` raise the flaw for which a recorded round would be refused."""

    def __init__(self, body: object) -> None:
        if not isinstance(body, Mapping):
            raise RulesError("malformed", Message("The body must be a JSON object."))
        self._body = body
        self._flaws: list[Flaw] = []
        readers = {"rules": FieldReader(_read_rules), "card_codes": table_readers()["card_codes"]}
        fields = read_fields(body, readers, (), self._flaws)
        self.rules: RuleSet = fields.get("rules") or CLASSIC
        self._codes = fields.get("card_codes")

    def hands(self, *fields: str) -> list[Hand]:
        """The cards in each of these fields."""
        readers = dict.fromkeys(fields, FieldReader(self._read_cards))
        hands = read_fields(self._body, readers, fields, self._flaws)
        self._refuse_if_flawed()
        return [hands[field] for field in fields]

    def table(self) -> tuple[list[DraftHand], list[DraftBettor] | None, int]:
        """The hands, any bettors, and the bid."""
        body, flaws, rules = self._body, self._flaws, self.rules
        bid = read_fields(body, {"bid": table_readers()["bid"]}, (), flaws).get("bid", 1)
        hands = read_hands(
            body.get("hands"), seat_readers(), ("cards",), flaws, rules=rules, bid=bid, card_codes=self._codes
        )
        bettors = None
        if is_shared(body):
            bettors = read_bettors(
                body["bettors"], bettor_readers(), flaws, hands=hands, rules=rules, bid=bid, named=False
            )
        self._refuse_if_flawed()
        return hands, bettors, bid

    def _read_cards(self, cards: object) -> Hand:
        hand = parse_hand(cards, self._codes)
        check_deck(hand, self.rules)
        return hand

    def _refuse_if_flawed(self) -> None:
        if self._flaws:
            raise first_flaw(self._flaws).error


def _read_rules(given: object) -> RuleSet:
    return RuleSet.preset(given.strip()) if isinstance(given, str) else RuleSet.from_options(given)
