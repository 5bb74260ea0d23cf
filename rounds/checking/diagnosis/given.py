"""Holds a log against given rules. It may settle what is open and add pay tables, and nothing else."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.fit import Fit, change_between
from rounds.checking.diagnosis.leeway import OF_SPECIALS, only_changing, plausible
from rounds.checking.diagnosis.menu import MOST_SETS, Menu
from rounds.checking.diagnosis.odd import is_odd
from rounds.checking.diagnosis.search import pay_table, search_everything, specials
from rounds.checking.diagnosis.sections import is_played, other_play_than
from rounds.checking.diagnosis.simplify import towards
from rounds.checking.diagnosis.undecided import may_change, undecided_options
from rounds.core.choice import flaw_under
from rounds.core.schedule import Schedule, Section
from rules import RuleSet
from rules.engine.named import NamedRules


def extend_schedule(given: Schedule, cases: list[Case]) -> Schedule:
    default = given.default.rule_set
    # Rooms that choose their pay table may also choose to play without a banker.
    other_play = other_play_than(default)
    may_add = given.menu is not None and not any(
        "has_banker" in section.values for section in given.overrides
    )
    trying = replace(given, overrides=(*given.overrides, other_play)) if may_add else given
    cases = [case.under(trying.matching(case.setting)) for case in cases]
    cases = [case for case in cases if not flaw_under(case.draft, case.layered(default))]
    named = [case for case in cases if given.names_room(case.layer)]
    menu = _grown_menu(given, [case for case in cases if not given.names_room(case.layer)])
    entries = {given.rules_of((entry,)).rule_set: entry for entry in reversed(given.menu or ())}
    new = {rules: Section(change_between(default, rules)) for rules in menu.sets[1:] if rules not in entries}
    schedule = replace(given, menu=(*(given.menu or ()), *new.values())) if new else given
    for rules in menu.sets:
        entry = () if rules == default else ((entries | new)[rules],)
        named += [case.under((*entry, *case.layer)) for case in menu.cases_of(rules)]
    if may_add and is_played(other_play, Fit(named, default)):
        schedule = replace(schedule, overrides=trying.overrides)
    return _settled(schedule, named) if given.open else schedule


def _grown_menu(given: Schedule, cases: Sequence[Case]) -> Menu:
    default = given.default.rule_set
    sets = list(dict.fromkeys([default, *(given.rules_of((entry,)).rule_set for entry in given.menu or ())]))
    menu = Menu(cases, given.room, sets, fixed=len(sets))
    if given.menu is not None and len(sets) < MOST_SETS:
        for step in (pay_table, specials):
            menu.grow(step, mend=lambda fit: plausible(fit, default))
        menu.sets = [rules for rules in menu.sets if rules in sets or not is_odd(rules)]
    return menu


def _settled(schedule: Schedule, cases: list[Case]) -> Schedule:
    default = schedule.default.rule_set
    allowed = may_change(default, schedule.open)
    pooled = _settle(cases, default, schedule.open)
    still_open = dict.fromkeys(undecided_options(Fit(cases, pooled), allowed.__contains__))
    # Each rule set has its own specials, which stay open until every one of them has shown them.
    owners = [
        *(schedule.menu or ()),
        *(section for section in schedule.overrides if schedule.names_room([section])),
    ]
    played_by: defaultdict[Section | None, list[Case]] = defaultdict(list)
    for case in cases:
        owner = next((section for section in reversed(case.layer) if section in owners), None)
        played_by[owner].append(case.under(tuple(section for section in case.layer if section is not owner)))
    own_options, settled = [option for option in schedule.open if option in OF_SPECIALS], {}
    for owner in owners:
        rules = pooled.changed(owner.change)
        own = _settle(played_by[owner], rules, own_options)
        may_stay_open = may_change(rules, own_options) & OF_SPECIALS
        if own != rules:
            settled[owner] = replace(owner, change=_merged(owner, change_between(rules, own)))
        still_open |= dict.fromkeys(undecided_options(Fit(played_by[owner], own), may_stay_open.__contains__))
    return replace(
        schedule,
        default=schedule.default if pooled == default else NamedRules.of(pooled),
        menu=schedule.menu and tuple(settled.get(entry, entry) for entry in schedule.menu),
        overrides=tuple(settled.get(section, section) for section in schedule.overrides),
        open=tuple(still_open),
    )


def _settle(cases: Sequence[Case], rules: RuleSet, open_options: Collection[str]) -> RuleSet:
    fit = search_everything(Fit(cases, rules, only_changing(rules, open_options)))
    return towards(fit, rules).rules if fit.rules != rules else rules


def _merged(section: Section, change: dict[str, object]) -> dict[str, object]:
    merged = {**section.change, **change}
    if "multipliers" in change:
        merged["multipliers"] = section.change.get("multipliers", {}) | change["multipliers"]
    return merged
