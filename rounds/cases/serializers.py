"""What the dispute and correction routes take and give, with an example of each."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict, cast

from django import forms
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request

from rounds.actor import Actor
from rounds.cases.queries import CorrectionInRound, DisputeInRound
from rounds.core.settlements import SettlementKind
from rounds.core.values import LONGEST_MESSAGE
from rounds.history.serializers import SettlementEntryDocument, local_iso, settlement_document
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Source
from rounds.models.disputes import Stage
from rounds.web.fields import TextField
from rules.api.schema import serializer_of
from rules.engine.values import LONGEST_NAME
from rules.serializers import Amount, Time, Url, values_of

CORRECTION_KINDS = tuple(kind.value for kind in SettlementKind if kind != SettlementKind.ORIGINAL)
Shape = serializers.Serializer[Any]


class ListParameters(forms.Form):
    round = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    ref = TextField(required=False)
    cursor = forms.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    format = forms.ChoiceField(required=False, choices=[("json", "json"), ("csv", "csv")])
    descriptions = {
        "round": "A round's id.",
        "ref": "A round's ref, in place of its id.",
        "format": "A CSV file has every row, unless `limit` is given.",
    }


class DisputeParameters(ListParameters):
    state = forms.ChoiceField(required=False, choices=Stage.choices)
    player = TextField(required=False)


class CorrectionParameters(ListParameters):
    applied = forms.TypedChoiceField(
        required=False,
        choices=[(word, word) for word in ("true", "false", "True", "False")],
        coerce=lambda word: word.lower() == "true",
        empty_value=None,
    )
    descriptions = ListParameters.descriptions | {
        "applied": "`false` gives only the entries that the game has yet to apply."
    }


class NewDisputeSerializer(Shape):
    round = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, required=False, help_text="Its id.")
    ref = serializers.CharField(max_length=LONGEST_NAME, required=False, help_text="In place of `round`.")
    player = serializers.CharField(
        max_length=LONGEST_NAME, required=False, help_text="The game's id. Players may leave out their own."
    )
    message = serializers.CharField(max_length=LONGEST_MESSAGE)


class MarkSerializer(Shape):
    player = serializers.CharField(
        max_length=LONGEST_NAME,
        required=False,
        help_text="Marks only this player's entry. Without it, all are marked.",
    )

    def validate(self, attrs: Mapping[str, Any]) -> Mapping[str, Any]:
        # If a misspelt `player` were ignored, every entry would be marked, and no mark can be taken back.
        if self.initial_data.keys() - attrs.keys():
            raise serializers.ValidationError(_("Send only `player`, or no body."), "unknown_field")
        return attrs


class CorrectionDocument(TypedDict):
    id: int
    source: str
    round: int
    ref: str
    kind: Annotated[str, CORRECTION_KINDS]
    at: Time
    by: str
    proposed_by: Annotated[str | None, "Where `by` was the second auditor."]
    reason: str
    owed: Annotated[bool, "Whether the game still has to apply some of it."]
    applied: Annotated[bool, "Whether every entry is applied."]
    applied_seats: Annotated[list[int], "The seats whose entries are applied."]
    applied_at: Time | None
    house: Annotated[Amount | None, "Null for a bettor, who is shown only their own entry."]
    entries: Annotated[list[SettlementEntryDocument], "Each amount is to be added to the player's points."]


class DisputeStepDocument(TypedDict):
    state: Annotated[str, values_of(Stage)]
    at: Time
    by: str
    reason: Annotated[str | None, "A player gets only those of outcomes."]


class DisputeDocument(TypedDict):
    id: int
    source: str
    round: int
    ref: str
    player: str
    message: str
    at: Time
    by: str
    state: Annotated[str, values_of(Stage)]
    reason: Annotated[str | None, "Of the outcome; null until there is one."]
    correction: CorrectionDocument | None
    steps: list[DisputeStepDocument]
    status_url: Annotated[Url, "For the player. It needs no sign-in, and does not expire."]


CorrectionSerializer = serializer_of(CorrectionDocument)
DisputeSerializer = serializer_of(DisputeDocument)


def correction_document(
    correction: CorrectionInRound, source: Source, *, only_unmarked: bool = False
) -> CorrectionDocument:
    """The settlement as its round lists it, and which round that is."""
    record, settlement = correction
    document, left_out = (
        settlement_document(settlement, record, source),
        settlement.marked_seats if only_unmarked else (),
    )
    return {
        **document,
        "entries": [entry for entry in document["entries"] if entry["seat"] not in left_out],
        "id": cast(int, settlement.id),
        "source": source.name,
        "round": record.id,
        "ref": record.ref,
        "applied_seats": settlement.applied_seats,
        "applied": settlement.applied_at is not None,
    }


def dispute_document(found: DisputeInRound, actor: Actor, request: Request) -> DisputeDocument:
    dispute, source, correction = found.dispute, found.source, found.correction
    return {
        "id": dispute.pk,
        "source": source.name,
        "round": dispute.round_id,
        "ref": found.record.ref,
        "player": dispute.player.name,
        "message": dispute.message,
        "at": local_iso(dispute.as_sent.at, source),
        "by": dispute.as_sent.by,
        "state": dispute.stage.value,
        "reason": dispute.outcome.reason if dispute.outcome else None,
        "correction": correction_document(correction, source) if correction else None,
        "steps": [
            {
                "state": step.state,
                "at": local_iso(step.at, source),
                "by": step.by,
                "reason": step.reason if actor.sees_all_players or step.is_outcome else None,
            }
            for step in dispute.steps
        ],
        "status_url": request.build_absolute_uri(found.status_path),
    }


NEW_DISPUTE = {"round": 7, "player": "bob", "message": "I bet 10 and lost 20."}

DISPUTE = {
    "id": 3,
    "source": "default",
    "ref": "R1001",
    **NEW_DISPUTE,
    "at": "2026-03-01T20:31:00+08:00",
    "by": "key:game",
    "state": "open",
    "reason": None,
    "correction": None,
    "steps": [],
    "status_url": "http://127.0.0.1:8000/disputes/3/5f0c2a9e41d7b3866c1e0a74d92b58f3/",
}

CORRECTION = {
    "id": 2,
    "source": "default",
    "round": 7,
    "ref": "R1001",
    "kind": "top_up",
    "at": "2026-03-02T09:05:00+08:00",
    "by": "user:auditor",
    "proposed_by": None,
    "reason": "The game paid bob −20, but the rules say −10.",
    "owed": True,
    "applied": False,
    "applied_seats": [],
    "applied_at": None,
    "house": "-10.00",
    "entries": [{"seat": 2, "player": "bob", "amount": "10.00"}],
}

APPLIED_CORRECTION = {
    **CORRECTION,
    "owed": False,
    "applied": True,
    "applied_seats": [2],
    "applied_at": "2026-03-02T09:06:00+08:00",
}
