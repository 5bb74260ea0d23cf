"""The list of rounds, and the replay of one."""

import re
from collections.abc import Iterator
from datetime import UTC
from typing import Any

from django import forms
from django.conf import settings
from django.core import paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import urlencode
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from rounds.actor import Actor
from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementRecord
from rounds.history.filters import RoundFilter, RoundFilterForm
from rounds.history.queries import Cursor, find_rounds, get_round, page_of_rounds
from rounds.history.replay import Replay, ReplayedBettor, replay_of, what_is_missing
from rounds.models import Source
from rounds.web.fields import any_of_field
from rounds.web.pages import Link, periods, signed_in
from rounds.web.wording import describe_finding, full_name, known_house, short_name_of
from rules import RulesError
from rules.pages.rule_sets import comparison
from rules.paging import Page

# More than a seated table has. A shared round may have thousands of findings, or of entries.
MOST_LINES = 24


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
        self.fields["source"] = any_of_field(_("Source"), {source.name: source.name for source in sources})
        if len(sources) < 2:
            self.fields["source"].widget = forms.HiddenInput()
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
        # Chat apps add parameters of their own to a link, so a page lets any pass.
        wanted, after = form.to_filter(*request.GET), Cursor.parse(request.GET.get("cursor"))
        asker = actor.within(chosen[0]) if chosen else actor
        page = page_of_rounds(asker, wanted, after=after, limit=settings.PAGE_SIZE)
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
        "download": urlencode(filters | {"match": "loose", "language": get_language() or ""}),
        "rows": [(record, by_id[record.source_id]) for record in page.rows],
        "sought": filters.get("player", ""),
        "next": page.next,
        "several_sources": len(sources) > 1,
        "own_ids": actor.player_ids,
    }
    return render(request, "rounds/history.html", context, status=400 if problem else 200)


@require_safe
@signed_in
def replay(request: HttpRequest, actor: Actor, round_id: int) -> HttpResponse:
    record = get_round(actor, round_id)
    source = Source.objects.get(pk=record.source_id)
    told, findings = replay_of(record, short_name_of), record.findings
    own = [replayed for replayed in told.bettors if replayed.bettor.player_id in actor.player_ids]
    context = {
        "record": record,
        "source": source,
        "rules": None if record.rules.is_preset else comparison(record.rules),
        "steps": told.steps,
        "hands": told.hands,
        "centre": told.centre,
        "own_bettors": own,
        "others": [(other, _points_on(other.hand.seat, own)) for other in told.hands if not other.is_centre],
        "bettors": _page_of_bettors(told, request.GET) if record.bettors and actor.is_staff else None,
        "findings": [describe_finding(finding, short_name_of) for finding in findings[:MOST_LINES]],
        "more_findings": len(findings[MOST_LINES:]),
        "missing": what_is_missing(record),
        "several_sources": actor.sources()[1:].exists(),
        "settlements": [_entries(settlement, record) for settlement in record.settlements],
        "own_ids": actor.player_ids,
        "earlier": _neighbour(actor.within(source), record, later=False),
        "later": _neighbour(actor.within(source), record, later=True),
    }
    return render(request, "rounds/replay.html", context)


def _points_on(seat: int, bettors: list[ReplayedBettor]) -> int:
    return sum(bet.bet or 0 for replayed in bettors for bet in replayed.bettor.bets if bet.seat == seat)


def _page_of_bettors(told: Replay, query: QueryDict) -> "paginator.Page[ReplayedBettor]":
    """The bettors whose id or nickname holds `?bettor=`, with those who have a finding first."""
    wanted = query.get("bettor", "").strip().casefold()
    found = [replayed for replayed in told.bettors if wanted in full_name(replayed.bettor).casefold()]
    found.sort(key=lambda replayed: not replayed.bettor.has_finding)
    return paginator.Paginator(found, settings.PAGE_SIZE).get_page(query.get("page"))


def _entries(settlement: SettlementRecord, record: RoundRecord) -> dict[str, Any]:
    moved = [stake for stake in record.stakes if settlement.entries.get(stake.seat)]
    return {
        "settlement": settlement,
        "entries": [(short_name_of(stake), settlement.entries[stake.seat]) for stake in moved[:MOST_LINES]],
        "more": len(moved[MOST_LINES:]),
        "house": known_house(settlement, record),
    }


def _neighbour(actor: Actor, record: RoundRecord, *, later: bool) -> int | None:
    place = Cursor(record.played_at, record.id)
    found = find_rounds(actor, RoundFilter(), after=place, limit=1, oldest_first=later)
    return found[0].round_id if found else None
