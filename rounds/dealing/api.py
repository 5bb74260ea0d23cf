"""The routes under `deals/`."""

from typing import Any

from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.dealing.services import LONGEST_SEED, commit_deal, get_deal, play_deal
from rounds.history.api import RECORDED, recorded
from rounds.history.recording_serializers import NewBettorSerializer, NewHandSerializer, NewRoundSerializer
from rounds.web.api import RecordsView, operation
from rounds.web.warnings import with_warnings

DEAL = {
    "id": 3,
    "commitment": "804b06af13f41109842a29b7180b00d49fbabdd82e4bd728d339e9d8d08d298f",
    "state": "open",
    "expires_at": "2026-03-01T13:14:00Z",
    "log_index": 41,
    "round": None,
}


class DealSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    commitment = serializers.CharField(help_text="SHA-256 of the server seed, in hex.")
    state = serializers.ChoiceField(["open", "played", "expired"])
    expires_at = serializers.DateTimeField()
    log_index = serializers.IntegerField()
    round = serializers.IntegerField(source="round_id", allow_null=True)


class PlayHandSerializer(NewHandSerializer):
    cards = claimed_type = paid = tax = None  # type: ignore[assignment]
    client_seed = serializers.CharField(
        allow_blank=True, max_length=LONGEST_SEED, help_text="Hashed as sent."
    )


class PlayBettorSerializer(NewBettorSerializer):
    paid = tax = None  # type: ignore[assignment]


class PlaySerializer(NewRoundSerializer):
    card_codes = partial = hands_dealt = None  # type: ignore[assignment]
    hands = PlayHandSerializer(many=True)
    bettors = PlayBettorSerializer(many=True, required=False, help_text="For shared hands.")
    example = {
        "ref": "R1002",
        "played_at": "2026-03-01T20:15:00+08:00",
        "hands": [
            {"player": "alice", "banker": True, "client_seed": "好运"},
            {"player": "bob", "bet": 10, "client_seed": "7d1f0c"},
        ],
    }


class Deals(RecordsView):
    @operation("commit_deal", {201: DealSerializer}, request=None, result=DEAL)
    def post(self, request: Request) -> Response:
        """Commit to a shuffle. Show the commitment to the players before you ask for their seeds."""
        require(self.actor.may_record)
        self.read_parameters()
        deal = commit_deal(source=self.source, actor=self.actor)
        return Response(DealSerializer(deal).data, status.HTTP_201_CREATED)


class OneDeal(RecordsView):
    @operation("get_deal", DealSerializer, result=DEAL)
    def get(self, request: Request, deal_id: int) -> Response:
        """Whether a deal is open, played or expired. Only its round shows its seed."""
        return Response(DealSerializer(get_deal(self.actor, deal_id)).data)


class PlayDeal(RecordsView):
    @operation(
        "play_deal",
        RECORDED,
        conflict="The deal was played otherwise, or the ref is taken.",
        request=PlaySerializer,
    )
    def post(self, request: Request, deal_id: int) -> Response:
        """Deal and record the round. A refused play leaves the deal open; after an hour: `deal_expired`."""
        require(self.actor.may_record)
        result = play_deal(deal_id=deal_id, data=request.data, actor=self.actor)
        document, code = recorded(result, self.actor.sources().get(deal=deal_id))
        return Response(with_warnings(document, request.data, PlaySerializer), code)
