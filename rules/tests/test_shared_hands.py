import json
from random import Random

import pytest
from rest_framework.test import APIClient

from rules import Bet, RulesError, RuleSet, Seat, parse_amount, settle_shared
from rules.engine.amounts import Range
from rules.engine.cards import Hand
from rules.engine.reading import MOST_BETS, MOST_BETTORS, DraftHand, bettor_readers, is_shared, read_bettors
from rules.engine.settle import settle_round
from rules.tests.support import GOLDEN, NIU_1, NIU_7, NO_NIU, seat
from rules.wording import explain_bet, explain_payoff

# Seat 2 loses ×1 and seat 3 wins ×2.
HANDS = [seat(NIU_1, banker=True), seat(NO_NIU), seat(NIU_7)]
BOXES = [{"cards": NIU_1, "banker": True, "player": "ann"}, {"cards": NO_NIU}, {"cards": NIU_7}]


def post(**body):
    return APIClient().post("/api/v1/settle/", {"hands": BOXES, **body})


def test_reference_rounds():
    rounds = [json.loads(line) for line in (GOLDEN / "shared_hands.jsonl").read_text().splitlines()]
    assert len(rounds) == 150
    for played in rounds:
        bettors = [
            [Bet(bet["seat"], parse_amount(bet["bet"]), bet.get("kind", "")) for bet in bettor["bets"]]
            for bettor in played["bettors"]
        ]
        settled = settle_shared(
            [seat(hand["cards"], hand.get("banker", False)) for hand in played["hands"]],
            bettors,
            RuleSet.from_options(played["rules"]),
            house=not any("player" in hand for hand in played["hands"]),
        )
        expected = played["expected"]
        assert [hand.type.key for hand in settled.hands] == expected["types"]
        assert [payoff.due for payoff in settled.bettors] == list(map(parse_amount, expected["dues"]))
        assert settled.banker.due == parse_amount(expected["banker"])


@pytest.mark.parametrize(("basis", "due"), [("net", "11.00"), ("wins", "8.00"), ("each", "9.00")])
def test_settle_returns_bettors_with_their_dues(basis, due):
    bets = [{"seat": 2, "bet": 49}, {"seat": 3, "bet": 15}, {"seat": 3, "bet": 15}]
    rules = {"commission_percent": 6.5, "commission_on": basis}
    answer = post(rules=rules, bettors=[{"player": "bob", "bets": bets}]).json()
    (bob,) = answer["bettors"]
    assert [bet["result"] for bet in bob["bets"]] == ["-49.00", "30.00", "30.00"]
    assert bob["due"] == due
    assert [hand["due"] for hand in answer["hands"]] == ["-11.00", "0.00", "0.00"]


BOB = {"player": "bob", "bets": [{"seat": 2, "bet": 5}]}
REFUSALS = {
    "on the banker": ({"bettors": [{"bets": [{"seat": 1, "bet": 5}]}]}, "bad_value", "bettors.0.bets.0.seat"),
    "on no box": ({"bettors": [{"bets": [{"seat": 4, "bet": 5}]}]}, "bad_value", "bettors.0.bets.0.seat"),
    "unknown kind": (
        {"bettors": [{"bets": [{"seat": 2, "bet": 5, "kind": "equal"}]}]},
        "bad_value",
        "bettors.0.bets.0.kind",
    ),
    "bet of zero": ({"bettors": [{"bets": [{"seat": 2, "bet": 0}]}]}, "bad_amount", "bettors.0.bets.0.bet"),
    "no amount": ({"bettors": [{"bets": [{"seat": 2}]}]}, "missing_field", "bettors.0.bets.0.bet"),
    "no bets": ({"bettors": [BOB, {"player": "cy"}]}, "missing_field", "bettors.1.bets"),
    "by the banker": ({"bettors": [BOB | {"player": "ann"}]}, "duplicate_player", "bettors.0.player"),
    "listed twice": ({"bettors": [BOB, BOB]}, "duplicate_player", "bettors.1.player"),
    "not a list": ({"bettors": BOB}, "malformed", "bettors"),
    "with a bid": ({"bettors": [BOB], "bid": 2}, "bad_value", "bid"),
    "no banker": ({"bettors": [BOB], "rules": "showdown"}, "bad_value", "bettors"),
    "box with a player": (
        {"bettors": [BOB], "hands": [BOXES[0], BOXES[1] | {"player": "cy"}]},
        "bad_value",
        "hands.1.player",
    ),
}


@pytest.mark.parametrize(("body", "code", "attr"), REFUSALS.values(), ids=REFUSALS)
def test_refusals(body, code, attr):
    (error,) = post(**body).json()["errors"]
    assert (error["code"], error["attr"]) == (code, attr)


def test_the_function_refuses_what_the_api_does():
    with pytest.raises(RulesError, match="Seat 1 is the banker's"):
        settle_shared(HANDS, [[Bet(1, 500)]])


@pytest.mark.parametrize(
    "bettors", [[{}] * (MOST_BETTORS + 1), [{"bets": [{}] * (MOST_BETS + 1)}]], ids=["bettors", "bets"]
)
def test_past_a_limit_no_bettor_is_read(bettors):
    faults = []
    assert read_bettors(bettors, bettor_readers(), faults, hands=[], rules=RuleSet.preset("classic")) == []
    assert [fault.code for fault in faults] == ["too_long"]


