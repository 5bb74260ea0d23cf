"""Fits a schedule to a sample: a whole one, or only what given rules leave open.

Whatever is odd or dated gets a section that waits for the owner's word.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from rounds.checking.diagnosis import affected, undecided
from rounds.checking.diagnosis.dates import find_changes
from rounds.checking.diagnosis.fit import LEAST_GAIN, Case, Fit, spread
from rounds.checking.diagnosis.menu import Groups, Menu, likely_rooms, pooled
from rounds.checking.diagnosis.search import (
    ROOM_PRESETS,
    explain_tax,
    search,
    search_everything,
    search_own_rules,
    simplest,
    simplest_beside,
)
from rounds.core.schedule import Schedule, Section, matching
from rules import RuleSet
from rules.engine.cards import FIRST_JOKER
from rules.engine.named import NamedRules
from rules.engine.options import MOST_BET_KINDS

# The default rules have a banker if so many rounds do, or a fifth of a short log. Only such rules can say
# who wins a tie with the banker.
ROUNDS_WITH_A_BANKER = 20
# With a full deck, so many hands without a jack, queen or king happen about once in 10^12 times.
HANDS_THAT_SHOW_THE_DECK = 20
FIRST_FACE = 40
# In a deck with jokers, nearly one hand in five has one. Fewer than this are cards that were misread.
LEAST_SHARE_OF_JOKERS = 0.01
# Beside the table, so many fields are tried as the room.
FIELDS_TRIED = 2
# Among a few tables any field may go with the rules by chance, so it must have this many fewer values.
TABLES_TO_SPARE = 8
# Fewer rounds may not have shown that tables or modes differ, so they leave the `room` open.
ROUNDS_THAT_SHOW_ROOMS = 100
# A room is named in the schedule only if every other rule set does worse there by so many rounds.
CLEAR_LEAD = 3


def find_schedule(cases: list[Case]) -> Schedule:
    guess = _first_guess(cases)
    start = Menu(cases, "table", [guess], (other_play := _other_play_than(guess),))
    # Who wins is learnt from the whole log, or a bug in ties would become some room's rule.
    start.sets = [search(Fit(spread(start.cases), guess), affected.COMMON).rules]
    menu = _by_the_best_field(start, _fit_menu)
    simple = _refitted(menu.groups, lambda fit: explain_tax(simplest(fit)), simplest_beside)
    menu.sets = list(dict.fromkeys(simple.values()))
    schedule = _written(menu, _open_in(menu.groups, ["room", "deck", *affected.EVERYTHING]))
    return _without_if_unplayed(schedule, other_play, menu.groups)


def extend_schedule(given: Schedule, cases: list[Case]) -> Schedule:
    """The rounds may settle what is open and add pay tables to a menu. Nothing else changes."""
    default, entries, finds_rooms = given.default.rule_set, given.menu or (), "room" in given.open
    sets = dict.fromkeys(given.rules_of(entry).rule_set for entry in given.entries(with_unconfirmed=True))
    may_choose = finds_rooms or given.menu is not None
    # Rooms that choose their pay table may also choose to play without a banker.
    other_play, overrides = _other_play_than(default), given.overrides
    if may_choose and not any("has_banker" in section.values for section in overrides):
        overrides += (other_play,)

    def grown(menu: Menu) -> Menu:
        # An entry that was grown from an unconfirmed one would make its rule a confirmed one.
        if may_choose and all(entry.confirmed for entry in entries):
            for options in (affected.PAY_TABLE, affected.SPECIALS):
                menu.grow(options, len(sets), mend=lambda fit: undecided.with_rising_pay(fit, default))
        return menu

    # A room that an override names plays that override, and the others are the menu's.
    naming = [section for section in overrides if given.names_room([section])]
    groups: Groups = {default.changed(section.change): [] for section in (Section({}), *naming)}
    unnamed = []
    for case in cases:
        layer = list(matching(overrides, case.setting))
        if own := [section for section in layer if section in naming]:
            layer.remove(own[-1])
            groups[default.changed(own[-1].change)].append(case.under(tuple(layer)))
        else:
            unnamed.append(case)
    menu = Menu(unnamed, given.room, sets, overrides)
    menu = _by_the_best_field(menu, grown) if finds_rooms else grown(menu)
    groups |= {rules: own + groups.get(rules, []) for rules, own in menu.groups.items()}
    entries += tuple(Section(_change_from(default, rules)) for rules in menu.sets[len(sets) :])
    has_menu = entries or given.menu is not None or (finds_rooms and menu.rooms_come_and_go)
    schedule = replace(given, menu=entries if has_menu else None, overrides=overrides, room=menu.room)
    return _without_if_unplayed(_settled(schedule, groups) if given.open else schedule, other_play, groups)


def _first_guess(cases: list[Case]) -> RuleSet:
    """The way of playing, the deck and the kinds of bet show in the rounds themselves, whatever was paid."""
    has_banker = sum(case.setting.has_banker for case in cases) >= min(ROUNDS_WITH_A_BANKER, len(cases) / 5)
    highest = [max(hand.cards) for case in cases for hand in case.draft.hands]
    short_deck = len(highest) >= HANDS_THAT_SHOW_THE_DECK and max(highest) < FIRST_FACE
    has_jokers = sum(card >= FIRST_JOKER for card in highest) > LEAST_SHARE_OF_JOKERS * len(highest)
    bets = (bet for case in cases for bettor in case.draft.bettors for bet in bettor.bets)
    kinds = Counter(bet.kind for bet in bets if bet.kind)
    game: dict[str, object] = {
        "deck": "no_faces" if short_deck else "full",
        "jokers": "wild" if has_jokers else "none",
        "bet_kinds": {kind: {} for kind, _count in kinds.most_common(MOST_BET_KINDS)},
    }
    return RuleSet.preset("classic" if has_banker else "showdown").changed(game)


def _other_play_than(rules: RuleSet) -> Section:
    """For the rounds that have a banker where these rules have none, or the other way round."""
    play, has_banker = ("best_hand", "false") if rules.has_banker else ("banker", "true")
    return Section({"play": play}, {"has_banker": frozenset([has_banker])})


def _without_if_unplayed(schedule: Schedule, other_play: Section, groups: Groups) -> Schedule:
    """It stays if it explains most of its rounds. Otherwise their bankers were misread."""
    wrong = [case.is_wrong(rules) for rules in groups for case in groups[rules] if other_play in case.layer]
    if sum(wrong) < len(wrong) / 2:
        return schedule
    return replace(schedule, overrides=tuple(each for each in schedule.overrides if each is not other_play))


def _fit_menu(menu: Menu) -> Menu:
    # A change in time is tried before rooms may have commissions, or short-lived rooms would absorb it.
    menu = find_changes(menu)
    menu.grow(affected.PAY_TABLE)
    menu = find_changes(menu)
    menu.grow(affected.OF_ROOMS)
    # One that shows only now has hidden the rules of the rooms that it touched.
    if menu is not (menu := find_changes(menu)):
        menu.grow(affected.OF_ROOMS)
    groups = dict(sorted(menu.groups.items(), key=lambda group: -len(group[1])))
    # What is rare is fitted on all rooms together first, and only then for each set.
    menu.sets = list(dict.fromkeys(_refitted(groups, search_everything, search_own_rules).values()))
    menu.grow(affected.SPECIALS)
    menu.prune()
    return find_changes(menu, by_room=True)


def _by_the_best_field(start: Menu, fit_menu: Callable[[Menu], Menu]) -> Menu:
    """The menu is fitted with its own field as the room, and with the likeliest others."""

    def size(menu: Menu) -> int:
        return len(menu.rooms) + TABLES_TO_SPARE * (menu.room != "table") if len(menu.sets) > 1 else 0

    first = fit_menu(copy(start))
    # Changes in time can hide a field's part, where chance has put rounds of one mode in a row.
    fields = [*dict.fromkeys(likely_rooms(first) + likely_rooms(start))][:FIELDS_TRIED]
    menus = [first, *(fit_menu(Menu(start.cases, room, start.sets, start.overrides)) for room in fields)]
    # Of two fields that explain as much, the one with fewer values will also know tomorrow's rooms.
    least = min(menu.wrong for menu in menus)
    return min((menu for menu in menus if menu.wrong < least + LEAST_GAIN), key=size)


def _refitted(
    groups: Groups, together: Callable[[Fit], Fit], apart: Callable[[Fit, RuleSet], Fit]
) -> dict[RuleSet, RuleSet]:
    """What each set becomes. They follow the default wherever they did not differ from it.

    The default is fitted on all rounds `together`. Then each of several sets is fitted `apart`, given that.
    """
    old, new = next(iter(groups)), together(pooled(groups)).rules
    if len(groups) == 1:
        return {old: new}
    return {
        rules: apart(Fit(own, new.changed(affected.change_between(old, rules))), new).rules
        for rules, own in groups.items()
    }


def _open_in(groups: Groups, among: Sequence[str]) -> list[str]:
    """Each rule set has its own specials, which stay open until every one of them has shown them."""
    still_open = undecided.undecided_options(together := pooled(groups), among)
    for rules, cases in groups.items() if len(groups) > 1 else ():
        shown = [option for option in among if option in affected.SPECIALS and option not in still_open]
        still_open += undecided.undecided_options(Fit(cases, rules), shown)
    if "room" in among and len(together.cases) < ROUNDS_THAT_SHOW_ROOMS:
        still_open.append("room")
    return sorted(still_open)


def _settled(schedule: Schedule, groups: Groups) -> Schedule:
    default = schedule.default.rule_set

    def settle(fit: Fit, options: Sequence[str]) -> Fit:
        def permits(rules: RuleSet) -> bool:
            is_open = affected.changed_options(fit.rules, rules).issubset(options)
            return is_open and not undecided.is_far_fetched(rules, fit.rules)

        return search_everything(Fit(fit.cases, fit.rules, permits), undecided.unsettled(fit.rules, options))

    own = [option for option in schedule.open if option in affected.SPECIALS and len(groups) > 1]
    common = [option for option in schedule.open if option not in own]
    settled = _refitted(groups, lambda fit: settle(fit, common), lambda fit, _default: settle(fit, own))

    def rewritten(section: Section) -> Section:
        if section in schedule.overrides and not schedule.names_room([section]):
            return section
        wanted = settled[default.changed(section.change)]
        if settled[default].changed(section.change) == wanted:
            return section
        return replace(section, change=_change_from(settled[default], wanted))

    regrouped: Groups = {rules: [] for rules in settled.values()}
    for rules, cases in groups.items():
        regrouped[settled[rules]] += cases
    may_be_open = set(affected.EVERYTHING).intersection(
        *(undecided.unsettled(rules, schedule.open) for rules in groups)
    )
    return replace(
        schedule,
        default=schedule.default if settled[default] == default else NamedRules.of(settled[default]),
        menu=schedule.menu and tuple(map(rewritten, schedule.menu)),
        overrides=tuple(map(rewritten, schedule.overrides)),
        open=tuple(_open_in(regrouped, [*may_be_open, *{"room"}.intersection(schedule.open)])),
    )


def _written(menu: Menu, open_options: Sequence[str]) -> Schedule:
    """What is odd in every set is an unconfirmed override, and what is odd in some an unconfirmed entry."""
    fits = {rules: undecided.odd_only_as_shown(Fit(cases, rules)) for rules, cases in menu.groups.items()}
    usual = {rules: undecided.usual_rules(fit, menu) for rules, fit in fits.items()}
    odd = {rules: affected.change_between(usual[rules], fit.rules) for rules, fit in fits.items()}
    default, entries, named = usual[menu.sets[0]], [], []
    first, *others = odd.values()
    everywhere = {key: value for key, value in first.items() if all(it.get(key) == value for it in others)}
    has_menu = len(fits) > 1 or menu.rooms_come_and_go
    for rules, fit in fits.items() if has_menu else ():
        if own := {option: value for option, value in odd[rules].items() if option not in everywhere}:
            entries.append(Section(_change_from(default, usual[rules].changed(own)), confirmed=False))
        elif rooms := _rooms_to_name(rules, fit, menu):
            named.append(Section(_change_from(default, usual[rules]), {menu.room: rooms}))
    entries[:0] = [Section(_change_from(default, rules)) for rules in list(dict.fromkeys(usual.values()))[1:]]
    asked = [Section({option: value}, confirmed=False) for option, value in everywhere.items()]
    # What is asked about is not open as well, or an answer of "no" would settle nothing.
    in_question = set().union(
        *(affected.changed_options(usual[rules], fit.rules) for rules, fit in fits.items())
    )
    still_open = tuple(option for option in open_options if option not in in_question)
    sections = tuple(entries) if has_menu else None, (*named, *asked, *menu.overrides)
    return Schedule(NamedRules.of(default), *sections, menu.room, still_open)


def _change_from(default: RuleSet, rules: RuleSet) -> dict[str, Any]:
    """The shortest way to say what a room changes, which may be to start from another preset."""
    starts = [{}, *({"base": preset} for preset in ROOM_PRESETS)]
    changes = [start | affected.change_between(default.changed(start), rules) for start in starts]
    return min(changes, key=lambda change: len(str(change)))


def _rooms_to_name(rules: RuleSet, fit: Fit, menu: Menu) -> frozenset[str]:
    """The lasting rooms that have shown these rules beyond doubt."""
    rooms = set(menu.lasting_rooms)
    for other in set(menu.sets) - {rules}:
        rooms = {at for at in rooms if menu.score(at, other)[0] - menu.score(at, rules)[0] >= CLEAR_LEAD}
    return frozenset(() if rooms and undecided.undecided_options(fit, affected.PLAIN_PAYS) else rooms)
