"""Finds the simplest rules that explain the most rounds, by making one change at a time while that helps."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache, reduce
from itertools import cycle
from typing import Any

from rounds.checking.diagnosis.affected import DEFINED_BY, settings_of
from rounds.checking.diagnosis.changes import (
    CHARGED_ROUNDS,
    COMMON_TIES,
    USUAL_ORDER,
    every_value,
    guesses,
    has_fractions,
    toggled,
)
from rounds.checking.diagnosis.commissions import likely_bands, likely_percentages
from rounds.checking.diagnosis.fit import Fit, OptionChange
from rules import RuleSet
from rules.engine.differences import describe_differences
from rules.engine.hand_types import PLAIN_TYPES
from rules.engine.options import MERGED, TYPES_WITH_SETS, differences
from rules.engine.presets import PRESETS

# The options, in the order in which they are tried. Another order of suits is likelier than `all_ranks`,
# which would explain half of the same rounds.
WHO_WINS = ("jokers", "extra_bases", "ace_high", "suit_order", *(f"ties.{key}" for key in COMMON_TIES))
PLAIN_PAYS = tuple(f"multipliers.{plain.key}" for plain in reversed(PLAIN_TYPES))
PAY_TABLE = ("multipliers", *PLAIN_PAYS)
COMMISSION = ("commission_percent", "commission_from", "commission_on", "unit")
CAPS = ("cap", "cap_wins", "banker_cap", "remainder")
SPECIALS = (
    *(f"{table}.{key}" for table in ("specials", "multipliers", "ties") for key in USUAL_ORDER),
    *dict.fromkeys(option for options in DEFINED_BY.values() for option in options),
    *("specials_need_niu", "specials", "joker_specials"),
)
COMMON = (*WHO_WINS, *PAY_TABLE, *COMMISSION, "bands", *CAPS)
EVERYTHING = (*COMMON, "ties", "joker_ties", "commission_bands", *SPECIALS, "tolerance")

# Payouts that follow no rules would keep the search busy for long, to no purpose.
MOST_EFFORT = 150_000
# A difference from the preset costs between one and two faults, so it must put two rounds right.
COST_OF_A_DIFFERENCE = 1.5
# Only so many presets, the nearest to the fitted rules, are tried.
NEAR_PRESETS = 4
_NEED_FACES = ("silver", "gold", "silver_tens", "gold_tens", "ace_high_straight")


def search(fit: Fit, options: Sequence[str]) -> Fit:
    """Try these options in turn, until a whole turn has helped none."""
    tried_in_vain = 0
    for option in cycle(options):
        if tried_in_vain == len(options) or not fit.wrong or fit.effort > MOST_EFFORT:
            break
        is_hopeful = option not in idle_options(fit.rules) and fit.could_gain_by(option)
        tried_in_vain = 0 if is_hopeful and fit.improve(guesses(fit, option)) else tried_in_vain + 1
    return fit


def search_everything(fit: Fit, options: Sequence[str] = EVERYTHING) -> Fit:
    # The common rules go first. Once they hold, the few rounds still wrong point at the rare ones.
    # A tolerance comes last, because it would hide the small gaps that point to the right rule.
    for stage in (COMMON, EVERYTHING[:-1], EVERYTHING):
        search(fit, [option for option in stage if option in options])
    return fit


@lru_cache(maxsize=256)
def idle_options(rules: RuleSet) -> frozenset[str]:
    """Those that have no effect under these rules, such as what a special pays that is not played."""
    played = {special.key for special in rules.specials}
    is_capped, is_shared_out = rules.cap != "none", rules.cap == "pro_rata"
    has_effect = {
        **{f"{table}.{key}": key in played for table in MERGED for key in USUAL_ORDER},
        **{option: False for options in DEFINED_BY.values() for option in options},
        **{option: True for key in played for option in DEFINED_BY.get(key, ())},
        "commission_from": rules.bands and rules.has_banker,
        "commission_on": rules.bands,
        "unit": rules.bands or is_shared_out,
        "cap_wins": is_capped,
        "banker_cap": is_capped and rules.cap_wins and rules.has_banker,
        "remainder": is_shared_out,
        **dict.fromkeys(("jokers", "joker_ties"), rules.jokers != "none"),
        "joker_specials": rules.jokers == "wild",
    }
    faceless = [name for name in SPECIALS if rules.deck != "full" and name.rpartition(".")[2] in _NEED_FACES]
    return frozenset([*faceless, *(option for option in has_effect if not has_effect[option])])


def changed_options(old: RuleSet, new: RuleSet) -> set[str]:
    """The options that have an effect under the old rules, and are different in the new."""
    before = settings_of(old)
    changed = {option for option, value in settings_of(new).items() if value != before[option]}
    if [key for key in old.specials if key in new.specials] == [
        key for key in new.specials if key in old.specials
    ]:
        changed.discard("specials")
    return changed - idle_options(old)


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


def _is_same_game(preset: RuleSet, fit: Fit) -> bool:
    rules = fit.rules
    return (
        (preset.has_banker or not rules.has_banker)
        and (preset.jokers == "none" or rules.jokers != "none")
        and (preset.commission_on == "net" or bool(fit.about("commission_on")))
        and preset.bet_kinds.keys() <= rules.bet_kinds.keys()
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
    common = {fit.options["ties"][key] for key in COMMON_TIES}
    if len(common) == 1 and any(fit.options["ties"][key] != target["ties"][key] for key in COMMON_TIES):
        fit.adopt_if_allowed(
            {"ties": {key: min(common) for key in target["ties"] if key not in TYPES_WITH_SETS}}
        )
    return fit


def _undoings(fit: Fit, target: dict[str, Any]) -> Iterator[OptionChange]:
    """Each is made from the rules as the one before has left them."""
    yield {option: target[option] for option in DEFINED_BY["five_small"]}
    for option, value in differences(target, fit.options).items():
        if option in MERGED:
            yield from ({option: {key: entry}} for key, entry in value.items())
        elif option == "bet_kinds":
            yield from ({option: fit.options[option] | {kind: table}} for kind, table in value.items())
        elif option != "specials":
            yield {option: value}
    natural = reduce(
        toggled, [key for key in USUAL_ORDER if key not in target["specials"]], target["specials"]
    )
    for key in natural:
        if (key in fit.options["specials"]) != (key in target["specials"]):
            yield {"specials": toggled(fit.options["specials"], key)}
    yield {"specials": sorted(fit.options["specials"], key=natural.index)}
