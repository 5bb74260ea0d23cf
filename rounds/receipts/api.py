"""The routes for a receipt, for the feed of changes, and for what anyone may fetch of a log."""

from functools import partial
from typing import Annotated, Any, NotRequired, TypedDict

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.history.api import RoundView
from rounds.history.queries import as_many_as_fit, visible_rounds
from rounds.history.serializers import round_document
from rounds.ledger.log import consistency_proof
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Checkpoint, KeyChange
from rounds.models.guards import fact_models
from rounds.proofs.checkpoints import to_base64
from rounds.receipts.queries import changes_after, receipt_for
from rounds.web.api import RecordsView, operation
from rules.api.parameters import LIMIT, check_parameters, list_of, list_response, read_limit
from rules.api.schema import serializer_of
from rules.api.views import PublicView
from rules.engine.messages import printable
from rules.paging import paginate
from rules.serializers import Time

SOURCE_NAME = OpenApiParameter("source", location="path", examples=[OpenApiExample("Default", "default")])
PLAYER = OpenApiParameter("player", description="For a shared round: the bettor whose bets it is to show.")
TEXT = {(200, "text/plain"): str}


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
    totals: NotRequired[Annotated[list[ProvenEntryDocument], "In a shared round: the sums that are shown."]]
    deal: NotRequired[Annotated[ProvenEntryDocument, "For a round dealt here: its commitment's entry."]]


class OneReceipt(RoundView):
    @operation("get_receipt", serializer_of(ReceiptDocument), PLAYER)
    def get(self, request: Request, round_id: int | None = None) -> Response:
        """Proof that the round and its corrections are in the signed log. It can be checked offline."""
        player = request.query_params.get("player", "").strip()
        return Response(receipt_for(self.actor, self.id_of(round_id, "player"), player))


class FeedParameters(forms.Form):
    after = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)
    hash = forms.RegexField("^[0-9a-fA-F]{64}$", required=False, strip=True)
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
        source="fact_id", allow_null=True, help_text="Of the correction or other fact."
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
    @operation(
        "list_changes",
        list_of(ChangeSerializer),
        FeedParameters,
        LIMIT,
        conflict="`log_diverged`: entry `after` does not have that hash.",
        result=FEED_EXAMPLE,
        tags=["log"],
    )
    def get(self, request: Request) -> Response:
        """Everything that happened, in log order. `next` is null once you have caught up.

        Keep the `index` and `hash` of the last result, and send them back to get what is new.
        """
        require(self.actor.sees_all_players)
        given = self.read_parameters(FeedParameters, "limit")
        page = paginate(
            partial(changes_after, self.source, given["after"], given["hash"]), read_limit(request)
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
    @operation("get_checkpoint", TEXT, SOURCE_NAME)
    def get(self, request: Request, source: str) -> HttpResponse:
        """The log's head: a C2SP `tlog-checkpoint` in a `signed-note`. Keep one: it exposes any rollback."""
        return _text(_checkpoint_of(source).note)


class CurrentKey(PublicView):
    @operation("get_verifier_key", TEXT, SOURCE_NAME)
    def get(self, request: Request, source: str) -> HttpResponse:
        """The key that checks new checkpoints and receipts."""
        return _text(_checkpoint_of(source).verifier_key)


class PublishedKeyDocument(TypedDict):
    key: str
    replaced_at: Annotated[Time | None, "Null for the key in use."]


class PublishedKeysDocument(TypedDict):
    keys: list[PublishedKeyDocument]


class AllKeys(PublicView):
    @operation("list_verifier_keys", serializer_of(PublishedKeysDocument), SOURCE_NAME)
    def get(self, request: Request, source: str) -> Response:
        """Every key that has signed this log, newest first."""
        checkpoint = _checkpoint_of(source)
        changes = KeyChange.objects.filter(source=checkpoint.source_id).order_by("-log_index")
        keys = [(checkpoint.verifier_key, None), *changes.values_list("old_key", "at")]
        return Response({"keys": [{"key": key, "replaced_at": at} for key, at in keys]})


class SizesForm(forms.Form):
    old = forms.IntegerField(min_value=0)
    new = forms.IntegerField(min_value=0, required=False)
    descriptions = {"new": "The present size by default."}


class ConsistencyDocument(TypedDict):
    old: int
    new: int
    proof: Annotated[list[str], "Base64 hashes, as in RFC 6962."]


PROOF = {"old": 1, "new": 2, "proof": ["lqKW0iTyhcZ77pPDD4owkVfw2qNdxbh+QQt4YwoJz8c="]}


class Consistency(PublicView):
    @operation(
        "get_consistency_proof", serializer_of(ConsistencyDocument), SOURCE_NAME, SizesForm, result=PROOF
    )
    def get(self, request: Request, source: str) -> Response:
        """Proof that the log at one size extends the log at an earlier size."""
        checkpoint, form = _checkpoint_of(source), SizesForm(request.query_params)
        check_parameters(form)
        old, new = form.cleaned_data["old"], form.cleaned_data["new"]
        new = checkpoint.size if new is None else new
        proof = consistency_proof(checkpoint, old, new)
        return Response({"old": old, "new": new, "proof": list(map(to_base64, proof))})
