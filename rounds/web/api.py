"""The base of the API's views, which finds the caller and their source."""

from functools import cached_property
from typing import Any

from django import forms
from django.http import Http404
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework.views import APIView

from rounds.actor import Actor
from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.web.authentication import BrowserAuthentication, KeyAuthentication, caller
from rules import RulesError
from rules.api.parameters import check_parameters
from rules.engine.messages import Message, printable

LIST_PARAMETERS = ("source", "cursor", "limit")

SOURCE = OpenApiParameter("source", description="For a signed-in browser. A key has a source of its own.")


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
            else next((source for source in sources if source.name == DEFAULT_SOURCE), None)
        )
        if source is None:
            raise RulesError("missing_field", Message("Choose a source with ?source=."), "source")
        return source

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
