"""The API's one format: JSON in, without rounding its numbers, and JSON out."""

from collections.abc import Mapping
from typing import IO, Any

from django.utils.translation import gettext_lazy as _
from rest_framework import exceptions, status
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from rules.engine.exact_json import read_json


class TooLarge(exceptions.APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE
    default_code = "too_long"
    default_detail = _("The request body is past the limit of 5 MB.")


class ExactJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        # The site's middleware has already refused a body that is too large.
        return read_json(stream.read())


class RouteDecides(DefaultContentNegotiation):
    """A route sets its own format, and errors are JSON whatever `Accept` says.

    The stock class would take `?format=` for itself, and answer an unknown one with a 404.
    """

    def select_renderer(
        self, request: Request, renderers: Any, format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type
