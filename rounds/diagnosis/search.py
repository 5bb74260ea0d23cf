"""Climbs to the rules that explain the most, one change at a time. `simplify` then undoes the unearned."""

from collections.abc import Iterable, Iterator

from rounds.diagnosis.candidates import (
    USUAL_ORDER,
    definitions,
    every_place,
    every_value,
    likely_multipliers,
    likely_rates,
    shortfalls,
    tie_rules,
    with_usual_place,
    without,
)
from rounds.diagnosis.fit import Fit, OptionChange
from rules import HandType, format_amount, parse_amount
from rules.engine.hand_types import BY_KEY, PLAIN_TYPES
from rules.engine.options import UNITS

COMMON_TIES = ("no_niu", "niu", "niu_niu")
# Payouts that follow no rules would keep the search busy for long, to no purpose.
MOST_EFFORT = 500_000
VOTING_ROUNDS = 150


def search(fit: Fit) -> None:
    while True:
        # Rare hands are left until the common rules hold, when few rounds are wrong and each says more.
        while _sweep(fit, _common_changes(fit)):
            pass
        if not _sweep(fit, _rare_changes(fit)):
            return


def _sweep(fit: Fit, groups: Iterable[Iterable[OptionChange]]) -> bool:
    """Take the best change of each group in turn. Each group is made from the rules as they then stand."""
    return sum(fit.improve(changes) for changes in groups if fit.effort < MOST_EFFORT) > 0


def _common_changes(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    for hand_type in reversed(PLAIN_TYPES):
        yield _multipliers(fit, hand_type)
    for key in COMMON_TIES:
        yield _ties(fit, key)
    yield every_value("ace_high")
    yield every_value("suit_order")
    yield _commissions(fit)
    yield every_value("cap", "cap_wins")
    yield every_value("remainder", "unit")


def _rare_changes(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    for key in COMMON_TIES:
        yield _ties_with_suits(fit, key)
    for key in USUAL_ORDER:
        yield _special(fit, key)
    for special in fit.rules.specials:
        yield ({"specials": order} for order in every_place(fit.options["specials"], special.key))
        yield _multipliers(fit, special)
        yield tie_rules(special.key)


def _multipliers(fit: Fit, hand_type: HandType) -> Iterator[OptionChange]:
    cases = fit.some_cases(f"type.{hand_type.key}", wrong=VOTING_ROUNDS)
    for multiplier in likely_multipliers(cases, fit.rules, hand_type):
        yield {"multipliers": {hand_type.key: multiplier}}


def _ties(fit: Fit, key: str) -> Iterator[OptionChange]:
    # Where the ace is high, comparing cards with a low ace can look worse than not comparing them.
    for rule in tie_rules(key):
        yield rule
        if rule["ties"][key] in ("high_card", "all_ranks") and fit.rules.ace_high != "always":
            yield {**rule, "ace_high": "always"}


def _ties_with_suits(fit: Fit, key: str) -> Iterator[OptionChange]:
    """Under the wrong suit order the wrong tie rule can fit better, and then neither helps alone."""
    if other := {"high_card": "all_ranks", "all_ranks": "high_card"}.get(fit.options["ties"][key]):
        yield from ({"ties": {key: other}, **order} for order in every_value("suit_order"))


def _commissions(fit: Fit) -> Iterator[OptionChange]:
    yield {"commission_percent": 0}
    yield from every_value("commission_from")
    cases = fit.some_cases("all", wrong=500, right=500)
    for wins in shortfalls(cases, fit.rules).values():
        for unit in UNITS:
            for rate in likely_rates(wins, parse_amount(unit)):
                for payers in every_value("commission_from"):
                    yield {"commission_percent": format_amount(rate), "unit": unit, **payers}


def _special(fit: Fit, special: str) -> Iterator[OptionChange]:
    """Dropping it, or having it under each definition. A new one needs its multiplier to show any gain."""
    specials = fit.options["specials"]
    cases = fit.some_cases(f"type.{special}", wrong=VOTING_ROUNDS)
    if not cases:
        return
    yield {"specials": without(specials, special)}
    orders = [specials] if special in specials else [with_usual_place(specials, special)]
    # On top as well: hands that fit two specials only show the higher.
    if (on_top := [*without(specials, special), special]) not in orders:
        orders.append(on_top)
    for order in orders:
        for definition in ({}, *definitions(special)):
            change = {"specials": order, **definition}
            yield change
            if rules := fit.changed(change):
                for multiplier in likely_multipliers(cases, rules, BY_KEY[special]):
                    yield {**change, "multipliers": {special: multiplier}}
