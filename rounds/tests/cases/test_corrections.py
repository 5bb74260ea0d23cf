import pytest
from django.db import connection

from rounds.actor import Actor, Forbidden
from rounds.cases import services
from rounds.cases.case import Lapsed
from rounds.cases.services import decide, decide_rounds, mark_applied
from rounds.ledger.derived import rounds_with_right_casework
from rounds.ledger.rows import RoundDamaged
from rounds.models import AppliedMark, Correction, Hand, OwedCorrection, Proposal, RoundState, WaitingProposal
from rounds.models.guards import drop_guards
from rounds.tests.cases.steps import basis, case_of, correct, dispute, nets, set_limit
from rounds.tests.support import OPERATOR, a_mispaid_round, a_round, record
from rules import RulesError


def approve(round_id, actor):
    return services.decide("approve", round_id=round_id, basis=basis(round_id), actor=actor)


def accept(round_id, actor):
    return services.decide(
        "accept", round_id=round_id, reason="Agreed at the table.", basis=basis(round_id), actor=actor
    )


@pytest.mark.parametrize(
    ("kind", "amounts", "after", "house", "status"),
    [
        ("resettle", None, {"alice": 10, "bob": -10}, 0, "corrected"),
        ("top_up", None, {"alice": 20, "bob": -10}, -1000, "corrected"),
        ("adjust", {2: 250}, {"alice": 20, "bob": -17.5}, -250, "flagged"),
        ("void", None, {"alice": 0, "bob": 0}, 0, "void"),
    ],
)
def test_each_kind_brings_the_nets_where_it_says(mispaid, ann, kind, amounts, after, house, status):
    correct(mispaid, ann, kind, amounts=amounts)
    original, correction = case_of(mispaid).record.settlements
    assert nets(mispaid) == after
    assert (correction.house, correction.by, correction.owed) == (house, "user:ann", True)
    assert original.entries == {1: 2000, 2: -2000}
    assert RoundState.objects.get().status == status


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"kind": "resettle"}, "nothing to resettle"),
        ({"kind": "top_up"}, "nothing to top up"),
        ({"kind": "adjust", "amounts": {1: 0}}, "at least one player"),
        ({"kind": "adjust", "amounts": {3: 100}}, "seat 3"),
        ({"kind": "adjust", "amounts": {1: 10**12}}, "past the limit"),
        ({"kind": "void", "reason": "  "}, "Give a reason"),
        ({"kind": "void", "reason": "a\0"}, "NUL"),
        ({"kind": "void", "reason": "a" * 2001}, "2000 characters"),
    ],
)
def test_a_correction_that_makes_no_sense_is_refused(source, ann, options, says):
    with pytest.raises(RulesError, match=says):
        correct(record(source).id, ann, **options)
    assert not Correction.objects.exists()


def test_only_a_withdrawal_follows_a_void_and_nothing_follows_that(mispaid, ann):
    correct(mispaid, ann, "void")
    with pytest.raises(RulesError, match="only be withdrawn"):
        correct(mispaid, ann)
    with pytest.raises(RulesError, match="no findings left"):
        accept(mispaid, ann)
    correct(mispaid, ann, "withdraw")
    with pytest.raises(RulesError, match="has been withdrawn"):
        correct(mispaid, ann, "withdraw")
    assert not OwedCorrection.objects.exists()


def test_the_later_of_accepting_and_correcting_is_the_status(mispaid, ann):
    accept(mispaid, ann)
    assert RoundState.objects.get().status == "accepted"
    correct(mispaid, ann, "top_up")
    assert RoundState.objects.get().status == "corrected"
    correct(mispaid, ann, "adjust", amounts={1: -100})
    assert RoundState.objects.get().status == "flagged"
    accept(mispaid, ann)
    assert RoundState.objects.get().status == "accepted"


def test_a_correction_lapses_on_any_newer_entry(mispaid, ann):
    seen = basis(mispaid)
    dispute(mispaid)
    with pytest.raises(Lapsed):
        decide("void", round_id=mispaid, reason="Misdeal.", basis=seen, actor=ann)


