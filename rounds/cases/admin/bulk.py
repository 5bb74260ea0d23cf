"""The admin's actions on many rounds. Each first shows what would happen to every one, and then does it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rounds.actor import Actor, actor_for
from rounds.cases.actions import Action, Correct, Review
from rounds.cases.admin import lists
from rounds.cases.admin.lists import CaseListAdmin, case_url, decline_mark, excerpt
from rounds.cases.admin.screen import reason_fields
from rounds.cases.bulk import BulkResult, batches_of_import, last_round_id
from rounds.cases.replacing import preview_rejudging, rejudge_rounds
from rounds.cases.services import decide_rounds
from rounds.core.schedule import Schedule
from rounds.ledger.holdings import rounds_of
from rounds.ledger.replace import latest_round_id
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Import, Round
from rounds.sources.queries import schedule_of
from rounds.web.admin import admin_page, reason_field
from rounds.web.fields import ROW_ID
from rounds.web.wording import badge, kind_label
from rules import RulesError
from rules.queries import house_rules, presets

SKIPS_SHOWN = 10
LINES_SHOWN = 100
JUDGE_AGAIN = _("Judge again")
_ID = ROW_ID.pattern
Context = dict[str, Any]


class BulkForm(forms.Form):
    # `round:basis` for each round, as the preview showed it.
    seen = forms.RegexField(rf"\A{_ID}:{_ID}( {_ID}:{_ID})*\Z", widget=forms.HiddenInput)
    reason = reason_field()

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

    def step(self, imported: Import, work: Callable[[list[int]], BulkResult], *, live: bool) -> Context:
        """Do the next batch, and return the progress. Its `after` is 0 once nothing is left."""
        progress = Counter({name: self.cleaned_data[name] or 0 for name in self.PROGRESS})
        if not progress["last"]:
            progress["last"], progress["total"] = last_round_id(), rounds_of(imported, live=live).count()
        batches = batches_of_import(imported, live=live, after=progress["after"], last=progress["last"])
        ids = next(batches)
        progress.update(work(ids).counts, passed=len(ids))
        after = ids[-1] if next(batches, None) else 0
        return {**progress, "after": after, "reason": self.cleaned_data["reason"]}


def bulk_action(action: type[Action]) -> Any:
    @admin.action(description=action.title, permissions=["operate" if action.open_to_operators else "audit"])
    def act(screen: CaseListAdmin, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        actor, confirmed = actor_for(request), request.POST if "confirm" in request.POST else None
        form = BulkForm(confirmed, initial={"reason": action.conclusion})
        del form.fields["reason"]
        form.fields |= reason_fields(action)
        if form.is_valid():
            reason = form.cleaned_data.get("reason", "")
            report(request, decide_rounds(bases=form.bases(), action=action.name, reason=reason, actor=actor))
            return None
        about = {"title": action.title, "about": action.about, "dangerous": action.dangerous, "form": form}
        return confirmation(screen, request, queryset, lambda row: _preview(action(row.case, actor)), **about)

    act.__name__ = action.name
    return act


def confirmation(
    screen: CaseListAdmin, request: HttpRequest, ticked: Any, preview: Callable[[Any], Any], **context: Any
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
    for _id, ref, why in tally.skipped[:SKIPS_SHOWN]:
        messages.warning(request, _("%(place)s: %(cause)s") % {"place": ref, "cause": why})


def _preview(action: Action) -> tuple[str, str]:
    """What the action would do to the round's nets, and a note."""
    if isinstance(action, Review):
        asked = action.proposal
        declined = decline_mark(action.case, asked.kind, dict(asked.entries))
        note = format_html("{}: {} {}", kind_label(asked.kind), excerpt(asked.reason), declined)
        return lists.proposed_changes(action.case, asked), note
    if isinstance(action, Correct):
        approval = badge(_("Needs approval"), "info") if action.needs_approval else ""
        note = format_html("{} {}", approval, decline_mark(action.case, action.kind, action.entries))
        return lists.net_changes(action.record, action.entries), note
    return str(_("No net changes.")), ""


