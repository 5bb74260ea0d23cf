from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from benchmarks.fairness import CHEAT, assessed, history
from rounds.actor import Actor
from rounds.cases.services import decide
from rounds.checking.fairness import tails
from rounds.checking.fairness.counter import DealCounter
from rounds.checking.fairness.counts import Dealing, of_card_groups
from rounds.core.draft import Draft, DraftHand
from rounds.core.judge import judge
from rounds.core.times import EARLIEST
from rounds.core.totals import CARD_SUMS
from rounds.demo.game_server import play_shared_round
from rounds.models import RoundState
from rounds.reports import deck, signs
from rounds.tests.support import a_round, a_shared_round, record, send
from rules import Hand, HandType, RuleSet
from rules.engine.named import NamedRules
from rules.engine.odds import shipped_odds, type_chances

CLASSIC = RuleSet.preset("classic")


def fairness(api, **filters):
    return api.get("/api/v1/reports/fairness/", filters).json()


def results(report):
    return {test["test"]: test["result"] for test in report["tests"]}


def test_too_few_rounds_get_no_verdict_and_no_p_values(source, api):
    assert fairness(api)["verdict"] == "too_few_rounds"
    send(source, *(a_round(f"R{number}") for number in range(99)))
    report = fairness(api)
    assert (report["verdict"], report["suspects"]) == ("too_few_rounds", [])
    assert {test["p_value"] for test in report["tests"]} == {None}

    record(source, a_round("R99"))
    assert fairness(api)["verdict"] == "suspicious"


def test_a_banker_who_wins_by_bidding_is_shown_but_not_suspected(source, api):
    send(source, *history(1, 600, bidding=True))
    report = fairness(api)
    assert report["banker_win_rate"] > 0.65
    assert report["banker_chance"] == pytest.approx(0.51929, abs=1e-5)
    assert report["verdict"] == "consistent"
    assert [test for test, result in results(report).items() if result != "consistent"] == [
        "big_bets",
        "foresight",
    ]


def test_a_player_who_gets_the_better_of_two_hands_is_named(source, api, client_of):
    send(source, *history(2, 1200, cheat_rounds=500))
    report = fairness(api)
    assert (report["verdict"], report["suspects"], report["too_weak"]) == ("suspicious", [CHEAT], [])
    assert report["players_tested"] == 61

    page = client_of("ann", "Auditors").get("/reports/fairness/").text
    assert f">{CHEAT}</bdi></a>" in page.partition("Hands too strong for chance:")[2].partition("</p>")[0]
    honest_player = client_of("someone", players=["p20"])
    assert CHEAT not in honest_player.get("/reports/fairness/").text
    assert fairness(honest_player)["suspects"] == []


def test_swapping_hands_to_robots_shows_though_the_frequencies_are_intact(source, api):
    send(source, *history(3, 800, robots_swap=True))
    report = fairness(api)
    assert (
        results(report).items()
        >= {"robots": "suspicious", "hand_types": "consistent", "cards": "consistent"}.items()
    )
    assert report["robot_strength"] > report["human_strength"]


def test_a_few_planted_bombs_show_although_rare_types_are_pooled():
    bombs = [a_round(f"B{number}", bob={"cards": "9S 9H 9C 9D QH"}) for number in range(12)]
    assessment, _dealing = assessed([*history(4, 400), *bombs], CLASSIC)
    assert assessment.p_values["specials"] < assessment.threshold < assessment.p_values["hand_types"]


def test_a_missing_card_shows():
    rounds = [each for each in history(5, 400) if not any("7H" in hand["cards"] for hand in each["hands"])]
    assessment, _dealing = assessed(rounds, CLASSIC)
    assert assessment.p_values["cards"] < assessment.threshold
    assert str(assessment.oddities[0]).startswith("Copies of ♥7 are 100% scarce: 0 were dealt")


def dealt(order):
    hands = [
        DraftHand(seat=1, banker=True, cards=Hand(order[:5])),
        DraftHand(seat=2, cards=Hand(order[5:10])),
    ]
    return judge(Draft("R", EARLIEST, "", NamedRules.of(CLASSIC), False, 1, hands, None))


def test_a_scarce_rank_is_named_once_and_an_honest_deal_has_nothing_off():
    random, honest, short = Random(9), DealCounter(), DealCounter()
    for _round in range(3000):
        order = random.sample(range(52), 52)
        honest.add(dealt(order))
        order = [card for card in order if card >= 4 or random.random() > 0.25]
        short.add(dealt(order))
    assert honest.assess().oddities == []
    [aces] = [text for text in map(str, short.assess().oddities) if not text.startswith("Hands of")]
    seen, expected = sum(short.assess().dealt[0].cards[:4]), 3000 * 10 / 13
    assert (
        aces == f"Aces are {1 - seen / expected:.0%} scarce: {seen:,} were dealt, where chance gives 2,308."
    )


def test_stored_and_unstored_rounds_get_the_same_p_values_with_hands_that_have_no_player(source, api):
    rounds = [played | {"partial": True} for played in history(10, 400)]
    for played in rounds:
        del played["hands"][0]["player"]
    send(source, *rounds)
    assessment, dealing = assessed(rounds, CLASSIC)
    assert dealing.hands == sum(len(played["hands"]) for played in rounds)
    stored = {test["test"]: test["p_value"] for test in fairness(api)["tests"] if test["p_value"]}
    assert stored == pytest.approx(assessment.p_values)


