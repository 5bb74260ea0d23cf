"""Answers that no view gave: errors, which are JSON under /api/ and a page elsewhere, and redirects."""

import errno
import logging
import sys
from http import HTTPStatus

from django.db import InterfaceError, InternalError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from niuniu_site.moving import MOVED
from rounds.proofs.errors import LogUnavailable

RETRY_SECONDS = 2
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
logger = logging.getLogger(__name__)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _(
        "The request could not be read. It may be too large, or for a host name that NIUNIU_HOSTS lacks."
    )
    # Django reports a session that the database would not save as the caller's fault.
    title = _("That request does not work")
    return unavailable(request, exception) or error_response(request, 400, "malformed", title, detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _("There is nothing at this address, or nothing that you may see.")
    return error_response(request, 404, "not_found", _("Not found"), detail)


def server_error(request: HttpRequest) -> HttpResponse:
    """The 500 handler. It also gets the errors of middleware and error pages, and so checks for outages."""
    detail = _("The fault is ours and has been logged. Nothing was stored in part.")
    title = _("Something went wrong")
    return unavailable(request, sys.exception()) or error_response(request, 500, "error", title, detail)


class KeepMethodMiddleware(MiddlewareMixin):
    """Django answers plain HTTP and a missing slash with a 301, after which clients repeat a POST as a GET.

    A posted round would be lost, and the list that came back would be a 200.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code == HTTPStatus.MOVED_PERMANENTLY and request.method not in ("GET", "HEAD"):
            response.status_code = HTTPStatus.PERMANENT_REDIRECT
        return response


class UnavailableMiddleware(MiddlewareMixin):
    """Answers a view's outage before Django logs a traceback for it."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return unavailable(request, error)


def unavailable(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    """A busy, full or restarting database, or a log that cannot be signed, is a 503: retrying is safe."""
    if error is None:
        return None
    if isinstance(error, LogUnavailable):
        code, detail = error.code, str(error)
    # PostgreSQL's "internal" errors include a file that cannot grow, and a server that has become a standby.
    elif isinstance(error, OperationalError | InterfaceError | InternalError) or str(error) == MOVED:
        code, detail = "unavailable", _("The database is busy or out of reach. Try again in a moment.")
    elif isinstance(error, OSError) and error.errno in NO_ROOM:
        code, detail = "unavailable", _("The server has no room to store this. Try again later.")
    else:
        # Cleaning up after an outage tends to fail too, with an error of its own.
        return unavailable(request, error.__context__)
    logger.error("Unavailable: %s", error)
    return try_later(request, code, detail)


def try_later(request: HttpRequest, code: str, detail: str) -> HttpResponse:
    response = error_response(request, 503, code, _("Not available just now"), detail)
    response["Retry-After"] = RETRY_SECONDS
    return response


def error_response(request: HttpRequest, status: int, code: str, title: str, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        kind = "client_error" if status < 500 else "server_error"
        errors = [{"code": code, "detail": detail, "attr": None}]
        return JsonResponse({"type": kind, "errors": errors}, status=status)
    # Only a 404 may use the request: its context reads the database, and the host may be a refused one.
    context, asker = {"title": title, "detail": detail}, request if status == 404 else None
    return HttpResponse(render_to_string("error.html", context, asker), status=status)
