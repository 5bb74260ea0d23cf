"""What helps a game's developer: warnings, refs in place of ids, and the list of refusals."""

import pytest

from rounds.sources.services import add_source
from rounds.tests.imports.tables import run
from rounds.tests.support import OPERATOR, a_round, record

API = "/api/v1/"


def warnings_of(answer):
    return [(warning["attr"], warning["detail"]) for warning in answer.get("warnings", [])]


def test_a_write_names_the_fields_that_it_ignored(api):
    data = a_round(tabel="T1", base=10, alice={"payout": 10, "paid": None}, bob={"payout": -10, "paid": None})
    for status in (201, 200):
        response = api.post(f"{API}rounds/", data)
        assert (response.status_code, warnings_of(response.json())) == (
            status,
            [
                ("hands.0.payout", "The field “payout” was ignored. Did you mean paid?"),
                ("tabel", "The field “tabel” was ignored. Did you mean table?"),
                ("base", "The field “base” was ignored."),
            ],
        )


def test_a_batch_warns_for_each_round_and_for_itself(api):
    answer = api.post(
        f"{API}rounds/batch/", {"rounds": [a_round(), a_round("R2", bob={"net": 1})], "table": "T1"}
    ).json()
    attrs = [[attr for attr, _detail in warnings_of(part)] for part in (answer, *answer["results"])]
    assert attrs == [["table"], [], ["hands.1.net"]]


def test_warnings_are_few_and_short_whatever_is_sent(api):
    warnings = api.post(f"{API}rounds/", a_round(**{f"{n}{'x' * 5000}": 1 for n in range(100)})).json()[
        "warnings"
    ]
    assert (len(warnings), len(str(warnings)) < 10_000) == (20, True)


def test_a_link_warns_and_takes_a_ref(api, client, source):
    stored = record(source)
    answer = api.post(f"{API}links/", {"player": "bob", "ref": "R1", "expires": 60}).json()
    assert warnings_of(answer) == [("expires", "The field “expires” was ignored. Did you mean expires_in?")]
    assert client.get(answer["url"]).url == f"/rounds/{stored.id}/"
    assert api.post(f"{API}links/", {"player": "bob", "ref": "R1", "round": stored.id}).status_code == 400


@pytest.mark.parametrize("part", ["", "replay/", "receipt/"])
def test_a_ref_serves_in_place_of_an_id(api, client_of, source, part):
    ref, url = "甲/7?#", f"{API}rounds/by-ref/{part}"
    record(source, a_round(ref, table="mistaken"))
    run("withdraw_rounds", "--ref", ref, "--reason", "wrong table")
    stored = record(source, a_round(ref))
    record(source, a_round("other", bob={"player": "carol"}))
    record(add_source(name="club", actor=OPERATOR), a_round(ref))
    assert api.get(url, {"ref": ref}).json() == api.get(f"{API}rounds/{stored.id}/{part}").json()
    assert [api.get(url, query).status_code for query in ({"ref": "none"}, {})] == [404, 400]
    assert client_of("c", players=["carol"]).get(url, {"ref": ref}).status_code == 404
    auditor = client_of("ann", "Auditors")
    assert auditor.get(url, {"ref": ref}).json()["errors"][0]["attr"] == "source"
    assert auditor.get(url, {"ref": ref, "source": "club"}).status_code == 200


def test_refusals_are_listed_for_their_own_source(api, api_with_key, client_of):
    api.post(
        f"{API}rounds/batch/",
        {"rounds": [a_round(), a_round("R2", bid=0), a_round("R3", bob={"cards": "1X"}), 5]},
    )
    first = api.get(f"{API}refusals/?limit=2").json()
    listed = first["results"] + api.get(first["next"]).json()["results"]
    assert [(row["ref"], row["code"]) for row in listed] == [
        (None, "malformed"),
        ("R3", "bad_card"),
        ("R2", "bad_value"),
    ]
    [row] = api.get(f"{API}refusals/?ref=R3&code=bad_card").json()["results"]
    assert ("1X" in row["raw"], "1X" in row["detail"]) == (True, True)
    outsider = api_with_key(of=add_source(name="club", actor=OPERATOR))
    assert outsider.get(f"{API}refusals/").json()["results"] == []
    assert client_of("b", players=["bob"]).get(f"{API}refusals/").status_code == 403
