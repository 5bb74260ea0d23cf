"""Rules by room, field and date: found in a log, and held against the next day's."""

import tomllib
from dataclasses import replace
from random import Random

import pytest

from benchmarks.diagnosis import checked, paying, reported, room_round, shared_round
from rounds.checking.diagnosis import base_stakes, sample, work_out_rules
from rounds.core.schedule import Schedule
from rules import Hand, RuleSet, Seat, parse_hand

CLUB = RuleSet.from_options({"base": "club", "commission_percent": 5, "unit": "0.01"})
LOW, STEEP = paying(CLUB, [1] * 8 + [2, 2, 3]), paying(CLUB, [1, *range(1, 11)])
SHOWDOWN = RuleSet.from_options({"base": "showdown", "commission_percent": 3})
DEAR = CLUB.changed({"commission_percent": 8})


def log(rounds, room, rules, *, first=0, spoil=50):
    """`room` and `rules` take a round's number. One round in `spoil` is mispaid."""
    random = Random(first)
    return [
        room_round(random, number, room(number), rules(number), mispaid=number % spoil == spoil - 1)
        for number in range(first, first + rounds)
    ]


def lasting(number):
    return f"T{number % 3}"


def brief(number):
    return f"R{number // 20}"


def spoiled(drafts):
    return [draft.ref for draft in drafts if draft.ref.startswith("bad")]


def saved(schedule):
    return Schedule.from_options(tomllib.loads(schedule.text))


def kinds(outcome):
    return [question.kind for question in outcome.fitted.questions]


def test_lasting_tables_are_named_and_the_saved_rules_flag_the_same_rounds():
    drafts = log(450, lasting, lambda number: STEEP if number % 3 == 2 else CLUB)
    found = checked(drafts)
    assert (found.flagged, kinds(found)) == (spoiled(drafts), [])
    assert sorted(when["table"] for _rules, when in found.fitted.rule_sets) == [["T0", "T1"], ["T2"]]
    schedule = saved(found.fitted.schedule)
    assert checked(drafts, schedule).flagged == found.flagged
    # A named table may not move to another entry of the menu.
    assert len(checked(log(60, lambda number: "T2", lambda number: CLUB, first=450), schedule).flagged) > 40


