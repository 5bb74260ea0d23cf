"""Dealing round after round: commit, seat the players, land in the replay."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from django import forms
from django.forms import BoundField
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from rounds.actor import Actor
from rounds.core.draft import Refused
from rounds.core.record import RoundRecord
from rounds.dealing.plays import LONGEST_SEED, read_play
from rounds.dealing.queries import Commitment, dealt_rounds, get_deal, open_deals
from rounds.dealing.services import commit_deal, play_deal
from rounds.history.queries import get_round
from rounds.models import Source
from rounds.sources.queries import conventions_of
from rounds.web.pages import chosen_source, operators_only
from rules import RulesError, format_amount
from rules.engine.presets import PRESETS
from rules.engine.text import LONGEST_NAME
from rules.queries import find_rules, house_rules

MOST_SEATS = 10
FEWEST_SHOWN = 3
SEAT_FIELDS = ("player", "bet", "balance", "client_seed")


class SeatRow(NamedTuple):
    number: int
    fields: list[BoundField]
    banks: bool


class SeatingForm(forms.Form):
    ref = forms.CharField(label=_("Ref"), max_length=LONGEST_NAME)
    table = forms.CharField(label=_("Table"), max_length=LONGEST_NAME, required=False)
    rules = forms.ChoiceField(label=_("Rules"))
    bid = forms.IntegerField(label=_("Bid"), min_value=1, max_value=100, required=False)
    banker = forms.IntegerField(required=False)

    def __init__(self, *args: Any, seats: int, **options: Any) -> None:
        super().__init__(*args, **options)
        self.seats = range(1, min(max(seats, FEWEST_SHOWN), MOST_SEATS) + 1)
        names = [*PRESETS, *(rules.name for rules in house_rules())]
        self.fields["rules"] = forms.ChoiceField(label=_("Rules"), choices=[(name, name) for name in names])
        amount = forms.TextInput({"inputmode": "decimal"})
        for seat in self.seats:
            self.fields |= {
                f"player_{seat}": forms.CharField(label=_("Player"), required=False, max_length=LONGEST_NAME),
                f"bet_{seat}": forms.CharField(label=_("Bet"), required=False, widget=amount),
                f"balance_{seat}": forms.CharField(label=_("Balance"), required=False, widget=amount),
                f"client_seed_{seat}": forms.CharField(
                    label=_("Seed"), required=False, strip=False, max_length=LONGEST_SEED
                ),
            }

    def rows(self) -> Iterator[SeatRow]:
        for seat in self.seats:
            fields = [self[f"{name}_{seat}"] for name in SEAT_FIELDS]
            yield SeatRow(seat, fields, str(self["banker"].value()) == str(seat))

    def play(self) -> dict[str, Any]:
        data = self.cleaned_data
        has_banker = find_rules(data["rules"]).rule_set.has_banker
        hands = []
        for seat in self._taken():
            hand = {name: data[f"{name}_{seat}"] for name in SEAT_FIELDS} | {"seat": seat}
            # The bank moves from seat to seat, and nobody should have to clear a bet for that.
            hands.append(
                hand | {"banker": True, "bet": None} if has_banker and seat == data["banker"] else hand
            )
        # The time is cut to the second, so that a double click is one play.
        played_at = timezone.now().isoformat(timespec="seconds")
        fields = {name: data[name] for name in ("ref", "table", "rules", "bid")}
        return fields | {"played_at": played_at, "hands": hands}

    def show_refusal(self, refused: Refused) -> None:
        taken = self._taken()
        if not taken:
            self.add_error(None, _("Seat at least two players."))
            return
        for fault in refused.faults:
            field = fault.field if fault.hand is None else f"{fault.field}_{taken[fault.hand]}"
            self.add_error(field if field in self.fields else None, str(fault.cause))

    def _taken(self) -> list[int]:
        data = self.cleaned_data
        return [
            seat for seat in self.seats if any(data[f"{name}_{seat}"] for name in ("player", "client_seed"))
        ]


def seating_of(record: RoundRecord) -> dict[str, Any]:
    """The form's values for the same table again: its players, bets and new balances, but no seeds."""
    initial: dict[str, Any] = {"table": record.table, "rules": record.rules.name, "bid": record.bid}
    for seat, hand in enumerate(record.hands, start=1):
        initial |= {
            f"player_{seat}": hand.player,
            f"bet_{seat}": _as_typed(hand.bet),
            f"balance_{seat}": _as_typed(None if hand.balance is None else hand.balance + hand.net),
        }
        if hand.banker:
            initial["banker"] = seat
    return initial


def _as_typed(hundredths: int | None) -> str:
    return "" if hundredths is None else format_amount(hundredths).removesuffix(".00")


@require_http_methods(["GET", "HEAD", "POST"])
@operators_only
def start(request: HttpRequest, actor: Actor) -> HttpResponse:
    source, sources = chosen_source(request, actor)
    if source is None:
        raise Http404
    if request.method == "POST":
        deal = commit_deal(source=source, actor=actor)
        like = request.GET.get("like")
        return redirect(reverse("deal", args=[deal.id], query={"like": like} if like else None))
    context = {
        "source": source,
        "sources": sources,
        "open_deals": open_deals(actor, source),
        "dealt": dealt_rounds(actor, source),
    }
    return render(request, "rounds/proofs/dealer.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@operators_only
def seat(request: HttpRequest, actor: Actor, deal_id: int) -> HttpResponse:
    deal = get_deal(actor, deal_id)
    source = Source.objects.get(pk=deal.source_id)
    shown = sum(name.startswith("player_") for name in request.POST)
    if request.method != "POST":
        initial = _first_seating(request, actor.within(source), source) | {"ref": f"deal-{deal.id}"}
        form = SeatingForm(initial=initial, seats=sum(name.startswith("player_") for name in initial))
    elif "add_seat" in request.POST:
        form = SeatingForm(initial=request.POST.dict(), seats=shown + 1)
    else:
        form = SeatingForm(request.POST, seats=shown)
        if deal.state == "open" and form.is_valid():
            _play(form, deal, source, actor)
            deal = get_deal(actor, deal_id)
    if deal.round_id is not None:
        return redirect("round", deal.round_id)
    context = {"deal": deal, "source": source, "form": form, "has_room": len(form.seats) < MOST_SEATS}
    return render(request, "rounds/proofs/seating.html", context)


def _first_seating(request: HttpRequest, actor: Actor, source: Source) -> dict[str, Any]:
    with suppress(ValueError, Http404):
        return seating_of(get_round(actor, max(int(request.GET.get("like", "")), 0)))
    return {"rules": source.rules, "bid": 1, "banker": 1}


def _play(form: SeatingForm, deal: Commitment, source: Source, actor: Actor) -> None:
    data = form.play()
    try:
        # A slip in the form is shown, and not logged for good as a refused round.
        outcome: object = read_play(data, conventions_of(source))
        if not isinstance(outcome, Refused):
            outcome = play_deal(deal_id=deal.id, data=data, actor=actor)
    except RulesError as error:
        form.add_error(None, str(error))
    else:
        if isinstance(outcome, Refused):
            form.show_refusal(outcome)
