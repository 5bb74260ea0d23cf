"""What a log cannot settle: options that it leaves open, rounds that hang on them, and odd rules.

An odd rule is one that is hardly ever meant. A mistake that a game makes every time would else fit as a rule.
"""

from collections.abc import Iterable, Sequence

from rounds.checking.diagnosis import affected
from rounds.checking.diagnosis.fit import LEAST_SUPPORT, Case, Fit
from rounds.checking.diagnosis.guesses import (
    HIGHEST_USUAL_PERCENT,
    NO_COMMISSION,
    USUAL_PERCENT,
    alternatives,
    guesses,
)
from rounds.checking.diagnosis.menu import Menu
from rounds.checking.diagnosis.search import search
from rules import HandType, RuleSet, format_amount
from rules.engine.amounts import POINT
from rules.engine.differences import nearest_preset
from rules.engine.hand_types import PLAIN_TYPES
from rules.engine.labels import OPTION_LABELS, TYPE_LABELS, list_types, value_label
from rules.engine.messages import Message
from rules.engine.options import OPEN_KEYS

# Some servers keep their specials' multipliers under a steeper pay table, but none pays a special less.
LEAST_FOR_A_SPECIAL = 4
_OPEN_AS_A_WHOLE = {
    "room": Message("Whether tables or modes have pay tables of their own."),
    "suits": Message("Which of the numbered cards share a suit."),
    "specials": Message("The exact order of the special hands."),
}
_OPEN_BY_TYPE = {
    "specials.": Message("Whether these are special hands: %(types)s."),
    "multipliers.": Message("What these pay: %(types)s."),
    "ties.": Message("Who wins a tie at: %(types)s."),
}


def undecided_options(fit: Fit, among: Iterable[str]) -> list[str]:
    return [
        option
        for option in among
        if option in OPEN_KEYS and option not in affected.idle_options(fit.rules)
        if option != "commission_on" or fit.about(option)
        if fit.leaves_open(alternatives(fit.rules, option))
    ]


def unsettled(rules: RuleSet, open_options: Sequence[str]) -> list[str]:
    """The open options, and those that have no effect until one of them changes, in the search's order."""
    return [
        option
        for option in affected.EVERYTHING
        if option in open_options or option in affected.idle_options(rules)
    ]


def other_rules(case: Case, peers: Fit, open_options: Sequence[str]) -> RuleSet | None:
    """Rules that put a wrong round right by changing only these options, and spoil none of its peers."""
    rules = peers.rules

    def permits(other: RuleSet) -> bool:
        return affected.changed_options(rules, other).issubset(open_options) and peers.spoils_nothing(other)

    fit = search(Fit([case], rules, permits, support=1), unsettled(rules, open_options))
    if fit.wrong:
        return None
    if not is_far_fetched(fit.rules, rules):
        return fit.rules
    # What the round did not show may have to pay more as well.
    rising = with_rising_pay(Fit([case, *peers.cases], fit.rules), rules)
    return None if case.is_wrong(rising) or is_far_fetched(rising, rules) or not permits(rising) else rising


def describe_undecided(options: Sequence[str]) -> list[Message]:
    sentences = [sentence for option, sentence in _OPEN_AS_A_WHOLE.items() if option in options]
    for table, sentence in _OPEN_BY_TYPE.items():
        if keys := [option.removeprefix(table) for option in options if option.startswith(table)]:
            sentences.append(Message(sentence.template, types=list_types(keys)))
    settings = [OPTION_LABELS[option] for option in options if option in OPTION_LABELS]
    return sentences + [Message("The setting “%(option)s”.", option=label) for label in settings]


def oddities(rules: RuleSet) -> dict[str, Message]:
    """What is odd, by option: a dear commission, and each type that pays less than a weaker plain one."""
    pays, found = rules.multipliers, {}
    for hand_type in rules.ladder[1:]:
        below = [HandType.NIU_NIU] if hand_type.is_special else reversed(PLAIN_TYPES[:hand_type])
        weaker = max(below, key=pays.__getitem__)
        if pays[hand_type] < pays[weaker]:
            found[f"multipliers.{hand_type.key}"] = Message(
                "%(type)s pays ×%(pays)s, less than the ×%(more)s of the weaker %(weaker)s.",
                type=TYPE_LABELS[hand_type.key],
                pays=pays[hand_type],
                more=pays[weaker],
                weaker=TYPE_LABELS[weaker.key],
            )
    if (rate := _highest_rate(rules)) > HIGHEST_USUAL_PERCENT * POINT:
        found["commission_percent"] = Message(
            "The house takes %(percent)s of a win, where few take more than %(usual)s.",
            percent=value_label("commission_percent", format_amount(rate)),
            usual=f"{USUAL_PERCENT}%",
        )
    return found


