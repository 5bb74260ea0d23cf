"""What the lists of cases share: each row leads to its case screen, and they have columns in common."""

from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from rounds.cases.case import MOST_NAMED, Case, full_name, load_cases
from rounds.cases.successors import waiting_replacement
from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementRecord
from rounds.core.stake import Stake
from rounds.ledger.batches import batches_of_ids
from rounds.models import Proposal
from rounds.models.corrections import REPLACE
from rounds.web.admin import ListAdmin
from rounds.web.wording import kind_label, local_time, status_badge
from rules.templatetags.points import gain, points, signed_points


class CaseListAdmin(ListAdmin):
    """Each row is about a round, and leads to its case screen."""

    # The queue from which the case screen takes its next case.
    queue = ""

    def round_of(self, row: Any) -> int:
        return int(row.round_id)

    def how_many_fit(self, rows: list[Any]) -> int:
        ids = [self.round_of(row) for row in rows]
        return len(next(batches_of_ids(ids, len(ids)))) if ids else 0

    def case_query(self, row: Any) -> dict[str, Any]:
        return {"queue": self.queue}

    def annotate(self, rows: list[Any], source: str) -> None:
        cases = {case.record.id: case for case in load_cases([self.round_of(row) for row in rows])}
        for row in rows:
            row.case = cases[self.round_of(row)]
            row.url = case_url(row.case.record.id, source=source, **self.case_query(row))

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        row = self.get_object(request, object_id)
        if row is None:
            raise Http404
        return redirect(case_url(self.round_of(row), **self.case_query(row)))

    @admin.display(description=_("Round"))
    def link(self, row: Any) -> str:
        case: Case = row.case
        return format_html('<a href="{}"><bdi>{}</bdi></a>', row.url, case.record.ref)


def case_url(round_id: int, **query: object) -> str:
    given = {name: str(value) for name, value in query.items() if value}
    return reverse("admin:rounds_round_change", args=[round_id], query=given)


@admin.display(description=_("Played"))
def played(row: Any) -> str:
    source = row.case.source
    return format_html(
        '{} <span class="muted zone">{}</span>', local_time(row.case.record.played_at, source), source.zone
    )


@admin.display(description=_("Round status"))
def status(row: Any) -> str:
    if row.case.waiting:
        badge = status_badge(row.case.record)
        return format_html('{} <span class="badge info">{}</span>', badge, _("Awaiting approval"))
    return status_badge(row.case.record)


@admin.display(description=_("At stake"))
def at_stake(row: Any) -> str:
    return format_html('<span class="amount">{}</span>', points(row.case.record.at_stake))


@admin.display(description=_("Kind"))
def change_kind(row: Any) -> str:
    return kind_label(row.kind)


def applied_badge(correction: SettlementRecord) -> str:
    if correction.owed:
        label = _("Partly applied") if correction.marked_seats else _("Not yet applied")
        return format_html('<span class="badge warning">{}</span>', label)
    return (
        format_html('<span class="badge success">{}</span>', _("Applied in the game"))
        if correction.applied_at
        else ""
    )


def proposed_changes(case: Case, proposal: Proposal) -> str:
    if proposal.kind != REPLACE:
        return net_changes(case.record, dict(proposal.entries))
    return render_to_string("admin/cases/replacement.html", {"plan": waiting_replacement(case, proposal)})


def named_amounts(record: RoundRecord, entries: Iterable[tuple[int, int]]) -> str:
    by_seat = dict(entries)
    return _entries(record, by_seat, lambda stake: gain(by_seat[stake.seat]))


def net_changes(record: RoundRecord, entries: Mapping[int, int]) -> str:
    def change(stake: Stake) -> str:
        return format_html("{} → {}", signed_points(stake.net), gain(stake.net + entries[stake.seat]))

    return _entries(record, entries, change)


def _entries(record: RoundRecord, seats: Container[int], amount: Callable[[Stake], str]) -> str:
    stakes = [stake for stake in record.stakes if stake.seat in seats]
    shown = [(full_name(stake), amount(stake)) for stake in stakes[:MOST_NAMED]]
    listed = format_html_join(" ", '<span class="entry"><bdi>{}</bdi> {}</span>', shown)
    return format_html("{}{}", listed, and_more(len(stakes) - MOST_NAMED))


def and_more(count: int) -> str:
    more = _("More, not shown: %(more)s.") % {"more": count}
    return format_html(' <span class="muted">{}</span>', more) if count > 0 else ""


def excerpt(text: str) -> str:
    return format_html('<span class="excerpt">{}</span>', Truncator(text).chars(140))