def test_a_mistake_that_every_bettor_repeats_is_reported_a_few_times():
    faults, hands = [], [DraftHand(banker=True), DraftHand()]
    read_bettors([{}] * MOST_BETTORS, bettor_readers(), faults, hands=hands, rules=RuleSet.preset("classic"))
    assert len(faults) == 10


def test_an_empty_list_of_bettors_leaves_a_seated_round_seated():
    assert is_shared({"hands": BOXES, "bettors": []})
    assert not is_shared({"hands": [BOXES[0], {"cards": NO_NIU, "bet": 5}], "bettors": []})


def random_round(random):
    commission = random.choice(
        [{}, {"commission_percent": 5}, {"commission_bands": [{"over": 20, "percent": 10, "fixed": 3}]}]
    )
    rules = RuleSet.from_options(
        {
            **commission,
            "ties": random.choice(["push", "high_card"]),
            "commission_on": random.choice(["net", "wins", "each"]),
            "commission_from": random.choice(["players", "winners"]),
            "bet_kinds": {"super": {"no_niu": 2, "niu_9": 9}},
        }
    )
    count = random.randint(2, 5)
    cards = random.sample(range(52), 5 * count)
    hands = [Seat(Hand(cards[5 * place : 5 * place + 5]), banker=not place) for place in range(count)]
    bettors = [
        [
            Bet(random.randint(2, count), random.randint(1, 9000), random.choice(["", "super"]))
            for _bet in range(random.randint(1, 4))
        ]
        for _bettor in range(random.randint(1, 6))
    ]
    return hands, bettors, rules, random.random() < 0.5


def test_dues_commission_and_the_banker_sum_to_zero():
    random = Random(15)
    for _round in range(500):
        hands, bettors, rules, house = random_round(random)
        settled = settle_shared(hands, bettors, rules, house=house)
        assert sum(payoff.due for payoff in settled.bettors) + settled.banker.due + settled.commission == 0
        assert sum(settled.staked) == sum(bet.bet for bets in bettors for bet in bets)
        assert not (house and settled.banker.commission)


def test_an_honest_payout_is_never_flagged_whatever_is_hidden():
    random = Random(16)
    for _round in range(500):
        hands, bettors, rules, house = random_round(random)
        whole = settle_shared(hands, bettors, rules, house=house)
        shown = [
            [bet._replace(bet=None) if random.random() < 0.3 else bet for bet in bets if position % 3]
            for position, bets in enumerate(bettors[: random.randint(1, 6)])
        ]
        partly = settle_round(hands, rules, 1, shown, house=house, partial=True)
        for true, seen in [(whole.banker, partly.banker), *zip(whole.bettors, partly.bettors, strict=False)]:
            for payoff in (true, seen):
                for tax in (None, true.commission):
                    assert not payoff.check(true.due, tax, rules).findings


def test_unknown_bets_leave_only_the_signs_that_the_boxes_allow():
    rules = RuleSet.preset("classic")
    losing = settle_round(HANDS[:2], rules, 1, [[]], house=True, partial=True)
    assert (losing.bettors[0].due_range, losing.banker.due_range) == (Range(None, 0), Range(0, None))
    mixed = settle_round(HANDS, rules, 1, [[], [Bet(2, 500), Bet(3, None)]], house=True, partial=True)
    assert [payoff.due_range for payoff in mixed.bettors] == [Range(None, None), Range(-500, None)]


@pytest.mark.parametrize(
    ("paid", "tax", "findings"),
    [
        (-8200, 200, ()),
        (-8000, 0, ("wrong_tax",)),
        (-8000, None, ("wrong_payout",)),
        (-9200, 200, ("wrong_payout",)),
    ],
    ids=["honest", "untaxed", "overpaid", "underpaid"],
)
def test_a_net_loser_may_pay_commission_on_a_winning_bet(paid, tax, findings):
    rules = RuleSet.from_options({"commission_percent": 10, "commission_on": "wins"})
    (payoff,) = settle_shared(HANDS, [[Bet(2, 10000), Bet(3, 1000)]], rules).bettors
    assert payoff.check(paid, tax, rules).findings == findings


def test_explanations():
    rules = RuleSet.from_options(
        {"commission_percent": 10, "commission_on": "each", "bet_kinds": {"equal": {"niu_7": 1}}}
    )
    bets = [Bet(2, 500), Bet(3, 2000, "equal")]
    settled = settle_shared(HANDS, [bets], rules)
    assert [explain_bet(bet, settled.hands[bet.seat - 1], rules) for bet in bets] == [
        "Seat 2 loses 5: bet 5 × 1 for the banker's Niu 1.",
        "Seat 3 (Equal bet) wins 20: bet 20 × 1 for Niu 7.",
    ]
    assert explain_payoff(settled.bettors[0], rules) == (
        "Won 20 and lost 5, which makes +15. "
        "The house takes 2 as commission on every winning bet by itself, which leaves +13."
    )
