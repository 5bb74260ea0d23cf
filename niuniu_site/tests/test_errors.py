import errno

import pytest
from django.contrib.sessions.models import Session
from django.db import InterfaceError, InternalError, OperationalError, connection
from django.test import Client

from rounds.tests.support import PASSWORD, a_round


def failing(error, on=""):
    """Makes every statement that holds `on` raise."""

    def wrapper(execute, sql, *arguments):
        if on in sql:
            raise error
        return execute(sql, *arguments)

    return connection.execute_wrapper(wrapper)


@pytest.fixture
def client(db):
    return Client(raise_request_exception=False)


def is_unavailable(response):
    return (response.status_code, response.get("Retry-After")) == (503, "2")


def test_health_follows_the_database(client):
    assert client.get("/healthz").text == "ok\n"
    with failing(OperationalError()):
        assert is_unavailable(client.get("/healthz"))


@pytest.mark.parametrize(
    "error", [OperationalError("locked"), InterfaceError(), InternalError(), OSError(errno.ENOSPC, "full")]
)
def test_an_outage_in_the_api_is_a_503_in_the_error_shape(api, error):
    with failing(error, "INSERT"):
        response = api.post("/api/v1/rounds/", a_round())
    assert is_unavailable(response)
    assert (response.json()["type"], response.json()["errors"][0]["code"]) == ("server_error", "unavailable")
    assert api.post("/api/v1/rounds/", a_round()).status_code == 201


@pytest.mark.parametrize("url", ["/rounds/", "/admin/", "/nothing-here/", "/api/v1/rounds/"])
def test_an_outage_in_middleware_or_an_error_page_is_a_503(client, make_user, url):
    client.force_login(make_user("ann", "Auditors"))
    with failing(OperationalError()):
        assert is_unavailable(client.get(url))


def test_a_session_that_cannot_be_saved_is_a_503(client, make_user):
    make_user("ann")
    with failing(OperationalError(), f'UPDATE "{Session._meta.db_table}"'):
        assert is_unavailable(client.post("/accounts/login/", {"username": "ann", "password": PASSWORD}))


def test_a_missing_signing_key_stops_writes_and_says_why(api, settings, tmp_path):
    settings.SIGNING_KEY_FILE = tmp_path / "signing.key"
    response = api.post("/api/v1/rounds/", a_round())
    assert is_unavailable(response)
    assert "signing key" in response.json()["errors"][0]["detail"]


def test_a_fault_of_ours_is_a_500_that_gives_nothing_away(client, api):
    api.raise_request_exception = False
    with failing(ZeroDivisionError("inner workings")):
        page, answer = client.get("/healthz"), api.get("/api/v1/rounds/")
    assert (page.status_code, answer.status_code, answer.json()["type"]) == (500, 500, "server_error")
    assert "inner workings" not in page.text + answer.text


def test_an_unknown_address_is_json_in_the_api_and_a_page_elsewhere(client):
    assert client.get("/api/v1/nothing/").json()["errors"][0]["code"] == "not_found"
    assert "<h1>Not found</h1>" in client.get("/nothing/").text


def test_an_unknown_host_is_told_the_setting(client):
    response = client.get("/", headers={"Host": "elsewhere.example"})
    assert (response.status_code, "NIUNIU_HOSTS" in response.text) == (400, True)


@pytest.mark.parametrize("url", ["/", "/admin/login/", "/nothing/", "/api/docs/", "/api/v1/rounds/"])
def test_no_answer_allows_inline_script_or_another_host(client, url):
    policy = dict(each.split(" ", 1) for each in client.get(url)["Content-Security-Policy"].split("; "))
    assert policy.get("script-src", policy["default-src"]) == "'self'"
    assert policy["frame-ancestors"] == "'none'"


@pytest.mark.parametrize(("url", "https"), [("/api/v1/rounds", False), ("/api/v1/rounds/", True)])
def test_a_redirect_does_not_turn_a_post_into_a_get(api, settings, url, https):
    settings.SECURE_SSL_REDIRECT = https
    assert (api.post(url, a_round()).status_code, api.get(url).status_code) == (308, 301)


@pytest.mark.parametrize("route", ["rounds", "disputes", "corrections", "changes"])
def test_a_format_that_a_list_lacks_is_refused(api, route):
    response = api.get(f"/api/v1/{route}/?format=xml")
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (400, "format")


@pytest.mark.parametrize(
    ("route", "body", "code"),
    [
        ("disputes", {"round": 1, "message": "x" * 2001}, "too_long"),
        ("disputes", {"round": 1, "message": " "}, "missing_field"),
        ("disputes", {"round": 1, "message": "\0"}, "bad_value"),
        ("disputes", [], "malformed"),
        ("links", {}, "missing_field"),
        ("links", {"player": "bob", "expires_in": 0}, "bad_value"),
        ("rounds", a_round(bob={"cards": []}), "missing_field"),
    ],
)
def test_every_body_is_refused_with_the_same_codes(api, route, body, code):
    response = api.post(f"/api/v1/{route}/", body)
    assert (response.status_code, response.json()["errors"][0]["code"]) == (400, code)
