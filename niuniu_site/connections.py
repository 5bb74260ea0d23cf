"""Speaks HTTP, in one process of the server.

Waitress reads each request whole before a thread gets it, and sends the answer afterwards, so a slow client
holds no thread. What is added here is that such a client times out, and that a refusal always arrives.
"""

import socket
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from waitress import create_server, wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from niuniu_site.limits import largest_body

THREADS = 8
GRACE_SECONDS = 10
# Each may also have a temporary file open, and many systems allow a process 1,024 files.
MOST_CONNECTIONS = 400
LARGEST_HEADERS = 32 * 1024
# A streaming view is paused while this much of its answer waits to be read.
LARGEST_BACKLOG = 1024 * 1024


def serve(
    application: WSGIApplication, listener: socket.socket, *, threads: int, go_on: Callable[[], bool]
) -> None:
    """Answer requests while `go_on`, which is asked every second, and then finish those under way."""
    sockets: dict[int, Any] = {}
    server = create_server(
        _without_bodies_for_head(application),
        map=sockets,
        sockets=[listener],
        threads=threads,
        backlog=2048,
        connection_limit=MOST_CONNECTIONS,
        channel_timeout=settings.CLIENT_TIMEOUT,
        max_request_header_size=LARGEST_HEADERS,
        # `_Request` holds bodies to the site's limits, so that Django words the refusal.
        max_request_body_size=2**63,
        outbuf_high_watermark=LARGEST_BACKLOG,
        recv_bytes=64 * 1024,
        # Django alone decides which proxy headers count.
        clear_untrusted_proxy_headers=False,
        log_socket_errors=False,
    )
    server.channel_class = _Connection
    connections = server.active_channels.values()

    def turn(seconds: float) -> None:
        wasyncore.loop(timeout=seconds, use_poll=True, map=sockets, count=1)
        for stalled in [connection for connection in connections if connection.has_stalled()]:
            stalled.hang_up()

    while go_on():
        turn(1)
    server.accepting = False
    deadline = time.monotonic() + GRACE_SECONDS
    while time.monotonic() < deadline and any(connection.is_busy() for connection in connections):
        turn(0.1)


class _Request(HTTPRequestParser):  # type: ignore[misc]
    """Ends a request as soon as its body is known to be too large. Django then refuses it by its length."""

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        size = max(self.content_length, self.body_bytes_received)
        if self.error or size <= largest_body(self.headers.get("CONTENT_TYPE"), self.headers.get("COOKIE")):
            return consumed
        self.headers |= {"CONTENT_LENGTH": str(size), "CONNECTION": "close"}
        self.completed, self.expect_continue = True, False
        return len(data)


class _Connection(HTTPChannel):  # type: ignore[misc]
    parser_class = _Request
    will_close: bool
    # Whether the last answer has been sent, so that whatever still comes in is thrown away.
    draining = False

    def is_busy(self) -> bool:
        return bool(self.request or self.requests or self.total_outbufs_len)

    def has_stalled(self) -> bool:
        """Whether we have waited too long for the client. The time that a view takes does not count."""
        waiting = self.total_outbufs_len or not self.requests
        return bool(waiting and self.last_activity < time.time() - self.adj.channel_timeout)

    def hang_up(self) -> None:
        super().handle_close()

    def received(self, data: bytes) -> bool:
        return not self.draining and bool(super().received(data))

    def write_soon(self, data: bytes) -> Any:
        if not self.total_outbufs_len:
            self.last_activity = time.time()
        return super().write_soon(data)

    def handle_write(self) -> None:
        # Waitress would try this lock again and again, and so keep the interpreter from its holder.
        with self.outbuf_lock:
            super().handle_write()

    def handle_close(self) -> None:
        # Closing on unread data resets the connection, and the client or proxy then loses our answer.
        # The answered request may still be listed, because its thread asks for the closing first.
        if self.will_close and self.connected and not (self.draining or self.total_outbufs_len):
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                self.draining, self.will_close = True, False
                return
        self.hang_up()


def _without_bodies_for_head(application: WSGIApplication) -> WSGIApplication:
    """Django leaves it to the server to drop the body of an answer to HEAD, and waitress to Django."""

    def answer(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        response: Any = application(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return response  # type: ignore[no-any-return]
        response.close()
        return iter(())

    return answer
