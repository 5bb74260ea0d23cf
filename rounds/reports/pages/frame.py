"""What the report pages share: the source, the filters, the tabs, and what happens to a bad request."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from rounds.actor import Actor
from rounds.reports.selection import Selection, SelectionForm
from rounds.web.pages import Link, chosen_source, periods, signed_in
from rules import RulesError
from rules.api.parameters import check_parameters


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


def _tabs(selection: Selection, path: str) -> list[Link]:
    labels = {
        "players": _("Who won?") if selection.actor.sees_all_players else _("My figures"),
        "reports": _("The room") if selection.actor.sees_all_players else _("Days and tables"),
        "report_findings": _("What went wrong?"),
        "report_owed": _("Who is owed what?") if selection.actor.sees_all_players else _("Am I owed?"),
        "report_fairness": _("Is the deck rigged?"),
    }
    return [Link(label, address(name, selection), reverse(name) == path) for name, label in labels.items()]
