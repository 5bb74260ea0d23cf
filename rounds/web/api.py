"""The base of the API's views, which finds the caller and their source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar, cast

from django import forms
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.views import APIView

from rounds.actor import Actor
from rounds.core.spreadsheets import CSV_TYPE, csv_file
from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.web.authentication import ActorAuthentication
from rounds.web.warnings import Shape
from rules import RulesError
from rules.api.parameters import LIMIT, check_parameters, parameters_of
from rules.api.schema import ErrorSerializer
from rules.engine.messages import Message

LIST_PARAMETERS = ("source", "cursor", "limit")

SOURCE = OpenApiParameter("source", description="For a signed-in browser. A key has a source of its own.")

Row = Mapping[str, Any]
Handler = TypeVar("Handler", bound=Callable[..., Any])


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


def operation(
    name: str,
    answers: Any,
    *query: Any,
    conflict: str = "",
    result: Any = None,
    **more: Any,
) -> Callable[[Handler], Handler]:
    """Describe a handler in the OpenAPI document. The first part of its route is its tag.

    `answers` is the shape of a 200, or the shapes by status, and `conflict` says when it is a 409. `query`
    has forms and single parameters. `result` is an example of an answer. A `request` has its own `example`.
    """
    answers = answers if isinstance(answers, dict) else {200: answers}
    if conflict:
        answers = answers | {409: OpenApiResponse(ErrorSerializer, conflict)}
    parameters = [one for given in query for one in (parameters_of(given) if callable(given) else [given])]
    sent = getattr(more.get("request"), "example", None)
    examples = [OpenApiExample("Request", sent, request_only=True)] if sent else []
    if result:
        answer = {"next": None, "results": [result]} if LIMIT in query else result
        examples.append(OpenApiExample("Answer", answer, response_only=True))
    return extend_schema(name, parameters, responses=answers, examples=examples, **more)


@extend_schema(parameters=[SOURCE])
class RecordsView(APIView):
    @property
    def wants_csv(self) -> bool:
        return self.request.query_params.get("format") == "csv"

    @cached_property
    def actor(self) -> Actor:
        """The caller's actor, narrowed by `?source=`."""
        return cast(Actor, self.request.auth).within_named(self.request.query_params.get("source"))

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

    def read_body(self, shape: Shape) -> Row:
        """The body's values, for a route that has no parameter but `source`."""
        self.read_parameters()
        given = shape(data=self.request.data)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


class Schemes(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = ActorAuthentication
    name = ["key", "browser"]

    def get_security_requirement(self, auto_schema: object) -> Any:
        # As a list, either one will do.
        return [{name: []} for name in self.name]

    def get_security_definition(self, auto_schema: object) -> Any:
        key = {"type": "http", "scheme": "bearer", "description": "A key from the create_key command."}
        return [key, {"type": "apiKey", "in": "cookie", "name": "sessionid"}]
