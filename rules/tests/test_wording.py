import pytest
from django.template import Context, Template

from rules import HandType, RuleSet, classify, compare, settle
from rules.tests.support import NIU_1, NIU_7, NIU_NIU, NO_NIU, seat
from rules.wording import claim_name, explain_amount, explain_duel, explain_hand, type_name

CLASSIC = RuleSet.preset("classic")


def amounts(*seats, bid=1, **options):
    rules = RuleSet.from_options(options)
    return [explain_amount(result, bid=bid, rules=rules) for result in settle(seats, rules, bid).hands]


def test_names():
    assert [type_name(each) for each in (HandType.NIU_7, 0, "gold", 19)] == [
        "Niu 7",
        "No niu",
        "Gold niu",
        "Unknown type",
    ]
    assert [claim_name(each) for each in ("niu_niu", "有牛", "jackpot")] == ["Niu-niu", "Any niu", "jackpot"]
    assert Template("{% load prose %}{{ code|type_name }}").render(Context({"code": 13})) == "Bomb"


@pytest.mark.parametrize(
    ("cards", "text"),
    [
        (NIU_7, "♠10 + ♥8 + ♣2 make 20, and ♦4 + ♠3 leave 7."),
        (NIU_1, "♦5 + ♣3 + ♠2 make 10, and ♥K + ♦A leave 11, which counts as 1."),
        (NIU_NIU, "♦9 + ♦8 + ♥3 make 20, and ♠K + ♠J make 20: both are multiples of ten."),
        (NO_NIU, "No three cards total a multiple of ten."),
        ("AD AC AH AS 2D", "The five cards total only 6 points, within the limit of 10."),
    ],
)
def test_hands(cards, text):
    assert explain_hand(classify(cards), CLASSIC) == text


def test_duels_name_the_winner_and_the_deciding_cards():
    duel = compare(NO_NIU, "4H 5H 8H 9D QD")
    assert (
        explain_duel(duel, CLASSIC, banker="Ann", player="Bo")
        == "Bo wins: both have No niu, and the top card ♦Q beats ♥J."
    )
    assert explain_duel(compare(NIU_1, NO_NIU), CLASSIC) == "The banker wins: Niu 1 beats No niu."


def test_the_ace_of_diamonds_is_named_though_its_index_is_zero():
    rules = RuleSet.from_options({"ace_high": "always"})
    assert "♦A beats ♥J" in explain_duel(compare("AD 2C 4C JC QC", NO_NIU, rules), rules)


def test_amounts_show_every_step():
    seats = seat(NIU_1, banker=True, balance=20), seat(NO_NIU, bet=10, balance=15), seat(NIU_NIU, bet=10)
    assert amounts(*seats, bid=2, cap="pro_rata", commission_percent=10) == [
        "Loses 45: 60 to the winners, less 15 from the losers. Their own balance caps that at 20.",
        "Loses 20: bet 10 × bid 2 × 1 for the winner's Niu 1. Their own balance caps that at 15.",
        "Wins 60: bet 10 × bid 2 × 3 for Niu-niu. "
        "The banker cannot cover every win, so winners share in proportion: 35. "
        "The house takes 3 as its 10% commission, which leaves 32.",
    ]


def test_amounts_without_a_banker_or_without_bets():
    assert (
        amounts(seat(NIU_7, bet=5), seat(NO_NIU, bet=10), base="showdown")[0]
        == "As the best hand, collects 20 from the others."
    )
    assert amounts(seat(NIU_7, banker=True), seat(NO_NIU))[1] == "No bet was placed, so nothing is paid."
