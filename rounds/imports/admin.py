"""Withdrawing a whole import, one bounded step a request."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rounds.actor import Actor, actor_for
from rounds.cases.bulk import size_of_import, withdraw_import
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Import
from rounds.web.admin import ListAdmin, ListFilters, reason_field, when, who
from rounds.web.pages import work_in
from rules.paging import Page, page_of_ids

CARRIED = ("after", "total", "done", "already", "left")


class ImportFilters(ListFilters):
    q = None  # type: ignore[assignment]


class WithdrawalForm(forms.Form):
    """Carries the place and the counts from step to step. Starting again from the top is harmless."""

    reason = reason_field()

    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        for name in CARRIED:
            self.fields[name] = forms.IntegerField(
                required=False, min_value=0, max_value=LARGEST_ID, widget=forms.HiddenInput
            )


@admin.register(Import)
class ImportAdmin(ListAdmin):
    heading = _("Imports")
    about = _("An import that was read with the wrong rules or zone can be withdrawn whole. Newest first.")
    nothing = _("No file has been imported.")
    filters = ImportFilters
    list_display = ["link", "id", when, who, "source"]

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        rows = actor.narrow(Import.objects.all(), player=None)
        return page_of_ids(rows, limit, after=wanted["cursor"], newest_first=True)

    @admin.display(description=_("File"))
    def link(self, row: Import) -> str:
        url = reverse("admin:rounds_import_change", args=[row.pk])
        return format_html('<a href="{}"><bdi>{}</bdi></a>', url, row.name)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        actor, imported = actor_for(request), self.get_object(request, object_id)
        if imported is None:
            raise Http404
        if request.method == "POST" and not actor.is_operator:
            raise PermissionDenied
        work_in(request, imported.source)
        form = WithdrawalForm(request.POST if request.method == "POST" else None)
        context = {"title": imported.name, "opts": self.opts, "imported": imported, "form": form}
        if form.is_valid():
            context["progress"] = _step(imported, form.cleaned_data, actor)
        else:
            context["total"] = size_of_import(imported)
        return TemplateResponse(
            request, "admin/cases/import.html", self.admin_site.each_context(request) | context
        )


def _step(imported: Import, given: dict[str, Any], actor: Actor) -> dict[str, Any]:
    so_far = {name: given[name] or 0 for name in CARRIED}
    tally, after = withdraw_import(
        imported=imported, reason=given["reason"], actor=actor, after=so_far["after"]
    )
    return {
        "reason": given["reason"],
        "after": after,
        "total": so_far["total"],
        "done": so_far["done"] + tally.done,
        "already": so_far["already"] + tally.already,
        "left": so_far["left"] + len(tally.skipped),
    }
