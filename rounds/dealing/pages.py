"""The host's table: one page on which rounds are tapped in or dealt, with the totals always in view."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

import segno
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from rounds.accounts.services import create_link
from rounds.actor import Actor
from rounds.core.draft import Refused
from rounds.core.record import Status
from rounds.dealing import tables
from rounds.dealing.forms import RoundForm, SettingsForm
from rounds.dealing.transfers import transfers
from rounds.history.queries import visible_rounds
from rounds.models import HostTable, Player
from rounds.web.fields import row_id
from rounds.web.pages import chosen_source, operators_only
from rounds.web.wording import findings_in, short_name_of
from rules import RulesError
from rules.engine.messages import listing
from rules.queries import find_rules

# Among the parties to the transfers it has the one name that no player can have.
HOUSE = ""
MOST_TABLES_SHOWN = 8
LINKS_SHOWN_FOR = timedelta(days=1)
LINKS_LAST = timedelta(days=7)

pages = require_http_methods(["GET", "HEAD", "POST"])


@pages
@operators_only
def new_table(request: HttpRequest, actor: Actor) -> HttpResponse:
    like = next(iter(visible_rounds(actor, [row_id(request.GET.get("like"))])), None)
    hosted = like and HostTable.objects.filter(source=like.source_id, code=like.ref.rpartition("-")[0])
    if hosted:
        return redirect("one-table", hosted[0].pk)
    source, sources = chosen_source(request, actor)
    if like:
        source = next(source for source in sources if source.pk == like.source_id)
    if source is None:
        raise Http404
    form = SettingsForm(request.POST or None, tables.blank_table(source, like))
    if form.is_valid():
        code = form.cleaned_data["code"]
        table = tables.open_table(source=source, code=code, settings=form.settings(), actor=actor)
        _warn_of_new_names(request, table, [])
        return redirect("one-table", table.pk)
    latest = HostTable.objects.filter(source=source).order_by("-pk")[:MOST_TABLES_SHOWN]
    context = {"source": source, "sources": sources, "settings": form, "tables": latest}
    return render(request, "rounds/dealing/new_table.html", context)


@pages
@operators_only
def one_table(request: HttpRequest, actor: Actor, table_id: int) -> HttpResponse:
    table = get_object_or_404(HostTable.objects.select_related("source"), pk=table_id)
    shown = _act(request, actor, table) if request.method == "POST" else {}
    if request.method == "POST" and not shown:
        return redirect("one-table", table.pk)
    named, rounds = find_rules(table.rules), tables.rounds_at(table)
    totals = tables.totals_at(table, rounds)
    last = rounds.get(table.rounds_played)
    is_undone = last is not None and last.status is Status.WITHDRAWN
    mispaid = {number: record for number, record in rounds.items() if tables.is_mispaid(record)}
    left_over = sum(record.house - record.commission for record in mispaid.values())
    context = {
        "table": table,
        "source": table.source,
        "named": named,
        "rules": named.rule_set,
        "totals": totals.items(),
        "house": -sum(totals.values()) - left_over,
        "left_over": left_over,
        "rounds": rounds.items(),
        "last": last,
        "is_undone": is_undone,
        # A hand that was only called wrongly is mentioned once, and a wrong payout until it is settled.
        "flagged": [
            (number, record, number in mispaid, findings_in(record, short_name_of))
            for number, record in rounds.items()
            if number in mispaid or (record is last and record.status is Status.FLAGGED)
        ],
        "deal": tables.open_commitment(actor, table),
        "form": RoundForm(None, table, named.rule_set, last if is_undone and "mend" in request.GET else None),
        "settings": SettingsForm(None, table),
    }
    if table.ended_at:
        # What wrong payouts leave over is nobody's, so no list of payments can square them.
        if not left_over:
            context["transfers"] = transfers({**totals, HOUSE: -sum(totals.values())})
        if timezone.now() < table.ended_at + LINKS_SHOWN_FOR:
            context["links"] = list(_links(request, actor, table, list(totals)))
    return render(request, "rounds/dealing/table.html", context | shown)


def _act(request: HttpRequest, actor: Actor, table: HostTable) -> dict[str, Any]:
    """Do what the pressed button says. Returns the form, if it has to be shown again."""
    action = request.POST.get("action")
    if action in ("record", "deal", "commit"):
        form = _play(request.POST, action, actor, table)
        return {"form": form} if form else {}
    if action == "settings":
        return _change(request, actor, table)
    if action in ("end", "reopen"):
        tables.set_ended(table=table, ended=action == "end", actor=actor)
    elif action in ("undo", "settle"):
        mend = tables.undo_round if action == "undo" else tables.settle_by_dues
        try:
            mend(table=table, round_id=row_id(request.POST.get("round")), actor=actor)
        except RulesError as error:
            messages.error(request, str(error))
    return {}


def _change(request: HttpRequest, actor: Actor, table: HostTable) -> dict[str, Any]:
    form, before = SettingsForm(request.POST, table), table.players
    if form.is_valid():
        settings, revision = form.settings(), form.cleaned_data["revision"]
        with suppress(tables.Outdated):
            tables.change_table(table=table, settings=settings, revision=revision, actor=actor)
            _warn_of_new_names(request, table, before)
        # A double tap finds the table already as it asks.
        if tables.is_set_as(table, settings):
            return {}
    elif form.cleaned_data.get("revision") == table.revision:
        return {"settings": form}
    return {"settings_outdated": True}


def _play(data: QueryDict, action: str, actor: Actor, table: HostTable) -> RoundForm | None:
    form = RoundForm(data, table, find_rules(table.rules).rule_set)
    if not form.is_valid():
        return form if form.cleaned_data.get("revision") == table.revision else form.again(table)
    terms = {"table": table, "seats": form.seats(), "revision": form.cleaned_data["revision"], "actor": actor}
    try:
        if action == "commit":
            tables.commit_next_deal(banker=form.cleaned_data["banker"], bid=form.cleaned_data["bid"], **terms)
            return None
        dealt = action == "deal"
        outcome = tables.play_round(data=form.as_round(dealt=dealt), dealt=dealt, **terms)
    except tables.Outdated:
        return None if _is_repeat(form, action, table) else form.again(table)
    except RulesError as error:
        table.refresh_from_db()
        form.add_error(None, str(error))
        return form
    if isinstance(outcome, Refused):
        form.show_refusal(outcome)
        return form
    return None


def _is_repeat(form: RoundForm, action: str, table: HostTable) -> bool:
    """Whether the table's only change since this form is the form's own first press."""
    if table.revision != form.cleaned_data["revision"] + 1:
        return False
    if action == "commit":
        return table.deal_id is not None
    last = tables.last_round(table)
    if last is None or last.status is Status.WITHDRAWN:
        return False
    return bool(last.dealt) if action == "deal" else form.cards() == [str(hand.cards) for hand in last.hands]


def _links(
    request: HttpRequest, actor: Actor, table: HostTable, names: list[str]
) -> Iterator[tuple[str, ...]]:
    """Each player's name, the address of their history, and its QR code."""
    # With a secret that stays in the session, a reload shows the same links instead of making more.
    once = request.session.setdefault("table_links", secrets.token_urlsafe()) + f"{table.pk} {table.ended_at}"
    players = {player.name: player for player in Player.objects.filter(source=table.source, name__in=names)}
    for name in filter(players.__contains__, names):
        seconds = int(LINKS_LAST.total_seconds())
        link, token = create_link(player=players[name], actor=actor, expires_in=seconds, once=once)
        if link.revoked_at is None:
            url = request.build_absolute_uri(reverse("history_link", args=[token]))
            code = segno.make(url, error="m").svg_inline(omitsize=True, light="#fff", border=4)
            yield name, url, mark_safe(code)


def _warn_of_new_names(request: HttpRequest, table: HostTable, seated_before: list[str]) -> None:
    """A misspelt name would start a second history. Where everyone is new, there is nothing to notice."""
    known = Player.objects.filter(source=table.source, name__in=table.players).values_list("name", flat=True)
    new = [name for name in table.players if name not in seated_before and name not in known]
    if new and len(new) < len(table.players):
        warning = _("New players here, so check the spelling: %(names)s")
        messages.warning(request, warning % {"names": listing(new)})
