"""Errors that no view answered: JSON under /api/, a page elsewhere."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from rounds.proofs.errors import LogUnavailable

RETRY_SECONDS = 2
logger = logging.getLogger(__name__)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _(
        "The request could not be read. It may be too large, or for a host name that NIUNIU_HOSTS lacks."
    )
    return _error(request, 400, "malformed", _("That request does not work"), detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _("There is nothing at this address, or nothing that you may see.")
    return _error(request, 404, "not_found", _("Not found"), detail)


def server_error(request: HttpRequest) -> HttpResponse:
    detail = _("The fault is ours and has been logged. Nothing was stored in part.")
    return _error(request, 500, "error", _("Something went wrong"), detail)


class UnavailableMiddleware:
    """A busy, full or restarting database, or a log that cannot be signed, is a 503: retrying is safe."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, LogUnavailable):
            code, detail = error.code, str(error)
        elif isinstance(error, OperationalError | InterfaceError):
            code, detail = "unavailable", _("The database is busy or out of reach. Try again in a moment.")
        else:
            return None
        logger.error("Unavailable: %s", error)
        response = _error(request, 503, code, _("Not available just now"), detail)
        response["Retry-After"] = RETRY_SECONDS
        return response


def _error(request: HttpRequest, status: int, code: str, title: str, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        kind = "client_error" if status < 500 else "server_error"
        return JsonResponse(
            {"type": kind, "errors": [{"code": code, "detail": detail, "attr": None}]}, status=status
        )
    # Only a 404 may use the request: its context reads the database, and the host may be a refused one.
    page = render_to_string(
        "error.html", {"title": title, "detail": detail}, request if status == 404 else None
    )
    return HttpResponse(page, status=status)
