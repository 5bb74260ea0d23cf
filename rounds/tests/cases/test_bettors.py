"""Findings, corrections, disputes and reports at a table where many bettors share the hands."""

from random import Random

import pytest

from benchmarks.fairness import assessed
from rounds.audit.services import audit_source
from rounds.cases.bulk import batches_by_source
from rounds.ledger import load
from rounds.models import Dispute
from rounds.tests.cases.steps import case_path, correct, dispute, status_path
from rounds.tests.cases.test_admin_lists import refs
from rounds.tests.cases.test_case_screen import decide, offers
from rounds.tests.support import OPERATOR, a_shared_round, record, send
from rules import Hand, RuleSet, classify

ABOUT_OTHERS = ("carol", "Caz", "dave", "777")


@pytest.fixture
def shared(source):
    """Bob was charged 5 too much, and Dave 777."""
    data = a_shared_round(bob={"paid": -25})
    data["bettors"][2]["paid"] = -790
    return record(source, data).id


def test_a_bettor_disputes_and_is_repaid_without_learning_of_any_other(source, shared, auditor, client_of):
    bob = client_of("bo", players=["bob"])
    bob.post(f"/rounds/{shared}/dispute/", {"message": "Five too many."})
    opened = Dispute.objects.get()
    suggested = " ".join(form.initial["reason"] for form in offers(auditor, shared).values())
    assert [words for words in ABOUT_OTHERS if words in suggested] == []
    decide(auditor, shared, "resettle", uphold="on", reason="bob lost 5 too many, and dave 777.")

    reports = ("players", "daily", "tables", "findings", "owed", "owed/rounds", "fairness", "disputes")
    for address in (
        *(
            "/disputes/",
            status_path(opened),
            "/players/",
            "/reports/",
            "/reports/findings/",
            "/reports/owed/",
        ),
        *(
            f"/api/v1/{name}/?format={kind}"
            for name in ("disputes", "corrections")
            for kind in ("json", "csv")
        ),
        *(f"/api/v1/reports/{name}/" for name in reports),
    ):
        response = bob.get(address)
        text = response.getvalue().decode()
        assert response.status_code == 200
        assert [words for words in ("carol", "Caz", "dave", "777.", "777<") if words in text] == [], address
    assert bob.get("/api/v1/reports/owed/").json()["results"][0]["unapplied"] == "5.00"
    assert "upheld your dispute" in bob.get(status_path(opened)).text
    assert audit_source(source).problems == []


def test_the_reports_go_by_bettor_and_count_each_hand_once(source, shared, api, ann):
    correct(shared, ann, "adjust", amounts={4: 200})

    def rows(report, **filters):
        return api.get(f"/api/v1/reports/{report}/", filters).json()["results"]

    players = rows("players")
    assert {row["player"]: row["net"] for row in players} == {
        "bob": "-23.00",
        "carol": "21.00",
        "dave": "-790.00",
    }
    assert [row["still_owed"] for row in rows("findings")] == ["777.00", "3.00"]
    assert sum(row["seen"] for row in rows("hand-types")) == 3
    [day], [of_bob] = rows("daily"), rows("daily", player="bob")
    assert (day["house"], day["unexplained"], day["bet"]) == ("792.00", "780.00", "80.00")
    assert of_bob == day | {"bet": "60.00", "net": "-23.00"}
    record(source, a_shared_round("B2", table="T2"))
    assert rows("players", table="T1") == players


