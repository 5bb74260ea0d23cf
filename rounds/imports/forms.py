"""The forms of the import pages: choosing files, and saying how they are read."""

import json
import tomllib
from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.utils.html import escape
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds.core.profile import LONGEST_MAPPING, Profile
from rounds.core.schedule import as_json
from rounds.imports.column_choices import choices_of, columns_of, with_roles
from rounds.imports.preview import Preview
from rounds.imports.queries import PLAIN_OPTIONS, WORK_OUT, free_rules_name
from rounds.models import Source, Upload
from rounds.sources.admin import rule_choices, zone_choices
from rounds.sources.queries import held_rules
from rounds.sources.services import read_source_name
from rounds.verdicts.wording import COLUMN_LABELS
from rules import RulesError
from rules.engine.card_codes import SCHEMES
from rules.engine.exact_json import read_json

MOST_HEADERS = 100
FROM_THE_FILE = ("", _("Tell from the file"))
ENCODINGS = {"utf-8": "UTF-8", "gb18030": "GBK / GB18030", "cp950": "Big5", "cp1252": "Windows-1252"}
_PROFILE_FIELDS = (*PLAIN_OPTIONS, "card_codes", "type_codes", "mapping", "base")
TOO_LARGE = _(
    "The file is past the limit of 100 MB. Gzip it, or use the import_rounds command, which has no limit."
)
EXAMPLE_MAPPING = """\
{ref: .id, played_at: .time,
 hands: [.seats[] | {player: .uid, banker: .dealer,
   cards: .cards, bet: .stake, paid: .win}]}"""
AS_CODE = {"spellcheck": "false", "autocapitalize": "off", "autocomplete": "off"}


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        files = [clean_one(file) for file in data or [None]]
        if sum(file.size for file in files) > settings.LARGEST_UPLOAD:
            raise forms.ValidationError(TOO_LARGE)
        return files


class UploadForm(forms.Form):
    file = FilesField(
        label=_("Files"),
        help_text=_(
            "Tables, workbooks, JSON, logs or SQL dumps, plain or in an archive, up to 100 MB in all."
        ),
        widget=FilesInput({"data-largest": settings.LARGEST_UPLOAD, "data-too-large": TOO_LARGE}),
    )
    source = forms.ModelChoiceField(
        Source.objects.all(),
        label=_("Source"),
        help_text=_("The game server or club that these rounds were played at."),
        empty_label=None,
        to_field_name="name",
    )
    new_source = forms.CharField(
        label=_("Or a new source"),
        required=False,
        max_length=100,
        help_text=_("Its name. Each source has its own players, rules and log, and cannot be deleted."),
    )

    def clean_new_source(self) -> str:
        try:
            return read_source_name(name) if (name := self.cleaned_data["new_source"]) else ""
        except RulesError as error:
            raise forms.ValidationError(str(error)) from None


class ConfirmationForm(forms.Form):
    """What `confirm_upload` takes. It has only the fields that this upload leaves a choice about."""

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    rules_name = forms.CharField(label=_("Name for these rules"), max_length=100, required=False)
    remember = forms.BooleanField(
        label=_("Keep the profile, the rules and the answers for this source's next rounds"), required=False
    )
    change_zone = forms.TypedChoiceField(
        label=_("Which zone should its reports use?"),
        widget=forms.RadioSelect,
        coerce=lambda word: word == "on",
    )
    force = forms.BooleanField(label=_("I have checked, and want it recorded as it is"), required=False)

    def __init__(self, upload: Upload, preview: Preview, data: Mapping[str, Any] | None = None) -> None:
        source, held = upload.source, held_rules(upload.source)
        # A source's rules are never switched, nor its profile spoilt, unless someone asks for that.
        findings, schedule = preview.findings, preview.findings.schedule
        is_safe = not findings.failure and not (held and upload.rules)
        initial = {"seen": preview.fingerprint, "rules_name": free_rules_name(source), "remember": is_safe}
        super().__init__(data, initial=initial)
        if schedule and not schedule.default.is_unnamed:
            del self.fields["rules_name"]
        is_same = held and schedule and as_json(held.options) == as_json(schedule.options)
        if is_same and findings.profile == source.profile:
            del self.fields["remember"]
        if source.timezone and upload.timezone and source.timezone != upload.timezone:
            zones = {"own": upload.timezone, "usual": source.timezone}
            choices = {
                "on": _("%(own)s: change the source's time zone") % zones,
                "off": _("%(usual)s: only this file is in another zone") % zones,
            }
            _offer(self, "change_zone", list(choices.items()))
        else:
            del self.fields["change_zone"]
        self.fields["force"].widget.attrs["required"] = True


