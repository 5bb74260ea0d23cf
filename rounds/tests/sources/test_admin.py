"""Sources, keys and links in the admin."""

import re

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client
from rest_framework.test import APIClient

from rounds.models import ApiKey, HistoryLink, LimitChange, Player, Source
from rounds.tests.support import record

SOURCES, KEYS = "/admin/rounds/source/", "/admin/rounds/apikey/"
CLUB = {"name": "club", "rules": "club", "timezone": "Asia/Shanghai", "profile_text": 'date_order = "dmy"'}


@pytest.fixture
def operator(client_of):
    return client_of("olga", "Operators")


@pytest.fixture
def root(db):
    client = Client()
    client.force_login(User.objects.create_superuser("root"))
    return client


def secret_in(response):
    assert "no-store" in response["Cache-Control"]
    return re.search('class="secret">(.+?)<', response.text)[1]


def test_a_new_source_can_record_at_once(operator):
    operator.post(f"{SOURCES}add/", CLUB)
    club = Source.objects.get(name="club")
    assert (club.timezone, club.profile) == ("Asia/Shanghai", {"date_order": "dmy"})
    assert record(club).rules.name == "club"


def test_a_source_changes_but_keeps_its_name(operator, source):
    operator.post(f"{SOURCES}{source.pk}/change/", CLUB)
    source.refresh_from_db()
    assert (source.name, source.rules, source.timezone) == ("default", "club", "Asia/Shanghai")
    assert "date_order = &quot;dmy&quot;" in operator.get(f"{SOURCES}{source.pk}/change/").text


def test_only_a_superuser_changes_the_approval_limit(root, operator, source):
    def limit_after(client, limit):
        assert client.post(f"{SOURCES}{source.pk}/change/", CLUB | {"limit": limit}).status_code == 302
        return Source.objects.get().approval_limit

    assert limit_after(root, "1 500.25") == 150_025
    assert limit_after(operator, "9") == limit_after(operator, "") == 150_025
    assert "1,500.25" in operator.get(SOURCES).text
    assert limit_after(root, "0") == 0
    assert limit_after(root, "") is None
    logged = LimitChange.objects.order_by("log_index").values_list("old_limit", "new_limit")
    assert list(logged) == [(None, 150_025), (150_025, 0), (0, None)]
    assert "No approvals → 1,500.25" in operator.get(f"{SOURCES}{source.pk}/change/").text


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", "a/b"),
        ("name", "default"),
        ("rules", "nothing"),
        ("timezone", "Mars/Olympus"),
        ("limit", "-1"),
        ("limit", "1e99"),
        ("profile_text", "not toml"),
        ("profile_text", "colour = 1"),
        ("profile_text", '[columns]\n"\\u0000" = "paid"'),
    ],
)
def test_a_bad_source_is_refused_at_its_field(root, field, value):
    response = root.post(f"{SOURCES}add/", CLUB | {field: value})
    assert list(response.context["adminform"].form.errors) == [field]
    assert Source.objects.count() == 1


def test_an_auditor_only_looks(client_of, api, source):
    auditor, key = client_of("ann", "Auditors"), ApiKey.objects.get()
    assert auditor.get(f"{SOURCES}{source.pk}/change/").status_code == 200
    assert auditor.post(f"{SOURCES}{source.pk}/change/", CLUB).status_code == 403
    assert (
        auditor.post(f"{KEYS}add/", {"name": "x", "source": source.pk, "scope": "write"}).status_code == 403
    )
    auditor.post(KEYS, {"action": "revoke", "_selected_action": key.pk})
    assert ApiKey.objects.get().revoked_at is None


def test_a_key_is_shown_once_and_works_until_revoked(operator, source):
    record(source)
    secret = secret_in(operator.post(f"{KEYS}add/", {"name": "game", "source": source.pk, "scope": "write"}))
    game, key = APIClient(headers={"Authorization": f"Bearer {secret}"}), ApiKey.objects.get()
    assert game.post("/api/v1/links/", {"player": "bob"}).status_code == 201
    later = operator.get(f"{KEYS}{key.pk}/change/").text + str(list(LogEntry.objects.values()))
    assert secret not in later
    assert key.digest not in later

    operator.post(KEYS, {"action": "revoke", "_selected_action": key.pk})
    assert game.post("/api/v1/links/", {"player": "bob"}).status_code == 401


def test_staff_make_and_revoke_a_history_link(client_of, source):
    record(source)
    auditor = client_of("ann", "Auditors")
    page = f"/admin/rounds/player/{Player.objects.get(name='bob').pk}/change/"
    first, second = (
        secret_in(auditor.post(page, {"action": "make_link", "expires_in": 3600})) for _ in range(2)
    )
    oldest = HistoryLink.objects.earliest("pk").pk
    auditor.post("/admin/rounds/historylink/", {"action": "revoke", "_selected_action": oldest})
    assert [Client().get(url).status_code for url in (first, second)] == [404, 302]
    auditor.post(page, {"action": "revoke"})
    assert Client().get(second).status_code == 404
