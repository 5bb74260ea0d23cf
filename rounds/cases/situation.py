"""What a decision means for the player who disputed the round: the words to suggest, and what to warn of."""

from collections.abc import Mapping
from typing import NamedTuple

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.cases.case import Case
from rounds.cases.checks import Plan
from rounds.core.record import SeatRecord
from rounds.core.settlements import SettlementKind, award_in
from rounds.history.replay import replay_of
from rounds.models import Dispute
from rounds.web.wording import author, describe_finding
from rules import RulesError
from rules.engine.messages import Message
from rules.templatetags.points import points, signed_points


class Situation(NamedTuple):
    """Who is deciding which case, and what they have chosen in it."""

    case: Case
    actor: Actor
    shown_dispute: Dispute | None = None
    # An adjustment's hundredths by seat.
    amounts: Mapping[int, int] | None = None
    # The earlier correction that answers the dispute.
    correction_id: int | None = None
    # The bettor who was looked up by name.
    bettor: str = ""

    @property
    def dispute(self) -> Dispute:
        """The dispute, for an action that is not open without one."""
        if self.shown_dispute is None:
            raise RulesError("conflict", Message("That step is not open in this case."))
        return self.shown_dispute

    @property
    def stake(self) -> SeatRecord:
        """The stake of the player who disputes the round."""
        return self.case.stake_of(self.dispute)

    @property
    def lone_bettor(self) -> SeatRecord:
        """Who may be resettled alone: the bettor looked up, or else the one who disputes the round."""
        record = self.case.record
        name = self.bettor or self.dispute.player.name
        found = [stake for stake in record.bettors if stake.player == name]
        if not found or not any(stake.shortfall for stake in record.stakes if stake is not found[0]):
            raise RulesError("conflict", Message("That step is not open in this case."))
        return found[0]

    @property
    def player_was_wronged(self) -> bool:
        return self.shown_dispute is not None and self.case.wronged(self.shown_dispute)

    @property
    def player_is_short(self) -> bool:
        return self.player_was_wronged and self.stake.shortfall > 0

    def change_for_player(self, plan: Plan | None) -> int:
        return plan.entries.get(self.stake.seat, 0) if plan and self.shown_dispute else 0

    def is_upheld_by(self, plan: Plan) -> bool:
        """Whether a correction gives the player what they asked for."""
        if (change := self.change_for_player(plan)) or plan.kind is SettlementKind.ADJUST:
            return change > 0
        return self.player_was_wronged and not self.player_is_short


def all_findings(situation: Situation) -> list[str]:
    """The findings, for a reason that everyone in the round may read. So it names no bettor."""
    record = situation.case.record
    return [] if record.stakes_are_private else [describe_finding(finding) for finding in record.findings]


def findings_of(stake: SeatRecord, situation: Situation) -> list[str]:
    findings = situation.case.record.findings
    return [describe_finding(finding) for finding in findings if finding.hand.seat == stake.seat]


def why_upheld(situation: Situation) -> list[str]:
    record = situation.case.record
    if record.corrections and not record.stakes_are_private:
        return [record.corrections[-1].reason]
    paid_rightly = not record.corrections and not situation.stake.wrong_payout
    return [
        *findings_of(situation.stake, situation),
        *([_("The payout was right, so no net changes.")] if paid_rightly else []),
    ]


def why_rejected(situation: Situation) -> list[str]:
    """How the player's result came about. Without their findings, it might belie what they were paid."""
    stake, record = situation.stake, situation.case.record
    # The player reads this, so it is told from their view of the round.
    seen = Actor.of_player(situation.dispute.player).view_of(record) or record
    return [*replay_of(seen).story_of_seat(stake.seat), *findings_of(stake, situation)]


def warn_if_short(situation: Situation, _plan: Plan | None) -> list[str]:
    if not situation.player_is_short:
        return []
    warning = _("%(player)s is still underpaid by %(amount)s, and this step gives them nothing.")
    return [warning % {"player": situation.stake.player, "amount": points(situation.stake.shortfall)}]


def warn_of_correction(situation: Situation, plan: Plan | None) -> list[str]:
    if plan is None:
        return []
    warnings = []
    if (change := situation.change_for_player(plan)) < 0 and not situation.dispute.outcome:
        taken = _("This takes %(amount)s from %(player)s, who disputed the round. Say why in your answer.")
        warnings.append(taken % {"player": situation.stake.player, "amount": points(-change)})
    if plan.kind is SettlementKind.ADJUST:
        award = _(
            "No rule calls for %(amount)s of this for %(player)s. "
            "That is an award, which resettling and judging again keep."
        )
        warnings += [
            award % {"player": stake.player or stake.seat, "amount": signed_points(amount)}
            for stake in situation.case.record.stakes
            if (amount := award_in(plan.kind, plan.entries.get(stake.seat, 0), stake))
        ]
    if note := declined_before(situation.case, plan.kind, plan.entries):
        warnings.append(note)
    return warnings


def declined_before(case: Case, kind: str, entries: dict[int, int]) -> str:
    decline = case.earlier_decline(kind, entries)
    if decline is None:
        return ""
    return _("Declined before by %(who)s: %(reason)s") % {"who": author(decline.by), "reason": decline.reason}