class BaseField(forms.CharField):
    """One number, or a line for each table as a profile has them."""

    def prepare_value(self, value: object) -> object:
        if isinstance(value, Mapping):
            return "\n".join(
                f"{json.dumps(table, ensure_ascii=False)} = {base}" for table, base in value.items()
            )
        return value

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        if "=" not in text:
            return text
        try:
            bases = tomllib.loads(text, parse_float=str)
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(_("This is not TOML: %(cause)s") % {"cause": error}) from None
        return bases.get("base", bases)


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


class RoleField(forms.ChoiceField):
    """Which of a record's paths plays a role, with some of each path's values."""

    def __init__(self, role: str, choice: Mapping[str, Any]) -> None:
        samples = {each["path"]: ", ".join(each["samples"]) for each in choice["candidates"]}
        super().__init__(
            label=COLUMN_LABELS[role],
            required=False,
            choices=[
                ("", _("Not in the file")),
                *((path, f"{path}: {text}") for path, text in samples.items()),
            ],
            initial=choice["chosen"] or "",
            # Help text is not escaped.
            help_text=escape(samples.get(choice["chosen"], "")),
        )


class DetectedField(forms.ChoiceField):
    """An option that is told from the file, unless someone chooses."""

    def __init__(self, label: StrOrPromise, choices: Mapping[str, StrOrPromise]) -> None:
        super().__init__(label=label, required=False, choices=[FROM_THE_FILE, *choices.items()])


