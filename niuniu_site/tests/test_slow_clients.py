"""Clients that stall or send too much, against a real server. They must not keep it from anyone else."""

import json
import socket
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection, HTTPResponse

import pytest

from niuniu_site.tests.crowd import numbered, wait_until
from niuniu_site.tests.processes import MEGABYTE, PATIENCE, Site

# An export with no end, so that it outgrows every buffer on the way without a large history.
ENDLESS_SITE = """
from itertools import repeat
from django.http import StreamingHttpResponse
from django.urls import path
from niuniu_site.urls import *

urlpatterns.append(path("endless", lambda request: StreamingHttpResponse(repeat(b"x" * 65536))))
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slow")
    (folder / "endless_urls.py").write_text(ENDLESS_SITE)
    (folder / "endless.py").write_text("from niuniu_site.settings import *\nROOT_URLCONF = 'endless_urls'")
    options = {"PYTHONPATH": str(folder), "DJANGO_SETTINGS_MODULE": "endless", "NIUNIU_CLIENT_TIMEOUT": "4"}
    with closing(Site(folder / "data")) as site:
        server = site.serve("--workers", 1, **options).ready()
        yield server, site.key()
        assert "Traceback" not in server.log.read_text()


@pytest.fixture
def begin(served):
    """Opens a connection and sends the start of a request."""
    server, _key = served
    with ExitStack() as stack:

        def send(text):
            client = stack.enter_context(socket.create_connection((server.host, server.port), PATIENCE))
            client.sendall(text.encode())
            return client

        yield send


def head_of(length, more=""):
    return f"POST /api/v1/rounds/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n{more}\r\n"


def answer_on(client):
    response = HTTPResponse(client)
    response.begin()
    return response


def is_open(client):
    client.setblocking(False)
    with suppress(BlockingIOError):
        return bool(client.recv(1))
    return True


@pytest.mark.parametrize("start", [head_of(100) + "{", "POST /api/v1/rou"], ids=["body", "headers"])
def test_clients_that_stop_sending_hold_nobody_up_and_time_out(served, begin, start):
    server, key = served
    stalled = [begin(start) for _ in range(32)]
    assert server.ask("/healthz").status == 200
    assert all(map(is_open, stalled))
    assert server.ask("/api/v1/rounds/", numbered(len(start)), key).status == 201
    wait_until(lambda: not any(map(is_open, stalled)))


def test_clients_that_stop_reading_hold_nobody_up_and_time_out(served, begin):
    server, key = served

    def download():
        return answer_on(begin("GET /endless HTTP/1.1\r\nHost: localhost\r\n\r\n"))

    stalled = [download() for _ in range(16)]
    assert [answer.status for answer in stalled[:5]] == [200] * 4 + [503]
    assert stalled[4].getheader("Retry-After")
    assert server.ask("/healthz").status == 200
    assert server.ask("/api/v1/rounds/", numbered(1), key).status == 201
    wait_until(lambda: download().status == 200)


@pytest.mark.parametrize("more", ["", "Expect: 100-continue\r\n"], ids=["at once", "asking first"])
def test_a_body_that_is_too_large_is_refused_before_it_is_sent(begin, more):
    client = begin(head_of(10**12, more))
    assert client.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 413"
    assert json.load(answer_on(client))["errors"][0]["code"] == "too_long"


@pytest.mark.parametrize(
    ("path", "body", "key", "status"),
    [
        pytest.param("rounds/", b" " * 40 * MEGABYTE, None, 413, id="too large"),
        pytest.param("rounds/", [b" " * MEGABYTE] * 40, None, 413, id="too large, in chunks"),
        pytest.param("rounds/", b" " * 4 * MEGABYTE, "wrong", 401, id="wrong key"),
        pytest.param("settle/", b" " * 4 * MEGABYTE, None, 413, id="too large for a stranger"),
    ],
)
def test_a_refusal_reaches_a_client_that_sends_everything_first(served, path, body, key, status):
    answer = served[0].ask(f"/api/v1/{path}", body, key, Connection="close")
    assert (answer.status, answer.json()["type"]) == (status, "client_error")


def test_an_answer_to_head_has_no_body_to_spoil_the_next_one(served):
    with closing(HTTPConnection(served[0].host, served[0].port, timeout=PATIENCE)) as client:
        for method, body in [("HEAD", b""), ("GET", b"ok\n")] * 2:
            client.request(method, "/healthz")
            answer = client.getresponse()
            assert (answer.status, answer.read(), answer.will_close) == (200, body, False)
