import pytest

from rounds.actor import Actor, Forbidden
from rounds.cases import services
from rounds.models import Dispute, DisputeState, LogEntry
from rounds.tests.cases.steps import basis, correct, dispute, set_limit
from rounds.tests.support import OPERATOR, a_mispaid_round, record
from rules import RulesError


def step(action, opened, actor, **more):
    return services.decide(
        action,
        round_id=opened.round_id,
        dispute_id=opened.pk,
        reason="Checked.",
        basis=basis(opened.round_id),
        actor=actor,
        **more,
    )


def stage(opened):
    stored = DisputeState.objects.get(pk=opened.pk).stage
    assert stored == Dispute.objects.get(pk=opened.pk).stage
    return stored


def test_every_step_is_kept_and_logged(mispaid, ann, ben):
    set_limit(5)
    opened = dispute(mispaid)
    step("reject", opened, ann)
    step("reopen", opened, OPERATOR)
    correct(mispaid, ann, "void", dispute_id=opened.pk)
    assert stage(opened) == "awaiting_approval"
    services.decide("decline", round_id=mispaid, reason="Resettle it.", basis=basis(mispaid), actor=ben)
    assert stage(opened) == "open"
    correct(mispaid, ann, dispute_id=opened.pk)
    correction = services.decide("approve", round_id=mispaid, basis=basis(mispaid), actor=ben)

    assert (stage(opened), opened.outcome.correction) == ("upheld", correction)
    assert [(each.state, each.by, each.reason) for each in opened.steps] == [
        ("rejected", "user:ann", "Checked."),
        ("open", "command:test", "Checked."),
        ("awaiting_approval", "user:ann", "Paid twice."),
        ("open", "user:ben", "Resettle it."),
        ("awaiting_approval", "user:ann", "Paid twice."),
        ("upheld", "user:ben", "Paid twice."),
    ]
    assert LogEntry.objects.filter(kind="decision").count() == 6


def test_a_player_disputes_a_round_once(mispaid, ann):
    step("reject", dispute(mispaid), ann)
    with pytest.raises(RulesError, match="already disputed"):
        dispute(mispaid)


def test_a_second_dispute_is_upheld_by_the_correction_already_made(source, mispaid, ann):
    first, second = dispute(mispaid), dispute(mispaid, "alice")
    correction = correct(mispaid, ann, dispute_id=first.pk)
    assert (stage(first), stage(second)) == ("upheld", "open")
    elsewhere = correct(record(source, a_mispaid_round("R2")).id, ann)
    with pytest.raises(RulesError, match="this round's corrections"):
        step("uphold", second, ann, correction_id=elsewhere.pk)
    step("uphold", second, ann, correction_id=correction.pk)
    assert stage(second) == "upheld"


def test_a_decided_dispute_is_not_decided_again(mispaid, ann):
    opened = dispute(mispaid)
    with pytest.raises(RulesError, match="not been decided"):
        step("reopen", opened, ann)
    step("reject", opened, ann)
    with pytest.raises(RulesError, match="not open"):
        correct(mispaid, ann, dispute_id=opened.pk)


def test_withdrawing_closes_what_is_still_open_for_good(mispaid, ann):
    rejected, waiting = dispute(mispaid), dispute(mispaid, "alice")
    step("reject", rejected, ann)
    correct(mispaid, ann, "withdraw")
    assert (stage(rejected), stage(waiting)) == ("rejected", "closed")
    with pytest.raises(RulesError, match="withdrawn"):
        step("reopen", waiting, ann)


def test_only_an_auditor_who_did_not_play_decides(mispaid, make_user):
    opened = dispute(mispaid)
    for actor in (OPERATOR, Actor.of_user(make_user("al", "Auditors", players=["alice"]))):
        with pytest.raises(Forbidden):
            step("reject", opened, actor)
