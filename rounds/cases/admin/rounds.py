"""Finds a recorded or a refused round, and lists the flagged ones."""

from functools import partial
from operator import attrgetter
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds.actor import Actor, actor_for
from rounds.cases import queues
from rounds.cases.actions import Accept, Resettle, TopUp, Void, Withdraw
from rounds.cases.admin import lists
from rounds.cases.admin.bulk import bulk_action, rejudge, rejudging_page
from rounds.cases.admin.lists import MOST_NAMED, CaseListAdmin, and_more, at_stake, named_amounts, status
from rounds.cases.admin.screen import CaseScreen
from rounds.cases.case import get_case
from rounds.history.filters import RoundFilter
from rounds.history.queries import Cursor, as_many_as_fit, find_rounds
from rounds.models import FlaggedRound, Refusal, Round
from rounds.models.state import STATUS_LABELS
from rounds.web.admin import ListAdmin, ListFilters, column, when, who
from rounds.web.fields import HandTypeField, MomentField, TextField, any_of_field, row_id
from rounds.web.wording import describe_finding, known_net, link, local_time
from rules.engine.errors import REFUSAL_CODES
from rules.engine.hand_types import BY_KEY
from rules.paging import Page, paginate

ADMIN_ACTIONS = [*map(bulk_action, (Resettle, TopUp, Void, Accept, Withdraw)), rejudge]


def _moment_field(label: StrOrPromise, example: str) -> MomentField:
    return MomentField(label=label, required=False, widget=forms.TextInput({"placeholder": example}))


class SearchFilters(ListFilters):
    """The filters that recorded and refused rounds share. Times are in each source's own zone."""

    player = TextField(label=_("Player"), required=False)
    table = TextField(label=_("Table"), required=False)
    since = _moment_field(_("From"), "2026-03-01 20:00")
    until = _moment_field(_("Before"), "2026-03-02")

    def zones(self) -> list[str]:
        sources = self.actor.sources() if self.is_valid() else []
        return sorted({str(source.zone) for source in sources})


def round_filter(wanted: dict[str, Any]) -> RoundFilter:
    names = ("player", "table", "since", "until", "status")
    given = {name: wanted[name] for name in names if name in wanted}
    return RoundFilter(**given, type=BY_KEY.get(wanted.get("type", "")), loose=True)


class PairFilters(ListFilters):
    """For a list that is ordered by something and then by id, so that its cursor is a pair."""

    cursor = forms.RegexField(r"\A[0-9]{1,17}-[0-9]{1,18}\Z", required=False, widget=forms.HiddenInput)


class RoundFilters(PairFilters, SearchFilters):
    q = TextField(label=_("Ref or anything else"), required=False)
    type = HandTypeField(label=_("Hand type"), required=False)
    status = any_of_field(_("Status"), STATUS_LABELS, _("All but withdrawn"))

    def clean(self) -> dict[str, Any]:
        """Add `holders`, the rounds with the ref that was typed, and `search`, for any other words."""
        given = self.cleaned_data
        if not self.errors and given["q"]:
            given["holders"] = queues.rounds_called(self.actor, given["q"])
            if not given["holders"]:
                given["search"] = queues.read_search(self.actor, given["q"], round_filter(given))
        return given

    def refused(self) -> list[int]:
        """The ids of refusals with the ref that was sought, as a missing round may have been refused."""
        ref = self.is_valid() and self.cleaned_data["q"]
        return queues.rounds_called(self.actor, ref, Refusal) if ref else []


def _rounds_at(places: Page[Any]) -> Page[int]:
    rows, following = as_many_as_fit(places)
    return Page([place.round_id for place in rows], following)


