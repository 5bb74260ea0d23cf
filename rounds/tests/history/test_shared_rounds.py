"""Bob, Carol and Dave back the boxes. Everything about Carol is distinctive, so that a leak can be found."""

import io
import re
from base64 import b64decode

import openpyxl
import pytest

from rounds.actor import Actor
from rounds.history.queries import get_round
from rounds.history.replay import replay_of
from rounds.tests.cases import steps
from rounds.tests.history.test_history_page import listed
from rounds.tests.support import OPERATOR, a_round, a_shared_round, record

API = "/api/v1/rounds/"
CAROL = {
    "player": "id-carol",
    "display_name": "Cazzie",
    "balance": "4242.42",
    "bets": [{"seat": 3, "bet": "77.31"}],
    "paid": "888.17",
}
# Her names, balance, bet, payout and due, and the correction between those two.
SECRETS = r"(?i)id-carol|Cazzie|4,?242\.?42|\b77\.?31|\b888\.?17|\b231\.?93|\b656\.?24"


def with_carol(ref="B1", **fields):
    data = a_shared_round(ref, **fields)
    data["bettors"][1] = CAROL
    # A banker's own correction is the other side of all the bettors', and would equal that of a single one.
    data["bettors"][2]["paid"] = -14
    return data


def test_the_api_takes_and_gives_bettors(api):
    answer = api.post(API, a_shared_round(bob={"payout": 1})).json()
    assert [(hand["player"], hand["staked"], hand["due"], hand["net"]) for hand in answer["hands"]] == [
        (None, None, "12.00", None),
        (None, "63.00", "0.00", None),
        (None, "17.00", "0.00", None),
    ]
    bob = answer["bettors"][0]
    assert (bob["seat"], bob["due"], bob["bets"][0]) == (
        4,
        "-20.00",
        {"seat": 2, "bet": "50.00", "kind": None},
    )
    assert (answer["bettor_count"], answer["warnings"][0]["attr"]) == (3, "bettors.0.payout")
    assert api.post(API, answer).status_code == 200
    payout = api.get(f"{API}{answer['id']}/replay/").json()["steps"][-1]
    assert payout["bettors"][0]["text"].startswith("Seat 2 loses 50: bet 50 × 1 for the banker's Niu 1.")


def test_a_bettor_sees_the_boxes_totals_and_then_their_own_bets(client_of, source):
    crowd = [{"player": name, "bets": [{"seat": 2, "bet": 6.5}, {"seat": 3, "bet": 3.5}]} for name in "xy"]
    stored = record(source, a_shared_round(bettors=[a_shared_round()["bettors"][0], *crowd]))
    page = client_of("b", players=["bob"]).get(f"/rounds/{stored.id}/").text
    told = [
        "The house holds the bank. 3 bettors bet 80 points in all.",
        "You bet 50",
        "Seat 3 wins 30: bet 10 × 3 for Niu-niu.",
        "63 points are bet on it.",
    ]
    assert [sentence for sentence in told if sentence not in page] == []
    assert (
        replay_of(get_round(OPERATOR, stored.id)).story_of_seat(4)[-1]
        == "Won 30 and lost 50, which makes −20."
    )


def text_of(response):
    if "spreadsheetml" in response.get("Content-Type", ""):
        return str(list(openpyxl.load_workbook(io.BytesIO(response.getvalue())).active.values))
    text = response.getvalue().decode()
    entries = [b64decode(entry).decode() for entry in re.findall(r'"entry": ?"([^"]+)"', text)]
    return " ".join([text, *entries])


