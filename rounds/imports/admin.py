"""Withdrawing a whole import, one bounded step a request."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rounds.actor import Actor, actor_for
from rounds.cases.admin.bulk import StepForm
from rounds.cases.services import withdraw_rounds
from rounds.ledger.holdings import held_by_others, overlaps, rounds_of
from rounds.models import Import
from rounds.web.admin import ListAdmin, ListFilters, when, who
from rounds.web.pages import work_in
from rules.paging import Page, page_of_ids


class ImportFilters(ListFilters):
    q = None  # type: ignore[assignment]


@admin.register(Import)
class ImportAdmin(ListAdmin):
    heading = _("Imports")
    about = _("An import that was read with the wrong rules or zone can be withdrawn whole. Newest first.")
    nothing = _("No file has been imported.")
    filters = ImportFilters
    list_display = ["link", "id", "standing", when, who, "source"]

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        rows = actor.narrow(Import.objects.all(), player=None)
        return page_of_ids(rows, limit, after=wanted["cursor"], newest_first=True)

    @admin.display(description=_("File"))
    def link(self, row: Import) -> str:
        url = reverse("admin:rounds_import_change", args=[row.pk])
        return format_html('<a href="{}"><bdi>{}</bdi></a>', url, row.name)

    def annotate(self, rows: list[Any], source: str) -> None:
        found = overlaps(rows)
        for row in rows:
            row.overlaps = found[row.pk]

    @admin.display(description=_("Status"))
    def standing(self, row: Any) -> str:
        if row.withdrawn_at:
            return format_html('<span class="badge">{}</span>', _("Withdrawn"))
        others = ", ".join(map(str, row.overlaps))
        return _("Overlaps with: %(imports)s") % {"imports": others} if others else "–"

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        actor, imported = actor_for(request), self.get_object(request, object_id)
        if imported is None:
            raise Http404
        if request.method == "POST" and not actor.is_operator:
            raise PermissionDenied
        work_in(request, imported.source)
        form = StepForm(request.POST if request.method == "POST" else None)
        context = {"title": imported.name, "opts": self.opts, "imported": imported, "form": form}
        if form.is_valid():
            work = partial(
                withdraw_rounds, reason=form.cleaned_data["reason"], actor=actor, imported=imported
            )
            context["progress"] = form.step(imported, lambda ids: work(round_ids=ids), live=False)
        else:
            live = rounds_of(imported, live=True)
            context |= {"total": live.count(), "kept": held_by_others(imported, live).count()}
        return TemplateResponse(
            request, "admin/cases/import.html", self.admin_site.each_context(request) | context
        )
