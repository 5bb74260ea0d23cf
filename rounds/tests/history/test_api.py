import json

import pytest
from rest_framework.test import APIClient

from rounds.history.api import STORED_ROUND
from rounds.history.recording_serializers import NewRoundSerializer
from rounds.models import ApiKey, Refusal, Round
from rounds.sources.services import add_source
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record

URL = "/api/v1/rounds/"
_UNSTATED = dict.fromkeys(("display_name", "robot", "balance", "tax", "due_range", "staked"))
ANSWER = {
    "id": 7,
    "source": "default",
    "ref": "R1001",
    "played_at": "2026-03-01T12:15:00+00:00",
    "table": "T1",
    "rules": "classic",
    "rules_version": 1,
    "rules_options": {},
    "bid": 1,
    "partial": False,
    "hands_dealt": None,
    "status": "flagged",
    "unchecked": False,
    "commission": "0.00",
    "hands": [
        {"seat": 1, "player": "alice", "banker": True, "cards": "AD 2S 3C 5D KH", "bet": None, **_UNSTATED}
        | {
            "type": "niu_1",
            "outcome": None,
            "due": "10.00",
            "claimed_type": "niu_1",
            "paid": "10.00",
            "net": "10.00",
        },
        {"seat": 2, "player": "bob", "banker": False, "cards": "4S 5S 8S 9C JH", "bet": "10.00", **_UNSTATED}
        | {
            "type": "no_niu",
            "outcome": "lose",
            "due": "-10.00",
            "claimed_type": None,
            "paid": "-20.00",
            "net": "-20.00",
        },
    ],
    "bettors": None,
    "bettor_count": None,
    "findings": [
        {"code": "wrong_payout", "seat": 2, "detail": "The game paid bob −20, but the rules say −10."}
    ],
    "settlements": [
        {
            "id": None,
            "kind": "original",
            "at": "2026-03-01T12:15:00+00:00",
            "by": "key:game server",
            "proposed_by": None,
            "reason": "",
            "owed": False,
            "applied_at": None,
            "applied_seats": [],
            "house": "10.00",
            "entries": [
                {"seat": 1, "player": "alice", "amount": "10.00"},
                {"seat": 2, "player": "bob", "amount": "-20.00"},
            ],
        }
    ],
    "log_index": 0,
    "replaces": None,
    "replaced_by": None,
    "import": None,
    "deal": None,
}


def error_of(response):
    body = response.json()
    assert set(body) == {"type", "errors"}
    [error] = body["errors"]
    return response.status_code, error["code"], error["attr"]


def test_the_documented_example_is_what_the_api_answers(api):
    response = api.post(URL, NewRoundSerializer.example)
    answer, [original] = response.json(), STORED_ROUND["settlements"]
    answer["settlements"][0] |= {"at": original["at"], "by": original["by"]}
    assert (response.status_code, answer | {"id": 7}) == (201, STORED_ROUND)
    assert STORED_ROUND == ANSWER


def test_recorded_then_known_then_conflict(api):
    first, again = api.post(URL, a_round()), api.post(URL, a_round())
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json() == api.get(f"{URL}{first.json()['id']}/").json()
    assert error_of(api.post(URL, a_mispaid_round()))[:2] == (409, "conflict")


def test_a_stored_round_can_be_sent_to_another_source(api, api_with_key):
    stored = api.post(URL, a_round(rules={"ties": "push"}, bob={"balance": "0.10"})).json()
    copy = api_with_key(of=add_source(name="club", actor=OPERATOR)).post(URL, stored).json()
    assert [copy[key] for key in ("hands", "rules_options")] == [
        stored[key] for key in ("hands", "rules_options")
    ]


def test_a_refusal_names_the_field_and_is_kept(api):
    response = api.post(URL, a_round(bob={"cards": "4S 5S 8S 9C 1X"}))
    assert error_of(response) == (400, "bad_card", "hands.1.cards")
    assert "“1X”" in response.json()["errors"][0]["detail"]
    assert (Round.objects.count(), Refusal.objects.count()) == (0, 1)


def test_amounts_never_pass_through_a_float(api):
    body = json.dumps(a_round(bob={"bet": 777})).replace("777", "10.0000000000000000001")
    assert error_of(api.post(URL, body, content_type="application/json")) == (
        400,
        "bad_amount",
        "hands.1.bet",
    )


