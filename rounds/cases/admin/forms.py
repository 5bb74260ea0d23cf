"""The forms of the case screen. Several share the page, so each has ids of its own."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.cases.actions import Action, Situation
from rounds.cases.case import Case, Preview
from rounds.cases.checks import Plan, plan_correction
from rounds.core.record import SettlementKind
from rounds.ledger.sql import LARGEST_ID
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


class DecisionForm(forms.Form):
    """One action's form and preview. Making it raises a RulesError if the action is not open now."""

    # The template writes the current basis, never the one that was posted.
    basis = forms.IntegerField(min_value=0, max_value=LARGEST_ID, widget=forms.HiddenInput)

    def __init__(self, action: Action, situation: Situation, data: Any = None) -> None:
        checked = action.check(situation)
        initial = {"reason": action.suggested_reason(situation)}
        super().__init__(data, auto_id=f"{action.name}_%s", label_suffix="", initial=initial)
        self.action, self.situation = action, situation
        # The seat of each amount, by the name of its field.
        self.seats: dict[str, int] = {}
        self._add_fields()
        if action.takes_amounts:
            checked = self._plan_adjustment()
        self.plan = checked if isinstance(checked, Plan) else None
        self.preview = self.plan and Preview.of(situation.case, self.plan.entries)

    def is_confirmed(self) -> bool:
        """Whether it is valid, and any amounts in it are the ones that were previewed."""
        if self.seats and self.preview and self.data.get("previewed") != self.preview.key:
            return False
        return self.is_valid()

    def take(self) -> str:
        """Take the action of a valid form, and say what was done."""
        given = self.cleaned_data
        values: dict[str, Any] = {name: given[name] for name in ("basis", "reason") if name in given}
        if self.seats:
            values["amounts"] = self.amounts()
        if "correction" in given:
            values["correction_id"] = given["correction"]
        if given.get("uphold"):
            values["dispute_id"] = self.situation.dispute.pk
        return self.action.take(self.situation, values)

    @property
    def ends_dispute(self) -> bool:
        return self.action.ends_dispute or bool(self.cleaned_data.get("uphold"))

    def amounts(self) -> dict[int, int]:
        """The amounts by seat. One that is blank or cannot be read counts as zero."""
        return {seat: self.cleaned_data.get(name, 0) for name, seat in self.seats.items()}

    def _add_fields(self) -> None:
        action, case, dispute = self.action, self.situation.case, self.situation.shown_dispute
        if action.takes_amounts:
            for hand in case.record.hands:
                name = f"seat_{hand.seat}"
                self.seats[name] = hand.seat
                self.fields[name] = AmountField(label=hand.player, required=False)
                self.fields[name].widget.attrs = {"placeholder": "0", "autocomplete": "off"}
        if action.takes_correction:
            corrections = [
                (made.id, f"{kind_label(made.kind)}, {made.at.astimezone(case.source.zone):%Y-%m-%d %H:%M}")
                for made in reversed(case.record.corrections)
            ]
            self.fields["correction"] = forms.TypedChoiceField(
                label=_("Correction"), choices=corrections, coerce=int
            )
        if action.takes_reason:
            self.fields["reason"] = reason_field()
        if action.upholds and dispute and dispute.stage is Stage.OPEN:
            label = _("Uphold the dispute of %(player)s with this") % {"player": dispute.player}
            self.fields["uphold"] = forms.BooleanField(
                label=label, required=False, initial=action.upholds(self.situation)
            )

    def _plan_adjustment(self) -> Plan | None:
        if not self.is_bound or self.errors.keys() & self.seats.keys():
            return None
        try:
            return plan_correction(
                self.situation.case, SettlementKind.ADJUST, self.situation.actor, self.amounts()
            )
        except RulesError as error:
            self.add_error(None, str(error))
            return None


class NoteForm(forms.Form):
    text = MessageField(label=_("New note"))


class OnBehalfForm(forms.Form):
    def __init__(self, case: Case, data: Any = None) -> None:
        super().__init__(data, auto_id="behalf_%s", label_suffix="")
        taken = {dispute.player_id for dispute in case.disputes}
        self.players = [hand.player for hand in case.record.hands if hand.player_id not in taken]
        self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=[(n, n) for n in self.players])
        self.fields["message"] = MessageField(label=_("What the player says"))
