from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from rules import RuleSet
from rules.services import add_rules
from rules.tests.support import NIU_1, NIU_7, NIU_NIU, NO_NIU

pytestmark = pytest.mark.django_db
TABLE = {"hand1": NIU_1, "hand2": NO_NIU, "bet2": "10"}


@pytest.fixture
def calculate(client):
    return lambda **query: client.get("/calculator/", query, follow=True)


def dues(response):
    return [hand["result"].due / 100 for hand in response.context["hands"]]


def test_a_round_with_its_reasons(calculate):
    response = calculate(**TABLE, hand4=NIU_NIU, bet4="5", hand3="", bet3="10", bid="2")
    assert dues(response) == [-10, -20, 30]
    assert "Player 3 wins: Niu-niu beats Niu 1." in response.text
    assert "Wins 30: bet 5 × bid 2 × 3 for Niu-niu." in response.text


def test_one_hand_is_only_classified(calculate):
    assert "♠10 + ♥8 + ♣2 make 20" in calculate(hand2="黑桃10红桃8梅花2方块4黑桃3").text


def test_without_bets_the_round_is_only_judged(calculate):
    response = calculate(hand1=NIU_1, hand2=NO_NIU)
    assert dues(response) == [0, 0]
    assert "Banker wins" in response.text


def test_best_hand_ignores_the_bid(calculate):
    assert dues(calculate(rules="showdown", hand1=NO_NIU, bet1="10", hand2=NIU_7, bet2="1", bid="3")) == [
        -20,
        20,
    ]


def test_an_address_keeps_its_version_of_the_rules(calculate):
    for preset in ("club", "crazy"):
        add_rules(name="friday", rule_set=RuleSet.preset(preset), by="ann")
    table = TABLE | {"hand1": NIU_7}
    assert dues(calculate(**table, rules="friday/1")) == [20, -20]
    assert dues(calculate(**table, rules="friday")) == [70, -70]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"hand2": "<b>"}, "Player 1, Cards: “&lt;B&gt;” is not a card"),
        ({"hand2": "4S 5S 8S 9C KH"}, "Player 1, Cards: KH was dealt twice"),
        ({"hand2": "\0"}, "Player 1, Cards: Null characters"),
        ({"bet2": "0"}, "Player 1, Bet: A bet must be above zero."),
        ({"hand3": NIU_7, "bet3": ""}, "Player 2, Bet: This player has no bet"),
        ({"hand1": "", "hand3": NIU_7}, "Banker, Cards: The players need a banker"),
        ({"bid": "101"}, "Banker&#x27;s bid: Ensure this value"),
        ({"bet2": "10000000000", "bid": "2"}, "past the limit"),
        ({"rules": "nope/x"}, "Rules: There is no rule set “nope/x”."),
    ],
)
def test_problems_say_whose_they_are(calculate, change, problem):
    response = calculate(**TABLE | change)
    assert problem in response.text
    assert "hands" not in response.context


def test_rows_are_added_and_dealt_without_javascript(calculate):
    assert calculate(**TABLE, add="1").context["form"].row_count == 3
    dealt = calculate(**TABLE, hand3="", bet3="7", deal="1")
    assert [seat.bet for seat in dealt.context["form"].seats.values()] == [None, 1000, 700]
    assert "deal" not in dealt.redirect_chain[0][0]


def test_picking_and_typing_give_an_answer_that_can_be_shared(page):
    page.goto("/calculator/")
    page.get_by_role("button", name="Pick").first.click()
    for card in NIU_1.split():
        page.click(f"[data-card='{card}']")
    expect(page.locator("[data-card=KH]")).to_be_disabled()
    for card in NO_NIU.split():
        page.click(f"[data-card='{card}']")
    result = page.locator("#result")
    expect(result).to_contain_text("Banker wins: Niu 1 beats No niu.")

    page.get_by_role("button", name="Add a player").click()
    page.keyboard.type("3H 8D 9D JS KH")
    expect(page.locator("#id_hand3")).to_have_attribute("aria-invalid", "true")
    page.fill("#id_hand3", NIU_NIU)
    page.select_option("#id_rules", "crazy")
    expect(result).to_contain_text("Wins 100: bet 10 × 10 for Niu-niu.")
    page.reload()
    expect(result).to_contain_text("Wins 100")


