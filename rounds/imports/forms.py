"""How an upload is read, as a form."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from rounds.core.profile import IGNORE, Profile
from rounds.imports.reading.columns import find_places, locate
from rounds.imports.upload_state import UploadState
from rounds.models import Upload
from rounds.sources.admin import rule_choices, zone_choices
from rules import RulesError
from rules.engine.card_codes import SCHEMES
from rules.engine.exact_json import read_json

MOST_HEADERS = 100
FROM_THE_FILE = ("", _("Tell from the file"))
ENCODINGS = {"utf-8": "UTF-8", "gb18030": "GBK / GB18030", "cp950": "Big5", "cp1252": "Windows-1252"}
COLUMN_LABELS = {
    "": _("Ignore"),
    "round": _("Round"),
    "played_at": _("Time"),
    "table": _("Table"),
    "seat": _("Seat"),
    "player": _("Player"),
    "display_name": _("Display name"),
    "robot": _("Robot"),
    "role": _("Banker or player"),
    "cards": _("Cards"),
    "bet": _("Bet"),
    "base": _("Base that the bet multiplies"),
    "bid": _("Banker's bid"),
    "balance": _("Balance"),
    "claimed_type": _("Claimed hand type"),
    "paid": _("Payout"),
    "rules": _("Rules"),
}
_PROFILE_FIELDS = (
    "encoding",
    "date_order",
    "decimal_mark",
    "merged_cells",
    "sheet",
    "card_codes",
    "type_codes",
)

# Several headers for one of these are its parts. For any other column they are a mistake.
JOINABLE = ("played_at", "cards")


class CodesField(forms.CharField):
    """A scheme's name, or a table written as JSON."""

    def prepare_value(self, value: object) -> object:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, Mapping) else value

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return read_json(text) if text.startswith("{") else text
        except RulesError as error:
            raise forms.ValidationError(str(error)) from None


class ReadingForm(forms.Form):
    rules = forms.ChoiceField(label=_("Rules"), required=False)
    timezone = forms.ChoiceField(
        label=_("Time zone"), required=False, help_text=_("For times without an offset.")
    )
    date_order = forms.ChoiceField(
        label=_("Date order"),
        required=False,
        choices=[FROM_THE_FILE, ("dmy", _("Day first")), ("mdy", _("Month first")), ("ymd", _("Year first"))],
    )
    decimal_mark = forms.ChoiceField(
        label=_("Decimal mark"),
        required=False,
        choices=[FROM_THE_FILE, (".", _("Point: 1,480.50")), (",", _("Comma: 1.480,50"))],
    )
    encoding = forms.ChoiceField(label=_("Encoding"), required=False)
    card_codes = CodesField(
        label=_("Card numbers"),
        required=False,
        max_length=500,
        help_text=_("The scheme, if cards are logged as numbers."),
        widget=forms.TextInput({"list": "card-schemes"}),
    )
    type_codes = CodesField(
        label=_("Hand type numbers"),
        required=False,
        max_length=2000,
        help_text=_('For numbers outside 0–10: classic, or a table like {"-1": "no_niu"}.'),
    )
    merged_cells = forms.ChoiceField(
        label=_("A blank date or table"),
        required=False,
        choices=[FROM_THE_FILE, ("within", _("Is missing")), ("across", _("Repeats the round above"))],
    )
    sheet = forms.CharField(
        label=_("Sheet"), required=False, max_length=100, help_text=_("Empty for every sheet.")
    )
    restart = forms.TypedChoiceField(
        label=_("Round numbers restart in each"), required=False, coerce=int, empty_value=None
    )
    remember = forms.BooleanField(
        label=_("Save for this source, so that its next file is read the same way"), required=False
    )

    card_schemes = list(SCHEMES)

    def __init__(self, upload: Upload, state: UploadState, data: Mapping[str, Any] | None = None) -> None:
        file, self._columns = state.progress.file, upload.profile.get("columns", {})
        self.header = file.header[:MOST_HEADERS]
        chosen, restart = choices_of(self.header, self._columns)
        initial = {**upload.profile, "rules": upload.rules, "timezone": upload.timezone, "restart": restart}
        super().__init__(data, initial=initial)
        default = _("The source's: %(name)s") % {"name": upload.source.rules}
        encodings = {name: name for name in [upload.profile.get("encoding")] if name} | ENCODINGS
        named = [(position, name or f"#{position + 1}") for position, name in enumerate(self.header)]
        self._offer("rules", [("", default), *rule_choices(upload.rules or "classic")])
        self._offer("timezone", [("", _("Not chosen")), *zone_choices()])
        self._offer("encoding", [FROM_THE_FILE, *encodings.items()])
        self._offer("restart", [("", _("They do not restart")), *named])
        for position, name in named:
            self.fields[f"column_{position}"] = forms.ChoiceField(
                label=name,
                required=False,
                choices=list(COLUMN_LABELS.items()),
                initial=chosen.get(position, ""),
            )
        if not self.header:
            del self.fields["restart"], self.fields["merged_cells"]
        if file.encoding:
            del self.fields["sheet"]
        if state.option in self.fields:
            self.fields[state.option].widget.attrs |= {"aria-invalid": "true", "autofocus": True}

    @property
    def option_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "remember" and not field.name.startswith("column_")]

    @property
    def column_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_")]

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        profile = {
            name: value for name in _PROFILE_FIELDS if (value := given.get(name, self.initial.get(name)))
        }
        chosen = {each: ours for each in range(len(self.header)) if (ours := given[f"column_{each}"])}
        if columns := columns_of(self.header, chosen, given.get("restart"), self._columns):
            profile["columns"] = columns
        try:
            Profile.from_options(profile)
        except RulesError as error:
            self.add_error(error.attr if error.attr in self.fields else None, str(error))
        # What `change_reading` takes.
        self.choices = {
            "profile": profile,
            **{name: given[name] for name in ("rules", "timezone", "remember")},
        }

    def _offer(self, name: str, choices: list[tuple[Any, Any]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices


def choices_of(header: Sequence[str], columns: Mapping[str, str]) -> tuple[dict[int, str], int | None]:
    """Our column at each position, and the position of the header that round numbers restart in."""
    places = find_places(header, columns)
    restart = None
    if len(places.get("round", ())) == 1 and len(places["round"][0]) == 2:
        restart, number = places["round"][0]
        places["round"] = [(number,)]
    chosen = {each: ours for ours, found in places.items() for positions in found for each in positions}
    return chosen, restart


def columns_of(
    header: Sequence[str], chosen: Mapping[int, str], restart: int | None, before: Mapping[str, str]
) -> dict[str, str]:
    """Only what the headers do not say themselves, and whatever `before` says of other files' headers."""
    if (dict(chosen), restart) == choices_of(header, before):
        return dict(before)

    def name(position: int) -> str:
        return header[position] if locate(header[position], header) == [(position,)] else f"#{position + 1}"

    usual = find_places(header, {})
    columns = {theirs: ours for theirs, ours in before.items() if not locate(theirs, header)}
    columns |= {name(each): IGNORE for each in choices_of(header, {})[0] if each not in chosen}
    for ours in dict.fromkeys(chosen.values()):
        positions = [each for each in sorted(chosen) if chosen[each] == ours]
        if len(positions) > 1 and ours not in JOINABLE:
            raise ValidationError(_("Choose only one header for the column %(column)s.") % {"column": ours})
        if ours == "round" and restart is not None:
            positions.insert(0, restart)
        if [sorted(each) for each in usual.get(ours, ())] != [positions]:
            columns["+".join(map(name, positions))] = ours
    return columns
