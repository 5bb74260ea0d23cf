"""Recording a round by hand. A record is permanent, so the verdict is shown before anything is stored."""

import secrets
from hashlib import sha256
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rounds.actor import Actor, actor_for, require
from rounds.core.draft import Draft, Refused
from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord
from rounds.history.queries import get_round
from rounds.ledger.record import record_rounds, sort_out
from rounds.models import Player, Source
from rounds.sources.admin import rule_choices, zone_choices
from rounds.sources.queries import conventions_of
from rounds.web.pages import chosen_source
from rules import HandType
from rules.wording import type_name

SEATS = range(1, 11)
SEATS_IN_VIEW = 4

# A source's codes are for its server's files; a person types cards and amounts the ordinary way.
AS_TYPED = {"card_codes": None, "decimal_mark": None, "date_order": None}


def _text(label: Any, help_text: Any = "", **attrs: str) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false", **attrs})
    return forms.CharField(label=label, help_text=help_text, required=False, widget=widget)


def _seat_fields() -> dict[str, forms.Field]:
    types = [("", "–"), *((kind.key, type_name(kind)) for kind in HandType)]
    return {
        "player": _text(_("Player"), autocapitalize="none"),
        "cards": _text(_("Cards"), autocapitalize="characters"),
        "bet": _text(_("Bet"), inputmode="decimal"),
        "paid": _text(_("Paid")),
        "claimed_type": forms.ChoiceField(label=_("Called as"), required=False, choices=types),
        "balance": _text(_("Balance"), inputmode="decimal"),
    }


class HandEntryForm(forms.Form):
    ref = _text(_("Ref"), _("The round's own name. Any text that this source has not used."))
    table = _text(_("Table"))
    rules = forms.ChoiceField(label=_("Rules"))
    played_at = forms.CharField(
        label=_("Played at"), widget=forms.TextInput({"type": "datetime-local", "step": "1"})
    )
    timezone = forms.ChoiceField(label=_("Time zone"), choices=zone_choices)
    bid = _text(_("Banker's bid"), _("Multiplies every payment. Empty is 1."), inputmode="numeric")
    banker = forms.TypedChoiceField(choices=[(seat, seat) for seat in SEATS], coerce=int, required=False)

    def __init__(self, *args: Any, default_rules: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        rules = self.fields["rules"]
        assert isinstance(rules, forms.ChoiceField)
        rules.choices, rules.initial = rule_choices(default_rules), default_rules
        parts = _seat_fields()
        self.parts = list(parts)
        self.fields |= {f"{part}{seat}": field for seat in SEATS for part, field in parts.items()}

    def round_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("ref", "table", "rules", "played_at", "timezone", "bid")]

    def seats(self) -> list[tuple[int, list[forms.BoundField]]]:
        return [(seat, [self[f"{part}{seat}"] for part in self.parts]) for seat in SEATS]

    def taken_seats(self) -> list[int]:
        return [seat for seat, fields in self.seats() if any(field.value() for field in fields)]

    def seats_in_view(self) -> int:
        return max([SEATS_IN_VIEW, *self.taken_seats()])

    def as_round(self) -> dict[str, Any]:
        """The form's values as a round in the shape that the API takes."""
        data = self.cleaned_data
        hands = [
            {"seat": seat, "banker": seat == data["banker"]}
            | {part: data[f"{part}{seat}"] for part in self.parts}
            for seat in self.taken_seats()
        ]
        return {name: data[name] for name in ("ref", "played_at", "table", "rules", "bid")} | {"hands": hands}

    def show_faults(self, refused: Refused) -> None:
        """Put each fault beside the field that it is about."""
        seats = self.taken_seats()
        for fault in refused.faults:
            name = fault.field if fault.hand is None else f"{fault.field}{seats[fault.hand]}"
            if name == "hands" and not seats:
                self.add_error(None, _("Fill in at least two seats."))
            else:
                self.add_error(name if name in self.fields else None, str(fault.cause))


def record_round(request: HttpRequest) -> HttpResponse:
    actor = actor_for(request)
    require(actor.is_operator)
    source, sources = chosen_source(request, actor)
    if source is None:
        raise Http404
    context: dict[str, Any] = {"title": _("Record a round by hand"), "source": source, "sources": sources}
    if request.method != "POST":
        form = HandEntryForm(initial=_initial(request, actor, source), default_rules=source.rules)
    elif (form := HandEntryForm(request.POST, default_rules=source.rules)).is_valid():
        conventions = conventions_of(source, timezone=form.cleaned_data["timezone"], profile=AS_TYPED)
        draft = read_round(form.as_round(), conventions)
        # Only what was previewed is recorded, so a slip of the finger is neither a round nor a refusal.
        seen = sha256(
            repr((form.cleaned_data, isinstance(draft, Draft) and draft.rules)).encode()
        ).hexdigest()
        confirmed = request.POST.get("confirm") == seen
        if confirmed:
            [result] = record_rounds(source=source, drafts=[draft], actor=actor)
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


def _initial(request: HttpRequest, actor: Actor, source: Source) -> dict[str, Any]:
    now = timezone.localtime(timezone=source.zone)
    initial = {
        # The ref is made now and not on saving, so that a double click is a retry of one round.
        "ref": f"H{now:%y%m%d-%H%M}-{secrets.token_hex(2)}",
        "played_at": f"{now:%Y-%m-%dT%H:%M:%S}",
        "timezone": source.timezone or "UTC",
        "banker": 1,
    }
    after = request.GET.get("after", "")
    if after.isascii() and after.isdigit() and len(after) < 19:
        last = get_round(actor.within(source), int(after))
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
