"""The two forms of a host's table: who sits there, and one round."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from rounds.core.draft import Refused
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord
from rounds.dealing.services import LONGEST_SEED
from rounds.dealing.tables import AS_TYPED, Outdated
from rounds.models import HostTable
from rounds.sources.admin import zone_choices
from rounds.sources.queries import conventions_of
from rounds.web.fields import TextField, any_of_field, as_form_error
from rules import RulesError, RuleSet, parse_amount, parse_hand
from rules.engine.messages import Message
from rules.engine.rule_set import CLASSIC
from rules.engine.values import LONGEST_NAME
from rules.queries import find_rules, house_rules, presets
from rules.wording import type_name

SEATS = range(1, CLASSIC.most_hands + 1)
LONGEST_TYPED = 300
_SETTINGS = ("name", "rules", "bank", "usual_bet", "played_at", "zone")
_OF_SEAT = ("bet", "balance", "cards", "client_seed", "claimed_type", "paid")
_SAME = {"yes": _("The same player, with the name mended"), "no": _("Someone else")}


def _text(label: Any, longest: int = LONGEST_TYPED, kind: Any = forms.CharField, **attrs: str) -> Any:
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false", **attrs})
    return kind(label=label, required=False, max_length=longest, widget=widget)


def _check_bet(typed: str) -> None:
    with as_form_error():
        if parse_amount(typed) <= 0:
            raise RulesError("bad_amount", Message("A bet must be above zero."))


def _bet(label: Any) -> Any:
    field = _text(label, inputmode="decimal")
    field.validators.append(_check_bet)
    return field


class SettingsForm(forms.Form):
    """Opens a table, or changes one."""

    seats_in_view = 6
    code = forms.RegexField(r"^H[0-9]{6}-[0-9a-f]{6}\Z", widget=forms.HiddenInput)
    revision = forms.IntegerField(widget=forms.HiddenInput)
    name = _text(_("Table"), LONGEST_NAME)
    rules = forms.ChoiceField(label=_("Rules"))
    bank = forms.ChoiceField(label=_("The bank"), choices=HostTable.Bank.choices)
    usual_bet = _bet(_("Usual bet"))
    played_at = _text(_("Played at"), 30, type="datetime-local")
    played_at.help_text = _(
        "Only for rounds that you enter afterwards. Left empty, each round is timed as you record it."
    )
    zone = forms.ChoiceField(label=_("Time zone"), choices=zone_choices)

    def __init__(self, data: QueryDict | None, table: HostTable) -> None:
        initial = {name: getattr(table, name) for name in ("code", "revision", *_SETTINGS)}
        for number, seat in enumerate(table.seats, start=1):
            initial |= {f"player{number}": seat["player"], f"bet{number}": seat["bet"]}
        super().__init__(data, initial=initial, auto_id="settings_%s")
        self.table = table
        labels = {one.name: one.label if one.is_preset else one.name for one in presets() + house_rules()}
        self.fields["rules"].choices = {table.rules: table.rules, **labels}  # type: ignore[attr-defined]
        for number in SEATS:
            label = _("Player %(number)s") % {"number": number}
            self.fields[f"player{number}"] = _text(label, LONGEST_NAME, TextField, autocapitalize="none")
            self.fields[f"bet{number}"] = _bet(_("Bet"))
            self.fields[f"same{number}"] = any_of_field(_("Who is this?"), _SAME, "–")
        # The table's zone then becomes the source's, or every other page would show the evening in UTC.
        self.asks_zone = table.pk is None and not table.source.timezone
        if self.asks_zone:
            self.fields["zone"].help_text = _(
                "This source has no time zone yet. Its pages and reports will use this one, "
                "and so will its imports where a time gives none."
            )

    def seat_rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{name}{number}"] for name in ("player", "bet", "same")] for number in SEATS]

    def needs_more_seats(self) -> bool:
        return any(field.value() for row in self.seat_rows()[self.seats_in_view :] for field in row)

    def needs_time(self) -> bool:
        return bool(self["played_at"].value() or self["zone"].errors)

    def clean(self) -> None:
        self.seats = dict(self._seats())
        self.mended = dict(self._mended_names())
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
            for flaw in refused.faults if isinstance(refused, Refused) else ():
                if flaw.field == "played_at":
                    self.add_error("played_at", str(flaw.cause))

    def settings(self) -> dict[str, Any]:
        """The table's fields that this form sets."""
        table, now = self.table, {player: self.mended.get(player, player) for player in self.table.players}
        kept = {
            now[player]: {"key": key, "balance": seat.get("balance", "")}
            for seat, (player, key) in zip(table.seats, table.seat_keys.items(), strict=True)
        }
        # A key is never given twice, or cards that were tapped in for someone who left would go to another.
        prefix = f"{table.revision}-" if table.pk else ""
        seats = [
            seat | kept.get(seat["player"], {"key": f"{prefix}{place}", "balance": ""})
            for place, seat in enumerate(self.seats.values(), start=1)
        ]
        # If the next banker has left, the bank goes to whoever sat after them.
        start = table.players.index(table.banker) if table.banker in now else 0
        in_turn = [now[player] for player in table.players[start:] + table.players[:start]]
        players = [seat["player"] for seat in seats]
        banker = next(player for player in in_turn + players if player in players)
        if self.cleaned_data["bank"] == HostTable.Bank.CHOSEN and banker != now.get(table.banker):
            banker = ""
        return {name: self.cleaned_data[name] for name in _SETTINGS} | {
            "seats": seats,
            "banker": banker,
            "renamed": table.renamed + [[old, new, table.rounds_played] for old, new in self.mended.items()],
        }

    def _mended_names(self) -> Iterator[tuple[str, str]]:
        """A new name over an old one may mend it or seat someone else, and only the host knows which."""
        before, typed = self.table.players, {seat["player"] for seat in self.seats.values()}
        for number, old in enumerate(before if self.table.pk else (), start=1):
            new = self.seats.get(number, {}).get("player")
            if not new or new in before or old in typed:
                continue
            answer = self.cleaned_data.get(f"same{number}") if self.table.rounds_played else "yes"
            if answer == "yes":
                yield old, new
            elif not answer:
                question = _("Is %(new)s the player who was called %(old)s? If so, they keep their total.")
                self.add_error(f"same{number}", question % {"old": old, "new": new})

    def _seats(self) -> Iterator[tuple[int, dict[str, str]]]:
        data, players = self.cleaned_data, set()
        for number in SEATS:
            field, bet = f"player{number}", data.get(f"bet{number}", "")
            player = data.get(field, "")
            if player in players:
                self.add_error(field, _("Another seat has this name."))
            elif player:
                players.add(player)
                yield number, {"player": player, "bet": bet or data.get("usual_bet", "")}
            elif bet and field in data:
                message = _("This seat has a bet but no name. Name the player, or clear the bet.")
                self.add_error(field, message)


