import json
from random import sample
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from rules import Hand, RulesError, RuleSet, classify, settle, settle_shared
from rules.engine.cards import HAND_SIZE
from rules.pages.table_form import TableForm, kind_choices, rules_value, seat_name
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
    context = {
        "form": form,
        "rules": rules,
        "choices": [
            (rules_value(named), named, json.dumps(kind_choices(named.rule_set))) for named in form.choices
        ],
        "problems": list(form.problems()),
        **result,
    }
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
    seats, bid = list(form.seats.values()), form.chosen_bid
    hands: list[dict[str, Any]] = []
    for number, seat in form.seats.items():
        split = classify(seat.cards, rules)
        hands.append(
            {
                "name": seat_name(number, rules, form.shared),
                "split": split,
                "reasons": [explain_hand(split, rules)],
            }
        )
    if len(seats) == 1:
        return {"hands": hands}
    if form.shared:
        return _shared_result(form, hands, rules)
    settlement = settle(seats, rules, bid)
    staked = any(seat.bet for seat in seats)
    for hand, seat, result in zip(hands, seats, settlement.hands, strict=True):
        hand["result"] = result
        if result.duel:
            hand["reasons"].append(
                explain_duel(result.duel, rules, hands[settlement.centre]["name"], hand["name"])
            )
        if staked:
            hand["due"] = result.due
            hand["reasons"].append(explain_amount(result, bet=seat.bet, bid=bid, rules=rules))
    return {"hands": hands, "commission": settlement.commission}


def _shared_result(form: TableForm, hands: list[dict[str, Any]], rules: RuleSet) -> dict[str, Any]:
    """One bettor backs the boxes, and the house banks."""
    settlement = settle_shared(list(form.seats.values()), [list(form.bets.values())], rules)
    results = dict(zip(form.seats, settlement.hands, strict=True))
    # A bet's sentence names its row, and empty rows may lie between the hands.
    by_row = [results.get(number, settlement.hands[0]) for number in range(1, max(results) + 1)]
    for hand, (number, result) in zip(hands, results.items(), strict=True):
        hand["result"] = result
        if result.duel:
            hand["reasons"].append(explain_duel(result.duel, rules, hands[0]["name"], hand["name"]))
        if bet := form.bets.get(number):
            hand["reasons"].append(explain_bet(bet._replace(seat=number), by_row, rules))
    (payoff,) = settlement.bettors
    return {
        "hands": hands,
        "payoff": payoff if form.bets else None,
        "payoff_text": explain_payoff(payoff, rules),
    }
