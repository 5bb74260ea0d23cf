from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from rounds.pages.access import signed_in
from rounds.pages.disputes.forms import DisputeForm
from rounds.proofs.errors import LogUnavailable
from rounds.queries.disputes import (
    as_player,
    dispute_by_token,
    own_disputes_of,
    page_of_disputes,
    with_rounds,
)
from rounds.queries.filters import LARGEST_ID
from rounds.queries.rounds import get_round
from rounds.queries.scope import Scope, scope_for
from rounds.records.round import RoundRecord, Status
from rounds.services.disputes import open_dispute
from rules import RulesError

PAGE_SIZE = 20


class PlaceForm(forms.Form):
    before = forms.IntegerField(min_value=1, max_value=LARGEST_ID)


@require_safe
@signed_in
def disputes(request: HttpRequest, scope: Scope) -> HttpResponse:
    place = PlaceForm(request.GET)
    before = place.cleaned_data["before"] if place.is_valid() else None
    page, following = page_of_disputes(as_player(scope), limit=PAGE_SIZE, before=before)
    return render(request, "rounds/disputes/list.html", {"disputes": page, "following": following})


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
def dispute_round(request: HttpRequest, scope: Scope, round_id: int) -> HttpResponse:
    """Where the replay's panel posts to, and where its form comes back if something is wrong."""
    record = get_round(scope, round_id)
    panel = panel_context(scope, record, request.POST if request.method == "POST" else None)
    form = panel["form"]
    if form is None:
        # Such as the second of two clicks.
        own = panel["disputes"]
        return redirect(own[-1].status_path) if own else redirect("round", round_id)
    if form.is_valid():
        try:
            dispute = open_dispute(round_id=round_id, actor=as_player(scope), **form.cleaned_data)
        except LogUnavailable:
            raise
        except RulesError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Your dispute has been sent."))
            return redirect(with_rounds(scope, [dispute])[0].status_path)
    return render(request, "rounds/disputes/new.html", panel)


@require_safe
@never_cache
def status(request: HttpRequest, dispute_id: int, token: str) -> HttpResponse:
    found = dispute_by_token(dispute_id, token)
    context = {
        "found": found,
        "address": request.build_absolute_uri(found.status_path),
        "may_replay": scope_for(request).view_of(found.record) is not None,
    }
    response = render(request, "rounds/disputes/status.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


def panel_context(scope: Scope, record: RoundRecord, data: Any = None) -> dict[str, Any]:
    """The asker's own disputes of a round, and a form if they can still open one."""
    own = own_disputes_of(scope, record)
    free = scope.player_ids - {each.dispute.player_id for each in own}
    players = [hand.player for hand in record.hands if hand.player_id in free]
    may_open = players and record.status is not Status.WITHDRAWN
    return {"record": record, "disputes": own, "form": DisputeForm(players, data) if may_open else None}
