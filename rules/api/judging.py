"""Judging without recording. These read no table and store nothing."""

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from rules import classify, compare
from rules.api import serializers
from rules.api.bodies import RequestBody
from rules.api.public import PublicView
from rules.engine.settle import settle_round
from rules.serializers import duel_document, hand_document, settlement_document

BANKER, PLAYER = "AD 2S 3C 5D KH", "4S 5S 8S 9C JH"


class Classify(PublicView):
    @extend_schema(
        operation_id="classify",
        tags=["rules"],
        request=serializers.ClassifySerializer,
        responses=serializers.ClassificationSerializer,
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
        return Response(hand_document(classify(hand, body.rules), body.rules))


class Compare(PublicView):
    @extend_schema(
        operation_id="compare",
        tags=["rules"],
        request=serializers.CompareSerializer,
        responses=serializers.DuelSerializer,
        examples=[
            OpenApiExample("Niu 1 against no niu", {"banker": BANKER, "player": PLAYER}, request_only=True)
        ],
    )
    def post(self, request: Request) -> Response:
        """Who wins between the banker and one player, and which card or rule decides it."""
        body = RequestBody(request.data)
        banker, player = body.hands("banker", "player")
        return Response(duel_document(compare(banker, player, body.rules), body.rules))


class Settle(PublicView):
    @extend_schema(
        operation_id="settle",
        tags=["rules"],
        request=serializers.SettleSerializer,
        responses=serializers.SettledTableSerializer,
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
        return Response(settlement_document(settlement, hands, bettors or (), body.rules))
