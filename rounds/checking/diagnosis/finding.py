"""Fits a schedule to a sample: a whole one, or only what given rules leave open."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace

from rounds.checking.diagnosis.case import Case, Layer
from rounds.checking.diagnosis.changes import COMMON_TIES
from rounds.checking.diagnosis.dates import find_changes
from rounds.checking.diagnosis.fields import likely_rooms
from rounds.checking.diagnosis.fit import Fit, change_between, spread
from rounds.checking.diagnosis.menu import LEAST_GAIN, Groups, Menu, pooled
from rounds.checking.diagnosis.odd import is_far_fetched, with_rising_pay
from rounds.checking.diagnosis.search import (
    CAPS,
    COMMISSION,
    COMMON,
    EVERYTHING,
    PAY_TABLE,
    SPECIALS,
    WHO_WINS,
    changed_options,
    explain_tax,
    search,
    search_everything,
    simplest,
)
from rounds.checking.diagnosis.sections import ROOM_PRESETS, change_from, schedule_from
from rounds.checking.diagnosis.undecided import shows_suits, undecided_options, unsettled
from rounds.core.choice import flaw_under
from rounds.core.schedule import Schedule, Section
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
# A rule set's own way of breaking ties may leave at most this share of the rounds that it puts right wrong.
# A bug in ties fits no rule so well.
MOST_LEFT_BY_OWN_TIES = 0.5
# What a room may choose for itself, beside its specials.
OF_ROOMS = (*PAY_TABLE, *COMMISSION, *CAPS, "extra_bases")


def find_schedule(cases: list[Case]) -> Schedule:
    start = _first_guess(cases)
    overrides = (_other_play_than(start),)
    cases = _playable(cases, start, overrides)
    # Who wins is learnt from the whole log, or a bug in ties would become some room's rule.
    rules = search(Fit(spread(cases), start), COMMON).rules
    menus = [_fit_menu(Menu(cases, "table", [rules], overrides))]
    # Changes in time can hide a field's part, where chance has put rounds of one mode in a row.
    fields = dict.fromkeys([*likely_rooms(menus[0].cases, menus[0].sets[0]), *likely_rooms(cases, rules)])
    menus += [_fit_menu(Menu(cases, room, [rules], overrides)) for room in list(fields)[:FIELDS_TRIED]]
    # Of two fields that explain as much, the one with fewer values will also know tomorrow's rooms.
    least = min(menu.wrong for menu in menus)
    menu = min((menu for menu in menus if menu.wrong < least + LEAST_GAIN), key=_size)

    simple = _refitted(menu.groups, lambda fit: explain_tax(simplest(fit)), _simplest_beside)
    menu.sets = list(dict.fromkeys(simple.values()))
    schedule = schedule_from(menu, _open_in(menu.groups, ["deck", *EVERYTHING]))
    return _without_if_unplayed(schedule, overrides[0], menu.groups)


def extend_schedule(given: Schedule, cases: list[Case]) -> Schedule:
    """The rounds may settle what is open and add pay tables to a menu. Nothing else changes."""
    default, menu_of = given.default.rule_set, given.menu or ()
    # Rooms that choose their pay table may also choose to play without a banker.
    other_play, overrides = _other_play_than(default), given.overrides
    if given.menu is not None and not any("has_banker" in section.values for section in overrides):
        overrides += (other_play,)
    cases = _playable(cases, default, overrides)
    naming = [section for section in overrides if given.names_room([section])]
    unnamed = [case for case in cases if not given.names_room(case.layer)]
    sets = [given.rules_of(entry).rule_set for entry in given.entries(with_unconfirmed=True)]
    menu = Menu(unnamed, given.room, sets, overrides)
    fixed = len(menu.sets)
    # An entry that was grown from an unconfirmed one would make its rule a confirmed one.
    if given.menu is not None and all(entry.confirmed for entry in menu_of):
        for options in (PAY_TABLE, SPECIALS):
            menu.grow(options, fixed, mend=lambda fit: with_rising_pay(fit, default))
    added = tuple(Section(change_from(default, rules)) for rules in menu.sets[fixed:])
    groups: Groups = {default.changed(section.change): [] for section in (Section({}), *naming)}
    groups |= menu.groups
    for case in cases:
        if own := [section for section in case.layer if section in naming]:
            layer = tuple(section for section in case.layer if section is not own[-1])
            groups[default.changed(own[-1].change)].append(case.under(layer))
    schedule = replace(given, menu=menu_of + added or given.menu, overrides=overrides)
    return _without_if_unplayed(_settled(schedule, groups) if given.open else schedule, other_play, groups)


def _first_guess(cases: list[Case]) -> RuleSet:
    """The way of playing, the deck and the kinds of bet show in the rounds themselves, whatever was paid."""
    has_banker = sum(case.setting.has_banker for case in cases) >= min(ROUNDS_WITH_A_BANKER, len(cases) / 5)
    highest = [max(hand.cards) for case in cases for hand in case.draft.hands]
    short_deck = len(highest) >= HANDS_THAT_SHOW_THE_DECK and max(highest) < FIRST_FACE
    has_jokers = sum(card >= FIRST_JOKER for card in highest) > LEAST_SHARE_OF_JOKERS * len(highest)
    bets = (bet for case in cases for bettor in case.draft.bettors for bet in bettor.bets)
    kinds = Counter(bet.kind for bet in bets if bet.kind)
    return RuleSet.from_options(
        {
            "base": "classic" if has_banker else "showdown",
            "deck": "no_faces" if short_deck else "full",
            "jokers": "wild" if has_jokers else "none",
            "bet_kinds": {kind: {} for kind, _count in kinds.most_common(MOST_BET_KINDS)},
        }
    )


def _other_play_than(rules: RuleSet) -> Section:
    """For the rounds that have a banker where these rules have none, or the other way round."""
    play, has_banker = ("best_hand", "false") if rules.has_banker else ("banker", "true")
    return Section({"play": play}, {"has_banker": frozenset([has_banker])})


def _without_if_unplayed(schedule: Schedule, other_play: Section, groups: Groups) -> Schedule:
    """It stays if it explains most of its rounds. Otherwise their bankers were misread."""
    wrong = [
        case.is_wrong(rules) for rules, cases in groups.items() for case in cases if other_play in case.layer
    ]
    if sum(wrong) < len(wrong) / 2:
        return schedule
    return replace(schedule, overrides=tuple(each for each in schedule.overrides if each is not other_play))


def _playable(cases: Iterable[Case], rules: RuleSet, overrides: Layer) -> list[Case]:
    layered = (case.under(tuple(each for each in overrides if each.matches(case.setting))) for case in cases)
    return [case for case in layered if not flaw_under(case.draft, case.layered(rules))]


def _fit_menu(menu: Menu) -> Menu:
    # A change in time is tried before rooms may have commissions, or short-lived rooms would absorb it.
    menu = find_changes(menu)
    menu.grow(PAY_TABLE)
    menu = find_changes(menu)
    menu.grow(OF_ROOMS)
    # One that shows only now has hidden the rules of the rooms that it touched.
    if menu is not (menu := find_changes(menu)):
        menu.grow(OF_ROOMS)
    groups = dict(sorted(menu.groups.items(), key=lambda group: -len(group[1])))
    # What is rare is fitted on all rooms together first, and only then for each set.
    menu.sets = list(dict.fromkeys(_refitted(groups, search_everything, _own_rules).values()))
    menu.grow(SPECIALS)
    menu.prune()
    return find_changes(menu, by_room=True)


def _size(menu: Menu) -> int:
    return len(menu.rooms) + TABLES_TO_SPARE * (menu.room != "table") if len(menu.sets) > 1 else 0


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
        rules: apart(Fit(own, new.changed(change_between(old, rules))), new).rules
        for rules, own in groups.items()
    }


def _own_rules(fit: Fit, _default: RuleSet) -> Fit:
    search(fit, (*OF_ROOMS, "bands", *SPECIALS))
    own_ties = search(copy(fit), [option for option in WHO_WINS if option != "jokers"])
    gain = len(fit.wrong) - len(own_ties.wrong)
    return own_ties if gain >= LEAST_GAIN and len(own_ties.wrong) <= MOST_LEFT_BY_OWN_TIES * gain else fit


def _simplest_beside(fit: Fit, default: RuleSet) -> Fit:
    """As near as will do to the default, or to a preset with the house's deck and its ties or the house's."""
    options = default.all_options
    house = {option: options[option] for option in ("play", "deck", "jokers", "extra_bases", "bet_kinds")}
    ties: dict[str, object] = {"ties": {key: options["ties"][key] for key in COMMON_TIES}}
    ties |= {"ace_high": "always"} if default.ace_high == "always" else {}
    presets = [default.changed({"base": preset}).changed(house) for preset in ROOM_PRESETS]
    return simplest(fit, [default, *(preset.changed(ties) for preset in presets), *presets])


def _open_in(groups: Groups, among: Sequence[str]) -> tuple[str, ...]:
    """Each rule set has its own specials, which stay open until every one of them has shown them."""
    still_open = undecided_options(pooled(groups), among)
    for rules, cases in groups.items() if len(groups) > 1 else ():
        shown = [option for option in among if option in SPECIALS and option not in still_open]
        still_open += undecided_options(Fit(cases, rules), shown)
    return tuple(sorted(still_open))


def _settled(schedule: Schedule, groups: Groups) -> Schedule:
    default = schedule.default.rule_set

    def settle(fit: Fit, options: Sequence[str]) -> Fit:
        def permits(rules: RuleSet) -> bool:
            is_open = changed_options(fit.rules, rules).issubset(options)
            return is_open and not is_far_fetched(rules, fit.rules)

        return search_everything(Fit(fit.cases, fit.rules, permits), unsettled(fit.rules, options))

    own = [option for option in schedule.open if option in SPECIALS and len(groups) > 1]
    common = [option for option in schedule.open if option not in own]
    settled = _refitted(groups, lambda fit: settle(fit, common), lambda fit, _default: settle(fit, own))

    def rewritten(section: Section) -> Section:
        wanted = settled[default.changed(section.change)]
        if settled[default].changed(section.change) == wanted:
            return section
        return replace(section, change=change_from(settled[default], wanted))

    regrouped: Groups = {rules: [] for rules in settled.values()}
    for rules, cases in groups.items():
        regrouped[settled[rules]] += cases
    may_be_open = set(EVERYTHING).intersection(*(unsettled(rules, schedule.open) for rules in groups))
    still_open = set(_open_in(regrouped, sorted(may_be_open)))
    if "suit_order" in schedule.open and not shows_suits(pooled(regrouped)):
        still_open.add("suit_order")
    return replace(
        schedule,
        default=schedule.default if settled[default] == default else NamedRules.of(settled[default]),
        menu=schedule.menu and tuple(map(rewritten, schedule.menu)),
        overrides=tuple(
            rewritten(each) if schedule.names_room([each]) else each for each in schedule.overrides
        ),
        open=tuple(sorted(still_open)),
    )
