"""Finds the rules that explain the most rounds, by making one change at a time while that helps."""

from collections.abc import Iterable, Iterator

from rounds.checking.diagnosis.candidates import (
    USUAL_ORDER,
    definitions,
    every_place,
    every_value,
    joker_specials,
    likely_multipliers,
    tie_rules,
    with_usual_place,
    without,
)
from rounds.checking.diagnosis.commissions import NO_COMMISSION, likely_commissions
from rounds.checking.diagnosis.fit import Fit, OptionChange
from rounds.checking.diagnosis.observations import Observation
from rules import HandType, format_amount
from rules.engine.amounts import POINT
from rules.engine.hand_types import BY_KEY, KEYS, PLAIN_TYPES

COMMON_TIES = ("no_niu", "niu", "niu_niu")
# Payouts that follow no rules would keep the search busy for long, to no purpose.
MOST_EFFORT = 500_000
VOTING_ROUNDS = 150
# A fault can be one point out as well, so a tolerance of whole points must explain this share of the rounds.
SHARE_OF_ROUNDING = 0.05


def search(fit: Fit) -> None:
    while True:
        # The common rules go first. Once they hold, the few rounds still wrong point at the rare ones.
        while _sweep(fit, _common_changes(fit)):
            pass
        # A tolerance comes last, because it would hide the small gaps that point to the right rule.
        if not _sweep(fit, _rare_changes(fit)) and not _sweep(fit, [_tolerances(fit)]):
            return


def explain_tax(fit: Fit) -> None:
    """Adopt a commission that accounts for the reported taxes, if no round speaks against it.

    The search cannot find it, because a tax is no finding under rules that have no commission.
    """
    taxed = [case for case in fit.cases if any(hand.tax for hand in case.hands)]
    if taxed and not fit.rules.bands:
        for change in likely_commissions(taxed, fit.rules):
            if fit.adopt_if_allowed(change, enough=1):
                return


def _sweep(fit: Fit, groups: Iterable[Iterable[OptionChange]]) -> bool:
    """Take the best change of each group in turn. Each group is made from the rules as they then stand."""
    return sum(fit.improve(changes) for changes in groups if fit.effort < MOST_EFFORT) > 0


def _common_changes(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    if fit.rules.jokers != "none":
        yield every_value("jokers", "joker_ties")
    yield ({"extra_bases": bases} for bases in ([], ["triple"], ["run"], ["triple", "run"]))
    for hand_type in reversed(PLAIN_TYPES):
        yield _multipliers(fit, hand_type)
    for kind in fit.rules.bet_kinds:
        yield [{"bet_kinds": {kind: dict.fromkeys(KEYS, 1)}}]
        yield from (_multipliers(fit, hand_type, kind) for hand_type in reversed(fit.rules.ladder))
    for key in COMMON_TIES:
        yield _ties(fit, key)
    yield every_value("ace_high")
    yield every_value("suit_order")
    yield _commissions(fit)
    if fit.has_bettors:
        yield every_value("commission_on")
    yield every_value("banker_cap", "cap", "cap_wins")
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
    if fit.rules.jokers == "wild":
        yield joker_specials(fit.options["joker_specials"])


def _multipliers(fit: Fit, hand_type: HandType, kind: str = "") -> Iterator[OptionChange]:
    cases = fit.some_cases(f"type.{hand_type.key}", wrong=VOTING_ROUNDS)
    for multiplier in likely_multipliers(cases, fit.rules, hand_type, kind):
        pays = {hand_type.key: multiplier}
        yield {"bet_kinds": {kind: fit.options["bet_kinds"][kind] | pays}} if kind else {"multipliers": pays}


def _ties(fit: Fit, key: str) -> Iterator[OptionChange]:
    # If the game's ace is high, the right tie rule can fit badly until the ace is changed with it.
    for rule in tie_rules(key):
        yield rule
        if rule["ties"][key] in ("high_card", "all_ranks") and fit.rules.ace_high != "always":
            yield {**rule, "ace_high": "always"}


def _ties_with_suits(fit: Fit, key: str) -> Iterator[OptionChange]:
    """Change the tie rule and the suit order together. When both are wrong, neither change helps alone."""
    if other := {"high_card": "all_ranks", "all_ranks": "high_card"}.get(fit.options["ties"][key]):
        yield from ({"ties": {key: other}, **order} for order in every_value("suit_order"))


def _commissions(fit: Fit) -> Iterator[OptionChange]:
    yield NO_COMMISSION
    yield from every_value("commission_from")
    yield from likely_commissions(fit.some_cases("all", wrong=500, right=500), fit.rules)


def _tolerances(fit: Fit) -> Iterator[OptionChange]:
    """One or two of the log's smallest units, and only where the game divides amounts and so must round."""
    hands = [hand for case in fit.cases for hand in (*case.hands, *(case.bettors or ()))]
    if not (fit.rules.bands or fit.rules.cap == "pro_rata" or any(hand.tax for hand in hands)):
        return
    unit = 1 if fit.has_fractions else POINT
    for tolerance in (unit, 2 * unit):
        change = {"tolerance": format_amount(tolerance)}
        if unit == 1 or fit.rounds_put_right(change) >= SHARE_OF_ROUNDING * len(fit.cases):
            yield change


def _special(fit: Fit, special: str) -> Iterator[OptionChange]:
    """Try the rules without this special, and with it under each definition and likely multiplier."""
    return special_changes(fit, special, fit.some_cases(f"type.{special}", wrong=VOTING_ROUNDS))


def special_changes(fit: Fit, special: str, cases: list[Observation]) -> Iterator[OptionChange]:
    """The changes to one special that could put these rounds right."""
    specials = fit.options["specials"]
    if not cases:
        return
    yield {"specials": without(specials, special)}
    orders = [specials] if special in specials else [with_usual_place(specials, special)]
    # It is also tried as the best special, because a hand that fits two counts as the higher one.
    if (on_top := [*without(specials, special), special]) not in orders:
        orders.append(on_top)
    for order in orders:
        for definition in ({}, *definitions(special)):
            change = {"specials": order, **definition}
            yield change
            if rules := fit.changed(change):
                for multiplier in likely_multipliers(cases, rules, BY_KEY[special]):
                    yield {**change, "multipliers": {special: multiplier}}
