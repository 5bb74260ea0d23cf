import re
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from rounds.actor import Actor
from rounds.cases.services import open_dispute
from rounds.history.filters import RoundFilter
from rounds.history.queries import find_rounds
from rounds.models import Player
from rounds.sources.services import add_source
from rounds.tests.history.test_history_page import listed
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record, send, sign_in

NIU_8 = "3H 7D QD 2H 6C"


@pytest.fixture
def rounds(source):
    bob = {"display_name": "Lucky Bob"}
    record(source, a_round("lost", bob=bob))
    won = {"alice": {"paid": -20}, "bob": bob | {"cards": NIU_8, "paid": 20}}
    record(source, a_round("won", played_at="2026-03-02T21:30:00Z", table="T2", **won))
    swapped = {
        "alice": {"player": "bob", **bob, "paid": -20},
        "bob": {"player": "alice", "cards": NIU_8, "paid": 20},
    }
    record(source, a_round("BANKED", played_at="2026-03-03T10:00:00Z", **swapped))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("player=lucky bob&result=won", ["won"]),
        ("player=BOB&role=banker", ["BANKED"]),
        ("table=t2", ["won"]),
        ("ref=banked", ["BANKED"]),
        ("type=niu 8", ["BANKED", "won"]),
        ("type=牛八&player=bob", ["won"]),
        ("since=2026/3/2 21:00&until=2026年3月3日", ["won"]),
        ("table=T2&from=groupmessage&isappinstalled=0", ["won"]),
    ],
)
def test_staff_find_a_round_as_a_caller_describes_it(client_of, rounds, query, expected):
    response = client_of("ann", "Auditors").get(f"/rounds/?{query}")
    assert (listed(response), "Dates and times are in UTC." in response.text) == (expected, True)


def test_the_api_is_exact_unless_asked_not_to_be(api, rounds):
    found = [
        len(api.get(f"/api/v1/rounds/?table=t2{more}").json()["results"]) for more in ("", "&match=loose")
    ]
    assert found == [0, 1]
    assert api.get("/api/v1/rounds/?from=groupmessage").status_code == 400
    assert api.get("/api/v1/rounds/?since=3/4/2026").status_code == 400


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("type=niu_8", ["won"]),
        ("role=banker", ["BANKED"]),
        ("result=won", ["won"]),
        ("result=lost&role=player", ["lost"]),
        ("player=Alice&type=niu_8", ["BANKED"]),
    ],
)
def test_a_players_filters_are_about_their_own_hands(client_of, rounds, query, expected):
    assert listed(client_of("b", players=["bob"]).get(f"/rounds/?{query}")) == expected


def test_a_player_is_shown_their_nickname_and_nothing_of_the_machinery(api, client):
    stored = api.post("/api/v1/rounds/", a_round(bob={"player": "id-4711", "display_name": "Bobby"})).json()
    client.get(api.post("/api/v1/links/", {"player": "id-4711"}).json()["url"])
    for url in ("/rounds/", "/rounds/?source=default&player=id-4711", f"/rounds/{stored['id']}/"):
        words = re.sub(r"<[^>]*>", " ", client.get(url).text)
        assert "Bobby" in words
        assert not re.search("id-4711|write key|default", words), url


def test_the_month_buttons_keep_the_other_filters(client_of, source):
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    record(source, a_round("this", played_at=month.isoformat()))
    record(source, a_round("last", played_at=(month - timedelta(seconds=1)).isoformat()))
    record(source, a_round("elsewhere", played_at=month.isoformat(), table="T2"))
    bob = client_of("b", players=["bob"])
    urls = {link.label: link.url for link in bob.get("/rounds/?table=T1").context["periods"]}
    assert [listed(bob.get(f"/rounds/{urls[label]}")) for label in ("This month", "Last month")] == [
        ["this"],
        ["last"],
    ]


