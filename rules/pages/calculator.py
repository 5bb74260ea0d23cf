"""The calculator: who wins a round that someone types or picks, by how much, and why."""

import json
from random import sample
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from rules import Hand, RulesError, RuleSet, classify
from rules.engine.cards import HAND_SIZE
from rules.engine.settle import settle_round
from rules.pages.table_form import TableForm, kind_choices, rules_value
from rules.wording import explain_amount, explain_bet, explain_duel, explain_hand, explain_payoff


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
            hand["reasons"].append(explain_bet(bet._replace(seat=number), [result] * number, rules))
        if any(seat.bet for seat in seats):
            hand["due"] = result.due
            hand["reasons"].append(explain_amount(result, bet=result.staked, bid=settlement.bid, rules=rules))
    if form.bets and settlement.bettors:
        (payoff,) = settlement.bettors
        shown |= {"payoff": payoff, "payoff_text": explain_payoff(payoff, rules)}
    return shown | {"commission": settlement.commission}