class RoundForm(forms.Form):
    """One round. It is recorded only while the table is at its `revision`."""

    revision = forms.IntegerField(widget=forms.HiddenInput)
    banker = forms.CharField(required=False)
    bid = _text(_("Banker's bid"), inputmode="numeric", placeholder="1")

    def __init__(
        self, data: QueryDict | None, table: HostTable, rules: RuleSet, like: RoundRecord | None = None
    ) -> None:
        """`like` is the last round, if it was undone and its cards are brought back to be mended."""
        self.keys, self.rules = table.seat_keys, rules
        initial: dict[str, object] = {"revision": table.revision, "banker": table.banker, "bid": table.bid}
        for seat, key in zip(table.seats, self.keys.values(), strict=True):
            initial |= {f"{name}{key}": seat[name] for name in ("bet", "balance")}
        carried_over = [name for name in initial if name != "revision"]
        for hand in like.hands if like else ():
            if its_key := self.keys.get(table.name_now(hand.player, table.rounds_played)):
                initial[f"cards{its_key}"] = str(hand.cards)
        if like and like.bid != 1:
            initial["bid"] = like.bid
        super().__init__(data, initial=initial)
        types = {hand_type.key: type_name(hand_type) for hand_type in rules.ladder}
        for key in self.keys.values():
            self.fields |= {
                f"bet{key}": _bet(_("Bet")),
                f"balance{key}": _text(_("Balance"), inputmode="decimal"),
                f"cards{key}": _text(_("Cards"), autocapitalize="characters"),
                f"client_seed{key}": forms.CharField(
                    label=_("Seed"), required=False, strip=False, max_length=LONGEST_SEED
                ),
                f"claimed_type{key}": any_of_field(_("Called as"), types, "–"),
                f"paid{key}": _text(_("Paid")),
            }
        # The form sends back what these first showed, which tells the host's changes from values gone stale.
        for name in carried_over:
            self.fields[name].show_hidden_initial = True

    def again(self, table: HostTable) -> "RoundForm":
        """What the host entered here, over the table as it now is, so that no tapped card is lost."""
        rules = find_rules(table.rules).rule_set
        fresh, data = RoundForm(None, table, rules), QueryDict(mutable=True)
        for field in fresh:
            first = data[field.html_initial_name] = str(field.value() or "")
            entered = self.data.get(field.name)
            is_own = entered is not None and entered != self.data.get(field.html_initial_name)
            data[field.name] = str(entered) if is_own else first
        data["revision"] = str(table.revision)
        form = RoundForm(data, table, rules)
        form.full_clean()
        form.add_error(None, str(Outdated()))
        return form

    def first_banker(self) -> str:
        return str(self.data.get("initial-banker", self.initial["banker"]))

    def rows(self) -> Iterator[dict[str, Any]]:
        for player, key in self.keys.items():
            fields = {name: self[f"{name}{key}"] for name in _OF_SEAT}
            fields["cards"].field.widget.attrs["data-cards"] = _as_we_write(fields["cards"])
            banks = self.rules.has_banker and self["banker"].value() == player
            yield {"player": player, "key": key, "banks": banks, **fields}

    def cards(self) -> list[str]:
        return [_as_we_write(row["cards"]) for row in self.rows()]

    def has_claims(self) -> bool:
        return any(row["paid"].value() or row["claimed_type"].value() for row in self.rows())

    def seats(self) -> list[dict[str, str]]:
        """What carries over. The banker's bet is kept too, for when the bank has moved on."""
        data = self.cleaned_data
        return [
            {"player": player, "key": key, "bet": data[f"bet{key}"], "balance": data[f"balance{key}"]}
            for player, key in self.keys.items()
        ]

    def as_round(self, *, dealt: bool) -> dict[str, Any]:
        data, has_banker = self.cleaned_data, self.rules.has_banker
        names = ["bet", "cards", "claimed_type", "paid", *(["client_seed"] if dealt else [])]
        names += ["balance"] if self.rules.cap != "none" else []
        hands = [
            {"player": player, **{name: data[f"{name}{key}"] for name in names}}
            | ({"banker": True, "bet": None} if has_banker and player == data["banker"] else {})
            for player, key in self.keys.items()
        ]
        return {"hands": hands, "bid": data["bid"] if has_banker else ""}

    def show_refusal(self, refused: Refused) -> None:
        """Put each flaw beside the field that it is about."""
        keys = list(self.keys.values())
        for flaw in refused.faults:
            name = flaw.field if flaw.hand is None else f"{flaw.field}{keys[flaw.hand]}"
            cause = _("Choose the banker.") if flaw.code == "banker_count" else str(flaw.cause)
            self.add_error(name if name in self.fields else None, cause)


def _as_we_write(cards: forms.BoundField) -> str:
    try:
        return str(parse_hand(cards.value() or ""))
    except RulesError:
        return ""