def test_the_deck_works_by_keyboard(page):
    page.goto("/calculator/?" + urlencode({"hand2": "2S 5S 8S 9C JH"}))
    page.get_by_role("button", name="Pick").first.press("Enter")
    for key in ("Enter", "ArrowRight", "Enter", "ArrowDown", "Space", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#id_hand1")).to_have_value("AS 3S 3H")
    expect(page.locator("#picker")).to_be_hidden()


def test_shared_hands_are_one_bettors_bets_on_boxes(calculate):
    response = calculate(
        rules="bull_bull", **TABLE, hand4=NIU_NIU, bet4="20", kind4="equal", hand5=NIU_7, bet5=""
    )
    assert "Seat 4 (Equal bet) wins 20: bet 20 × 1 for Niu-niu." in response.text
    assert response.context["payoff"].due == 900
    assert (
        "Seat 2, Kind of bet: These rules have no kind"
        in calculate(rules="bull_bull", **TABLE, kind2="x").text
    )


def test_choosing_rules_brings_their_jokers_and_kinds_of_bet(page):
    page.goto("/calculator/?" + urlencode(TABLE | {"hand2": "4S 5S 8S 9C"}))
    page.get_by_role("button", name="Pick").nth(1).click()
    expect(page.locator("[data-card=BJ]")).to_be_hidden()
    page.select_option("#id_rules", "wild_jokers")
    page.click("[data-card=BJ]")
    expect(page.locator("#result")).to_contain_text("The big joker stands for")
    page.fill("#id_hand2", NIU_NIU)
    page.select_option("#id_rules", "bull_bull")
    page.select_option("#id_kind2", "equal")
    expect(page.locator("#result")).to_contain_text("Seat 2 (Equal bet) wins 10")


def test_switching_language_keeps_what_was_entered(page):
    page.goto("/calculator/")
    page.fill("#id_hand1", NIU_1)
    page.fill("#id_bet2", "25")
    page.get_by_role("button", name="Pick").nth(1).click()
    page.click("[data-card='4S']")
    page.get_by_role("button", name="中文").click()
    expect(page.locator("#id_rules option:checked")).to_have_text("经典玩法")
    assert [page.input_value(f"#id_{name}") for name in ("hand1", "hand2", "bet2")] == [NIU_1, "4S", "25"]


def test_taking_a_card_back_takes_the_result_away(page):
    page.goto("/calculator/?" + urlencode(TABLE))
    page.get_by_role("button", name="Pick").first.click()
    page.click("[data-card=KH]")
    expect(page.locator("#result")).to_have_text("Finish the hand to see the result.")


def test_offline_the_cards_stay_and_the_result_follows(page):
    # The fixture's own page fails a test on any console error, and the browser logs each lost request.
    page = page.context.new_page()
    page.goto("/calculator/?" + urlencode(TABLE))
    page.context.set_offline(True)
    page.fill("#id_hand2", NIU_NIU)
    page.get_by_role("button", name="Work it out").click()
    expect(page.locator("#result")).to_contain_text("There is no connection")
    expect(page.locator("#id_hand2")).to_have_value(NIU_NIU)
    page.context.set_offline(False)
    expect(page.locator("#result")).to_contain_text("Niu-niu beats Niu 1")


def test_a_shared_link_lands_on_the_answer(page):
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto("/calculator/")
    page.get_by_role("button", name="Deal at random").click()
    expect(page.locator(".verdict")).to_have_count(2)
    address, cards = page.url, page.input_value("#id_hand1")
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".verdict").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#id_hand1")).to_have_value(cards)


def test_a_tapped_card_joins_what_was_typed_in_any_notation(page):
    page.goto("/calculator/")
    page.get_by_role("button", name="Pick").first.click()
    kept = {"黑桃A红桃2": "AS 2H 9D", "♠10, sj": "10S JS 9D", "as大王": "AS BJ 9D", "AS 11H": "AS 9D 11H"}
    for typed, after in kept.items():
        page.fill("#id_hand1", typed)
        page.click("[data-card='9D']")
        expect(page.locator("#id_hand1")).to_have_value(after)
