import json

import pytest
from django.test import Client

from rounds.models import Dispute
from rounds.sources.services import add_source
from rounds.tests.cases.steps import correct, dispute, set_limit
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record

DISPUTES, CORRECTIONS = "/api/v1/disputes/", "/api/v1/corrections/"


def post(client, url, **body):
    return client.post(url, body, content_type="application/json")


def ids(client, url):
    return [each["id"] for each in client.get(url).json()["results"]]


def test_the_game_opens_a_dispute_and_reads_its_outcome(api, mispaid, ann):
    opened = post(api, DISPUTES, round=mispaid, player="bob", message="Too much.")
    assert (opened.status_code, opened.json()["state"], opened.json()["by"]) == (201, "open", "key:write key")
    assert post(api, DISPUTES, round=mispaid, player="bob", message="Again.").status_code == 409

    correct(mispaid, ann, "top_up", dispute_id=opened.json()["id"])
    (decided,) = api.get(DISPUTES, {"state": "upheld", "player": "bob", "round": mispaid}).json()["results"]
    assert decided["reason"] == "Paid twice."
    assert decided["correction"]["entries"] == [{"seat": 2, "player": "bob", "amount": "10.00"}]
    assert ids(api, f"{DISPUTES}?state=open") == []
    assert "Paid twice." in Client().get(decided["status_url"]).text


@pytest.mark.parametrize(
    ("change", "status", "attr"),
    [
        ({"player": "carol"}, 400, "player"),
        ({"player": "\ud800"}, 400, "player"),
        ({"message": " "}, 400, "message"),
        ({"message": "a\0"}, 400, "message"),
        ({"message": "a" * 2001}, 400, "message"),
        ({"round": 10**30}, 400, "round"),
        ({"round": 10**9}, 404, None),
    ],
)
def test_a_bad_dispute_is_refused(api, mispaid, change, status, attr):
    body = json.dumps({"round": mispaid, "player": "bob", "message": "Too much.", **change})
    response = api.post(DISPUTES, body, content_type="application/json")
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (status, attr)
    assert not Dispute.objects.exists()


def test_a_player_disputes_and_reads_only_their_own(client_of, mispaid, ann):
    set_limit(0)
    bob, others = client_of("bo", players=["bob"]), dispute(mispaid, "alice")
    for name in ("alice", "nobody"):
        assert post(bob, DISPUTES, round=mispaid, player=name, message="x").status_code == 403
    own = post(bob, DISPUTES, round=mispaid, message="Too much.").json()["id"]
    correct(mispaid, ann, reason="Between auditors.", dispute_id=own)
    assert ids(bob, DISPUTES) == [own]
    assert "Between auditors." not in bob.get(f"{DISPUTES}{own}/").text
    assert bob.get(f"{DISPUTES}{others.pk}/").status_code == 404


def test_other_keys_may_not_write_or_see(api_with_key, mispaid, ann):
    opened, applied = dispute(mispaid), f"{CORRECTIONS}{correct(mispaid, ann).pk}/applied/"
    stranger = api_with_key(of=add_source(name="other", actor=OPERATOR))
    for client, status in ((api_with_key("read"), 403), (stranger, 404)):
        assert post(client, DISPUTES, round=mispaid, player="alice", message="x").status_code == status
        assert client.post(applied).status_code == status
    assert ids(stranger, DISPUTES) == ids(stranger, CORRECTIONS) == []
    assert stranger.get(f"{DISPUTES}{opened.pk}/").status_code == 404


def test_the_game_pages_through_what_it_owes_and_marks_it(api, source, ann):
    first, second = (correct(record(source, a_mispaid_round(ref)).id, ann).pk for ref in "AB")
    withdrawal = correct(record(source, a_round("C")).id, OPERATOR, "withdraw").pk
    page = api.get(CORRECTIONS, {"applied": "false", "limit": 1}).json()
    assert (page["results"][0]["id"], ids(api, page["next"])) == (first, [second])

    marked = [api.post(f"{CORRECTIONS}{first}/applied/").json() for _ in range(2)]
    assert marked[0] == marked[1]
    assert (marked[0]["owed"], marked[0]["applied"]) == (False, True)
    assert ids(api, f"{CORRECTIONS}?applied=false") == [second]
    assert ids(api, f"{CORRECTIONS}?applied=true") == [first]
    assert ids(api, CORRECTIONS) == [first, second, withdrawal]
    assert api.post(f"{CORRECTIONS}{withdrawal}/applied/").status_code == 409


def test_a_player_sees_corrections_under_the_names_of_the_table(client_of, source, ann):
    correction = correct(record(source, a_round(alice={"display_name": "Ace"})).id, ann, "void")
    bob = client_of("bo", players=["bob"])
    (seen,) = bob.get(CORRECTIONS).json()["results"]
    assert [entry["player"] for entry in seen["entries"]] == ["Ace", "bob"]
    assert bob.post(f"{CORRECTIONS}{correction.pk}/applied/").status_code == 403


@pytest.mark.parametrize(
    "url",
    [f"{DISPUTES}?state=x", f"{DISPUTES}?cursor=x", f"{CORRECTIONS}?applied=x", f"{CORRECTIONS}?paid=true"],
)
def test_a_malformed_filter_is_never_ignored(api, url):
    assert api.get(url).status_code == 400
