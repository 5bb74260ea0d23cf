"""Describes the requests that only judge, for the OpenAPI document. The engine checks them, not these."""

from typing import Any

from rest_framework import serializers

from rules.api.schema import AmountIn, CardsIn, NameOrOptions

Shape = serializers.Serializer[Any]


class QuestionSerializer(Shape):
    rules = NameOrOptions(required=False, help_text="A preset's name or options; by default classic.")
    card_codes = NameOrOptions(required=False, help_text="The scheme, where cards are numbers.")


class ClassifySerializer(QuestionSerializer):
    cards = CardsIn()


class CompareSerializer(QuestionSerializer):
    banker = CardsIn()
    player = CardsIn()


class TableHandSerializer(Shape):
    cards = CardsIn()
    player = serializers.CharField(max_length=100, required=False)
    banker = serializers.BooleanField(required=False)
    bet = AmountIn(required=False, help_text="With no bets at all, the round is only judged.")
    balance = AmountIn(required=False, help_text="From before the round; it counts only under a cap.")


class TableBetSerializer(Shape):
    seat = serializers.IntegerField(min_value=1, help_text="The box's place in `hands`, from 1.")
    bet = AmountIn()
    kind = serializers.CharField(required=False, help_text="One of the rules' `bet_kinds`.")


class TableBettorSerializer(Shape):
    player = serializers.CharField(max_length=100, required=False)
    bets = TableBetSerializer(many=True)


class SettleSerializer(QuestionSerializer):
    hands = TableHandSerializer(many=True)
    bettors = TableBettorSerializer(
        many=True, required=False, help_text="For shared hands: up to 5,000 who back the boxes in `hands`."
    )
    bid = serializers.IntegerField(required=False, min_value=1, max_value=100)
