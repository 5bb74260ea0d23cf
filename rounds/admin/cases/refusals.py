from typing import Any

from django import forms
from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rounds.admin.cases import columns
from rounds.admin.cases.lists import Found, ListAdmin
from rounds.admin.cases.rounds import SearchFilters, round_filter
from rounds.models import Refusal
from rounds.queries.filters import TextField
from rounds.queries.scope import Scope
from rounds.queries.search import refusals_called, search_refusals
from rounds.templatetags.records import local_time
from rules.engine.errors import REFUSAL_CODES


class RefusalFilters(SearchFilters):
    q = TextField(label=_("Ref or any text"), required=False)
    code = forms.ChoiceField(
        label=_("Code"), required=False, choices=[("", _("All")), *((code, code) for code in REFUSAL_CODES)]
    )


@admin.register(Refusal)
class RefusalAdmin(ListAdmin):
    heading = _("Refused rounds")
    about = _("Rounds that cannot have happened or could not be read, kept as they arrived. Newest first.")
    nothing = _("No refused round matches.")
    filters = RefusalFilters
    list_display = ["link", "code", "cause", "played", "table", columns.when, "source"]
    fields = ["ref", "code", "cause", "played", "table", "source", "imported", "arrived", "log_index", "text"]
    readonly_fields = ["cause", "played", "arrived", "text"]

    def find(self, scope: Scope, wanted: dict[str, Any], limit: int) -> Found:
        if wanted["q"] and (ids := refusals_called(scope, wanted["q"])):
            return Found(ids)
        return Found(
            *search_refusals(
                scope,
                wanted["q"],
                round_filter(wanted),
                code=wanted["code"],
                before=wanted["cursor"],
                limit=limit,
            )
        )

    @admin.display(description=_("Ref"))
    def link(self, row: Refusal) -> str:
        url = reverse("admin:rounds_refusal_change", args=[row.pk])
        return format_html('<a href="{}"><bdi>{}</bdi></a>', url, row.ref or _("No ref"))

    @admin.display(description=_("Reason"))
    def cause(self, row: Refusal) -> str:
        return format_html('<span class="excerpt">{}</span>', row.detail)

    @admin.display(description=_("Played"))
    def played(self, row: Refusal) -> str:
        return local_time(row.played_at, row.source) if row.played_at else "–"

    @admin.display(description=_("Arrived"))
    def arrived(self, row: Refusal) -> str:
        return format_html("{} · {}", columns.when(row), columns.who(row))

    @admin.display(description=_("As it arrived"))
    def text(self, row: Refusal) -> str:
        return format_html('<pre tabindex="0">{}</pre>', row.raw)
