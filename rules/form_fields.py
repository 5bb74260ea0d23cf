"""The form field for each option of a rule set."""

from decimal import Decimal
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from rules.engine.hand_types import KEYS, SPECIAL_TYPES
from rules.engine.labels import CHOICE_LABELS, OPTION_LABELS, TYPE_LABELS, value_label
from rules.engine.options import (
    HIGHEST_COMMISSION,
    HIGHEST_POINTS,
    HIGHEST_TOLERANCE,
    LONGEST_KIND,
    MULTIPLIER_RANGE,
    RANGES,
    SUIT_ORDERS,
)


def option_field(option: str, initial: Any) -> forms.Field:
    label = str(OPTION_LABELS[option])
    if isinstance(initial, bool):
        return forms.BooleanField(label=label, initial=initial, required=False)
    if isinstance(initial, list):
        labels = CHOICE_LABELS.get(option) or {
            special.key: TYPE_LABELS[special.key] for special in SPECIAL_TYPES
        }
        return forms.MultipleChoiceField(
            label=label,
            initial=initial,
            choices=[(value, capfirst(str(text))) for value, text in labels.items()],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
    if option in RANGES:
        low, high = RANGES[option]
        return forms.IntegerField(
            label=label, initial=initial, min_value=low, max_value=high, help_text=_("In points.")
        )
    if option == "commission_percent":
        return forms.DecimalField(
            label=label,
            initial=Decimal(initial),
            min_value=0,
            max_value=HIGHEST_COMMISSION,
            decimal_places=2,
            help_text=_("The percentage of each win that goes to the house."),
        )
    if option == "tolerance":
        field = _optional_number(label, initial, HIGHEST_TOLERANCE)
        field.help_text = _(
            "In points, for a game that rounds in its own way. A gap this small is no finding."
        )
        return field
    if option == "banker_cap":
        return forms.ChoiceField(
            label=label,
            initial=initial,
            choices=choices_of(option),
            required=False,
            help_text=_("This matters only where wins are capped too."),
        )
    return forms.ChoiceField(label=label, initial=initial, choices=choices_of(option), required=False)


def band_fields(row: int, band: dict[str, str]) -> dict[str, forms.Field]:
    cells = {
        "over": (_("Band %(number)s: wins above"), HIGHEST_POINTS),
        "percent": (_("Band %(number)s: percentage"), HIGHEST_COMMISSION),
        "fixed": (_("Band %(number)s: fixed points"), HIGHEST_POINTS),
    }
    return {
        key: _optional_number(label % {"number": row + 1}, band.get(key), highest)
        for key, (label, highest) in cells.items()
    }


def kind_fields(column: int, name: str, table: dict[str, int]) -> dict[str, forms.Field]:
    low, high = MULTIPLIER_RANGE
    fields: dict[str, forms.Field] = {
        "name": forms.CharField(
            label=_("Kind of bet %(number)s: name") % {"number": column + 1},
            max_length=LONGEST_KIND,
            initial=name,
            required=False,
        )
    }
    for key in KEYS:
        label = _("Kind of bet %(number)s: %(type)s pays") % {"number": column + 1, "type": TYPE_LABELS[key]}
        fields[key] = forms.IntegerField(
            label=label, min_value=low, max_value=high, initial=table.get(key), required=False
        )
    return fields


def _optional_number(label: str, initial: str | None, highest: int) -> forms.Field:
    return forms.DecimalField(
        label=label,
        initial=initial and Decimal(initial),
        min_value=0,
        max_value=highest,
        decimal_places=2,
        required=False,
    )


def choices_of(option: str) -> list[tuple[str, str]]:
    values = SUIT_ORDERS if option == "suit_order" else CHOICE_LABELS[option]
    return [(value, capfirst(str(value_label(option, value)))) for value in values]
