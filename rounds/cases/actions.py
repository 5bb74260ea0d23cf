"""What staff can do in a case: a class for each action, with its check, its words and what it logs.

The case screen, its forms and the bulk actions are all built from `ACTIONS`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds import models
from rounds.actor import Actor, Forbidden, require
from rounds.cases.case import Case
from rounds.cases.replacing import waiting_replacement
from rounds.core.corrections import check_not_withdrawn, entries_for, passes_limit
from rounds.core.record import SeatRecord, Status
from rounds.core.settlements import SettlementKind, award_in
from rounds.history.replay import replay_of
from rounds.ledger.carry import new_correction
from rounds.ledger.log import Log
from rounds.ledger.replace import close_disputes, replace_rounds
from rounds.models import Acceptance, Correction, Dispute, Fact, Proposal
from rounds.models.corrections import REPLACE
from rounds.models.disputes import Stage
from rounds.web.wording import describe_finding
from rules import RulesError
from rules.engine.messages import Message, join_sentences
from rules.engine.values import LONGEST_MESSAGE
from rules.templatetags.points import points, signed_points

NOT_OPEN = Message("That step is not open in this case.")


@dataclass
class Action:
    """Making one raises a RulesError that says why it is not open now.

    Previews make it without the source's lock, and services make it again with the lock.
    """

    case: Case
    actor: Actor
    # The dispute to decide, or for a correction to uphold.
    dispute: Dispute | None = None
    # An adjustment's hundredths by seat.
    amounts: Mapping[int, int] | None = None
    # The earlier correction that answers the dispute.
    correction_id: int | None = None
    # The bettor who was looked up by name.
    bettor: str = ""

    name: ClassVar[str]
    title: ClassVar[StrOrPromise]
    about: ClassVar[StrOrPromise]
    # What to say afterwards, with the round's `%(ref)s`.
    done: ClassVar[StrOrPromise]
    # The end of the suggested reason, and all of it where many rounds are decided at once.
    conclusion: ClassVar[StrOrPromise] = ""
    takes_reason = True
    # Whether players can read the reason. Otherwise it is for staff and the game.
    reason_is_public = True
    # Whether an operator who is not an auditor may try it. The check has the last word.
    open_to_operators = False
    # Whether it leaves this auditor nothing more to do for the dispute.
    ends_dispute = False
    dangerous = False

    def __post_init__(self) -> None:
        self.record = self.case.record
        self.check()

    def check(self) -> None:
        require(self.actor.is_auditor or (self.open_to_operators and self.actor.is_staff))
        self.case.check_impartial(self.actor)

    def fact(self, reason: str) -> Fact:
        """What it logs, not yet saved."""
        raise NotImplementedError

    @classmethod
    def post(cls, log: Log, actions: Sequence[Self], reason: str) -> Sequence[Fact]:
        """Call it inside `open_cases`. Facts of a kind are logged together, as an import has thousands."""
        facts = [action.fact(reason) for action in actions]
        for kind in dict.fromkeys(map(type, facts)):
            log.add_all([fact for fact in facts if type(fact) is kind])
        corrections = [fact for fact in facts if isinstance(fact, Correction)]
        close_disputes(log, [made for made in corrections if made.kind == SettlementKind.WITHDRAW])
        for action, fact in zip(actions, facts, strict=True):
            if action.dispute and (step := action.step_after(fact, action.dispute)):
                log.add(step)
        return facts

    def step_after(self, fact: Fact, dispute: Dispute) -> Fact | None:
        """What the logged fact means for the dispute. A withdrawal has closed it already."""
        if isinstance(fact, Proposal):
            return dispute.step_to(Stage.AWAITING_APPROVAL, fact.reason)
        if isinstance(fact, models.Decline):
            return dispute.step_to(Stage.OPEN, fact.reason)
        if not isinstance(fact, Correction) or fact.kind == SettlementKind.WITHDRAW:
            return None
        # The reason for correcting other bettors may name them, which the one who disputed must not read.
        others = dict(fact.entries).keys() - {self.case.stake_of(dispute).seat}
        is_private = self.record.stakes_are_private and others
        reason = gettext("The round has been corrected.") if is_private else fact.reason
        return dispute.step_to(Stage.UPHELD, reason, fact.pk)

    def explain(self) -> list[str]:
        """The start of the suggested reason."""
        return self.findings() if self.reason_is_public else []

    def warnings(self) -> list[str]:
        return []

    def suggested_reason(self) -> str:
        sentences = self.explain()
        while len(reason := join_sentences([*sentences, self.conclusion])) > LONGEST_MESSAGE:
            sentences.pop()
        return reason

    def findings(self, of: SeatRecord | None = None) -> list[str]:
        """One stake's findings, or else those that everyone in the round may read, which name no bettor."""
        if of is None and self.record.stakes_are_private:
            return []
        return [describe_finding(one) for one in self.record.findings if of is None or one.hand is of]

    def open_dispute(self) -> Dispute:
        if self.dispute is None:
            raise RulesError("conflict", NOT_OPEN)
        if self.dispute.stage is not Stage.OPEN:
            raise RulesError("conflict", Message("This dispute is not open."))
        return self.dispute


