"""The form for one dealt round. It gathers a play, which `read_play` then checks."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.forms import BoundField
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rounds.core.draft import Refused
from rounds.core.record import RoundRecord
from rounds.dealing.plays import LONGEST_SEED
from rounds.dealing.tables import as_typed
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
        # To the second, so that a double click is one play.
        played_at = timezone.now().isoformat(timespec="seconds")
        fields = {name: data[name] for name in ("ref", "table", "rules", "bid")}
        return fields | {"played_at": played_at, "hands": hands}

    def show_refusal(self, refused: Refused) -> None:
        taken = self._taken()
        if not taken:
            self.add_error(None, _("Seat at least two players."))
            return
        for fault in refused.faults:
            match (fault.attr or "").split("."):
                case ["hands", position, name]:
                    field = f"{name}_{taken[int(position)]}"
                case _:
                    field = fault.attr or ""
            self.add_error(field if field in self.fields else None, str(fault.cause))

    def _taken(self) -> list[int]:
        data = self.cleaned_data
        return [
            seat for seat in self.seats if any(data[f"{name}_{seat}"] for name in ("player", "client_seed"))
        ]


def seating_of(record: RoundRecord) -> dict[str, Any]:
    """The same table again: its players, bets and balances as the round left them, and no seeds."""
    initial: dict[str, Any] = {"table": record.table, "rules": record.rules.name, "bid": record.bid}
    for seat, hand in enumerate(record.hands, start=1):
        initial |= {
            f"player_{seat}": hand.player,
            f"bet_{seat}": as_typed(hand.bet),
            f"balance_{seat}": as_typed(None if hand.balance is None else hand.balance + hand.net),
        }
        if hand.banker:
            initial["banker"] = seat
    return initial
