import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from rounds.sources.services import add_source
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record, send


@pytest.fixture
def auditor(client_of):
    return client_of("ann", "Auditors")


@pytest.fixture
def rounds(source):
    club = add_source(name="club", timezone="Asia/Shanghai", actor=OPERATOR)
    record(source, a_round("plain", played_at="2026-03-01T10:00:00Z"))
    record(source, a_mispaid_round("mispaid", played_at="2026-03-02T10:00:00Z", table="T2"))
    record(
        source,
        a_round("bomb", played_at="2026-03-03T10:00:00Z", bob={"player": "carol", "cards": "7S 7H 7C 7D 2C"}),
    )
    record(club, a_round("midnight", played_at="2026-03-01T16:00:00Z"))


def listed(response):
    return [record.ref for record, _source in response.context["rows"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", ["bomb", "mispaid", "midnight", "plain"]),
        ("player=&table=&status=&since=", ["bomb", "mispaid", "midnight", "plain"]),
        ("player=carol", ["bomb"]),
        ("player=nobody", []),
        ("table=T2", ["mispaid"]),
        ("ref=plain", ["plain"]),
        ("status=flagged&table=T1", ["bomb"]),
        ("status=ok&player=bob", ["midnight", "plain"]),
        ("type=bomb", ["bomb"]),
        ("type=bomb&player=alice", []),
        ("type=no_niu&source=club", ["midnight"]),
        # It is already 2 March in Shanghai.
        ("since=2026-03-02&until=2026-03-03", ["mispaid", "midnight"]),
        ("since=2026-03-01T10:00:00Z&until=2026-03-02T18:00:00+08:00", ["midnight", "plain"]),
    ],
)
def test_filters(auditor, rounds, query, expected):
    assert listed(auditor.get(f"/rounds/?{query}")) == expected


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("since=soon", "Write a date like"),
        ("role=banker", "Name the player"),
        ("cursor=1", "is not a cursor"),
    ],
)
def test_a_bad_filter_is_explained(auditor, rounds, query, said):
    response = auditor.get(f"/rounds/?{query}")
    assert (response.status_code, listed(response), said in response.text) == (400, [], True)


def test_a_row_shows_cards_and_results(auditor, source):
    record(source)
    page = auditor.get("/rounds/").text
    assert all(text in page for text in ('aria-label="king of hearts"', "Niu 1", "No niu", "+10", "−10"))


def test_an_unchecked_round_does_not_look_audited(auditor, source):
    record(source, a_round(alice={"paid": None}, bob={"paid": None}))
    page = auditor.get("/rounds/").text
    assert ("Payout not reported" in page, "badge ok" in page) == (True, False)


def test_older_pages_keep_the_filter_and_cost_the_same_queries(auditor, source):
    send(source, *(a_round(f"R{number}", table="甲 & 乙") for number in range(21)), a_round("elsewhere"))
    with CaptureQueriesContext(connection) as full:
        first = auditor.get("/rounds/", {"table": "甲 & 乙"})
    queries = len(full)
    with CaptureQueriesContext(connection) as short:
        second = auditor.get(
            "/rounds/" + re.search(r'rel="next" href="([^"]+)"', first.text)[1].replace("&amp;", "&")
        )
    assert (len(listed(first)), listed(second), len(short)) == (20, ["R0"], queries)


def test_an_empty_history_says_what_to_do(client_of):
    assert "Import a file" in client_of("olga", "Operators").get("/rounds/").text
