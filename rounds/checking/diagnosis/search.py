"""Finds the simplest rules that explain the most rounds, by making one change at a time while that helps."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import reduce
from itertools import cycle
from typing import Any

from rounds.checking.diagnosis import affected
from rounds.checking.diagnosis.fit import LEAST_GAIN, Fit, OptionChange
from rounds.checking.diagnosis.guesses import (
    CHARGED_ROUNDS,
    every_value,
    guesses,
    has_fractions,
    likely_bands,
    likely_percentages,
    toggled,
)
from rules import RuleSet
from rules.engine.differences import describe_differences
from rules.engine.options import TYPES_WITH_SETS, differences
from rules.engine.presets import PRESETS

# Payouts that follow no rules would keep the search busy for long, to no purpose.
MOST_EFFORT = 150_000
# A difference from the preset costs between one and two faults, so it must put two rounds right.
COST_OF_A_DIFFERENCE = 1.5
# Only so many presets, the nearest to the fitted rules, are tried.
NEAR_PRESETS = 4
# The presets whose hands and pay tables rooms choose from.
ROOM_PRESETS = ("classic", "club", "crazy")
# A rule set's own way of breaking ties may leave at most this share of the rounds that it puts right wrong.
# A bug in ties fits no rule so well.
MOST_LEFT_BY_OWN_TIES = 0.5


def search(fit: Fit, options: Sequence[str]) -> Fit:
    """Try these options in turn, until a whole turn has helped none."""
    tried_in_vain = 0
    for option in cycle(options):
        if tried_in_vain == len(options) or not fit.wrong or fit.effort > MOST_EFFORT:
            break
        is_hopeful = (
            option not in affected.idle_options(fit.rules) and len(fit.wrong_about(option)) >= fit.support
        )
        tried_in_vain = 0 if is_hopeful and fit.improve(guesses(fit, option)) else tried_in_vain + 1
    return fit


def search_everything(fit: Fit, options: Sequence[str] = affected.EVERYTHING) -> Fit:
    # The common rules go first. Once they hold, the few rounds still wrong point at the rare ones.
    # A tolerance comes last, because it would hide the small gaps that point to the right rule.
    for stage in (affected.COMMON, affected.EVERYTHING[:-1], affected.EVERYTHING):
        search(fit, [option for option in stage if option in options])
    return fit


def search_own_rules(fit: Fit, _default: RuleSet) -> Fit:
    search(fit, (*affected.OF_ROOMS, "bands", *affected.SPECIALS))
    own_ties = search(copy(fit), [option for option in affected.WHO_WINS if option != "jokers"])
    gain = len(fit.wrong) - len(own_ties.wrong)
    return own_ties if gain >= LEAST_GAIN and len(own_ties.wrong) <= MOST_LEFT_BY_OWN_TIES * gain else fit


def explain_tax(fit: Fit) -> Fit:
    """Adopt a commission that accounts for the reported taxes, if no round speaks against it.

    The search cannot find it, because a tax is no finding under rules that have no commission.
    """
    taxed = [case for case in fit.cases if any(seat.tax for seat in case.draft.seats)][:CHARGED_ROUNDS]
    for likely in (likely_percentages, likely_bands) if taxed and not fit.rules.bands else ():
        for change in likely(taxed, fit.rules):
            for basis in every_value("commission_on") if fit.about("commission_on") else [{}]:
                if fit.adopt_if_allowed({**change, **basis}, enough=1):
                    return fit
    return fit


def simplest(fit: Fit, among: Iterable[RuleSet] = ()) -> Fit:
    """The rules with as few differences as will do from one of these rule sets, or else from a preset."""
    if not among:
        presets = [preset for preset in map(RuleSet.preset, PRESETS) if _is_same_game(preset, fit)]
        among = sorted(presets, key=lambda preset: _cost(fit, preset))[:NEAR_PRESETS]
    tried = [(_towards(copy(fit), target), target) for target in among]
    return min(tried, key=lambda pair: _cost(*pair))[0]


def simplest_beside(fit: Fit, default: RuleSet) -> Fit:
    """As near as will do to the default, or to a preset with the house's deck and its ties or the house's."""
    options = default.all_options
    house = {option: options[option] for option in ("play", "deck", "jokers", "extra_bases", "bet_kinds")}
    ties: dict[str, object] = {"ties": {key: options["ties"][key] for key in affected.COMMON_TIES}}
    ties |= {"ace_high": "always"} if default.ace_high == "always" else {}
    presets = [default.changed({"base": preset}).changed(house) for preset in ROOM_PRESETS]
    return simplest(fit, [default, *(preset.changed(ties) for preset in presets), *presets])


def _is_same_game(preset: RuleSet, fit: Fit) -> bool:
    return (
        (preset.has_banker or not fit.rules.has_banker)
        and (preset.jokers == "none" or fit.rules.jokers != "none")
        and (preset.commission_on == "net" or bool(fit.about("commission_on")))
        and preset.bet_kinds.keys() <= fit.rules.bet_kinds.keys()
    )


def _cost(fit: Fit, target: RuleSet) -> float:
    return len(fit.wrong) + COST_OF_A_DIFFERENCE * len(describe_differences(fit.rules, target))


def _towards(fit: Fit, rules: RuleSet) -> Fit:
    """Undo each difference from these rules that fewer than two rounds insist on."""
    # The deck, the kinds of bet and the way of playing show in the cards, bets and roles, not in the claims.
    target = rules.changed({"play": fit.rules.play}).all_options
    target["deck"], target["jokers"] = fit.rules.deck, fit.rules.jokers
    target["bet_kinds"] = {kind: target["bet_kinds"].get(kind, {}) for kind in fit.rules.bet_kinds}
    if not has_fractions(fit.cases):
        target["unit"] = "1.00"
    if fit.options == target or fit.adopt_if_allowed(target):
        return fit
    while sum(map(fit.adopt_if_allowed, _undoings(fit, target))):
        pass
    # A room that settles all its common ties one way presumably settles the rare ones so too.
    rule, *others = common = [fit.options["ties"][key] for key in affected.COMMON_TIES]
    if set(others) == {rule} and common != [target["ties"][key] for key in affected.COMMON_TIES]:
        fit.adopt_if_allowed({"ties": {key: rule for key in target["ties"] if key not in TYPES_WITH_SETS}})
    return fit


def _undoings(fit: Fit, target: dict[str, Any]) -> Iterator[OptionChange]:
    """Each is made from the rules as the one before has left them."""
    yield {option: target[option] for option in affected.DEFINED_BY["five_small"]}
    for option, value in differences(target, fit.options).items():
        if isinstance(value, dict):
            yield from ({option: fit.options[option] | {key: entry}} for key, entry in value.items())
        elif option != "specials":
            yield {option: value}
    wanted = target["specials"]
    natural = reduce(toggled, [key for key in affected.USUAL_ORDER if key not in wanted], wanted)
    for key in natural:
        if (key in fit.options["specials"]) != (key in wanted):
            yield {"specials": toggled(fit.options["specials"], key)}
    yield {"specials": sorted(fit.options["specials"], key=natural.index)}
