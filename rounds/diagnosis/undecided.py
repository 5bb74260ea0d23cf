"""The options that the rounds leave open: another value would explain them as well, give or take one."""

from collections.abc import Iterable, Iterator, Sequence

from rounds.diagnosis.candidates import (
    DEFINED_BY,
    USUAL_ORDER,
    every_value,
    tie_rules,
    with_usual_place,
    without,
)
from rounds.diagnosis.fit import Fit, OptionChange
from rules import format_amount
from rules.engine.labels import OPTION_LABELS, list_types
from rules.engine.messages import Message

ORDER = "specials"
NEED_FACES = ("silver", "gold", "silver_tens", "gold_tens", "ace_high_straight")


def undecided_options(fit: Fit) -> list[str]:
    """Keys such as `cap` or `ties.gold`. `specials.gold` is whether it counts; `specials` is the order."""
    return [
        option
        for option, changes in _alternatives(fit)
        if (fit.rules.deck == "full" or option.rpartition(".")[2] not in NEED_FACES)
        and any(map(fit.allows, changes))
    ]


def describe_undecided(options: Sequence[str]) -> list[Message]:
    def types_in(table: str) -> list[str]:
        return [option.partition(".")[2] for option in options if option.startswith(f"{table}.")]

    sentences = []
    if keys := types_in("specials"):
        sentences.append(Message("Whether these are special hands: %(types)s.", types=list_types(keys)))
    if ORDER in options:
        sentences.append(Message("The exact order of the special hands."))
    if keys := types_in("multipliers"):
        sentences.append(Message("What these pay: %(types)s.", types=list_types(keys)))
    if keys := types_in("ties"):
        sentences.append(Message("Who wins a tie at: %(types)s.", types=list_types(keys)))
    settings = [OPTION_LABELS[option] for option in options if option in OPTION_LABELS]
    return sentences + [Message("The setting “%(option)s”.", option=label) for label in settings]


def _alternatives(fit: Fit) -> Iterator[tuple[str, Iterable[OptionChange]]]:
    rules, specials = fit.rules, fit.options["specials"]
    for special in USUAL_ORDER:
        other = without(specials, special) if special in specials else with_usual_place(specials, special)
        yield f"specials.{special}", [{"specials": other}]
    swaps = [
        [*specials[:at], specials[at + 1], specials[at], *specials[at + 2 :]]
        for at in range(len(specials) - 1)
    ]
    yield ORDER, [{"specials": order} for order in swaps]
    for hand_type in rules.ladder:
        near = [rules.multipliers[hand_type] + step for step in (1, -1)]
        yield f"multipliers.{hand_type.key}", [{"multipliers": {hand_type.key: each}} for each in near]
    for key in dict.fromkeys(hand_type.tie_key for hand_type in rules.ladder):
        yield f"ties.{key}", tie_rules(key)
    # A quarter of a percent: rounding to whole points nearly always leaves the last digit open.
    rates = [rules.commission_rate + step for step in (25, -25)]
    yield "commission_percent", [{"commission_percent": format_amount(rate)} for rate in rates]
    for option in _options_in_play(fit):
        changes = every_value(option)
        if option == "five_small_card":
            # Limits that no card within the total can pass are one and the same rule.
            reach = rules.five_small_total - 4
            changes = (
                each for each in changes if min(each[option], reach) != min(rules.five_small_card, reach)
            )
        yield option, changes


def _options_in_play(fit: Fit) -> Iterator[str]:
    rules = fit.rules
    yield from dict.fromkeys(
        option for special in rules.specials for option in DEFINED_BY.get(special.key, ())
    )
    yield from ("ace_high", "suit_order", "cap")
    if rules.commission_rate and rules.has_banker:
        yield "commission_from"
    if rules.commission_rate or rules.cap == "pro_rata":
        yield "unit"
    if rules.cap != "none":
        yield "cap_wins"
    if rules.cap == "pro_rata":
        yield "remainder"
