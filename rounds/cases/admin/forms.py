"""The forms of the case screen. Several share the page, so each has ids of its own."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.cases.actions import Action
from rounds.cases.case import Case, Preview, full_name
from rounds.cases.checks import Plan, plan_correction
from rounds.cases.situation import Situation
from rounds.core.record import SettlementKind
from rounds.core.stake import Stake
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


def reason_field_for(action: Action, *, shared: bool = False) -> MessageField:
    """The field for a reason, with a hint that says who will be able to read it."""
    field = reason_field()
    if not action.reason_is_public:
        field.help_text = _("Kept for good. Staff and the game can read it; players cannot.")
    elif shared:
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
        self.seats: dict[str, int] = {}
        self.plan = checked if isinstance(checked, Plan) and not action.takes_amounts else None
        self._add_fields(stakes)
        if action.takes_amounts:
            self.plan = self._plan_adjustment()
        self.warnings = action.warn(situation, self.plan)
        self.preview = self.plan and Preview.of(situation.case, self.plan.entries)

    def is_confirmed(self) -> bool:
        """Whether it is valid, and any amounts in it are the ones that were previewed."""
        if self.seats and self.preview and self.data.get("previewed") != self.preview.key:
            if self.data.get("previewed"):
                changed = _(
                    "Nothing was posted, because an amount changed after the preview. Check it again."
                )
                self.add_error(None, changed)
            return False
        return self.is_valid()

    def take(self) -> str:
        """Take the action of a valid form, and say what was done."""
        given = self.cleaned_data
        values: dict[str, Any] = {name: given[name] for name in ("basis", "reason") if name in given}
        if self.seats:
            values["amounts"] = self.amounts()
        if self.action.takes_correction:
            values["correction_id"] = given.get("correction")
        if given.get("uphold"):
            values["dispute_id"] = self.situation.dispute.pk
        return self.action.take(self.situation, values)

    @property
    def ends_dispute(self) -> bool:
        return self.action.ends_dispute or bool(self.cleaned_data.get("uphold"))

    def amounts(self) -> dict[int, int]:
        """The amounts by seat. One that is blank or cannot be read counts as zero."""
        return {seat: self.cleaned_data.get(name, 0) for name, seat in self.seats.items()}

    def _add_fields(self, stakes: Sequence[Stake]) -> None:
        action, case, dispute = self.action, self.situation.case, self.situation.shown_dispute
        if action.takes_amounts:
            for stake in stakes:
                name = f"seat_{stake.seat}"
                self.seats[name] = stake.seat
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
            self.fields["reason"] = reason_field_for(action, shared=case.record.shared)
        if action.upholds and dispute and dispute.stage is Stage.OPEN:
            label = _("Uphold the dispute of %(player)s with this") % {"player": dispute.player}
            self.fields["uphold"] = forms.BooleanField(
                label=label, required=False, initial=self.situation.is_upheld_by(self.plan)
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
        self.players = [
            (stake.player, full_name(stake))
            for stake in case.record.stakes
            if stake.player and stake.player_id not in taken
        ]
        choices = [("", _("Choose a player")), *self.players]
        self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=choices)
        self.fields["message"] = MessageField(label=_("What the player says"))
