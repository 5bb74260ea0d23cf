"""Judging rounds again under other rules: choose the rules, see what would change, and confirm."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from rounds.actor import Actor, actor_for
from rounds.cases.admin.bulk import BulkForm, report
from rounds.cases.admin.lists import case_url
from rounds.cases.bulk import BulkResult
from rounds.cases.replacing import (
    last_round_of,
    live_rounds_of,
    next_batch,
    preview_rejudging,
    rejudge_rounds,
)
from rounds.core.record import Status
from rounds.ledger.replace import latest_round_id
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Import, Round
from rounds.web.admin import reason_field
from rules.engine.named import NamedRules
from rules.queries import house_rules, presets

LINES_SHOWN = 100
# What a job on a whole import carries from one request to the next.
PROGRESS = ("after", "last", "total", "done", "proposed", "already", "left")


def _number() -> forms.Field:
    return forms.IntegerField(required=False, min_value=0, max_value=LARGEST_ID)


class WhichRounds(forms.Form):
    """Either some rounds, by their ids, or a whole import."""

    rounds = forms.RegexField(r"\A[0-9]{1,18}( [0-9]{1,18}){0,499}\Z", required=False)
    imported = _number()


class RulesForm(forms.Form):
    def __init__(self, data: Any) -> None:
        super().__init__(data, label_suffix="")
        # The value holds the version, so that rules which change after the preview are not used unseen.
        self._offered = {f"{rules.version} {rules.name}": rules for rules in (*house_rules(), *presets())}
        choices = [("", _("Choose the rules")), *((key, rules.label) for key, rules in self._offered.items())]
        self.fields["rules"] = forms.ChoiceField(
            label=_("The rules that they were really played under"), choices=choices
        )

    @property
    def chosen(self) -> NamedRules | None:
        return self._offered[self.cleaned_data["rules"]] if self.is_valid() else None


class ConfirmationForm(BulkForm):
    reason = reason_field()

    def __init__(self, data: Any, *, whole_import: bool) -> None:
        super().__init__(data, label_suffix="")
        if whole_import:
            del self.fields["seen"]
            self.fields |= {name: _number() for name in PROGRESS}


class RejudgingScreen:
    def __init__(self, request: HttpRequest, given: Any) -> None:
        self.request, self.actor, self.given = request, actor_for(request), given
        which = WhichRounds(given)
        if not (self.actor.is_staff and which.is_valid()):
            raise Http404
        self.ids = [int(word) for word in which.cleaned_data["rounds"].split()]
        self.imported = Import.objects.filter(pk=which.cleaned_data["imported"]).first()
        if not (self.ids or self.imported):
            raise Http404
        self.rules_form = RulesForm(given if "rules" in given else None)
        confirming = "confirm" in request.POST
        self.form = ConfirmationForm(given if confirming else None, whole_import=self.imported is not None)

    def respond(self) -> HttpResponse:
        rules, context = self.rules_form.chosen, dict[str, Any]()
        if rules and self.form.is_bound and self.given.get("previewed") != self.given["rules"]:
            messages.error(
                self.request, _("Nothing was replaced, because the rules changed after the preview.")
            )
        elif rules and self.form.is_valid():
            if self.imported is None:
                return self._replace_rounds(rules)
            context["progress"] = _step(self.imported, rules, self.form.cleaned_data, self.actor)
        if rules and not context:
            context = self._preview(rules)
        context |= {"title": _("Judge again"), "opts": Round._meta, "screen": self}
        return TemplateResponse(
            self.request, "admin/cases/rejudge.html", admin.site.each_context(self.request) | context
        )

    def _replace_rounds(self, rules: NamedRules) -> HttpResponse:
        reason = self.form.cleaned_data["reason"]
        report(
            self.request,
            rejudge_rounds(bases=self.form.bases(), rules=rules, reason=reason, actor=self.actor),
        )
        return redirect(
            case_url(latest_round_id(self.ids[0])) if len(self.ids) == 1 else "admin:rounds_round_changelist"
        )

    def _preview(self, rules: NamedRules) -> dict[str, Any]:
        last = last_round_of(self.imported) if self.imported else 0
        ids = next_batch(self.imported, 0, last) if self.imported else self.ids
        result, plans = BulkResult(), []
        for batch in preview_rejudging(ids, rules, self.actor):
            result.add(batch.result)
            plans += batch.plans
        changing = sorted(
            plans, key=lambda plan: (not plan.changes, plan.standing.status is plan.case.record.status)
        )
        total = live_rounds_of(self.imported).count() if self.imported else len(ids)
        return {
            "rules": rules,
            "result": result,
            "looked_at": len(ids),
            "total": total,
            "last": last,
            "ready": bool(plans) or total > len(ids),
            "flagged_before": sum(plan.case.record.status is Status.FLAGGED for plan in plans),
            "flagged_after": sum(plan.standing.status is Status.FLAGGED for plan in plans),
            "plans": changing[:LINES_SHOWN],
            "skipped": result.skipped[:LINES_SHOWN],
            "more": max(len(plans) - LINES_SHOWN, 0) + max(len(result.skipped) - LINES_SHOWN, 0),
            "seen": " ".join(f"{plan.case.record.id}:{plan.case.basis}" for plan in plans),
        }


def _step(imported: Import, rules: NamedRules, given: dict[str, Any], actor: Actor) -> dict[str, Any]:
    """Replace the next batch of an import's rounds. Starting again from the top is harmless."""
    so_far = {name: given[name] or 0 for name in PROGRESS}
    ids = next_batch(imported, so_far["after"], so_far["last"])
    result = rejudge_rounds(bases=dict.fromkeys(ids), rules=rules, reason=given["reason"], actor=actor)
    counts = {
        "done": result.done,
        "proposed": result.proposed,
        "already": result.already,
        "left": len(result.skipped),
    }
    goes_on = bool(ids and next_batch(imported, ids[-1], so_far["last"]))
    return {
        **so_far,
        **{name: so_far[name] + count for name, count in counts.items()},
        "after": ids[-1] if goes_on else 0,
        "reason": given["reason"],
    }


def rejudge_view(request: HttpRequest) -> HttpResponse:
    return RejudgingScreen(request, request.POST if request.method == "POST" else request.GET).respond()


@admin.action(description=_("Judge again"), permissions=["view"])
def rejudge(_screen: Any, request: HttpRequest, queryset: Any) -> HttpResponse:
    ids = queryset.order_by("pk").values_list("pk", flat=True)
    return RejudgingScreen(request, {"rounds": " ".join(map(str, ids))}).respond()
