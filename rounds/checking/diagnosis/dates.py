"""Finds the moments at which a log's rules changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from math import sqrt

from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.fit import Fit, OptionChange, change_between
from rounds.checking.diagnosis.menu import LEAST_GAIN, Menu, favours_one_side
from rounds.checking.diagnosis.search import commission, pay_table, search
from rounds.core.schedule import Section
from rules import RuleSet

MOST_CHANGES = 6
# A stretch of the log is looked into if it has more than its share of wrong rounds, by so many standard
# deviations. New rules are fitted to so many of its rounds.
LEAST_EXCESS, ROUNDS_OF_A_STRETCH = 2.5, 150
# Rules that come and go again with fewer whole rooms than this are those rooms' own.
ROOMS_OF_A_STRETCH = 4
# Where so many rooms on each side of a moment keep to that side's pay table, the rooms did not choose it.
ROOMS_THAT_SHOW_A_DATE = 8


class Timeline:
    """Rounds in order of time, with the changes of rule that were found among them."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.changes: list[Section] = []
        self._cases = cases

    @property
    def cases(self) -> list[Case]:
        """Each with the changes that came before it as a layer."""
        return self._under(self.changes)

    def _under(self, changes: list[Section]) -> list[Case]:
        return [
            case.under((*(change for change in changes if change.matches(case.setting)), *case.layer))
            for case in self._cases
        ]

    def find_changes(self, menu: Menu) -> Menu:
        """Returns the menu as it stands after them."""
        while len(self.changes) < MOST_CHANGES and menu.wrong >= LEAST_GAIN:
            trials = [
                (Menu(self._under(changes), menu.room, sets), changes) for sets, changes in self._splits(menu)
            ]
            best = min(trials, key=lambda trial: trial[0].wrong, default=None)
            if best is None or best[0].wrong > menu.wrong - LEAST_GAIN:
                break
            menu, self.changes = best
        return menu

    def sharpen(self, menu: Menu) -> Menu:
        """Once the rooms' rules are known, move each change to its best moment, or drop it if it has none."""
        for change in list(self.changes):
            at = self.changes.index(change)
            earlier, later = self.changes[:at], self.changes[at + 1 :]
            never, always = (
                self._under(earlier + later),
                self._under([*earlier, Section(change.change), *later]),
            )
            rules = [menu.best(case.setting.value(menu.room)) for case in never]
            since, gain = _best_moment(
                never, [_gain(*trial) for trial in zip(never, always, rules, strict=True)]
            )
            self.changes[at : at + 1] = [replace(change, since=since)] if gain >= LEAST_GAIN else []
            menu = Menu(self.cases, menu.room, menu.sets)
        return menu

    def _splits(self, menu: Menu) -> Iterator[tuple[list[RuleSet], list[Section]]]:
        """The menu's sets and the changes, as they would be if some stretch of time had other rules."""
        cases, best = self.cases, {room: menu.best(room) for room in menu.rooms}
        for era in range(len(self.changes) + 1):
            own = [case for case in cases if sum(bool(section.since) for section in case.layer) == era]
            rules = [best[case.setting.value(menu.room)] for case in own]
            earlier, later = self.changes[:era], self.changes[era:]
            for since, change, _undo in _endings(own, rules, menu.room):
                yield menu.sets, [*earlier, _dated(change, since), *later]
            for since, change, undo in _endings(own[::-1], rules[::-1], menu.room):
                # The new rules came first, and those that we had are the change.
                sets = menu.sets if era else [old.changed(change) for old in menu.sets]
                last = [replace(section, change={**section.change, **change}) for section in earlier[-1:]]
                yield sets, [*earlier[:-1], *last, _dated(undo, since), *later]
            if (end := _end_of_worst_stretch(own, rules)) < len(own):
                for since, change, undo in _endings(own[:end], rules[:end], menu.room, ROOMS_OF_A_STRETCH):
                    there_and_back = _dated(change, since), _dated(undo, own[end].draft.played_at)
                    yield menu.sets, [*earlier, *there_and_back, *later]


def _dated(change: OptionChange, since: datetime) -> Section:
    return Section(change, since=since, confirmed=False)


