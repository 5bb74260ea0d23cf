"""One form for each step that the case screen offers. Several share the page, so each has its own ids."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.cases.case import Case
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Dispute
from rounds.web.admin import reason_field
from rounds.web.fields import MessageField
from rounds.web.wording import kind_label
from rules import RulesError
from rules.engine.amounts import parse_amount

UPHOLDING = ("resettle", "top_up", "adjust", "void")


class AmountField(forms.CharField):
    def clean(self, value: object) -> int:
        text = super().clean(value)
        try:
            return parse_amount(text) if text else 0
        except RulesError as error:
            raise forms.ValidationError(str(error), error.code) from None


class DecisionForm(forms.Form):
    # The template writes the current one, never the one that was posted.
    basis = forms.IntegerField(min_value=0, max_value=LARGEST_ID, widget=forms.HiddenInput)

    def __init__(self, action: str, case: Case, dispute: Dispute | None, data: Any, reason: str) -> None:
        super().__init__(data, auto_id=f"{action}_%s", label_suffix="", initial={"reason": reason})
        self.seats = {f"seat_{hand.seat}": hand.seat for hand in case.record.hands if action == "adjust"}
        for name, hand in zip(self.seats, case.record.hands, strict=False):
            self.fields[name] = AmountField(label=hand.player, required=False)
            self.fields[name].widget.attrs = {"placeholder": "0", "autocomplete": "off"}
        if action == "uphold":
            corrections = [
                (each.id, f"{kind_label(each.kind)}, {each.at.astimezone(case.source.zone):%Y-%m-%d %H:%M}")
                for each in reversed(case.record.corrections)
            ]
            self.fields["correction"] = forms.TypedChoiceField(
                label=_("Correction"), choices=corrections, coerce=int
            )
        if action != "approve":
            self.fields["reason"] = reason_field()
        if action in UPHOLDING and dispute and dispute.stage == "open":
            label = _("Uphold the dispute of %(player)s with this") % {"player": dispute.player}
            likely = action in ("adjust", "void") or case.wronged(dispute)
            self.fields["uphold"] = forms.BooleanField(label=label, required=False, initial=likely)

    def amounts(self) -> dict[int, int]:
        """Those that could be read."""
        return {seat: self.cleaned_data.get(name, 0) for name, seat in self.seats.items()}


class NoteForm(forms.Form):
    text = MessageField(label=_("New note"))


class OnBehalfForm(forms.Form):
    def __init__(self, case: Case, data: Any = None) -> None:
        super().__init__(data, auto_id="behalf_%s", label_suffix="")
        taken = {dispute.player_id for dispute in case.disputes}
        self.players = [hand.player for hand in case.record.hands if hand.player_id not in taken]
        self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=[(n, n) for n in self.players])
        self.fields["message"] = MessageField(label=_("What the player says"))
