"""A write key may add what a round lacked, and nothing else."""

import pytest

from rounds.cases.services import open_dispute
from rounds.core.read_round import read_round
from rounds.ledger.load import load_rounds
from rounds.ledger.record import Known, Recorded
from rounds.ledger.replace import complete_rounds
from rounds.sources.queries import conventions_of
from rounds.tests.proofs.support import post, problem_codes
from rounds.tests.support import OPERATOR, a_partial_round, a_round, a_shared_round, record

UNPAID = a_round(alice={"paid": None}, bob={"paid": None})
THIRD = {"player": "carol", "cards": "3H 8D 9D JS KS", "bet": 10}


def complete(source, *rounds):
    drafts = [read_round(data, conventions_of(source)) for data in rounds]
    return complete_rounds(source=source, drafts=drafts, actor=OPERATOR)


def with_third(data):
    return data | {"hands": [*data["hands"][:2], THIRD]}


def shared(bets):
    return a_shared_round(partial=True, bob={"bets": bets})


ADDITIONS = {
    "payouts": (UNPAID, a_round(), "ok"),
    "a wrong payout": (UNPAID, a_round(bob={"paid": -20}), "flagged"),
    "a payout with its tax": (UNPAID, a_round(alice={"paid": 9, "tax": 1}), "ok"),
    "a claim": (a_round(), a_round(bob={"claimed_type": "no_niu"}), "ok"),
    "the bid": (a_round(partial=True), a_round(bid=1), "ok"),
    "a bet and a player": (a_partial_round(), with_third(a_partial_round(bob={"bet": 10})), "ok"),
    "a hand": (
        a_round(partial=True, bid=1, hands_dealt=3, alice={"paid": -20}),
        with_third(a_round(alice={"paid": -20})),
        "ok",
    ),
    "a bet that makes a finding larger": (
        a_round(partial=True, bid=1, alice={"paid": None}, bob={"bet": None, "paid": 5}),
        a_round(alice={"paid": None}, bob={"paid": 5}),
        "flagged",
    ),
    "a bettor's bets": (shared(None), a_shared_round(), "ok"),
    "a bet's amount": (shared([{"seat": 3}, {"seat": 2, "bet": 50}]), a_shared_round(), "ok"),
    "bettors": (
        a_shared_round(partial=True, bettors=a_shared_round()["bettors"][1:]),
        a_shared_round(),
        "ok",
    ),
}


@pytest.mark.parametrize(("held", "sent", "status"), ADDITIONS.values(), ids=ADDITIONS)
def test_what_was_missing_may_be_added(source, held, sent, status):
    old = record(source, held)
    first, second, other = complete(source, sent, sent, a_round("another"))
    assert (type(first), type(second), type(other)) == (Recorded, Known, Recorded)
    assert (first.record.replaces, first.record.status) == (old.id, status)
    assert problem_codes(source) == []


CHANGES = {
    "a payout": (a_round(bob={"paid": -20}), a_round(), "paid"),
    "a payout left out": (a_round(bob={"paid": -20}), a_round(bob={"paid": None}), "paid"),
    "a claim": (
        a_round(bob={"claimed_type": "niu_9"}),
        a_round(bob={"claimed_type": "no_niu"}),
        "claimed_type",
    ),
    "cards": (UNPAID, a_round(bob={"cards": "4S 5S 8S 9C QH"}), "cards"),
    "a bet": (UNPAID, a_round(bob={"bet": 20}), "bet"),
    "a player": (UNPAID, a_round(bob={"player": "eve"}), "player"),
    "a balance": (UNPAID, a_round(bob={"balance": 5}), "balance"),
    "the rules": (UNPAID, a_round(rules={"tolerance": 50}), "rules"),
    "the bid": (UNPAID, a_round(bid=2), "bid"),
    "the time": (UNPAID, a_round(played_at="2026-03-02T20:15:00+08:00"), "played_at"),
    "a tax that explains a short payout": (
        a_round(alice={"paid": 9}, bob={"paid": None}),
        a_round(alice={"paid": 9, "tax": 1}),
        "tax",
    ),
    "a hand in a whole round": (UNPAID, with_third(UNPAID), "hands_dealt"),
    "a whole round made partial": (UNPAID, a_round(partial=True, bid=1, hands_dealt=3), "partial"),
    "a bet in a shared round": (shared([{"seat": 2, "bet": 40}]), a_shared_round(), "bets"),
    "a bettor left out": (shared(None), a_shared_round(bettors=a_shared_round()["bettors"][:2]), "bettors"),
    "a hand that explains the banker's loss": (
        a_round(partial=True, bid=1, alice={"paid": -20}, bob={"bet": None}),
        with_third(a_round(alice={"paid": -20})),
        "reduce a finding",
    ),
}


@pytest.mark.parametrize(("held", "sent", "words"), CHANGES.values(), ids=CHANGES)
def test_nothing_may_be_changed_and_no_finding_may_shrink(source, held, sent, words):
    old = record(source, held)
    [refused] = complete(source, sent)
    assert refused.code == "conflict"
    assert words in str(refused.detail)
    assert load_rounds([old.id]) == [old]


@pytest.mark.parametrize("case", ["correction", "dispute"])
def test_a_round_that_is_a_case_cannot_be_completed(source, case):
    old = record(source, UNPAID)
    if case == "dispute":
        open_dispute(round_id=old.id, player="bob", message="I won.", actor=OPERATOR)
    else:
        post(source, old.id, "void")
    assert "only an auditor" in str(complete(source, a_round())[0].detail)


def test_it_keeps_its_rules_and_names_whatever_is_sent_or_set_since(source):
    old = record(source, a_round(rules={"tolerance": 1}, bob={"paid": None, "display_name": "Bo"}))
    [result] = complete(source, a_round(bob={"display_name": "Eve"}))
    assert (result.record.rules, result.record.hands[1].name) == (old.rules, "Bo")
