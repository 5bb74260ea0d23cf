"""The calculator: who wins a round that someone types or picks, by how much, and why.

All of its form is in the query string, so a result is shared by its address.
"""

import json
from collections.abc import Callable, Iterator
from random import sample
from typing import Any, TypeVar

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext
from django.views.decorators.http import require_safe

from rules import Bet, Hand, RulesError, RuleSet, Seat, classify, parse_amount, parse_hand
from rules.engine.cards import HAND_SIZE
from rules.engine.classify import check_deck
from rules.engine.labels import kind_label
from rules.engine.messages import quote
from rules.engine.named import NamedRules
from rules.engine.rule_set import CLASSIC
from rules.engine.settle import settle_round
from rules.engine.table import HIGHEST_BID, round_flaws
from rules.queries import find_version, house_rules, presets
from rules.wording import box_name, explain_amount, explain_bet, explain_duel, explain_hand, explain_payoff

T = TypeVar("T")
NUMBERS = range(1, CLASSIC.most_hands + 1)
LEAST_ROWS = 2
USUAL_BET = "10"
_CARDS = {"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}
_AMOUNT = {"autocomplete": "off", "inputmode": "decimal"}


def rules_value(rules: NamedRules) -> str:
    """With its version, so that a shared address keeps its answer when the rules change."""
    return rules.name if rules.is_preset else f"{rules.name}/{rules.version}"


def kind_choices(rules: RuleSet) -> list[tuple[str, str]]:
    return [(kind, str(kind_label(kind))) for kind in ("", *rules.bet_kinds)]


class TableForm(forms.Form):
    """Hands are numbered from 1. The first is the banker's, where the rules have a banker."""

    rules = forms.CharField(label=gettext_lazy("Rules"), required=False)
    game = forms.ChoiceField(
        label=gettext_lazy("Hands"),
        required=False,
        choices={
            "seated": gettext_lazy("One for each player"),
            "shared": gettext_lazy("Shared, and I bet on them"),
        },
    )
    bid = forms.IntegerField(
        label=gettext_lazy("Banker's bid"), required=False, min_value=1, max_value=HIGHEST_BID
    )

    def __init__(self, query: QueryDict) -> None:
        # New rows start with a bet, unless the hands so far have none.
        has_hands, has_bets = (any(query.get(f"{name}{n}") for n in NUMBERS) for name in ("hand", "bet"))
        usual = {f"bet{number}": USUAL_BET for number in NUMBERS if has_bets or not has_hands}
        super().__init__({"bid": "1", **usual, **query.dict()}, label_suffix="")
        for number in NUMBERS:
            for name, label in (("hand", _("Cards")), ("bet", _("Bet")), ("balance", _("Balance"))):
                widget = forms.TextInput(_CARDS if name == "hand" else _AMOUNT)
                self.fields[f"{name}{number}"] = forms.CharField(label=label, required=False, widget=widget)
            self.fields[f"kind{number}"] = forms.CharField(label=_("Kind of bet"), required=False)
        in_query = [number for number in NUMBERS if f"hand{number}" in query]
        self.row_count = max([LEAST_ROWS, *in_query]) + ("add" in query)
        self.choices = presets() + house_rules()
        self.named = self.choices[0]
        self.seats: dict[int, Seat] = {}
        self.chosen_bid = 1
        self.shared = False
        # With shared hands, the bets by the number of their row.
        self.bets: dict[int, Bet] = {}
        self.bettors: list[list[Bet]] | None = None
        self.full_clean()

    def seat_name(self, number: int) -> str:
        if self.shared and number > 1:
            return box_name(number)
        if not self.named.rule_set.has_banker:
            return _("Player %(number)s") % {"number": number}
        return _("Banker") if number == 1 else pgettext("role", "Player %(number)s") % {"number": number - 1}

    def rows(self) -> Iterator[dict[str, object]]:
        for number in NUMBERS:
            row = {name: self[f"{name}{number}"] for name in ("hand", "bet", "balance", "kind")}
            hand = self.seats[number].cards if number in self.seats else ""
            row["hand"].field.widget.attrs["data-cards"] = str(hand)
            row["kind"].field.widget = forms.Select(choices=kind_choices(self.named.rule_set))
            yield {**row, "number": number, "shown": number <= self.row_count}

    def problems(self) -> Iterator[tuple[str, str]]:
        """Each error in words that say whose it is, with the id of its field."""
        for name, errors in self.errors.items():
            field = name.rstrip("0123456789")
            if name not in self.fields:
                place = ""
            elif field == name:
                place = str(self[name].label)
            else:
                seat = self.seat_name(int(name.removeprefix(field)))
                place = _("%(place)s, %(field)s") % {"place": seat, "field": self[name].label}
            for error in errors:
                text = _("%(place)s: %(cause)s") % {"place": place, "cause": error} if place else str(error)
                yield text, self[name].auto_id if place else ""

    def clean_rules(self) -> str:
        given: str = self.cleaned_data["rules"] or "classic"
        name, _slash, version = given.partition("/")
        named = find_version(name, version)
        if named is None:
            raise forms.ValidationError(_("There is no rule set %(name)s.") % {"name": quote(given)})
        self.named = named
        if named not in self.choices:
            self.choices.append(named)
        return given

    def clean(self) -> None:
        rules = self.named.rule_set
        usual = "shared" if rules.is_for_shared_hands else "seated"
        game = (self.cleaned_data.get("game") or usual) if rules.has_banker else "seated"
        self.shared, self.data = game == "shared", {**self.data, "game": game}
        for number in NUMBERS:
            if hand := self._read(f"hand{number}", lambda text: check_deck(parse_hand(text), rules)):
                banker = rules.has_banker and number == 1
                bet = None if banker else self._read(f"bet{number}", parse_amount)
                balance = None if rules.cap == "none" else self._read(f"balance{number}", parse_amount)
                self.seats[number] = Seat(hand, banker) if self.shared else Seat(hand, banker, bet, balance)
                if self.shared and bet is not None:
                    self.bets[number] = Bet(len(self.seats), bet, self.cleaned_data.get(f"kind{number}", ""))
        if self.shared:
            self.bettors = [list(self.bets.values())]
        elif rules.has_banker:
            self.chosen_bid = self.cleaned_data.get("bid") or 1
        if self.errors or len(self.seats) < 2:
            return
        if rules.has_banker and 1 not in self.seats:
            self.add_error("hand1", _("The players need a banker to play against."))
            return
        for flaw in round_flaws(list(self.seats.values()), rules, self.chosen_bid, self.bettors):
            field = "hand" if flaw.field == "cards" else flaw.field
            rows, position = (self.seats, flaw.hand) if flaw.bet is None else (self.bets, flaw.bet)
            self.add_error(None if position is None else f"{field}{list(rows)[position]}", str(flaw.cause))

    def _read(self, name: str, read: Callable[[str], T]) -> T | None:
        try:
            return read(self.cleaned_data[name]) if self.cleaned_data.get(name) else None
        except RulesError as error:
            self.add_error(name, str(error))
            return None


@require_safe
def calculator(request: HttpRequest) -> HttpResponse:
    form = TableForm(request.GET)
    rules = form.named.rule_set
    if "deal" in request.GET:
        return HttpResponseRedirect(f"{request.path}?{_dealt(form).urlencode()}#result")
    try:
        result = _result(form, rules) if form.seats and not form.errors else {}
    except RulesError as error:
        form.add_error(None, str(error))
        result = {}
    choices = [
        (rules_value(named), named, json.dumps(kind_choices(named.rule_set))) for named in form.choices
    ]
    context = {"form": form, "rules": rules, "choices": choices, "problems": list(form.problems()), **result}
    return render(request, "rules/calculator.html", context)


def _dealt(form: TableForm) -> QueryDict:
    """The same table with fresh cards. They are for trying things out, so any shuffle will do."""
    rules = form.named.rule_set
    count = min(form.row_count, rules.most_hands)
    cards = sample(range(rules.deck_size), HAND_SIZE * count)
    dealt = QueryDict(mutable=True)
    dealt.update({"rules": rules_value(form.named), "game": form.data["game"], "bid": str(form.chosen_bid)})
    for number in range(1, count + 1):
        dealt[f"hand{number}"] = str(Hand(cards[number - 1 :: count]))
        names = (f"{field}{number}" for field in ("bet", "balance", "kind"))
        dealt.update({name: form.data[name] for name in names if form.data.get(name)})
    return dealt


def _result(form: TableForm, rules: RuleSet) -> dict[str, Any]:
    """With shared hands, one bettor backs the boxes and the house banks."""
    seats = list(form.seats.values())
    hands: dict[int, dict[str, Any]] = {}
    for number, seat in form.seats.items():
        split = classify(seat.cards, rules)
        reasons = [explain_hand(split, rules)]
        hands[number] = {"name": form.seat_name(number), "split": split, "reasons": reasons}
    shown: dict[str, Any] = {"hands": list(hands.values())}
    if len(seats) == 1:
        return shown
    settlement = settle_round(seats, rules, form.chosen_bid, form.bettors, house=True)
    centre = shown["hands"][settlement.centre]["name"]
    for (number, hand), result in zip(hands.items(), settlement.hands, strict=True):
        hand["result"] = result
        if result.duel:
            hand["reasons"].append(explain_duel(result.duel, rules, centre, hand["name"]))
        if bet := form.bets.get(number):
            # A bet's sentence names its row, and empty rows may lie between the hands.
            hand["reasons"].append(explain_bet(bet._replace(seat=number), result, rules))
        if any(seat.bet for seat in seats):
            hand["due"] = result.due
            hand["reasons"].append(explain_amount(result, bid=settlement.bid, rules=rules))
    if form.bets and settlement.bettors:
        (payoff,) = settlement.bettors
        shown |= {"payoff": payoff, "payoff_text": explain_payoff(payoff, rules)}
    return shown | {"commission": settlement.commission}
