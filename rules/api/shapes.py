"""The shapes in the OpenAPI document. `Question` checks what comes in, not these."""

from typing import Any

from rest_framework import serializers

from rules import Outcome, Reason, Winner
from rules.api.schema import AmountIn, AmountOut, CardsIn, NameOrOptions
from rules.engine.hand_types import KEYS

Shape = serializers.Serializer[Any]
REASONS = [reason.value for reason in Reason]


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


class SettleSerializer(QuestionSerializer):
    hands = TableHandSerializer(many=True)
    bid = serializers.IntegerField(required=False, min_value=1, max_value=100)


class ClassificationSerializer(Shape):
    type = serializers.ChoiceField(KEYS)
    code = serializers.IntegerField(help_text="A name, not a strength.")
    name = serializers.CharField(help_text="In the request's language.")
    chinese = serializers.CharField()
    cards = serializers.CharField()
    ten = serializers.ListField(
        child=serializers.CharField(), help_text="The three that make a multiple of ten."
    )
    rest = serializers.ListField(child=serializers.CharField())
    multiplier = serializers.IntegerField()
    explanation = serializers.CharField()


class DuelSerializer(Shape):
    winner = serializers.ChoiceField([winner.value for winner in Winner])
    reason = serializers.ChoiceField(REASONS)
    explanation = serializers.CharField()
    multiplier = serializers.IntegerField(help_text="The winner's; 0 for a push.")
    banker_card = serializers.CharField(
        allow_null=True, help_text="Where two cards broke a tie, the banker's."
    )
    player_card = serializers.CharField(allow_null=True)
    banker = ClassificationSerializer()
    player = ClassificationSerializer()


class SettledHandSerializer(Shape):
    player = serializers.CharField(allow_null=True)
    banker = serializers.BooleanField()
    cards = serializers.CharField()
    type = serializers.ChoiceField(KEYS)
    outcome = serializers.ChoiceField([outcome.value for outcome in Outcome], allow_null=True)
    reason = serializers.ChoiceField(REASONS, allow_null=True)
    due = AmountOut(help_text="The net result, after commission.")
    commission = AmountOut()
    explanation = serializers.CharField()


class SettledTableSerializer(Shape):
    hands = SettledHandSerializer(many=True)
    commission = AmountOut(help_text="The dues and this sum to zero.")


class OddsSerializer(Shape):
    rules = serializers.CharField()
    sha256 = serializers.CharField(help_text="Of every hand's type code.")
    hands = serializers.IntegerField()
    counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="Hands by type, weakest first."
    )
    duels = serializers.IntegerField(help_text="Ordered pairs of hands that share no card.")
    banker_wins = serializers.IntegerField()
    pushes = serializers.IntegerField()
    player_wins = serializers.IntegerField()
    banker_gains = serializers.IntegerField(
        help_text="The winner's multiplier, summed over the banker's wins."
    )
    player_gains = serializers.IntegerField()


class RuleSetSerializer(Shape):
    name = serializers.CharField()
    version = serializers.IntegerField()
    preset = serializers.BooleanField()
    fingerprint = serializers.CharField()
    options = serializers.DictField(help_text="The differences from classic, in normal form.")
    all_options = serializers.DictField()
    odds = OddsSerializer(
        allow_null=True, help_text="Null for options that came with a round, until a report needs them."
    )


class RuleSetListSerializer(Shape):
    next = serializers.URLField(allow_null=True)
    results = RuleSetSerializer(many=True)