@admin.register(Round)
class RoundAdmin(CaseListAdmin):
    heading = _("Find a round")
    about = _(
        "Type a ref, a player's id or nickname, a table, a time or a hand type, "
        "or several with commas between. A ref finds its round in any state."
    )
    nothing = _("No round matches. Check the spelling, or look among the refused rounds.")
    filters = RoundFilters
    round_of = attrgetter("pk")
    list_display = ["link", lists.played, "table", "players", status, "source"]
    actions = ADMIN_ACTIONS

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        search = wanted.get("search")
        if wanted["q"] and not search:
            return Page(wanted["holders"])
        sought = search.wanted if search else round_filter(wanted)
        after = Cursor.parse(wanted["cursor"])
        return _rounds_at(paginate(lambda count: find_rounds(actor, sought, after=after, limit=count), limit))

    def get_urls(self) -> list[URLPattern]:
        rejudging = path("rejudge/", self.admin_site.admin_view(rejudging_page), name="rejudge_rounds")
        return [rejudging, *super().get_urls()]

    def change_view(self, request: HttpRequest, object_id: str, *more: Any, **options: Any) -> HttpResponse:
        return CaseScreen(request, get_case(actor_for(request), row_id(object_id))).respond()

    @admin.display(description=_("Players"))
    def players(self, row: Any) -> str:
        nets = {one.seat: net for one in row.case.record.stakes if (net := known_net(one)) is not None}
        return named_amounts(row.case.record, nets)


@admin.register(FlaggedRound)
class FlaggedRoundAdmin(CaseListAdmin):
    heading = _("Flagged rounds")
    about = _("What the game reported differs from the rules. The most points at stake come first.")
    nothing = _("No flagged round is waiting.")
    filters = PairFilters
    queue = "flagged"
    list_display = ["link", at_stake, "findings", status, lists.played, "table", "source"]
    actions = ADMIN_ACTIONS

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        rows = queues.flagged_rounds(actor)
        if wanted["q"]:
            rows = rows.filter(pk__in=queues.rounds_called(actor, wanted["q"]))
        after = queues.Place(*map(int, wanted["cursor"].split("-"))) if wanted["cursor"] else None
        return _rounds_at(paginate(partial(queues.most_at_stake, rows, after), limit))

    @admin.display(description=_("Findings"))
    def findings(self, row: Any) -> str:
        findings = row.case.record.findings
        lines = [describe_finding(finding) for finding in findings[:MOST_NAMED]]
        lines = lines or [gettext("What the game was told to book differs from what these rules call for.")]
        listed = format_html_join("", '<span class="excerpt">{}</span>', zip(lines))
        return format_html("{}{}", listed, and_more(len(findings) - MOST_NAMED))


class RefusalFilters(SearchFilters):
    q = TextField(label=_("Ref or any text"), required=False)
    code = any_of_field(_("Code"), {code: code for code in REFUSAL_CODES}, _("All"))


cause = column(_("Reason"), lambda row: format_html('<span class="excerpt">{}</span>', row.detail))
played = column(_("Played"), lambda row: local_time(row.played_at, row.source) if row.played_at else "–")
arrived = column(_("Arrived"), lambda row: format_html("{} · {}", when(row), who(row)))
raw = column(_("As it arrived"), lambda row: format_html('<pre tabindex="0">{}</pre>', row.raw))


@admin.register(Refusal)
class RefusalAdmin(ListAdmin):
    heading = _("Refused rounds")
    about = _("Rounds that cannot have happened or could not be read, kept as they arrived. Newest first.")
    nothing = _("No refused round matches.")
    filters = RefusalFilters
    list_display = ["link", "code", cause, played, "table", when, "source"]
    fields = ["ref", "code", cause, played, "table", "source", "imported", arrived, "log_index", raw]
    readonly_fields = [cause, played, arrived, raw]

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        if wanted["q"] and (ids := queues.rounds_called(actor, wanted["q"], Refusal)):
            return Page(ids)
        sought = round_filter(wanted)
        return queues.search_refusals(actor, wanted["q"], sought, wanted["code"], wanted["cursor"], limit)

    @admin.display(description=_("Ref"))
    def link(self, row: Refusal) -> str:
        return link(reverse("admin:rounds_refusal_change", args=[row.pk]), row.ref or _("No ref"))
