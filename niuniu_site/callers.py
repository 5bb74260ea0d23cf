"""Tells callers apart by address, and counts their requests in memory that the server's processes share."""

import mmap
import secrets
import struct
import time
from contextlib import suppress
from hashlib import blake2b
from ipaddress import IPv6Address, ip_address, ip_network
from typing import cast

from django.http import HttpRequest
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

SLOTS = 1 << 16
# Whose slot it is, when their period ends, and their requests in it.
_SLOT = struct.Struct("QdQ")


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


class Counters:
    """Made before the workers fork. Its size is fixed, and it works while the disk or database does not.

    There is no lock, which a killed worker could keep: two requests in one instant may count as one.
    """

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, SLOTS * _SLOT.size)
        # The key is secret, so that nobody can look for a second address that resets their slot.
        self._key = secrets.token_bytes(16)

    def wait_for(self, caller: str, *, limit: int, period: int) -> float:
        """Count one request. Gives the seconds that the caller must wait first, or 0."""
        tag = int.from_bytes(blake2b(caller.encode(), digest_size=8, key=self._key).digest())
        offset, now = tag % SLOTS * _SLOT.size, time.monotonic()
        holder, ends, count = _SLOT.unpack_from(self._memory, offset)
        if holder != tag or ends <= now:
            ends, count = now + period, 0
        if count >= limit:
            return float(ends - now)
        # `pack_into` would zero the slot first, and another process could read that as a free slot.
        self._memory[offset : offset + _SLOT.size] = _SLOT.pack(tag, ends, count + 1)
        return 0
