"""The routes for a receipt, for the feed of changes, and for what anyone may fetch of a log."""

from functools import partial
from typing import Annotated, Any, NotRequired, TypedDict

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import (
    OpenApiExample,
    OpenApiParameter,
    OpenApiResponse,
    extend_schema,
    extend_schema_field,
)
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.history.api import RefParameter
from rounds.history.queries import as_many_as_fit, round_by_ref, visible_rounds
from rounds.history.serializers import round_document
from rounds.ledger.log import consistency_proof
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Checkpoint, KeyChange
from rounds.models.guards import fact_models
from rounds.proofs.checkpoints import to_base64
from rounds.receipts.queries import changes_after, receipt_for
from rounds.web.api import SOURCE, RecordsView
from rules.api.lists import list_of, list_response
from rules.api.parameters import LIMIT, check_parameters, parameters_of, read_limit
from rules.api.schema import ErrorSerializer, serializer_of
from rules.api.views import PublicView
from rules.engine.messages import printable
from rules.paging import paginate

LEAF_PATTERN = "^[0-9a-fA-F]{64}$"

SOURCE_NAME = OpenApiParameter(
    "source", location="path", examples=[OpenApiExample("The first source", "default")]
)
TEXT = {(200, "text/plain"): str}
log_route = partial(extend_schema, tags=["log"], parameters=[SOURCE_NAME])


class ProvenEntryDocument(TypedDict):
    entry: Annotated[str, "The entry's bytes, in base64."]
    index: int
    proof: Annotated[list[str], "Base64 hashes, from the leaf upward."]


class ProvenCorrectionDocument(ProvenEntryDocument):
    postings: NotRequired[Annotated[list[ProvenEntryDocument], "In a shared round: the amounts shown."]]


class ReceiptDocument(ProvenEntryDocument):
    checkpoint: Annotated[str, "The signed head that every proof leads to."]
    corrections: list[ProvenCorrectionDocument]
    bettors: NotRequired[Annotated[list[ProvenEntryDocument], "In a shared round: the bettors shown."]]
    totals: NotRequired[
        Annotated[
            list[ProvenEntryDocument], "In a shared round: the hands' amounts and the commission shown."
        ]
    ]
    deal: NotRequired[Annotated[ProvenEntryDocument, "For a round dealt here: its commitment's entry."]]


class ReceiptParameters(forms.Form):
    player = forms.CharField(required=False)
    descriptions = {"player": "For a shared round: the bettor whose bets the receipt is to show."}


class OneReceipt(RecordsView):
    @extend_schema(
        operation_id="get_receipt",
        tags=["rounds"],
        parameters=parameters_of(ReceiptParameters),
        responses=serializer_of(ReceiptDocument),
    )
    def get(self, request: Request, round_id: int) -> Response:
        """Proof that the round and its corrections are in the signed log. It can be checked offline."""
        return Response(receipt_for(self.actor, round_id, request.query_params.get("player", "")))


class ReceiptByRefParameters(RefParameter, ReceiptParameters):
    descriptions = RefParameter.descriptions | ReceiptParameters.descriptions


class ReceiptByRef(RecordsView):
    @extend_schema(
        operation_id="get_receipt_by_ref",
        tags=["rounds"],
        parameters=[*parameters_of(ReceiptByRefParameters), SOURCE],
        responses=serializer_of(ReceiptDocument),
    )
    def get(self, request: Request) -> Response:
        """The receipt of the round that holds this ref."""
        given = self.read_parameters(ReceiptByRefParameters)
        return Response(receipt_for(self.actor, round_by_ref(self.actor, given["ref"]), given["player"]))


class FeedParameters(forms.Form):
    after = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)
    hash = forms.RegexField(LEAF_PATTERN, required=False, strip=True)
    expand = forms.ChoiceField(required=False, choices=[("round", "round")])
    descriptions = {
        "after": "The last index that you have.",
        "hash": "The hash of that entry.",
        "expand": "With `round`, each result's `round` is the whole round as it stands now, not its id.",
    }


@extend_schema_field({"oneOf": [{"type": "integer"}, {"$ref": "#/components/schemas/StoredRound"}]})
class RoundOrId(serializers.IntegerField):
    pass


class ChangeSerializer(serializers.Serializer[Any]):
    index = serializers.IntegerField(source="log_index")
    hash = serializers.CharField(help_text="The leaf hash, in hex.")
    kind = serializers.ChoiceField(sorted(model.entry_kind for model in fact_models()))
    round = RoundOrId(source="round_id", allow_null=True, help_text="The round to fetch again; see `expand`.")
    ref = serializers.CharField(allow_null=True, help_text="That round's ref.")
    id = serializers.IntegerField(
        source="fact_id", allow_null=True, help_text="Of the correction, dispute, deal or other fact."
    )
    at = serializers.DateTimeField(allow_null=True)


