"""The steps that someone may take in a case, each with its preview; and taking one."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from rounds.admin.cases.forms import DecisionForm
from rounds.admin.cases.wording import WORDING, Wording, suggested_reason
from rounds.models import Dispute, Proposal
from rounds.queries.cases import Case
from rounds.queries.scope import Scope
from rounds.records.hand import HandRecord
from rounds.records.round import Status
from rounds.records.settlements import SettlementKind
from rounds.services import checks, corrections, disputes
from rules import RulesError
from rules.engine.messages import Message

ABOUT_A_DISPUTE = ("uphold", "reject", "reopen")


class NetChange(NamedTuple):
    hand: HandRecord
    change: int
    after: int


class Preview(NamedTuple):
    """Every net before and after."""

    nets: list[NetChange]
    house_before: int
    house_change: int
    house_after: int

    @classmethod
    def of(cls, case: Case, entries: dict[int, int]) -> "Preview":
        hands = case.record.hands
        nets = [
            NetChange(hand, entries.get(hand.seat, 0), hand.net + entries.get(hand.seat, 0)) for hand in hands
        ]
        before, change = -sum(hand.net for hand in hands), -sum(entries.values())
        return cls(nets, before, change, before + change)

    @property
    def key(self) -> str:
        """Posted with an adjustment, to tell whether the amounts are still the ones that were previewed."""
        return ",".join(str(net.change) for net in self.nets)


@dataclass
class Offer:
    action: str
    wording: Wording
    form: DecisionForm
    preview: Preview | None = None
    needs_approval: bool = False

    @property
    def settles_dispute(self) -> bool:
        """Once its form is valid: whether taking it leaves this auditor nothing to do for the dispute."""
        ending = self.action in ("approve", "uphold", "reject", "withdraw")
        return ending or bool(self.form.cleaned_data.get("uphold"))


def make_offer(action: str, case: Case, dispute: Dispute | None, scope: Scope, data: Any = None) -> Offer:
    """Raises a RulesError that says why, if this step is not open to this person now."""
    plan = _check(action, case, dispute, scope)
    form = DecisionForm(action, case, dispute, data, suggested_reason(action, case.record, dispute))
    if action == "adjust":
        plan = None
        if form.is_bound and not form.errors.keys() & form.seats.keys():
            try:
                plan = checks.plan_correction(case, SettlementKind.ADJUST, scope, form.amounts())
            except RulesError as error:
                form.add_error(None, str(error))
    if plan is None:
        return Offer(action, WORDING[action], form)
    return Offer(action, WORDING[action], form, Preview.of(case, plan.entries), plan.needs_approval)


def offers_for(case: Case, dispute: Dispute | None, scope: Scope, posted: Offer | None) -> list[Offer]:
    offers = []
    for action in WORDING:
        try:
            offers.append(
                posted if posted and posted.action == action else make_offer(action, case, dispute, scope)
            )
        except RulesError:
            continue
    return offers


def likeliest(offers: list[Offer], case: Case, dispute: Dispute | None) -> str:
    """The step to show opened. It is never one that ends a round."""
    flagged, wronged = case.record.status is Status.FLAGGED, bool(dispute and case.wronged(dispute))
    order = {
        "approve": True,
        "uphold": wronged,
        "resettle": flagged,
        "reject": not wronged,
        "accept": flagged,
    }
    open_to = {offer.action for offer in offers}
    return next((action for action, likely in order.items() if likely and action in open_to), "")


def take(offer: Offer, case: Case, dispute: Dispute | None, scope: Scope) -> str:
    """Take the step of a valid form, and say what was done."""
    given, round_id, ref = offer.form.cleaned_data, case.record.id, {"ref": case.record.ref}
    common = {"basis": given["basis"], "actor": scope}
    if offer.action == "approve":
        corrections.approve_proposal(round_id=round_id, **common)
        return _("The correction of round %(ref)s is approved and posted.") % ref
    common["reason"] = given["reason"]
    match offer.action, dispute:
        case "decline", _any:
            corrections.decline_proposal(round_id=round_id, **common)
            return _("The correction of round %(ref)s is declined.") % ref
        case "accept", _any:
            corrections.accept_findings(round_id=round_id, **common)
            return _("The findings of round %(ref)s are accepted.") % ref
        case "reject", Dispute(pk=dispute_id):
            disputes.reject_dispute(dispute_id=dispute_id, **common)
            return _("The dispute of round %(ref)s is rejected.") % ref
        case "uphold", Dispute(pk=dispute_id):
            disputes.uphold_dispute(dispute_id=dispute_id, correction_id=given["correction"], **common)
            return _("The dispute of round %(ref)s is upheld.") % ref
        case "reopen", Dispute(pk=dispute_id):
            disputes.reopen_dispute(dispute_id=dispute_id, **common)
            return _("The dispute of round %(ref)s is open again.") % ref
    posted = corrections.correct_round(
        round_id=round_id,
        kind=offer.action,
        amounts=offer.form.amounts(),
        dispute_id=dispute.pk if dispute and given.get("uphold") else None,
        **common,
    )
    if isinstance(posted, Proposal):
        return _("The correction of round %(ref)s is waiting for a second auditor.") % ref
    if offer.action == SettlementKind.WITHDRAW:
        return _("Round %(ref)s is withdrawn.") % ref
    return _("The correction of round %(ref)s is posted.") % ref


def _check(action: str, case: Case, dispute: Dispute | None, scope: Scope) -> checks.Plan | None:
    if action in ABOUT_A_DISPUTE:
        if dispute is None or (action == "uphold" and not case.record.corrections):
            raise RulesError("conflict", Message("That step is not open in this case."))
        (checks.check_reopening if action == "reopen" else checks.check_decision)(case, dispute, scope)
    elif action == "approve":
        checks.check_approval(case, scope)
    elif action == "decline":
        checks.check_decline(case, scope)
    elif action == "accept":
        checks.check_acceptance(case, scope)
    else:
        # An adjustment has no amounts yet, and is open exactly when voiding is.
        return checks.plan_correction(case, SettlementKind("void" if action == "adjust" else action), scope)
    return None
