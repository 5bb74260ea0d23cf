from typing import cast

from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


def client_address(request: HttpRequest) -> str:
    """The caller's address, by the API's rule: `X-Forwarded-For` counts only behind `NIUNIU_PROXIES`."""
    return BaseThrottle().get_ident(cast(Request, request))
