"""Finds the few rule sets that a log's rooms choose from, and the fields that may tell its rooms apart.

A room is too short to show its rules alone. So rules that suit the worst room are fitted again on all the
rooms that prefer them, and are kept only if they then put several rounds right.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import sqrt

from rounds.checking.diagnosis.affected import SPECIAL_TOPICS, change_between
from rounds.checking.diagnosis.fit import LEAST_GAIN, LEAST_SUPPORT, Case, Fit, on_topics, spread
from rounds.checking.diagnosis.sample import LONGEST_ROOM
from rounds.checking.diagnosis.search import search
from rounds.core.schedule import Layer, Section, matching
from rules import RuleSet
from rules.engine.hand_types import PLAIN_TYPES

# No server that we know offers half as many rule sets, and each try in a row that fails takes time.
MOST_SETS, MOST_FAILURES = 20, 8
# The rooms that prefer new rules are gathered, and the rules fitted to them, so many times.
GATHERINGS = 3
# An honest pay table shows in the wins of both sides. The rarer side must have this share of them.
LEAST_SHARE_OF_A_SIDE = 0.1
# Where more than this share of the rooms are short-lived, tomorrow's may play another pay table.
SHARE_THAT_COME_AND_GO = 0.2

# Rule sets with the rounds that play them. The default comes first.
Groups = dict[RuleSet, list[Case]]
# Has the last word on rules that were fitted.
Mend = Callable[[Fit], RuleSet]
# A field is tried as the room if wrong rounds gather by its values, by so many standard deviations.
LEAST_CLUSTERING = 3
# The rounds of one type of hand are looked at apart if this share of them is wrong.
SHARE_WRONG = 0.1
# A field whose values have fewer rounds each is an id or an amount.
LEAST_ROUNDS_A_ROOM = 4
_ROBOTS = re.compile("bot|android|npc|机器", re.IGNORECASE)


class Menu:
    def __init__(self, cases: Iterable[Case], room: str, sets: Iterable[RuleSet], overrides: Layer) -> None:
        """`cases` are in order of time, and `room` is the field that tells their rooms apart."""
        self.room, self.sets, self.overrides = room, list(dict.fromkeys(sets)), overrides
        self.cases = [case.under(matching(overrides, case.setting)) for case in cases]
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
        busy = (room for room, own in self.rooms.items() if len(own) > LONGEST_ROOM)
        return [room for room in busy if room not in self.brief_rooms]

    @property
    def rooms_come_and_go(self) -> bool:
        return len(self.brief_rooms) > SHARE_THAT_COME_AND_GO * len(self.rooms)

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


def likely_rooms(menu: Menu) -> list[str]:
    """The other fields than the table by whose values the wrong rounds gather, the likeliest first."""
    cases, wrong = menu.cases, {case for case in menu.cases if case.is_wrong(menu.sets[0])}
    # Rooms that differ in their specials show that in too few rounds to stand out among all. And rules that
    # take one multiplier from each of two rooms are as often wrong in both, but for different hands.
    topics = [SPECIAL_TOPICS, *({f"type.{plain.key}"} for plain in PLAIN_TYPES)]
    parts = (on_topics(cases, some) for some in topics)
    bad_parts = [part for part in parts if len(wrong.intersection(part)) >= SHARE_WRONG * len(part)]
    clustering = {
        name: max(_clustering(some, wrong, name) for some in (cases, *bad_parts))
        for name in sorted({name for case in cases for name in case.draft.fields})
        if len({case.setting.value(name) for case in cases}) <= len(cases) / LEAST_ROUNDS_A_ROOM
    }
    likely = sorted(clustering, key=lambda name: -clustering[name])
    return [
        name for name in likely if clustering[name] > LEAST_CLUSTERING and not _says_who_played(name, cases)
    ]


def _clustering(cases: Sequence[Case], wrong: set[Case], name: str) -> float:
    """Pearson's statistic, in standard deviations above what chance gives."""
    sizes = Counter(case.setting.value(name) for case in cases)
    wrong_at = Counter(case.setting.value(name) for case in cases if case in wrong)
    if len(sizes) < 2 or not LEAST_GAIN <= wrong_at.total() < len(cases):
        return 0
    share, freedom = wrong_at.total() / len(cases), len(sizes) - 1
    squares = sum((wrong_at[value] - share * size) ** 2 / size for value, size in sizes.items())
    return (squares / (share * (1 - share)) - freedom) / sqrt(2 * freedom)


def _says_who_played(name: str, cases: Sequence[Case]) -> bool:
    """A player, the banker's seat or the presence of robots is never a rule, whatever field holds it."""
    values, traits, names_a_player = [case.setting.value(name) for case in cases], [], 0
    for value, case in zip(values, cases, strict=True):
        seats, banker = case.draft.seats, next((hand for hand in case.draft.hands if hand.banker), None)
        names_a_player += bool(value) and any(value in (seat.player, seat.display_name) for seat in seats)
        traits.append((any(seat.robot for seat in seats), banker and banker.robot, banker and banker.seat))
    # The field gives a trait away if each value goes with one state of it, and not all with the same.
    tells_a_trait = any(
        len(set(zip(values, states, strict=True))) == len(set(values)) and len(set(states) - {None}) > 1
        for states in zip(*traits, strict=True)
    )
    return tells_a_trait or names_a_player > len(cases) / 2 or bool(_ROBOTS.search(name))