def test_a_round_whose_rows_were_changed_is_not_corrected(mispaid, ann):
    connection.check_constraints()
    drop_guards(connection)
    Hand.objects.filter(seat=2).update(due=99_900)
    with pytest.raises(RoundDamaged):
        correct(mispaid, ann)


def test_small_corrections_add_up_to_the_limit(mispaid, ann):
    set_limit(10)
    assert isinstance(correct(mispaid, ann, "adjust", amounts={2: 600}), Correction)
    assert isinstance(correct(mispaid, ann, "adjust", amounts={2: 400}), Correction)
    assert isinstance(correct(mispaid, ann, "adjust", amounts={2: 1}), Proposal)


def test_taking_points_for_the_house_counts_towards_the_limit(mispaid, ann):
    set_limit(10)
    assert isinstance(correct(mispaid, ann, "adjust", amounts={1: -1001}), Proposal)


def test_a_proposal_changes_nothing_until_another_auditor_approves(mispaid, ann, ben):
    set_limit(5)
    correct(mispaid, ann)
    assert nets(mispaid)["bob"] == -20
    with pytest.raises(Forbidden, match="another auditor"):
        approve(mispaid, ann)
    with pytest.raises(RulesError, match="awaiting approval"):
        correct(mispaid, ben, "adjust", amounts={2: 1})
    approve(mispaid, ben)
    (posted,) = case_of(mispaid).record.corrections
    assert (posted.proposed_by, posted.by, nets(mispaid)["bob"]) == ("user:ann", "user:ben", -10)
    assert not WaitingProposal.objects.exists()


def test_a_declined_proposal_cannot_be_approved(mispaid, ann, ben):
    set_limit(5)
    correct(mispaid, ann)
    services.decide("decline", round_id=mispaid, reason="My mistake.", basis=basis(mispaid), actor=ann)
    with pytest.raises(RulesError, match="No correction"):
        approve(mispaid, ben)


def test_nobody_decides_a_round_they_played_in(mispaid, ann, make_user):
    bob = Actor.of_user(make_user("bo", "Auditors", "Operators", players=["bob"]))
    for step in (
        lambda: correct(mispaid, bob),
        lambda: correct(mispaid, bob, "withdraw"),
        lambda: accept(mispaid, bob),
    ):
        with pytest.raises(Forbidden, match="You played"):
            step()
    set_limit(0)
    correct(mispaid, ann)
    with pytest.raises(Forbidden, match="You played"):
        approve(mispaid, bob)


def test_an_operator_does_not_correct(mispaid):
    with pytest.raises(Forbidden):
        correct(mispaid, OPERATOR)


def test_a_correction_is_owed_until_marked_once(mispaid, ann):
    correction = correct(mispaid, ann)
    assert OwedCorrection.objects.get().correction == correction
    for actor in (OPERATOR, ann):
        mark_applied(correction_id=correction.pk, actor=actor)
    assert AppliedMark.objects.count() == 1
    assert not OwedCorrection.objects.exists()


def test_many_at_once_leaves_out_what_does_not_fit(source, ann):
    set_limit(10)
    large = a_round("large", alice={"paid": 90}, bob={"paid": -90})
    rounds = (a_mispaid_round("small"), large, a_round("fine"), a_mispaid_round("changed"))
    bases = {each.id: each.log_index for each in (record(source, data) for data in rounds)}
    dispute(max(bases))
    tally = decide_rounds(bases=bases, action="resettle", reason="Paid twice.", actor=ann)
    assert (tally.done, tally.proposed, [each.ref for each in tally.skipped]) == (1, 1, ["fine", "changed"])


def test_a_queue_that_belies_the_facts_is_noticed(mispaid, ann):
    correct(mispaid, ann)
    assert rounds_with_right_casework([mispaid]) == {mispaid}
    OwedCorrection.objects.all().delete()
    assert rounds_with_right_casework([mispaid]) == set()
