"""The form for one round played at a real table. It gathers text, which `read_round` then checks."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from rounds.core.draft import Refused
from rounds.dealing.forms import SEATS
from rounds.sources.admin import rule_choices, zone_choices
from rules import HandType
from rules.wording import type_name

SEATS_IN_VIEW = 4


def _text(label: Any, help_text: Any = "", **attrs: str) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false", **attrs})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def _seat_fields() -> dict[str, forms.Field]:
    types = [("", "–"), *((each.key, type_name(each)) for each in HandType)]
    return {
        "player": _text(_("Player"), autocapitalize="none"),
        "cards": _text(_("Cards"), autocapitalize="characters"),
        "bet": _text(_("Bet"), inputmode="decimal"),
        "paid": _text(_("Paid")),
        "claimed_type": forms.ChoiceField(label=_("Called as"), required=False, choices=types),
        "balance": _text(_("Balance"), inputmode="decimal"),
    }


class HandEntryForm(forms.Form):
    ref = _text(_("Ref"), _("The round's own name. Any text that this source has not used."))
    table = _text(_("Table"))
    rules = forms.ChoiceField(label=_("Rules"))
    played_at = forms.CharField(
        label=_("Played at"), widget=forms.TextInput({"type": "datetime-local", "step": "1"})
    )
    timezone = forms.ChoiceField(label=_("Time zone"), choices=zone_choices)
    bid = _text(_("Banker's bid"), _("Multiplies every payment. Empty is 1."), inputmode="numeric")
    banker = forms.TypedChoiceField(choices=[(seat, seat) for seat in SEATS], coerce=int, required=False)

    def __init__(self, *args: Any, default_rules: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        rules = self.fields["rules"]
        assert isinstance(rules, forms.ChoiceField)
        rules.choices, rules.initial = rule_choices(default_rules), default_rules
        parts = _seat_fields()
        self.parts = list(parts)
        self.fields |= {f"{part}{seat}": field for seat in SEATS for part, field in parts.items()}

    def round_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("ref", "table", "rules", "played_at", "timezone", "bid")]

    def seats(self) -> list[tuple[int, list[forms.BoundField]]]:
        return [(seat, [self[f"{part}{seat}"] for part in self.parts]) for seat in SEATS]

    def taken_seats(self) -> list[int]:
        return [seat for seat, fields in self.seats() if any(field.value() for field in fields)]

    def seats_in_view(self) -> int:
        return max([SEATS_IN_VIEW, *self.taken_seats()])

    def as_round(self) -> dict[str, Any]:
        """In the shape that the API takes."""
        data = self.cleaned_data
        hands = [
            {"seat": seat, "banker": seat == data["banker"]}
            | {part: data[f"{part}{seat}"] for part in self.parts}
            for seat in self.taken_seats()
        ]
        return {name: data[name] for name in ("ref", "played_at", "table", "rules", "bid")} | {"hands": hands}

    def show_faults(self, refused: Refused) -> None:
        """Each beside the field that it is about."""
        seats = self.taken_seats()
        for fault in refused.faults:
            name = fault.attr or ""
            match name.split("."):
                case ["hands", position, part]:
                    name = f"{part}{seats[int(position)]}"
            if name == "hands" and not seats:
                self.add_error(None, _("Fill in at least two seats."))
            else:
                self.add_error(name if name in self.fields else None, str(fault.cause))
