from itertools import chain
from random import Random
from types import SimpleNamespace

import pytest

from benchmarks.diagnosis import START, checked, played_log, shared_round
from benchmarks.random_play import random_rules, random_table
from rounds.checking.diagnosis import sample
from rounds.checking.diagnosis.affected import possible_types, topics_between, topics_of
from rounds.checking.diagnosis.guesses import NO_COMMISSION
from rounds.checking.diagnosis.undecided import describe_undecided
from rounds.core.draft import Draft, DraftHand
from rules import HandType, RuleSet, parse_hand, settle
from rules.engine.differences import describe_differences, shortest_options
from rules.engine.named import NamedRules
from rules.engine.presets import PRESETS

CLASSIC = RuleSet.preset("classic")
NEVER = 10**9
UNKNOWN = NamedRules("unknown", 1, CLASSIC)


def diagnose(drafts):
    """What is found in a log of one rule set, taking any odd rule as meant."""
    fitted, flagged, undecided = checked(drafts)
    [(rule_set, _when)] = fitted.rule_sets
    options = shortest_options(rule_set)
    return SimpleNamespace(
        rule_set=rule_set,
        options=options,
        differences=describe_differences(rule_set, RuleSet.preset(options["base"])),
        unexplained=flagged,
        undecided_rounds=undecided,
        undecided_options=fitted.schedule.open,
    )


def honest(rules, rounds=400, **options):
    return list(played_log(Random(1), rules, rounds, mispaid_every=NEVER, **options))


def duel(ref, player, paid):
    """The banker has niu 1, and the player bets 10."""
    hands = [
        DraftHand(banker=True, cards=parse_hand("AD 2S 3C 5D KH")),
        DraftHand(cards=parse_hand(player), bet=1000, paid=paid * 100),
    ]
    return Draft(ref, START, "", UNKNOWN, False, 1, hands, None)


@pytest.mark.parametrize(
    ("seed", "types", "fixed"),
    [
        (1, True, {"play": "banker", "deck": "full", "cap": "pro_rata", "commission_percent": 3}),
        *(
            pytest.param(seed, False, fixed | {"cap_wins": True}, marks=pytest.mark.thorough)
            for seed, fixed in (
                (2, {"play": "banker", "deck": "no_faces", "cap": "seat_order"}),
                (3, {"play": "best_hand", "commission_percent": "7.25"}),
            )
        ),
    ],
)
def test_random_rules_leave_the_mispaid_rounds_and_few_others(seed, types, fixed):
    random = Random(seed)
    rules = random_rules(random, **fixed)
    found = diagnose(played_log(random, rules, 1200, types=types))
    mispaid = {f"bad{number}" for number in range(100, 1201, 100)}
    assert mispaid <= set(found.unexplained)
    assert len(found.unexplained) <= len(mispaid) + 5
    for option in ("play", "deck", "cap", "commission_rate"):
        assert getattr(found.rule_set, option) == getattr(rules, option)
    assert RuleSet.from_options(found.options) == found.rule_set


@pytest.mark.parametrize("preset", [name for name in PRESETS if RuleSet.preset(name).commission_on == "net"])
def test_a_preset_is_recognised(preset):
    found = diagnose(honest(RuleSet.preset(preset), 250))
    assert (found.options, found.differences, found.unexplained) == ({"base": preset}, [], [])


def test_the_wrong_tie_rule_does_not_hide_behind_the_wrong_suit_order():
    rules = RuleSet.from_options({"ties": {"no_niu": "push", "niu": "high_card"}, "suit_order": "SHCD"})
    assert diagnose(honest(rules, 1500, types=False)).unexplained == []


@pytest.mark.parametrize(
    ("hands", "paid", "rule"),
    [
        (["9D 9C 9H 9S 4D", "8D 8C 8H 8S 4D"], 200, "Bomb pays ×20, not ×6."),
        (["4H 6H 7H 9H JH", "4C 6C 7C 9C JC"], 40, "Flush is a special hand."),
    ],
)
def test_a_rare_event_earns_a_rule_from_two_rounds_but_not_from_one(hands, paid, rule):
    ordinary = [
        draft
        for draft in honest(CLASSIC)
        if not any(HandType.FLUSH in possible_types(hand.cards) for hand in draft.hands)
    ]
    ordinary = [draft for draft in ordinary if all(hand.claimed_type != "bomb" for hand in draft.hands)]
    rare = [duel(f"rare{number}", hand, paid) for number, hand in enumerate(hands)]
    once = diagnose(ordinary + rare[:1])
    assert (once.rule_set, once.unexplained, once.undecided_rounds) == (CLASSIC, [], ["rare0"])
    twice = diagnose(ordinary + rare)
    assert ([str(sentence) for sentence in twice.differences], twice.unexplained) == ([rule], [])


@pytest.mark.parametrize(
    "options",
    [
        {"commission_bands": [{"over": 100, "percent": 3}, {"over": 1000, "percent": 5, "fixed": 10}]},
        {"cap": "pro_rata", "cap_wins": True, "banker_cap": "gross"},
    ],
    ids=["bands", "a gross cap"],
)
def test_later_options_are_found(options):
    rules = RuleSet.from_options(options)
    found = diagnose(honest(rules, 600))
    assert (found.unexplained, found.rule_set.banker_cap) == ([], rules.banker_cap)
    assert [band[1:] for band in found.rule_set.bands] == [band[1:] for band in rules.bands]


