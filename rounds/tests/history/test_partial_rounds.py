"""Alice banks. Bob's bet is not logged, and the third hand has no player."""

import pytest

from rounds.tests.support import a_partial_round, a_round, record

API = "/api/v1/rounds/"


@pytest.fixture
def auditor(client_of):
    return client_of("ann", "Auditors")


def test_what_the_log_leaves_out_is_null_in_the_api(api):
    answer = api.post(API, a_partial_round(bid=None, hands_dealt=4)).json()
    assert [answer[key] for key in ("status", "partial", "bid", "hands_dealt")] == [
        "partly_checked",
        True,
        None,
        4,
    ]
    assert [(hand["player"], hand["due"], hand["due_range"], hand["net"]) for hand in answer["hands"]] == [
        ("alice", None, {"low": None, "high": None}, "-20.00"),
        ("bob", None, {"low": None, "high": "0.00"}, "-10.00"),
        (None, None, {"low": "0.00", "high": None}, None),
    ]
    assert ("warnings" in answer, api.post(API, answer).status_code) == (False, 200)
    payout = api.get(f"{API}{answer['id']}/replay/").json()["steps"][-1]
    assert payout["text"] == "By the rules: alice (unknown), bob (0 or less), Seat 3 (0 or more)."


def test_pages_say_partly_checked_and_what_is_missing(client_of, source):
    stored = record(source, a_partial_round(hands_dealt=5))
    bob = client_of("b", players=["bob"])
    listed, page = bob.get("/rounds/?status=partly_checked").text, bob.get(f"/rounds/{stored.id}/").text
    assert ('badge partly_checked">Partly checked' in listed, "Seat 3" in listed) == (True, True)
    assert "log: 2 of the 5 hands, who held some hands, some bets." in page
    assert ("0 or less" in page, "House" in page, "None" in page + listed) == (True, False, False)
    assert bob.get("/rounds/?status=ok").context["rows"] == []


@pytest.mark.parametrize(
    ("data", "code", "detail"),
    [
        (
            a_partial_round(bob={"paid": 10}),
            "wrong_winner",
            "The game paid bob +10, but by the rules they won nothing.",
        ),
        (
            a_round(bob={"paid": -11, "tax": 1}),
            "wrong_tax",
            "The game took 1 from bob as tax, which the rules do not give.",
        ),
    ],
    ids=["wrong winner", "wrong tax"],
)
def test_the_new_findings_are_worded_and_can_be_found(api, source, data, code, detail):
    record(source, a_round("honest"))
    record(source, data)
    [found] = api.get(f"{API}?finding={code}").json()["results"]
    assert found["findings"] == [{"code": code, "seat": 2, "detail": detail}]


def test_a_tax_that_no_rule_explains_is_part_of_the_story(auditor, source):
    page = auditor.get(f"/rounds/{record(source, a_round(alice={'paid': 9, 'tax': 1})).id}/").text
    assert "The game took 1 of that as tax, which no rule explains." in page
