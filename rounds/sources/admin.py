"""The admin's screens for sources and for stored rule sets."""

import tomllib
from functools import cache
from itertools import chain
from typing import Any
from zoneinfo import available_timezones

import tomli_w
from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from rounds.actor import actor_for, is_superuser
from rounds.core.profile import Profile
from rounds.core.schedule import Schedule, as_toml
from rounds.jobs.odds import request_odds
from rounds.ledger.safeguards import set_approval_limit
from rounds.models import LimitChange, Source
from rounds.sources.queries import schedule_of
from rounds.sources.services import add_source, change_source, read_source_name
from rounds.web.admin import StaffAdmin, admin_page
from rounds.web.fields import as_form_error
from rounds.web.pages import url_with
from rounds.web.wording import author, link, local_time
from rules import parse_amount
from rules.engine.amounts import format_amount
from rules.engine.differences import describe_differences
from rules.engine.labels import PRESET_LABELS
from rules.engine.presets import PRESETS
from rules.engine.rule_set import CLASSIC
from rules.engine.values import LONGEST_MESSAGE, read_text
from rules.forms import RuleSetForm
from rules.models import RuleVersion
from rules.queries import find_rules, find_version, house_rules, means_preset, presets
from rules.services import add_rules
from rules.templatetags.points import points

LIMIT_CHANGES_SHOWN = 10


def rule_choices(current: str) -> list[tuple[str, str]]:
    # Rules that came without a name are stored under their fingerprint, and there may be any number.
    named = RuleVersion.objects.exclude(name=F("fingerprint")).order_by("name")
    names = dict.fromkeys([*PRESETS, *named.values_list("name", flat=True), current])
    return [(name, f"{PRESET_LABELS[name]} ({name})" if means_preset(name) else name) for name in names]


@cache
def zone_choices() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(available_timezones() - {"localtime"})]


