from datetime import datetime, timedelta

import pytest
from django.test import Client
from django.utils import timezone
from playwright.sync_api import expect
from rest_framework.test import APIClient

from rounds.accounts.services import create_link, revoke_links
from rounds.actor import Forbidden
from rounds.models import HistoryLink
from rounds.sources.services import add_source
from rounds.tests.support import OPERATOR, a_round, record

LINKS = "/api/v1/links/"


@pytest.fixture(autouse=True)
def played(source):
    return record(source)


def link_for(api, player="bob", **fields):
    response = api.post(LINKS, {"player": player, **fields})
    assert response.status_code == 201, response.json()
    return response.json()


def who(client):
    return client.get("/accounts/login/").context["actor"].label


def test_a_link_opens_the_history_and_leaves_the_address_bar(api, client):
    link = link_for(api)
    assert client.get(link["url"]).url == "/rounds/"
    assert who(client) == "bob"
    left = datetime.fromisoformat(link["expires_at"]) - timezone.now()
    assert timedelta(hours=23) < left <= timedelta(days=1)


def test_a_link_lands_on_its_round(api, client, played):
    assert client.get(link_for(api, round=played.id)["url"]).url == f"/rounds/{played.id}/"


def test_only_a_hash_of_the_token_is_kept(api, client):
    url = link_for(api)["url"]
    client.get(url)
    assert url.split("/")[-2] not in str([*HistoryLink.objects.values(), *client.session.items()])


@pytest.mark.parametrize(
    "end",
    [
        lambda links: revoke_links(links=links, actor=OPERATOR),
        lambda links: links.update(expires_at=timezone.now()),
    ],
    ids=["revoked", "expired"],
)
def test_a_link_that_ends_also_ends_its_sessions(api, client, end):
    url = link_for(api)["url"]
    client.get(url)
    assert end(HistoryLink.objects.all()) == 1
    assert who(client) == ""
    assert Client().get(url).status_code == 404


def test_a_second_link_replaces_the_first_in_a_new_session(api, client):
    client.get(link_for(api)["url"])
    first = client.session.session_key
    client.get(link_for(api, "alice")["url"])
    assert (who(client), client.session.session_key == first) == ("alice", False)


def test_someone_signed_in_is_asked_before_being_signed_out(api, client_of):
    auditor, url = client_of("ann", "Auditors"), link_for(api)["url"]
    assert "signs you out" in auditor.get(url).text
    assert who(auditor) == "ann"
    auditor.post(url)
    assert who(auditor) == "bob"


def test_a_player_with_an_account_stays_signed_in(api, client_of):
    player = client_of("robert", players=["bob"])
    assert player.get(link_for(api)["url"]).url == "/rounds/"
    assert who(player) == "robert"


def test_who_may_make_a_link(api, api_with_key, client_of):
    holder = Client()
    holder.get(link_for(api)["url"])
    callers = [
        (APIClient(), 401),
        (api_with_key("read"), 403),
        (holder, 403),
        (client_of("robert", players=["bob"]), 403),
        (client_of("ann", "Auditors"), 201),
        (client_of("olga", "Operators"), 201),
        (api_with_key(of=add_source(name="other", actor=OPERATOR)), 404),
    ]
    for caller, expected in callers:
        assert (
            caller.post(LINKS, '{"player": "bob"}', content_type="application/json").status_code == expected
        )


def test_a_player_can_neither_make_nor_revoke_links(api):
    link_for(api)
    player = HistoryLink.objects.get().player
    with pytest.raises(Forbidden):
        create_link(player=player, actor=OPERATOR.of_player(player))
    with pytest.raises(Forbidden):
        revoke_links(links=HistoryLink.objects.all(), actor=OPERATOR.of_player(player))


@pytest.mark.parametrize(
    ("body", "status", "attr"),
    [
        ({}, 400, "player"),
        ({"player": "b\0b"}, 400, "player"),
        ({"player": "nobody"}, 404, None),
        ({"player": "bob", "expires_in": 0}, 400, "expires_in"),
        ({"player": "bob", "expires_in": 30 * 86400 + 1}, 400, "expires_in"),
        ({"player": "bob", "round": 10**30}, 400, "round"),
        ({"player": "bob", "round": 10**9}, 404, None),
    ],
)
def test_a_bad_request_makes_no_link(api, body, status, attr):
    response = api.post(LINKS, body)
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (status, attr)
    assert not HistoryLink.objects.exists()


def test_a_link_cannot_land_on_a_round_of_others(api, source):
    others = record(source, a_round("R2", bob={"player": "carol"}))
    response = api.post(LINKS, {"player": "bob", "round": others.id})
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (400, "round")


def test_a_link_that_expires_while_a_dispute_is_typed_keeps_the_text(api, page, played):
    page.goto(link_for(api, round=played.id)["url"].removeprefix("http://testserver"))
    # The page that is expected here has the status 403, which the browser reports as an error.
    page = page.context.new_page()
    page.goto(f"/rounds/{played.id}/")
    page.locator("[name=message]").evaluate("field => field.closest('details')?.setAttribute('open', '')")
    page.fill("[name=message]", "我应该赢 </textarea>")
    HistoryLink.objects.update(expires_at=timezone.now())
    page.locator("form:has([name=message]) button").click()
    expect(page.get_by_role("heading")).to_have_text("Your link has expired")
    expect(page.get_by_label("Your message was not sent")).to_have_value("我应该赢 </textarea>")
