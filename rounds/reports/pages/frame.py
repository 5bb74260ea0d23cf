"""What the report pages share: the source, the filters, the tabs, and what happens to a bad request."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from rounds.actor import Actor
from rounds.history.filters import RoundFilter
from rounds.history.search import as_recorded, players_named
from rounds.models import RoundState
from rounds.reports.selection import Selection, SelectionForm
from rounds.web.pages import Link, chosen_source, periods, signed_in
from rules import RulesError

MOST_ALIKE = 20
# The name of a template, and its context with the page's `title`. The frame alone says that nothing matches.
Shown = tuple[str, dict[str, Any]]


def report_page(view: Callable[[Selection, QueryDict], Shown]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def framed(request: HttpRequest, actor: Actor) -> HttpResponse:
        source, sources = chosen_source(request, actor)
        if source is None:
            return render(request, "rounds/reports/frame.html", {"title": _("My figures")})
        form = SelectionForm(request.GET, actor, source)
        frame = {"title": _("Reports"), "form": form, "source": source, "sources": sources}
        try:
            # Chat apps add parameters of their own to a link, so a page passes over those it does not know.
            selection = _as_themselves(form.to_selection(*request.GET))
            unknown, names = _unknown_name(selection)
            alike = [
                Link(name, f"?{urlencode(request.GET.dict() | {unknown: name})}", False) for name in names
            ]
            if len(alike) == 1:
                return redirect(request.path + alike[0].url)
            if unknown:
                template, context = "frame", {"unknown": form[unknown], "alike": alike}
            else:
                template, context = view(selection, request.GET)
        except RulesError as problem:
            return render(request, "rounds/reports/frame.html", frame | {"problem": problem}, status=400)
        frame |= {
            "selection": selection,
            "filters": any(form.cleaned_data.values()),
            "tabs": _tabs(selection, request.path),
            "periods": periods(source.zone, selection.parameters),
        }
        return render(request, f"rounds/reports/{template}.html", frame | context)

    return require_safe(signed_in(framed))


def _as_themselves(selection: Selection) -> Selection:
    """A player lands on their own page, and their links find their own hands, not a table-mate's."""
    if selection.actor.sees_all_players or len(selection.player_ids) != 1:
        return selection
    return replace(selection, player=next(iter(selection.player_ids.values())))


def _unknown_name(selection: Selection) -> tuple[str, list[str]]:
    """The filter, if any, that names nothing, and what may have been meant: a nickname, or another case.

    An empty report would otherwise pass for a clean one. A player learns nothing of other players or tables.
    """
    actor, sources = selection.actor, [selection.source.pk]
    wanted = RoundFilter(selection.player, selection.table, loose=True)
    if selection.player and not selection.player_ids:
        return "player", sorted(players_named(actor, sources, wanted).values())[:MOST_ALIKE]
    at_table = RoundState.objects.filter(source=selection.source, table=selection.table)
    if selection.table and actor.sees_all_players and not at_table.exists():
        return "table", [*{as_recorded(sources, wanted).table} - {selection.table}]
    return "", []


def _tabs(selection: Selection, path: str) -> list[Link]:
    of_all = selection.actor.sees_all_players
    labels = {
        "players": _("Who won?") if of_all else _("My figures"),
        "reports": _("The room") if of_all else _("Days and tables"),
        "report_findings": _("What went wrong?"),
        "report_owed": _("Who is owed what?") if of_all else _("Am I owed?"),
        "report_fairness": _("Is the deck rigged?"),
    }
    return [Link(label, selection.url(name), reverse(name) == path) for name, label in labels.items()]
