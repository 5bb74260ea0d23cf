"""A player's disputes: opening one, listing them, and the status page of one."""

from dataclasses import replace
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from rounds.actor import Actor, actor_for
from rounds.cases import queries
from rounds.cases.services import open_dispute
from rounds.core.record import RoundRecord, Status
from rounds.history.queries import get_round
from rounds.proofs.errors import LogUnavailable
from rounds.web.fields import MessageField, row_id
from rounds.web.pages import signed_in
from rules import RulesError

# The key in the session of a dispute whose status page has yet to say that it was sent.
JUST_SENT = "dispute_sent"


class DisputeForm(forms.Form):
    message = MessageField(
        label=_("What went wrong?"),
        help_text=_(
            "Staff and the game can read this; the other players cannot. You can dispute a round once."
        ),
    )

    def __init__(self, players: list[str], data: Any = None) -> None:
        super().__init__(data, auto_id="dispute_%s")
        self.players = players
        # One account can be several players, and they can have sat at one table.
        if len(players) > 1:
            self.fields["player"] = forms.ChoiceField(label=_("Player"), choices=[(n, n) for n in players])

    def clean(self) -> dict[str, Any]:
        return {"player": self.players[0], **self.cleaned_data}


@require_safe
@signed_in
def disputes(request: HttpRequest, actor: Actor) -> HttpResponse:
    before = row_id(request.GET.get("before"))
    page, following = queries.page_of_disputes(_as_player(actor), settings.PAGE_SIZE, before)
    return render(request, "rounds/disputes/list.html", {"disputes": page, "following": following})


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
def dispute_round(request: HttpRequest, actor: Actor, round_id: int) -> HttpResponse:
    """Open a dispute from the replay's panel, and show the form again if something is wrong."""
    record = get_round(actor, round_id)
    panel = panel_context(actor, record, request.POST if request.method == "POST" else None)
    form = panel["form"]
    if form is None:
        # There is nothing left to dispute, as after the first of two clicks.
        own = panel["disputes"]
        return redirect(own[-1].status_path) if own else redirect("round", round_id)
    if form.is_valid():
        try:
            dispute = open_dispute(round_id=round_id, actor=_as_player(actor), **form.cleaned_data)
        except LogUnavailable:
            raise
        except RulesError as error:
            form.add_error(None, str(error))
        else:
            request.session[JUST_SENT] = dispute.pk
            return redirect(queries.status_path(dispute))
    return render(request, "rounds/disputes/new.html", panel)


@require_safe
@never_cache
def status(request: HttpRequest, dispute_id: int, token: str) -> HttpResponse:
    found = queries.dispute_by_token(dispute_id, token)
    context = {
        "found": found,
        "just_sent": request.session.pop(JUST_SENT, None) == dispute_id,
        "address": request.build_absolute_uri(found.status_path),
        "may_replay": actor_for(request).view_of(found.record) is not None,
    }
    response = render(request, "rounds/disputes/status.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


def panel_context(actor: Actor, record: RoundRecord, data: Any = None) -> dict[str, Any]:
    """The asker's own disputes of a round, and a form if they can still open one."""
    disputes = queries.loaded_disputes().filter(round=record.id, player__in=actor.player_ids).order_by("pk")
    own = [queries.DisputeInRound(dispute, record) for dispute in disputes]
    free = actor.player_ids - {found.dispute.player_id for found in own}
    players = [stake.player for stake in record.stakes if stake.player_id in free]
    may_open = players and record.status is not Status.WITHDRAWN
    return {"record": record, "disputes": own, "form": DisputeForm(players, data) if may_open else None}


def _as_player(actor: Actor) -> Actor:
    """The actor without their staff roles. Staff who also play have their own disputes like anyone else."""
    return replace(actor, is_auditor=False, is_operator=False)
