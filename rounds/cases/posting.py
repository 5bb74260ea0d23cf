"""Writes the facts of each kind of decision. Call these inside `open_cases`, with what was checked there."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from rounds.cases.checks import check_decision
from rounds.cases.situation import Situation
from rounds.cases.successors import new_proposal, successor_in
from rounds.core.settlements import SettlementKind
from rounds.ledger.corrections import new_correction
from rounds.ledger.log import Log
from rounds.ledger.replace import close_disputes, replace_rounds
from rounds.models import Acceptance, Correction, Decline, Fact, Proposal
from rounds.models.corrections import REPLACE
from rounds.models.disputes import Stage

# The situations that passed an action's check, each with what the check returned.
Checked = Sequence[tuple[Situation, Any]]


def post_corrections(log: Log, checked: Checked, reason: str) -> Sequence[Fact]:
    """Post each plan, or propose it where it passes the limit. It upholds its situation's dispute, if any."""
    at_once, proposals = [], []
    for situation, plan in checked:
        case, dispute = situation.case, situation.shown_dispute
        if dispute:
            check_decision(case, dispute, situation.actor)
        if plan.needs_approval:
            proposal = new_proposal(case, plan.kind, plan.entries, reason, situation.actor, dispute=dispute)
            proposals.append(proposal)
        else:
            at_once.append(
                (situation, new_correction(case.record, plan.kind, plan.entries, reason, case.basis))
            )
    for proposal in log.add_all(proposals):
        _add_step(log, proposal, Stage.AWAITING_APPROVAL, reason)
    return [*_post(log, at_once), *proposals]


def post_approvals(log: Log, checked: Checked, _reason: str) -> Sequence[Fact]:
    """Post each waiting proposal exactly as it was proposed."""
    posted = []
    for situation, proposal in checked:
        case, reason = situation.case, proposal.reason
        if proposal.kind == REPLACE:
            replace_rounds(log, [(case.record, successor_in(proposal))], reason, proposal=proposal)
        else:
            made = new_correction(
                case.record, proposal.kind, dict(proposal.entries), reason, case.basis, proposal
            )
            _post(log, [(situation._replace(shown_dispute=proposal.dispute), made)])
        posted.append(Correction.objects.get(proposal=proposal))
    return posted


def post_declines(log: Log, checked: Checked, reason: str) -> Sequence[Fact]:
    declines = [
        Decline(round_id=proposal.round_id, proposal=proposal, reason=reason) for _at, proposal in checked
    ]
    for decline in log.add_all(declines):
        _add_step(log, decline.proposal, Stage.OPEN, reason)
    return declines


def post_acceptances(log: Log, checked: Checked, reason: str) -> Sequence[Fact]:
    return log.add_all(
        [Acceptance(round_id=situation.case.record.id, reason=reason) for situation, _no in checked]
    )


def post_steps(stage: Stage, log: Log, checked: Checked, reason: str) -> Sequence[Fact]:
    return [log.add(at.dispute.step_to(stage, reason, at.correction_id)) for at, _no in checked]


def _add_step(log: Log, proposal: Proposal, stage: Stage, reason: str) -> None:
    if proposal.dispute:
        log.add(proposal.dispute.step_to(stage, reason))


def _post(log: Log, posted: Sequence[tuple[Situation, Correction]]) -> Sequence[Correction]:
    """Log the corrections, and end the disputes that they answer."""
    corrections = log.add_all([correction for _situation, correction in posted])
    close_disputes(log, [made for made in corrections if made.kind == SettlementKind.WITHDRAW])
    for situation, made in posted:
        if situation.shown_dispute and made.kind != SettlementKind.WITHDRAW:
            # The reason for correcting other bettors may name them, which the one who disputed must not read.
            others = dict(made.entries).keys() - {situation.stake.seat}
            is_private = others and situation.case.record.stakes_are_private
            reason = _("The round has been corrected.") if is_private else made.reason
            log.add(situation.dispute.step_to(Stage.UPHELD, reason, made.pk))
    return corrections
