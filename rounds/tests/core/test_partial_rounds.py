"""Reading and judging rounds that report a tax or leave something out. None of this needs the database."""

import json
from random import Random

import pytest

from benchmarks.random_play import random_rules, random_table
from rounds.core import engines
from rounds.core.conventions import Conventions
from rounds.core.corrections import entries_for
from rounds.core.draft import Refused
from rounds.core.judge import conflict, judge
from rounds.core.read_round import read_round
from rounds.core.record import Status
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.proofs.entries import decode_round, round_entry
from rounds.proofs.rejudge import result_problem
from rounds.tests.support import a_mispaid_round, a_partial_round, a_round
from rules import RulesError, RuleSet, format_amount, settle
from rules.engine.named import NamedRules


def judged(data, rules=None):
    named = NamedRules.of(rules or RuleSet.preset("classic"))
    draft = read_round(data, Conventions(rules=named, find_rules=lambda name, fingerprint: named))
    return draft if isinstance(draft, Refused) else judge(draft)


def findings(record):
    return [(code, hand.seat) for code, hand in record.findings]


def honest_round_with_gaps(random, rules):
    """A round as an honest game would log it, with some players, stakes, hands or the bid left out."""
    seats, bid = random_table(random, rules)
    with_tax, hands = random.random() < 0.5, []
    for number, (seat, result) in enumerate(
        zip(seats, settle(seats, rules, bid).hands, strict=True), start=1
    ):
        amounts = {"bet": seat.bet, "balance": seat.balance, "paid": result.due}
        amounts["tax"] = result.commission if with_tax else None
        hand = {name: format_amount(amount) for name, amount in amounts.items() if amount is not None}
        hand |= {"seat": number, "player": f"p{number}", "banker": seat.banker, "cards": str(seat.cards)}
        hidden = random.choice([(), (), (), ["player"], ["bet"], ["player", "bet", "balance", "paid", "tax"]])
        if seat.banker or number == 1 or random.random() < 0.9:
            hands.append({name: value for name, value in hand.items() if name not in hidden})
    return a_round(partial=True, hands=hands, hands_dealt=len(seats), bid=random.choice([bid, bid, None]))


@pytest.mark.parametrize("seed", range(4))
def test_an_honest_round_is_never_flagged_and_a_reversed_payout_always_is(seed):
    random = Random(seed)
    reversals = 0
    for _ in range(25):
        rules = random_rules(random, tolerance=random.choice([0, 0, 100]))
        for _ in range(20):
            data = honest_round_with_gaps(random, rules)
            record = judged(data, rules)
            assert (record.findings, record.at_stake) == ([], 0), data
            for hand in data["hands"]:
                paid = hand.get("paid", "0.00")
                if rules.has_banker and not hand["banker"] and paid != "0.00":
                    hand["paid"] = paid[1:] if paid.startswith("-") else f"-{paid}"
                    assert hand["seat"] in {seat for _code, seat in findings(judged(data, rules))}, data
                    hand["paid"] = paid
                    reversals += 1
    assert reversals > 300


@pytest.mark.parametrize("seed", range(2))
def test_an_entry_gives_the_same_verdict_without_any_private_balance(seed):
    random = Random(seed)
    for _ in range(25):
        rules = random_rules(random)
        for _ in range(20):
            record = judged(honest_round_with_gaps(random, rules), rules)
            shown = decode_round(json.loads(round_entry(record, "origin")))
            assert (result_problem(record), result_problem(shown)) == (None, None)
            assert [hand.due_range for hand in shown.hands] == [hand.due_range for hand in record.hands]
            assert shown.status == record.status


@pytest.mark.parametrize("missing", ["player", "bet"])
def test_a_round_that_does_not_say_partial_is_refused_as_before(missing):
    refused = judged(a_round(bob={missing: None}))
    assert (refused.code, refused.fault.attr) == ("missing_field", f"hands.1.{missing}")


def test_a_partial_round_that_lacks_nothing_is_whole():
    record = judged(a_round(partial=True, bid=1, hands_dealt=2))
    assert (record.partial, record.entry_version, record.status) == (False, 1, Status.OK)
    assert conflict(record, judged(a_round())) is None


def test_without_a_bid_a_partial_round_is_partly_checked_and_a_whole_one_bids_1():
    partial, whole = judged(a_round(partial=True)), judged(a_round())
    assert (partial.bid, partial.status, partial.entry_version) == (None, Status.PARTLY_CHECKED, 2)
    assert [hand.due for hand in partial.hands] == [None, None]
    assert whole.bid == 1