@pytest.mark.parametrize(
    "body", ["{", "[]", "null", '{"ref": NaN}', '{"ref": 1, "ref": 2}', "[" * 100_000, b"\xff"]
)
def test_bodies_that_are_no_round(api, body):
    assert error_of(api.post(URL, body, content_type="application/json"))[:2] == (400, "malformed")


def test_the_body_limit(api):
    assert error_of(api.post(URL, a_round(note="x" * 5 * 2**20)))[:2] == (413, "too_long")


def test_one_bad_round_does_not_stop_a_batch(api):
    rounds = [a_round(), 5, a_round(), a_round("R2", bid=0), a_mispaid_round("R3")]
    results = api.post(f"{URL}batch/", {"rounds": rounds}).json()["results"]
    assert [(each["ref"], each["result"], each["code"], each["status"]) for each in results] == [
        ("R1", "recorded", None, "ok"),
        (None, "refused", "malformed", None),
        ("R1", "known", None, "ok"),
        ("R2", "refused", "bad_value", None),
        ("R3", "recorded", None, "flagged"),
    ]
    assert results[0]["id"] == results[2]["id"] == Round.objects.get(ref="R1").pk


@pytest.mark.parametrize(
    ("body", "code"),
    [({}, "missing_field"), ({"rounds": 3}, "malformed"), ({"rounds": [{}] * 1001}, "too_long")],
)
def test_a_batch_that_is_none(api, body, code):
    assert error_of(api.post(f"{URL}batch/", body)) == (400, code, "rounds")


def test_pages_follow_each_other_without_gaps_when_times_are_equal(api, source):
    for number in range(7):
        record(source, a_round(f"R{number}"))
    refs, url = [], f"{URL}?limit=3"
    while url:
        page = api.get(url).json()
        refs, url = refs + [each["ref"] for each in page["results"]], page["next"]
    assert refs == [f"R{number}" for number in reversed(range(7))]


@pytest.mark.parametrize(
    "query",
    [
        "plyer=bob",
        "status=fine",
        "type=11",
        "since=March",
        "limit=1001",
        "cursor=x",
        "ref=%00",
        "ref=a&ref=b",
    ],
)
def test_a_bad_filter_is_never_ignored(api, query):
    status, _code, attr = error_of(api.get(f"{URL}?{query}"))
    assert (status, attr) == (400, query.split("=")[0])


def test_keys(api, api_with_key, source):
    stored = record(source)
    assert APIClient().get(URL).status_code == 401
    assert APIClient(headers={"Authorization": "Bearer wrong"}).get(URL).status_code == 401
    assert error_of(api_with_key("read").post(URL, a_round("R2")))[:2] == (403, "forbidden")
    outsider = api_with_key(of=add_source(name="club", actor=OPERATOR))
    assert outsider.get(URL).json()["results"] == []
    assert outsider.get(f"{URL}{stored.id}/").json() == outsider.get(f"{URL}{10**30}/").json()
    assert outsider.post(f"{URL}?source=default", a_round("R2")).status_code == 404
    ApiKey.objects.update(revoked_at=stored.at)
    assert api.get(URL).status_code == 401


def test_staff_choose_a_source_and_a_misspelling_records_nothing(client_of):
    add_source(name="club", actor=OPERATOR)
    operator = client_of("olga", "Operators")
    assert operator.post(f"{URL}?sorce=club", a_round(), "application/json").status_code == 400
    assert operator.post(f"{URL}?source=club", a_round(), "application/json").json()["source"] == "club"
    assert Round.objects.count() == 1


def test_the_replay_tells_the_round_in_order(api, source):
    steps = api.get(f"{URL}{record(source, a_mispaid_round()).id}/replay/").json()["steps"]
    assert [(step["kind"], step["seat"]) for step in steps] == [
        ("bets", None),
        ("deal", None),
        ("reveal", 2),
        ("reveal", 1),
        ("compare", 2),
        ("payout", None),
    ]
    assert (steps[3]["ten"], steps[3]["rest"]) == (["5D", "3C", "2S"], ["KH", "AD"])
    assert (steps[4]["outcome"], steps[4]["reason"]) == ("lose", "type")
    assert [(hand["due"], hand["paid"]) for hand in steps[5]["hands"]] == [
        ("10.00", "20.00"),
        ("-10.00", "-20.00"),
    ]
