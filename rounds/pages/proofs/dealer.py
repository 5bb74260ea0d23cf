"""Dealing round after round: commit, seat the players, land in the replay."""

from contextlib import suppress
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from rounds.drafts.draft import Refused
from rounds.models import Source
from rounds.pages.access import chosen_source, operators_only
from rounds.pages.proofs.seating import MOST_SEATS, SeatingForm, seating_of
from rounds.proofs.plays import read_play
from rounds.queries.deals import Commitment, dealt_rounds, get_deal, open_deals
from rounds.queries.rounds import get_round
from rounds.queries.scope import Scope
from rounds.queries.sources import conventions_of
from rounds.services.deals import commit_deal, play_deal
from rules import RulesError


@require_http_methods(["GET", "HEAD", "POST"])
@operators_only
def start(request: HttpRequest, scope: Scope) -> HttpResponse:
    source, sources = chosen_source(request, scope)
    if source is None:
        raise Http404
    if request.method == "POST":
        deal = commit_deal(source=source, actor=scope)
        like = request.GET.get("like")
        return redirect(reverse("deal", args=[deal.id], query={"like": like} if like else None))
    context = {
        "source": source,
        "sources": sources,
        "open_deals": open_deals(scope, source),
        "dealt": dealt_rounds(scope, source),
    }
    return render(request, "rounds/proofs/dealer.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@operators_only
def seat(request: HttpRequest, scope: Scope, deal_id: int) -> HttpResponse:
    deal = get_deal(scope, deal_id)
    source = Source.objects.get(pk=deal.source_id)
    shown = sum(name.startswith("player_") for name in request.POST)
    if request.method != "POST":
        initial = _first_seating(request, scope.within(source), source) | {"ref": f"deal-{deal.id}"}
        form = SeatingForm(initial=initial, seats=sum(name.startswith("player_") for name in initial))
    elif "add_seat" in request.POST:
        form = SeatingForm(initial=request.POST.dict(), seats=shown + 1)
    else:
        form = SeatingForm(request.POST, seats=shown)
        if deal.state == "open" and form.is_valid():
            _play(form, deal, source, scope)
            deal = get_deal(scope, deal_id)
    if deal.round_id is not None:
        return redirect("round", deal.round_id)
    context = {"deal": deal, "source": source, "form": form, "has_room": len(form.seats) < MOST_SEATS}
    return render(request, "rounds/proofs/seating.html", context)


def _first_seating(request: HttpRequest, scope: Scope, source: Source) -> dict[str, Any]:
    with suppress(ValueError, Http404):
        return seating_of(get_round(scope, max(int(request.GET.get("like", "")), 0)))
    return {"rules": source.rules, "bid": 1, "banker": 1}


def _play(form: SeatingForm, deal: Commitment, source: Source, scope: Scope) -> None:
    data = form.play()
    try:
        # A slip in the form is shown, and not logged for good as a refused round.
        outcome: object = read_play(data, conventions_of(source))
        if not isinstance(outcome, Refused):
            outcome = play_deal(deal_id=deal.id, data=data, actor=scope)
    except RulesError as error:
        form.add_error(None, str(error))
    else:
        if isinstance(outcome, Refused):
            form.show_refusal(outcome)
