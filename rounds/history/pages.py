"""The list of rounds, and the replay of one."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from rounds.actor import Actor
from rounds.core.record import RoundRecord
from rounds.history.filters import RoundFilter, RoundFilterForm
from rounds.history.queries import Cursor, find_rounds, get_round, page_of_rounds
from rounds.history.replay import replay_of
from rounds.models import Source
from rounds.models.state import STATUS_LABELS
from rounds.web.pages import signed_in
from rounds.web.wording import describe_finding
from rules import HandType, RulesError
from rules.api.parameters import check_parameters
from rules.paging import Page
from rules.wording import type_name


class HistoryForm(RoundFilterForm):
    def __init__(self, data: Any, sources: list[Source]) -> None:
        super().__init__(data)
        anything = [("", _("Any"))]
        self.fields["type"].widget.choices = anything + [(kind.key, type_name(kind)) for kind in HandType]
        self.fields["status"].widget.choices = anything + list(STATUS_LABELS.items())
        for name in ("since", "until"):
            # A date picker would drop the time that a link may carry.
            is_date = len(data.get(name, "")) in (0, len("2026-03-01"))
            self.fields[name].widget = forms.TextInput({"type": "date" if is_date else "text"})
        self.fields["source"] = forms.ChoiceField(
            label=_("Source"),
            required=False,
            choices=anything + [(source.name, source.name) for source in sources],
            widget=forms.Select if len(sources) > 1 else forms.HiddenInput,
        )


@require_safe
@signed_in
def history(request: HttpRequest, actor: Actor) -> HttpResponse:
    sources = list(actor.sources())
    form = HistoryForm(request.GET, sources)
    filters = {name: value for name in form.fields if (value := request.GET.get(name))}
    page, problem = Page[RoundRecord]([]), None
    try:
        page = _page(actor, form, sources)
    except RulesError as error:
        problem = error
    by_id = {source.pk: source for source in sources}
    context = {
        "form": form,
        "problem": problem,
        "filters": filters,
        "query": urlencode(filters),
        "rows": [(record, by_id[record.source_id]) for record in page.rows],
        "next": page.next,
        "several_sources": len(sources) > 1,
        "own_ids": actor.player_ids,
    }
    return render(request, "rounds/history.html", context, status=400 if problem else 200)


def _page(actor: Actor, form: HistoryForm, sources: list[Source]) -> Page[RoundRecord]:
    check_parameters(form, also=["cursor"])
    chosen = form.cleaned_data.pop("source")
    actor = next((actor.within(source) for source in sources if source.name == chosen), actor)
    cursor = form.data.get("cursor")
    return page_of_rounds(
        actor, form.to_filter(), after=Cursor.parse(cursor) if cursor else None, limit=settings.PAGE_SIZE
    )


@require_safe
@signed_in
def replay(request: HttpRequest, actor: Actor, round_id: int) -> HttpResponse:
    record = get_round(actor, round_id)
    source = Source.objects.get(pk=record.source_id)
    steps, hands = replay_of(record)
    context = {
        "record": record,
        "source": source,
        "steps": steps,
        "hands": hands,
        "centre": next(replayed for replayed in hands if replayed.is_centre),
        "findings": [describe_finding(finding) for finding in record.findings],
        "settlements": [
            (
                settlement,
                [
                    (hand.name, settlement.entries[hand.seat])
                    for hand in record.hands
                    if settlement.entries.get(hand.seat)
                ],
            )
            for settlement in record.settlements
        ],
        "own_ids": actor.player_ids,
        "earlier": _neighbour(actor.within(source), record, later=False),
        "later": _neighbour(actor.within(source), record, later=True),
    }
    return render(request, "rounds/replay.html", context)


def _neighbour(actor: Actor, record: RoundRecord, *, later: bool) -> int | None:
    found = find_rounds(actor, RoundFilter(), after=Cursor.at(record), limit=1, oldest_first=later)
    return found[0].round_id if found else None
