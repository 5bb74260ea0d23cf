"""A round as a request brings it, and what a batch answers.

The requests are checked by `read_round`. These describe them, and say which fields are not ignored.
"""

from functools import partial
from typing import Annotated, Any, NotRequired, TypedDict

from rest_framework import serializers

from rounds.core.record import Status
from rounds.web.warnings import WarningDocument
from rules.api.schema import AmountIn, CardsIn, NameOrOptions
from rules.api.serializers import TableBetSerializer
from rules.engine.errors import REFUSAL_CODES
from rules.engine.values import LONGEST_NAME
from rules.serializers import values_of

LARGEST_BATCH = 1000
Shape = serializers.Serializer[Any]
name_field = partial(serializers.CharField, max_length=LONGEST_NAME, required=False)


class NewStakeSerializer(Shape):
    player = name_field(help_text="The game's stable id. A box has none, and a partial round may lack it.")
    display_name = name_field(help_text="What table-mates see.")
    robot = serializers.BooleanField(required=False)
    balance = AmountIn(required=False, help_text="From before the round.")
    paid = AmountIn(required=False, help_text="The net result that the game booked.")
    tax = AmountIn(required=False, help_text="The commission that the game says it took.")


class NewHandSerializer(NewStakeSerializer):
    seat = serializers.IntegerField(required=False, min_value=0, help_text="By default, its position.")
    banker = serializers.BooleanField(required=False)
    cards = CardsIn()
    bet = AmountIn(required=False)
    claimed_type = serializers.CharField(required=False, help_text="What the game called the hand.")


class NewBettorSerializer(NewStakeSerializer):
    bets = TableBetSerializer(many=True, required=False, help_text="Required, unless the round is partial.")


class NewRoundSerializer(Shape):
    ref = name_field(required=True, help_text="The game's own id. Sending it again is safe.")
    played_at = serializers.DateTimeField(help_text="Without an offset, in the source's zone.")
    table = name_field()
    rules = NameOrOptions(required=False, help_text="A name or options; by default the source's.")
    card_codes = NameOrOptions(required=False, help_text="The scheme, where cards are numbers.")
    bid = serializers.IntegerField(required=False, min_value=1, max_value=100)
    partial = serializers.BooleanField(  # type: ignore[assignment]
        required=False, help_text="Players, bets and the bid may be missing, and are then unknown."
    )
    hands_dealt = serializers.IntegerField(required=False, help_text="How many sat, if hands are missing.")
    rules_options = serializers.DictField(required=False, help_text="As a stored round has them.")
    hands = NewHandSerializer(many=True)
    bettors = NewBettorSerializer(many=True, required=False, help_text="Up to 5,000, who back shared hands.")
    example: dict[str, Any] = {
        "ref": "R1001",
        "played_at": "2026-03-01T20:15:00+08:00",
        "table": "T1",
        "hands": [
            {
                "player": "alice",
                "banker": True,
                "cards": "AD 2S 3C 5D KH",
                "claimed_type": "牛一",
                "paid": 10,
            },
            {"player": "bob", "cards": "4S 5S 8S 9C JH", "bet": 10, "paid": -20},
        ],
    }


class BatchSerializer(Shape):
    rounds = serializers.ListField(child=NewRoundSerializer(), max_length=LARGEST_BATCH)
    example = {"rounds": [NewRoundSerializer.example]}


class BatchResultDocument(TypedDict):
    ref: str | None
    result: Annotated[str, ("recorded", "known", "refused")]
    id: int | None
    status: Annotated[str | None, values_of(Status)]
    code: Annotated[str | None, REFUSAL_CODES]
    detail: str | None
    warnings: NotRequired[list[WarningDocument]]


class BatchResultsDocument(TypedDict):
    results: list[BatchResultDocument]
