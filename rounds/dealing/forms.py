"""The two forms of a host's table: who sits there, and one round."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from rounds.core.draft import Refused
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord
from rounds.dealing.plays import LONGEST_SEED
from rounds.dealing.tables import AS_TYPED, as_typed, new_code
from rounds.models import HostTable, Source
from rounds.sources.admin import zone_choices
from rounds.sources.queries import conventions_of
from rules import RulesError, RuleSet, parse_amount, parse_hand
from rules.engine.messages import Message
from rules.engine.rule_set import CLASSIC
from rules.engine.text import LONGEST_NAME
from rules.engine.values import read_text
from rules.queries import find_rules, house_rules, presets
from rules.wording import type_name

SEATS = range(1, CLASSIC.most_hands + 1)
SEATS_IN_VIEW = 6
USUAL_BET = "10"
LONGEST_TYPED = 300


def _text(label: Any, longest: int = LONGEST_TYPED, **attrs: str) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false", **attrs})
    return forms.CharField(label=label, required=False, max_length=longest, widget=widget)


def _check_bet(typed: str) -> None:
    try:
        if parse_amount(typed) <= 0:
            raise forms.ValidationError(str(Message("A bet must be above zero.")))
    except RulesError as error:
        raise forms.ValidationError(str(error)) from None


def _bet(label: Any) -> forms.CharField:
    field = _text(label, inputmode="decimal")
    field.validators.append(_check_bet)
    return field


class SettingsForm(forms.Form):
    """Opens a table, or changes one."""

    code = forms.RegexField(r"^H[0-9]{6}-[0-9a-f]{6}\Z", widget=forms.HiddenInput)
    name = _text(_("Table"), LONGEST_NAME)
    rules = forms.ChoiceField(label=_("Rules"))
    bank = forms.ChoiceField(label=_("The bank"), choices=HostTable.Bank.choices)
    usual_bet = _bet(_("Usual bet"))
    played_at = forms.CharField(
        label=_("Played at"),
        help_text=_(
            "Only for rounds that you enter afterwards. Left empty, each round is timed as you record it."
        ),
        required=False,
        max_length=30,
        widget=forms.TextInput({"type": "datetime-local"}),
    )
    zone = forms.ChoiceField(label=_("Time zone"), choices=zone_choices)

    def __init__(self, data: QueryDict | None, table: HostTable) -> None:
        names = ("code", "name", "rules", "bank", "played_at", "zone")
        initial = {name: getattr(table, name) for name in names}
        has_bets = not table.seats or any(seat["bet"] for seat in table.seats)
        initial["usual_bet"] = USUAL_BET if has_bets else ""
        for number, seat in enumerate(table.seats, start=1):
            initial |= {f"player{number}": seat["player"], f"bet{number}": seat["bet"]}
        super().__init__(data, initial=initial, label_suffix="", auto_id="settings_%s")
        self.table = table
        labels = {
            named.name: named.label if named.is_preset else named.name for named in presets() + house_rules()
        }
        self.fields["rules"] = forms.ChoiceField(
            label=_("Rules"), choices={table.rules: table.rules, **labels}
        )
        for number in SEATS:
            self.fields[f"player{number}"] = _text(
                _("Player %(number)s") % {"number": number}, LONGEST_NAME, autocapitalize="none"
            )
            self.fields[f"bet{number}"] = _bet(_("Bet"))

    @classmethod
    def for_new_table(
        cls, data: QueryDict | None, source: Source, like: RoundRecord | None
    ) -> "SettingsForm":
        """`like` is a round whose players, bets and rules the table starts with."""
        table = HostTable(
            source=source,
            code=new_code(),
            rules=source.rules,
            zone=source.timezone or "UTC",
            bank=HostTable.Bank.STAYS,
            seats=[],
        )
        if like and not like.shared:
            table.name, table.rules = like.table, like.rules.name
            table.seats = [{"player": hand.player, "bet": as_typed(hand.bet)} for hand in like.hands]
        return cls(data, table)

    def seat_rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"player{number}"], self[f"bet{number}"]) for number in SEATS]

    def needs_more_seats(self) -> bool:
        return any(field.value() for row in self.seat_rows()[SEATS_IN_VIEW:] for field in row)

    def needs_time(self) -> bool:
        return bool(self["played_at"].value() or self["zone"].errors)

    def clean(self) -> None:
        self.seats = list(self._seats())
        if self.errors:
            return
        most = find_rules(self.cleaned_data["rules"]).rule_set.most_hands
        if len(self.seats) < 2:
            self.add_error(None, _("Seat at least two players."))
        elif len(self.seats) > most:
            self.add_error("rules", _("These rules have cards for %(most)s players.") % {"most": most})
        if typed := self.cleaned_data["played_at"]:
            # A round's own reader decides, so that no round is later refused for the table's time.
            conventions = conventions_of(
                self.table.source, timezone=self.cleaned_data["zone"], profile=AS_TYPED
            )
            refused = read_round({"played_at": typed}, conventions)
            for fault in refused.faults if isinstance(refused, Refused) else ():
                if fault.field == "played_at":
                    self.add_error("played_at", str(fault.cause))

    def settings(self) -> dict[str, Any]:
        """The table's fields that this form sets."""
        data, players = self.cleaned_data, [seat["player"] for seat in self.seats]
        first_banker = "" if data["bank"] == HostTable.Bank.CHOSEN else players[0]
        return {name: data[name] for name in ("name", "rules", "bank", "played_at", "zone")} | {
            "seats": self.seats,
            "banker": self.table.banker if self.table.banker in players else first_banker,
        }

    def _seats(self) -> Iterator[dict[str, str]]:
        data, players = self.cleaned_data, set()
        for number in SEATS:
            field, bet = f"player{number}", data.get(f"bet{number}", "")
            try:
                player = read_text(data.get(field, ""))
            except RulesError as error:
                self.add_error(field, str(error))
                continue
            if player in players:
                self.add_error(field, _("Another seat has this name."))
            elif player:
                players.add(player)
                yield {"player": player, "bet": bet or data.get("usual_bet", ""), "balance": ""}
            elif bet and field in data:
                self.add_error(
                    field, _("This seat has a bet but no name. Name the player, or clear the bet.")
                )


