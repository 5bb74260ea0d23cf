import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.contrib import admin
from django.db import connection
from django.utils import timezone

from rounds.cases.services import withdraw_rounds
from rounds.dealing.services import commit_deal, play_deal
from rounds.ledger.load import load_rounds
from rounds.models import Deal, HostTable, OpenDeal, Refusal, Round
from rounds.proofs.rejudge import deal_problem, result_problem
from rounds.proofs.shuffle import commitment_to, deal_hands
from rounds.sources.services import add_source
from rounds.tests.proofs.support import a_play, audit, run, unguarded
from rounds.tests.support import OPERATOR, SAMPLES, a_round, record
from rules import HandType, RuleSet

TOP_MULTIPLIER = RuleSet.preset("classic").multipliers[HandType.FIVE_SMALL]
GOLDEN = [json.loads(line) for line in (SAMPLES / "deals.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def committed(api):
    response = api.post("/api/v1/deals/")
    assert response.status_code == 201
    return response.json()


@pytest.fixture
def play(api, committed):
    url = f"/api/v1/deals/{committed['id']}/play/"
    return lambda data=None: api.post(url, json.dumps(data or a_play()), content_type="application/json")


def refusal(response):
    return response.status_code, response.json()["errors"][0]["code"]


@pytest.mark.parametrize("case", GOLDEN)
def test_the_dealer_gives_the_reference_deals(source, monkeypatch, case):
    monkeypatch.setattr("rounds.dealing.services.secrets.token_hex", lambda size: case["server_seed"])
    committed = commit_deal(source=source, actor=OPERATOR)
    hands = [
        {"player": f"p{n}", "banker": not n, "client_seed": s} for n, s in enumerate(case["client_seeds"])
    ]
    dealt = play_deal(
        deal_id=committed.id, data=a_play(rules=case["rules"], hands=hands), actor=OPERATOR
    ).record
    assert (committed.commitment, [str(hand.cards) for hand in dealt.hands]) == (
        case["commitment"],
        case["hands"],
    )


def test_seeds_go_by_seat_and_exactly_as_sent(committed, play):
    stored = play(a_play(alice={"seat": 7, "client_seed": " e\u0301 "}, bob={"seat": 2})).json()
    seed = stored["deal"]["server_seed"]
    assert stored["deal"]["client_seeds"] == ["b", " e\u0301 "]
    assert commitment_to(seed) == committed["commitment"]
    cards = map(str, deal_hands(seed, ["b", " e\u0301 "], 52))
    assert [(hand["player"], hand["cards"]) for hand in stored["hands"]] == list(
        zip(["bob", "alice"], cards, strict=True)
    )
    assert audit() == []


@pytest.mark.parametrize(
    "other",
    [
        a_play("D2"),
        a_play(bob={"client_seed": "c"}),
        a_play(bob={"bet": 20}),
        a_play(rules="club"),
        a_play(alice={"seat": 2, "client_seed": "b"}, bob={"seat": 1, "client_seed": "好运"}),
    ],
)
def test_the_same_play_is_known_and_another_a_conflict(play, other):
    first, again = play(), play()
    assert (first.status_code, again.status_code, again.json()) == (201, 200, first.json())
    assert refusal(play(other)) == (409, "conflict")
    assert Round.objects.count() == 1


def test_withdrawing_its_round_does_not_open_a_deal_again(play):
    withdraw_rounds(round_ids=[play().json()["id"]], reason="A mistake.", actor=OPERATOR)
    assert play().json()["status"] == "withdrawn"
    assert refusal(play(a_play(bob={"client_seed": "luckier"}))) == (409, "conflict")


def many(count):
    return [{"player": f"p{n}", "banker": not n, "client_seed": ""} for n in range(count)]


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (a_play("taken"), "conflict"),
        (a_play(bob={"player": "alice"}), "duplicate_player"),
        (a_play(bob={"banker": True}), "banker_count"),
        (a_play(hands=many(11)), "seat_count"),
        (a_play(hands=many(9), rules={"deck": "no_faces"}), "seat_count"),
        (a_play(bob={"cards": "4S 5S 8S 9C JH"}), "bad_value"),
        (a_play(bob={"paid": 10}), "bad_value"),
        (a_play(bob={"client_seed": None, "clientSeed": "b"}), "missing_field"),
        (a_play(bob={"client_seed": 7}), "malformed"),
        (a_play(bob={"client_seed": "\ud800"}), "bad_value"),
        (a_play(bob={"client_seed": "x" * 2001}), "too_long"),
        # Most hands would stay within the limit, so an answer that waited for the cards would tell of them.
        (a_play(bob={"bet": 10**10 // TOP_MULTIPLIER + 1}), "bad_amount"),
        (a_play(hands=[1]), "malformed"),
        ([1], "malformed"),
    ],
)
def test_a_refused_play_deals_nothing_and_leaves_the_deal_open(source, play, monkeypatch, data, code):
    record(source, a_round("taken"))
    with monkeypatch.context() as patch:
        patch.setattr("rounds.dealing.services.deal_hands", lambda *args: pytest.fail("cards were dealt"))
        assert refusal(play(data)) == (409 if code == "conflict" else 400, code)
    assert json.loads(Refusal.objects.get().raw) == data
    assert play().status_code == 201


def test_a_deal_expires_after_an_hour_but_its_play_stays_known(api, source, play, monkeypatch):
    late, now = commit_deal(source=source, actor=OPERATOR), timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(minutes=59))
    assert play().status_code == 201
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(minutes=61))
    assert refusal(api.post(f"/api/v1/deals/{late.id}/play/", a_play("D2"))) == (400, "deal_expired")
    assert api.get(f"/api/v1/deals/{late.id}/").json()["state"] == "expired"
    assert play().status_code == 200
    fresh = commit_deal(source=source, actor=OPERATOR)
    assert list(OpenDeal.objects.values_list("pk", flat=True)) == [fresh.id]


def test_open_deals_can_be_expired_by_command(play):
    assert run("expire_deals") == (0, "Deals expired: 1.\n")
    assert refusal(play()) == (400, "deal_expired")


def test_a_shuffle_slipped_into_the_database_is_not_dealt(play):
    with unguarded():
        Deal.objects.update(server_seed="00" * 32, commitment=commitment_to("00" * 32))
    assert refusal(play()) == (503, "log_unavailable")


def test_only_who_may_record_in_its_source_may_deal(committed, api_with_key, client_of):
    url = f"/api/v1/deals/{committed['id']}/play/"
    for client in (api_with_key("read"), client_of("ann", "Auditors")):
        assert [client.post(each).status_code for each in ("/api/v1/deals/", url)] == [403, 403]
    outsider = api_with_key("write", add_source(name="club", actor=OPERATOR))
    assert outsider.post(url, a_play()).status_code == 404
    assert outsider.post(f"/api/v1/deals/{10**30}/play/", a_play()).status_code == 404


def test_an_unplayed_seed_is_shown_nowhere(source, committed, play, admin_client, caplog):
    caplog.set_level("DEBUG")
    pk, seed = committed["id"], Deal.objects.get().server_seed
    shown = [json.dumps(committed), play(a_play(bob={"bet": "x"})).text, run("audit", "--json")[1]]
    table = HostTable.objects.create(source=source, code="H1", rules="classic", seats=[], deal_id=pk)
    urls = [
        "/admin/",
        f"/table/{table.pk}/",
        f"/api/v1/deals/{pk}/",
        "/api/v1/changes/",
        "/api/v1/rounds/",
    ]
    for url in urls:
        response = admin_client.get(url, follow=True)
        assert response.status_code == 200
        shown.append(response.text)
    for model in admin.site._registry:
        screen = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        rows = model._default_manager.values_list("pk", flat=True)
        shown += [
            admin_client.get(url, follow=True).text for url in (screen, *(f"{screen}{row}/" for row in rows))
        ]
    assert not [text for text in (*shown, caplog.text) if seed in text]
    assert seed in play().text


@pytest.mark.parametrize(("seeds", "outcomes"), [("aaaa", {"Known"}), ("abcd", {"Refused"})])
def test_simultaneous_plays_give_one_round(transactional_db, source, seeds, outcomes):
    committed, gate = commit_deal(source=source, actor=OPERATOR), Barrier(len(seeds))

    def play_with(seed):
        gate.wait()
        try:
            data = a_play(f"D-{seed}", bob={"client_seed": seed})
            return type(play_deal(deal_id=committed.id, data=data, actor=OPERATOR)).__name__
        finally:
            connection.close()

    with ThreadPoolExecutor(len(seeds)) as pool:
        results = list(pool.map(play_with, seeds))
    assert (results.count("Recorded"), set(results) - {"Recorded"}) == (1, outcomes)
    assert (Round.objects.count(), audit()) == (1, [])


BOXES = [{"banker": True, "client_seed": "house"}, {"client_seed": ""}, {"client_seed": "x"}]


def test_shared_hands_are_dealt_and_audited(play, source):
    bettors = [{"player": "bob", "bets": [{"seat": 2, "bet": 10, "kind": "equal"}]}]
    assert refusal(play(a_play(rules="bull_bull", hands=BOXES, bettors=[bettors[0] | {"paid": 10}]))) == (
        400,
        "bad_value",
    )
    huge = [{"player": "bob", "bets": [{"seat": 2, "bet": 10**10}]}]
    assert refusal(play(a_play(rules="bull_bull", hands=BOXES, bettors=huge))) == (400, "bad_amount")
    answers = [play(a_play(rules="bull_bull", hands=BOXES, bettors=bettors)) for _try in range(2)]
    assert [answer.status_code for answer in answers] == [201, 200]
    [dealt] = load_rounds([Round.objects.get().pk])
    assert dealt.bettors[0].due in (950, -1000)
    assert result_problem(dealt) is deal_problem(dealt) is None


def test_a_deck_with_jokers_deals_them():
    seeds = [""] * 10
    dealt = {
        str(card) for byte in range(4) for hand in deal_hands(f"{byte:064x}", seeds, 54) for card in hand
    }
    assert {"SJ", "BJ"} <= dealt


def test_a_play_warns_of_the_fields_that_it_ignores(play):
    answer = play(a_play(bob={"balanse": 100}, partial=True)).json()
    assert sorted(warning["attr"] for warning in answer["warnings"]) == ["hands.1.balanse", "partial"]
