"""The table of actions that staff can take in a case.

The case screen, its forms and the bulk actions are all built from `ACTIONS`. To add an action, write its
check in `checks.py` and its service in `services.py`, and add a row here.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from rounds.actor import Actor
from rounds.cases import checks, services
from rounds.cases.case import Case
from rounds.cases.checks import Plan
from rounds.cases.situation import (
    Situation,
    all_findings,
    warn_if_short,
    warn_of_correction,
    why_rejected,
    why_upheld,
)
from rounds.core.record import SettlementKind, Status
from rounds.core.values import LONGEST_MESSAGE
from rounds.ledger.log import Log
from rounds.models import Acceptance, Fact, Proposal
from rules.engine.messages import join_sentences

# The cases of a batch that passed an action's check, each with what the check returned.
Checked = Sequence[tuple[Case, Any]]


class Bulk(NamedTuple):
    """How an action is taken on many rounds at once."""

    # The admin permission that offers it: `audit` or `operate`.
    permission: str
    # Writes the facts for one batch, given the reason.
    post: Callable[[Log, Checked, str, Actor], Sequence[Fact]]
    # Whether it is offered in the list of proposals, and not in the lists of rounds.
    of_proposals: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Action:
    name: str
    title: StrOrPromise
    about: StrOrPromise
    # Raises a RulesError that says why the action is not open now. A correction's check returns its `Plan`.
    check: Callable[[Situation], object]
    # Calls the service. It gets the situation, and as keywords `actor`, `loaded` and the form's values.
    run: Callable[..., Fact]
    # What to say afterwards, with the round's `%(ref)s`.
    done: StrOrPromise

    # The suggested reason is what `explain` says, followed by the conclusion. Many rounds get the conclusion.
    explain: Callable[[Situation], Sequence[str]] = lambda _situation: ()
    conclusion: StrOrPromise = ""
    # What the auditor should know before taking it, given the correction that it would post, if any.
    warn: Callable[[Situation, Plan | None], Sequence[str]] = lambda _situation, _plan: ()

    # What its form asks for.
    takes_reason: bool = True
    # Whether players can read the reason. Otherwise it is for staff and the game.
    reason_is_public: bool = True
    takes_amounts: bool = False
    takes_correction: bool = False
    # Whether the form offers to uphold an open dispute too.
    upholds: bool = False

    # Whether an operator who is not an auditor may try it. The check has the last word.
    open_to_operators: bool = False
    # Whether it leaves this auditor nothing more to do for the dispute.
    ends_dispute: bool = False
    # Whether the screen stays on this case afterwards, instead of going on through the queue.
    stays: bool = False
    dangerous: bool = False
    bulk: Bulk | None = None

    def suggested_reason(self, situation: Situation) -> str:
        sentences = list(self.explain(situation))
        while len(reason := join_sentences([*sentences, self.conclusion])) > LONGEST_MESSAGE:
            sentences.pop()
        return reason

    def take(self, situation: Situation, values: Mapping[str, Any]) -> str:
        """Run the action with a valid form's values, and say what was done."""
        fact = self.run(situation, actor=situation.actor, loaded=situation.case, **values)
        proposed = _("The correction of round %(ref)s is waiting for a second auditor.")
        return (proposed if isinstance(fact, Proposal) else self.done) % {"ref": situation.case.record.ref}


def _on_round(service: Callable[..., Fact], **fixed: object) -> Callable[..., Fact]:
    return lambda situation, **values: service(round_id=situation.case.record.id, **fixed, **values)


def _on_dispute(service: Callable[..., Fact]) -> Callable[..., Fact]:
    return lambda situation, **values: service(dispute_id=situation.dispute.pk, **values)


def _post_corrections(log: Log, checked: Checked, reason: str, actor: Actor) -> Sequence[Fact]:
    plans: list[Plan] = [plan for _case, plan in checked]
    return services.post_plans(log, plans, reason, actor)


def _post_acceptances(log: Log, checked: Checked, reason: str, actor: Actor) -> Sequence[Fact]:
    return log.add_all([Acceptance(round_id=case.record.id, reason=reason) for case, _plan in checked])


def _post_approvals(log: Log, checked: Checked, _reason: str, _actor: Actor) -> Sequence[Fact]:
    return [services.post_approval(log, case, proposal) for case, proposal in checked]


def _post_declines(log: Log, checked: Checked, reason: str, _actor: Actor) -> Sequence[Fact]:
    return [services.post_decline(log, proposal, reason) for _case, proposal in checked]


def _correction(kind: SettlementKind, **particulars: Any) -> Action:
    usual: dict[str, Any] = {
        "check": lambda situation: checks.plan_correction(situation.case, kind, situation.actor),
        "run": _on_round(services.correct_round, kind=kind),
        "done": _("The correction of round %(ref)s is posted."),
        "explain": all_findings,
        "warn": warn_of_correction,
        "upholds": True,
        "bulk": Bulk("audit", _post_corrections),
    }
    return Action(name=kind.value, **(usual | particulars))


