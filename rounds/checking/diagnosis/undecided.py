"""What a log leaves open: options for which another value does as well, and rounds that hang on them."""

from collections.abc import Iterable, Iterator, Sequence

from rounds.checking.diagnosis.affected import possible_types, topics_between, topics_of
from rounds.checking.diagnosis.candidates import (
    DEFINED_BY,
    USUAL_ORDER,
    every_value,
    joker_specials,
    likely_multipliers,
    tie_rules,
    with_usual_place,
    without,
)
from rounds.checking.diagnosis.fit import Fit, OptionChange
from rounds.checking.diagnosis.observations import Observation
from rounds.checking.diagnosis.search import special_changes
from rules import RuleSet, format_amount
from rules.engine.amounts import POINT
from rules.engine.labels import OPTION_LABELS, list_types
from rules.engine.messages import Message

ORDER = "specials"
MANY_ROUNDS = 200
NEED_FACES = ("silver", "gold", "silver_tens", "gold_tens", "ace_high_straight")


def undecided_options(fit: Fit) -> list[str]:
    """Keys such as `cap` or `ties.gold`. `specials.gold` is whether it counts; `specials` is the order."""
    return [
        option
        for option, changes in _alternatives(fit)
        if (fit.rules.deck == "full" or option.rpartition(".")[2] not in NEED_FACES)
        and any(map(fit.allows, changes))
    ]


class Excuses:
    """Finds rules under which an unexplained round is right, and which no explained round speaks against."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._spoils_nothing: dict[RuleSet, bool] = {}
        caps = every_value("banker_cap", "cap", "cap_wins")
        changes = [*(change for _option, changes in _alternatives(fit) for change in changes), *caps]
        self._open = [
            (change, rules, topics_between(fit.options, rules.all_options))
            for change in changes
            if (rules := self._harmless(change))
        ]

    def excuse(self, case: Observation) -> OptionChange | None:
        topics = set(topics_of(case))
        for change, rules, touched in self._open:
            if topics & touched and not case.misfit(rules).faults:
                return change
        for change in self._changes_for(case):
            rules = self._fit.changed(change)  # type: ignore[assignment]
            if rules and not case.misfit(rules).faults and self._harmless(change):
                return change
        return None

    def _changes_for(self, case: Observation) -> Iterator[OptionChange]:
        """What this round's own amounts suggest. A multiplier that many rounds confirm is not asked about."""
        fit = self._fit
        for hand_type in sorted({found for hand in case.hands for found in possible_types(hand.cards)}):
            confirmed = fit.some_cases(f"type.{hand_type.key}", wrong=0, right=MANY_ROUNDS)
            if hand_type.is_special:
                yield from special_changes(fit, hand_type.key, [case])
            elif len(confirmed) < MANY_ROUNDS:
                pays = likely_multipliers([case], fit.rules, hand_type)
                yield from ({"multipliers": {hand_type.key: multiplier}} for multiplier in pays)

    def _harmless(self, change: OptionChange) -> RuleSet | None:
        rules = self._fit.changed(change)
        if rules and rules not in self._spoils_nothing:
            self._spoils_nothing[rules] = self._fit.spoils_nothing(change)
        return rules if rules and self._spoils_nothing[rules] else None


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
        yield f"multipliers.{hand_type.key}", [{"multipliers": {hand_type.key: pays}} for pays in near]
    for key in dict.fromkeys(hand_type.tie_key for hand_type in rules.ladder):
        yield f"ties.{key}", tie_rules(key)
    # The step is a quarter of a percent, because rounding to whole points hides anything finer.
    rates = [rules.commission_rate + step for step in (25, -25)]
    yield "commission_percent", [{"commission_percent": format_amount(rate)} for rate in rates]
    yield "commission_bands", _moved_bands(fit)
    if rules.jokers == "wild":
        yield "joker_specials", joker_specials(fit.options["joker_specials"])
    for option in _options_in_play(fit):
        changes = every_value(option)
        if option == "five_small_card":
            # A limit that no card within the total could pass has no effect, so all such limits are equal.
            reach = rules.five_small_total - 4
            changes = (
                change
                for change in changes
                if min(change[option], reach) != min(rules.five_small_card, reach)
            )
        yield option, changes


def _moved_bands(fit: Fit) -> Iterator[OptionChange]:
    """Each band starting a point earlier or later. A log shows only the wins on either side of a start."""
    bands = fit.options["commission_bands"]
    for position, band in enumerate(fit.rules.commission_bands):
        for step in (POINT, -POINT) if band.over else ():
            moved = {**bands[position], "over": format_amount(band.over + step)}
            yield {"commission_bands": [*bands[:position], moved, *bands[position + 1 :]]}


def _options_in_play(fit: Fit) -> Iterator[str]:
    rules = fit.rules
    yield from dict.fromkeys(
        option for special in rules.specials for option in DEFINED_BY.get(special.key, ())
    )
    yield from ("ace_high", "suit_order", "cap")
    if rules.bands and rules.has_banker:
        yield "commission_from"
    if rules.bands or rules.cap == "pro_rata":
        yield "unit"
    if rules.cap != "none":
        yield "cap_wins"
    if rules.cap != "none" and rules.cap_wins and rules.has_banker:
        yield "banker_cap"
    if rules.cap == "pro_rata":
        yield "remainder"
    if rules.jokers != "none":
        yield from ("jokers", "joker_ties")
    if rules.bands and fit.has_bettors:
        yield "commission_on"
