"""The admin's actions on ticked rows. Each first shows what would happen to every row, and then does it."""

from collections.abc import Callable, Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from rounds.actor import Actor, actor_for
from rounds.cases.actions import ACTIONS
from rounds.cases.admin.lists import case_url, net_changes
from rounds.cases.bulk import BulkResult, decide_rounds, plan_in_bulk
from rounds.cases.case import Case, load_cases
from rounds.web.admin import ListAdmin, reason_field
from rules import RulesError

SKIPS_SHOWN = 10
AdminAction = Callable[[ListAdmin, HttpRequest, QuerySet[Any]], HttpResponse | None]


class BulkForm(forms.Form):
    reason = reason_field()
    # `round:basis` for each round, as the preview showed it.
    seen = forms.RegexField(
        r"\A[0-9]{1,18}:[0-9]{1,18}( [0-9]{1,18}:[0-9]{1,18})*\Z", widget=forms.HiddenInput
    )

    def bases(self) -> dict[int, int]:
        pairs = (pair.split(":") for pair in self.cleaned_data["seen"].split())
        return {int(round_id): int(basis) for round_id, basis in pairs}


def bulk_action(action: str, permission: str) -> AdminAction:
    """An admin action for lists whose rows have their round's id."""
    declared = ACTIONS[action]

    @admin.action(description=declared.title, permissions=[permission])
    def act(screen: ListAdmin, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        actor = actor_for(request)
        form = BulkForm(request.POST if "confirm" in request.POST else None, label_suffix="")
        if form.is_valid():
            reason = form.cleaned_data["reason"]
            report(request, decide_rounds(bases=form.bases(), action=action, reason=reason, actor=actor))
            return None
        cases = load_cases(sorted(queryset.values_list("pk", flat=True)))
        previews = [(case, *_preview(case, action, actor)) for case in cases]
        seen = " ".join(f"{case.record.id}:{case.basis}" for case, fits, _entries, _note in previews if fits)
        form.initial["reason"] = declared.conclusion
        return confirmation(
            screen,
            request,
            title=declared.title,
            about=declared.about,
            lines=[(case.record.id, _link(case), entries, note) for case, _fits, entries, note in previews],
            ready=bool(seen),
            form=form,
            seen=seen,
        )

    act.__name__ = action
    return act


def confirmation(
    screen: ListAdmin, request: HttpRequest, *, lines: Sequence[tuple[int, str, str, str]], **context: Any
) -> HttpResponse:
    """The page that asks before a bulk action. A line is a row's id, its round, its entries and a note."""
    context |= {"lines": lines, "opts": screen.opts, "action": request.POST["action"]}
    return TemplateResponse(
        request, "admin/cases/many.html", screen.admin_site.each_context(request) | context
    )


def report(request: HttpRequest, tally: BulkResult) -> None:
    counts = {"done": tally.done, "proposed": tally.proposed, "left": len(tally.skipped) + tally.already}
    summary = _("Done: %(done)s. Sent for approval: %(proposed)s. Left alone: %(left)s.") % counts
    messages.add_message(request, messages.WARNING if counts["left"] else messages.SUCCESS, summary)
    for skipped in tally.skipped[:SKIPS_SHOWN]:
        messages.warning(request, _("%(place)s: %(cause)s") % {"place": skipped.ref, "cause": skipped.why})


def _preview(case: Case, action: str, actor: Actor) -> tuple[bool, str, str]:
    try:
        plan = plan_in_bulk(case, action, actor)
    except RulesError as error:
        return False, "", format_html('<span class="badge">{}</span> {}', _("Left alone"), error)
    if plan is None:
        return True, _("No net changes."), ""
    note = (
        format_html('<span class="badge info">{}</span>', _("Needs approval")) if plan.needs_approval else ""
    )
    return True, net_changes(case.record, plan.entries), note


def _link(case: Case) -> str:
    return format_html('<a href="{}"><bdi>{}</bdi></a>', case_url(case.record.id), case.record.ref)
