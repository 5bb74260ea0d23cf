"""The routes that need no key: judging without recording, and the rule sets."""

from collections.abc import Mapping
from functools import partial

from django import forms
from django.http import Http404
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from rules import Hand, RulesError, RuleSet, classify, compare, parse_hand
from rules import serializers as documents
from rules.api import serializers
from rules.api.lists import list_of, list_response
from rules.api.parameters import LIMIT, check_parameters, parameters_of, read_limit
from rules.api.schema import serializer_of
from rules.engine.classify import check_deck
from rules.engine.errors import Flaw, first_flaw
from rules.engine.messages import Message
from rules.engine.reading import (
    DraftBettor,
    DraftHand,
    FieldReader,
    bettor_readers,
    is_shared,
    read_bettors,
    read_fields,
    read_hands,
    seat_readers,
    table_readers,
)
from rules.engine.rule_set import CLASSIC
from rules.engine.settle import settle_round
from rules.paging import paginate
from rules.queries import find_version, known_odds, rule_sets_after

BANKER, PLAYER = "AD 2S 3C 5D KH", "4S 5S 8S 9C JH"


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


class PublicView(APIView):
    """A view that anyone may call. The site's middleware limits anonymous callers by address."""

    authentication_classes = ()
    permission_classes = ()


class Classify(PublicView):
    @extend_schema(
        operation_id="classify",
        tags=["rules"],
        request=serializers.ClassifySerializer,
        responses=serializer_of(documents.ClassificationDocument),
        examples=[
            OpenApiExample("Chinese names", {"cards": "梅花3方块8方块9黑桃J红桃K"}, request_only=True),
            OpenApiExample(
                "A server's numbers",
                {"cards": [2, 20, 6, 26, 44], "card_codes": "byte", "rules": "club"},
                request_only=True,
            ),
        ],
    )
    def post(self, request: Request) -> Response:
        """A hand's type, and the cards that make it."""
        body = RequestBody(request.data)
        (hand,) = body.hands("cards")
        return Response(documents.hand_document(classify(hand, body.rules), body.rules))


class Compare(PublicView):
    @extend_schema(
        operation_id="compare",
        tags=["rules"],
        request=serializers.CompareSerializer,
        responses=serializer_of(documents.DuelDocument),
        examples=[
            OpenApiExample("Niu 1 against no niu", {"banker": BANKER, "player": PLAYER}, request_only=True)
        ],
    )
    def post(self, request: Request) -> Response:
        """Who wins between the banker and one player, and which card or rule decides it."""
        body = RequestBody(request.data)
        banker, player = body.hands("banker", "player")
        return Response(documents.duel_document(compare(banker, player, body.rules), body.rules))


class Settle(PublicView):
    @extend_schema(
        operation_id="settle",
        tags=["rules"],
        request=serializers.SettleSerializer,
        responses=serializer_of(documents.SettledTableDocument),
        examples=[
            OpenApiExample(
                "With a commission",
                {
                    "rules": {"base": "club", "commission_percent": 5, "commission_from": "winners"},
                    "bid": 2,
                    "hands": [{"cards": BANKER, "banker": True}, {"cards": PLAYER, "bet": 10}],
                },
                request_only=True,
            ),
            OpenApiExample(
                "Shared hands",
                {
                    "hands": [{"cards": BANKER, "banker": True}, {"cards": PLAYER}],
                    "bettors": [{"player": "bob", "bets": [{"seat": 2, "bet": 50}]}],
                },
                request_only=True,
            ),
        ],
    )
    def post(self, request: Request) -> Response:
        """Each hand's type, outcome and due, and each bettor's due, in the order given. Nothing is stored."""
        body = RequestBody(request.data)
        hands, bettors, bid = body.table()
        bets = None if bettors is None else [bettor.bets for bettor in bettors]
        house = not any(hand.player for hand in hands)
        settlement = settle_round(hands, body.rules, bid, bets, house=house)
        return Response(documents.settlement_document(settlement, hands, bettors or (), body.rules))


class ListParameters(forms.Form):
    cursor = forms.CharField(required=False)


class VersionParameters(forms.Form):
    version = forms.IntegerField(required=False, min_value=1)
    descriptions = {"version": "By default the newest."}


class RuleSets(PublicView):
    @extend_schema(
        operation_id="list_rule_sets",
        tags=["rules"],
        parameters=[*parameters_of(ListParameters), LIMIT],
        responses=list_of(serializer_of(documents.RuleSetDocument)),
    )
    def get(self, request: Request) -> Response:
        """The presets, then the newest version of each stored rule set."""
        given = ListParameters(request.query_params)
        check_parameters(given, ["limit"])
        after = given.cleaned_data["cursor"] or None
        page = paginate(partial(rule_sets_after, after), read_limit(request), lambda rules: rules.name)
        odds = known_odds(rules.rule_set for rules in page.rows)
        results = [documents.rule_set_document(rules, odds.get(rules.rule_set)) for rules in page.rows]
        return list_response(request, results, page.next)


class OneRuleSet(PublicView):
    @extend_schema(
        operation_id="get_rule_set",
        tags=["rules"],
        parameters=parameters_of(VersionParameters),
        responses=serializer_of(documents.RuleSetDocument),
    )
    def get(self, request: Request, name: str) -> Response:
        """A rule set's options, fingerprint and exact odds."""
        given = VersionParameters(request.query_params)
        check_parameters(given)
        rules = find_version(name, given.cleaned_data["version"])
        if rules is None:
            raise Http404
        return Response(documents.rule_set_document(rules, known_odds([rules.rule_set]).get(rules.rule_set)))