def test_a_round_that_lacks_only_a_name_is_checked_in_full():
    record = judged(a_round(partial=True, bid=1, bob={"player": None}))
    assert (record.partial, record.status, record.hands[1].due) == (True, Status.OK, -1000)


BAD_PARTIALS = {
    "fewer dealt than given": ({"partial": True, "hands_dealt": 1}, "bad_value"),
    "hands missing from a whole round": ({"hands_dealt": 3}, "bad_value"),
    "more than the deck holds": ({"partial": True, "hands_dealt": 11}, "seat_count"),
    "neither yes nor no": ({"partial": "perhaps"}, "bad_value"),
    "no banker's hand": ({"partial": True, "hands_dealt": 3, "alice": {"banker": False}}, "banker_count"),
    "a tax that is no amount": ({"alice": {"tax": "5%"}}, "bad_amount"),
}


@pytest.mark.parametrize(("fields", "code"), BAD_PARTIALS.values(), ids=BAD_PARTIALS)
def test_what_cannot_be(fields, code):
    assert judged(a_round(**fields)).code == code


def test_only_the_distance_to_the_range_is_owed_and_no_correction_guesses_the_rest():
    record = judged(a_partial_round(bob={"paid": 10}))
    assert (findings(record), record.at_stake) == ([("wrong_winner", 2)], 1000)
    for kind in (SettlementKind.RESETTLE, SettlementKind.TOP_UP):
        with pytest.raises(RulesError, match="an unknown due moves no points"):
            entries_for(record, kind)
    assert entries_for(record, SettlementKind.VOID) == {1: 2000, 2: -1000}
    record.add_correction(SettlementRecord(SettlementKind.ADJUST, 1, record.at, "ann", "", {2: -2500}))
    assert record.at_stake == 0


def test_a_known_due_is_resettled_beside_an_unknown_one():
    record = judged(a_partial_round(bob={"bet": 10, "paid": -25}))
    assert entries_for(record, SettlementKind.RESETTLE) == {2: 1500}


def test_rounding_is_no_finding_and_is_never_resettled():
    rules = RuleSet.from_options({"tolerance": 1})
    record = judged(a_round(alice={"paid": 9}, bob={"paid": -20}), rules)
    assert (findings(record), record.entry_version) == ([("wrong_payout", 2)], 1)
    assert entries_for(record, SettlementKind.RESETTLE) == {2: 1000}


def test_a_tax_that_is_too_high_is_owed_by_the_house_and_not_by_the_loser():
    rules = RuleSet.from_options({"commission_percent": 10, "commission_from": "winners"})
    record = judged(a_round(alice={"paid": 7, "tax": 3}), rules)
    assert findings(record) == [("wrong_tax", 1)]
    assert entries_for(record, SettlementKind.RESETTLE) == {1: 200}


RETRIES = {
    "with a tax that was not stored": (a_round(), a_round(alice={"tax": 0}), None),
    "with another tax": (a_round(alice={"tax": 0}), a_round(alice={"tax": 1}), "tax"),
    "the same partial round": (a_partial_round(), a_partial_round(), None),
    "with a bet filled in": (a_partial_round(), a_partial_round(bob={"bet": 10}), "bet"),
    "with the bid left out": (a_partial_round(), a_partial_round(bid=None), "bid"),
    "with more hands dealt": (a_partial_round(), a_partial_round(hands_dealt=4), "hands_dealt"),
}


@pytest.mark.parametrize(("held", "sent", "differing"), RETRIES.values(), ids=RETRIES)
def test_retries(held, sent, differing):
    fault = conflict(judged(sent), judged(held))
    assert (fault and fault.cause.values["field"]) == differing


def test_a_round_is_audited_by_the_engine_that_judged_it(monkeypatch):
    def mended(seats, rules, *_args, **_terms):
        return settle(seats, rules, bid=2)

    old = judged(a_mispaid_round())
    monkeypatch.setitem(engines.ENGINES, 2, mended)
    monkeypatch.setattr("rounds.core.judge.ENGINE_VERSION", 2)
    new = judged(a_mispaid_round())
    assert (old.status, new.status) == (Status.FLAGGED, Status.OK)
    assert (result_problem(old), result_problem(new)) == (None, None)
    assert [record.explained().hands[0].due for record in (old, new)] == [1000, 2000]
    new.engine = 3
    assert "version 3 of the engine" in str(result_problem(new))
