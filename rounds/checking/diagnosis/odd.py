"""Rules that are hardly ever meant. A mistake that a game makes every time would otherwise fit as a rule."""

from collections.abc import Callable, Iterator
from typing import Any

from rules import HandType, RuleSet, format_amount
from rules.engine.amounts import POINT
from rules.engine.hand_types import PLAIN_TYPES
from rules.engine.labels import TYPE_LABELS, value_label
from rules.engine.messages import Message

# Nearly every house takes 5%, and we know of none that admits to more than 6%.
USUAL_PERCENT, HIGHEST_PERCENT = 5, 6


def pay_oddities(rules: RuleSet) -> Iterator[Message]:
    """Each type that pays less than a weaker one. Specials are held against the plain types only."""
    pays = rules.multipliers
    for hand_type in rules.ladder[1:]:
        below = [HandType.NIU_NIU] if hand_type.is_special else reversed(PLAIN_TYPES[:hand_type])
        weaker = max(below, key=pays.__getitem__)
        if pays[hand_type] < pays[weaker]:
            yield Message(
                "%(type)s pays ×%(pays)s, less than the ×%(more)s of the weaker %(weaker)s.",
                type=TYPE_LABELS[hand_type.key],
                pays=pays[hand_type],
                more=pays[weaker],
                weaker=TYPE_LABELS[weaker.key],
            )


def commission_oddities(rules: RuleSet) -> Iterator[Message]:
    if (rate := highest_rate(rules)) > HIGHEST_PERCENT * POINT:
        yield Message(
            "The house takes %(percent)s of a win, where few take more than %(usual)s.",
            percent=value_label("commission_percent", format_amount(rate)),
            usual=f"{USUAL_PERCENT}%",
        )


def is_odd(rules: RuleSet) -> bool:
    return any(pay_oddities(rules)) or any(commission_oddities(rules))


def highest_rate(rules: RuleSet) -> int:
    return max((band.rate for band in rules.bands), default=0)


def with_usual_commission(rules: RuleSet) -> RuleSet:
    if not any(commission_oddities(rules)):
        return rules
    bands: list[dict[str, Any]] = rules.all_options["commission_bands"]
    for band, written in zip(rules.commission_bands, bands, strict=True):
        if band.rate > HIGHEST_PERCENT * POINT:
            written["percent"] = USUAL_PERCENT
    return rules.changed({"commission_bands": bands} if bands else {"commission_percent": USUAL_PERCENT})


def with_rising_pay(rules: RuleSet, usual: RuleSet, weight: Callable[[HandType], float]) -> RuleSet:
    """The nearest rules in which no type pays less than a weaker one.

    The heaviest run of plain types that rises is kept. The others pay as near to the `usual` as fits.
    """
    pays = list(rules.multipliers)
    runs: list[list[HandType]] = [[]]
    for plain in PLAIN_TYPES:
        rising = [run for run in runs if not run or pays[run[-1]] <= pays[plain]]
        runs.append([*max(rising, key=lambda run: sum(map(weight, run))), plain])
    kept = max(runs, key=lambda run: sum(map(weight, run)))
    for plain in PLAIN_TYPES:
        if plain not in kept:
            least = pays[plain - 1] if plain else 1
            above = [pays[higher] for higher in kept if higher > plain]
            pays[plain] = min([max(usual.multipliers[plain], least), *above])
    for special in rules.specials:
        if pays[special] < pays[HandType.NIU_NIU]:
            pays[special] = max(usual.multipliers[special], pays[HandType.NIU_NIU])
    return rules.changed({"multipliers": {hand_type.key: pays[hand_type] for hand_type in rules.ladder}})
