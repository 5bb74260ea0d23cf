"""The site's one limit on the size of a body, and its one throttle for anonymous callers."""

import math
import re
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from niuniu_site.clients import client_address
from niuniu_site.counters import Counters
from niuniu_site.errors import error_response
from rounds.actor import actor_for
from rounds.web.authentication import HasActor

MEGABYTE = 1024 * 1024
PERIODS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
# Checking a password is slow on purpose, so it has a smaller allowance, of its own.
SIGN_IN_SHARE = 10


class BodyLimitMiddleware:
    """Refuses a body before it is read. Django's own limit leaves out files, which it spools to disk."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        length, limit = _declared_length(request), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length <= limit:
            return self.get_response(request)
        detail = _("The request body is past the limit of 5 MB.")
        if request.content_type == "multipart/form-data" and actor_for(request).is_operator:
            if length <= settings.LARGEST_UPLOAD + limit:
                return self.get_response(request)
            detail = _("The file is past the limit of 100 MB. The import_rounds command has no limit.")
        return error_response(request, 413, "too_long", _("That is too large"), detail)


class AnonymousLimitMiddleware:
    """One allowance for each address, over every page and route that answers strangers."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.limit, self.period = read_rate(settings.ANONYMOUS_RATE)
        self.counters = Counters()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *arguments: Any) -> HttpResponse | None:
        name = request.resolver_match and request.resolver_match.view_name
        caller, limit = str(client_address(request)), self.limit
        if name == "login" and request.method == "POST":
            caller, limit = f"sign-in {caller}", math.ceil(limit / SIGN_IN_SHARE)
        elif name == "health" or _needs_credentials(view) or actor_for(request):
            return None
        if not (wait := math.ceil(self.counters.wait_for(caller, limit=limit, period=self.period))):
            return None
        detail = _("Too many requests from your address. Seconds to wait: %(wait)s.") % {"wait": wait}
        response = error_response(request, 429, "throttled", _("Too many requests"), detail)
        response["Retry-After"] = wait
        return response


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


def _needs_credentials(view: Any) -> bool:
    return HasActor in getattr(getattr(view, "cls", None), "permission_classes", ())
