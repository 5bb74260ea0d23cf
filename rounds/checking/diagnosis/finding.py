"""Works out a whole schedule from a sample, where no rules are given."""

from collections.abc import Sequence
from dataclasses import replace

from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.dates import Timeline
from rounds.checking.diagnosis.fit import Fit, change_between
from rounds.checking.diagnosis.leeway import OF_SPECIALS, ROOMS_SPECIALS, Leeway, plausible
from rounds.checking.diagnosis.menu import LEAST_GAIN, Menu, likely_rooms, spread
from rounds.checking.diagnosis.sample import FIRST_FACE, Sample, first_guess
from rounds.checking.diagnosis.search import (
    any_commission,
    caps,
    commission,
    explain_tax,
    multipliers,
    pay_table,
    search,
    search_everything,
    specials,
    who_wins,
)
from rounds.checking.diagnosis.sections import is_played, other_play_than, schedule_from
from rounds.checking.diagnosis.simplify import simplest
from rounds.checking.diagnosis.undecided import undecided_options
from rounds.core.choice import flaw_under
from rounds.core.schedule import Schedule, Section
from rules import RuleSet
from rules.engine.differences import nearest_preset

# With fewer rounds that have a banker than this, the default rules have none.
LEAST_SHARE_WITH_A_BANKER = 0.2
# Beside the table, so many fields are tried as the room.
FIELDS_TRIED = 2
# A room's own way of breaking ties may leave at most this share of the rounds that it puts right wrong.
# A bug in ties fits no rule so well.
MOST_LEFT_BY_OWN_TIES = 0.5
# The presets whose hands and pay tables rooms choose from.
ROOM_PRESETS = ("classic", "club", "crazy")


def find_schedule(sample: Sample, cases: list[Case]) -> Schedule:
    has_banker = sum(case.setting.has_banker for case in cases) >= LEAST_SHARE_WITH_A_BANKER * len(cases)
    start = first_guess(cases, has_banker)
    other_play = other_play_than(start)
    cases = [case.under((other_play,) if other_play.matches(case.setting) else ()) for case in cases]
    cases = [case for case in cases if not flaw_under(case.draft, case.layered(start))]
    rules = search(Fit(spread(cases), start), who_wins, pay_table, any_commission, caps).rules

    # Of two fields that explain as much, the one with fewer values will also know tomorrow's rooms.
    tried = [_find_menu(cases, room, rules) for room in ["table", *likely_rooms(cases, rules)[:FIELDS_TRIED]]]
    least = min(menu.wrong for menu, _timeline in tried)
    good = [(menu, timeline) for menu, timeline in tried if menu.wrong < least + LEAST_GAIN]
    menu, timeline = min(good, key=lambda pair: len(pair[0].rooms) if len(pair[0].sets) > 1 else 0)

    _fit_the_rest(menu)
    menu = timeline.sharpen(timeline.find_changes(menu))
    _simplify(menu)
    pooled = _pooled(menu)
    open_options = dict.fromkeys(undecided_options(pooled))
    for rules in menu.sets if len(menu.sets) > 1 else ():
        own = Fit(menu.cases_of(rules), rules)
        open_options |= dict.fromkeys(undecided_options(own, OF_SPECIALS.__contains__))
    if rules.deck == "full" and all(
        max(hand.cards) < FIRST_FACE for case in cases for hand in case.draft.hands
    ):
        open_options["deck"] = None
    schedule = schedule_from(menu, sample, timeline.changes)
    if is_played(other_play, pooled):
        schedule = replace(schedule, overrides=(*schedule.overrides, other_play))
    return replace(schedule, open=tuple(open_options))


def _find_menu(cases: Sequence[Case], room: str, rules: RuleSet) -> tuple[Menu, Timeline]:
    """A change in time is tried before rooms may have commissions, or short-lived rooms would absorb it."""
    timeline = Timeline(cases)
    menu = timeline.find_changes(Menu(cases, room, [rules]))
    menu.grow(pay_table)
    menu = timeline.find_changes(menu)
    menu.grow(pay_table, commission)
    return menu, timeline


def _pooled(menu: Menu) -> Fit:
    """The first set held against every round. Where another set differs, its rounds have that as a layer."""
    default, cases = menu.sets[0], []
    for rules in menu.sets:
        entry = (Section(change_between(default, rules)),) if rules != default else ()
        cases += [case.under((*entry, *case.layer)) for case in menu.cases_of(rules)]
    return Fit(cases, default)


def _move_default(menu: Menu, rules: RuleSet) -> None:
    """The other sets follow it wherever they did not differ from it."""
    default = menu.sets[0]
    menu.sets = list(dict.fromkeys(rules.changed(change_between(default, other)) for other in menu.sets))


def _fit_the_rest(menu: Menu) -> None:
    """What is rare is fitted on all rooms together first, and only then for each set."""
    menu.sets.sort(key={rules: -len(menu.cases_of(rules)) for rules in menu.sets}.__getitem__)
    _move_default(menu, search_everything(_pooled(menu)).rules)
    for rules in menu.sets if len(menu.sets) > 1 else ():
        fit = search(Fit(menu.cases_of(rules), rules), pay_table, specials)
        own_ties = search(fit.fork(), who_wins)
        gain = fit.faults - own_ties.faults
        has_own_ties = gain >= LEAST_GAIN and own_ties.faults <= MOST_LEFT_BY_OWN_TIES * gain
        menu.replace(rules, (own_ties if has_own_ties else fit).rules)
    menu.grow(specials)
    if len(menu.sets) > 1:
        menu.refit()


def _simplify(menu: Menu) -> None:
    for rules in menu.sets[1:]:
        default = menu.sets[0]
        among = [default, *(default.changed({"base": preset, **_deck(default)}) for preset in ROOM_PRESETS)]
        menu.replace(rules, simplest(Fit(menu.cases_of(rules), rules), among))
    _move_default(menu, simplest(_pooled(menu)))
    explain_tax(pooled := _pooled(menu))
    _move_default(menu, pooled.rules)
    for rules in menu.sets:
        menu.replace(rules, _with_what_is_odd(Fit(menu.cases_of(rules), rules)))


def _deck(rules: RuleSet) -> dict[str, object]:
    return {option: rules.all_options[option] for option in ("play", "deck", "jokers", "bet_kinds")}


def _with_what_is_odd(fit: Fit) -> RuleSet:
    """Rules that are odd only where some round says so. For a special, one round is enough to ask about."""
    rising = plausible(fit, RuleSet.preset(nearest_preset(fit.rules)))
    for key, pays in change_between(fit.rules, rising).get("multipliers", {}).items():
        fit.adopt_if_allowed({"multipliers": {key: pays}}, enough=1)
    for special in fit.rules.specials:
        for case in fit.some_cases(f"type.{special.key}", wrong=1):
            if Leeway(fit.cases, fit.rules, ROOMS_SPECIALS).rules_for(case) is None:
                for change in multipliers(fit, special, cases=[case]):
                    rules = fit.rules.changed(change)
                    if not case.misfit(rules).faults and fit.spoils_nothing(rules):
                        fit.adopt_if_allowed(change)
    return fit.rules
