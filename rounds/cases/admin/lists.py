"""What the lists of cases share: each row leads to its case screen, and they have columns in common."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from rounds.cases.case import Case, Entries, load_cases
from rounds.cases.replacing import waiting_replacement
from rounds.core.record import RoundRecord
from rounds.core.seats import Stake
from rounds.core.settlements import SettlementRecord
from rounds.models import Proposal
from rounds.models.corrections import REPLACE
from rounds.web.admin import ListAdmin, column
from rounds.web.pages import url_with
from rounds.web.wording import badge, full_name, kind_label, link, local_time, status_badge
from rules.templatetags.points import gain, points, signed_points

# A seated table is always named in full. A shared round may have thousands of bettors.
MOST_NAMED = 10


class CaseListAdmin(ListAdmin):
    """Each row is about a round, and leads to its case screen."""

    # The queue from which the case screen takes its next case.
    queue = ""
    round_of: Any = attrgetter("round_id")

    def case_query(self, row: Any) -> dict[str, Any]:
        return {"queue": self.queue}

    def annotate(self, rows: list[Any], source: str) -> None:
        cases = {case.record.id: case for case in load_cases([self.round_of(row) for row in rows])}
        for row in rows:
            row.case = cases[self.round_of(row)]
            row.url = case_url(row.case.record.id, source=source, **self.case_query(row))

    def change_view(self, request: HttpRequest, object_id: str, *more: Any, **options: Any) -> HttpResponse:
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        return redirect(case_url(self.round_of(row), **self.case_query(row)))

    @admin.display(description=_("Round"))
    def link(self, row: Any) -> str:
        return link(row.url, row.case.record.ref)


def case_url(round_id: int, **query: object) -> str:
    return url_with("admin:rounds_round_change", round_id, **query)


@admin.display(description=_("Played"))
def played(row: Any) -> str:
    time = local_time(row.case.record.played_at, row.case.source)
    return format_html('{} <span class="muted zone">{}</span>', time, row.case.source.zone)


@admin.display(description=_("Round status"))
def status(row: Any) -> str:
    waiting = badge(_("Awaiting approval"), "info") if row.case.waiting else ""
    return format_html("{} {}", status_badge(row.case.record), waiting)


_AMOUNT = '<span class="amount">{}</span>'
at_stake = column(_("At stake"), lambda row: format_html(_AMOUNT, points(row.case.record.at_stake)))
change_kind = column(_("Kind"), lambda row: kind_label(row.kind))


def applied_badge(correction: SettlementRecord) -> str:
    if correction.owed:
        return badge(_("Partly applied") if correction.marked_seats else _("Not yet applied"), "warning")
    return badge(_("Applied in the game"), "success") if correction.applied_at else ""


def proposed_changes(case: Case, proposal: Proposal) -> str:
    if proposal.kind != REPLACE:
        return net_changes(case.record, dict(proposal.entries))
    return render_to_string("admin/cases/replacement.html", {"plan": waiting_replacement(case, proposal)})


def named_amounts(record: RoundRecord, entries: Entries) -> str:
    return _named([(stake, gain(entries[stake.seat])) for stake in record.stakes if stake.seat in entries])


def net_changes(record: RoundRecord, entries: Entries) -> str:
    changing = [(stake, stake.net + entries[stake.seat]) for stake in record.stakes if stake.seat in entries]
    return _named([(one, format_html("{} → {}", signed_points(one.net), gain(net))) for one, net in changing])


def _named(amounts: Sequence[tuple[Stake, str]]) -> str:
    shown = [(full_name(stake), amount) for stake, amount in amounts[:MOST_NAMED]]
    listed = format_html_join(" ", '<span class="entry"><bdi>{}</bdi> {}</span>', shown)
    return format_html("{}{}", listed, and_more(len(amounts) - MOST_NAMED))


def decline_mark(case: Case, kind: str, entries: Entries) -> str:
    note = case.declined_before(kind, entries)
    return note and format_html('<span class="excerpt declined">{}</span>', note)


def and_more(count: int) -> str:
    more = _("More, not shown: %(more)s.") % {"more": count}
    return format_html(' <span class="muted">{}</span>', more) if count > 0 else ""


def excerpt(text: str) -> str:
    return format_html('<span class="excerpt">{}</span>', Truncator(text).chars(140))
