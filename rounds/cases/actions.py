"""The table of actions that staff can take in a case.

The case screen, its forms and the bulk actions are all built from `ACTIONS`. To add an action, write its
check in `checks.py` and what it logs in `posting.py`, and add a row here.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from rounds.cases import checks, posting
from rounds.cases.checks import Plan
from rounds.cases.situation import (
    Situation,
    all_findings,
    findings_of,
    warn_if_short,
    warn_of_correction,
    why_rejected,
    why_upheld,
)
from rounds.core.record import Status
from rounds.core.settlements import SettlementKind
from rounds.core.values import LONGEST_MESSAGE
from rounds.ledger.log import Log
from rounds.models import Fact
from rounds.models.disputes import Stage
from rules.engine.messages import join_sentences


@dataclass(frozen=True, kw_only=True, eq=False)
class Action:
    name: str
    title: StrOrPromise
    about: StrOrPromise
    # Raises a RulesError that says why the action is not open now. A correction's check returns its `Plan`.
    check: Callable[[Situation], object]
    # Logs the facts of one decision, or of a batch of them, given the reason.
    post: Callable[[Log, posting.Checked, str], Sequence[Fact]]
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

    def suggested_reason(self, situation: Situation) -> str:
        sentences = list(self.explain(situation))
        while len(reason := join_sentences([*sentences, self.conclusion])) > LONGEST_MESSAGE:
            sentences.pop()
        return reason


def _correction(kind: SettlementKind, **particulars: Any) -> Action:
    usual: dict[str, Any] = {
        "name": kind.value,
        "check": lambda situation: checks.plan_correction(situation.case, kind, situation.actor),
        "post": posting.post_corrections,
        "done": _("The correction of round %(ref)s is posted."),
        "explain": all_findings,
        "warn": warn_of_correction,
        "upholds": True,
    }
    return Action(**(usual | particulars))


def _plan_adjustment(situation: Situation) -> Plan | None:
    if situation.amounts is not None:
        return checks.plan_correction(
            situation.case, SettlementKind.ADJUST, situation.actor, situation.amounts
        )
    # Until there are amounts to check, adjusting is open exactly when voiding is.
    checks.plan_correction(situation.case, SettlementKind.VOID, situation.actor)
    return None


# In the order in which the case screen lists them.
_TABLE = [
    Action(
        name="approve",
        title=_("Approve"),
        about=_("Posts the correction exactly as it was proposed."),
        check=lambda situation: checks.check_approval(situation.case, situation.actor),
        post=posting.post_approvals,
        done=_("The correction of round %(ref)s is approved and posted."),
        takes_reason=False,
        ends_dispute=True,
    ),
    Action(
        name="decline",
        title=_("Decline"),
        about=_("Nothing is posted. A dispute that it would have upheld is open again."),
        check=lambda situation: checks.check_decline(situation.case, situation.actor),
        post=posting.post_declines,
        done=_("The correction of round %(ref)s is declined."),
        reason_is_public=False,
    ),
    Action(
        name="uphold",
        title=_("Uphold"),
        about=_("Tells the player that they were right. It posts nothing new, so no net changes."),
        check=lambda at: checks.check_upholding(at.case, at.dispute, at.actor, at.correction_id),
        post=partial(posting.post_steps, Stage.UPHELD),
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
        post=partial(posting.post_steps, Stage.REJECTED),
        done=_("The dispute of round %(ref)s is rejected."),
        explain=why_rejected,
        warn=warn_if_short,
        ends_dispute=True,
    ),
    _correction(
        SettlementKind.RESETTLE,
        title=_("Resettle"),
        about=_("Brings every net to its due, and keeps awards. A net whose due is unknown is left alone."),
        conclusion=_("Every net is set to what the rules say."),
    ),
    _correction(
        SettlementKind.RESETTLE,
        name="resettle_one",
        title=_("Resettle one bettor"),
        about=_("Brings only this bettor's net to its due. The round stays flagged for the others."),
        check=lambda at: checks.plan_correction(
            at.case, SettlementKind.RESETTLE, at.actor, only=at.lone_bettor.seat
        ),
        explain=lambda situation: findings_of(situation.lone_bettor, situation),
        conclusion=_("The net is set to what the rules say."),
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
        check=_plan_adjustment,
        takes_amounts=True,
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
        post=posting.post_acceptances,
        done=_("The findings of round %(ref)s are accepted."),
        explain=all_findings,
        conclusion=_("Every net stays as it is."),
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
    ),
    Action(
        name="reopen",
        title=_("Reopen"),
        about=_("Puts the dispute back in the queue."),
        check=lambda situation: checks.check_reopening(situation.case, situation.dispute, situation.actor),
        post=partial(posting.post_steps, Stage.OPEN),
        done=_("The dispute of round %(ref)s is open again."),
        reason_is_public=False,
        open_to_operators=True,
        stays=True,
    ),
]
ACTIONS = {action.name: action for action in _TABLE}


def likely_actions(situation: Situation) -> list[Action]:
    """The actions that suit the case, likeliest first. One that ends a round is never suggested."""
    flagged, wronged = situation.case.record.status is Status.FLAGGED, situation.player_was_wronged
    suits = {
        "approve": True,
        "resettle_one": bool(situation.bettor),
        "uphold": wronged and not situation.player_is_short,
        "resettle": flagged,
        "reject": not wronged,
        # Where a due is unknown there may be nothing to resettle, and only the auditor can name the amount.
        "adjust": situation.player_is_short,
        "accept": flagged,
    }
    return [ACTIONS[name] for name, suited in suits.items() if suited]