@pytest.mark.parametrize(
    "options",
    [
        {"jokers": "ten", "joker_ties": "natural_wins"},
        {"extra_bases": ["run"]},
        {"base": "wild_jokers", "joker_specials": []},
    ],
)
def test_jokers_and_extra_bases_are_found(options):
    rules = RuleSet.from_options(options)
    found = diagnose(honest(rules))
    assert len(found.unexplained) <= 2
    for option in ("jokers", "joker_ties", "extra_bases"):
        assert getattr(found.rule_set, option) == getattr(rules, option)


@pytest.mark.parametrize("preset", ["hundred_players", "bull_bull"])
def test_the_rules_of_shared_hands_are_found(preset):
    random = Random(1)
    found = diagnose(shared_round(random, number, "", RuleSet.preset(preset)) for number in range(200))
    assert (found.options, found.unexplained) == ({"base": preset}, [])


def test_a_game_that_rounds_its_commission_another_way_gets_a_tolerance():
    drafts = honest(RuleSet.preset("casino"))
    for hand in chain.from_iterable(draft.hands for draft in drafts[::4]):
        hand.paid -= hand.paid > 0
    found = diagnose(drafts)
    assert (found.options, found.unexplained) == ({"base": "casino", "tolerance": "0.01"}, [])


def test_the_order_of_specials_is_found():
    bombs = [duel(f"bomb{n}", "9D 9C 9H 9S 4D", 60) for n in range(3)]
    paid_as_gold = [duel(f"both{n}", "QD QC QH QS JD", 50) for n in range(3)]
    found = diagnose(honest(CLASSIC) + bombs + paid_as_gold)
    assert found.unexplained == []
    assert found.rule_set.strengths[12] > found.rule_set.strengths[13]


def test_what_the_rounds_cannot_decide_is_said():
    drafts = honest(CLASSIC)
    for hand in chain.from_iterable(draft.hands for draft in drafts):
        hand.balance = None
    found = diagnose(drafts)
    assert {"cap", "ties.gold", "multipliers.bomb", "specials.straight_flush"} <= set(found.undecided_options)
    assert not {"ties.niu", "multipliers.niu_7", "commission_percent"} & set(found.undecided_options)
    assert "The setting “Losses are capped at the balance”." in map(
        str, describe_undecided(found.undecided_options)
    )


def test_a_log_that_reports_only_the_bankers_result():
    rules = RuleSet.from_options({"multipliers": {"niu_8": 3, "niu_niu": 5}})
    drafts = honest(rules)
    for hand in chain.from_iterable(draft.hands for draft in drafts):
        hand.paid = hand.paid if hand.banker else None
    assert diagnose(drafts).rule_set == rules


def test_rare_hands_survive_sampling_and_every_round_is_checked(monkeypatch):
    monkeypatch.setattr(sample, "ORDINARY_ROUNDS", 100)
    monkeypatch.setattr(sample, "ROUNDS_PER_EVENT", 5)
    rules = RuleSet.from_options({"multipliers": {"silver": 9}})
    monkeypatch.setattr(sample, "LAST_ROUNDS", 10)
    drafts = list(played_log(Random(4), rules, 4000))
    assert len(sample.take_sample(lambda work: [work(drafts)])[0]) < 250
    found = diagnose(iter(drafts))
    assert found.rule_set == rules
    assert found.unexplained == [draft.ref for draft in drafts if draft.ref.startswith("bad")]


def test_a_round_that_lost_its_banker_stays_unexplained():
    (stray,) = honest(RuleSet.preset("showdown"), 1)
    stray.ref, stray.hands[0].paid = "stray", 77
    assert diagnose([*honest(CLASSIC, 100), stray]).unexplained == ["stray"]


def test_nothing_to_go_on_gives_classic():
    found = diagnose([])
    assert (found.options, found.unexplained) == ({"base": "classic"}, [])


@pytest.mark.parametrize("seed", range(4))
def test_a_change_touches_only_the_rounds_of_its_topics(seed):
    random = Random(seed)
    old, other = (random_rules(random, play="banker", deck="full") for _ in range(2))
    tables = [random_table(random, old) for _ in range(200)]
    for option, value in other.all_options.items():
        # Bands and a percentage exclude each other.
        cleared = NO_COMMISSION if option in NO_COMMISSION else {}
        new = RuleSet.from_options(old.options | cleared | {option: value})
        touched = topics_between(old, new)
        for seats, bid in tables:
            hands = [DraftHand(**seat._asdict()) for seat in seats]
            if touched.isdisjoint(topics_of(Draft("", START, "", UNKNOWN, False, bid, hands, None))):
                before, after = (
                    [(hand.type, hand.outcome, hand.due) for hand in settle(seats, rules, bid).hands]
                    for rules in (old, new)
                )
                assert before == after, option
