"""Judging rounds again under other rules: choose the rules, see what would change, and confirm."""

from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple

from django import forms
from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds.actor import Actor, actor_for
from rounds.cases.admin.bulk import BulkForm, StepForm, report
from rounds.cases.admin.lists import case_url
from rounds.cases.bulk import batches_of_import
from rounds.cases.replacing import preview_rejudging, rejudge_rounds
from rounds.core.schedule import Schedule
from rounds.ledger.holdings import rounds_of
from rounds.ledger.replace import latest_round_id
from rounds.models import Import, Round
from rounds.sources.queries import schedule_of
from rounds.web.admin import admin_page, reason_field
from rounds.web.fields import IdField
from rules.queries import house_rules, presets

TITLE = _("Judge again")
LINES_SHOWN = 100


class WhichRounds(forms.Form):
    """Either some rounds, by their ids, or a whole import."""

    rounds = forms.RegexField(r"\A[0-9]{1,18}( [0-9]{1,18}){0,499}\Z", required=False)
    imported = IdField()


class Offer(NamedTuple):
    label: StrOrPromise
    # None stands for the rules of each round's source.
    schedule: Schedule | None


class RulesForm(forms.Form):
    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data, label_suffix="")
        # Each value changes with its rules, so that rules which change after the preview are not used unseen.
        own = sha256(repr([schedule_of(source).options for source in actor.sources()]).encode()).hexdigest()
        self._offered = {own: Offer(_("The source's rules, by room and date"), None)} | {
            f"{rules.version} {rules.name}": Offer(rules.label, Schedule.of(rules))
            for rules in (*house_rules(), *presets())
        }
        choices = [(key, offer.label) for key, offer in self._offered.items()]
        label = _("The rules that they were really played under")
        self.fields["rules"] = forms.ChoiceField(label=label, choices=choices)

    @property
    def chosen(self) -> Offer | None:
        return self._offered[self.cleaned_data["rules"]] if self.is_valid() else None


class ConfirmationForm(BulkForm):
    reason = reason_field()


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
        self.rules_form = RulesForm(given if "rules" in given else None, self.actor)
        confirmed = given if "confirm" in request.POST else None
        self.form: Any = StepForm(confirmed) if self.imported else ConfirmationForm(confirmed)

    def respond(self) -> HttpResponse:
        rules = self.rules_form.chosen
        if rules and self.form.is_bound and self.given.get("previewed") != self.given["rules"]:
            changed = _("Nothing was replaced, because the rules changed after the preview.")
            messages.error(self.request, changed)
        elif rules and self.form.is_valid():
            reason = self.form.cleaned_data["reason"]
            work = partial(rejudge_rounds, rules=rules.schedule, reason=reason, actor=self.actor)
            if self.imported is None:
                report(self.request, work(bases=self.form.bases()))
                first = case_url(latest_round_id(self.ids[0]))
                return redirect(first if len(self.ids) == 1 else "admin:rounds_round_changelist")
            progress = self.form.step(self.imported, lambda ids: work(bases=dict.fromkeys(ids)), live=True)
            return self._page(progress=progress)
        return self._page(**self._preview(rules) if rules else {})

    def _page(self, **shown: Any) -> HttpResponse:
        return admin_page(self.request, "admin/cases/rejudge.html", Round, title=TITLE, screen=self, **shown)

    def _preview(self, rules: Offer) -> dict[str, Any]:
        ids = next(batches_of_import(self.imported, live=True)) if self.imported else self.ids
        result = preview_rejudging(ids, rules.schedule, self.actor)
        plans = sorted(
            result.plans, key=lambda one: (not one.changes, one.standing.status is one.case.record.status)
        )
        total = rounds_of(self.imported, live=True).count() if self.imported else len(ids)
        return {
            "rules": rules,
            "result": result,
            "looked_at": len(ids),
            "total": total,
            "ready": bool(plans) or total > len(ids),
            "plans": plans[:LINES_SHOWN],
            "skipped": result.skipped[:LINES_SHOWN],
            "more": len(plans[LINES_SHOWN:]) + len(result.skipped[LINES_SHOWN:]),
            "seen": " ".join(f"{plan.case.record.id}:{plan.case.basis}" for plan in plans),
        }


def rejudge_view(request: HttpRequest) -> HttpResponse:
    return RejudgingScreen(request, request.POST if request.method == "POST" else request.GET).respond()


@admin.action(description=TITLE, permissions=["view"])
def rejudge(_screen: Any, request: HttpRequest, queryset: Any) -> HttpResponse:
    ids = queryset.order_by("pk").values_list("pk", flat=True)
    return RejudgingScreen(request, {"rounds": " ".join(map(str, ids))}).respond()