# In the order in which the case screen lists them.
_TABLE = [
    Action(
        name="approve",
        title=_("Approve"),
        about=_("Posts the correction exactly as it was proposed."),
        check=lambda situation: checks.check_approval(situation.case, situation.actor),
        run=_on_round(services.approve_proposal),
        done=_("The correction of round %(ref)s is approved and posted."),
        takes_reason=False,
        ends_dispute=True,
        bulk=Bulk("audit", _post_approvals, of_proposals=True),
    ),
    Action(
        name="decline",
        title=_("Decline"),
        about=_("Nothing is posted. A dispute that it would have upheld is open again."),
        check=lambda situation: checks.check_decline(situation.case, situation.actor),
        run=_on_round(services.decline_proposal),
        done=_("The correction of round %(ref)s is declined."),
        reason_is_public=False,
        bulk=Bulk("audit", _post_declines, of_proposals=True),
    ),
    Action(
        name="uphold",
        title=_("Uphold"),
        about=_("Tells the player that they were right. It posts nothing new, so no net changes."),
        check=lambda situation: checks.check_upholding(situation.case, situation.dispute, situation.actor),
        run=_on_dispute(services.uphold_dispute),
        done=_("The dispute of round %(ref)s is upheld."),
        explain=why_upheld,
        warn=warn_if_short,
        takes_correction=True,
        ends_dispute=True,
    ),
    Action(
        name="reject",
        title=_("Reject"),
        about=_("Tells the player that the round stands, and why."),
        check=lambda situation: checks.check_decision(situation.case, situation.dispute, situation.actor),
        run=_on_dispute(services.reject_dispute),
        done=_("The dispute of round %(ref)s is rejected."),
        explain=why_rejected,
        warn=warn_if_short,
        ends_dispute=True,
    ),
    _correction(
        SettlementKind.RESETTLE,
        title=_("Resettle"),
        about=_("Brings every net to its due. A net whose due is unknown is left alone."),
        conclusion=_("Every net is set to what the rules say."),
    ),
    _correction(
        SettlementKind.TOP_UP,
        title=_("Top up"),
        about=_("Brings the underpaid up to their due at the house's cost, and takes nothing back."),
        conclusion=_("The house makes up what was underpaid, and takes nothing back."),
    ),
    _correction(
        SettlementKind.ADJUST,
        title=_("Adjust"),
        about=_("Gives or takes the amounts you name. The house takes the remainder."),
        # There are no amounts to check yet, and adjusting is open exactly when voiding is.
        check=lambda situation: checks.plan_correction(situation.case, SettlementKind.VOID, situation.actor),
        takes_amounts=True,
        bulk=None,
    ),
    _correction(
        SettlementKind.VOID,
        title=pgettext_lazy("action", "Void"),
        about=_("Brings every net to zero. After that, a round can only be withdrawn."),
        conclusion=_("The round is void: nobody wins or loses anything."),
        dangerous=True,
    ),
    Action(
        name="accept",
        title=_("Accept"),
        about=_("Lets the findings stand and takes the round out of the queue. No net changes."),
        check=lambda situation: checks.check_acceptance(situation.case, situation.actor),
        run=_on_round(services.accept_findings),
        done=_("The findings of round %(ref)s are accepted."),
        explain=all_findings,
        conclusion=_("Every net stays as it is."),
        bulk=Bulk("audit", _post_acceptances),
    ),
    _correction(
        SettlementKind.WITHDRAW,
        title=_("Withdraw"),
        about=_(
            "For a round recorded by mistake. It leaves lists and reports, stays in the log, and its ref is "
            "free again. This cannot be undone."
        ),
        done=_("Round %(ref)s is withdrawn."),
        explain=lambda _situation: (),
        warn=lambda _situation, _plan: (),
        upholds=False,
        open_to_operators=True,
        ends_dispute=True,
        dangerous=True,
        bulk=Bulk("operate", _post_corrections),
    ),
    Action(
        name="reopen",
        title=_("Reopen"),
        about=_("Puts the dispute back in the queue."),
        check=lambda situation: checks.check_reopening(situation.case, situation.dispute, situation.actor),
        run=_on_dispute(services.reopen_dispute),
        done=_("The dispute of round %(ref)s is open again."),
        reason_is_public=False,
        open_to_operators=True,
        stays=True,
    ),
]
ACTIONS = {action.name: action for action in _TABLE}
BULK_ACTIONS = {action.name: action.bulk for action in _TABLE if action.bulk}


def likely_actions(situation: Situation) -> list[Action]:
    """The actions that suit the case, likeliest first. One that ends a round is never suggested."""
    flagged, wronged = situation.case.record.status is Status.FLAGGED, situation.player_was_wronged
    suits = {
        "approve": True,
        "uphold": wronged and not situation.player_is_short,
        "resettle": flagged,
        "reject": not wronged,
        # Where a due is unknown there may be nothing to resettle, and only the auditor can name the amount.
        "adjust": situation.player_is_short,
        "accept": flagged,
    }
    return [ACTIONS[name] for name, suited in suits.items() if suited]
