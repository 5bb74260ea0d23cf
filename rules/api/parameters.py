"""Query parameters, and the one shape in which the API answers with a list.

A Django form declares the parameters once, for checking requests and for the OpenAPI document.
"""

from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

from django import forms
from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from rules import RulesError
from rules.engine.messages import Message, listing, quote

DEFAULT_LIMIT = 100
LARGEST_LIMIT = 1000

CURSOR = OpenApiParameter("cursor", description="Taken from `next`.")
LIMIT = OpenApiParameter(
    "limit", {"type": "integer", "minimum": 1, "maximum": LARGEST_LIMIT, "default": DEFAULT_LIMIT}
)


def check_parameters(form: forms.Form, also: Collection[str] = ()) -> None:
    """Raise a RulesError for the first parameter that the form does not know, gets twice, or refuses."""
    for name in form.data:
        if name not in form.fields and name not in also:
            values = {"name": quote(name), "known": listing([*form.fields, *also])}
            message = Message("There is no parameter %(name)s. The parameters are %(known)s.", **values)
            raise RulesError("bad_value", message, quote(name)[1:-1] or None)
        if hasattr(form.data, "getlist") and len(form.data.getlist(name)) > 1:
            raise RulesError("bad_value", Message("%(name)s is given more than once.", name=name), name)
    for name, errors in form.errors.items():
        raise RulesError("bad_value", Message("%(place)s: %(cause)s", place=name, cause=errors[0]), name)


def read_limit(request: Request) -> int:
    """The number of results that a list was asked for."""
    given = request.query_params.get("limit")
    field = forms.IntegerField(min_value=1, max_value=LARGEST_LIMIT, required=False)
    try:
        return field.clean(given) or DEFAULT_LIMIT
    except forms.ValidationError:
        message = Message("limit is a whole number from 1 to 1000, not %(value)s.", value=quote(given))
        raise RulesError("bad_value", message, "limit") from None


def parameters_of(form: type[forms.Form], **types: Any) -> list[OpenApiParameter]:
    """A form's fields as OpenAPI parameters. `types` overrides the type that a field would get.

    The texts come from the form's `descriptions`, by field name, because pages would show a `help_text`.
    """
    texts, found = getattr(form, "descriptions", {}), []
    for name, field in form.base_fields.items():
        schema = types.get(name) or _schema_of(field)
        own = OpenApiParameter(name, schema, required=field.required, description=texts.get(name, ""))
        found.append(CURSOR if name == CURSOR.name else own)
    return found


def _schema_of(field: Any) -> dict[str, Any]:
    if isinstance(field, forms.IntegerField):
        bounds = {"minimum": field.min_value, "maximum": field.max_value}
        return {"type": "integer"} | {name: bound for name, bound in bounds.items() if bound is not None}
    if hasattr(field, "choices"):
        return {"type": "string", "enum": sorted(str(value) for value, _label in field.choices if value)}
    if hasattr(field, "regex"):
        return {"type": "string", "pattern": field.regex.pattern}
    return {"type": "string"}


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
