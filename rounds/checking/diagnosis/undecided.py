"""What a log leaves open: the options for which another value does as well."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from rounds.checking.diagnosis.affected import DEFINED_BY
from rounds.checking.diagnosis.candidates import (
    USUAL_ORDER,
    every_value,
    joker_specials,
    tie_rules,
    toggled,
)
from rounds.checking.diagnosis.commissions import NO_COMMISSION
from rounds.checking.diagnosis.fit import Fit, OptionChange, change_between
from rounds.checking.diagnosis.odd import USUAL_PERCENT
from rules import RuleSet, format_amount
from rules.engine.amounts import POINT
from rules.engine.hand_types import SPECIAL_TYPES
from rules.engine.labels import OPTION_LABELS, list_types
from rules.engine.messages import Message
from rules.engine.options import MERGED

ORDER = "specials"
NEED_FACES = ("silver", "gold", "silver_tens", "gold_tens", "ace_high_straight")
# The specials that a hand without a niu can make, and that turn up often enough to tell.
MAY_LACK_A_NIU = ("straight", "flush", "full_house", "bomb")


def undecided_options(fit: Fit, wanted: Callable[[str], bool] = lambda option: True) -> list[str]:
    """Keys such as `cap` or `ties.gold`. `specials.gold` is whether it counts; `specials` is the order."""
    return [
        option
        for option, changes in alternatives(fit)
        if wanted(option)
        and (fit.rules.deck == "full" or option.rpartition(".")[2] not in NEED_FACES)
        and any(map(fit.allows, changes))
    ]


def may_change(rules: RuleSet, open_options: Collection[str]) -> set[str]:
    """The open options, and those that have no effect under these rules until an open one changes."""
    unplayed = [special.key for special in SPECIAL_TYPES if special not in rules.specials]
    dependent = {option for options in DEFINED_BY.values() for option in options}
    dependent |= {"cap_wins", "banker_cap", "remainder", "unit", "commission_from", "commission_on"}
    return {
        *open_options,
        *(f"{table}.{key}" for table in MERGED for key in unplayed),
        *dependent.difference(_options_in_play(rules, has_bettors=True)),
    }


def changed_options(old: RuleSet, new: RuleSet) -> Iterator[str]:
    """The keys, as `undecided_options` gives them, in which two rule sets differ."""
    for option, value in change_between(old, new).items():
        if option in MERGED:
            yield from (f"{option}.{key}" for key in value)
        elif option == "specials":
            yield from (f"specials.{special.key}" for special in {*old.specials} ^ {*new.specials})
            kept = {*old.specials} & {*new.specials}
            if [*filter(kept.__contains__, old.specials)] != [*filter(kept.__contains__, new.specials)]:
                yield ORDER
        else:
            yield option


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


def alternatives(fit: Fit) -> Iterator[tuple[str, Iterable[OptionChange]]]:
    rules, specials = fit.rules, fit.options["specials"]
    for special in USUAL_ORDER:
        yield f"specials.{special}", [{"specials": toggled(specials, special)}]
    need_niu = fit.options["specials_need_niu"]
    may_lack = [special for special in MAY_LACK_A_NIU if special in specials]
    yield "specials_need_niu", [{"specials_need_niu": toggled(need_niu, special)} for special in may_lack]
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
    # Once any win has shown the commission it is never open, or a later overcharge could settle it.
    yield "commission_percent", [NO_COMMISSION if rules.bands else {"commission_percent": USUAL_PERCENT}]
    yield "commission_bands", _moved_bands(fit)
    if rules.jokers == "wild":
        yield "joker_specials", joker_specials(fit.options["joker_specials"])
    for option in _options_in_play(rules, fit.has_bettors):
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


def _options_in_play(rules: RuleSet, has_bettors: bool) -> Iterator[str]:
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
    if rules.bands and has_bettors:
        yield "commission_on"
