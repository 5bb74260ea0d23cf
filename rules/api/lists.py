"""The one shape in which the API answers with a list."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param


def list_response(request: Request, results: object, next_cursor: object | None) -> Response:
    """`next_cursor` is the next page's `cursor` or, as a mapping, all the parameters that lead to it."""
    url = None
    if next_cursor is not None:
        url = request.build_absolute_uri()
        parameters = next_cursor if isinstance(next_cursor, Mapping) else {"cursor": next_cursor}
        for name, value in parameters.items():
            url = replace_query_param(url, name, str(value))
    return Response({"next": url, "results": results})


@cache
def list_of(item: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    """The documented shape of `list_response`."""
    fields: dict[str, Any] = {"next": serializers.URLField(allow_null=True), "results": item(many=True)}
    return inline_serializer(item.__name__.removesuffix("Serializer") + "List", fields)
