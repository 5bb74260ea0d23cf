"""Putting a round right, by adding. Each `basis` is the `Case.basis` that the actor saw."""

from collections.abc import Mapping, Sequence
from typing import Any

from rounds.models import Acceptance, AppliedMark, Correction, Decline, Proposal
from rounds.models.disputes import Stage
from rounds.queries.cases import Case
from rounds.queries.corrections import get_correction
from rounds.queries.scope import Scope
from rounds.records.settlements import SettlementKind
from rounds.services import checks
from rounds.services.cases import open_case, read_reason
from rounds.services.checks import Plan
from rounds.services.disputes import add_step
from rounds.services.errors import require
from rounds.services.log import Log
from rules import RulesError
from rules.engine.messages import Message


def correct_round(
    *,
    round_id: int,
    kind: str,
    reason: str,
    basis: int,
    actor: Scope,
    amounts: Mapping[int, int] | None = None,
    dispute_id: int | None = None,
) -> Correction | Proposal:
    """Post a correction, or propose it where it passes the source's limit.

    `amounts` are an adjustment's hundredths by seat. `dispute_id` is the dispute that it upholds.
    """
    require(actor.is_staff)
    reason = read_reason(reason)
    with open_case(round_id, actor, basis) as (log, case):
        plan = checks.plan_correction(case, SettlementKind(kind), actor, amounts)
        if dispute_id is not None:
            checks.check_decision(case, case.dispute(dispute_id), actor)
        return post_plans(log, [plan], reason, actor, dispute_id)[0]


def post_plans(
    log: Log, plans: Sequence[Plan], reason: str, actor: Scope, dispute_id: int | None = None
) -> list[Correction | Proposal]:
    """Inside `open_cases`, with plans made there."""

    def fields(plan: Plan) -> dict[str, Any]:
        return {
            "round_id": plan.case.record.id,
            "kind": plan.kind.value,
            "entries": [list(entry) for entry in plan.entries.items()],
            "reason": reason,
            "basis": plan.case.basis,
        }

    at_once = [plan for plan in plans if not plan.needs_approval]
    corrections = log.add_all([Correction(**fields(plan)) for plan in at_once])
    for plan, correction in zip(at_once, corrections, strict=True):
        _end_disputes(log, plan.case, correction, dispute_id)
    proposals = log.add_all(
        [
            Proposal(**fields(plan), author=actor.user, dispute_id=dispute_id)
            for plan in plans
            if plan.needs_approval
        ]
    )
    for proposal in proposals:
        if dispute_id is not None:
            add_step(log, proposal.round_id, dispute_id, Stage.AWAITING_APPROVAL, reason)
    return [*corrections, *proposals]


def approve_proposal(*, round_id: int, basis: int, actor: Scope) -> Correction:
    """Post the round's waiting proposal, exactly as it was proposed."""
    require(actor.is_auditor)
    with open_case(round_id, actor, basis) as (log, case):
        proposal = checks.check_approval(case, actor)
        correction = log.add(
            Correction(
                round_id=round_id,
                kind=proposal.kind,
                entries=proposal.entries,
                reason=proposal.reason,
                basis=basis,
                proposal=proposal,
            )
        )
        _end_disputes(log, case, correction, proposal.dispute_id)
    return correction


def decline_proposal(*, round_id: int, reason: str, basis: int, actor: Scope) -> Decline:
    """Turn the round's waiting proposal down. Its dispute is open again."""
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(round_id, actor, basis) as (log, case):
        proposal = checks.check_decline(case, actor)
        decline = log.add(Decline(round_id=round_id, proposal=proposal, reason=reason))
        if proposal.dispute_id is not None:
            add_step(log, round_id, proposal.dispute_id, Stage.OPEN, reason)
    return decline


def accept_findings(*, round_id: int, reason: str, basis: int, actor: Scope) -> Acceptance:
    require(actor.is_auditor)
    reason = read_reason(reason)
    with open_case(round_id, actor, basis) as (log, case):
        checks.check_acceptance(case, actor)
        return log.add(Acceptance(round_id=round_id, reason=reason))


def mark_applied(*, correction_id: int, actor: Scope) -> AppliedMark:
    """Say that the game has paid a correction out. Saying it again changes nothing."""
    correction = get_correction(actor, correction_id)
    require(actor.is_staff or actor.has_write_key)
    with open_case(correction.round_id, actor, None) as (log, case):
        if mark := AppliedMark.objects.filter(correction=correction).first():
            return mark
        # Also after a withdrawal: the game may have paid before it heard of that.
        if not any(each.owed for each in case.record.corrections if each.id == correction_id):
            raise RulesError("conflict", Message("This correction leaves the game nothing to apply."))
        return log.add(AppliedMark(round_id=correction.round_id, correction=correction))


def _end_disputes(log: Log, case: Case, correction: Correction, upheld_id: int | None) -> None:
    if correction.kind == SettlementKind.WITHDRAW:
        ended, stage = [each.pk for each in case.disputes if not each.stage.is_outcome], Stage.CLOSED
    else:
        ended, stage = [] if upheld_id is None else [upheld_id], Stage.UPHELD
    for dispute_id in ended:
        add_step(log, correction.round_id, dispute_id, stage, correction.reason, correction.pk)
