import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import Any
from zoneinfo import available_timezones

import tomli_w
from django import forms
from django.contrib import admin
from django.db.models import F
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from rounds.admin.base import StaffAdmin
from rounds.drafts.profile import Profile
from rounds.drafts.values import LONGEST_MESSAGE, read_text
from rounds.models import Source
from rounds.queries.accounts import is_superuser
from rounds.queries.scope import scope_for
from rounds.services.approval_limits import set_approval_limit
from rounds.services.sources import add_source, change_source, read_source_name
from rules import RulesError, parse_amount
from rules.engine.amounts import format_amount
from rules.engine.presets import PRESETS
from rules.models import RuleVersion
from rules.templatetags.points import points


def rule_choices(current: str) -> list[tuple[str, str]]:
    # Rules that came without a name are stored under their fingerprint, and there may be any number.
    named = RuleVersion.objects.exclude(name=F("fingerprint")).order_by("name")
    names = dict.fromkeys([*PRESETS, *named.values_list("name", flat=True), current])
    return [(name, name) for name in names]


@cache
def zone_choices() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(available_timezones() - {"localtime"})]


class SourceForm(forms.ModelForm[Source]):
    rules = forms.ChoiceField(
        label=_("Default rules"),
        initial="classic",
        help_text=_("For rounds that name none. Rounds already recorded keep theirs."),
    )
    timezone = forms.ChoiceField(
        label=_("Time zone"),
        required=False,
        choices=lambda: [("", _("Not chosen")), *zone_choices()],
        help_text=_("Where its days begin, and how a time without an offset is read."),
    )
    limit = forms.CharField(
        label=_("Approval limit"),
        required=False,
        widget=forms.TextInput({"inputmode": "decimal"}),
        help_text=_(
            "In points. Once a round's corrections together would pass it, a second auditor must approve. "
            "Leave it empty for no approvals."
        ),
    )
    profile_text = forms.CharField(
        label=_("Reading profile"),
        required=False,
        widget=forms.Textarea({"rows": 6, "class": "vLargeTextField", "spellcheck": "false"}),
        help_text=_("How its files are read, as TOML. The preview of an import can save this for you."),
    )

    class Meta:
        model = Source
        fields = ["name", "rules", "timezone"]
        help_texts = {"name": _("It cannot be changed later.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        source = self.instance
        rules = self.fields["rules"]
        assert isinstance(rules, forms.ChoiceField)
        rules.choices = rule_choices(source.rules)
        self.initial["profile_text"] = _as_toml(source.profile)
        self.initial["limit"] = "" if source.approval_limit is None else format_amount(source.approval_limit)

    def clean_name(self) -> str:
        with _as_field_error():
            return read_source_name(self.cleaned_data["name"])

    def clean_limit(self) -> int | None:
        if not self.cleaned_data["limit"]:
            return None
        with _as_field_error():
            limit = parse_amount(self.cleaned_data["limit"])
        if limit < 0:
            raise forms.ValidationError(_("A limit cannot be below zero."))
        return limit

    def clean_profile_text(self) -> dict[str, Any]:
        try:
            profile = tomllib.loads(self.cleaned_data["profile_text"])
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(_("This is not TOML: %(cause)s") % {"cause": error}) from None
        with _as_field_error():
            Profile.from_options(profile)
            for text in chain(*profile.get("columns", {}).items()):
                read_text(text, LONGEST_MESSAGE)
        return profile


@admin.register(Source)
class SourceAdmin(StaffAdmin):
    form = SourceForm
    list_display = ["name", "rules", "timezone", "limit_in_points", "entries"]
    list_select_related = ["checkpoint"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return scope_for(request).is_operator

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return scope_for(request).is_operator

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        scope = scope_for(request)
        return [
            "name",
            "rules",
            "timezone",
            "limit" if is_superuser(scope) else "limit_in_points",
            "profile_text" if scope.is_operator else "profile",
            *(["verifier_key"] if obj else []),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["limit_in_points", "verifier_key", *(["name"] if obj else [])]

    def save_model(self, request: HttpRequest, obj: Source, form: Any, change: bool) -> None:
        actor = scope_for(request)
        chosen = {"rules": obj.rules, "timezone": obj.timezone, "profile": form.cleaned_data["profile_text"]}
        if change:
            change_source(source=obj, actor=actor, **chosen)
        else:
            obj.pk = add_source(name=obj.name, actor=actor, **chosen).pk
        if is_superuser(actor) and "limit" in form.changed_data:
            set_approval_limit(source=obj, limit=form.cleaned_data["limit"], actor=actor)

    @admin.display(description=_("approval limit"))
    def limit_in_points(self, source: Source) -> str:
        return str(_("No approvals")) if source.approval_limit is None else points(source.approval_limit)

    @admin.display(description=_("log entries"))
    def entries(self, source: Source) -> str:
        return f"{source.checkpoint.size:,}"

    @admin.display(description=_("verifier key"))
    def verifier_key(self, source: Source) -> str:
        return source.checkpoint.verifier_key


def _as_toml(profile: dict[str, Any]) -> str:
    return tomli_w.dumps({key: value for key, value in profile.items() if value is not None})


@contextmanager
def _as_field_error() -> Iterator[None]:
    try:
        yield
    except RulesError as error:
        raise forms.ValidationError(str(error)) from None
