"""The steps of a case as offers, over the table of actions."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django_stubs_ext import StrOrPromise

from rounds.actor import Actor
from rounds.cases.actions import ACTIONS, likely_actions
from rounds.cases.admin import forms
from rounds.cases.case import Case, Preview
from rounds.cases.situation import Situation
from rounds.core.record import RoundRecord
from rounds.models import Dispute, Source
from rules import RulesError

ABOUT_A_DISPUTE = ("uphold", "reject", "reopen")
UPHOLDING = tuple(name for name, action in ACTIONS.items() if action.upholds)


class Wording(NamedTuple):
    title: StrOrPromise
    about: StrOrPromise
    reason_for_many: StrOrPromise = ""


WORDING = {name: Wording(action.title, action.about, action.conclusion) for name, action in ACTIONS.items()}


def suggested_reason(action: str, record: RoundRecord, dispute: Dispute | None) -> str:
    if action in ABOUT_A_DISPUTE and dispute is None:
        return record.corrections[-1].reason if action == "uphold" else ""
    # A reason is made of the record alone.
    case = Case(record, Source(), 0, [], None, [])
    return ACTIONS[action].suggested_reason(Situation(case, Actor(), dispute))


class DecisionForm(forms.DecisionForm):
    """It has no actor, and so only gathers the fields. `make_offer` is what checks a step."""

    def __init__(self, action: str, case: Case, dispute: Dispute | None, data: Any, reason: str) -> None:
        unchecked = replace(ACTIONS[action], check=_nothing, explain=_nothing, warn=_nothing)
        super().__init__(unchecked, Situation(case, Actor(), dispute), case.record.stakes, data)
        self.initial["reason"] = reason

    def _plan_adjustment(self) -> None:
        return None


@dataclass
class Offer:
    action: str
    wording: Wording
    form: forms.DecisionForm
    preview: Preview | None = None
    needs_approval: bool = False

    @property
    def settles_dispute(self) -> bool:
        return self.form.ends_dispute


def make_offer(action: str, case: Case, dispute: Dispute | None, scope: Actor, data: Any = None) -> Offer:
    """Raises a RulesError that says why, if this step is not open to this person now."""
    form = forms.DecisionForm(ACTIONS[action], Situation(case, scope, dispute), case.record.stakes, data)
    return Offer(action, WORDING[action], form, form.preview, bool(form.plan and form.plan.needs_approval))


def offers_for(case: Case, dispute: Dispute | None, scope: Actor, posted: Offer | None) -> list[Offer]:
    offers = []
    for action in ACTIONS:
        try:
            offers.append(
                posted if posted and posted.action == action else make_offer(action, case, dispute, scope)
            )
        except RulesError:
            continue
    return offers


def likeliest(offers: list[Offer], case: Case, dispute: Dispute | None) -> str:
    open_to = {offer.action for offer in offers}
    likely = likely_actions(Situation(case, Actor(), dispute))
    return next((action.name for action in likely if action.name in open_to), "")


def take(offer: Offer, case: Case, dispute: Dispute | None, scope: Actor) -> str:
    """Take the step of a valid form, and say what was done."""
    offer.form.situation = Situation(case, scope, dispute)
    return offer.form.take()


def _nothing(*_arguments: object) -> tuple[()]:
    return ()
