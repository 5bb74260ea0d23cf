"""Our own errors, in the API's one error shape."""

from typing import Any

from django.core.exceptions import RequestDataTooBig
from drf_standardized_errors.handler import ExceptionHandler
from rest_framework import exceptions, status
from rest_framework.settings import api_settings

from rules import RulesError
from rules.api.formats import TooLarge

# Any code that is not listed here is a 400.
STATUS_BY_CODE = {
    "forbidden": status.HTTP_403_FORBIDDEN,
    "conflict": status.HTTP_409_CONFLICT,
    "log_diverged": status.HTTP_409_CONFLICT,
}
# Our code for each of a serializer's error codes. Any other becomes `bad_value`.
OUR_CODES = {
    **dict.fromkeys(("required", "blank", "null", "empty"), "missing_field"),
    **dict.fromkeys(("max_length", "max_string_length"), "too_long"),
}


class ErrorHandler(ExceptionHandler):
    def convert_known_exceptions(self, exc: Exception) -> Exception:
        if isinstance(exc, RequestDataTooBig):
            return TooLarge()
        if isinstance(exc, exceptions.ValidationError) and isinstance(exc.detail, dict):
            exc.detail = {str(name): _recoded(name, errors) for name, errors in exc.detail.items()}
        if not isinstance(exc, RulesError) or exc.code == "log_unavailable":
            return super().convert_known_exceptions(exc)
        if exc.code in STATUS_BY_CODE:
            refusal = exceptions.APIException(str(exc), exc.code)
            refusal.status_code = STATUS_BY_CODE[exc.code]
            return refusal
        detail = exceptions.ErrorDetail(str(exc), exc.code)
        return exceptions.ValidationError({exc.attr: [detail]} if exc.attr else [detail])

    def should_not_handle(self, exc: Exception) -> bool:
        # The site's own handlers answer these, in the same shape, and tell a 503 from a 500.
        return not isinstance(exc, exceptions.APIException)


def _recoded(field: object, errors: Any) -> Any:
    other = "malformed" if field == api_settings.NON_FIELD_ERRORS_KEY else "bad_value"
    return [exceptions.ErrorDetail(str(error), OUR_CODES.get(error.code, other)) for error in errors]
