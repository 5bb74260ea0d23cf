"""Recording a round by hand. A record is permanent, so the verdict is shown before anything is stored."""

import secrets
from hashlib import sha256
from typing import Any

from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from rounds.admin.hand_entry_form import HandEntryForm
from rounds.drafts.draft import Draft, Refused
from rounds.drafts.read import read_round
from rounds.models import Player, Source
from rounds.pages.access import chosen_source
from rounds.queries.retries import judge_all, sort_out
from rounds.queries.rounds import get_round
from rounds.queries.scope import Scope, scope_for
from rounds.queries.sources import conventions_of
from rounds.records.round import RoundRecord
from rounds.services.errors import require
from rounds.services.recording import record_rounds

# A source's codes are for its server's files; a person types cards and amounts the ordinary way.
AS_TYPED = {"card_codes": None, "decimal_mark": None, "date_order": None}


def record_round(request: HttpRequest) -> HttpResponse:
    scope = scope_for(request)
    require(scope.is_operator)
    source, sources = chosen_source(request, scope)
    if source is None:
        raise Http404
    context: dict[str, Any] = {"title": _("Record a round by hand"), "source": source, "sources": sources}
    if request.method != "POST":
        form = HandEntryForm(initial=_initial(request, scope, source), default_rules=source.rules)
    elif (form := HandEntryForm(request.POST, default_rules=source.rules)).is_valid():
        conventions = conventions_of(source, timezone=form.cleaned_data["timezone"], profile=AS_TYPED)
        draft = read_round(form.as_round(), conventions)
        # Only what was previewed is recorded, so a slip of the finger is neither a round nor a refusal.
        seen = sha256(
            repr((form.cleaned_data, isinstance(draft, Draft) and draft.rules)).encode()
        ).hexdigest()
        confirmed = request.POST.get("confirm") == seen
        if confirmed:
            [result] = record_rounds(source=source, drafts=[draft], actor=scope)
        else:
            [result] = sort_out(source, judge_all([draft]))
        if isinstance(result, Refused):
            form.show_faults(result)
        elif confirmed:
            return _next_round(request, source, result.record)
        else:
            context |= {"record": result.record, "seen": seen, "new": _new_players(source, result.record)}
    context["form"] = form
    return TemplateResponse(
        request, "admin/operators/record.html", admin.site.each_context(request) | context
    )


def _initial(request: HttpRequest, scope: Scope, source: Source) -> dict[str, Any]:
    now = timezone.localtime(timezone=source.zone)
    initial = {
        # Made here, not on saving, so that a double click is a retry of one round.
        "ref": f"H{now:%y%m%d-%H%M}-{secrets.token_hex(2)}",
        "played_at": f"{now:%Y-%m-%dT%H:%M:%S}",
        "timezone": source.timezone or "UTC",
        "banker": 1,
    }
    after = request.GET.get("after", "")
    if after.isascii() and after.isdigit() and len(after) < 19:
        last = get_round(scope.within(source), int(after))
        banker = next((hand.seat for hand in last.hands if hand.banker), "")
        initial |= {"table": last.table, "rules": last.rules.name, "banker": banker}
        initial |= {f"player{hand.seat}": hand.player for hand in last.hands}
    return initial


def _new_players(source: Source, record: RoundRecord) -> list[str]:
    names = [hand.player for hand in record.hands]
    known = set(Player.objects.filter(source=source, name__in=names).values_list("name", flat=True))
    return [name for name in names if name not in known]


def _next_round(request: HttpRequest, source: Source, record: RoundRecord) -> HttpResponse:
    done = _("Round %(ref)s is recorded. The same table is ready for the next.") % {"ref": record.ref}
    replay = reverse("round", args=[record.id])
    messages.success(request, format_html('{} <a href="{}">{}</a>', done, replay, _("Replay it")))
    return redirect(reverse("admin:record_round", query={"source": source.name, "after": record.id}))
