"""What the API's views share: the caller's actor and source, and the shape of a list."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from django import forms
from django.http import Http404
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from rounds.actor import Actor
from rounds.core.record import Status
from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.web.authentication import BrowserAuthentication, KeyAuthentication, caller
from rules import RulesError
from rules.engine.hand_types import KEYS
from rules.engine.messages import Message, printable, quote

DEFAULT_LIMIT = 100
LARGEST_LIMIT = 1000
LIST_PARAMETERS = ("source", "cursor", "limit")

SOURCE = OpenApiParameter("source", description="For a signed-in browser. A key has a source of its own.")
CURSOR = OpenApiParameter("cursor", description="Taken from `next`.")
LIMIT = OpenApiParameter(
    "limit", {"type": "integer", "minimum": 1, "maximum": LARGEST_LIMIT, "default": DEFAULT_LIMIT}
)

_MOMENT = "An ISO time, or a date for that day's start in the source's zone."
ROUND_FILTERS = [
    OpenApiParameter("player"),
    OpenApiParameter("table"),
    OpenApiParameter("ref"),
    OpenApiParameter(
        "status", enum=[each.value for each in Status], description="By default, all but withdrawn."
    ),
    OpenApiParameter("type", enum=list(KEYS), description="Any hand's type; with `player`, that player's."),
    OpenApiParameter("since", description=f"Inclusive. {_MOMENT}"),
    OpenApiParameter("until", description=f"Exclusive. {_MOMENT}"),
    OpenApiParameter("import", int, description="The import that recorded them."),
]


class RecordsView(APIView):
    @cached_property
    def actor(self) -> Actor:
        """The caller's actor, narrowed by `?source=`."""
        actor = caller(self.request)
        if name := self.request.query_params.get("source"):
            source = actor.sources().filter(name=printable(name)).first()
            if source is None:
                raise Http404
            return actor.within(source)
        return actor

    @cached_property
    def source(self) -> Source:
        """The one source that a write or a report is about."""
        sources = list(self.actor.sources())
        source = (
            sources[0]
            if len(sources) == 1
            else next((each for each in sources if each.name == DEFAULT_SOURCE), None)
        )
        if source is None:
            raise RulesError("missing_field", Message("Choose a source with ?source=."), "source")
        return source

    @cached_property
    def limit(self) -> int:
        given = self.request.query_params.get("limit")
        try:
            limit: int | None = forms.IntegerField(
                min_value=1, max_value=LARGEST_LIMIT, required=False
            ).clean(given)
        except forms.ValidationError:
            message = Message("limit is a whole number from 1 to 1000, not %(value)s.", value=quote(given))
            raise RulesError("bad_value", message, "limit") from None
        return limit or DEFAULT_LIMIT

    def list_response(self, results: Sequence[object], next_cursor: object | None) -> Response:
        url = self.request.build_absolute_uri()
        following = None if next_cursor is None else replace_query_param(url, "cursor", str(next_cursor))
        return Response({"next": following, "results": results})


@cache
def list_of(item: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """The documented shape of `list_response`."""
    fields: dict[str, Any] = {"next": serializers.URLField(allow_null=True), "results": item(many=True)}
    return inline_serializer(item.__name__.removesuffix("Serializer") + "List", fields)


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A key from the create_key command."}


class BrowserScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BrowserAuthentication
    name = "browser"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": "sessionid"}
