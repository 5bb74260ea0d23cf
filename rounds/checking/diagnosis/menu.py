"""Finds the few rule sets that a log's rooms choose from.

A room is too short to show its rules alone. So rules that suit the worst room are fitted again on all the
rooms that prefer them, and are kept only if they then put several rounds right.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import sqrt

from rounds.checking.diagnosis.case import Case, Layer
from rounds.checking.diagnosis.fit import LEAST_SUPPORT, Fit, change_between, spread
from rounds.checking.diagnosis.sample import LONGEST_ROOM
from rounds.checking.diagnosis.search import search
from rounds.core.schedule import Section
from rules import RuleSet

# A new rule set, or a change in time, must put so many more rounds right than wrong.
LEAST_GAIN = 5
# No server that we know offers half as many rule sets, and each try in a row that fails takes time.
MOST_SETS, MOST_FAILURES = 20, 8
# The rooms that prefer new rules are gathered, and the rules fitted to them, so many times.
GATHERINGS = 3
# An honest pay table shows in the wins of both sides. The rarer side must have this share of them.
LEAST_SHARE_OF_A_SIDE = 0.1

# Rule sets with the rounds that play them. The default comes first.
Groups = dict[RuleSet, list[Case]]
# Has the last word on rules that were fitted.
Mend = Callable[[Fit], RuleSet]


class Menu:
    def __init__(self, cases: Iterable[Case], room: str, sets: Iterable[RuleSet], overrides: Layer) -> None:
        """`cases` are in order of time, and `room` is the field that tells their rooms apart."""
        self.room, self.sets, self.overrides = room, list(dict.fromkeys(sets)), overrides
        self.cases = [
            case.under(tuple(each for each in overrides if each.matches(case.setting))) for case in cases
        ]
        self.rooms: defaultdict[str, list[Case]] = defaultdict(list)
        for case in self.cases:
            self.rooms[case.setting.value(room)].append(case)
        self._scores: dict[tuple[str, RuleSet], tuple[int, int]] = {}

    def score(self, room: str, rules: RuleSet) -> tuple[int, int]:
        """The number of the room's rounds that these rules leave wrong, and how wrong."""
        if (room, rules) not in self._scores:
            costs = [cost for case in self.rooms[room] if (cost := case.misfit(rules).cost)]
            self._scores[room, rules] = len(costs), sum(costs)
        return self._scores[room, rules]

    def best(self, room: str) -> RuleSet:
        return min(self.sets, key=lambda rules: self.score(room, rules))

    def wrong_in(self, room: str) -> int:
        return self.score(room, self.best(room))[0]

    @property
    def wrong(self) -> int:
        return sum(map(self.wrong_in, self.rooms))

    @cached_property
    def brief_rooms(self) -> set[str]:
        """Those that are open for less than half of the log."""
        place = {case: place for place, case in enumerate(self.cases)}
        return {room for room, own in self.rooms.items() if place[own[-1]] - place[own[0]] < len(place) // 2}

    @property
    def lasting_rooms(self) -> list[str]:
        """Those that are no private rooms, and so will still be there tomorrow."""
        return [
            room
            for room, own in self.rooms.items()
            if len(own) > LONGEST_ROOM and room not in self.brief_rooms
        ]

    @property
    def groups(self) -> Groups:
        groups: Groups = {rules: [] for rules in self.sets}
        for room, cases in self.rooms.items():
            groups[self.best(room)] += cases
        return groups

    def grow(self, options: Sequence[str], fixed: int = 0, mend: Mend = lambda fit: fit.rules) -> None:
        """Add rule sets that differ in these options. The first `fixed` sets are never changed or dropped."""

        def fitted(cases: Sequence[Case], rules: RuleSet, support: int = LEAST_SUPPORT) -> RuleSet:
            fit = search(Fit(spread(cases), rules, support=support), options)
            return rules if fit.rules == rules else mend(fit)

        tried, failures = set[str](), 0
        while failures < MOST_FAILURES and len(self.sets) < MOST_SETS and self.wrong >= LEAST_GAIN:
            untried = [room for room in self.rooms if room not in tried and self.wrong_in(room)]
            if not untried:
                return
            worst = max(untried, key=lambda room: self.wrong_in(room) / sqrt(len(self.rooms[room])))
            tried.add(worst)
            rules = fitted(self.rooms[worst], self.best(worst), support=1)
            # A room for which no rules do better has only faults, and costs little to ask.
            if rules in self.sets:
                continue
            for _gathering in range(GATHERINGS):
                cases = [case for room in self._preferring(rules) for case in self.rooms[room]]
                if rules == (rules := fitted(cases, rules)):
                    break
            if not self._is_worth_adding(rules):
                failures += 1
                continue
            self.sets, failures = [*self.sets, rules], 0
            groups = list(self.groups.items())[fixed:]
            self.sets = list(dict.fromkeys([*self.sets[:fixed], *(fitted(own, old) for old, own in groups)]))
            self.prune(fixed)

    def prune(self, fixed: int = 0) -> None:
        """Drop the sets that are no longer needed, the least played first."""
        groups = self.groups
        for rules in sorted(self.sets[fixed:], key=lambda rules: len(groups[rules])):
            sets, wrong = self.sets, self.wrong
            self.sets = [other for other in sets if other != rules] or sets
            if self.wrong - wrong >= LEAST_GAIN:
                self.sets = sets

    def _preferring(self, rules: RuleSet) -> list[str]:
        def prefers(room: str, best: RuleSet) -> bool:
            # Most rooms need not be judged in full, because the rules put none of their wrong rounds right.
            is_hopeful = any(case.is_wrong(best) and not case.is_wrong(rules) for case in self.rooms[room])
            return is_hopeful and self.score(room, rules) < self.score(room, best)

        return [room for room in self.rooms if self.wrong_in(room) and prefers(room, self.best(room))]

    def _is_worth_adding(self, rules: RuleSet) -> bool:
        rooms = {room: self.best(room) for room in self._preferring(rules)}
        gain = sum(self.wrong_in(room) - self.score(room, rules)[0] for room in rooms)
        trials = ((case, old, rules) for room, old in rooms.items() for case in self.rooms[room])
        return gain >= LEAST_GAIN and not favours_one_side(trials)


def pooled(groups: Groups) -> Fit:
    """The first set held against every round. Where another set differs, its rounds have that as a layer."""
    first, together = next(iter(groups)), []
    for rules, cases in groups.items():
        entry = Section(change_between(first, rules))
        together += cases if rules == first else [case.under((entry, *case.layer)) for case in cases]
    return Fit(together, first)


def favours_one_side(trials: Iterable[tuple[Case, RuleSet, RuleSet]]) -> bool:
    """Whether new multipliers put right only the players' wins, or only the bankers'.

    Each trial is a round with its old rules and its new.
    """
    sides = Counter[bool]()
    for case, old, new in trials:
        if case.setting.has_banker and case.is_wrong(old) and not case.is_wrong(new):
            before, after = case.settled(old), case.settled(new)
            pairs = zip(before.seats, after.seats, strict=True) if before and after else ()
            sides.update({now.full > 0 for was, now in pairs if len(now.bets) == 1 and was.full != now.full})
    rarer = min(sides[True], sides[False])
    return sides.total() >= LEAST_GAIN and rarer < LEAST_SHARE_OF_A_SIDE * sides.total()
