"""The base of the API's views, which finds the caller and their source."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from django import forms
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework.views import APIView

from rounds.actor import Actor
from rounds.core.spreadsheets import CSV_TYPE, csv_file
from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.web.authentication import BrowserAuthentication, KeyAuthentication, caller
from rules import RulesError
from rules.api.parameters import check_parameters
from rules.engine.messages import Message, printable

LIST_PARAMETERS = ("source", "cursor", "limit")

SOURCE = OpenApiParameter("source", description="For a signed-in browser. A key has a source of its own.")

Row = Mapping[str, Any]


class FormatForm(forms.Form):
    format = forms.ChoiceField(required=False, choices=[("json", "json"), ("csv", "csv")])
    descriptions = {"format": "A CSV file has every row, unless `limit` is given."}


def json_or_csv(shape: object) -> dict[tuple[int, str], Any]:
    """The documented answers of a route that takes `FormatForm`."""
    return {(200, "application/json"): shape, (200, "text/csv"): OpenApiResponse(OpenApiTypes.STR)}


def csv_download(name: str, columns: Sequence[str], rows: Iterable[Row]) -> StreamingHttpResponse:
    lines = csv_file(chain([columns], (map(row.get, columns) for row in rows)))
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.csv")}
    return StreamingHttpResponse(lines, CSV_TYPE, headers=headers)


class RecordsView(APIView):
    @property
    def wants_csv(self) -> bool:
        return self.request.query_params.get("format") == "csv"

    @cached_property
    def actor(self) -> Actor:
        """The caller's actor, narrowed by `?source=`."""
        actor, name = caller(self.request), self.request.query_params.get("source")
        return actor.within(get_object_or_404(actor.sources(), name=printable(name))) if name else actor

    @cached_property
    def source(self) -> Source:
        """The one source that a write or a report is about."""
        sources = list(self.actor.sources())
        for source in sources:
            if len(sources) == 1 or source.name == DEFAULT_SOURCE:
                return source
        raise RulesError("missing_field", Message("Choose a source with ?source=."), "source")

    def read_parameters(self, form: type[forms.Form] = forms.Form, *also: str) -> dict[str, Any]:
        """The query's values. A parameter that is not `source`, in the form or in `also` is refused."""
        given = form(self.request.query_params)
        check_parameters(given, ["source", *also])
        return given.cleaned_data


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
