"""The stateless endpoints. No test here may touch the database."""

import pytest
from rest_framework.test import APIClient

from rules.tests.support import NIU_1, NIU_NIU, NO_NIU


def post(route, body):
    return APIClient().post(f"/api/v1/{route}/", body)


def table(banker=None, player=None, **fields):
    hands = [
        {"cards": NIU_1, "banker": True, **(banker or {})},
        {"cards": NO_NIU, "bet": 10, **(player or {})},
    ]
    return {"hands": hands, **fields}


def test_classify():
    answer = post("classify", {"cards": "梅花3方块8方块9黑桃J红桃K", "rules": "club"}).json()
    assert answer == {
        "type": "niu_niu",
        "code": 10,
        "name": "Niu-niu",
        "chinese": "牛牛",
        "cards": "3C 8D 9D JS KH",
        "ten": ["9D", "8D", "3C"],
        "rest": ["KH", "JS"],
        "multiplier": 4,
        "explanation": "♦9 + ♦8 + ♣3 make 20, and ♥K + ♠J make 20: both are multiples of ten.",
    }


def test_cards_as_a_servers_numbers():
    assert (
        post("classify", {"cards": [2, 20, 6, 26, 44], "card_codes": "byte"}).json()["cards"]
        == "2D 4C 6D 10C QH"
    )


def test_compare_under_options():
    body = {"banker": NO_NIU, "player": "4H 5H 8H 9D QD"}
    answer = post("compare", body).json()
    assert [answer[key] for key in ("winner", "reason", "banker_card", "player_card")] == [
        "player",
        "high_card",
        "JH",
        "QD",
    ]
    answer = post("compare", body | {"rules": {"ties": "push"}}).json()
    assert (answer["winner"], answer["multiplier"]) == ("push", 0)


def test_settle():
    answer = post(
        "settle", table(player={"cards": NIU_NIU, "bet": 0.7, "player": "bo"}, bid=2, rules="casino")
    ).json()
    assert [(hand["player"], hand["type"], hand["outcome"], hand["due"]) for hand in answer["hands"]] == [
        (None, "niu_1", None, "-4.20"),
        ("bo", "niu_niu", "win", "3.99"),
    ]
    assert answer["commission"] == "0.21"
    assert "bo wins: Niu-niu beats Niu 1." in answer["hands"][1]["explanation"]


def test_settle_reads_the_spellings_that_a_recorded_round_may_use():
    spelled = table({"banker": "庄"}, {"banker": "no", "bet": "¥10"}, bid="x2")
    assert post("settle", spelled).json() == post("settle", table(bid=2)).json()


@pytest.mark.parametrize(
    ("route", "body", "code", "attr"),
    [
        ("classify", [], "malformed", None),
        ("classify", {}, "missing_field", "cards"),
        ("classify", {"cards": []}, "missing_field", "cards"),
        ("classify", {"cards": "AS"}, "card_count", "cards"),
        ("classify", {"cards": {"a": 1}}, "bad_card", "cards"),
        ("classify", {"cards": [2, 20, 6, 26, 44]}, "bad_card", "cards"),
        ("classify", {"cards": "AS 2S 3S 4S 小王"}, "unsupported", "cards"),
        ("classify", {"cards": NIU_1, "card_codes": "morse"}, "bad_value", "card_codes"),
        ("classify", {"cards": NIU_1, "rules": "nope"}, "unknown_rules", "rules"),
        ("classify", {"cards": NIU_1, "rules": {"cap": 1}}, "unknown_rules", "rules"),
        ("classify", {"cards": NIU_1, "rules": {"deck": "no_faces"}}, "bad_card", "cards"),
        ("compare", {"banker": "AS"}, "missing_field", "player"),
        ("compare", {"banker": NIU_1, "player": NIU_1}, "duplicate_card", None),
        ("settle", {}, "missing_field", "hands"),
        ("settle", {"hands": [1, 2]}, "malformed", "hands"),
        ("settle", {"hands": [{"cards": NIU_1, "banker": True}]}, "seat_count", "hands"),
        ("settle", {"hands": [{"cards": NIU_1, "bet": 1}] * 500}, "seat_count", "hands"),
        ("settle", table(player={"bet": "lots", "cards": "?"}), "bad_amount", "hands.1.bet"),
        ("settle", table(player={"bet": -1}), "bad_amount", "hands.1.bet"),
        ("settle", table(player={"bet": 10**10}, bid=2), "bad_amount", None),
        ("settle", table(player={"banker": "maybe"}), "bad_value", "hands.1.banker"),
        ("settle", table(player={"banker": True}), "banker_count", "hands"),
        ("settle", table(player={"player": "x" * 101}), "too_long", "hands.1.player"),
        ("settle", table(player={"player": "a\0"}), "bad_value", "hands.1.player"),
        ("settle", table({"player": "bo"}, {"player": "bo"}), "duplicate_player", "hands.1.player"),
        ("settle", table(player={"cards": "4S 5S 8S 9C KH"}), "duplicate_card", "hands.1.cards"),
        ("settle", table(bid=0), "bad_value", "bid"),
        ("settle", table(bid=1.5), "bad_value", "bid"),
        ("settle", table(rules="showdown"), "banker_count", "hands"),
    ],
)
def test_refusals_carry_the_first_code_that_fits(route, body, code, attr):
    response = post(route, body)
    (error,) = response.json()["errors"]
    assert (response.status_code, error["code"], error["attr"]) == (400, code, attr)


@pytest.mark.parametrize(
    "body", ["{", '{"cards": "\\ud800"}', '{"cards": "AS", "rules": {"\\ud800": 1e999}}']
)
def test_broken_text_is_a_400(body):
    assert APIClient().post("/api/v1/classify/", body, content_type="application/json").status_code == 400
