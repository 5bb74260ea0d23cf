"""Finding a round, and the queue of flagged ones."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.html import format_html_join
from django.utils.translation import gettext_lazy as _

from rounds.admin.base import ROW_ID
from rounds.admin.cases import columns
from rounds.admin.cases.lists import CaseListAdmin, Found, ListFilters
from rounds.admin.cases.many import act_on_many
from rounds.admin.cases.screen import CaseScreen
from rounds.models import FlaggedRound, Round
from rounds.models.state import STATUS_LABELS
from rounds.queries.cases import get_case
from rounds.queries.filters import MomentField, RoundFilter, TextField
from rounds.queries.queues import Place, flagged_rounds, most_at_stake
from rounds.queries.rounds import Cursor
from rounds.queries.scope import Scope, scope_for
from rounds.queries.search import refusals_called, rounds_called, search_rounds
from rounds.wording import describe_finding

ACTIONS = [
    *(act_on_many(action, "audit") for action in ("resettle", "top_up", "accept", "void")),
    act_on_many("withdraw", "operate"),
]


def _pair_field() -> forms.Field:
    return forms.RegexField(r"\A[0-9]{1,17}-[0-9]{1,18}\Z", required=False, widget=forms.HiddenInput)


class SearchFilters(ListFilters):
    """For rounds, recorded or refused. Times are in each source's own zone."""

    player = TextField(label=_("Player"), required=False)
    table = TextField(label=_("Table"), required=False)
    since = MomentField(
        label=_("From"), required=False, widget=forms.TextInput({"placeholder": "2026-03-01 20:00"})
    )
    until = MomentField(
        label=_("Before"), required=False, widget=forms.TextInput({"placeholder": "2026-03-02"})
    )


def round_filter(wanted: dict[str, Any]) -> RoundFilter:
    names = ("player", "table", "since", "until", "status")
    return RoundFilter(**{name: wanted[name] for name in names if name in wanted})


class RoundFilters(SearchFilters):
    status = forms.ChoiceField(
        label=_("Status"), required=False, choices=[("", _("All but withdrawn")), *STATUS_LABELS.items()]
    )
    cursor = _pair_field()

    def refused(self) -> list[int]:
        """A round that cannot be found may be one that was refused."""
        ref = self.is_valid() and self.cleaned_data["q"]
        return refusals_called(self.scope, ref) if ref else []


@admin.register(Round)
class RoundAdmin(CaseListAdmin):
    heading = _("Find a round")
    about = _(
        "Names must match exactly, and times are in the source's zone. A ref finds its round in any state."
    )
    nothing = _("No round matches. Check the spelling, or look among the refused rounds.")
    filters = RoundFilters
    list_display = ["link", columns.played, "table", "players", columns.status, "source"]
    actions = ACTIONS

    def find(self, scope: Scope, wanted: dict[str, Any], limit: int) -> Found:
        if wanted["q"] and (ids := rounds_called(scope, wanted["q"])):
            return Found(ids)
        after = Cursor.parse(wanted["cursor"]) if wanted["cursor"] else None
        places = search_rounds(scope, wanted["q"], round_filter(wanted), after, limit + 1)
        return Found(
            [each.round_id for each in places[:limit]], places[limit - 1] if places[limit:] else None
        )

    def round_of(self, row: Any) -> int:
        return int(row.pk)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not ROW_ID.fullmatch(object_id):
            raise Http404
        return CaseScreen(request, get_case(scope_for(request), int(object_id))).respond()

    @admin.display(description=_("Players"))
    def players(self, row: Any) -> str:
        record = row.case.record
        return columns.named_amounts(record, [(hand.seat, hand.net) for hand in record.hands])


class FlaggedFilters(ListFilters):
    cursor = _pair_field()


@admin.register(FlaggedRound)
class FlaggedRoundAdmin(CaseListAdmin):
    heading = _("Flagged rounds")
    about = _("What the game reported differs from the rules. The most points at stake come first.")
    nothing = _("No flagged round is waiting.")
    filters = FlaggedFilters
    queue = "flagged"
    list_display = ["link", columns.at_stake, "findings", columns.status, columns.played, "table", "source"]
    actions = ACTIONS

    def find(self, scope: Scope, wanted: dict[str, Any], limit: int) -> Found:
        rows = flagged_rounds(scope)
        if wanted["q"]:
            rows = rows.filter(pk__in=rounds_called(scope, wanted["q"]))
        after = Place(*map(int, wanted["cursor"].split("-"))) if wanted["cursor"] else None
        places = most_at_stake(rows, after, limit + 1)
        following = "{}-{}".format(*places[limit - 1]) if places[limit:] else None
        return Found([each.round_id for each in places[:limit]], following)

    @admin.display(description=_("Findings"))
    def findings(self, row: Any) -> str:
        lines = [(describe_finding(finding),) for finding in row.case.record.findings]
        return format_html_join("", '<span class="excerpt">{}</span>', lines)