class Correct(Action):
    """Posts a correction, or proposes it if it passes the source's limit. It upholds the `dispute`."""

    kind: ClassVar[SettlementKind]
    done = _("The correction of round %(ref)s is posted.")

    def check(self) -> None:
        super().check()
        self.entries = self.work_out()
        self.case.check_nothing_waits()
        self.needs_approval = passes_limit(self.record, self.entries, self.case.source.approval_limit)

    def work_out(self) -> dict[int, int]:
        return entries_for(self.record, self.kind)

    def fact(self, reason: str) -> Fact:
        dispute = self.dispute and self.open_dispute()
        if self.needs_approval:
            return self.case.proposal(self.kind, self.entries, reason, self.actor, dispute=dispute)
        return new_correction(self.record, self.kind, self.entries, reason, self.case.basis)

    def warnings(self) -> list[str]:
        warnings = [self.case.declined_before(self.kind, self.entries)]
        if self.dispute and not self.dispute.outcome and (change := self.change_for(self.dispute)) < 0:
            text = _("This takes %(amount)s from %(player)s, who disputed the round. Say why in your answer.")
            warnings.append(text % {"player": self.dispute.player, "amount": points(-change)})
        return list(filter(None, warnings))

    def change_for(self, dispute: Dispute) -> int:
        return self.entries.get(self.case.stake_of(dispute).seat, 0)

    def satisfies(self, dispute: Dispute) -> bool:
        """Whether it gives the player what they asked for."""
        if (change := self.change_for(dispute)) or self.kind is SettlementKind.ADJUST:
            return change > 0
        return self.case.wronged(dispute) and not self.case.still_short(dispute)


class Resettle(Correct):
    name, kind, title = "resettle", SettlementKind.RESETTLE, _("Resettle")
    about = _("Brings every net to its due, and keeps awards. A net whose due is unknown is left alone.")
    conclusion = _("Every net is set to what the rules say.")


class ResettleOne(Correct):
    """For the bettor who was looked up, or else the one who disputes the round."""

    name, kind, title = "resettle_one", SettlementKind.RESETTLE, _("Resettle one bettor")
    about = _("Brings only this bettor's net to its due. The round stays flagged for the others.")
    conclusion = _("The net is set to what the rules say.")

    def work_out(self) -> dict[int, int]:
        self.bettor = self.bettor or (self.dispute.player.name if self.dispute else "")
        seat = self.case.seat_of(self.bettor)
        others_are_off = any(stake.shortfall for stake in self.record.stakes if stake.seat != seat)
        if seat is None or not (self.record.stakes_are_private and others_are_off):
            raise RulesError("conflict", NOT_OPEN)
        return entries_for(self.record, self.kind, only=seat)

    def explain(self) -> list[str]:
        return self.findings(next(stake for stake in self.record.stakes if stake.seat in self.entries))


