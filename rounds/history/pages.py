"""The list of rounds, and the replay of one."""

import re
from collections.abc import Iterator
from datetime import UTC

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import urlencode
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from rounds.actor import Actor
from rounds.core.record import RoundRecord
from rounds.history.filters import RoundFilter, RoundFilterForm
from rounds.history.queries import Cursor, find_rounds, get_round, page_of_rounds
from rounds.history.replay import replay_of, what_is_missing
from rounds.models import Source
from rounds.web.pages import Link, periods, signed_in
from rounds.web.wording import describe_finding, name_of
from rules import RulesError
from rules.api.parameters import check_parameters
from rules.paging import Page


class HistoryForm(RoundFilterForm):
    def __init__(self, query: QueryDict, actor: Actor, sources: list[Source]) -> None:
        super().__init__(query.dict() | {"match": "loose"}, actor)
        self.fields["match"].widget = forms.HiddenInput()
        if not actor.sees_all_players:
            self.fields["player"].label = _("Table-mate")
        for name in ("since", "until"):
            # A date picker would drop the time that a link may carry.
            is_date = re.fullmatch(r"(\d{4}-\d\d-\d\d)?", query.get(name, ""))
            self.fields[name].widget = forms.TextInput({"type": "date" if is_date else "text"})
        self.fields["source"] = forms.ChoiceField(
            label=_("Source"),
            required=False,
            choices=[("", _("Any")), *((source.name, source.name) for source in sources)],
            widget=forms.Select if len(sources) > 1 else forms.HiddenInput,
        )
        self.data["type"] = self.fields["type"].to_python(query.get("type"))  # type: ignore[index]

    def in_words(self, filters: dict[str, str], own_ids: set[str]) -> Iterator[Link]:
        """Each filter that is in force, with the address of the list without it."""
        for name, value in filters.items():
            if name == "player" and value in own_ids:
                words = _("My own hands")
            else:
                field = self.fields[name]
                shown = dict(getattr(field, "choices", ())).get(self.data[name], value)
                words = _("%(label)s: %(value)s") % {"label": field.label, "value": shown}
            others = {other: text for other, text in filters.items() if other != name}
            yield Link(words, f"?{urlencode(others)}", current=False)


@require_safe
@signed_in
def history(request: HttpRequest, actor: Actor) -> HttpResponse:
    sources = list(actor.sources())
    form = HistoryForm(request.GET, actor, sources)
    filters = {name: value for name in form.fields if name != "match" and (value := request.GET.get(name))}
    chosen = [source for source in sources if source.name == filters.get("source")]
    page, problem = Page[RoundRecord]([]), None
    try:
        page = _page(actor.within(chosen[0]) if chosen else actor, form)
    except RulesError as error:
        problem = error
    by_id = {source.pk: source for source in sources}
    zones = list(dict.fromkeys(source.zone for source in chosen or sources))
    # Reports link here with the source, which says nothing to someone who has only one.
    telling = {name: value for name, value in filters.items() if name != "source" or len(sources) > 1}
    context = {
        "form": form,
        "problem": problem,
        "filters": filters,
        "in_force": list(form.in_words(telling, {player.name for player in actor.players})),
        "periods": periods(zones[0] if zones else UTC, filters),
        "zones": [str(zone) for zone in zones],
        "query": urlencode(filters),
        "download": urlencode(filters | {"match": "loose", "language": get_language()}),
        "rows": [(record, by_id[record.source_id]) for record in page.rows],
        "next": page.next,
        "several_sources": len(sources) > 1,
        "own_ids": actor.player_ids,
    }
    return render(request, "rounds/history.html", context, status=400 if problem else 200)


def _page(actor: Actor, form: HistoryForm) -> Page[RoundRecord]:
    # Chat apps add parameters of their own to a link, so a page lets any pass.
    check_parameters(form, also=form.data)
    del form.cleaned_data["source"]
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
        "findings": [describe_finding(finding, record) for finding in record.findings],
        "missing": what_is_missing(record),
        "several_sources": actor.sources()[1:].exists(),
        "settlements": [
            (
                settlement,
                [
                    (name_of(stake, record), settlement.entries[stake.seat])
                    for stake in record.stakes
                    if settlement.entries.get(stake.seat)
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
