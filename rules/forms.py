"""A rule set as a form, for hosts who do not write TOML."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from rules import HandType, RulesError, RuleSet
from rules.engine.hand_types import KEYS, SPECIAL_KEYS, SPECIAL_TYPES
from rules.engine.labels import CHOICE_LABELS, OPTION_LABELS, TYPE_LABELS, value_label
from rules.engine.named import NamedRules, read_rules_name
from rules.engine.options import (
    BAND_KEYS,
    LONGEST_KIND,
    MOST_BANDS,
    MOST_BET_KINDS,
    MULTIPLIER_RANGE,
    NUMBERS,
    RANGES,
    SUIT_ORDERS,
    TYPES_WITH_SETS,
)
from rules.engine.values import LONGEST_NAME
from rules.queries import versions_of

# The options that take one field. The bands and the kinds of bet each take a table of them.
SINGLE_OPTIONS = [option for option in OPTION_LABELS if option not in ("commission_bands", "bet_kinds")]
SPARE_BAND_ROWS = 3
SPARE_KIND_COLUMNS = 2
HELP_TEXTS = {
    **dict.fromkeys(RANGES, gettext_lazy("In points.")),
    "commission_percent": gettext_lazy("The percentage of each win that goes to the house."),
    "tolerance": gettext_lazy(
        "In points, for a game that rounds in its own way. A gap this small is no finding."
    ),
    "banker_cap": gettext_lazy("This matters only where wins are capped too."),
}


class RuleSetForm(forms.Form):
    """Fields are named as the options are, such as `multipliers.bomb`, so that errors find their field."""

    rule_set: RuleSet

    def __init__(self, data: QueryDict | None, start: NamedRules) -> None:
        super().__init__(data, label_suffix="")
        self.start = start
        options = start.rule_set.all_options
        name = "" if start.is_preset or start.is_unnamed else start.name
        self.fields["name"] = forms.CharField(label=_("Name"), max_length=LONGEST_NAME, initial=name)
        self.fields |= {option: _option_field(option, options[option]) for option in SINGLE_OPTIONS}
        self.fields |= _type_fields(options)
        bands = (options["commission_bands"] + [{}] * SPARE_BAND_ROWS)[:MOST_BANDS]
        kinds = (list(options["bet_kinds"].items()) + [("", {})] * SPARE_KIND_COLUMNS)[:MOST_BET_KINDS]
        self._band_rows, self._kind_columns = range(len(bands)), range(len(kinds))
        for row, band in enumerate(bands):
            self.fields |= _band_fields(row, band)
        for column, (kind, table) in enumerate(kinds):
            self.fields |= _kind_fields(column, kind, table)

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        limits = [*RANGES, "silver_tens", "gold_tens", "ace_high_straight", "specials_need_niu"]
        groups = {
            _("The game"): ["play", "deck", "extra_bases"],
            _("Jokers"): ["jokers", "joker_ties", "joker_specials"],
            _("What counts as a special hand"): limits,
            _("Comparing cards"): ["ace_high", "suit_order"],
            _("Balances"): ["cap", "cap_wins", "banker_cap", "remainder"],
            _("Rounding"): ["unit", "tolerance"],
            _("Commission"): ["commission_percent", "commission_from", "commission_on"],
        }
        return [(title, [self[name] for name in names]) for title, names in groups.items()]

    def band_rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"commission_bands.{row}.{key}"] for key in BAND_KEYS] for row in self._band_rows]

    def kind_names(self) -> list[forms.BoundField]:
        return [self[f"bet_kinds.{column}.name"] for column in self._kind_columns]

    def kind_rows(self) -> Iterator[tuple[HandType, list[forms.BoundField]]]:
        for kind in (row["type"] for row in self.type_rows()):
            yield kind, [self[f"bet_kinds.{column}.{kind.key}"] for column in self._kind_columns]

    def has_kinds(self) -> bool:
        return any(field.value() for field in self if field.name.startswith("bet_kinds."))

    def type_rows(self) -> Iterator[dict[str, Any]]:
        """Best first, with the specials that are not played above them all."""
        ladder = self.start.rule_set.ladder
        for kind in reversed([*ladder, *(special for special in SPECIAL_TYPES if special not in ladder)]):
            yield {
                "type": kind,
                "place": self[f"specials.{kind.key}"] if kind.is_special else None,
                "pays": self[f"multipliers.{kind.key}"],
                # Niu 1 to 9 share one, which stands beside niu 9.
                "tie": None if HandType.NIU_1 <= kind < HandType.NIU_9 else self[f"ties.{kind.tie_key}"],
            }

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
        options = {option: values[option] for option in SINGLE_OPTIONS if values[option] not in (None, "")}
        options["commission_bands"] = self._bands()
        options["bet_kinds"] = self._kinds()
        # What is chosen for jokers that are not in play must not make these rules differ from their like.
        if options.get("jokers") != "wild":
            del options["joker_specials"]
        if options.get("jokers", "none") == "none":
            options.pop("joker_ties", None)
        options["specials"] = self._specials()
        options |= {option: self._filled_in(option) for option in ("multipliers", "ties")}
        if options.get("play") == "best_hand":
            for key in ["no_niu", "niu", "niu_niu", *options["specials"]]:
                if options["ties"][key] in ("banker", "push"):
                    cause = _("When the best hand takes all, cards must break every tie.")
                    self.add_error(f"ties.{key}", cause)
        if not self.errors:
            try:
                self.rule_set = RuleSet.from_options(options)
            except RulesError as error:
                self.add_error(error.attr if error.attr in self.fields else None, str(error))

    def _filled_in(self, table: str) -> dict[str, Any]:
        cells = ((*name.rpartition("."), value) for name, value in self.cleaned_data.items())
        return {key: value for start, _dot, key, value in cells if start == table and value not in (None, "")}

    def _bands(self) -> list[dict[str, Decimal]]:
        """The rows that are filled in, in ascending order however they were typed."""
        by_start: dict[Decimal, dict[str, Decimal]] = {}
        for row in self._band_rows:
            band, start = self._filled_in(f"commission_bands.{row}"), f"commission_bands.{row}.over"
            if band and "over" not in band:
                self.add_error(start, _("Say where this band starts. 0 covers every win."))
            elif band and by_start.setdefault(band["over"], band) is not band:
                self.add_error(start, _("Another band already starts here."))
        if by_start and self.cleaned_data["commission_percent"]:
            self.add_error(
                "commission_percent", _("The bands take the place of this. Set it to 0, or clear them.")
            )
        return [by_start[over] for over in sorted(by_start)]

    def _kinds(self) -> dict[str, dict[str, int]]:
        kinds: dict[str, dict[str, int]] = {}
        for column in self._kind_columns:
            table, field = self._filled_in(f"bet_kinds.{column}"), f"bet_kinds.{column}.name"
            name = table.pop("name", "")
            if name in kinds:
                self.add_error(field, _("Another kind of bet has this name."))
            elif name:
                kinds[name] = table
            elif table:
                self.add_error(field, _("Name this kind of bet, or clear its multipliers."))
        return kinds

    def _specials(self) -> list[str]:
        by_place: dict[int, str] = {}
        for key, place in self._filled_in("specials").items():
            if (first := by_place.setdefault(place, key)) != key:
                cause = _("%(type)s already has this place.") % {"type": TYPE_LABELS[first]}
                self.add_error(f"specials.{key}", cause)
        return [by_place[place] for place in sorted(by_place, reverse=True)]


def _option_field(option: str, initial: Any) -> forms.Field:
    shown = {"label": str(OPTION_LABELS[option]), "initial": initial, "help_text": HELP_TEXTS.get(option, "")}
    if isinstance(initial, bool):
        return forms.BooleanField(required=False, **shown)
    if isinstance(initial, list):
        values = CHOICE_LABELS.get(option) or SPECIAL_KEYS
        choices = [(value, capfirst(str(value_label(option, [value])))) for value in values]
        return forms.MultipleChoiceField(
            choices=choices, required=False, widget=forms.CheckboxSelectMultiple, **shown
        )
    if option in RANGES:
        return _whole(RANGES[option], **shown)
    if option in NUMBERS:
        return _number(NUMBERS[option], **shown)
    return forms.ChoiceField(choices=_choices(option), required=False, **shown)


def _type_fields(options: dict[str, Any]) -> Iterator[tuple[str, forms.Field]]:
    for key, rule in options["ties"].items():
        label = _("Tie at %(type)s") % {"type": TYPE_LABELS[key]}
        choices = [choice for choice in _choices("ties") if choice[0] != "set_rank" or key in TYPES_WITH_SETS]
        yield f"ties.{key}", forms.ChoiceField(label=label, choices=choices, initial=rule)
    for key, multiplier in options["multipliers"].items():
        label = _("%(type)s pays") % {"type": TYPE_LABELS[key]}
        yield f"multipliers.{key}", _whole(MULTIPLIER_RANGE, label=label, initial=multiplier)
    places = {key: place for place, key in enumerate(reversed(options["specials"]), start=1)}
    lower = [(place, str(place)) for place in range(2, len(SPECIAL_TYPES) + 1)]
    offered = [("", _("Not played")), (1, _("1 (the best)")), *lower]
    for key in SPECIAL_KEYS:
        label = _("Place of %(type)s") % {"type": TYPE_LABELS[key]}
        field = forms.TypedChoiceField(
            label=label, choices=offered, coerce=int, required=False, initial=places.get(key)
        )
        yield f"specials.{key}", field


def _band_fields(row: int, band: dict[str, str]) -> Iterator[tuple[str, forms.Field]]:
    labels = {
        "over": _("Band %(number)s: wins above"),
        "percent": _("Band %(number)s: percentage"),
        "fixed": _("Band %(number)s: fixed points"),
    }
    for key, highest in BAND_KEYS.items():
        label = labels[key] % {"number": row + 1}
        yield f"commission_bands.{row}.{key}", _number(highest, label=label, initial=band.get(key))


def _kind_fields(column: int, name: str, table: dict[str, int]) -> Iterator[tuple[str, forms.Field]]:
    prefix, label = f"bet_kinds.{column}.", _("Kind of bet %(number)s: name") % {"number": column + 1}
    yield prefix + "name", forms.CharField(label=label, max_length=LONGEST_KIND, initial=name, required=False)
    for key in KEYS:
        label = _("Kind of bet %(number)s: %(type)s pays") % {"number": column + 1, "type": TYPE_LABELS[key]}
        yield prefix + key, _whole(MULTIPLIER_RANGE, label=label, initial=table.get(key), required=False)


def _whole(bounds: tuple[int, int], **shown: Any) -> forms.Field:
    return forms.IntegerField(min_value=bounds[0], max_value=bounds[1], **shown)


def _number(highest: int, **shown: Any) -> forms.Field:
    return forms.DecimalField(min_value=0, max_value=highest, decimal_places=2, required=False, **shown)


def _choices(option: str) -> list[tuple[str, str]]:
    values = SUIT_ORDERS if option == "suit_order" else CHOICE_LABELS[option]
    return [(value, capfirst(str(value_label(option, value)))) for value in values]
