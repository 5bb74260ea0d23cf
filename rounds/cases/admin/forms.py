"""The forms of the case screen. Several share the page, so each has ids of its own."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.cases.actions import Action
from rounds.cases.case import Case, Preview, full_name
from rounds.cases.checks import Plan
from rounds.cases.services import decide
from rounds.cases.situation import Situation
from rounds.core.stake import Stake
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Proposal
from rounds.models.disputes import Stage
from rounds.web.admin import reason_field
from rounds.web.fields import MessageField
from rounds.web.wording import kind_label
from rules import RulesError
from rules.engine.amounts import parse_amount


class AmountField(forms.CharField):
    def clean(self, value: object) -> int:
        text = super().clean(value)
        try:
            return parse_amount(text) if text else 0
        except RulesError as error:
            raise forms.ValidationError(str(error), error.code) from None


def reason_field_for(action: Action, *, private: bool = False) -> MessageField:
    """The field for a reason, with a hint that says who will be able to read it."""
    field = reason_field()
    if not action.reason_is_public:
        field.help_text = _("Kept for good. Staff and the game can read it; players cannot.")
    elif private:
        field.help_text = _("Kept for good, and bettors may read it. Name no bettor and no bet to another.")
    return field


class DecisionForm(forms.Form):
    """One action's form and preview. Making it raises a RulesError if the action is not open now."""

    # The template writes the current basis, never the one that was posted.
    basis = forms.IntegerField(min_value=0, max_value=LARGEST_ID, widget=forms.HiddenInput)

    def __init__(
        self, action: Action, situation: Situation, stakes: Sequence[Stake], data: Any = None
    ) -> None:
        """`stakes` are those on the screen, each of which an adjustment gives a field."""
        checked = action.check(situation)
        initial = {"reason": action.suggested_reason(situation)}
        super().__init__(data, auto_id=f"{action.name}_%s", label_suffix="", initial=initial)
        self.action, self.situation = action, situation
        # The seat of each amount, by the name of its field.
        self.seats = {f"seat_{stake.seat}": stake.seat for stake in stakes if action.takes_amounts}
        self._add_fields(stakes)
        if self.seats and self.is_bound:
            checked = self._plan_adjustment()
        self.plan = checked if isinstance(checked, Plan) else None
        self.warnings = action.warn(situation, self.plan)
        self.preview = self.plan and Preview.of(situation.case, self.plan.entries)
        self._offer_to_uphold()

    @property
    def is_previewed(self) -> bool:
        """Whether any amounts in it are the ones that the last page showed."""
        return not self.seats or bool(self.preview and self.data.get("previewed") == self.preview.key)

    def is_confirmed(self) -> bool:
        if self.preview and not self.is_previewed and self.data.get("previewed"):
            self.add_error(
                None, _("Nothing was posted, because an amount changed after the preview. Check it again.")
            )
        return self.is_previewed and self.is_valid()

    def take(self) -> str:
        """Take the action of a valid form, and say what was done."""
        given, situation = self.cleaned_data, self.situation
        dispute = situation.shown_dispute if self.plan is None or given.get("uphold") else None
        fact = decide(
            self.action.name,
            round_id=situation.case.record.id,
            basis=given["basis"],
            actor=situation.actor,
            reason=given.get("reason", ""),
            dispute_id=dispute.pk if dispute else None,
            amounts=situation.amounts,
            correction_id=given.get("correction"),
            bettor=situation.bettor or (situation.dispute.player.name if situation.shown_dispute else ""),
        )
        proposed = _("The correction of round %(ref)s is waiting for a second auditor.")
        return (proposed if isinstance(fact, Proposal) else self.action.done) % {
            "ref": situation.case.record.ref
        }

    @property
    def ends_dispute(self) -> bool:
        return self.action.ends_dispute or bool(self.cleaned_data.get("uphold"))

    def _add_fields(self, stakes: Sequence[Stake]) -> None:
        action, case = self.action, self.situation.case
        for name, stake in zip(self.seats, stakes, strict=False):
            self.fields[name] = AmountField(label=full_name(stake), required=False)
            self.fields[name].widget.attrs = {"placeholder": "0", "autocomplete": "off"}
        if action.takes_correction and case.record.corrections:
            corrections = [
                (made.id, f"{kind_label(made.kind)}, {made.at.astimezone(case.source.zone):%Y-%m-%d %H:%M}")
                for made in reversed(case.record.corrections)
            ]
            self.fields["correction"] = forms.TypedChoiceField(
                label=_("Correction"), choices=corrections, coerce=int
            )
        if action.takes_reason:
            self.fields["reason"] = reason_field_for(action, private=case.record.stakes_are_private)

    def _plan_adjustment(self) -> object:
        if self.errors.keys() & self.seats.keys():
            return None
        amounts = {seat: self.cleaned_data[name] for name, seat in self.seats.items()}
        self.situation = self.situation._replace(amounts=amounts)
        try:
            return self.action.check(self.situation)
        except RulesError as error:
            self.add_error(None, str(error))
            return None

    def _offer_to_uphold(self) -> None:
        """The box comes with the preview, because what the player would get decides its default."""
        dispute = self.situation.shown_dispute
        if not (self.plan and self.action.upholds and dispute and dispute.stage is Stage.OPEN):
            return
        label = _("Uphold the dispute of %(player)s with this") % {"player": dispute.player}
        upholds = self.situation.is_upheld_by(self.plan)
        self.fields["uphold"] = forms.BooleanField(label=label, required=False, initial=upholds)
        if self.is_bound:
            if not self.is_previewed:
                self.data = {**dict(self.data.items()), "uphold": upholds}
            self.full_clean()


class NoteForm(forms.Form):
    text = MessageField(label=_("New note"))


class OnBehalfForm(forms.Form):
    def __init__(self, case: Case, data: Any = None) -> None:
        super().__init__(data, auto_id="behalf_%s", label_suffix="")
        taken = {dispute.player_id for dispute in case.disputes}
        self.players = [
            (stake.player, full_name(stake))
            for stake in case.record.stakes
            if stake.player and stake.player_id not in taken
        ]
        choices = [("", _("Choose a player")), *self.players]
        self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=choices)
        self.fields["message"] = MessageField(label=_("What the player says"))
