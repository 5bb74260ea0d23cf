"""The admin's actions on ticked rows. Each first shows what would happen to every row, and then does it."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from rounds.actor import actor_for
from rounds.cases.actions import Action, Correct, Review
from rounds.cases.admin.forms import reason_field_for
from rounds.cases.admin.lists import CaseListAdmin, decline_mark, excerpt, net_changes, proposed_changes
from rounds.cases.bulk import BulkResult, batches_of_import, decide_rounds, last_round_id
from rounds.ledger.holdings import rounds_of
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Import
from rounds.web.admin import admin_page, reason_field
from rounds.web.wording import badge, kind_label
from rules import RulesError

SKIPS_SHOWN = 10
AdminAction = Callable[[Any, HttpRequest, QuerySet[Any]], HttpResponse | None]


class BulkForm(forms.Form):
    # `round:basis` for each round, as the preview showed it.
    seen = forms.RegexField(
        r"\A[0-9]{1,18}:[0-9]{1,18}( [0-9]{1,18}:[0-9]{1,18})*\Z", widget=forms.HiddenInput
    )

    def bases(self) -> dict[int, int]:
        pairs = (pair.split(":") for pair in self.cleaned_data["seen"].split())
        return {int(round_id): int(basis) for round_id, basis in pairs}


class StepForm(forms.Form):
    """Works through a whole import, one batch a request. Starting again from the top is harmless."""

    # The place and the counts, which go from each step to the next.
    PROGRESS = ("after", "last", "total", "passed", *BulkResult().counts)
    reason = reason_field()

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        for name in self.PROGRESS:
            self.fields[name] = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)

    def step(
        self, imported: Import, work: Callable[[list[int]], BulkResult], *, live: bool
    ) -> dict[str, Any]:
        """Do the next batch, and return the progress. Its `after` is 0 once nothing is left."""
        progress = Counter({name: self.cleaned_data[name] or 0 for name in self.PROGRESS})
        if not progress["last"]:
            progress["last"], progress["total"] = last_round_id(), rounds_of(imported, live=live).count()
        batches = batches_of_import(imported, live=live, after=progress["after"], last=progress["last"])
        ids = next(batches)
        progress.update(work(ids).counts, passed=len(ids))
        after = ids[-1] if next(batches, None) else 0
        return {**progress, "after": after, "reason": self.cleaned_data["reason"]}


def bulk_action(action: type[Action]) -> AdminAction:
    @admin.action(description=action.title, permissions=["operate" if action.open_to_operators else "audit"])
    def act(screen: CaseListAdmin, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        actor, confirmed = actor_for(request), request.POST if "confirm" in request.POST else None
        form = BulkForm(confirmed, initial={"reason": action.conclusion})
        if action.takes_reason:
            form.fields["reason"] = reason_field_for(action)
        if form.is_valid():
            reason = form.cleaned_data.get("reason", "")
            report(request, decide_rounds(bases=form.bases(), action=action.name, reason=reason, actor=actor))
            return None
        about = {"title": action.title, "about": action.about, "dangerous": action.dangerous, "form": form}
        return confirmation(screen, request, queryset, lambda row: _preview(action(row.case, actor)), **about)

    act.__name__ = action.name
    return act


def confirmation(
    screen: CaseListAdmin,
    request: HttpRequest,
    ticked: QuerySet[Any],
    preview: Callable[[Any], tuple[str, str]],
    **context: Any,
) -> HttpResponse:
    """The page that asks before a bulk action. `preview` gives a row's entries and a note, or raises."""
    rows, lines, seen = list(ticked.order_by("pk")), [], []
    screen.annotate(rows, "")
    for row in rows:
        try:
            lines.append((row.pk, screen.link(row), *preview(row)))
            seen.append(f"{row.case.record.id}:{row.case.basis}")
        except RulesError as error:
            lines.append((row.pk, screen.link(row), "", format_html("{} {}", badge(_("Left alone")), error)))
    context |= {"lines": lines, "ready": len(seen), "seen": " ".join(seen), "action": request.POST["action"]}
    return admin_page(request, "admin/cases/many.html", screen.model, **context)


def report(request: HttpRequest, tally: BulkResult) -> None:
    counts = {"done": tally.done, "proposed": tally.proposed, "left": len(tally.skipped) + tally.already}
    summary = _("Done: %(done)s. Sent for approval: %(proposed)s. Left alone: %(left)s.") % counts
    messages.add_message(request, messages.WARNING if counts["left"] else messages.SUCCESS, summary)
    for skipped in tally.skipped[:SKIPS_SHOWN]:
        messages.warning(request, _("%(place)s: %(cause)s") % {"place": skipped.ref, "cause": skipped.why})


def _preview(action: Action) -> tuple[str, str]:
    """What the action would do to the round's nets, and a note."""
    if isinstance(action, Review):
        asked = action.proposal
        declined = decline_mark(action.case, asked.kind, dict(asked.entries))
        note = format_html("{}: {} {}", kind_label(asked.kind), excerpt(asked.reason), declined)
        return proposed_changes(action.case, asked), note
    if isinstance(action, Correct):
        approval = badge(_("Needs approval"), "info") if action.needs_approval else ""
        note = format_html("{} {}", approval, decline_mark(action.case, action.kind, action.entries))
        return net_changes(action.record, action.entries), note
    return _("No net changes."), ""