class SourceForm(forms.ModelForm[Source]):
    rules = forms.ChoiceField(
        label=_("Default rules"),
        initial="classic",
        help_text=_("For rounds that name none. Rounds already recorded keep theirs."),
    )
    schedule_text = forms.CharField(
        label=_("Rules by room and date"),
        required=False,
        widget=forms.Textarea({"rows": 10, "class": "vLargeTextField", "spellcheck": "false"}),
        help_text=_(
            "Changes to the default rules, as TOML: [[override]] for some rooms or from some date, and "
            "[[menu]] for what other rooms may play. The preview of an import can save this for you."
        ),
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
            "Leave it empty for no approvals. Every change is logged."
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
        profile = {key: value for key, value in source.profile.items() if value is not None}
        self.initial["profile_text"] = tomli_w.dumps(profile)
        self.initial["schedule_text"] = as_toml(schedule_of(source).sections)
        self.initial["limit"] = "" if source.approval_limit is None else format_amount(source.approval_limit)

    def clean_name(self) -> str:
        with as_form_error():
            return read_source_name(self.cleaned_data["name"])

    def clean_limit(self) -> int | None:
        with as_form_error():
            limit = parse_amount(text) if (text := self.cleaned_data["limit"]) else None
        if limit and limit < 0:
            raise forms.ValidationError(_("A limit cannot be below zero."))
        return limit

    def clean_schedule_text(self) -> Schedule:
        sections = _from_toml(self.cleaned_data["schedule_text"])
        with as_form_error():
            return Schedule.from_options(sections, find_rules(self.cleaned_data.get("rules", "classic")))

    def clean_profile_text(self) -> dict[str, Any]:
        profile = _from_toml(self.cleaned_data["profile_text"])
        with as_form_error():
            Profile.from_options(profile)
            for text in chain(*profile.get("columns", {}).items()):
                read_text(text, LONGEST_MESSAGE)
        return profile


@admin.register(Source)
class SourceAdmin(StaffAdmin):
    form = SourceForm
    list_display = ["name", "rules", "timezone", "limit_in_points", "entries"]
    list_select_related = ["checkpoint"]
    has_add_permission = StaffAdmin.has_operate_permission

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return actor_for(request).is_operator

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        actor = actor_for(request)
        return [
            "name",
            "rules",
            "schedule_text" if actor.is_operator else "schedule",
            "timezone",
            "limit" if is_superuser(actor) else "limit_in_points",
            "profile_text" if actor.is_operator else "profile",
            *(["limit_changes", "verifier_key"] if obj else []),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["limit_in_points", "limit_changes", "verifier_key", *(["name"] if obj else [])]

    def save_model(self, request: HttpRequest, obj: Source, form: Any, change: bool) -> None:
        actor, data = actor_for(request), form.cleaned_data
        chosen = {"rules": data["schedule_text"], "timezone": obj.timezone, "profile": data["profile_text"]}
        if change:
            change_source(source=obj, actor=actor, **chosen)
        else:
            obj.pk = add_source(name=obj.name, actor=actor, **chosen).pk
        if is_superuser(actor) and "limit" in form.changed_data:
            set_approval_limit(source=obj, limit=data["limit"], actor=actor)

    @admin.display(description=_("approval limit"))
    def limit_in_points(self, source: Source) -> str:
        return _in_words(source.approval_limit)

    @admin.display(description=_("latest changes of the limit"))
    def limit_changes(self, source: Source) -> str:
        changes = LimitChange.objects.filter(source=source).order_by("-log_index")[:LIMIT_CHANGES_SHOWN]
        rows = [
            (local_time(one.at, source), author(one.by), *map(_in_words, (one.old_limit, one.new_limit)))
            for one in changes
        ]
        return format_html_join("", "{} · {}: {} → {}<br>", rows) or "–"

    @admin.display(description=_("log entries"))
    def entries(self, source: Source) -> str:
        return f"{source.checkpoint.size:,}"

    @admin.display(description=_("verifier key"))
    def verifier_key(self, source: Source) -> str:
        return source.checkpoint.verifier_key


def _in_words(limit: int | None) -> str:
    return str(_("No approvals")) if limit is None else points(limit)


def _from_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise forms.ValidationError(_("This is not TOML: %(cause)s") % {"cause": error}) from None


@admin.register(RuleVersion)
class RuleVersionAdmin(StaffAdmin):
    """A stored version never changes, so the only write is adding one."""

    list_display = ["label", "version", "at", "creator", "page"]
    ordering = ["name", "-version"]
    search_fields = ["name", "fingerprint"]
    readonly_fields = ["name", "version", "differences", "fingerprint", "at", "creator", "page"]
    has_add_permission = StaffAdmin.has_operate_permission

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, "follow_up"] if self.has_add_permission(request) else self.list_display

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*self.readonly_fields, *(["follow_up"] if self.has_add_permission(request) else [])]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        start = find_version(request.GET.get("from", "classic"), request.GET.get("version", ""))
        if start is None:
            raise Http404
        form = RuleSetForm(request.POST if request.method == "POST" else None, start)
        if form.is_valid():
            name, by = form.cleaned_data["name"], actor_for(request).by
            stored = add_rules(name=name, rule_set=form.rule_set, by=by, with_odds=False)
            request_odds([form.rule_set])
            saved = _(
                "%(name)s is saved as version %(version)s. Sources with this name as their rules play it."
            )
            self.message_user(request, saved % {"name": stored.name, "version": stored.version})
            return redirect("admin:rules_ruleversion_change", stored.pk)
        context = {"title": _("Add a rule set"), "form": form, "starts": presets() + house_rules()}
        return admin_page(request, "rules/admin_form.html", RuleVersion, **context)

    @admin.display(description=_("name"), ordering="name")
    def label(self, stored: RuleVersion) -> str:
        return str(stored) if stored.named.is_unnamed else stored.name

    @admin.display(description=_("differences from classic"))
    def differences(self, stored: RuleVersion) -> str:
        sentences = describe_differences(stored.named.rule_set, CLASSIC)
        return format_html_join("", "{}<br>", ([sentence] for sentence in sentences)) or "–"

    @admin.display(description=_("page"))
    def page(self, stored: RuleVersion) -> str:
        return link(url_with("rule-set", stored.name, version=stored.version), _("Rules and odds"))

    @admin.display(description=_("change"))
    def follow_up(self, stored: RuleVersion) -> str:
        query = {"from": stored.name, "version": stored.version}
        return link(url_with("admin:rules_ruleversion_add", **query), _("Start from these rules"))