class TopUp(Correct):
    name, kind, title = "top_up", SettlementKind.TOP_UP, _("Top up")
    about = _("Brings the underpaid up to their due at the house's cost, and takes nothing back.")
    conclusion = _("The house makes up what was underpaid, and takes nothing back.")


class Adjust(Correct):
    name, kind, title = "adjust", SettlementKind.ADJUST, _("Adjust")
    about = _("Gives or takes the amounts you name. The house takes the remainder.")

    def work_out(self) -> dict[int, int]:
        if self.amounts is not None:
            return entries_for(self.record, self.kind, self.amounts)
        # Until there are amounts to check, adjusting is open exactly when voiding is.
        entries_for(self.record, SettlementKind.VOID)
        return {}

    def warnings(self) -> list[str]:
        award = _(
            "No rule calls for %(amount)s of this for %(player)s. "
            "That is an award, which resettling and judging again keep."
        )
        return super().warnings() + [
            award % {"player": stake.player or stake.seat, "amount": signed_points(amount)}
            for stake in self.record.stakes
            if (amount := award_in(self.kind, self.entries.get(stake.seat, 0), stake))
        ]


class Void(Correct):
    name, kind, title = "void", SettlementKind.VOID, pgettext_lazy("action", "Void")
    about = _("Brings every net to zero. After that, a round can only be withdrawn.")
    conclusion = _("The round is void: nobody wins or loses anything.")
    dangerous = True


class Withdraw(Correct):
    name, kind, title = "withdraw", SettlementKind.WITHDRAW, _("Withdraw")
    about = _(
        "For a round recorded by mistake. It leaves lists and reports, stays in the log, and its ref is "
        "free again. This cannot be undone."
    )
    done = _("Round %(ref)s is withdrawn.")
    open_to_operators = ends_dispute = dangerous = True

    def check(self) -> None:
        check_not_withdrawn(self.record)
        if self.case.needs_auditor and not self.actor.is_auditor:
            worked_on = Message("This round has a correction or a dispute, so an auditor must withdraw it.")
            raise Forbidden(worked_on)
        if not (self.case.needs_auditor or self.actor.is_operator):
            raise Forbidden(Message("Only an operator withdraws a round that has no correction or dispute."))
        super().check()
        self.needs_approval &= self.case.needs_auditor

    def explain(self) -> list[str]:
        """The findings of a round that should never have been recorded are beside the point."""
        return []

    warnings = explain


class Accept(Action):
    name, title = "accept", _("Accept")
    about = _("Lets the findings stand and takes the round out of the queue. No net changes.")
    done = _("The findings of round %(ref)s are accepted.")
    conclusion = _("Every net stays as it is.")

    def check(self) -> None:
        super().check()
        self.case.check_nothing_waits()
        if self.record.status is not Status.FLAGGED:
            raise RulesError("conflict", Message("This round has no findings left to accept."))

    def fact(self, reason: str) -> Fact:
        return Acceptance(round_id=self.record.id, reason=reason)


class Review(Action):
    """A second look at the correction that awaits approval."""

    def check(self) -> None:
        super().check()
        if self.case.waiting is None:
            raise RulesError("conflict", Message("No correction of this round is awaiting approval."))
        self.proposal, self.dispute = self.case.waiting, self.case.waiting.dispute


class Approve(Review):
    name, title = "approve", _("Approve")
    about = _("Posts the correction exactly as it was proposed.")
    done = _("The correction of round %(ref)s is approved and posted.")
    takes_reason, ends_dispute = False, True

    def check(self) -> None:
        super().check()
        if self.actor.user is None or self.actor.user.pk == self.proposal.author_id:
            raise Forbidden(Message("You proposed this correction, so another auditor must approve it."))

    def fact(self, reason: str) -> Fact:
        asked, entries = self.proposal, dict(self.proposal.entries)
        return new_correction(self.record, asked.kind, entries, asked.reason, self.case.basis, asked)

    @classmethod
    def post(cls, log: Log, actions: Sequence[Self], reason: str) -> Sequence[Fact]:
        for action in actions:
            if (asked := action.proposal).kind == REPLACE:
                successor = waiting_replacement(action.case, asked).successor
                replace_rounds(log, [(action.record, successor)], asked.reason, proposal=asked)
            else:
                super().post(log, [action], reason)
        return list(Correction.objects.filter(proposal__in=[action.proposal for action in actions]))