def _endings(
    cases: list[Case], rules: list[RuleSet], room: str, least_rooms: int = 1
) -> Iterator[tuple[datetime, OptionChange, OptionChange]]:
    """Where the last of these rounds play other rules: the moment, the change, and what undoes it."""
    for old, change in _changes_at_the_end(cases, rules):
        if since := _moment_of(change, cases, rules, room, least_rooms):
            yield since, change, change_between(old.changed(change), old)


def _end_of_worst_stretch(cases: list[Case], rules: list[RuleSet]) -> int:
    wrong = [bool(case.misfit(own).faults) for case, own in zip(cases, rules, strict=True)]
    # A stretch goes on for as long as it is clearly worse than the whole.
    usual = (1 + 3 * sum(wrong) / len(wrong)) / 4 if wrong else 0
    excess = list(accumulate(wrong, lambda total, is_wrong: max(total + is_wrong - usual, 0), initial=0.0))
    return excess.index(max(excess))


def _changes_at_the_end(cases: list[Case], rules: list[RuleSet]) -> Iterator[tuple[RuleSet, OptionChange]]:
    """If wrong rounds gather at the end of these, the rules that most had, and what would suit them."""
    wrong = [bool(case.misfit(own).faults) for case, own in zip(cases, rules, strict=True)]
    if not LEAST_GAIN <= sum(wrong) < len(wrong):
        return
    share = sum(wrong) / len(wrong)
    excess, size = max(
        ((count - share * size) / sqrt(size * share * (1 - share) * (1 - size / len(wrong))), size)
        for size, count in enumerate(accumulate(wrong[:0:-1]), start=1)
        if count >= LEAST_GAIN or size == len(wrong) - 1
    )
    if excess < LEAST_EXCESS:
        return
    start = -min(size, ROUNDS_OF_A_STRETCH)
    stretch = [(case.layered(own), case) for case, own in zip(cases[start:], rules[start:], strict=True)]
    [(old, _count)] = Counter(own for own, _case in stretch).most_common(1)
    fit = search(Fit([case.under(()) for own, case in stretch if own == old], old), pay_table, commission)
    change = change_between(old, fit.rules)
    # Each is tried alone, or a change of commission would carry some room's pay table in with it.
    of_pay = {option: change.pop(option) for option in ("multipliers", "bet_kinds") if option in change}
    yield from ((old, part) for part in (change, of_pay) if part)


def _moment_of(
    change: OptionChange, cases: list[Case], rules: list[RuleSet], room: str, least_rooms: int
) -> datetime | None:
    """The moment beyond which these rounds play the change, unless rooms explain it better than time does."""
    section = Section(change)
    changed = [case.under((*case.layer, section)) for case in cases]
    gains = [_gain(*trial) for trial in zip(cases, changed, rules, strict=True)]
    since, gain = _best_moment(cases, gains)
    by_room = Counter[str]()
    for case, its_gain in zip(cases, gains, strict=True):
        by_room[case.setting.value(room)] += its_gain
    lead_over_rooms = gain - (+by_room).total()
    if gain < LEAST_GAIN or lead_over_rooms <= -LEAST_GAIN:
        return None
    if len(+by_room) < least_rooms and lead_over_rooms < LEAST_GAIN:
        return None
    if "multipliers" in change:
        is_dated = (
            lead_over_rooms >= LEAST_GAIN or min(len(+by_room), len(-by_room)) >= ROOMS_THAT_SHOW_A_DATE
        )
        trials = zip(cases, rules, strict=True)
        if not is_dated or favours_one_side(
            (case.under(()), case.layered(own), case.layered(own).changed(change)) for case, own in trials
        ):
            return None
    return since


def _gain(case: Case, changed: Case, rules: RuleSet) -> int:
    return bool(case.misfit(rules).faults) - bool(changed.misfit(rules).faults)


def _best_moment(cases: list[Case], gains: list[int]) -> tuple[datetime | None, int]:
    """Where to cut these rounds so that the last of them gain the most, and that gain.

    They may be in either order of time. The moment is that of the first round after the cut in time.
    """
    since, best, total = None, 0, 0
    for at in range(len(cases) - 1, 0, -1):
        total += gains[at]
        one, other = cases[at - 1].draft.played_at, cases[at].draft.played_at
        if one != other and total > best:
            since, best = max(one, other), total
    return since, best
