"""The fields, serializers and errors that operations share in the OpenAPI document."""

from functools import cache
from types import NoneType
from typing import Annotated, Any, NotRequired, get_args, get_origin, get_type_hints, is_typeddict

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction, OpenApiResponse, extend_schema_field
from rest_framework import serializers

from rules.serializers import Spelling


def _field(schema: dict[str, Any]) -> type[serializers.CharField]:
    return extend_schema_field(schema)(type("Field", (serializers.CharField,), {}))


_TEXT = {"type": "string"}
# An amount that is already a two-place string.
AmountOut = _field({**_TEXT, "pattern": r"^-?\d+\.\d\d$", "example": "10.00"})
AmountIn = _field({"oneOf": [{"type": "number"}, _TEXT], "nullable": True})
CardsIn = _field({"oneOf": [_TEXT, {"type": "array", "items": {"oneOf": [_TEXT, {"type": "integer"}]}}]})
NameOrOptions = _field({"oneOf": [_TEXT, {"type": "object"}]})

_FIELDS: dict[object, Any] = {
    str: serializers.CharField,
    int: serializers.IntegerField,
    float: serializers.FloatField,
    bool: serializers.BooleanField,
    list: serializers.ListField,
    dict: serializers.DictField,
    Spelling.AMOUNT: AmountOut,
    Spelling.TIME: serializers.DateTimeField,
    Spelling.URL: serializers.URLField,
}

_NOTES = {str: "help_text", tuple: "choices", Spelling: "spelling"}


@cache
def serializer_of(document: Any) -> type[serializers.Serializer[Any]]:
    """The serializer that describes a `TypedDict` in the OpenAPI document.

    Answers are built as plain dictionaries, which is many times faster than a serializer, and mypy holds them
    to the `TypedDict`. In an `Annotated` type, a string is the help text and a tuple lists the choices.
    """
    fields = {name: _field_of(hint) for name, hint in get_type_hints(document, include_extras=True).items()}
    return type(document.__name__.replace("Document", "Serializer"), (serializers.Serializer,), fields)


def _field_of(hint: Any, **options: Any) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is NotRequired:
        return _field_of(arguments[0], **options, required=False)
    if origin is Annotated:
        notes = {_NOTES[type(note)]: note for note in arguments[1:]}
        return _field_of(arguments[0], **options, **notes)
    if NoneType in arguments:
        return _field_of(arguments[0], **options, allow_null=True)
    if "choices" in options:
        return serializers.ChoiceField(**options)
    if is_typeddict(hint):
        return serializer_of(hint)(**options)
    if origin is list and is_typeddict(arguments[0]):
        return serializer_of(arguments[0])(many=True, **options)
    if arguments and arguments[-1] is not Any:
        options["child"] = _field_of(arguments[-1])
    return _FIELDS[options.pop("spelling", origin or hint)](**options)


class ErrorItemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="Stable, and the same in every language.")
    detail = serializers.CharField()
    attr = serializers.CharField(allow_null=True, help_text="The field at fault, such as `hands.1.cards`.")


class ErrorSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(["validation_error", "client_error", "server_error"])
    errors = ErrorItemSerializer(many=True)  # type: ignore[assignment]


class Schema(AutoSchema):
    """Adds the errors that an operation can give. They all have one shape."""

    def _get_response_bodies(self, direction: Direction = "response") -> Any:
        errors = {"400": "The request is refused.", "404": "It does not exist, or you may not see it."}
        if self.view.get_authenticators():
            errors |= {"401": "No valid key or sign-in.", "403": "Your key or role does not allow this."}
        else:
            errors["429"] = "Too many anonymous requests; see `Retry-After`."
        if self.method == "POST":
            errors |= {"413": "The body is past 5 MB.", "415": "The body is not JSON."}
        errors["503"] = "Busy or unable to write. Retrying is safe; see `Retry-After`."
        common = {
            code: self._get_response_for_code(  # type: ignore[no-untyped-call]
                OpenApiResponse(ErrorSerializer, text), code, ["application/json"]
            )
            for code, text in errors.items()
        }
        return dict(sorted((common | super()._get_response_bodies(direction)).items()))
