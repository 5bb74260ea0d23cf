"""Checks whether someone may act in a case. Previews ask without the lock, and services with it."""

from collections.abc import Mapping
from typing import NamedTuple

from rounds.actor import Actor, Forbidden, require
from rounds.cases.case import Case
from rounds.core.corrections import check_not_withdrawn, entries_for, passes_limit
from rounds.core.record import Status
from rounds.core.settlements import SettlementKind
from rounds.models import Dispute, Proposal
from rounds.models.disputes import Stage
from rules import RulesError
from rules.engine.messages import Message


class Plan(NamedTuple):
    """A correction that may be posted, or proposed."""

    kind: SettlementKind
    entries: dict[int, int]
    needs_approval: bool


class Lapsed(RulesError):
    def __init__(self) -> None:
        message = Message("Something happened to this round after you opened it. Look at it again.")
        super().__init__("conflict", message)


def check_basis(case: Case, basis: int | None) -> None:
    """`basis` is the `Case.basis` that the actor saw, or None where they decide without looking."""
    if basis not in (None, case.basis):
        raise Lapsed


def plan_correction(
    case: Case,
    kind: SettlementKind,
    actor: Actor,
    amounts: Mapping[int, int] | None = None,
    only: int | None = None,
) -> Plan:
    entries = entries_for(case.record, kind, amounts, only)
    by_operator = kind is SettlementKind.WITHDRAW and not case.needs_auditor
    if by_operator and not actor.is_operator:
        raise Forbidden(Message("Only an operator withdraws a round that has no correction or dispute."))
    if kind is SettlementKind.WITHDRAW and not by_operator and not actor.is_auditor:
        raise Forbidden(Message("This round has a correction or a dispute, so an auditor must withdraw it."))
    require(by_operator or actor.is_auditor)
    check_impartial(case, actor)
    check_nothing_waits(case)
    needs_approval = not by_operator and passes_limit(case.record, entries, case.source.approval_limit)
    return Plan(kind, entries, needs_approval)


def check_acceptance(case: Case, actor: Actor) -> None:
    check_auditor(case, actor)
    check_nothing_waits(case)
    if case.record.status is not Status.FLAGGED:
        raise RulesError("conflict", Message("This round has no findings left to accept."))


def check_approval(case: Case, actor: Actor) -> Proposal:
    proposal = check_decline(case, actor)
    if actor.user is None or actor.user.pk == proposal.author_id:
        raise Forbidden(Message("You proposed this correction, so another auditor must approve it."))
    return proposal


def check_decline(case: Case, actor: Actor) -> Proposal:
    """Return the waiting proposal. Its author may decline it too, which takes it back."""
    check_auditor(case, actor)
    if case.waiting is None:
        raise RulesError("conflict", Message("No correction of this round is awaiting approval."))
    return case.waiting


def check_decision(case: Case, dispute: Dispute, actor: Actor) -> None:
    check_auditor(case, actor)
    if dispute.stage is not Stage.OPEN:
        raise RulesError("conflict", Message("This dispute is not open."))


def check_upholding(case: Case, dispute: Dispute, actor: Actor, correction_id: int | None) -> None:
    """Upholding posts nothing, so it needs an earlier correction, or a finding about the player."""
    check_decision(case, dispute, actor)
    if not (case.record.corrections or case.stake_of(dispute).has_finding):
        message = Message(
            "Nothing was found or corrected for this player. To uphold the dispute, adjust the round."
        )
        raise RulesError("conflict", message)
    if correction_id not in [None, *(correction.id for correction in case.record.corrections)]:
        raise RulesError("bad_value", Message("Choose one of this round's corrections."), "correction")


def check_marking(case: Case, actor: Actor) -> None:
    require(actor.is_staff or actor.has_write_key)
    if actor.sat_in(case.record):
        raise Forbidden(Message("You played in this round, so someone else must mark its corrections."))


def check_reopening(case: Case, dispute: Dispute, actor: Actor) -> None:
    require(actor.is_staff)
    check_impartial(case, actor)
    check_not_withdrawn(case.record)
    if not dispute.stage.is_outcome:
        raise RulesError("conflict", Message("This dispute has not been decided yet."))


def check_auditor(case: Case, actor: Actor) -> None:
    require(actor.is_auditor)
    check_impartial(case, actor)


def check_impartial(case: Case, actor: Actor) -> None:
    if actor.sat_in(case.record):
        raise Forbidden(Message("You played in this round, so someone else must decide it."))


def check_nothing_waits(case: Case) -> None:
    """Refuse while a proposal waits, so that its entries still fit the nets when it is approved."""
    if case.waiting:
        message = Message("A correction of this round is awaiting approval. Approve or decline it first.")
        raise RulesError("conflict", message)
