"""Writes a fitted menu as a schedule, in which whatever is odd or dated waits for the owner's word."""

from collections.abc import Iterable
from statistics import median

from rounds.checking.diagnosis.fit import Fit, change_between
from rounds.checking.diagnosis.leeway import plausible
from rounds.checking.diagnosis.menu import Menu
from rounds.checking.diagnosis.odd import highest_rate, with_usual_commission
from rounds.checking.diagnosis.sample import LONGEST_ROOM, Sample
from rounds.checking.diagnosis.undecided import undecided_options
from rounds.core.schedule import Schedule, Section
from rules import RuleSet
from rules.engine.differences import nearest_preset
from rules.engine.hand_types import PLAIN_TYPES
from rules.engine.named import NamedRules

# A room is named in the schedule only if every other rule set does worse there by so many rounds.
CLEAR_LEAD = 3
# With so many rooms, most of them short-lived, tomorrow's may play a pay table that today's did not.
ROOMS_THAT_COME_AND_GO = 5
_PLAIN_PAYS = {f"multipliers.{plain.key}" for plain in PLAIN_TYPES}


def schedule_from(menu: Menu, sample: Sample, changes: Iterable[Section]) -> Schedule:
    fits = {rules: Fit(menu.cases_of(rules), rules) for rules in menu.sets}
    usual = {rules: _usual(fit, menu) for rules, fit in fits.items()}
    odd = {rules: change_between(usual[rules], rules) for rules in fits}
    default = usual[menu.sets[0]]
    odd_everywhere = {
        option: value
        for option, value in odd[menu.sets[0]].items()
        if all(change.get(option) == value for change in odd.values())
    }
    overrides = [Section({option: value}, confirmed=False) for option, value in odd_everywhere.items()]
    entries = [change_between(default, rules) for rules in dict.fromkeys(usual.values()) if rules != default]
    sections, named = [Section(change) for change in entries], []
    for rules, fit in fits.items() if len(fits) > 1 else ():
        rooms, change = _lasting_rooms(fit, menu, sample), change_between(default, usual[rules])
        odd_here = {option: value for option, value in odd[rules].items() if option not in odd_everywhere}
        if odd_here and len(rooms) < len(menu.rooms_of(rules)):
            sections.append(Section(change_between(default, usual[rules].changed(odd_here)), confirmed=False))
        elif rooms:
            named.append(Section(change, {menu.room: rooms}))
            overrides += [Section(odd_here, {menu.room: rooms}, confirmed=False)] if odd_here else []
    has_menu = sections or _rooms_come_and_go(menu, sample)
    return Schedule(
        NamedRules.of(default),
        tuple(sections) if has_menu else None,
        (*named, *overrides, *changes),
        menu.room,
    )


def _usual(fit: Fit, menu: Menu) -> RuleSet:
    """The fitted rules without anything odd."""
    rules = plausible(fit, RuleSet.preset(nearest_preset(fit.rules)))
    others = [other for other in menu.sets if other != fit.rules]
    is_alone = len(menu.rooms_of(fit.rules)) == 1 and len({case.draft.table for case in fit.cases}) == 1
    if is_alone and others and highest_rate(rules) > highest_rate(dearest := max(others, key=highest_rate)):
        rules = rules.changed(
            {key: dearest.all_options[key] for key in ("commission_percent", "commission_bands")}
        )
    return with_usual_commission(rules)


def _lasting_rooms(fit: Fit, menu: Menu, sample: Sample) -> frozenset[str]:
    """The rooms that will still be there tomorrow, and that have shown these rules beyond doubt."""
    if undecided_options(fit, _PLAIN_PAYS.__contains__):
        return frozenset()
    others = [other for other in menu.sets if other != fit.rules]
    return frozenset(
        room
        for room in menu.rooms_of(fit.rules)
        if _size(room, menu, sample) > LONGEST_ROOM
        and all(menu.score(room, other)[0] >= menu.wrong_in(room) + CLEAR_LEAD for other in others)
    )


def _size(room: str, menu: Menu, sample: Sample) -> int:
    return sample.rounds_at[room] if menu.room == "table" else len(menu.rooms[room])


def _rooms_come_and_go(menu: Menu, sample: Sample) -> bool:
    if len(menu.rooms) < ROOMS_THAT_COME_AND_GO:
        return False
    times = [[case.draft.played_at.timestamp() for case in cases] for cases in menu.rooms.values()]
    whole = max(map(max, times)) - min(map(min, times))
    is_brief = median(max(own) - min(own) for own in times) <= whole / 2
    return is_brief and median(_size(room, menu, sample) for room in menu.rooms) <= LONGEST_ROOM


def other_play_than(rules: RuleSet) -> Section:
    """For the rounds that have a banker where these rules have none, or the other way round."""
    play, has_banker = ("best_hand", "false") if rules.has_banker else ("banker", "true")
    return Section({"play": play}, {"has_banker": frozenset([has_banker])})


def is_played(section: Section, fit: Fit) -> bool:
    """Whether it explains most of its rounds. Otherwise their bankers were misread, and they are refused."""
    cases = [case for case in fit.cases if section in case.layer]
    return sum(not case.misfit(fit.rules).faults for case in cases) > len(cases) / 2
