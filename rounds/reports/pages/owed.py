"""The page of who is owed what, and marking one player's entries as applied."""

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from rounds.actor import Actor
from rounds.cases.services import mark_all_applied
from rounds.ledger.sql import snapshot
from rounds.reports.owed import AMOUNTS, OWED, OWED_ROUNDS, unapplied_entries
from rounds.reports.pages.frame import Shown, report_page
from rounds.reports.pages.listing import cells, listing, total_of
from rounds.reports.selection import Selection, SelectionForm
from rounds.web.fields import IdField
from rounds.web.pages import chosen_source, signed_in


@report_page
def owed(selection: Selection, query: QueryDict) -> Shown:
    title = _("Who is owed what?") if selection.actor.sees_all_players else _("Am I owed?")
    if not selection.is_personal:
        table = listing(selection, query, OWED, title=_("By player"), size=50, players_page="report_owed")
        return "owed", {"title": title, "table": table}
    rows, is_staff = OWED_ROUNDS.rows(selection), selection.actor.is_staff
    can_mark = is_staff and any(row["unapplied"] for row in rows)
    keys = [*([] if selection.player else ["player"]), *AMOUNTS]
    return "owed", {
        "title": _("What is %(player)s owed?") % {"player": selection.player} if is_staff else title,
        "headlines": cells(selection, OWED, total_of(rows, AMOUNTS), AMOUNTS),
        "table": listing(selection, query, OWED_ROUNDS, rows, title=_("The rounds behind it"), keys=keys),
        "mark_url": can_mark and selection.url("mark_player_applied"),
        "everyone_url": is_staff and selection.url("report_owed", player=""),
    }


class MarkForm(forms.Form):
    # The newest correction that the page showed. Any that were posted since are left alone.
    up_to = IdField(required=True)


@require_http_methods(["GET", "HEAD", "POST"])
@signed_in
def mark_applied(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Show what marking a player's entries would cover, and then mark them."""
    source, _sources = chosen_source(request, actor)
    if not actor.is_staff or source is None:
        raise PermissionDenied
    chosen = SelectionForm(request.GET, actor, source)
    if not chosen.is_valid() or not (selection := chosen.to_selection(*request.GET)).player:
        raise BadRequest
    with snapshot():
        own = {correction: amount for correction, _round, _player, amount in unapplied_entries(selection)}
    back = selection.url("report_owed")
    if not own:
        messages.info(request, _("Nothing of this player's is left to mark."))
        return redirect(back)
    if (form := MarkForm(request.POST)).is_valid():
        seen = [pk for pk in own if pk <= form.cleaned_data["up_to"]]
        marked = mark_all_applied(correction_ids=seen, actor=actor, player=selection.player)
        messages.success(request, _("Entries marked as applied: %(count)s.") % {"count": marked})
        if marked < len(own):
            left = _(
                "Left alone, because they are newer than the page or you played in their rounds: %(count)s."
            )
            messages.warning(request, left % {"count": len(own) - marked})
        return redirect(back)
    context = {"player": selection.player, "amount": sum(own.values()), "entries": len(own), "back": back}
    return render(request, "rounds/reports/mark_applied.html", context | {"up_to": max(own)})
