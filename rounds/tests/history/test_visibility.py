"""Alice and Bob played R1; Carol played R2 with Alice. Bob's id is private behind a display name."""

import pytest

from rounds.tests.support import a_round, record

API = "/api/v1/rounds/"


@pytest.fixture
def first(source):
    record(source, a_round("R2", bob={"player": "carol"}))
    private = {"player": "id-4711", "display_name": "Bob", "balance": 987654, "robot": True}
    return record(source, a_round(alice={"balance": 500}, bob=private))


def refs(client, query=""):
    return sorted(each["ref"] for each in client.get(f"{API}?{query}").json()["results"])


def test_strangers_are_sent_to_sign_in(client, first):
    for url in ("/rounds/", f"/rounds/{first.id}/", "/rounds/999999/"):
        assert client.get(url).url == f"/accounts/login/?next={url}"


def test_staff_see_everything(client_of, first):
    auditor = client_of("ann", "Auditors")
    assert refs(auditor) == ["R1", "R2"]
    page = auditor.get(f"/rounds/{first.id}/").text
    assert "id-4711" in page
    assert "987,654" in page


def test_a_player_sees_only_the_rounds_they_sat_in(client_of, first):
    carol = client_of("c", players=["carol"])
    assert refs(carol) == ["R2"]
    assert refs(carol, "ref=R1") == refs(carol, "player=Bob") == []
    for url in ("/rounds/{}/", API + "{}/", API + "{}/replay/"):
        assert carol.get(url.format(first.id)).status_code == 404
    assert carol.get(f"{API}{first.id}/").json() == carol.get(f"{API}999999/").json()


def test_an_account_without_players_sees_nothing(client_of, first):
    assert refs(client_of("nobody")) == []


def test_a_player_sees_table_mates_as_the_table_showed_them(client_of, first):
    alice = client_of("a", players=["alice"])
    own, other = alice.get(f"{API}{first.id}/").json()["hands"]
    assert (own["balance"], other["player"], other["balance"], other["robot"]) == (
        "500.00",
        "Bob",
        None,
        None,
    )
    for url in ("/rounds/", f"/rounds/{first.id}/", API, f"{API}{first.id}/replay/"):
        assert not any(secret in alice.get(url).text for secret in ("id-4711", "987654", "987,654", "Robot"))
    assert (refs(alice, "player=Bob"), refs(alice, "player=id-4711")) == (["R1"], [])


def test_a_balance_that_capped_a_payment_is_shown(client_of, source):
    capped = record(source, a_round(rules={"cap": "pro_rata"}, bob={"balance": 4}))
    bob = client_of("a", players=["alice"]).get(f"{API}{capped.id}/").json()["hands"][1]
    assert (bob["balance"], bob["due"]) == ("4.00", "-4.00")


def test_someone_who_is_both_players_gets_the_round_once(client_of, first):
    assert refs(client_of("both", players=["alice", "carol"])) == ["R1", "R2"]
