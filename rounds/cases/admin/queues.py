"""The queues of disputes, proposals and corrections, and their lengths for the admin's first page."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds.actor import Actor, actor_for
from rounds.cases import queues
from rounds.cases.actions import Approve, Decline
from rounds.cases.admin import lists
from rounds.cases.admin.bulk import bulk_action, confirmation
from rounds.cases.admin.lists import CaseListAdmin, at_stake, change_kind, excerpt, status
from rounds.cases.queries import find_corrections, fitting
from rounds.cases.services import NOTHING_TO_APPLY, mark_all_applied
from rounds.history.queries import as_many_as_fit
from rounds.models import Correction, Dispute, OwedCorrection, Proposal
from rounds.models.disputes import Stage
from rounds.web.admin import ListFilters, column, when, who
from rounds.web.fields import TextField, any_of_field
from rounds.web.wording import full_name, local_time, stage_badge
from rules import RulesError
from rules.paging import Page, page_of_ids, paginate

SHOWN = {"unapplied": _("Not yet applied"), "applied": _("Applied in the game"), "all": _("All")}
MARKING = _("Mark as applied in the game")


class DisputeFilters(ListFilters):
    q = TextField(label=_("Ref, player or nickname"), required=False)
    state = any_of_field(_("State"), {**dict(Stage.choices), "all": _("All")}, _("Open, or all in a search"))


disputer = column(_("Player"), lambda row: full_name(row.case.stake_of(row)))
message = column(_("Message"), lambda row: excerpt(row.message))
stage = column(_("State"), lambda row: stage_badge(row.case.dispute(row.pk).stage))
sent = column(_("Sent"), lambda row: local_time(row.as_sent.at, row.source))


@admin.register(Dispute)
class DisputeAdmin(CaseListAdmin):
    heading = _("Disputes")
    about = _("Those still to be decided are listed oldest first, the others newest first.")
    nothing = _("No disputes here. Players open them from a round's replay.")
    filters = DisputeFilters
    related = ("source", "player", "first")
    queue = "disputes"
    csv_route = "api-disputes"
    list_display = ["link", disputer, message, stage, status, at_stake, sent, "source"]

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        state = wanted["state"] or ("all" if wanted["q"] else Stage.OPEN)
        rows = queues.disputes_in(actor, "" if state == "all" else state)
        if wanted["q"]:
            rows = rows.filter(pk__in=queues.disputes_about(actor, wanted["q"]))
        if state not in (Stage.OPEN, Stage.AWAITING_APPROVAL):
            return fitting(page_of_ids(rows, limit, after=wanted["cursor"], newest_first=True), Dispute)
        queue = rows.filter(place__gt=wanted["cursor"] or 0).order_by("place").select_related("dispute")
        page = as_many_as_fit(paginate(lambda count: queue[:count], limit), lambda row: row.dispute.round_id)
        return Page([row.pk for row in page.rows], page.next and page.next.place)

    def case_query(self, row: Any) -> dict[str, Any]:
        return {"queue": self.queue, "dispute": row.pk}


@admin.register(Proposal)
class ProposalAdmin(CaseListAdmin):
    heading = _("Corrections awaiting approval")
    about = _(
        "These pass their source's approval limit, so a second auditor must approve them. Oldest first."
    )
    nothing = _("Nothing is awaiting approval.")
    queue = "approvals"
    list_display = ["link", change_kind, "changes", "marked_reason", who, when, "source"]
    actions = [bulk_action(Approve), bulk_action(Decline)]

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        rows = queues.waiting_proposals(actor)
        if wanted["q"]:
            rows = rows.filter(proposal__round__in=queues.rounds_called(actor, wanted["q"]))
        return fitting(page_of_ids(rows, limit, after=wanted["cursor"], newest_first=False), Proposal)

    @admin.display(description=_("Nets before and after"))
    def changes(self, row: Any) -> str:
        return lists.proposed_changes(row.case, row)

    @admin.display(description=_("Reason"))
    def marked_reason(self, row: Any) -> str:
        declined = lists.decline_mark(row.case, row.kind, dict(row.entries))
        return format_html("{}{}", excerpt(row.reason), declined)


class CorrectionFilters(ListFilters):
    show = any_of_field(_("Show"), SHOWN, _("Not yet applied, or all in a search"))


entries = column(_("Entries"), lambda row: lists.named_amounts(row.case.record, row.to_show))
why = column(_("Reason"), lambda row: excerpt(row.reason))
in_game = column(_("In the game"), lambda row: lists.applied_badge(row.made) or "–")


@admin.register(Correction)
class CorrectionAdmin(CaseListAdmin):
    heading = _("Corrections")
    about = _(
        "We keep score and move no points, so the game must book each correction. "
        "Mark it applied once it has. Oldest first."
    )
    nothing = _("No corrections here. Those that the game has yet to apply are listed by default.")
    filters = CorrectionFilters
    csv_route = "api-corrections"
    list_display = ["link", change_kind, entries, why, who, when, in_game, "source"]
    actions = ["mark_applied"]

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        show = wanted["show"] or ("all" if wanted["q"] else "unapplied")
        applied = {"unapplied": False, "applied": True}.get(show)
        rounds = queues.rounds_called(actor, wanted["q"]) if wanted["q"] else None
        return find_corrections(actor, limit, wanted["cursor"], applied, rounds)

    def annotate(self, rows: list[Any], source: str) -> None:
        super().annotate(rows, source)
        for row in rows:
            row.made = next(made for made in row.case.record.corrections if made.id == row.pk)
            # While it is owed, only the entries that are not marked, or one would be booked again.
            row.to_show = row.made.unmarked if row.made.owed else row.made.entries

    @admin.action(description=MARKING)
    def mark_applied(self, request: HttpRequest, queryset: QuerySet[Correction]) -> HttpResponse | None:
        actor = actor_for(request)
        if "confirm" in request.POST:
            marked = mark_all_applied(correction_ids=[row.pk for row in queryset], actor=actor)
            messages.success(request, _("Corrections marked as applied: %(count)s.") % {"count": marked})
            return None

        def preview(row: Any) -> tuple[str, str]:
            row.case.check_marking(actor)
            if not row.made.owed:
                raise RulesError("conflict", NOTHING_TO_APPLY)
            return entries(row), in_game(row)

        about = _("Do this only once the game has booked these entries. A mark cannot be taken back.")
        return confirmation(self, request, queryset, preview, title=MARKING, about=about)


def work_queues(actor: Actor) -> list[tuple[StrOrPromise, str, int]]:
    """Each queue's label, the route of its list, and its length: `MOST_COUNTED` means that many or more."""
    listed = [
        (_("Open disputes"), "dispute", queues.disputes_in(actor)),
        (_("Flagged rounds"), "flaggedround", queues.flagged_rounds(actor)),
        (_("Awaiting approval"), "proposal", queues.waiting_proposals(actor)),
        (_("Not yet applied"), "correction", actor.narrow(OwedCorrection.objects.all(), player=None)),
    ]
    return [
        (label, f"admin:rounds_{model}_changelist", rows.values("pk")[: queues.MOST_COUNTED].count())
        for label, model, rows in listed
    ]
