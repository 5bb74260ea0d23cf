"""Finds the moments at which a log's rules changed, in all of its rooms or in some."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from rounds.checking.diagnosis.affected import COMMISSION, PAY_TABLE, change_between
from rounds.checking.diagnosis.fit import LEAST_GAIN, Case, Fit, OptionChange, spread, stretches
from rounds.checking.diagnosis.menu import Menu, favours_one_side
from rounds.checking.diagnosis.sample import LONGEST_ROOM
from rounds.checking.diagnosis.search import search
from rounds.core.schedule import Layer, Section, Values, layered
from rules import RuleSet

MOST_CHANGES = 6
# Just under the least gain, so that a change which puts exactly so many rounds right is made.
COST_OF_A_CHANGE = LEAST_GAIN - 0.5
# A stretch of time is bad while it has so many times its share of wrong rounds. New rules are fitted to
# so many of its rounds.
EXCESS, ROUNDS_OF_A_STRETCH = 1.5, 150
# A commission that comes and goes again with fewer whole rooms than this is those rooms' own.
ROOMS_OF_A_STRETCH = 4
# Where so many rooms on each side of a moment keep to that side's pay table, the rooms did not choose it.
ROOMS_THAT_SHOW_A_DATE = 8


def find_changes(menu: Menu, *, by_room: bool = False) -> Menu:
    """The menu with the dated overrides that explain most. Those that it had move to their best moments.

    Changes at some rooms only are for when the rooms have their own rules, for which they would be mistaken.
    """
    for _change in range(MOST_CHANGES):
        trials = [trial for scope in (_scopes(menu) if by_room else [{}]) for trial in _trials(menu, scope)]
        best = min([menu, *trials], key=lambda trial: trial.wrong + COST_OF_A_CHANGE * len(trial.overrides))
        if best is menu:
            break
        menu = best
    return menu


def _scopes(menu: Menu) -> list[Values]:
    """All the rooms, then the lasting ones that have more than their share of wrong rounds, and the worst."""
    share = menu.wrong / max(len(menu.cases), 1)
    bad = [
        room
        for room in menu.lasting_rooms
        if menu.wrong_in(room) >= max(LEAST_GAIN, EXCESS * share * len(menu.rooms[room]))
    ]
    some = {frozenset(bad): None, frozenset([max(bad, key=menu.wrong_in)]): None} if bad else {}
    return [{}, *({menu.room: rooms} for rooms in some)]


def _trials(menu: Menu, scope: Values) -> Iterator[Menu]:
    """The menu with these rooms' time cut anew: among the rules they had, and with each likely change."""
    best, is_in_scope = {room: menu.best(room) for room in menu.rooms}, Section({}, scope).matches
    played = {case: best[case.setting.value(menu.room)] for case in menu.cases if is_in_scope(case.setting)}
    dated = tuple(section for section in menu.overrides if section.since and section.values == scope)
    eras = [dated[:count] for count in range(len(dated) + 1)]
    if dated:
        # A multiplier that rooms have since shown to be their own may have come in with a commission.
        bare = [tuple(Section(_parts(each.change)[0]) for each in era) for era in eras[1:]]
        yield _cut(menu, played, scope, eras + bare)
    tried: list[OptionChange] = []
    for stretch in _bad_stretches(played):
        era = tuple(section for section in stretch[len(stretch) // 2].layer if section in dated)
        for change in _likely_changes(stretch, played):
            if change not in tried:
                tried.append(change)
                trial = _cut(menu, played, scope, [*eras, (*era, Section(change))])
                if _goes_by_time(change, played, menu, trial):
                    yield trial


def _bad_stretches(played: dict[Case, RuleSet]) -> list[list[Case]]:
    """Where wrong rounds gather most, and the two ends, where a change may hide behind some room's rules."""
    cases, wrong = list(played), [case.is_wrong(rules) for case, rules in played.items()]
    share = sum(wrong) / max(len(wrong), 1)
    usual = min(EXCESS * share, (1 + share) / 2)
    excess = list(accumulate(wrong, lambda total, is_wrong: max(total + is_wrong - usual, 0), initial=0.0))
    end = excess.index(max(excess))
    parts = slice(end - excess[end::-1].index(0), end), slice(-LONGEST_ROOM, None), slice(LONGEST_ROOM)
    return [cases[part] for part in parts if sum(wrong[part]) >= LEAST_GAIN]


def _likely_changes(stretch: Sequence[Case], played: dict[Case, RuleSet]) -> Iterator[OptionChange]:
    had = {case: case.layered(played[case]) for case in spread(stretch, ROUNDS_OF_A_STRETCH)}
    for old, _count in Counter(had.values()).most_common(1):
        fit = search(Fit([case.under(()) for case in had if had[case] == old], old), PAY_TABLE + COMMISSION)
        # Each is tried alone, or a change of commission would carry some room's pay table in with it.
        yield from filter(None, _parts(change_between(old, fit.rules)))


def _parts(change: OptionChange) -> tuple[OptionChange, OptionChange]:
    """What it does to the commission, and to the pay table."""
    of_pay = {option: change[option] for option in ("multipliers", "bet_kinds") if option in change}
    return {option: change[option] for option in change if option not in of_pay}, of_pay


def _cut(menu: Menu, played: dict[Case, RuleSet], scope: Values, eras: Sequence[Layer]) -> Menu:
    """The menu in which each stretch of these rounds' time plays whichever of the `eras` suits it best."""
    dated = {section for era in eras for section in era}

    def is_wrong(case: Case, era: Layer) -> bool:
        return case.under((*(each for each in case.layer if each not in dated), *era)).is_wrong(played[case])

    # Rounds of one instant cannot be parted.
    instants = [list(cases) for _time, cases in groupby(played, lambda case: case.draft.played_at)]
    costs = ([sum(is_wrong(case, era) for case in cases) for era in eras] for cases in instants)
    cuts = [(instants[at][0], eras[choice]) for at, choice in stretches(costs, COST_OF_A_CHANGE)]
    [(usual, _count)] = Counter(played.values()).most_common(1)
    changes = [
        Section(change_between(layered(usual, old), layered(usual, new)), scope, first.draft.played_at, False)
        for (_case, old), (first, new) in pairwise(cuts)
    ]
    # The sets are the rules that came first.
    sets = [layered(rules, cuts[0][1]) for rules in menu.sets] + (menu.sets if scope else [])
    overrides = [*(section for section in menu.overrides if section not in dated), *changes]
    overrides.sort(key=lambda section: section.since.timestamp() if section.since else float("-inf"))
    trial = Menu(menu.cases, menu.room, sets, tuple(overrides))
    trial.prune()
    return trial


def _goes_by_time(change: OptionChange, played: dict[Case, RuleSet], menu: Menu, trial: Menu) -> bool:
    """Whether the trial's moments explain the change better than if some rooms had it as their own rule."""
    section, by_room = Section(change), Counter[str]()
    for case, rules in played.items():
        gain = case.is_wrong(rules) - case.under((*case.layer, section)).is_wrong(rules)
        by_room[case.setting.value(menu.room)] += gain
    lead, rooms_for, rooms_against = menu.wrong - trial.wrong - (+by_room).total(), +by_room, -by_room
    if "multipliers" in change:
        effective = ((case.under(()), case.layered(rules)) for case, rules in played.items())
        if favours_one_side((case, rules, rules.changed(change)) for case, rules in effective):
            return False
        has_rooms = min(len(rooms_for), len(rooms_against)) >= ROOMS_THAT_SHOW_A_DATE
    else:
        has_rooms = len(rooms_for) >= ROOMS_OF_A_STRETCH or len(trial.overrides) <= len(menu.overrides) + 1
    return lead >= LEAST_GAIN or (lead > -LEAST_GAIN and has_rooms)