class WhichRounds(forms.Form):
    """Either some rounds, by their ids, or a whole import."""

    rounds = forms.RegexField(rf"\A{_ID}( {_ID}){{0,499}}\Z", required=False)
    imported = forms.ModelChoiceField(Import.objects.all(), required=False)


class RulesForm(forms.Form):
    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data, label_suffix="")
        # Each value changes with its rules, so that rules which change after the preview are not used unseen.
        own = sha256(repr([schedule_of(source).options for source in actor.sources()]).encode()).hexdigest()
        named = {f"{rules.version} {rules.name}": rules for rules in (*house_rules(), *presets())}
        labels = {own: _("The source's rules, by room and date")} | {key: named[key].label for key in named}
        label = _("The rules that they were really played under")
        self.fields["rules"] = forms.ChoiceField(label=label, choices=labels)
        key = self["rules"].data
        # The schedule is None for the rules of each round's source.
        self.chosen, self.schedule = labels.get(key), Schedule(named[key]) if key in named else None


def rejudging_page(request: HttpRequest, given: Any = None) -> HttpResponse:
    """Judge rounds again under other rules: choose the rules, see what would change, and confirm."""
    given, actor = given or (request.POST if request.method == "POST" else request.GET), actor_for(request)
    if not ((which := WhichRounds(given)).is_valid() and any(which.cleaned_data.values())):
        raise Http404
    ids, imported = list(map(int, which.cleaned_data["rounds"].split())), which.cleaned_data["imported"]
    rules = RulesForm(given if "rules" in given else None, actor)
    form: Any = (StepForm if imported else BulkForm)(given if "confirm" in request.POST else None)
    shown = {"title": JUDGE_AGAIN, "given": given, "imported": imported, "rules_form": rules, "form": form}
    page = partial(admin_page, request, "admin/cases/rejudge.html", Round, **shown)
    if not rules.is_valid():
        return page()
    if form.is_bound and given.get("previewed") != given["rules"]:
        messages.error(request, _("Nothing was replaced, because the rules changed after the preview."))
    elif form.is_valid():
        work = partial(rejudge_rounds, rules=rules.schedule, reason=form.cleaned_data["reason"], actor=actor)
        if imported:
            return page(progress=form.step(imported, lambda ids: work(bases=dict.fromkeys(ids)), live=True))
        report(request, work(bases=form.bases()))
        first = case_url(latest_round_id(ids[0]))
        return redirect(first if len(ids) == 1 else "admin:rounds_round_changelist")
    return page(rules=rules.chosen, **_rejudging_preview(ids, imported, rules.schedule, actor))


def _rejudging_preview(ids: list[int], imported: Import | None, rules: Any, actor: Actor) -> Context:
    ids = next(batches_of_import(imported, live=True)) if imported else ids
    total = rounds_of(imported, live=True).count() if imported else len(ids)
    result = preview_rejudging(ids, rules, actor)
    plans = sorted(result.plans, key=lambda it: (not it.changes, it.standing.status is it.case.record.status))
    return {
        "result": result,
        "looked_at": len(ids),
        "total": total,
        "ready": bool(plans) or total > len(ids),
        "plans": plans[:LINES_SHOWN],
        "skipped": result.skipped[:LINES_SHOWN],
        "more": len(plans[LINES_SHOWN:]) + len(result.skipped[LINES_SHOWN:]),
        "seen": " ".join(f"{plan.case.record.id}:{plan.case.basis}" for plan in plans),
    }


@admin.action(description=JUDGE_AGAIN, permissions=["view"])
def rejudge(_screen: Any, request: HttpRequest, queryset: Any) -> HttpResponse:
    ids = queryset.order_by("pk").values_list("pk", flat=True)
    return rejudging_page(request, {"rounds": " ".join(map(str, ids))})
