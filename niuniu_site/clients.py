"""Finds the address that a request came from."""

from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network
from typing import cast

from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


def client_address(request: HttpRequest) -> str | None:
    """The caller's address, by the API's rule: `X-Forwarded-For` counts only behind `NIUNIU_PROXIES`."""
    for claimed in (BaseThrottle().get_ident(cast(Request, request)), request.META.get("REMOTE_ADDR")):
        with suppress(ValueError):
            address = ip_address(str(claimed).partition("%")[0])
            if isinstance(address, IPv6Address):
                # One IPv6 subscriber has a whole /64 to choose addresses from.
                return str(address.ipv4_mapped or ip_network((address, 64), strict=False).network_address)
            return str(address)
    return None
