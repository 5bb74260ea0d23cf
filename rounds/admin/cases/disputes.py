from typing import Any

from django import forms
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from rounds.admin.cases import columns
from rounds.admin.cases.lists import CaseListAdmin, Found, ListFilters
from rounds.models import Dispute
from rounds.models.disputes import Stage
from rounds.queries.filters import TextField
from rounds.queries.queues import disputes_in
from rounds.queries.scope import Scope
from rounds.queries.search import disputes_about
from rounds.templatetags.dispute_panel import stage_badge

ANY_STATE = "all"


class DisputeFilters(ListFilters):
    q = TextField(label=_("Ref or player"), required=False)
    state = forms.ChoiceField(
        label=_("State"), required=False, choices=[*Stage.choices, (ANY_STATE, _("All"))]
    )


@admin.register(Dispute)
class DisputeAdmin(CaseListAdmin):
    heading = _("Disputes")
    about = _("Those still to be decided are listed oldest first, the others newest first.")
    nothing = _("No disputes here. Players open them from a round's replay.")
    filters = DisputeFilters
    related = ("source", "player")
    queue = "disputes"
    list_display = [
        "link",
        "player",
        "excerpt",
        "stage",
        columns.status,
        columns.at_stake,
        columns.when,
        "source",
    ]

    def find(self, scope: Scope, wanted: dict[str, Any], limit: int) -> Found:
        state = wanted["state"] or Stage.OPEN
        rows = disputes_in(scope, "" if state == ANY_STATE else state)
        if wanted["q"]:
            rows = rows.filter(pk__in=disputes_about(scope, wanted["q"]))
        oldest_first = state in (Stage.OPEN, Stage.AWAITING_APPROVAL)
        if cursor := wanted["cursor"]:
            rows = rows.filter(pk__gt=cursor) if oldest_first else rows.filter(pk__lt=cursor)
        ids = rows.order_by("pk" if oldest_first else "-pk").values_list("pk", flat=True)
        return Found.first(list(ids[: limit + 1]), limit)

    def case_query(self, row: Any) -> dict[str, Any]:
        return {"queue": self.queue, "dispute": row.pk}

    @admin.display(description=_("Message"))
    def excerpt(self, row: Any) -> str:
        return columns.excerpt(row.message)

    @admin.display(description=_("State"))
    def stage(self, row: Any) -> str:
        return stage_badge(row.case.dispute(row.pk).stage)