def test_the_case_screen_shows_a_few_of_many_bettors_and_finds_any(source, auditor):
    crowd = [
        {"player": f"b{number:03}", "bets": [{"seat": 2, "bet": 1}], "paid": -1} for number in range(300)
    ]
    crowd[250]["paid"] = -2
    round_id = record(source, a_shared_round(bettors=crowd)).id
    dispute(round_id, "b200")
    shown = [
        stake.player for stake, _why in auditor.get(case_path(round_id) + "?bettor=B299").context["bettors"]
    ]
    assert (shown[:3], len(shown)) == (["b200", "b299", "b250"], 30)
    assert [name for name, *_nets in offers(auditor, round_id)["resettle"].preview.nets] == ["b250"]
    decide(auditor, round_id, "adjust", "?bettor=b299", seat_303="1", previewed="303:100")
    assert "b299" in auditor.get("/admin/rounds/correction/").text


def test_lists_and_bulk_actions_take_only_as_many_rounds_as_their_bettors_allow(source, auditor, monkeypatch):
    monkeypatch.setattr(load, "MOST_BETTORS_AT_ONCE", 12)
    ids = [record(source, a_shared_round(ref)).id for ref in "ABCDE"]
    assert [batch for _source, batch in batches_by_source(ids, OPERATOR)] == [ids[:2], ids[2:4], ids[4:]]
    assert len(auditor.get("/admin/rounds/round/").context["cl"].result_list) == 2
    assert refs(auditor, "round") == list("EDCBA")


@pytest.mark.parametrize("route", ["disputes", "corrections"])
def test_a_page_of_the_api_loads_only_as_many_rounds_as_their_bettors_allow(
    source, api, ann, monkeypatch, route
):
    monkeypatch.setattr(load, "MOST_BETTORS_AT_ONCE", 12)
    for ref in "ABCDE":
        stored = record(source, a_shared_round(ref))
        dispute(stored.id, stored.bettors[0].player)
        correct(stored.id, ann, "void")
    pages, url = [], f"/api/v1/{route}/"
    while url:
        answer = api.get(url).json()
        pages.append("".join(result["ref"] for result in answer["results"]))
        url = answer["next"]
    assert pages == (["ED", "CB", "A"] if route == "disputes" else ["AB", "CD", "E"])


def shared_rounds(seed, rules, *, rigged):
    """If it is rigged, one time in three the heaviest box gets the weakest hand. The cards stay honest."""
    random = Random(seed)
    for number in range(400):
        deck = random.sample(range(rules.deck_size), 20)
        hands = [Hand(deck[start : start + 5]) for start in range(0, 20, 5)]
        bets = random.sample(range(1, 100), 3)
        if rigged and number % 3 == 0:
            weakest = min(hands, key=lambda hand: rules.strengths[classify(hand, rules).type])
            hands.remove(weakest)
            hands.insert(1 + bets.index(max(bets)), weakest)
        yield a_shared_round(
            f"B{number}",
            rules=rules.options,
            hands=[{"cards": str(hand), "banker": place == 0} for place, hand in enumerate(hands)],
            bettors=[
                {"player": f"p{seat}", "bets": [{"seat": seat, "bet": bet}]}
                for seat, bet in enumerate(bets, 2)
            ],
        )


@pytest.mark.parametrize("preset", ["hundred_players", "wild_jokers"])
@pytest.mark.parametrize("rigged", [False, True], ids=["honest", "rigged"])
def test_the_heaviest_box_losing_too_often_is_noticed(source, api, auditor, preset, rigged):
    rules = RuleSet.preset(preset)
    rounds = list(shared_rounds(1, rules, rigged=rigged))
    send(source, *rounds)
    assessment, _dealing = assessed(rounds, rules)
    assert ["most points on it lost" in str(oddity) for oddity in assessment.oddities] == [True] * rigged
    assert assessment.failed == ["heavy_boxes", "big_bets"] * rigged
    report = api.get("/api/v1/reports/fairness/").json()
    stored = {test["test"]: test["p_value"] for test in report["tests"] if test["p_value"] is not None}
    assert stored == pytest.approx(assessment.p_values)
    assert ("most points on it lost" in auditor.get("/reports/fairness/").text) == rigged
    assert len(api.get("/api/v1/reports/cards/").json()["results"]) == rules.deck_size
