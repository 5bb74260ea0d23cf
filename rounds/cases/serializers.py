"""What the dispute and correction routes take and give, with an example of each."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict, cast

from django import forms
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request

from rounds.actor import Actor
from rounds.cases.queries import CorrectionInRound, DisputeInRound
from rounds.core.values import LONGEST_MESSAGE
from rounds.history.serializers import SettlementFields, local_iso, settlement_document
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Source
from rounds.models.disputes import Stage
from rounds.web.api import FormatForm, Row
from rounds.web.fields import IdField, TextField
from rules.api.schema import serializer_of
from rules.engine.values import LONGEST_NAME
from rules.serializers import Time, Url, values_of

CORRECTION_COLUMNS = (
    *("id", "source", "round", "ref", "kind", "at", "by", "proposed_by", "reason"),
    *("owed", "applied", "applied_at", "seat", "player", "amount"),
)
# A file has no status links, so that it can be handed on.
DISPUTE_COLUMNS = (
    *("id", "source", "round", "ref", "player", "message", "at", "by", "state", "reason"),
    *("decided_at", "decided_by", "correction", "amount"),
)
Shape = serializers.Serializer[Any]


class ListParameters(FormatForm):
    round = IdField()
    ref = TextField(required=False)
    cursor = IdField()
    descriptions = FormatForm.descriptions | {"round": "A round's id.", "ref": "In place of `round`."}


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


class CorrectionDocument(SettlementFields):
    id: int
    source: str
    round: int
    ref: str
    applied: Annotated[bool, "Whether every entry is applied."]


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
    document = settlement_document(settlement, record, source)
    left_out = settlement.marked_seats if only_unmarked else ()
    return {
        **document,
        "entries": [entry for entry in document["entries"] if entry["seat"] not in left_out],
        "id": cast(int, settlement.id),
        "source": source.name,
        "round": record.id,
        "ref": record.ref,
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


def correction_rows(correction: Row) -> list[Row]:
    """A row of a CSV file for each player's entry. A correction that moves nothing still gets one."""
    marked = {"owed": False, "applied": True}
    return [
        {**correction, **entry, **(marked if entry["seat"] in correction["applied_seats"] else {})}
        for entry in correction["entries"]
    ] or [correction]


def dispute_rows(dispute: Row) -> list[Row]:
    row = dict(dispute)
    if dispute["reason"] is not None:
        row |= {"decided_at": dispute["steps"][-1]["at"], "decided_by": dispute["steps"][-1]["by"]}
    if correction := dispute["correction"]:
        amounts = {entry["player"]: entry["amount"] for entry in correction["entries"]}
        row |= {"correction": correction["id"], "amount": amounts.get(dispute["player"], "0.00")}
    return [row]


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

APPLIED = {"owed": False, "applied": True, "applied_seats": [2], "applied_at": "2026-03-02T09:06:00+08:00"}
