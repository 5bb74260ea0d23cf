"""Writes a fitted menu as a schedule, in which whatever is odd or dated waits for the owner's word."""

from collections.abc import Sequence
from typing import Any

from rounds.checking.diagnosis.changes import USUAL_ORDER, guesses
from rounds.checking.diagnosis.fit import Fit, change_between
from rounds.checking.diagnosis.menu import Menu
from rounds.checking.diagnosis.odd import highest_rate, is_far_fetched, with_rising_pay, with_usual_commission
from rounds.checking.diagnosis.search import PLAIN_PAYS, SPECIALS, changed_options
from rounds.checking.diagnosis.undecided import other_rules, undecided_options
from rounds.core.schedule import Schedule, Section
from rules import RuleSet
from rules.engine.differences import nearest_preset
from rules.engine.named import NamedRules

# A room is named in the schedule only if every other rule set does worse there by so many rounds.
CLEAR_LEAD = 3
# Where more than this share of the rooms are short-lived, tomorrow's may play another pay table.
SHARE_THAT_COME_AND_GO = 0.2
# The presets whose hands and pay tables rooms choose from.
ROOM_PRESETS = ("classic", "club", "crazy")


def schedule_from(menu: Menu, open_options: Sequence[str]) -> Schedule:
    """What is odd in every set is an unconfirmed override, and what is odd in some an unconfirmed entry."""
    fits = {rules: _odd_only_as_shown(Fit(cases, rules)) for rules, cases in menu.groups.items()}
    usual = {rules: _usual(fit, menu) for rules, fit in fits.items()}
    odd = {rules: change_between(usual[rules], fit.rules) for rules, fit in fits.items()}
    default, entries, named = usual[menu.sets[0]], [], []
    everywhere = {
        option: value
        for option, value in odd[menu.sets[0]].items()
        if all(change.get(option) == value for change in odd.values())
    }
    has_menu = len(fits) > 1 or len(menu.brief_rooms) > SHARE_THAT_COME_AND_GO * len(menu.rooms)
    for rules, fit in fits.items() if has_menu else ():
        if own := {option: value for option, value in odd[rules].items() if option not in everywhere}:
            entries.append(Section(change_from(default, usual[rules].changed(own)), confirmed=False))
        elif rooms := _rooms_to_name(rules, fit, menu):
            named.append(Section(change_from(default, usual[rules]), {menu.room: rooms}))
    entries[:0] = [Section(change_from(default, rules)) for rules in list(dict.fromkeys(usual.values()))[1:]]
    asked = [Section({option: value}, confirmed=False) for option, value in everywhere.items()]
    # What is asked about is not open as well, or an answer of "no" would settle nothing.
    in_question = {
        option for rules, fit in fits.items() for option in changed_options(usual[rules], fit.rules)
    }
    return Schedule(
        NamedRules.of(default),
        tuple(entries) if has_menu else None,
        (*named, *asked, *menu.overrides),
        menu.room,
        tuple(option for option in open_options if option not in in_question),
    )


def change_from(default: RuleSet, rules: RuleSet) -> dict[str, Any]:
    """The shortest way to say what a room changes, which may be to start from another preset."""
    starts = [{}, *({"base": preset} for preset in ROOM_PRESETS)]
    changes = [start | change_between(default.changed(start), rules) for start in starts]
    return min(changes, key=lambda change: len(str(change)))


def _rising(fit: Fit) -> RuleSet:
    return with_rising_pay(fit, RuleSet.preset(nearest_preset(fit.rules)))


def _odd_only_as_shown(fit: Fit) -> Fit:
    """Rules that are odd only where some round says so. For a special, one round is enough to ask about."""
    for key, pays in change_between(fit.rules, _rising(fit)).get("multipliers", {}).items():
        fit.adopt_if_allowed({"multipliers": {key: pays}}, enough=1)
    for option in (f"multipliers.{key}" for key in USUAL_ORDER if key in fit.options["specials"]):
        for case in fit.wrong_about(option):
            for change in guesses(Fit([case], fit.rules), option):
                rules = fit.rules.changed(change)
                is_odd = is_far_fetched(rules, fit.rules) and not case.is_wrong(rules)
                if is_odd and fit.spoils_nothing(rules) and not other_rules(case, fit, SPECIALS):
                    fit.adopt_if_allowed(change)
    return fit


def _usual(fit: Fit, menu: Menu) -> RuleSet:
    """The fitted rules without anything odd."""
    rules, others = _rising(fit), sorted(menu.sets, key=highest_rate)[:-1]
    is_alone = len({(case.draft.table, case.setting.value(menu.room)) for case in fit.cases}) == 1
    if is_alone and others and highest_rate(rules) > highest_rate(others[-1]):
        commission = ("commission_percent", "commission_bands")
        rules = rules.changed({option: others[-1].all_options[option] for option in commission})
    return with_usual_commission(rules)


def _rooms_to_name(rules: RuleSet, fit: Fit, menu: Menu) -> frozenset[str]:
    """The lasting rooms that have shown these rules beyond doubt."""

    def is_clear(room: str) -> bool:
        others = (menu.score(room, other)[0] for other in menu.sets if other != rules)
        return all(wrong >= menu.score(room, rules)[0] + CLEAR_LEAD for wrong in others)

    rooms = frozenset(filter(is_clear, menu.lasting_rooms))
    return frozenset() if rooms and undecided_options(fit, PLAIN_PAYS) else rooms
