"""What the routes that record rounds take, and what a batch answers.

The requests are checked by `read_round`. These describe them, and say which fields are not ignored.
"""

from typing import Any

from rest_framework import serializers

from rounds.core.record import (
    Status,
)
from rounds.web.warnings import warnings_field
from rules.api.schema import AmountIn, CardsIn, NameOrOptions
from rules.api.serializers import TableBetSerializer
from rules.engine.errors import REFUSAL_CODES
from rules.serializers import values_of

LARGEST_BATCH = 1000
Shape = serializers.Serializer[Any]


class NewHandSerializer(Shape):
    player = serializers.CharField(
        max_length=100,
        required=False,
        help_text="The game's stable id. A box has none, and a partial round may lack it.",
    )
    display_name = serializers.CharField(max_length=100, required=False, help_text="What table-mates see.")
    robot = serializers.BooleanField(required=False)
    seat = serializers.IntegerField(
        required=False, min_value=0, help_text="By default, the order of `hands`."
    )
    banker = serializers.BooleanField(required=False)
    cards = CardsIn()
    bet = AmountIn(required=False)
    balance = AmountIn(required=False, help_text="From before the round.")
    claimed_type = serializers.CharField(required=False, help_text="What the game called the hand.")
    paid = AmountIn(required=False, help_text="The net result that the game booked.")
    tax = AmountIn(required=False, help_text="The commission that the game says it took.")


class NewBettorSerializer(Shape):
    player = serializers.CharField(max_length=100, required=False, help_text="As for a hand.")
    display_name = serializers.CharField(max_length=100, required=False)
    robot = serializers.BooleanField(required=False)
    bets = TableBetSerializer(many=True, required=False, help_text="Required, unless the round is partial.")
    balance = AmountIn(required=False)
    paid = AmountIn(required=False, help_text="The net result of all their bets.")
    tax = AmountIn(required=False)


class NewRoundSerializer(Shape):
    ref = serializers.CharField(max_length=100, help_text="The game's own id. Sending it again is safe.")
    played_at = serializers.DateTimeField(help_text="Without an offset, in the source's zone.")
    table = serializers.CharField(max_length=100, required=False)
    rules = NameOrOptions(required=False, help_text="A name or options; by default the source's.")
    card_codes = NameOrOptions(required=False, help_text="The scheme, where cards are numbers.")
    bid = serializers.IntegerField(required=False, min_value=1, max_value=100)
    partial = serializers.BooleanField(  # type: ignore[assignment]
        required=False, help_text="Players, bets and the bid may be missing, and are then unknown."
    )
    hands_dealt = serializers.IntegerField(
        required=False, help_text="In a partial round, how many sat, if some hands are missing."
    )
    rules_options = serializers.DictField(required=False, help_text="As a stored round has them.")
    hands = NewHandSerializer(many=True)
    bettors = NewBettorSerializer(
        many=True, required=False, help_text="For shared hands: up to 5,000 who back the boxes in `hands`."
    )


class BatchSerializer(Shape):
    rounds = serializers.ListField(child=NewRoundSerializer(), max_length=LARGEST_BATCH)


class BatchResultSerializer(Shape):
    ref = serializers.CharField(allow_null=True)
    result = serializers.ChoiceField(["recorded", "known", "refused"])
    id = serializers.IntegerField(allow_null=True)
    status = serializers.ChoiceField(values_of(Status), allow_null=True)
    code = serializers.ChoiceField(REFUSAL_CODES, allow_null=True)
    detail = serializers.CharField(allow_null=True)
    warnings = warnings_field()


class BatchResultsSerializer(Shape):
    results = BatchResultSerializer(many=True)
