"""What anyone may fetch of a log: its signed head, its keys, and proof that it only grew."""

from typing import Any

from django import forms
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.proofs.notes import to_base64
from rounds.queries.filters import check_parameters
from rounds.queries.tree import consistency_proof, find_checkpoint, published_keys
from rules.api.public import PublicView

SOURCE_NAME = OpenApiParameter(
    "source", location=OpenApiParameter.PATH, examples=[OpenApiExample("The first source", "default")]
)
SIZE = {"type": "integer", "minimum": 0}
TEXT = {(200, "text/plain"): str}


class TextView(PublicView):
    def text(self, text: str) -> HttpResponse:
        return HttpResponse(text, "text/plain; charset=utf-8", headers={"Cache-Control": "no-cache"})


class LatestCheckpoint(TextView):
    @extend_schema(
        operation_id="get_checkpoint",
        tags=["log"],
        summary="The signed head of a source's log",
        description="A C2SP `tlog-checkpoint` in a `signed-note`. Keep one: it exposes any later rollback.",
        parameters=[SOURCE_NAME],
        responses=TEXT,
    )
    def get(self, request: Request, source: str) -> HttpResponse:
        return self.text(find_checkpoint(source).note)


class CurrentKey(TextView):
    @extend_schema(
        operation_id="get_verifier_key",
        tags=["log"],
        summary="The key that checks new checkpoints and receipts",
        parameters=[SOURCE_NAME],
        responses=TEXT,
    )
    def get(self, request: Request, source: str) -> HttpResponse:
        return self.text(find_checkpoint(source).verifier_key)


class PublishedKeySerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    replaced_at = serializers.DateTimeField(allow_null=True, help_text="Null for the key in use.")


class PublishedKeysSerializer(serializers.Serializer[Any]):
    keys = PublishedKeySerializer(many=True)


class AllKeys(PublicView):
    @extend_schema(
        operation_id="list_verifier_keys",
        tags=["log"],
        summary="Every key that has signed this log, newest first",
        parameters=[SOURCE_NAME],
        responses=PublishedKeysSerializer,
    )
    def get(self, request: Request, source: str) -> Response:
        return Response(PublishedKeysSerializer({"keys": published_keys(find_checkpoint(source))}).data)


class SizesForm(forms.Form):
    old = forms.IntegerField(min_value=0)
    new = forms.IntegerField(min_value=0, required=False)


class ConsistencySerializer(serializers.Serializer[Any]):
    old = serializers.IntegerField()
    new = serializers.IntegerField()
    proof = serializers.ListField(child=serializers.CharField(), help_text="Base64 hashes, as in RFC 6962.")


class Consistency(PublicView):
    @extend_schema(
        operation_id="get_consistency_proof",
        tags=["log"],
        summary="Proof that the log at one size extends the log at an earlier size",
        parameters=[
            SOURCE_NAME,
            OpenApiParameter("old", SIZE, required=True),
            OpenApiParameter("new", SIZE, description="The present size by default."),
        ],
        responses=ConsistencySerializer,
        examples=[
            OpenApiExample(
                "From one entry to two",
                {"old": 1, "new": 2, "proof": ["lqKW0iTyhcZ77pPDD4owkVfw2qNdxbh+QQt4YwoJz8c="]},
            )
        ],
    )
    def get(self, request: Request, source: str) -> Response:
        checkpoint = find_checkpoint(source)
        form = SizesForm(request.query_params)
        check_parameters(form)
        old, new = form.cleaned_data["old"], form.cleaned_data["new"]
        new = checkpoint.size if new is None else new
        proof = consistency_proof(checkpoint, old, new)
        return Response({"old": old, "new": new, "proof": [to_base64(node) for node in proof]})
