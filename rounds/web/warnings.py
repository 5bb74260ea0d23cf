"""Tells a program which fields of its request were ignored, as a misspelt name would go unnoticed."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, TypedDict

from django.utils.translation import gettext as _
from rest_framework import serializers

from rules.api.schema import serializer_of
from rules.engine.messages import quote

MOST_WARNINGS = 20
# Names that games use for our fields, where the spelling does not suggest which one is meant.
_LIKELY_MEANT = {
    **dict.fromkeys(("payout", "net", "result", "profit", "win", "due"), "paid"),
    **dict.fromkeys(("commission", "fee", "rake"), "tax"),
    **dict.fromkeys(("nickname", "name"), "display_name"),
    "type": "claimed_type",
    "stake": "bet",
    "room": "table",
}

Shape = type[serializers.Serializer[Any]]


class WarningDocument(TypedDict):
    code: Annotated[str, ("ignored_field",)]
    detail: str
    attr: Annotated[str, "Where the field first appears, such as `hands.1.payout`."]


def with_warnings(answer: Mapping[str, Any], body: object, shape: Shape) -> Mapping[str, Any]:
    """The answer, with `warnings` if the body has fields that the request's serializer does not declare."""
    warnings: dict[tuple[Shape, str], WarningDocument] = {}
    for place, name, inner in _ignored(body, shape, ""):
        if (inner, name) not in warnings:
            attr = place + quote(name)[1:-1]
            detail = _detail(name, _fields(inner))
            warnings[inner, name] = {"code": "ignored_field", "detail": detail, "attr": attr}
        if len(warnings) == MOST_WARNINGS:
            break
    return {**answer, "warnings": list(warnings.values())} if warnings else answer


@cache
def warned(answer: Shape) -> Shape:
    """The documented shape of an answer that went through `with_warnings`."""
    name = answer.__name__.replace("Serializer", "WithWarningsSerializer")
    about = f"The fields that were ignored, up to {MOST_WARNINGS}. Absent if there were none."
    warnings = serializer_of(WarningDocument)(many=True, required=False, help_text=about)
    return type(name, (answer,), {"warnings": warnings})


@cache
def _fields(shape: Shape) -> dict[str, Shape | None]:
    """Each field's name, and the shape of its items if it is a list of objects."""
    items = {name: getattr(field, "child", None) for name, field in shape().fields.items()}
    return {
        name: type(item) if isinstance(item, serializers.Serializer) else None for name, item in items.items()
    }


def _ignored(body: object, shape: Shape, place: str) -> Iterator[tuple[str, str, Shape]]:
    fields = _fields(shape)
    for name, value in body.items() if isinstance(body, dict) else ():
        if name not in fields:
            yield place, name, shape
        elif (inner := fields[name]) and isinstance(value, list):
            for position, item in enumerate(value):
                yield from _ignored(item, inner, f"{place}{name}.{position}.")


def _detail(name: str, known: Collection[str]) -> str:
    plain = name[:50].lower()
    guesses = [_LIKELY_MEANT.get(plain, ""), *get_close_matches(plain, known, n=1, cutoff=0.8)]
    values = {"name": quote(name), "meant": next((guess for guess in guesses if guess in known), "")}
    if values["meant"]:
        return _("The field %(name)s was ignored. Did you mean %(meant)s?") % values
    return _("The field %(name)s was ignored.") % values
