"""The site's limits: on the size of a body, on strangers' requests, and on downloads under way."""

import math
import re
from threading import Lock
from typing import Any
from weakref import WeakSet

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from niuniu_site.callers import Counters, client_address
from niuniu_site.errors import error_response, try_later
from rounds.actor import actor_for
from rounds.web.authentication import HasActor, valid_key

PERIODS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
# Checking a password is slow on purpose, so it has a smaller allowance, of its own.
SIGN_IN_SHARE = 10


def largest_body(content_type: str | None, cookies: str | None) -> int:
    """The most that anyone may send with these headers. The server stores no more than this of a body."""
    is_form = (content_type or "").lower().startswith("multipart/form-data")
    may_be_upload = is_form and f"{settings.SESSION_COOKIE_NAME}=" in (cookies or "")
    return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + may_be_upload * settings.LARGEST_UPLOAD)


class BodyLimitMiddleware(MiddlewareMixin):
    """Refuses a body before it is read. Django's own limit leaves out files, which it spools to disk."""

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        length = _declared_length(request)
        if length <= settings.LARGEST_ANONYMOUS_BODY:
            return None
        if length <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            # A route that needs credentials answers 401 without reading the body.
            if _needs_credentials(view) or not _is_stranger(request):
                return None
            detail = _("The request body is past the limit of 256 KB. Sign in or use a key to send more.")
        elif request.content_type == "multipart/form-data" and actor_for(request).is_operator:
            if length <= largest_body(request.content_type, request.headers.get("Cookie")):
                return None
            detail = _("The file is past the limit of 100 MB. The import_rounds command has no limit.")
        else:
            detail = _("The request body is past the limit of 5 MB.")
        return error_response(request, 413, "too_long", _("That is too large"), detail)


class AnonymousLimitMiddleware(MiddlewareMixin):
    """One allowance for each address, over everything that a stranger asks for."""

    def __init__(self, get_response: Any) -> None:
        super().__init__(get_response)
        self.limit, self.period = read_rate(settings.ANONYMOUS_RATE)
        self.counters = Counters()

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # Wrong keys and unknown addresses are counted afterwards, so that a right key costs no extra query.
        match = request.resolver_match
        uncounted = response.status_code == 401 if match else response.status_code == 404
        return (uncounted and _is_stranger(request) and self._count(request)) or response

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        name = request.resolver_match and request.resolver_match.view_name
        if name == "login" and request.method == "POST":
            return self._count(request, "sign-in", math.ceil(self.limit / SIGN_IN_SHARE))
        if name == "health" or _needs_credentials(view) or not _is_stranger(request):
            return None
        return self._count(request)

    def _count(self, request: HttpRequest, allowance: str = "", limit: int = 0) -> HttpResponse | None:
        """Count the request, and refuse it if its address has none left."""
        caller = f"{allowance} {client_address(request)}"
        wait = math.ceil(self.counters.wait_for(caller, limit=limit or self.limit, period=self.period))
        if not wait:
            return None
        detail = _("Too many requests from your address. Seconds to wait: %(wait)s.") % {"wait": wait}
        response = error_response(request, 429, "throttled", _("Too many requests"), detail)
        response["Retry-After"] = wait
        return response


class DownloadLimitMiddleware(MiddlewareMixin):
    """A streamed answer keeps its thread for as long as it is read, so some are kept for other work."""

    def __init__(self, get_response: Any) -> None:
        super().__init__(get_response)
        self.downloads: WeakSet[HttpResponseBase] = WeakSet()
        self.lock = Lock()

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        # The server sends a file by itself, with no thread.
        if not response.streaming or isinstance(response, FileResponse):
            return response
        with self.lock:
            if sum(not download.closed for download in self.downloads) < settings.DOWNLOADS_AT_ONCE:
                self.downloads.add(response)
                return response
        return try_later(request, "unavailable", _("Too many downloads are under way. Try again shortly."))


def read_rate(rate: str) -> tuple[int, int]:
    """The requests allowed, and in how many seconds."""
    if parts := re.fullmatch(r"([1-9][0-9]{0,8})/([a-z]+)", rate):
        for name, seconds in PERIODS.items():
            if name.startswith(parts[2]):
                return int(parts[1]), seconds
    raise ImproperlyConfigured(f"NIUNIU_ANONYMOUS_RATE is a rate such as 600/minute, not “{rate}”.")


def _declared_length(request: HttpRequest) -> int:
    """The body's length, parsed as Django parses it. Django never reads past that length."""
    try:
        return int(request.META.get("CONTENT_LENGTH", 0))
    except (ValueError, TypeError):
        return 0


def _is_stranger(request: HttpRequest) -> bool:
    """Whether the request comes with no valid key, sign-in or history link."""
    return not (valid_key(request) or actor_for(request))


def _needs_credentials(view: Any) -> bool:
    return HasActor in getattr(getattr(view, "cls", None), "permission_classes", ())