FEED_EXAMPLE = {
    "index": 41,
    "hash": "9f0e1c3b5a7d2e4f6081a3c5e7092b4d6f8a1c3e5072946b8d0f2a4c6e819b3d",
    "kind": "correction",
    "round": 7,
    "ref": "R1001",
    "id": 2,
    "at": "2026-03-02T09:30:00Z",
}


class Changes(RecordsView):
    @extend_schema(
        operation_id="list_changes",
        tags=["log"],
        summary="Everything that happened, in log order",
        description="Keep the `index` and `hash` of the last result, and send them back to get what is new. "
        "`next` is null once you have caught up.",
        parameters=[*parameters_of(FeedParameters), LIMIT, SOURCE],
        responses={
            200: list_of(ChangeSerializer),
            409: OpenApiResponse(ErrorSerializer, "`log_diverged`: entry `after` does not have that hash."),
        },
        examples=[
            OpenApiExample("A correction", {"next": None, "results": [FEED_EXAMPLE]}, response_only=True)
        ],
    )
    def get(self, request: Request) -> Response:
        require(self.actor.sees_all_players)
        given = self.read_parameters(FeedParameters, "limit")
        page = paginate(
            lambda count: changes_after(self.source, after=given["after"], seen=given["hash"], limit=count),
            read_limit(request),
        )
        if given["expand"]:
            page = as_many_as_fit(page)
        results = ChangeSerializer(page.rows, many=True).data
        if given["expand"]:
            records = visible_rounds(self.actor, list({item.round_id for item in page.rows if item.round_id}))
            documents = {record.id: round_document(record, self.source) for record in records}
            for result in results:
                result["round"] = documents.get(result["round"])
        following = page.next and {"after": page.next.log_index, "hash": page.next.hash}
        return list_response(request, results, following)


def _checkpoint_of(source: str) -> Checkpoint:
    """Checkpoints are public, so this takes no actor."""
    return get_object_or_404(Checkpoint, source__name=printable(source))


def _text(text: str) -> HttpResponse:
    return HttpResponse(text, "text/plain; charset=utf-8", headers={"Cache-Control": "no-cache"})


class LatestCheckpoint(PublicView):
    @log_route(
        operation_id="get_checkpoint",
        summary="The signed head of a source's log",
        description="A C2SP `tlog-checkpoint` in a `signed-note`. Keep one: it exposes any later rollback.",
        responses=TEXT,
    )
    def get(self, request: Request, source: str) -> HttpResponse:
        return _text(_checkpoint_of(source).note)


class CurrentKey(PublicView):
    @log_route(
        operation_id="get_verifier_key",
        summary="The key that checks new checkpoints and receipts",
        responses=TEXT,
    )
    def get(self, request: Request, source: str) -> HttpResponse:
        return _text(_checkpoint_of(source).verifier_key)


class PublishedKeySerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    replaced_at = serializers.DateTimeField(allow_null=True, help_text="Null for the key in use.")


class PublishedKeysSerializer(serializers.Serializer[Any]):
    keys = PublishedKeySerializer(many=True)


class AllKeys(PublicView):
    @log_route(
        operation_id="list_verifier_keys",
        summary="Every key that has signed this log, newest first",
        responses=PublishedKeysSerializer,
    )
    def get(self, request: Request, source: str) -> Response:
        checkpoint = _checkpoint_of(source)
        changes = KeyChange.objects.filter(source=checkpoint.source_id).order_by("-log_index")
        keys = [(checkpoint.verifier_key, None), *changes.values_list("old_key", "at")]
        return Response(
            PublishedKeysSerializer({"keys": [{"key": key, "replaced_at": at} for key, at in keys]}).data
        )


class SizesForm(forms.Form):
    old = forms.IntegerField(min_value=0)
    new = forms.IntegerField(min_value=0, required=False)
    descriptions = {"new": "The present size by default."}


class ConsistencySerializer(serializers.Serializer[Any]):
    old = serializers.IntegerField()
    new = serializers.IntegerField()
    proof = serializers.ListField(child=serializers.CharField(), help_text="Base64 hashes, as in RFC 6962.")


class Consistency(PublicView):
    @log_route(
        operation_id="get_consistency_proof",
        summary="Proof that the log at one size extends the log at an earlier size",
        parameters=[SOURCE_NAME, *parameters_of(SizesForm)],
        responses=ConsistencySerializer,
        examples=[
            OpenApiExample(
                "From one entry to two",
                {"old": 1, "new": 2, "proof": ["lqKW0iTyhcZ77pPDD4owkVfw2qNdxbh+QQt4YwoJz8c="]},
            )
        ],
    )
    def get(self, request: Request, source: str) -> Response:
        checkpoint = _checkpoint_of(source)
        form = SizesForm(request.query_params)
        check_parameters(form)
        old, new = form.cleaned_data["old"], form.cleaned_data["new"]
        new = checkpoint.size if new is None else new
        proof = consistency_proof(checkpoint, old, new)
        return Response({"old": old, "new": new, "proof": list(map(to_base64, proof))})