class SeatFields(NamedTuple):
    player: str
    banks: bool
    bet: forms.BoundField
    balance: forms.BoundField
    cards: forms.BoundField
    client_seed: forms.BoundField
    claimed_type: forms.BoundField
    paid: forms.BoundField


class RoundForm(forms.Form):
    """One round. Its fields go by seat, so it holds only while the table is at its `revision`."""

    revision = forms.IntegerField(widget=forms.HiddenInput)
    banker = forms.CharField(required=False)
    bid = _text(_("Banker's bid"), inputmode="numeric", placeholder="1")

    def __init__(
        self, data: QueryDict | None, table: HostTable, rules: RuleSet, like: RoundRecord | None = None
    ) -> None:
        """`like` is an undone round whose cards are brought back to be mended."""
        initial: dict[str, object] = {"revision": table.revision, "banker": table.banker}
        held = {hand.player: str(hand.cards) for hand in like.hands} if like else {}
        if like and like.bid != 1:
            initial["bid"] = like.bid
        for number, seat in enumerate(table.seats, start=1):
            initial |= {f"{name}{number}": seat[name] for name in ("bet", "balance")}
            initial[f"cards{number}"] = held.get(seat["player"], "")
        super().__init__(data, initial=initial, label_suffix="")
        self.players, self.rules = table.players, rules
        types = [("", "–"), *((hand_type.key, type_name(hand_type)) for hand_type in rules.ladder)]
        for number in range(1, len(self.players) + 1):
            self.fields |= {
                f"bet{number}": _bet(_("Bet")),
                f"balance{number}": _text(_("Balance"), inputmode="decimal"),
                f"cards{number}": _text(_("Cards"), autocapitalize="characters"),
                f"client_seed{number}": forms.CharField(
                    label=_("Seed"), required=False, strip=False, max_length=LONGEST_SEED
                ),
                f"claimed_type{number}": forms.ChoiceField(
                    label=_("Called as"), required=False, choices=types
                ),
                f"paid{number}": _text(_("Paid")),
            }

    def rows(self) -> Iterator[SeatFields]:
        for number, player in enumerate(self.players, start=1):
            fields = [self[f"{name}{number}"] for name in SeatFields._fields[2:]]
            cards = self[f"cards{number}"]
            cards.field.widget.attrs["data-cards"] = _as_we_write(cards.value() or "")
            yield SeatFields(player, self.rules.has_banker and self["banker"].value() == player, *fields)

    def cards(self) -> list[str]:
        return [_as_we_write(row.cards.value() or "") for row in self.rows()]

    def has_claims(self) -> bool:
        return any(row.paid.value() or row.claimed_type.value() for row in self.rows())

    def seats(self) -> list[dict[str, str]]:
        """What carries over. The banker's bet is kept too, for when the bank has moved on."""
        return [
            {"player": player, **{name: self.cleaned_data[f"{name}{number}"] for name in ("bet", "balance")}}
            for number, player in enumerate(self.players, start=1)
        ]

    def as_round(self, *, dealt: bool) -> dict[str, Any]:
        data, has_banker = self.cleaned_data, self.rules.has_banker
        names = ["bet", "cards", "claimed_type", "paid", *(["client_seed"] if dealt else [])]
        names += ["balance"] if self.rules.cap != "none" else []
        hands = []
        for number, player in enumerate(self.players, start=1):
            hand = {"player": player, **{name: data[f"{name}{number}"] for name in names}}
            hands.append(
                hand | {"banker": True, "bet": None} if has_banker and player == data["banker"] else hand
            )
        return {"hands": hands, "bid": data["bid"] if has_banker else ""}

    def show_refusal(self, refused: Refused) -> None:
        """Put each fault beside the field that it is about."""
        for fault in refused.faults:
            name = fault.field if fault.hand is None else f"{fault.field}{fault.hand + 1}"
            cause = _("Choose the banker.") if fault.code == "banker_count" else str(fault.cause)
            self.add_error(name if name in self.fields else None, cause)


def _as_we_write(cards: str) -> str:
    try:
        return str(parse_hand(cards))
    except RulesError:
        return ""