def is_far_fetched(rules: RuleSet, known: RuleSet) -> bool:
    """Whether these rules are too odd, beside the known ones, to give a round the benefit of the doubt."""
    paid_well = [special for special in rules.specials if rules.multipliers[special] >= LEAST_FOR_A_SPECIAL]
    return bool(oddities(rules).keys() - oddities(known) - {f"multipliers.{kind.key}" for kind in paid_well})


def odd_only_as_shown(fit: Fit) -> Fit:
    """Rules that are odd only where some round says so. For a special, one round is enough to ask about."""
    for key, pays in affected.change_between(fit.rules, with_rising_pay(fit)).get("multipliers", {}).items():
        fit.adopt_if_allowed({"multipliers": {key: pays}}, enough=1)
    for option in (f"multipliers.{key}" for key in affected.USUAL_ORDER if key in fit.options["specials"]):
        for case in fit.wrong_about(option):
            for change in guesses(Fit([case], fit.rules), option):
                rules = fit.rules.changed(change)
                is_odd = is_far_fetched(rules, fit.rules) and not case.is_wrong(rules)
                if is_odd and fit.spoils_nothing(rules) and not other_rules(case, fit, affected.SPECIALS):
                    fit.adopt_if_allowed(change)
    return fit


def usual_rules(fit: Fit, menu: Menu) -> RuleSet:
    """The fitted rules without anything odd, such as one room alone taking more than all the others."""
    rules, others = with_rising_pay(fit), sorted(menu.sets, key=_highest_rate)[:-1]
    is_alone = len({(case.draft.table, case.setting.value(menu.room)) for case in fit.cases}) == 1
    if is_alone and others and _highest_rate(rules) > _highest_rate(others[-1]):
        rules = rules.changed({option: others[-1].all_options[option] for option in NO_COMMISSION})
    if "commission_percent" not in oddities(rules):
        return rules
    bands = [
        band | {"percent": USUAL_PERCENT} if float(band["percent"]) > HIGHEST_USUAL_PERCENT else band
        for band in rules.all_options["commission_bands"]
    ]
    return rules.changed({"commission_bands": bands} if bands else {"commission_percent": USUAL_PERCENT})


def _highest_rate(rules: RuleSet) -> int:
    return max((band.rate for band in rules.bands), default=0)


def with_rising_pay(fit: Fit, usual: RuleSet | None = None) -> RuleSet:
    """The nearest rules to the fitted ones in which no type pays less than a weaker one.

    The run of plain types that rises and is best shown is kept. The others pay near the `usual`, which
    is by default the nearest preset.
    """
    rules, pays = fit.rules, list(fit.rules.multipliers)
    usual = usual or RuleSet.preset(nearest_preset(rules))
    # Each run with its weight.
    runs: list[tuple[float, list[HandType]]] = [(0, [])]
    for plain in PLAIN_TYPES:
        shown = sum(case not in fit.wrong for case in fit.about(f"multipliers.{plain.key}"))
        # Of two types that are shown as well, the one that pays as usual is believed.
        own = min(shown, LEAST_SUPPORT) + (pays[plain] == usual.multipliers[plain]) / len(PLAIN_TYPES)
        weight, run = max((weight, run) for weight, run in runs if not run or pays[run[-1]] <= pays[plain])
        runs.append((weight + own, [*run, plain]))
    _weight, kept = max(runs, key=lambda run: (run[0], len(run[1])))
    for plain in (plain for plain in PLAIN_TYPES if plain not in kept):
        least, above = pays[plain - 1] if plain else 1, [pays[higher] for higher in kept if higher > plain]
        pays[plain] = min([max(usual.multipliers[plain], least), *above])
    for special in rules.specials:
        if pays[special] < pays[HandType.NIU_NIU]:
            pays[special] = max(usual.multipliers[special], pays[HandType.NIU_NIU])
    return rules.changed({"multipliers": {hand_type.key: pays[hand_type] for hand_type in rules.ladder}})
