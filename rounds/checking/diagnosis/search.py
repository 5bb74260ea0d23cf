"""Finds the rules that explain the most rounds, by making one change at a time while that helps."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rounds.checking.diagnosis.candidates import (
    USUAL_ORDER,
    definitions,
    every_place,
    every_value,
    joker_specials,
    likely_multipliers,
    tie_rules,
    toggled,
    with_usual_place,
    without,
)
from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.commissions import NO_COMMISSION, likely_commissions
from rounds.checking.diagnosis.fit import Fit, OptionChange
from rules import HandType, RuleSet, format_amount
from rules.engine.amounts import POINT
from rules.engine.hand_types import BY_KEY, KEYS, PLAIN_TYPES

# Gives groups of changes. The best of each group is taken before the next is made.
Step = Callable[[Fit], Iterable[Iterable[OptionChange]]]

COMMON_TIES = ("no_niu", "niu", "niu_niu")
# Payouts that follow no rules would keep the search busy for long, to no purpose.
MOST_EFFORT = 150_000
# So many rounds are asked what a type pays, and what the commission is.
VOTING_ROUNDS, CHARGED_ROUNDS = 40, 300
# A fault can be one point out as well, so a tolerance of whole points must explain this share of the rounds.
SHARE_OF_ROUNDING = 0.05
_PRESET_PAY_TABLES = [
    {"multipliers": {plain.key: RuleSet.preset(name).multipliers[plain] for plain in PLAIN_TYPES}}
    for name in ("classic", "club", "crazy", "casino_equal")
]


def search(fit: Fit, *steps: Step) -> Fit:
    """Take these steps again and again, until none helps."""
    while _sweep(fit, *steps):
        pass
    return fit


def search_everything(fit: Fit) -> Fit:
    # The common rules go first. Once they hold, the few rounds still wrong point at the rare ones.
    # A tolerance comes last, because it would hide the small gaps that point to the right rule.
    while True:
        search(fit, who_wins, pay_table, any_commission, caps)
        if not _sweep(fit, ties_with_suits, specials) and not _sweep(fit, _tolerance):
            return fit


def _sweep(fit: Fit, *steps: Step) -> bool:
    groups = (changes for step in steps if fit.faults and fit.effort < MOST_EFFORT for changes in step(fit))
    return sum(map(fit.improve, groups)) > 0


def explain_tax(fit: Fit) -> None:
    """Adopt a commission that accounts for the reported taxes, if no round speaks against it.

    The search cannot find it, because a tax is no finding under rules that have no commission.
    """
    taxed = [case for case in fit.cases if any(seat.tax for seat in case.draft.seats)]
    if taxed and not fit.rules.bands:
        for change in likely_commissions(taxed[:CHARGED_ROUNDS], fit.rules, with_bands=True):
            for basis in every_value("commission_on") if fit.has_bettors else [{}]:
                if fit.adopt_if_allowed({**change, **basis}, enough=1):
                    return


def who_wins(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    if fit.rules.jokers != "none":
        yield every_value("jokers", "joker_ties")
    yield ({"extra_bases": bases} for bases in ([], ["triple"], ["run"], ["triple", "run"]))
    for key in COMMON_TIES:
        yield _ties(fit, key)
    yield every_value("ace_high")
    yield every_value("suit_order")


def _ties(fit: Fit, key: str) -> Iterator[OptionChange]:
    # If the game's ace is high, the right tie rule can fit badly until the ace is changed with it.
    for rule in tie_rules(key):
        yield rule
        if rule["ties"][key] in ("high_card", "all_ranks") and fit.rules.ace_high != "always":
            yield {**rule, "ace_high": "always"}


def ties_with_suits(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    """Change the tie rule and the suit order together. When both are wrong, neither change helps alone."""
    for key in COMMON_TIES:
        if other := {"high_card": "all_ranks", "all_ranks": "high_card"}.get(fit.options["ties"][key]):
            yield ({"ties": {key: other}, **order} for order in every_value("suit_order"))


def pay_table(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    yield _PRESET_PAY_TABLES
    yield from (multipliers(fit, hand_type) for hand_type in reversed(PLAIN_TYPES))
    for kind in fit.rules.bet_kinds:
        yield [{"bet_kinds": fit.options["bet_kinds"] | {kind: dict.fromkeys(KEYS, 1)}}]
        yield from (multipliers(fit, hand_type, kind) for hand_type in reversed(fit.rules.ladder))


def multipliers(
    fit: Fit, hand_type: HandType, kind: str = "", cases: Sequence[Case] = ()
) -> Iterator[OptionChange]:
    """What this type may pay instead, going by these rounds or else by those that are wrong."""
    cases = cases or fit.some_cases(f"type.{hand_type.key}", wrong=VOTING_ROUNDS)
    kinds = fit.options["bet_kinds"]
    for multiplier in likely_multipliers(cases, fit.rules, hand_type, kind):
        pays = {hand_type.key: multiplier}
        yield {"bet_kinds": kinds | {kind: kinds[kind] | pays}} if kind else {"multipliers": pays}


def commission(fit: Fit, *, with_bands: bool = False) -> Iterator[Iterable[OptionChange]]:
    cases = fit.some_cases("all", wrong=CHARGED_ROUNDS, right=CHARGED_ROUNDS if with_bands else 0)
    likely = likely_commissions(cases, fit.rules, with_bands=with_bands)
    yield [NO_COMMISSION, *every_value("commission_from"), *likely]
    if fit.has_bettors:
        yield every_value("commission_on")


def any_commission(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    return commission(fit, with_bands=True)


def caps(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    # Where no balance is known, a cap would excuse any payout that is too small.
    if fit.has_balances:
        yield every_value("banker_cap", "cap", "cap_wins")
    yield every_value("remainder", "unit")


def specials(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    for key in USUAL_ORDER:
        yield special_changes(fit, key, fit.some_cases(f"type.{key}", wrong=VOTING_ROUNDS))
    for special in fit.rules.specials:
        if fit.some_cases(f"type.{special.key}", wrong=1):
            yield ({"specials": order} for order in every_place(fit.options["specials"], special.key))
            yield multipliers(fit, special)
            yield tie_rules(special.key)
    if fit.rules.jokers == "wild":
        yield joker_specials(fit.options["joker_specials"])


def special_changes(fit: Fit, special: str, cases: list[Case]) -> Iterator[OptionChange]:
    """The rules without this special, and with it under each definition and likely multiplier."""
    if not cases:
        return
    played, need_niu = fit.options["specials"], fit.options["specials_need_niu"]
    yield {"specials": without(played, special)}
    usual = played if special in played else with_usual_place(played, special)
    changes = [{"specials": usual, **definition} for definition in ({}, *definitions(special))]
    changes.append({"specials": usual, "specials_need_niu": toggled(need_niu, special)})
    # It is also tried as the best special, because a hand that fits two counts as the higher one.
    changes.append({"specials": [*without(played, special), special]})
    for change in changes:
        yield change
        for multiplier in likely_multipliers(cases, fit.rules.changed(change), BY_KEY[special]):
            yield {**change, "multipliers": {special: multiplier}}


def _tolerance(fit: Fit) -> Iterator[Iterable[OptionChange]]:
    """One or two of the log's smallest units, and only where the game divides amounts and so must round."""
    is_taxed = any(seat.tax for case in fit.cases for seat in case.draft.seats)
    if fit.rules.bands or fit.rules.cap == "pro_rata" or is_taxed:
        unit = 1 if fit.has_fractions else POINT
        changes = [{"tolerance": format_amount(tolerance)} for tolerance in (unit, 2 * unit)]
        least = 0 if unit == 1 else SHARE_OF_ROUNDING * len(fit.cases)
        yield [change for change in changes if fit.rounds_put_right(change) >= least]
