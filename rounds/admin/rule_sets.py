from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from rounds.admin.base import StaffAdmin
from rounds.queries.scope import scope_for
from rules.engine.differences import describe_differences
from rules.engine.rule_set import CLASSIC
from rules.forms import RuleSetForm
from rules.models import RuleVersion
from rules.queries import find_written_version, house_rules, presets
from rules.services import add_rules


@admin.register(RuleVersion)
class RuleVersionAdmin(StaffAdmin):
    """A stored version never changes, so the only write is adding one."""

    list_display = ["label", "version", "at", "creator", "page"]
    ordering = ["name", "-version"]
    search_fields = ["name", "fingerprint"]
    readonly_fields = ["name", "version", "differences", "fingerprint", "at", "creator", "page"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return scope_for(request).is_operator

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, *self._operators_columns(request)]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*self.readonly_fields, *self._operators_columns(request)]

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        # Not the admin's own form view, whose transaction would hold the write lock while odds are counted.
        if not self.has_add_permission(request):
            raise PermissionDenied
        start = find_written_version(request.GET.get("from", "classic"), request.GET.get("version", ""))
        if start is None:
            raise Http404
        form = RuleSetForm(request.POST if request.method == "POST" else None, start)
        if form.is_valid():
            stored = add_rules(
                name=form.cleaned_data["name"], rule_set=form.rule_set, by=scope_for(request).by
            )
            saved = _(
                "%(name)s is saved as version %(version)s. Sources with this name as their rules play it."
            )
            self.message_user(request, saved % {"name": stored.name, "version": stored.version})
            return redirect("admin:rules_ruleversion_change", stored.pk)
        context = {
            **self.admin_site.each_context(request),
            "title": _("Add a rule set"),
            "opts": self.opts,
            "form": form,
            "starts": presets() + house_rules(),
        }
        return TemplateResponse(request, "rules/admin_form.html", context)

    @admin.display(description=_("name"), ordering="name")
    def label(self, stored: RuleVersion) -> str:
        return str(stored) if stored.named.is_unnamed else stored.name

    @admin.display(description=_("differences from classic"))
    def differences(self, stored: RuleVersion) -> str:
        sentences = describe_differences(stored.named.rule_set, CLASSIC)
        return format_html_join("", "{}<br>", ([sentence] for sentence in sentences)) or "–"

    @admin.display(description=_("page"))
    def page(self, stored: RuleVersion) -> str:
        address = reverse("rule-set", args=[stored.name])
        return format_html('<a href="{}?version={}">{}</a>', address, stored.version, _("Rules and odds"))

    @admin.display(description=_("change"))
    def follow_up(self, stored: RuleVersion) -> str:
        query = urlencode({"from": stored.name, "version": str(stored.version)})
        address = reverse("admin:rules_ruleversion_add")
        return format_html('<a href="{}?{}">{}</a>', address, query, _("Start from these rules"))

    def _operators_columns(self, request: HttpRequest) -> list[str]:
        return ["follow_up"] if self.has_add_permission(request) else []
