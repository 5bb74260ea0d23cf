"""The steps that someone may take in a case, each with its preview; and taking one."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from rounds.actor import Actor
from rounds.cases import checks
from rounds.cases.admin.forms import DecisionForm
from rounds.cases.case import Case
from rounds.cases.services import (
    accept_findings,
    approve_proposal,
    correct_round,
    decline_proposal,
    reject_dispute,
    reopen_dispute,
    uphold_dispute,
)
from rounds.core.record import HandRecord, RoundRecord, SettlementKind, Status
from rounds.core.values import LONGEST_MESSAGE
from rounds.history.replay import replay_of
from rounds.models import Dispute, Proposal
from rounds.web.wording import describe_finding
from rules import RulesError
from rules.engine.messages import Message, join_sentences

ABOUT_A_DISPUTE = ("uphold", "reject", "reopen")


class Wording(NamedTuple):
    title: StrOrPromise
    about: StrOrPromise
    # Follows the findings in one round's reason, and stands alone for many.
    reason_for_many: StrOrPromise = ""


WORDING = {
    "approve": Wording(_("Approve"), _("Posts the correction exactly as it was proposed.")),
    "decline": Wording(
        _("Decline"), _("Nothing is posted. A dispute that it would have upheld is open again.")
    ),
    "uphold": Wording(_("Uphold"), _("Answers the player with a correction that has already been made.")),
    "reject": Wording(_("Reject"), _("Tells the player that the round stands, and why.")),
    "resettle": Wording(
        _("Resettle"), _("Brings every net to its due."), _("Every net is set to what the rules say.")
    ),
    "top_up": Wording(
        _("Top up"),
        _("Brings the underpaid up to their due at the house's cost, and takes nothing back."),
        _("The house makes up what was underpaid, and takes nothing back."),
    ),
    "adjust": Wording(_("Adjust"), _("Gives or takes the amounts you name. The house takes the remainder.")),
    "void": Wording(
        pgettext_lazy("action", "Void"),
        _("Brings every net to zero. After that, a round can only be withdrawn."),
        _("The round is void: nobody wins or loses anything."),
    ),
    "accept": Wording(
        _("Accept"),
        _("Lets the findings stand and takes the round out of the queue. No net changes."),
        _("The game's result stands."),
    ),
    "withdraw": Wording(
        _("Withdraw"),
        _(
            "For a round recorded by mistake. It leaves lists and reports, stays in the log, and its ref is "
            "free again. This cannot be undone."
        ),
    ),
    "reopen": Wording(_("Reopen"), _("Puts the dispute back in the queue.")),
}


def suggested_reason(action: str, record: RoundRecord, dispute: Dispute | None) -> str:
    if action == "reject" and dispute:
        return _verdict_for(record, dispute)
    if action == "uphold":
        return record.corrections[-1].reason
    if action not in ("resettle", "top_up", "adjust", "void", "accept"):
        return ""
    findings, conclusion = (
        [describe_finding(each) for each in record.findings],
        WORDING[action].reason_for_many,
    )
    while len(reason := join_sentences([*findings, conclusion])) > LONGEST_MESSAGE:
        findings.pop()
    return reason


def _verdict_for(record: RoundRecord, dispute: Dispute) -> str:
    steps, hands = replay_of(record)
    own = next(each for each in hands if each.hand.player_id == dispute.player_id)
    told = [steps[number - 1].text for number in (own.turned_at, own.compared_at) if number]
    return join_sentences([*told, own.how_paid])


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


def make_offer(action: str, case: Case, dispute: Dispute | None, actor: Actor, data: Any = None) -> Offer:
    """Raises a RulesError that says why, if this step is not open to this person now."""
    plan = _check(action, case, dispute, actor)
    form = DecisionForm(action, case, dispute, data, suggested_reason(action, case.record, dispute))
    if action == "adjust":
        plan = None
        if form.is_bound and not form.errors.keys() & form.seats.keys():
            try:
                plan = checks.plan_correction(case, SettlementKind.ADJUST, actor, form.amounts())
            except RulesError as error:
                form.add_error(None, str(error))
    if plan is None:
        return Offer(action, WORDING[action], form)
    return Offer(action, WORDING[action], form, Preview.of(case, plan.entries), plan.needs_approval)


def offers_for(case: Case, dispute: Dispute | None, actor: Actor, posted: Offer | None) -> list[Offer]:
    offers = []
    for action in WORDING:
        try:
            offers.append(
                posted if posted and posted.action == action else make_offer(action, case, dispute, actor)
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


def take(offer: Offer, case: Case, dispute: Dispute | None, actor: Actor) -> str:
    """Take the step of a valid form, and say what was done."""
    given, round_id, ref = offer.form.cleaned_data, case.record.id, {"ref": case.record.ref}
    common = {"basis": given["basis"], "actor": actor}
    if offer.action == "approve":
        approve_proposal(round_id=round_id, **common)
        return _("The correction of round %(ref)s is approved and posted.") % ref
    common["reason"] = given["reason"]
    match offer.action, dispute:
        case "decline", _any:
            decline_proposal(round_id=round_id, **common)
            return _("The correction of round %(ref)s is declined.") % ref
        case "accept", _any:
            accept_findings(round_id=round_id, **common)
            return _("The findings of round %(ref)s are accepted.") % ref
        case "reject", Dispute(pk=dispute_id):
            reject_dispute(dispute_id=dispute_id, **common)
            return _("The dispute of round %(ref)s is rejected.") % ref
        case "uphold", Dispute(pk=dispute_id):
            uphold_dispute(dispute_id=dispute_id, correction_id=given["correction"], **common)
            return _("The dispute of round %(ref)s is upheld.") % ref
        case "reopen", Dispute(pk=dispute_id):
            reopen_dispute(dispute_id=dispute_id, **common)
            return _("The dispute of round %(ref)s is open again.") % ref
    posted = correct_round(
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


def _check(action: str, case: Case, dispute: Dispute | None, actor: Actor) -> checks.Plan | None:
    if action in ABOUT_A_DISPUTE:
        if dispute is None or (action == "uphold" and not case.record.corrections):
            raise RulesError("conflict", Message("That step is not open in this case."))
        (checks.check_reopening if action == "reopen" else checks.check_decision)(case, dispute, actor)
    elif action == "approve":
        checks.check_approval(case, actor)
    elif action == "decline":
        checks.check_decline(case, actor)
    elif action == "accept":
        checks.check_acceptance(case, actor)
    else:
        # An adjustment has no amounts yet, and is open exactly when voiding is.
        return checks.plan_correction(case, SettlementKind("void" if action == "adjust" else action), actor)
    return None