def test_short_rooms_share_a_menu_that_later_days_add_pay_tables_to():
    first = checked(log(200, brief, lambda number: (CLUB, LOW)[number // 20 % 2]))
    assert (len(first.fitted.schedule.menu), first.fitted.schedule.overrides) == (1, ())
    drafts = log(120, brief, lambda number: (CLUB, STEEP)[number // 20 % 2], first=200)
    second = checked(drafts, saved(first.fitted.schedule))
    assert (second.flagged, kinds(second), len(second.fitted.schedule.menu)) == (spoiled(drafts), [], 2)


def test_a_first_day_with_one_pay_table_leaves_room_for_others_but_not_at_a_lasting_table():
    def room(number):
        return "hall" if number % 2 else f"R{number // 40}"

    given = saved(checked(log(240, room, lambda number: CLUB)).fitted.schedule)
    drafts = log(80, room, lambda number: STEEP, first=240, spoil=1000)
    flagged = checked(drafts, given).flagged
    assert {draft.table for draft in drafts if draft.ref in flagged} == {"hall"}


def test_a_room_that_has_shown_too_little_of_its_own_pay_table_is_undecided():
    given = Schedule.from_options(CLUB.options | {"menu": []})
    found = checked(log(4, brief, lambda number: STEEP), given)
    assert (found.flagged, found.fitted.schedule.menu) == ([], ())
    assert found.undecided


@pytest.mark.parametrize("room", [lasting, brief])
def test_an_overcharge_under_given_rules_is_faults_that_one_change_would_explain(room):
    given = saved(checked(log(200, room, lambda number: CLUB)).fitted.schedule)
    drafts = log(100, room, lambda number: DEAR, first=200)
    fitted, flagged, _undecided = checked(drafts, given)
    assert len(flagged) > 60
    assert (fitted.schedule.default.rule_set.commission_rate, fitted.questions) == (500, [])
    assert not fitted.schedule.menu
    assert "8% (instead of 5%)" in str(fitted.one_change(draft for draft in drafts if draft.ref in flagged))
    assert fitted.one_change(log(10, room, lambda number: CLUB, spoil=1)) is None


def test_a_later_file_settles_what_is_open_and_nothing_else():
    drafts = log(150, lasting, lambda number: LOW, spoil=1000)
    given = Schedule.from_options(CLUB.options | {"open": ["multipliers.niu_9", "multipliers.niu_7"]})
    schedule, flagged = (found := checked(drafts, given)).fitted.schedule, found.flagged
    assert (schedule.default.rule_set.multipliers[7:11], schedule.open) == ((1, 2, 2, 4), ())
    assert flagged


def test_sections_that_cannot_hold_together_refuse_only_their_own_rounds():
    clash = [{"when": {"table": "T1"}, "play": "best_hand"}, {"ties": {"five_small": "banker"}}]
    given = Schedule.from_options(CLUB.options | {"open": ["cap"], "override": clash})
    drafts = log(30, lasting, lambda number: CLUB, spoil=10)
    wanted = [draft.ref for draft in drafts if draft.table == "T1" or draft.ref.startswith("bad")]
    assert checked(drafts, given).flagged == wanted


def test_settled_rules_need_no_walk():
    assert work_out_rules(None, Schedule.from_options({"base": "club"})).questions == []


@pytest.mark.parametrize(("room", "start"), [(lasting, 60), (lasting, 280), (brief, 190)])
def test_a_change_of_commission_is_a_question(room, start):
    drafts = log(300, room, lambda number: DEAR if number >= start else CLUB)
    found = checked(drafts)
    [question], schedule = found.fitted.questions, saved(found.fitted.schedule)
    assert (found.flagged, question.kind) == (spoiled(drafts), "rules_changed")
    assert "8% (instead of 5%)" in str(question.text)
    assert checked(drafts, schedule).fitted.questions[0][2:] == question[2:]
    agreed = checked(drafts, schedule.answered(question.key, True))
    denied = checked(drafts, schedule.answered(question.key, False))
    assert (agreed.flagged, kinds(agreed), kinds(denied)) == (found.flagged, [], [])
    assert len(denied.flagged) == len(found.flagged) + question.rounds


def duel(number, rules, banker, player):
    seats = [Seat(parse_hand(banker), True), Seat(parse_hand(player), False, 1000)]
    draft = reported(Random(0), number, rules, seats, 1, types=True, mispaid=False)
    return replace(draft, table=lasting(number))


@pytest.mark.parametrize(("number", "is_accused"), [(150, False), (100, True)], ids=["at it", "before it"])
def test_a_round_just_where_the_commission_changes_may_have_either_rate(number, is_accused):
    drafts = log(300, lasting, lambda at: DEAR if at >= 150 else CLUB, spoil=1000)
    rare = DEAR.changed({"multipliers": {"five_small": 10}})
    for at, draft in enumerate(drafts):
        if any(hand.claimed_type == "five_small" for hand in draft.hands):
            drafts[at] = duel(at, DEAR, "KD QS 3C 5D 2H", "AC 4S 6H 2C 9D")
    drafts[number] = duel(number, rare, "KD QS 3C 5D 2H", "AC AS AH 2C 3D")
    found = checked(drafts)
    [question] = found.fitted.questions
    agreed = checked(drafts, saved(found.fitted.schedule).answered(question.key, True))
    for outcome in (found, agreed):
        assert outcome.flagged == [f"ok{number}"] * is_accused


@pytest.mark.parametrize("field", ["table", "mode"])
def test_a_short_first_day_leaves_open_whether_rooms_differ(field):
    def day(rounds, first, other):
        drafts = log(rounds, lasting, lambda at: other if is_other(at) else CLUB, first=first)
        for number, draft in enumerate(drafts, first):
            draft.fields = {"mode": str(number % 2)}
        return drafts

    def is_other(number):
        return number % 2 if field == "mode" else number % 3 == 0

    first = saved(checked(day(60, 0, CLUB)).fitted.schedule)
    assert ("room" in first.open, first.menu) == (True, None)
    found = checked(drafts := day(240, 60, STEEP), first)
    second = saved(found.fitted.schedule)
    assert (found.flagged, second.room, len(second.menu)) == (spoiled(drafts), field, 1)
    assert "room" not in second.open
    # It is the pay table that stays open and never the commission, and only until a longer file.
    assert len(checked(day(240, 60, DEAR), first).flagged) > 40
    settled = saved(checked(day(240, 60, CLUB), first).fitted.schedule)
    assert len(checked(day(240, 300, STEEP), settled).flagged) > 40


def test_guessed_suits_accuse_nobody_until_ties_bear_them_out():
    def misread(drafts):
        for hand in (hand for draft in drafts for hand in draft.hands):
            hand.cards = Hand(card - card % 4 + (card + card // 4) % 4 for card in hand.cards)
        return drafts

    rules = RuleSet.from_options({"specials": []})
    short, long = (log(rounds, lasting, lambda number: rules, spoil=1000) for rounds in (100, 600))
    given = Schedule.from_options(rules.options | {"open": ["suits"]})
    assert "suits" in saved(checked(short, guessed_suits=True).fitted.schedule).open
    assert checked(long, given).fitted.schedule.open == ()
    found = checked(misread(long), given)
    assert (found.flagged, found.fitted.schedule.open) == ([], ("suits",))
    # Where the suits are known, the same rounds are a bug in ties.
    assert checked(long, replace(given, open=())).flagged == found.undecided != []


def test_a_commission_that_comes_and_goes_is_not_taken_for_some_rooms_rule():
    cheap = CLUB.changed({"commission_percent": 3})
    drafts = log(400, brief, lambda number: cheap if 130 <= number < 230 else CLUB)
    found = checked(drafts)
    assert (found.flagged, kinds(found)) == (spoiled(drafts), ["rules_changed"] * 2)


def test_a_dated_change_of_pay_table_is_a_question():
    drafts = log(300, lasting, lambda number: LOW if number >= 200 else CLUB)
    found = checked(drafts)
    assert (found.flagged, kinds(found)) == (spoiled(drafts), ["rules_changed"])


def test_modes_with_different_percentages_are_not_taken_for_bands():
    cheap = CLUB.changed({"commission_percent": "2.5"})
    drafts = log(300, lasting, lambda number: (CLUB, cheap)[number % 2])
    for number, draft in enumerate(drafts):
        draft.fields = {"mode": str(number % 2)}
    found = checked(drafts)
    assert (found.flagged, kinds(found)) == (spoiled(drafts), [])
    assert sorted(rules.commission_rate for rules, _when in found.fitted.rule_sets) == [250, 500]


def test_two_modes_are_found_though_a_blend_of_their_pay_tables_suits_both_alike():
    tables = [paying(CLUB, [1] * 7 + top) for top in ([1, 2, 2, 4], [2, 2, 2, 3])]
    drafts = log(400, lasting, lambda number: tables[number % 2])
    for number, draft in enumerate(drafts):
        draft.fields = {"mode": str(number % 2)}
    found = checked(drafts)
    assert (found.flagged, kinds(found), found.fitted.schedule.room) == (spoiled(drafts), [], "mode")


def test_a_change_at_one_table_is_a_question_about_that_table():
    drafts = log(450, lasting, lambda number: DEAR if number % 3 == 1 and number >= 150 else CLUB)
    found = checked(drafts)
    [question], schedule = found.fitted.questions, saved(found.fitted.schedule)
    assert (found.flagged, question.kind) == (spoiled(drafts), "rules_changed")
    assert [section.when["table"] for section in schedule.unconfirmed] == [["T1"]]
    assert checked(drafts, schedule.answered(question.key, True)).flagged == found.flagged


def test_a_commission_and_a_pay_table_that_change_together_are_one_question():
    later = LOW.changed({"commission_percent": 3})
    drafts = log(300, lasting, lambda number: later if number >= 180 else CLUB)
    found = checked(drafts)
    assert (found.flagged, kinds(found)) == (spoiled(drafts), ["rules_changed"])


@pytest.mark.parametrize("rounds", [1, 2, 5, 13])
@pytest.mark.parametrize("rules", [CLUB, STEEP, SHOWDOWN], ids=["club", "steep", "showdown"])
def test_a_tiny_honest_log_accuses_nobody(rules, rounds):
    found = checked(log(rounds, lasting, lambda number: rules, first=rounds, spoil=1000))
    assert (found.flagged, kinds(found)) == ([], [])


def test_shared_tables_with_their_own_pay_tables_and_a_change_of_commission():
    house = RuleSet.preset("hundred_players")
    random, drafts = Random(1), []
    for number in range(360):
        rules = paying(house, [1, *range(1, 11)]) if number % 3 == 2 else house
        rules = rules.changed({"commission_percent": 3} if number >= 250 else {})
        drafts.append(shared_round(random, number, lasting(number), rules, mispaid=number % 50 == 49))
    found = checked(drafts)
    assert (found.flagged, kinds(found), len(found.fitted.rule_sets)) == (
        spoiled(drafts),
        ["rules_changed"],
        4,
    )


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (lambda number: DEAR, "takes 8% of a win"),
        (lambda number: CLUB.changed({"multipliers": {"niu_niu": 1}}), "pays ×1, less than the ×3"),
        (lambda number: CLUB.changed({"commission_percent": 6 if number % 3 else 5}), None),
        (lambda number: CLUB.changed({"commission_percent": 5 if number % 3 else 6}), "their own: T0"),
    ],
    ids=["dear", "falling", "two rooms take more", "one room takes more"],
)
def test_an_odd_rule_is_a_question_and_a_fault_once_denied(rules, said):
    drafts = log(300, lasting, rules)
    found = checked(drafts)
    assert (found.flagged, kinds(found)) == (spoiled(drafts), ["odd_rule"] if said else [])
    for question in found.fitted.questions:
        assert said in str(question.text)
        denied = checked(drafts, saved(found.fitted.schedule).answered(question.key, False))
        assert (len(denied.flagged), kinds(denied)) == (len(found.flagged) + question.rounds, [])


@pytest.mark.parametrize(("name", "is_a_rule"), [("mode", True), ("has_robot", False), ("host", False)])
def test_rules_may_go_by_another_field_but_never_by_who_played(name, is_a_rule):
    drafts = log(240, lambda number: "T1", lambda number: STEEP if number % 4 == 0 else CLUB)
    for number, draft in enumerate(drafts):
        draft.fields = {name: "x" if number % 4 == 0 else "y", "noise": str(number % 7)}
        if name == "host":
            draft.hands[0].player = draft.fields[name]
    found = checked(drafts)
    assert (found.fitted.schedule.room, found.flagged == spoiled(drafts)) == (
        name if is_a_rule else "table",
        is_a_rule,
    )


def test_rooms_that_short_only_the_players_have_no_pay_table_of_their_own():
    drafts = log(240, brief, lambda number: CLUB, spoil=1000)
    low = log(240, brief, lambda number: CLUB.changed({"multipliers": {"niu_niu": 3}}), spoil=1000)
    for number in range(100):
        if not any(hand.banker and hand.claimed_type == "niu_niu" for hand in low[number].hands):
            drafts[number] = low[number]
    found = checked(drafts)
    assert found.flagged
    assert not found.fitted.schedule.menu


def test_rounds_with_and_without_a_banker():
    showdown = CLUB.changed({"play": "best_hand"})
    drafts = log(200, lasting, lambda number: showdown if number % 5 == 0 else CLUB)
    found = checked(drafts)
    assert found.flagged == spoiled(drafts) == checked(drafts, saved(found.fitted.schedule)).flagged


def test_only_rounds_that_a_status_sets_apart_and_that_paid_nothing_are_cancelled():
    drafts = log(100, lasting, lambda number: CLUB, spoil=1000)
    for number, draft in enumerate(drafts):
        draft.fields = {"status": "off" if number < 6 else "done"}
        for hand in draft.hands if 0 < number < 7 else ():
            hand.paid = 0
    fitted, flagged, _undecided = checked(drafts)
    assert [draft.ref for draft in drafts if fitted.judge(draft).cancelled] == [f"ok{n}" for n in range(1, 6)]
    assert flagged == ["ok6"]


def test_a_status_that_says_so_cancels_a_round_under_settled_rules_too():
    [draft] = log(1, lasting, lambda number: CLUB)
    draft.fields, fitted = {"state": "已取消"}, work_out_rules(None, Schedule.from_options(CLUB.options))
    assert not fitted.judge(draft).cancelled
    for hand in draft.hands:
        hand.paid = 0
    assert fitted.judge(draft).cancelled


def test_no_cap_is_assumed_without_balances():
    drafts = [replace(draft, partial=True) for draft in log(100, lasting, lambda number: CLUB, spoil=1000)]
    for draft in drafts[:3]:
        for hand in draft.hands:
            hand.paid //= 2
    assert checked(drafts).flagged == ["ok0", "ok1", "ok2"]


@pytest.mark.thorough
def test_what_a_sample_misses_is_found_in_the_rest(monkeypatch):
    monkeypatch.setattr(sample, "ORDINARY_ROUNDS", 200)
    monkeypatch.setattr(sample, "LAST_ROUNDS", 20)
    monkeypatch.setattr(sample, "TABLES", 8)

    def rules(number):
        own = STEEP if number // 20 == 17 else (CLUB, LOW)[number // 20 % 2]
        return own.changed({"commission_percent": 3} if number >= 611 else {})

    drafts = log(1000, brief, rules)
    found = checked(drafts)
    assert (found.flagged, kinds(found)) == (spoiled(drafts), ["rules_changed"])


def test_a_room_that_shows_only_doubled_amounts_gets_the_base_of_the_others():
    drafts = log(200, brief, lambda number: CLUB)
    doubled = log(60, lambda number: "high", lambda number: CLUB, first=200, spoil=1000)
    drafts += [draft for draft in doubled if any(h.banker and h.claimed_type == "niu_7" for h in draft.hands)]
    for draft in drafts:
        for hand in draft.hands:
            hand.bet = hand.bet and hand.bet // (10 if draft.table in ("R1", "R2") else 5)
    bases = base_stakes(drafts)
    assert (bases["R1"], bases["R3"], bases["high"]) == (1000, 500, 500)


def test_a_table_whose_multipliers_are_mostly_even_keeps_its_base():
    rules = paying(SHOWDOWN, [1] * 6 + [2, 2, 2, 4, 4])
    drafts = log(150, lambda number: "T1", lambda number: rules)
    for hand in (hand for draft in drafts for hand in draft.hands):
        hand.bet //= 5
    assert base_stakes(drafts) == {"T1": 500}
