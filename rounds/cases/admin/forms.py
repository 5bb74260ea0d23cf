"""The forms of the case screen. Several share the page, so each has ids of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.cases.actions import Action, Adjust, Correct, Uphold, Withdraw
from rounds.cases.admin.lists import MOST_NAMED
from rounds.cases.case import Case
from rounds.cases.services import decide
from rounds.core.record import RoundRecord
from rounds.core.seats import Stake
from rounds.models import Proposal
from rounds.models.disputes import Stage
from rounds.web.admin import reason_field
from rounds.web.fields import AmountField, MessageField
from rounds.web.wording import full_name, kind_label
from rules import RulesError


def reason_field_for(action: Action | type[Action], *, private: bool = False) -> MessageField:
    """The field for a reason, with a hint that says who will be able to read it."""
    field = reason_field()
    if not action.reason_is_public:
        field.help_text = _("Kept for good. Staff and the game can read it; players cannot.")
    elif private:
        field.help_text = _("Kept for good, and bettors may read it. Name no bettor and no bet to another.")
    return field


class Preview:
    """The nets, and the house's, before and after a correction."""

    def __init__(self, record: RoundRecord, entries: Mapping[int, int]) -> None:
        # Every net, or where there are many only those that change.
        self.nets = [
            (full_name(stake), stake.net, change, stake.net + change)
            for stake in record.stakes
            if (change := entries.get(stake.seat, 0)) or len(record.stakes) <= MOST_NAMED
        ]
        self.house_before, self.house_change = record.house, -sum(entries.values())
        self.house_after = self.house_before + self.house_change
        # It is posted with an adjustment, to show that its amounts were previewed.
        self.key = ",".join(f"{seat}:{amount}" for seat, amount in entries.items())


class DecisionForm(forms.Form):
    """One action's form and preview."""

    def __init__(self, action: Action, stakes: Sequence[Stake], data: Any = None) -> None:
        """`stakes` are those on the screen, each of which an adjustment gives a field."""
        initial = {"reason": action.suggested_reason()}
        super().__init__(data, auto_id=f"{action.name}_%s", initial=initial)
        self.action, record, zone = action, action.record, action.case.source.zone
        # The stake of each amount, by the name of its field.
        self.seats = {f"seat_{stake.seat}": stake for stake in stakes if isinstance(action, Adjust)}
        for name, stake in self.seats.items():
            self.fields[name] = AmountField(label=full_name(stake), required=False)
            self.fields[name].widget.attrs = {"placeholder": "0", "autocomplete": "off"}
        if isinstance(action, Uphold) and record.corrections:
            corrections = [
                (made.id, f"{kind_label(made.kind)}, {made.at.astimezone(zone):%Y-%m-%d %H:%M}")
                for made in reversed(record.corrections)
            ]
            self.fields["correction"] = forms.TypedChoiceField(
                label=_("Correction"), choices=corrections, coerce=int
            )
        if action.takes_reason:
            self.fields["reason"] = reason_field_for(action, private=record.stakes_are_private)
        self.preview: Preview | None = None
        if isinstance(action, Correct) and (not self.seats or self._read_amounts()):
            self._show(self.action)  # type: ignore[arg-type]

    def _read_amounts(self) -> bool:
        if not self.is_bound or self.errors.keys() & self.seats.keys():
            return False
        amounts = {stake.seat: self.cleaned_data[name] for name, stake in self.seats.items()}
        try:
            self.action = replace(self.action, amounts=amounts)
        except RulesError as error:
            self.add_error(None, str(error))
        return self.action.amounts is not None

    def _show(self, action: Correct) -> None:
        """The offer to uphold comes with the preview, as what the player would get decides its default."""
        self.preview, dispute = Preview(action.record, action.entries), action.dispute
        if dispute and dispute.stage is Stage.OPEN and not isinstance(action, Withdraw):
            label = _("Uphold the dispute of %(player)s with this") % {"player": dispute.player}
            upholds = action.satisfies(dispute)
            self.fields["uphold"] = forms.BooleanField(label=label, required=False, initial=upholds)
            if self.is_bound and not self._is_previewed():
                self.data = {**dict(self.data.items()), "uphold": upholds}
            self.full_clean()

    def _is_previewed(self) -> bool:
        """Whether any amounts in it are the ones that the last page showed."""
        return not self.seats or bool(self.preview and self.data.get("previewed") == self.preview.key)

    def is_confirmed(self) -> bool:
        if self.preview and not self._is_previewed() and self.data.get("previewed"):
            changed = _("Nothing was posted, because an amount changed after the preview. Check it again.")
            self.add_error(None, changed)
        return self._is_previewed() and self.is_valid()

    def take(self) -> str:
        """Take the action of a valid form, and say what was done."""
        given, action = self.cleaned_data, self.action
        dispute = action.dispute if self.preview is None or given.get("uphold") else None
        fact = decide(
            action.name,
            round_id=action.record.id,
            basis=action.case.basis,
            actor=action.actor,
            reason=given.get("reason", ""),
            dispute_id=dispute.pk if dispute else None,
            amounts=action.amounts,
            correction_id=given.get("correction"),
            bettor=action.bettor,
        )
        proposed = _("The correction of round %(ref)s is waiting for a second auditor.")
        return (proposed if isinstance(fact, Proposal) else action.done) % {"ref": action.record.ref}


class NoteForm(forms.Form):
    text = MessageField(label=_("New note"))


class OnBehalfForm(forms.Form):
    def __init__(self, case: Case, data: Any = None) -> None:
        super().__init__(data, auto_id="behalf_%s")
        taken = {None, *(dispute.player_id for dispute in case.disputes)}
        self.players = [
            (one.player, full_name(one)) for one in case.record.stakes if one.player_id not in taken
        ]
        choices = [("", _("Choose a player")), *self.players]
        self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=choices)
        self.fields["message"] = MessageField(label=_("What the player says"))
