from random import Random

import pytest

from benchmarks.random_play import random_rules, random_table
from rules import RuleSet, settle
from rules.engine.amounts import ANY_AMOUNT, Range, exactly
from rules.engine.commission import after_commission, commission_for
from rules.engine.payouts import check_payout
from rules.engine.settle import settle_round
from rules.tests.support import NIU_1, NIU_7, NIU_NIU, NO_NIU, seat
from rules.wording import explain_amount

FIVE_PERCENT = {"commission_percent": 5}
ANY_GAIN, ANY_LOSS = Range(0, None), Range(None, 0)


def settle_partly(seats, rules, bid, missing):
    return settle_round(seats, rules, bid, partial=True, hands_missing=missing)


def grosses(*seats, bid=1, missing=0, **options):
    return [hand.gross for hand in settle_partly(seats, RuleSet.from_options(options), bid, missing).hands]


def test_an_unknown_bet_leaves_its_sign_and_bounds_the_banker_on_one_side():
    seats = seat(NIU_7, banker=True), seat(NO_NIU), seat(NIU_NIU, bet=5)
    assert grosses(*seats) == [Range(-1500, None), ANY_LOSS, exactly(1500)]
    assert grosses(*seats, bid=None) == [ANY_AMOUNT, ANY_LOSS, ANY_GAIN]


def test_a_missing_hand_leaves_only_the_bankers_result_unknown():
    assert grosses(seat(NIU_7, banker=True), seat(NO_NIU, bet=5), missing=1) == [ANY_AMOUNT, exactly(-1000)]


@pytest.mark.parametrize(
    ("bankers_balance", "win"),
    [(30, exactly(3000)), (29, Range(0, 3000))],
    ids=["a banker who covers every win", "a banker who may be short"],
)
def test_a_cap_opens_a_due_only_if_it_may_have_applied(bankers_balance, win):
    seats = seat(NIU_7, banker=True, balance=bankers_balance), seat(NO_NIU), seat(NIU_NIU, bet=10)
    assert grosses(*seats, cap="pro_rata")[2] == win


def test_the_best_hand_may_be_a_missing_one():
    seats = seat(NIU_NIU, bet=1), seat(NIU_1, bet=1)
    assert grosses(*seats, missing=1, base="showdown") == [ANY_AMOUNT, Range(-800, -400)]


@pytest.mark.parametrize("seed", range(4))
def test_the_true_result_is_within_the_bounds_whatever_is_hidden(seed):
    random = Random(seed)
    for _ in range(30):
        rules = random_rules(random)
        for _ in range(30):
            seats, bid = random_table(random, rules)
            truth = settle(seats, rules, bid).hands
            kept = [at for at, one in enumerate(seats) if one.banker or random.random() < 0.85] or [0]
            shown = [
                seats[at]._replace(**{name: None for name in ("bet", "balance") if random.random() < 0.15})
                for at in kept
            ]
            shown_bid = None if rules.has_banker and random.random() < 0.1 else bid
            results = settle_partly(shown, rules, shown_bid, len(seats) - len(kept)).hands
            for at, one, result in zip(kept, shown, results, strict=True):
                assert result.gross.nearest(truth[at].amount) == truth[at].amount
                for tax in (None, truth[at].commission):
                    assert not check_payout(result.gross, truth[at].due, tax, one.banker, rules).findings
                assert explain_amount(result, bid=shown_bid, rules=rules)


@pytest.mark.parametrize("seed", range(3))
def test_a_range_after_commission_is_the_least_and_most_that_is_left(seed):
    random = Random(seed)
    for _ in range(60):
        bands = [
            {"over": over, "percent": random.choice([0, 3, 12.5, 50]), "fixed": random.choice([0, 2])}
            for over in sorted(random.sample(range(20), random.randint(1, 3)))
        ]
        rules = RuleSet.from_options({"commission_bands": bands, "unit": random.choice([1, 0.01])})
        low, high = sorted(random.sample(range(-200, 2500), 2))
        left = [gross - commission_for(gross, False, rules) for gross in range(low, high + 1)]
        assert after_commission(Range(low, high), False, rules) == (min(left), max(left))


CHECKS = {
    "right": (exactly(100), 100, None, {}, ()),
    "within the tolerance": (exactly(100), 102, None, {"tolerance": 0.02}, ()),
    "past the tolerance": (exactly(100), 103, None, {"tolerance": 0.02}, ("wrong_payout",)),
    "close but of the wrong sign": (exactly(100), -100, None, {"tolerance": 5}, ("wrong_payout",)),
    "an unknown win paid as a loss": (ANY_GAIN, -1, None, {"tolerance": 5}, ("wrong_winner",)),
    "above an open cap": (Range(0, 100), 101, None, {}, ("wrong_payout",)),
    "the rules' tax": (exactly(10000), 9500, 500, FIVE_PERCENT, ()),
    "another tax": (exactly(10000), 9000, 1000, FIVE_PERCENT, ("wrong_tax",)),
    "another tax on an unknown win": (ANY_GAIN, 9000, 1000, FIVE_PERCENT, ("wrong_tax",)),
    "the right tax on the wrong win": (exactly(10000), 19000, 1000, FIVE_PERCENT, ("wrong_payout",)),
    "a tax that no rule explains": (exactly(10000), 9000, 1000, {}, ()),
    "a tax below zero": (exactly(10000), 10100, -100, {}, ("wrong_tax",)),
    "a tax above the win": (exactly(100), -100, 200, {}, ("wrong_tax",)),
    "a tax on a loss": (exactly(-100), -110, 10, {}, ("wrong_tax",)),
    "a tax without a payout": (exactly(10000), None, 400, FIVE_PERCENT, ("wrong_tax",)),
}


@pytest.mark.parametrize(("gross", "paid", "tax", "options", "findings"), CHECKS.values(), ids=CHECKS)
def test_findings(gross, paid, tax, options, findings):
    assert check_payout(gross, paid, tax, False, RuleSet.from_options(options)).findings == findings


def test_a_tax_that_stands_lowers_the_due_and_a_tolerated_gap_is_rounding():
    check = check_payout(exactly(10000), 9499, 500, False, RuleSet.from_options({"tolerance": 0.02}))
    assert (check.due, check.unexplained_tax, check.rounding) == (exactly(9500), 500, -1)
