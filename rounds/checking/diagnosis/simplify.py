"""Takes fitted rules back towards a preset, keeping only the differences that the rounds insist on."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

from rounds.checking.diagnosis.affected import DEFINED_BY
from rounds.checking.diagnosis.candidates import (
    USUAL_ORDER,
    every_place,
    with_usual_place,
    without,
)
from rounds.checking.diagnosis.fit import LEAST_SUPPORT, Fit, OptionChange
from rounds.checking.diagnosis.search import COMMON_TIES
from rules import RuleSet
from rules.engine.differences import describe_differences
from rules.engine.options import MERGED, TYPES_WITH_SETS, differences
from rules.engine.presets import PRESETS

# A difference from the preset costs between one and two faults, so it must put two rounds right.
COST_OF_A_DIFFERENCE = 1.5
# Only so many presets, the nearest to the fitted rules, are tried.
NEAR_PRESETS = 4


def simplest(fit: Fit, among: Iterable[RuleSet] | None = None) -> RuleSet:
    """The rules with as few differences as will do from one of these rule sets, or else from a preset."""
    if among is None:
        presets = [preset for preset in map(RuleSet.preset, PRESETS) if _is_same_game(preset, fit)]
        among = sorted(presets, key=lambda preset: _cost(fit, preset))[:NEAR_PRESETS]
    tried = [(towards(fit.fork(), target), target) for target in among]
    return min(tried, key=lambda pair: _cost(*pair))[0].rules


def _is_same_game(preset: RuleSet, fit: Fit) -> bool:
    rules = fit.rules
    return (
        (preset.has_banker or not rules.has_banker)
        and (preset.jokers == "none" or rules.jokers != "none")
        and (preset.commission_on == "net" or fit.has_bettors)
        and preset.bet_kinds.keys() <= rules.bet_kinds.keys()
    )


def _cost(fit: Fit, target: RuleSet) -> float:
    return fit.faults + COST_OF_A_DIFFERENCE * len(describe_differences(fit.rules, target))


def towards(fit: Fit, rules: RuleSet) -> Fit:
    """Undo each difference from these rules that fewer than two rounds insist on."""
    # The deck, the kinds of bet and the way of playing show in the cards, bets and roles, not in the claims.
    target = rules.all_options
    target["deck"], target["jokers"] = fit.rules.deck, fit.rules.jokers
    if not fit.has_fractions:
        target["unit"] = "1.00"
    target["bet_kinds"] = {kind: target["bet_kinds"].get(kind, {}) for kind in fit.rules.bet_kinds}
    if not fit.rules.has_banker:
        target["play"] = "best_hand"
        target["ties"] = {
            key: "high_card" if rule == "banker" else rule for key, rule in target["ties"].items()
        }
    if fit.rules == RuleSet(target) or fit.adopt_if_allowed(target):
        return fit
    while _undo_specials(fit, target["specials"]) + sum(map(fit.adopt_if_allowed, _undoings(fit, target))):
        pass
    # A room that settles all its common ties one way presumably settles the rare ones so too.
    common = {fit.options["ties"][key] for key in COMMON_TIES}
    if len(common) == 1 and any(fit.options["ties"][key] != target["ties"][key] for key in COMMON_TIES):
        fit.adopt_if_allowed(
            {"ties": {key: min(common) for key in target["ties"] if key not in TYPES_WITH_SETS}}
        )
    return fit


def _undoings(fit: Fit, target: dict[str, Any]) -> Iterator[OptionChange]:
    yield {option: target[option] for option in DEFINED_BY["five_small"]}
    for option, value in differences(target, fit.options).items():
        if option in MERGED:
            yield from ({option: {key: entry}} for key, entry in value.items())
        elif option == "bet_kinds":
            yield from ({option: fit.options[option] | {kind: table}} for kind, table in value.items())
        elif option != "specials":
            yield {option: value}


def _undo_specials(fit: Fit, target: list[str]) -> bool:
    specials = fit.options["specials"]

    def departure(order: list[str]) -> tuple[set[str], list[str]]:
        return set(order), [special for special in order if special in target]

    # Moving a special that the preset lacks removes no difference, so one round is enough to prevent it.
    return any(
        fit.adopt_if_allowed(
            {"specials": order}, 1 if departure(order) == departure(specials) else LEAST_SUPPORT
        )
        for order in _nearer(specials, target)
    )


def _nearer(specials: list[str], target: list[str]) -> Iterator[list[str]]:
    """Lists of specials that are a step nearer to the target: in members, or else in order."""
    natural = reduce(with_usual_place, [key for key in USUAL_ORDER if key not in target], target)
    for special in specials:
        if special not in target:
            yield without(specials, special)
    for special in target:
        if special not in specials:
            yield from sorted(every_place(specials, special), key=lambda order: _disorder(order, natural))
    orders = [sorted(specials, key=natural.index)]
    orders += [order for special in specials for order in every_place(specials, special)]
    for order in sorted(orders, key=lambda order: _disorder(order, natural)):
        if _disorder(order, natural) < _disorder(specials, natural):
            yield order


def _disorder(order: Sequence[str], natural: Sequence[str]) -> int:
    return sum(natural.index(low) > natural.index(high) for low, high in combinations(order, 2))
