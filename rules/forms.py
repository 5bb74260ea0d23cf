"""A rule set as a form, for hosts who do not write TOML."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from rules import HandType, RulesError, RuleSet
from rules.engine.hand_types import PLAIN_TYPES, SPECIAL_TYPES, TYPES
from rules.engine.labels import CHOICE_LABELS, OPTION_LABELS, TYPE_LABELS, value_label
from rules.engine.named import NamedRules, read_rules_name
from rules.engine.options import (
    BAND_KEYS,
    HIGHEST_COMMISSION,
    HIGHEST_POINTS,
    HIGHEST_TOLERANCE,
    MOST_BANDS,
    MULTIPLIER_RANGE,
    RANGES,
    SUIT_ORDERS,
    TYPES_WITH_SETS,
)
from rules.engine.text import LONGEST_NAME
from rules.queries import versions_of

# The options that take one field. The bands take a table of them.
SINGLE_OPTIONS = [
    option
    for option in OPTION_LABELS
    if option not in ("commission_bands", "bet_kinds", "extra_bases", "joker_specials")
]
SPARE_BAND_ROWS = 3


class TypeRow(NamedTuple):
    type: HandType
    place: forms.BoundField | None
    pays: forms.BoundField
    # Niu 1 to 9 share one, which stands beside niu 9.
    tie: forms.BoundField | None


class RuleSetForm(forms.Form):
    """Fields are named as the options are, such as `multipliers.bomb`, so that errors find their field."""

    rule_set: RuleSet

    def __init__(self, data: QueryDict | None, start: NamedRules) -> None:
        super().__init__(data, label_suffix="")
        self.start = start
        options = start.rule_set.all_options
        self.fields["name"] = forms.CharField(
            label=_("Name"),
            max_length=LONGEST_NAME,
            initial="" if start.is_preset or start.is_unnamed else start.name,
        )
        for option in SINGLE_OPTIONS:
            self.fields[option] = _option_field(option, options[option])
        bands = options["commission_bands"]
        self._band_rows = range(min(len(bands) + SPARE_BAND_ROWS, MOST_BANDS))
        for row in self._band_rows:
            for key, field in _band_fields(row, bands[row] if row < len(bands) else {}).items():
                self.fields[f"commission_bands.{row}.{key}"] = field
        for key, rule in options["ties"].items():
            label = _("Tie at %(type)s") % {"type": TYPE_LABELS[key]}
            choices = [
                choice for choice in _choices("ties") if choice[0] != "set_rank" or key in TYPES_WITH_SETS
            ]
            self.fields[f"ties.{key}"] = forms.ChoiceField(label=label, choices=choices, initial=rule)
        low, high = MULTIPLIER_RANGE
        for key, multiplier in options["multipliers"].items():
            label = _("%(type)s pays") % {"type": TYPE_LABELS[key]}
            self.fields[f"multipliers.{key}"] = forms.IntegerField(
                label=label, min_value=low, max_value=high, initial=multiplier
            )
        places = {special: place for place, special in enumerate(reversed(start.rule_set.specials), start=1)}
        for special in SPECIAL_TYPES:
            self.fields[f"specials.{special.key}"] = forms.TypedChoiceField(
                label=_("Place of %(type)s") % {"type": TYPE_LABELS[special.key]},
                choices=[
                    ("", _("Not played")),
                    (1, _("1 (the best)")),
                    *((n, str(n)) for n in range(2, len(SPECIAL_TYPES) + 1)),
                ],
                coerce=int,
                required=False,
                initial=places.get(special),
            )

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        groups = {
            _("The game"): ["play", "deck", "jokers", "joker_ties"],
            _("What counts as a special hand"): [
                "five_small_total",
                "five_small_card",
                "silver_tens",
                "gold_tens",
                "ace_high_straight",
            ],
            _("Comparing cards"): ["ace_high", "suit_order"],
            _("Balances"): ["cap", "cap_wins", "banker_cap", "remainder"],
            _("Rounding"): ["unit", "tolerance"],
            _("Commission"): ["commission_percent", "commission_from", "commission_on"],
        }
        return [(title, [self[name] for name in names]) for title, names in groups.items()]

    def band_rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"commission_bands.{row}.{key}"] for key in BAND_KEYS] for row in self._band_rows]

    def type_rows(self) -> Iterator[TypeRow]:
        """Best first, with the specials that are not played above them all."""
        played = self.start.rule_set.specials
        unplayed = [special for special in SPECIAL_TYPES if special not in played]
        for hand_type in reversed([*PLAIN_TYPES, *played, *unplayed]):
            shares_tie = HandType.NIU_1 <= hand_type < HandType.NIU_9
            yield TypeRow(
                hand_type,
                self[f"specials.{hand_type.key}"] if hand_type.is_special else None,
                self[f"multipliers.{hand_type.key}"],
                None if shares_tie else self[f"ties.{hand_type.tie_key}"],
            )

    def clean_name(self) -> str:
        try:
            name = read_rules_name(self.cleaned_data["name"])
        except RulesError as error:
            raise forms.ValidationError(str(error)) from None
        # A new version changes what every source that uses the name plays, so it must be meant.
        if name != self.start.name and versions_of(name).exists():
            raise forms.ValidationError(_("This name is taken. To change those rules, start from them."))
        return name

    def clean(self) -> None:
        if self.errors:
            return
        values = self.cleaned_data
        options: dict[str, Any] = {
            option: values[option] for option in SINGLE_OPTIONS if values[option] not in (None, "")
        }
        options["commission_bands"] = self._bands()
        options["bet_kinds"] = self.start.rule_set.all_options["bet_kinds"]
        options["specials"] = self._specials()
        options["multipliers"] = {
            hand_type.key: values[f"multipliers.{hand_type.key}"] for hand_type in TYPES
        }
        options["ties"] = {hand_type.tie_key: values[f"ties.{hand_type.tie_key}"] for hand_type in TYPES}
        if options.get("play") == "best_hand":
            for key in ["no_niu", "niu", "niu_niu", *options["specials"]]:
                if options["ties"][key] in ("banker", "push"):
                    self.add_error(
                        f"ties.{key}", _("When the best hand takes all, cards must break every tie.")
                    )
        if not self.errors:
            try:
                self.rule_set = RuleSet.from_options(options)
            except RulesError as error:
                self.add_error(error.attr if error.attr in self.fields else None, str(error))

    def _bands(self) -> list[dict[str, Decimal]]:
        """The rows that are filled in, in ascending order however they were typed."""
        by_start: dict[Decimal, dict[str, Decimal]] = {}
        for row in self._band_rows:
            cells = {key: self.cleaned_data[f"commission_bands.{row}.{key}"] for key in BAND_KEYS}
            band = {key: number for key, number in cells.items() if number is not None}
            if band and "over" not in band:
                self.add_error(
                    f"commission_bands.{row}.over", _("Say where this band starts. 0 covers every win.")
                )
            elif band and by_start.setdefault(band["over"], band) is not band:
                self.add_error(f"commission_bands.{row}.over", _("Another band already starts here."))
        if by_start and self.cleaned_data["commission_percent"]:
            self.add_error(
                "commission_percent", _("The bands take the place of this. Set it to 0, or clear them.")
            )
        return [by_start[over] for over in sorted(by_start)]

    def _specials(self) -> list[str]:
        by_place: dict[int, str] = {}
        for special in SPECIAL_TYPES:
            name = f"specials.{special.key}"
            if (place := self.cleaned_data[name]) and by_place.setdefault(place, special.key) != special.key:
                self.add_error(
                    name, _("%(type)s already has this place.") % {"type": TYPE_LABELS[by_place[place]]}
                )
        return [by_place[place] for place in sorted(by_place, reverse=True)]


def _option_field(option: str, initial: Any) -> forms.Field:
    label = str(OPTION_LABELS[option])
    if isinstance(initial, bool):
        return forms.BooleanField(label=label, initial=initial, required=False)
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
            choices=_choices(option),
            required=False,
            help_text=_("This matters only where wins are capped too."),
        )
    return forms.ChoiceField(label=label, initial=initial, choices=_choices(option), required=False)


def _band_fields(row: int, band: dict[str, str]) -> dict[str, forms.Field]:
    cells = {
        "over": (_("Band %(number)s: wins above"), HIGHEST_POINTS),
        "percent": (_("Band %(number)s: percentage"), HIGHEST_COMMISSION),
        "fixed": (_("Band %(number)s: fixed points"), HIGHEST_POINTS),
    }
    return {
        key: _optional_number(label % {"number": row + 1}, band.get(key), highest)
        for key, (label, highest) in cells.items()
    }


def _optional_number(label: str, initial: str | None, highest: int) -> forms.Field:
    return forms.DecimalField(
        label=label,
        initial=initial and Decimal(initial),
        min_value=0,
        max_value=highest,
        decimal_places=2,
        required=False,
    )


def _choices(option: str) -> list[tuple[str, str]]:
    values = SUIT_ORDERS if option == "suit_order" else CHOICE_LABELS[option]
    return [(value, capfirst(str(value_label(option, value)))) for value in values]
