import time

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client, RequestFactory

from niuniu_site.callers import Counters, client_address
from niuniu_site.limits import read_rate
from niuniu_site.tests.processes import MEGABYTE

OPEN_TO_ANYONE = [
    "/",
    "/accounts/login/",
    "/rules/",
    "/calculator/",
    "/verify/",
    "/links/guess/",
    "/disputes/1/guess/",
    "/api/docs/",
    "/api/schema/",
    "/api/v1/rule-sets/",
    "/api/v1/log/default/checkpoint",
    "/api/v1/rounds/",
    "/api/v1/no-such-route/",
    "/no-such-page/",
]


@pytest.fixture(autouse=True)
def two_an_hour(settings, db):
    settings.ANONYMOUS_RATE = "2/hour"


def use_up(client):
    assert [client.get("/accounts/login/").status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize("url", OPEN_TO_ANYONE)
def test_one_allowance_covers_everything_that_answers_strangers(client, url):
    use_up(client)
    response = client.get(url)
    assert response.status_code == 429
    assert 0 < int(response["Retry-After"]) <= 3600
    assert not url.startswith("/api/") or response.json()["errors"][0]["code"] == "throttled"


def test_other_addresses_keys_users_and_the_health_check_go_on(api, make_user):
    credentials = api.defaults.pop("HTTP_AUTHORIZATION")
    use_up(api)
    assert api.get("/", HTTP_X_FORWARDED_FOR="192.0.2.1").status_code == 429
    assert api.get("/", REMOTE_ADDR="192.0.2.1").status_code == 200
    assert api.get("/healthz").status_code == 200
    assert api.get("/api/v1/rounds/", HTTP_AUTHORIZATION=credentials).status_code == 200
    api.force_login(make_user("ann", "Auditors"))
    assert api.get("/rounds/").status_code == 200


@pytest.mark.parametrize(
    ("method", "url"),
    [("get", "/api/v1/rule-sets/classic/"), ("post", "/verify/")],
    ids=["API", "verify page"],
)
def test_signed_in_users_are_not_limited_where_strangers_are(client_of, method, url):
    send = getattr(client_of("ann", "Auditors"), method)
    assert [send(url).status_code for _ in range(3)] == [200, 200, 200]


def test_wrong_keys_use_up_the_allowance_but_never_lock_out_a_right_one(api):
    wrong = [api.get("/api/v1/rounds/", HTTP_AUTHORIZATION="Bearer guess") for _ in range(3)]
    assert [answer.status_code for answer in wrong] == [401, 401, 429]
    paths = ["rounds/", "rounds/99/", "no-such-route/", "rule-sets/"]
    assert [api.get(f"/api/v1/{path}").status_code for path in paths] == [200, 404, 404, 200]


def test_trying_many_usernames_is_limited_too(client, settings):
    settings.ANONYMOUS_RATE = "30/hour"
    tries = [client.post("/accounts/login/", {"username": f"u{n}", "password": "x"}) for n in range(4)]
    assert [each.status_code for each in tries] == [200, 200, 200, 429]


def test_an_allowance_comes_back(monkeypatch):
    counters, now = Counters(), 1000.0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    assert [counters.wait_for("a", limit=1, period=60) for _ in range(2)] == [0, 60]
    now += 60
    assert counters.wait_for("a", limit=1, period=60) == 0


@pytest.mark.parametrize(
    ("forwarded", "address"),
    [
        ("203.0.113.5, 192.0.2.1", "192.0.2.1"),
        ("2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("unknown", "127.0.0.1"),
    ],
)
def test_behind_a_proxy_the_address_is_the_one_that_the_proxy_saw(settings, forwarded, address):
    settings.REST_FRAMEWORK = settings.REST_FRAMEWORK | {"NUM_PROXIES": 1}
    assert client_address(RequestFactory().get("/", HTTP_X_FORWARDED_FOR=forwarded)) == address


@pytest.mark.parametrize("rate", ["lots", "0/minute", "5/fortnight", "5/"])
def test_a_rate_that_cannot_be_read_names_its_setting(rate):
    with pytest.raises(ImproperlyConfigured, match="NIUNIU_ANONYMOUS_RATE"):
        read_rate(rate)


def upload(client, url, megabytes):
    return client.post(url, {"file": "x"}, CONTENT_LENGTH=str(megabytes * MEGABYTE))


def test_only_an_operator_may_send_a_large_file(client_of):
    assert upload(Client(), "/verify/", 6).status_code == 413
    assert "5 MB" in upload(client_of("ann", "Auditors"), "/imports/", 6).text
    operator = client_of("olga", "Operators")
    assert upload(operator, "/healthz", 100).status_code == 405
    assert "100 MB" in upload(operator, "/imports/", 106).text


def test_a_stranger_may_send_less_than_the_holder_of_a_key(api, client):
    body = '{"cards": "3C 8D 9D JS KH"}' + " " * MEGABYTE
    answers = [who.post("/api/v1/classify/", body, content_type="application/json") for who in (client, api)]
    assert [answer.status_code for answer in answers] == [413, 200]
    assert "256 KB" in answers[0].text
    assert upload(Client(enforce_csrf_checks=True), "/verify/", 1).status_code == 413


def test_a_large_body_is_refused_in_the_apis_shape(api):
    response = api.post("/api/v1/rounds/", {"ref": "x" * 5 * MEGABYTE})
    assert (response.status_code, response.json()["errors"][0]["code"]) == (413, "too_long")


def test_a_length_with_a_sign_does_not_pass_the_limit(api):
    assert api.post("/api/v1/classify/", {}, CONTENT_LENGTH=f"+{6 * MEGABYTE}").status_code == 413