@pytest.mark.parametrize("viewer", ["bob", "banker"])
def test_nothing_shows_one_bettor_anothers_bets_name_or_result(client_of, make_user, source, viewer):
    stored = record(source, with_carol(banker={"player": "banker"}))
    auditor = Actor.of_user(make_user("ann", "Auditors"))
    steps.dispute(stored.id, "id-carol")
    dispute = steps.dispute(stored.id, "bob")
    steps.correct(stored.id, auditor, reason="Cazzie was paid 888.17.")
    client, staff = client_of("viewer", players=[viewer]), client_of("aud", "Auditors")
    of_round = [
        *(f"/rounds/{stored.id}/{part}" for part in ("", "?bettor=caz", "receipt/", "verify/")),
        *(f"{API}{stored.id}/{part}" for part in ("", "replay/", "receipt/?player=id-carol")),
        *(f"{API}by-ref/{part}?ref=B1" for part in ("", "replay/", "receipt/")),
        *(f"/api/v1/exports/rounds.{extension}" for extension in ("csv", "jsonl", "xlsx")),
    ]
    reports = (
        "players",
        "daily",
        "tables",
        "owed",
        "owed/rounds",
        "findings",
        "findings/daily",
        "disputes",
        "fairness/players",
    )
    lists = [
        *(
            "/rounds/",
            API,
            "/api/v1/corrections/",
            "/api/v1/corrections/?format=csv",
            "/api/v1/disputes/?format=csv",
            "/api/v1/disputes/",
            "/disputes/",
            steps.status_path(dispute),
        ),
        *("/players/", "/reports/", "/reports/findings/", "/reports/owed/", "/reports/fairness/"),
        *(f"/api/v1/reports/{name}/" for name in reports),
    ]
    for url in of_round + lists:
        response = client.get(url)
        assert response.status_code == 200, url
        assert re.findall(SECRETS, text_of(response)) == [], url
    # The search would find them: staff are shown them.
    assert len(set(re.findall(SECRETS, text_of(staff.get(of_round[0]))))) == 7
    for name in ("id-carol", "Cazzie", "cazzie"):
        assert listed(client.get("/rounds/", {"player": name})) == []
    assert listed(client.get("/rounds/?finding=wrong_payout")) == []


def test_a_bettors_filters(client_of, source):
    record(source, a_shared_round("lost"))
    record(source, a_shared_round("won", bob={"bets": [{"seat": 3, "bet": 1}], "paid": 3}))
    bob = client_of("b", players=["bob"])
    found = [listed(bob.get(f"/rounds/?{query}")) for query in ("result=won", "type=niu_niu", "type=niu_1")]
    assert found == [["won"], ["won", "lost"], []]


def test_a_bettors_status_filter_goes_by_the_status_that_they_see(client_of, make_user, source):
    record(source, a_shared_round("own fault", bob={"paid": 1}))
    for ref in ("flagged 1", "flagged 2", "flagged 3"):
        record(source, with_carol(ref))
    steps.correct(record(source, with_carol("corrected")).id, Actor.of_user(make_user("ann", "Auditors")))
    bob = client_of("b", players=["bob"])

    def found(query):
        return [(row["ref"], row["status"]) for row in bob.get(f"{API}?{query}").json()["results"]]

    assert found("status=flagged&limit=1") == [("own fault", "flagged")]
    assert found("status=corrected") == []
    assert found("status=ok") == found("")[:4]


def test_staff_page_through_the_bettors_with_findings_first(client_of, source):
    crowd = [{"player": f"p{n}", "bets": [{"seat": 2, "bet": 1}], "paid": -1 - (n == 40)} for n in range(45)]
    url, auditor = (
        f"/rounds/{record(source, a_shared_round(bettors=crowd)).id}/",
        client_of("ann", "Auditors"),
    )

    def shown(query):
        return [replayed.bettor.player for replayed in auditor.get(url + query).context["bettors"]]

    assert (shown("")[:2], len(shown("?page=3")), shown("?bettor=P44&page=x")) == (["p40", "p0"], 5, ["p44"])


def test_a_page_of_crowded_rounds_ends_early_and_loses_none(api, source, monkeypatch):
    monkeypatch.setattr("rounds.ledger.load.MOST_BETTORS_AT_ONCE", 12)
    for number in range(5):
        record(source, a_shared_round(f"B{number}"))
    for url in (API, "/api/v1/changes/?expand=round"):
        pages = []
        while url:
            page = api.get(url).json()
            pages, url = [*pages, [row["ref"] for row in page["results"]]], page["next"]
        assert (list(map(len, pages)), len(set().union(*pages))) == ([2, 2, 1], 5)


def test_the_replay_says_what_a_joker_stood_for(api, client_of):
    data = a_round(rules="wild_jokers", alice={"paid": None}, bob={"cards": "7S 7H 7C BJ 2C", "paid": None})
    round_id = api.post(API, data).json()["id"]
    reveal = api.get(f"{API}{round_id}/replay/").json()["steps"][2]
    assert (reveal["type"], reveal["stand_ins"]["BJ"][0]) == ("bomb", "7")
    assert reveal["text"] in client_of("b", players=["bob"]).get(f"/rounds/{round_id}/").text
