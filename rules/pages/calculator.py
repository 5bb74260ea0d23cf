from random import sample
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_safe

from rules import Hand, RulesError, RuleSet, classify, settle
from rules.engine.cards import DECK, HAND_SIZE
from rules.pages.table_form import TableForm, rules_value, seat_name
from rules.wording import explain_amount, explain_duel, explain_hand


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
        "choices": [(rules_value(each), each) for each in form.choices],
        "problems": list(form.problems()),
        "suits": [DECK[suit::4] for suit in reversed(range(4))],
        **result,
    }
    return render(request, "rules/calculator.html", context)


def _dealt(form: TableForm) -> QueryDict:
    """The same table with fresh cards. They are for trying things out, so any shuffle will do."""
    rules = form.named.rule_set
    count = min(form.row_count, rules.most_hands)
    cards = sample(range(rules.deck_size), HAND_SIZE * count)
    dealt = QueryDict(mutable=True)
    dealt.update({"rules": rules_value(form.named), "bid": str(form.chosen_bid)})
    for number in range(1, count + 1):
        dealt[f"hand{number}"] = str(Hand(cards[number - 1 :: count]))
        dealt.update(
            {name: form.data[name] for name in (f"bet{number}", f"balance{number}") if form.data.get(name)}
        )
    return dealt


def _result(form: TableForm, rules: RuleSet) -> dict[str, Any]:
    seats, bid = list(form.seats.values()), form.chosen_bid
    hands: list[dict[str, Any]] = []
    for number, seat in form.seats.items():
        split = classify(seat.cards, rules)
        hands.append(
            {"name": seat_name(number, rules), "split": split, "reasons": [explain_hand(split, rules)]}
        )
    if len(seats) == 1:
        return {"hands": hands}
    settlement = settle(seats, rules, bid)
    staked = any(seat.bet for seat in seats)
    for hand, seat, result in zip(hands, seats, settlement.hands, strict=True):
        hand["result"] = result
        if result.duel:
            hand["reasons"].append(
                explain_duel(result.duel, rules, hands[settlement.centre]["name"], hand["name"])
            )
        if staked:
            hand["reasons"].append(explain_amount(result, bet=seat.bet, bid=bid, rules=rules))
    return {"hands": hands, "staked": staked, "commission": settlement.commission}
