from typing import Any

from django import forms
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from rounds.api.base import LIMIT, SOURCE, ScopedView, list_of
from rounds.models.guards import fact_models
from rounds.queries.changes import changes_after
from rounds.queries.filters import LARGEST_ID, check_parameters
from rounds.services.errors import require
from rules.api.schema import ErrorSerializer

LEAF_PATTERN = "^[0-9a-fA-F]{64}$"


class PlaceForm(forms.Form):
    after = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)
    hash = forms.RegexField(LEAF_PATTERN, required=False, strip=True)


class ChangeSerializer(serializers.Serializer[Any]):
    index = serializers.IntegerField(source="log_index")
    hash = serializers.CharField(help_text="The leaf hash, in hex.")
    kind = serializers.ChoiceField(sorted(model.entry_kind for model in fact_models()))
    round = serializers.IntegerField(
        source="round_id", allow_null=True, help_text="The round to fetch again."
    )
    ref = serializers.CharField(allow_null=True, help_text="That round's ref.")
    id = serializers.IntegerField(
        source="fact_id", allow_null=True, help_text="Of the correction, dispute, deal or other fact."
    )
    at = serializers.DateTimeField(allow_null=True)


EXAMPLE = {
    "index": 41,
    "hash": "9f0e1c3b5a7d2e4f6081a3c5e7092b4d6f8a1c3e5072946b8d0f2a4c6e819b3d",
    "kind": "correction",
    "round": 7,
    "ref": "R1001",
    "id": 2,
    "at": "2026-03-02T09:30:00Z",
}


class Changes(ScopedView):
    @extend_schema(
        operation_id="list_changes",
        tags=["log"],
        summary="Everything that happened, in log order",
        description="Keep the `index` and `hash` of the last result, and send them back to get what is new. "
        "`next` is null once you have caught up.",
        parameters=[
            OpenApiParameter(
                "after", {"type": "integer", "minimum": 0}, description="The last index that you have."
            ),
            OpenApiParameter(
                "hash", {"type": "string", "pattern": LEAF_PATTERN}, description="The hash of that entry."
            ),
            LIMIT,
            SOURCE,
        ],
        responses={
            200: list_of(ChangeSerializer),
            409: OpenApiResponse(ErrorSerializer, "`log_diverged`: entry `after` does not have that hash."),
        },
        examples=[OpenApiExample("A correction", {"next": None, "results": [EXAMPLE]}, response_only=True)],
    )
    def get(self, request: Request) -> Response:
        require(self.scope.sees_all_players)
        form = PlaceForm(request.query_params)
        check_parameters(form, also=("limit", "source"))
        after, seen = form.cleaned_data["after"], form.cleaned_data["hash"]
        changes = changes_after(self.source, after=after, seen=seen, limit=self.limit + 1)
        following = None
        if len(changes) > self.limit:
            last = changes[self.limit - 1]
            following = replace_query_param(request.build_absolute_uri(), "after", last.log_index)
            following = replace_query_param(following, "hash", last.hash)
        return Response(
            {"next": following, "results": ChangeSerializer(changes[: self.limit], many=True).data}
        )
