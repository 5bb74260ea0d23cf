from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rounds.admin.cases import columns
from rounds.admin.cases.lists import CaseListAdmin, Found, ListFilters
from rounds.admin.cases.many import confirmation
from rounds.models import Correction, Proposal
from rounds.queries.corrections import CorrectionInRound, find_corrections
from rounds.queries.queues import waiting_proposals
from rounds.queries.scope import Scope, scope_for
from rounds.queries.search import rounds_called
from rounds.services.batches import mark_all_applied

CHANGE_COLUMNS = [
    columns.change_kind,
    columns.change_entries,
    columns.change_reason,
    columns.who,
    columns.when,
]


@admin.register(Proposal)
class ProposalAdmin(CaseListAdmin):
    heading = _("Corrections awaiting approval")
    about = _(
        "These pass their source's approval limit, so a second auditor must approve them. Oldest first."
    )
    nothing = _("Nothing is awaiting approval.")
    queue = "approvals"
    list_display = ["link", *CHANGE_COLUMNS, "source"]

    def find(self, scope: Scope, wanted: dict[str, Any], limit: int) -> Found:
        rows = waiting_proposals(scope).filter(pk__gt=wanted["cursor"] or 0)
        if wanted["q"]:
            rows = rows.filter(proposal__round__in=rounds_called(scope, wanted["q"]))
        return Found.first(list(rows.order_by("pk").values_list("pk", flat=True)[: limit + 1]), limit)


class CorrectionFilters(ListFilters):
    show = forms.ChoiceField(
        label=_("Show"),
        required=False,
        choices=[("", _("Not yet applied")), ("applied", _("Applied in the game")), ("all", _("All"))],
    )


@admin.register(Correction)
class CorrectionAdmin(CaseListAdmin):
    heading = _("Corrections")
    about = _(
        "We keep score and move no points, so a correction is owed until it is marked applied. Oldest first."
    )
    nothing = _("No corrections here. Those that the game has yet to apply are listed by default.")
    filters = CorrectionFilters
    list_display = ["link", *CHANGE_COLUMNS, "in_game", "source"]
    actions = ["mark_applied"]

    def find(self, scope: Scope, wanted: dict[str, Any], limit: int) -> Found:
        ids = find_corrections(
            scope,
            applied={"": False, "applied": True, "all": None}[wanted["show"]],
            after=wanted["cursor"] or 0,
            limit=limit + 1,
            round_ids=rounds_called(scope, wanted["q"]) if wanted["q"] else None,
        )
        return Found.first(ids, limit)

    @admin.display(description=_("In the game"))
    def in_game(self, row: Any) -> str:
        record = row.case.record
        settlement = next(each for each in record.corrections if each.id == row.pk)
        if CorrectionInRound(record, settlement).owed:
            return format_html('<span class="badge warning">{}</span>', _("Not yet applied"))
        return (
            format_html('<span class="badge success">{}</span>', _("Applied"))
            if settlement.applied_at
            else "–"
        )

    @admin.action(description=_("Mark as applied in the game"))
    def mark_applied(self, request: HttpRequest, queryset: QuerySet[Correction]) -> HttpResponse | None:
        rows: list[Any] = list(queryset.order_by("pk"))
        if "confirm" in request.POST:
            marked = mark_all_applied(correction_ids=[row.pk for row in rows], actor=scope_for(request))
            messages.success(request, _("Corrections marked as applied: %(count)s.") % {"count": marked})
            return None
        self.annotate(rows, "")
        return confirmation(
            self,
            request,
            title=_("Mark as applied in the game"),
            about=_("Do this only once the game has booked these entries. A mark cannot be taken back."),
            lines=[(row.pk, self.link(row), columns.change_entries(row), self.in_game(row)) for row in rows],
            ready=True,
        )