@pytest.mark.parametrize("together", [1, 4], ids=["by card", "by rank"])
def test_the_cards_p_value_is_uniform_when_a_round_takes_most_of_the_deck(together):
    random, p_values = Random(6), []
    for _history in range(100):
        sums = Counter(rounds=60, type_0=60 * 8)
        for _round in range(60):
            sums.update(CARD_SUMS[card] for card in random.sample(range(52), 40))
        p_values.append(of_card_groups([Dealing(CLASSIC, shipped_odds()[CLASSIC], sums)], together))
    # Kolmogorov's distance, which chance takes past 0.134 one time in twenty.
    assert max(abs(p_value - (at + 0.5) / 100) + 0.005 for at, p_value in enumerate(sorted(p_values))) < 0.134


def test_the_tails_agree_with_scipys():
    known = {
        tails.normal_tail(6): 9.8658765e-10,
        tails.chi_squared_tail(3, 1): 8.3264517e-02,
        tails.chi_squared_tail(40, 12): 7.1908841e-05,
        tails.chi_squared_tail(150, 51): 1.1098095e-11,
        tails.poisson_tail(4, 0.02): 6.5608838e-09,
        tails.binomial_test(3, 9000, 0.0015): 1.4778734e-03,
        tails.binomial_test(8000, 5_000_000, 0.0015): 1.0627540e-08,
        tails.binomial_test(70, 100, 0.5, only_more=True): 3.9250698e-05,
    }
    assert list(known) == pytest.approx(list(known.values()), rel=1e-6, abs=0)
    skewed = [tails.skewed_tails(score, 1, 0.09) for score in (-4.5, 0.3, 4.5)]
    assert skewed == pytest.approx([1.363e-06, 0.7538, 2.21e-05], rel=0.02)


@pytest.mark.parametrize("preset", ["classic", "crazy"])
def test_counting_the_hands_alone_gives_the_chances_of_the_whole_census(preset):
    rules = RuleSet.preset(preset)
    assert type_chances(rules) == [shipped_odds()[rules].chance(kind) for kind in HandType]


def test_each_round_is_held_to_the_odds_of_its_own_rules(source, api):
    short = RuleSet.from_options({"deck": "no_faces", "specials": []})
    under_short = [
        each | {"ref": f"S{each['ref']}", "rules": short.options} for each in history(7, 300, rules=short)
    ]
    send(source, *history(8, 300), *under_short)
    assert fairness(api)["verdict"] == "consistent"
    cards = {row["card"]: row for row in api.get("/api/v1/reports/cards/").json()["results"]}
    assert cards["AS"]["expected"] > 2 * cards["KS"]["expected"]


def test_voids_and_unplayed_deals_are_counted(source, api, make_user):
    played, _unplayed = (api.post("/api/v1/deals/").json()["id"] for _ in range(2))
    hands = [
        {"player": "alice", "banker": True, "client_seed": "a"},
        {"player": "bob", "bet": 5, "client_seed": "b"},
    ]
    dealt = api.post(f"/api/v1/deals/{played}/play/", a_round(hands=hands)).json()
    assert api.get("/api/v1/reports/daily/").json()["results"][0]["unchecked"] == 0
    auditor = Actor.of_user(make_user("ann", "Auditors"))
    basis = RoundState.objects.get().last_index
    decide("void", round_id=dealt["id"], reason="Misdeal.", basis=basis, actor=auditor)

    report = fairness(api)
    assert (report["rounds"], report["void"], report["unplayed_deals"]) == (0, 1, 1)
    assert fairness(api, player="bob")["unplayed_deals"] is None
    decide("withdraw", round_id=dealt["id"], reason="Hide it.", basis=basis + 1, actor=auditor)
    assert [fairness(api, **filters)["void"] for filters in ({}, {"player": "bob"}, {"table": "T9"})] == [
        1,
        1,
        0,
    ]


def test_a_report_counts_no_odds_and_says_which_rounds_wait_for_them(source, api, client_of, monkeypatch):
    asked = []
    monkeypatch.setattr(deck, "request_odds", asked.extend)
    percents = (a_round(f"R{percent}", rules={"commission_percent": percent}) for percent in range(1, 40))
    send(source, *percents, a_round("new", rules={"specials": ["flush"]}))
    report = fairness(api)
    assert (report["rounds"], report["awaiting_odds"]) == (39, 1)
    assert [rules.options for rules in asked] == [{"specials": ["flush"]}]
    no_niu = api.get("/api/v1/reports/hand-types/").json()["results"][0]
    assert (no_niu["seen"], no_niu["expected"]) == (40, None)
    assert "still being counted" in client_of("ann", "Auditors").get("/reports/fairness/").text


def test_a_bettor_gets_a_verdict_and_is_told_that_it_cannot_rule_out_a_steered_pool(source, client_of):
    """The house's own hands, which they can see, say nothing of the robots at other tables."""
    crowd, random = ["bob", *map(str, range(20))], Random(0)
    terms = {"table": "T1", "bettors": crowd, "rules": RuleSet.preset("classic"), "boxes": 3}
    times = (datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=number) for number in range(110))
    send(source, *(play_shared_round(random, ref=f"B{at}", played_at=at, **terms) for at in times))
    for client, told in ((client_of("ann", "Auditors"), False), (client_of("bo", players=["bob"]), True)):
        assert ("for the house while it is behind" in client.get("/reports/fairness/").text) == told


def test_a_bettors_few_rounds_among_crowds_are_left_to_the_worker(source, client_of, settings, monkeypatch):
    settings.RUN_JOBS_AT_ONCE = False
    monkeypatch.setattr(signs, "MOST_SEATS_AT_ONCE", 20)
    crowd = [{"player": f"p{number}", "bets": [{"seat": 2, "bet": 1}]} for number in range(30)]
    record(source, a_shared_round(bettors=crowd))
    assert fairness(client_of("bo", players=["p1"]))["searching"]