class Decline(Review):
    """A proposal's author may decline it too, which takes it back."""

    name, title = "decline", _("Decline")
    about = _("Nothing is posted. A dispute that it would have upheld is open again.")
    done = _("The correction of round %(ref)s is declined.")
    reason_is_public = False

    def fact(self, reason: str) -> Fact:
        return models.Decline(round_id=self.record.id, proposal=self.proposal, reason=reason)


class Answer(Action):
    """Decides an open dispute, and moves no points."""

    stage: ClassVar[Stage]
    ends_dispute = True

    def check(self) -> None:
        super().check()
        self.stake = self.case.stake_of(self.open_dispute())

    def fact(self, reason: str) -> Fact:
        return self.open_dispute().step_to(self.stage, reason, self.correction_id)

    def warnings(self) -> list[str]:
        warning = _("%(player)s is still underpaid by %(amount)s, and this step gives them nothing.")
        values = {"player": self.stake.player, "amount": points(self.stake.shortfall)}
        return [warning % values] if self.case.still_short(self.open_dispute()) else []


class Uphold(Answer):
    name, stage, title = "uphold", Stage.UPHELD, _("Uphold")
    about = _("Tells the player that they were right. It posts nothing new, so no net changes.")
    done = _("The dispute of round %(ref)s is upheld.")

    def check(self) -> None:
        super().check()
        if not (self.record.corrections or self.stake.has_finding):
            nothing = Message(
                "Nothing was found or corrected for this player. To uphold the dispute, adjust the round."
            )
            raise RulesError("conflict", nothing)
        if self.correction_id not in [None, *(made.id for made in self.record.corrections)]:
            raise RulesError("bad_value", Message("Choose one of this round's corrections."), "correction")

    def explain(self) -> list[str]:
        if self.record.corrections and not self.record.stakes_are_private:
            return [self.record.corrections[-1].reason]
        if self.record.corrections or self.stake.wrong_payout:
            return self.findings(self.stake)
        return [*self.findings(self.stake), gettext("The payout was right, so no net changes.")]


class Reject(Answer):
    name, stage, title = "reject", Stage.REJECTED, _("Reject")
    about = _("Tells the player that the round stands, and why.")
    done = _("The dispute of round %(ref)s is rejected.")

    def explain(self) -> list[str]:
        """How the player's result came about. Without their findings, it might belie what they were paid."""
        # The player reads this, so it is told from their view of the round.
        seen = Actor.of_player(self.open_dispute().player).view_of(self.record) or self.record
        return [*replay_of(seen).story_of_seat(self.stake.seat), *self.findings(self.stake)]


class Reopen(Action):
    name, title = "reopen", _("Reopen")
    about = _("Puts the dispute back in the queue.")
    done = _("The dispute of round %(ref)s is open again.")
    reason_is_public, open_to_operators = False, True

    def check(self) -> None:
        super().check()
        check_not_withdrawn(self.record)
        if not (self.dispute and self.dispute.outcome):
            raise RulesError("conflict", Message("This dispute has not been decided yet."))
        self.decided = self.dispute

    def fact(self, reason: str) -> Fact:
        return self.decided.step_to(Stage.OPEN, reason)


_ANSWERS = Approve, Decline, Uphold, Reject
_CORRECTIONS = Resettle, ResettleOne, TopUp, Adjust, Void
# In the order in which the case screen lists them.
ACTIONS: dict[str, type[Action]] = {
    action.name: action for action in (*_ANSWERS, *_CORRECTIONS, Accept, Withdraw, Reopen)
}
