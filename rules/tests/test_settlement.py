import json

import pytest

from rules import (
    RulesError,
    RuleSet,
    Seat,
    classify,
    compare,
    format_amount,
    parse_amount,
    parse_hand,
    settle,
)
from rules.tests.support import GOLDEN, NIU_1, NIU_7, NIU_NIU, NO_NIU, rules_from, seat


def dues(*seats, bid=1, **options):
    return [hand.due / 100 for hand in settle(seats, RuleSet.from_options(options), bid).hands]


@pytest.mark.parametrize(("name", "count"), [("settlements.jsonl", 500), ("more_options.jsonl", 400)])
def test_reference_settlements(name, count):
    rounds = [json.loads(line) for line in (GOLDEN / name).read_text().splitlines()]
    assert len(rounds) == count
    for played in rounds:
        settlement = settle(
            [seat(**hand) for hand in played["hands"]], rules_from(played["rules"]), played.get("bid", 1)
        )
        assert played["expected"] == {
            "types": [hand.type.key for hand in settlement.hands],
            "dues": [format_amount(hand.due) for hand in settlement.hands],
            "commission": format_amount(settlement.commission),
        }


def test_other_peoples_examples(public_data):
    cases = [json.loads(line) for line in (public_data / "peer_hands.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        rules = rules_from(case["rules"])
        if "cards" in case:
            assert classify(case["cards"], rules).type.key == case["type"], case
        else:
            assert compare(case["banker"], case["player"], rules).winner == case["winner"], case
        if "player_due" in case:
            seats = [seat(case["banker"], banker=True), seat(case["player"], bet=case["bet"])]
            assert settle(seats, rules).hands[1].due == parse_amount(case["player_due"]), case


def test_the_loser_owes_bet_by_bid_by_the_winners_multiplier():
    assert dues(seat(NIU_7, banker=True), seat(NO_NIU, bet=10), seat(NIU_NIU, bet=5), bid=2) == [10, -40, 30]


def test_a_round_without_bets_is_only_judged():
    hands = settle([seat(NIU_7, banker=True), seat(NO_NIU), seat(NIU_NIU)]).hands
    assert [(hand.outcome, hand.due) for hand in hands] == [(None, 0), ("lose", 0), ("win", 0)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"cap": "none"}, [-50, 20, 30]),
        ({"cap": "seat_order"}, [-24, 20, 4]),
        ({"cap": "pro_rata"}, [-24, 10, 14]),
        ({"cap": "pro_rata", "remainder": "kept"}, [-23, 9, 14]),
        ({"cap": "pro_rata", "unit": 0.01}, [-24, 9.6, 14.4]),
    ],
)
def test_winners_share_what_a_short_banker_has(options, expected):
    seats = seat(NO_NIU, banker=True, balance=24), seat(NIU_7, bet=10), seat(NIU_NIU, bet=10)
    assert dues(*seats, **options) == expected


def test_a_balance_below_zero_is_zero_and_a_missing_one_is_no_cap():
    seats = seat(NIU_NIU, banker=True), seat(NIU_7, bet=10, balance=-5), seat(NO_NIU, bet=10)
    assert dues(*seats, cap="pro_rata") == [30, 0, -30]


def test_commission_is_rounded_down_and_spares_the_banker_by_default():
    seats = seat(NIU_7, banker=True), seat(NO_NIU, bet=100), seat(NIU_NIU, bet=10)
    assert dues(*seats, commission_percent=5) == [170, -200, 29]
    assert dues(*seats, commission_percent=5, commission_from="winners", unit="0.01") == [161.5, -200, 28.5]


def test_a_gross_cap_limits_what_the_losers_pay_before_the_winners_are_paid():
    seats = seat(NIU_7, banker=True, balance=50), seat(NO_NIU, bet=40), seat(NIU_NIU, bet=10)
    capped = {"cap": "pro_rata", "cap_wins": True}
    assert dues(*seats, **capped) == [50, -80, 30]
    assert dues(*seats, **capped, banker_cap="gross") == [20, -50, 30]


@pytest.mark.parametrize(
    ("bet", "due"),
    [(1, 3), (2, 0), (10, 22), (11, 30)],
    ids=["in no band", "never more than the win", "at the top of a band", "in the next band"],
)
def test_a_win_takes_the_last_band_that_it_exceeds(bet, due):
    bands = [{"over": 3, "fixed": 8}, {"over": 30, "percent": 10}]
    assert dues(seat(NO_NIU, banker=True), seat(NIU_NIU, bet=bet), commission_bands=bands)[1] == due


def test_the_best_hand_collects_each_losers_own_bet():
    seats = seat(NO_NIU, bet=10), seat(NIU_NIU, bet=1), seat(NIU_7, bet=5)
    assert dues(*seats, base="showdown", commission_percent=10) == [-40, 54, -20]


@pytest.mark.parametrize(
    ("seats", "bid", "code"),
    [
        ([seat(NIU_1, banker=True)], 1, "seat_count"),
        ([seat(NIU_1, bet=1), seat(NO_NIU, bet=1)], 1, "banker_count"),
        ([seat(NIU_1, banker=True), seat(NO_NIU, bet=0)], 1, "bad_amount"),
        ([seat(NIU_1, banker=True), seat(NO_NIU, bet=1), seat(NIU_7)], 1, "missing_field"),
        ([seat(NIU_1, banker=True), seat(NO_NIU, bet=1)], 101, "bad_value"),
        ([seat(NIU_1, banker=True), seat(NO_NIU, bet=10**10)], 2, "bad_amount"),
        ([seat(NIU_1, banker=True), Seat(parse_hand("4S 5S 8S 9C KH"), bet=100)], 1, "duplicate_card"),
    ],
)
def test_tables_that_cannot_be(seats, bid, code):
    with pytest.raises(RulesError) as caught:
        dues(*seats, bid=bid)
    assert caught.value.code == code
