"""The routes that need no key: judging without recording, and the rule sets."""

from functools import partial

from django import forms
from django.http import Http404
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from rules import classify, compare
from rules import serializers as documents
from rules.api import serializers
from rules.api.bodies import RequestBody
from rules.api.lists import list_of, list_response
from rules.api.parameters import LIMIT, check_parameters, parameters_of, read_limit
from rules.api.schema import serializer_of
from rules.engine.settle import settle_round
from rules.paging import paginate
from rules.queries import find_version, known_odds, rule_sets_after

BANKER, PLAYER = "AD 2S 3C 5D KH", "4S 5S 8S 9C JH"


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
