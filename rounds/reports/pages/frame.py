"""What the report pages share: the source, the filters, the tabs, and what happens to a bad request."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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
from rounds.history.search import as_recorded, matches
from rounds.models import Player, RoundState
from rounds.reports.selection import Selection, SelectionForm
from rounds.web.pages import Link, chosen_source, periods, signed_in
from rules import RulesError
from rules.api.parameters import check_parameters

MOST_ALIKE = 20


@dataclass(frozen=True)
class Shown:
    template: str
    title: str
    context: dict[str, Any]


def report_page(view: Callable[[Selection, QueryDict], Shown]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def framed(request: HttpRequest, actor: Actor) -> HttpResponse:
        source, sources = chosen_source(request, actor)
        if source is None:
            return render(request, "rounds/reports/frame.html", {"title": _("My figures")})
        form = SelectionForm(request.GET, actor, source)
        frame = {"form": form, "source": source, "sources": sources}
        try:
            # Chat apps add parameters of their own to a link, so a page passes over those it does not know.
            check_parameters(form, request.GET.keys())
            selection = _as_themselves(form.to_selection())
            unknown, alike = _unknown_name(selection)
            links = [Link(name, _spelt_as(request, unknown, name), False) for name in alike]
            if len(links) == 1:
                return redirect(links[0].url)
            if unknown:
                shown = Shown("frame", _("Reports"), {"unknown": form[unknown], "alike": links})
            else:
                shown = view(selection, request.GET)
        except RulesError as problem:
            context = {**frame, "title": _("Reports"), "problem": problem}
            return render(request, "rounds/reports/frame.html", context, status=400)
        frame |= {
            "title": shown.title,
            "selection": selection,
            "filters": any(form.cleaned_data.values()),
            "tabs": _tabs(selection, request.path),
            "periods": periods(source.zone, selection.parameters),
        }
        return render(request, f"rounds/reports/{shown.template}.html", frame | shown.context)

    return require_safe(signed_in(framed))


def address(name: str, selection: Selection, **changes: str) -> str:
    """A page about the same rounds. An empty change drops that filter."""
    parameters = {key: value for key, value in (selection.parameters | changes).items() if value}
    return f"{reverse(name)}?{urlencode(parameters)}"


def _as_themselves(selection: Selection) -> Selection:
    """A player lands on their own page, and their links find their own hands, not a table-mate's."""
    if selection.actor.sees_all_players or len(names := selection.names()) != 1:
        return selection
    return replace(selection, player=next(iter(names.values())))


def _unknown_name(selection: Selection) -> tuple[str, list[str]]:
    """The filter, if any, that names nothing, and what may have been meant: a nickname, or another case.

    An empty report would otherwise pass for a clean one. A player learns nothing of other players or tables.
    """
    actor, sources = selection.actor, [selection.source.pk]
    wanted = RoundFilter(selection.player, selection.table, loose=True)
    if selection.player and not selection.player_ids:
        alike = matches(actor, sources, wanted).owners if actor.sees_all_players else []
        return "player", sorted(
            Player.objects.filter(pk__in=alike[:MOST_ALIKE]).values_list("name", flat=True)
        )
    at_table = RoundState.objects.filter(source=selection.source, table=selection.table)
    if selection.table and actor.sees_all_players and not at_table.exists():
        return "table", [*{as_recorded(sources, wanted).table} - {selection.table}]
    return "", []


def _spelt_as(request: HttpRequest, field: str, name: str) -> str:
    return f"{request.path}?{urlencode(request.GET.dict() | {field: name})}"


def _tabs(selection: Selection, path: str) -> list[Link]:
    labels = {
        "players": _("Who won?") if selection.actor.sees_all_players else _("My figures"),
        "reports": _("The room") if selection.actor.sees_all_players else _("Days and tables"),
        "report_findings": _("What went wrong?"),
        "report_owed": _("Who is owed what?") if selection.actor.sees_all_players else _("Am I owed?"),
        "report_fairness": _("Is the deck rigged?"),
    }
    return [Link(label, address(name, selection), reverse(name) == path) for name, label in labels.items()]