@pytest.mark.parametrize("oldest_first", [False, True], ids=["newest first", "oldest first"])
@pytest.mark.parametrize("filters", [{}, {"player": "bob"}, {"finding": "wrong_payout"}, {"dispute": "open"}])
def test_pages_across_sources_are_the_sorted_whole(db, filters, oldest_first):
    random, start, records = Random(5), datetime(2026, 3, 1, tzinfo=UTC), []
    for number, size in enumerate((0, 1, 4, 12, 30)):
        times = [(start + timedelta(hours=random.randrange(15))).isoformat() for _ in range(size)]
        rounds = [a_mispaid_round(f"R{place}", played_at=time) for place, time in enumerate(times)]
        records += [result.record for result in send(add_source(name=f"s{number}", actor=OPERATOR), *rounds)]
    for player in Player.objects.all() if "dispute" in filters else ():
        for round_id in player.hands.values_list("round", flat=True):
            open_dispute(round_id=round_id, player="", message="?", actor=Actor.of_player(player))
    wanted = RoundFilter(**filters, since=start + timedelta(hours=2), until=start + timedelta(hours=13))
    found = []
    while page := find_rounds(
        OPERATOR, wanted, after=found[-1] if found else None, limit=4, oldest_first=oldest_first
    ):
        found += page
    places = [
        (stored.played_at, stored.id) for stored in records if wanted.since <= stored.played_at < wanted.until
    ]
    assert found == sorted(places, reverse=not oldest_first)


@pytest.mark.parametrize("query", ["", "player=bob", "table=T1&since=2026-01-01", "status=ok&ref=R1"])
def test_more_sources_take_no_more_queries(client_of, source, query):
    auditor, counts = client_of("ann", "Auditors"), []
    record(source)
    for more in (0, 12):
        for number in range(more):
            record(add_source(name=f"club {number}", actor=OPERATOR))
        with CaptureQueriesContext(connection) as queries:
            assert len(listed(auditor.get(f"/rounds/?{query}"))) == 1 + more
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_on_a_phone_the_results_of_a_search_are_in_view(page, rounds, make_user):
    make_user("b", players=["bob"])
    page.set_viewport_size({"width": 375, "height": 667})
    sign_in(page, "b")
    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Hand type").select_option("niu_8")
    page.get_by_role("button", name="Show rounds").click()
    expect(page.locator(".round-row")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Hand type: Niu 8").click()
    expect(page.locator(".round-row")).to_have_count(3)


@pytest.mark.parametrize(("nickname", "reads_hands"), [("", False), ("Now Bob", True)])
def test_all_hands_are_read_for_a_nickname_only_where_players_have_one(source, nickname, reads_hands):
    record(source, a_round("earlier", bob={"display_name": nickname and "Once Bob"}))
    record(source, a_round("later", played_at="2026-03-02T21:30:00Z", bob={"display_name": nickname}))
    with CaptureQueriesContext(connection) as queries:
        found = find_rounds(OPERATOR, RoundFilter(player="once bob", loose=True), limit=5)
    assert len(found) == (2 if reads_hands else 0)
    assert (
        any(re.search(r'"display_name"(::text\) =| LIKE)', query["sql"]) for query in queries) == reads_hands
    )


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it counts SQLite's steps")
def test_a_ref_is_found_in_as_few_steps_in_a_longer_history(source):
    start, steps = datetime(2026, 3, 1, tzinfo=UTC), []
    for numbers in (range(20), range(20, 400)):
        send(
            source, *(a_round(f"R{n}", played_at=(start + timedelta(minutes=n)).isoformat()) for n in numbers)
        )
        ticks = []
        connection.connection.set_progress_handler(partial(ticks.append, None), 1)
        found = find_rounds(OPERATOR, RoundFilter(ref="r1", loose=True), limit=5)
        connection.connection.set_progress_handler(None, 1)
        assert len(found) == 1
        steps.append(len(ticks))
    assert steps[1] < 1.5 * steps[0]
