"""Replacing a round, and keeping what the game has applied counted."""

from unittest.mock import patch

import pytest

from rounds.cases.services import mark_applied, open_dispute
from rounds.ledger import replace as replacing
from rounds.ledger.load import load_rounds
from rounds.ledger.safeguards import set_approval_limit
from rounds.models import Discrepancy, LimitChange, LogEntry, OwedCorrection, Round, Source, TableTotal
from rounds.proofs.receipts import verify_receipt
from rounds.receipts.queries import check_receipt, receipt_for
from rounds.tests.proofs.support import deal, key_of, post, problem_codes, replace
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record
from rules import RulesError


def repaid(source):
    """A mispaid round that has been resettled, and whose correction the game has applied."""
    stored = post(source, record(source, a_mispaid_round()).id, "resettle")
    mark_applied(correction_id=stored.corrections[0].id, actor=OPERATOR)
    return stored


def nets(stored):
    return {stake.player: stake.net for stake in load_rounds([stored.id])[0].stakes}


def test_each_points_at_the_other_and_the_old_receipt_holds(source):
    old = record(source, a_mispaid_round())
    receipt = receipt_for(OPERATOR, old.id)
    new = replace(source, a_round())
    before, after = load_rounds([old.id, new.id])
    assert (before.status, before.replaced_by, after.status, after.replaces) == (
        "withdrawn",
        new.id,
        "ok",
        old.id,
    )
    assert after == new
    assert list(TableTotal.objects.values_list("rounds", "flagged")) == [(1, 0)]
    assert check_receipt(receipt, None).still_in_log
    assert problem_codes(source) == []


def test_a_failure_leaves_the_old_round_standing(source, monkeypatch):
    old = record(source)
    monkeypatch.setattr(replacing, "carry_into", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        replace(source, a_mispaid_round())
    assert (load_rounds([old.id]), LogEntry.objects.count()) == ([old], 1)


def withdraw_and_record(source, data):
    post(source, Round.objects.latest("pk").pk, "withdraw")
    return record(source, data)


@pytest.mark.parametrize("again", [replace, withdraw_and_record])
def test_what_was_applied_is_not_owed_again_however_often_the_round_returns(source, again):
    repaid(source)
    swapped = a_mispaid_round()
    swapped["hands"].reverse()
    for data in (swapped, a_mispaid_round()):
        new = again(source, data)
        assert (new.status, nets(new)) == ("corrected", {"alice": 1000, "bob": -1000})
    assert not OwedCorrection.objects.exists()
    assert set(Discrepancy.objects.values_list("still_owed", "still_overpaid")) == {(0, 0)}
    proven = verify_receipt(receipt_for(OPERATOR, new.id), key_of(source)).record
    assert [hand.net for hand in proven.hands] == [1000, -1000]
    assert problem_codes(source) == []


def test_a_correction_that_was_not_applied_stays_owed_and_counted(source):
    old = post(source, record(source, a_mispaid_round()).id, "resettle")
    assert replace(source, a_mispaid_round()).status == "corrected"
    assert OwedCorrection.objects.get().pk == old.corrections[0].id


def replaced_as_release_1_1_did(source):
    """A resettled round and its successor, to which the unmarked correction was not handed over."""
    old = post(source, record(source, a_mispaid_round()).id, "resettle")
    with patch.object(replacing, "carry_into"):
        return old, replace(source, a_mispaid_round())


def test_a_correction_that_lapsed_under_release_1_1_stays_lapsed(source):
    _old, new = replaced_as_release_1_1_did(source)
    again = post(source, new.id, "resettle").corrections[0]
    assert nets(replace(source, a_mispaid_round()))["bob"] == -1000
    assert OwedCorrection.objects.get().pk == again.id
    assert problem_codes(source) == []


def test_a_repayment_that_the_right_rules_do_not_call_for_is_flagged(source):
    repaid(source)
    new = replace(source, a_mispaid_round(rules={"multipliers": {"niu_1": 2}}))
    assert (new.findings, new.status, new.at_stake) == ([], "flagged", 1000)
    assert Discrepancy.objects.get(player__name="bob").still_overpaid == 1000
    assert post(source, new.id, "resettle").status == "corrected"


@pytest.mark.parametrize(("void", "bobs_net"), [(False, -1000), (True, 0)], ids=["live", "void"])
def test_a_mark_that_comes_after_the_replacement_is_carried_too(source, void, bobs_net):
    old, new = replaced_as_release_1_1_did(source)
    if void:
        post(source, new.id, "void")
    for _twice in range(2):
        mark_applied(correction_id=old.corrections[0].id, actor=OPERATOR)
    assert nets(new)["bob"] == bobs_net
    assert load_rounds([new.id])[0].status == ("void" if void else "corrected")
    assert problem_codes(source) == []


def test_a_late_mark_shows_that_the_successors_own_correction_is_one_too_many(source):
    old, new = replaced_as_release_1_1_did(source)
    post(source, new.id, "resettle")
    mark_applied(correction_id=old.corrections[0].id, actor=OPERATOR)
    assert Discrepancy.objects.get(player__name="bob").still_overpaid == 1000
    assert problem_codes(source) == []


def test_an_undecided_dispute_follows_its_round(source):
    old = record(source, a_mispaid_round())
    dispute = open_dispute(round_id=old.id, player="bob", message="I lost 10.", actor=OPERATOR)
    replace(source, a_mispaid_round(table="T2"))
    new = replace(source, a_round())
    moved = replacing.latest_dispute(dispute)
    assert (dispute.stage, moved.stage, moved.round_id, moved.message) == (
        "closed",
        "open",
        new.id,
        "I lost 10.",
    )
    assert replacing.latest_round_id(old.id) == new.id
    assert problem_codes(source) == []


def test_a_dealt_round_cannot_be_replaced(source):
    with pytest.raises(RulesError, match="dealt here"):
        replace(source, a_round(deal(source).ref))


@pytest.mark.parametrize(
    ("amounts", "status"),
    [
        ({2: 700}, "flagged"),
        ({2: 1000}, "corrected"),
        ({1: -700, 2: 1000}, "flagged"),
        ({2: 1500}, "corrected"),
    ],
)
def test_an_adjustment_that_mends_only_part_of_the_error_leaves_the_round_flagged(source, amounts, status):
    adjusted = post(source, record(source, a_mispaid_round()).id, "adjust", amounts=amounts)
    assert (
        adjusted.status
        == verify_receipt(receipt_for(OPERATOR, adjusted.id), key_of(source)).record.status
        == status
    )
    assert problem_codes(source) == []


def test_each_change_of_the_approval_limit_is_logged(source):
    for limit in (5000, 5000, None):
        set_approval_limit(source=source, limit=limit, actor=OPERATOR)
        assert Source.objects.get().approval_limit == limit
    changes = LimitChange.objects.order_by("pk").values_list("old_limit", "new_limit")
    assert list(changes) == [(None, 5000), (5000, None)]
    assert problem_codes(source) == []
