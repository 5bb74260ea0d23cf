"""What every operation shares in the OpenAPI document."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction, OpenApiResponse, extend_schema_field
from rest_framework import serializers


@extend_schema_field({"type": "string", "pattern": r"^-?\d+\.\d\d$", "example": "10.00"})
class AmountOut(serializers.CharField):
    """An amount that is already a two-place string."""


@extend_schema_field({"oneOf": [{"type": "number"}, {"type": "string"}], "nullable": True})
class AmountIn(serializers.CharField):
    pass


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string"},
            {"type": "array", "items": {"oneOf": [{"type": "string"}, {"type": "integer"}]}},
        ]
    }
)
class CardsIn(serializers.CharField):
    pass


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "object"}]})
class NameOrOptions(serializers.CharField):
    pass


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
        if self.method == "POST":
            errors |= {"413": "The body is past 5 MB.", "415": "The body is not JSON."}
        if self.view.get_throttles():
            errors["429"] = "Too many anonymous requests; see `Retry-After`."
        errors["503"] = "Busy or unable to write. Retrying is safe; see `Retry-After`."
        shared = {
            code: self._get_response_for_code(  # type: ignore[no-untyped-call]
                OpenApiResponse(ErrorSerializer, text), code, ["application/json"]
            )
            for code, text in errors.items()
        }
        return dict(sorted((shared | super()._get_response_bodies(direction)).items()))