class ReadingForm(forms.Form):
    rules = forms.ChoiceField(label=_("Rules"), required=False)
    timezone = forms.ChoiceField(
        label=_("Time zone"), required=False, help_text=_("For times without an offset.")
    )
    date = forms.CharField(
        label=_("Day of play"),
        required=False,
        help_text=_("For a log without times."),
        widget=forms.TextInput({"type": "date"}),
    )
    date_order = DetectedField(
        _("Date order"), {"dmy": _("Day first"), "mdy": _("Month first"), "ymd": _("Year first")}
    )
    decimal_mark = DetectedField(_("Decimal mark"), {".": _("Point: 1,480.50"), ",": _("Comma: 1.480,50")})
    encoding = forms.ChoiceField(label=_("Encoding"), required=False)
    card_codes = CodesField(
        label=_("Card numbers"),
        required=False,
        max_length=500,
        help_text=_("The scheme, if cards are logged as numbers. Left empty, it is worked out."),
        widget=forms.TextInput({"list": "card-schemes"}),
    )
    type_codes = CodesField(
        label=_("Hand type numbers"),
        required=False,
        max_length=10_000,
        help_text=_('For numbers outside 0–10: classic, or a table like {"-1": "no_niu"}.'),
    )
    merged_cells = DetectedField(
        _("A blank date or table"), {"within": _("Is missing"), "across": _("Repeats the round above")}
    )
    sheet = forms.CharField(
        label=_("Sheet or SQL table"), required=False, max_length=100, help_text=_("Empty for all of them.")
    )
    backslashes = DetectedField(
        _("A backslash in a cell"),
        {"plain": _("Is an ordinary character"), "escape": _("Escapes, as in MySQL")},
    )
    mapping = forms.CharField(
        label=_("Mapping"),
        required=False,
        max_length=LONGEST_MAPPING,
        help_text=_(
            "A jq program that gets one record, and yields its rounds. With one, columns play no part."
        ),
        widget=forms.Textarea({"rows": 14, "wrap": "off", "placeholder": EXAMPLE_MAPPING, **AS_CODE}),
    )
    base = BaseField(
        label=_("Base stake"),
        required=False,
        max_length=1_000_000,
        help_text=_(
            'For a log that holds only multiples: one number, or a line for each table, like "1001" = 5.'
        ),
        widget=forms.Textarea({"rows": 2, **AS_CODE}),
    )
    restart = forms.TypedChoiceField(
        label=_("Round numbers restart in each"), required=False, coerce=int, empty_value=None
    )
    remember = forms.BooleanField(
        label=_("Save for this source, so that its next file is read the same way"), required=False
    )

    card_schemes = {name: codes.example for name, codes in SCHEMES.items()}

    def __init__(self, upload: Upload, preview: Preview, data: Mapping[str, Any] | None = None) -> None:
        self._given, self._columns = upload.profile, upload.profile.get("columns", {})
        # What was recognised or worked out is shown, and counts as given only once it has been changed.
        self._recognised, self._learnt = preview.recognised_options, preview.findings.learnt
        options = self._recognised | upload.profile | preview.findings.learnt
        self.roles = preview.findings.choices
        is_mapped = options.get("mapping") or options.get("roles") or self.roles
        self.header = [] if is_mapped else preview.findings.header[:MOST_HEADERS]
        chosen, restart = choices_of(self.header, self._columns)
        initial = {**options, "rules": upload.rules, "timezone": upload.timezone, "restart": restart}
        super().__init__(data, initial=initial)
        encodings = {name: name for name in [upload.profile.get("encoding")] if name} | ENCODINGS
        named = [(position, name or f"#{position + 1}") for position, name in enumerate(self.header)]
        usual = [("", _("Work them out"))]
        if held_rules(upload.source):
            usual = [("", _("The source's")), (WORK_OUT, _("Work them out"))]
        current = upload.source.rules if upload.rules in ("", WORK_OUT) else upload.rules
        _offer(self, "rules", [*usual, *rule_choices(current)])
        _offer(self, "timezone", [("", _("Not chosen")), *zone_choices()])
        _offer(self, "encoding", [FROM_THE_FILE, *encodings.items()])
        _offer(self, "restart", [("", _("They do not restart")), *named])
        for position, name in named:
            self.fields[f"column_{position}"] = forms.ChoiceField(
                label=name,
                required=False,
                choices=list(COLUMN_LABELS.items()),
                initial=chosen.get(position, ""),
            )
        for role, choice in self.roles.items():
            self.fields[f"role_{role}"] = RoleField(role, choice)
        if not self.header:
            del self.fields["restart"], self.fields["merged_cells"]
        if not (preview.findings.has_sheets or preview.option == "sheet" or options.get("sheet")):
            del self.fields["sheet"]
        for name in ("backslashes", "date"):
            if not (preview.option == name or options.get(name)):
                del self.fields[name]
        # It takes no focus, which would scroll the page past the report and the reason.
        self.needed_field = self[preview.option] if preview.option in self.fields else None
        if self.needed_field is not None:
            self.needed_field.field.widget.attrs["aria-invalid"] = "true"

    @property
    def option_fields(self) -> list[forms.BoundField]:
        apart = ("remember", "mapping", "base")
        return [field for field in self if field.name not in apart and field not in self.column_fields]

    @property
    def column_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(("column_", "role_"))]

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        profile = {
            name: value for name in _PROFILE_FIELDS if (value := given.get(name, self.initial.get(name)))
        }
        if "mapping" in profile:
            profile["mapping"] = profile["mapping"].replace("\r\n", "\n")
        # The whole profile is for trying the mapping, before anything is saved.
        self.whole_profile = dict(profile)
        if profile.get("mapping") == self._recognised.get("mapping", "").strip():
            # It is still the shipped profile, which will be recognised again, so only additions are kept.
            profile = {name: value for name, value in profile.items() if value != self._recognised.get(name)}
            profile.pop("mapping", None)
        for name, value in self._learnt.items():
            if name in profile and _as_text(profile[name]) == _as_text(value):
                del profile[name]
                profile |= {name: self._given[name]} if name in self._given else {}
        if "roles" in self._given and "mapping" not in profile:
            profile["roles"] = self._given["roles"]
        chosen = {at: ours for at in range(len(self.header)) if (ours := given[f"column_{at}"])}
        columns = columns_of(self.header, chosen, given.get("restart"), self._columns)
        if columns := with_roles(columns, self.roles, {role: given[f"role_{role}"] for role in self.roles}):
            profile["columns"] = columns
        try:
            Profile.from_options(profile)
        except RulesError as error:
            self.add_error(error.attr if error.attr in self.fields else None, str(error))
        # What `change_reading` takes.
        self.choices: dict[str, Any] = {
            "profile": profile,
            **{name: given[name] for name in ("rules", "timezone", "remember")},
        }


def _as_text(option: object) -> object:
    """An option as it comes back from a field, where numbers have become text."""
    return {key: str(value) for key, value in option.items()} if isinstance(option, Mapping) else str(option)


def _offer(form: forms.Form, name: str, choices: list[tuple[Any, Any]]) -> None:
    field = form.fields[name]
    assert isinstance(field, forms.ChoiceField)
    field.choices = choices
