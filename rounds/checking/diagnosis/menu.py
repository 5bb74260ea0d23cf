"""Finds the few rule sets that a log's rooms choose from.

A room is too short to show its rules alone. So rules that suit the worst room are fitted again on all the
rooms that prefer them, and are kept only if they then put several rounds right.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import sqrt

from rounds.checking.diagnosis.case import Case
from rounds.checking.diagnosis.fit import Fit
from rounds.checking.diagnosis.search import Step, search
from rules import RuleSet

# A new rule set, or a change in time, must put so many more rounds right than wrong.
LEAST_GAIN = 5
# No server that we know offers half as many rule sets, and each try that fails takes time.
MOST_SETS, MOST_FAILURES = 20, 8
# A rule set is fitted on up to so many of its rounds.
ROUNDS_TO_FIT = 500
# The rooms that prefer new rules are gathered, and the rules fitted to them, so many times.
GATHERINGS = 3
# An honest pay table shows in the wins of both sides. The rarer side must have this share of them.
LEAST_SHARE_OF_A_SIDE = 0.1
# A field is tried as the room if wrong rounds gather by its values, by so many standard deviations.
LEAST_CLUSTERING = 4
# A field whose values have fewer rounds each is an id or an amount.
LEAST_ROUNDS_A_ROOM = 4
_ROBOT_WORDS = ("bot", "android", "npc", "机器")


class Menu:
    def __init__(self, cases: Iterable[Case], room: str, sets: Iterable[RuleSet], fixed: int = 0) -> None:
        """The first `fixed` of the sets are never changed or dropped."""
        self.room, self.sets, self._fixed = room, list(sets), fixed
        self.rooms: defaultdict[str, list[Case]] = defaultdict(list)
        for case in cases:
            self.rooms[case.setting.value(room)].append(case)
        self._scores: dict[tuple[str, RuleSet], tuple[int, int]] = {}

    def score(self, room: str, rules: RuleSet) -> tuple[int, int]:
        """The number of the room's rounds that these rules leave wrong, and how wrong."""
        if (room, rules) not in self._scores:
            misfits = [misfit for case in self.rooms[room] if (misfit := case.misfit(rules)).faults]
            self._scores[room, rules] = len(misfits), sum(misfit.cost for misfit in misfits)
        return self._scores[room, rules]

    def best(self, room: str) -> RuleSet:
        return min(self.sets, key=lambda rules: self.score(room, rules))

    def wrong_in(self, room: str) -> int:
        return self.score(room, self.best(room))[0]

    @property
    def wrong(self) -> int:
        return sum(map(self.wrong_in, self.rooms))

    def rooms_of(self, rules: RuleSet) -> list[str]:
        return [room for room in self.rooms if self.best(room) == rules]

    def cases_of(self, rules: RuleSet) -> list[Case]:
        return [case for room in self.rooms_of(rules) for case in self.rooms[room]]

    def grow(self, *steps: Step, mend: Callable[[Fit], RuleSet] = lambda fit: fit.rules) -> None:
        """Add the rule sets that these steps lead to. `mend` has the last word on each."""
        tried, failures = set[str](), 0
        while failures < MOST_FAILURES and len(self.sets) < MOST_SETS:
            untried = [room for room in self.rooms if room not in tried and self.wrong_in(room)]
            if not untried or self.wrong < LEAST_GAIN:
                return
            worst = max(untried, key=lambda room: self.wrong_in(room) / sqrt(len(self.rooms[room])))
            tried.add(worst)
            rules = self._proposal(worst, steps, mend)
            if rules and self._is_worth_adding(rules):
                self.sets.append(rules)
                self.refit(*steps)
            else:
                # A room for which no rules do better has only faults, and costs little to ask.
                failures += rules is not None

    def refit(self, *steps: Step) -> None:
        """Fit each set again to the rooms that it has now, and drop those that are no longer needed."""
        for rules in self.sets[self._fixed :]:
            self.replace(rules, search(Fit(spread(self.cases_of(rules)), rules), *steps).rules)
        for rules in sorted(self.sets[self._fixed :], key=lambda rules: len(self.cases_of(rules))):
            sets, wrong = self.sets, self.wrong
            self.sets = [other for other in sets if other != rules] or sets
            if self.wrong - wrong >= LEAST_GAIN:
                self.sets = sets

    def replace(self, old: RuleSet, new: RuleSet) -> None:
        self.sets = list(dict.fromkeys(new if rules == old else rules for rules in self.sets))

    def _proposal(self, worst: str, steps: Sequence[Step], mend: Callable[[Fit], RuleSet]) -> RuleSet | None:
        rules, rooms = self.best(worst), [worst]
        for _gathering in range(GATHERINGS):
            cases = spread([case for room in rooms for case in self.rooms[room]])
            rules = mend(search(Fit(cases, rules), *steps))
            if rules in self.sets:
                return None
            if rooms == (rooms := self._preferring(rules)):
                break
        return rules

    def _preferring(self, rules: RuleSet) -> list[str]:
        def helps(room: str) -> bool:
            best = self.best(room)
            wrong = (case for case in self.rooms[room] if case.misfit(best).faults)
            is_hopeful = any(not case.misfit(rules).faults for case in wrong)
            return is_hopeful and self.score(room, rules) < self.score(room, best)

        return [room for room in self.rooms if self.wrong_in(room) and helps(room)]

    def _is_worth_adding(self, rules: RuleSet) -> bool:
        rooms = self._preferring(rules)
        if sum(self.wrong_in(room) - self.score(room, rules)[0] for room in rooms) < LEAST_GAIN:
            return False
        return not favours_one_side(
            [(case, self.best(room), rules) for room in rooms for case in self.rooms[room]]
        )


def favours_one_side(trials: Iterable[tuple[Case, RuleSet, RuleSet]]) -> bool:
    """Whether new multipliers put right only the players' wins, or only the bankers'.

    Each trial is a round with its old rules and its new.
    """
    sides = Counter[bool]()
    for case, old, new in trials:
        if case.setting.has_banker and case.misfit(old).faults and not case.misfit(new).faults:
            before, after = case.settled(old), case.settled(new)
            pairs = zip(before.seats, after.seats, strict=True) if before and after else ()
            sides.update({now.full > 0 for was, now in pairs if len(now.bets) == 1 and was.full != now.full})
    return (
        sides.total() >= LEAST_GAIN and min(sides[True], sides[False]) < LEAST_SHARE_OF_A_SIDE * sides.total()
    )


def spread(cases: Sequence[Case], most: int = ROUNDS_TO_FIT) -> Sequence[Case]:
    """Up to so many of the rounds, from all through them."""
    return cases[:: -(-len(cases) // most) or 1]


def likely_rooms(cases: Sequence[Case], rules: RuleSet) -> list[str]:
    """The other fields than the table by whose values the wrong rounds gather, the likeliest first."""
    wrong = [bool(case.misfit(rules).faults) for case in cases]
    if not LEAST_GAIN <= sum(wrong) < len(cases):
        return []
    share, clustering = sum(wrong) / len(cases), {}
    for name in sorted({"has_banker", *(name for case in cases for name in case.draft.fields)}):
        values = [case.setting.value(name) for case in cases]
        sizes = Counter(values)
        if 1 < len(sizes) <= len(cases) / LEAST_ROUNDS_A_ROOM and not _says_who_played(name, cases):
            wrong_at = Counter(value for value, is_wrong in zip(values, wrong, strict=True) if is_wrong)
            chi_squared = sum((wrong_at[value] - share * size) ** 2 / size for value, size in sizes.items())
            freedom = len(sizes) - 1
            clustering[name] = (chi_squared / (share * (1 - share)) - freedom) / sqrt(2 * freedom)
    return sorted(
        (name for name in clustering if clustering[name] > LEAST_CLUSTERING),
        key=lambda name: -clustering[name],
    )


def _says_who_played(name: str, cases: Sequence[Case]) -> bool:
    """A player, the banker's seat or the presence of robots is never a rule, whatever field holds it."""
    if any(word in name.lower() for word in _ROBOT_WORDS):
        return True
    names_a_player = 0
    # For each value of the field, what its rounds have been seen to be like.
    traits: defaultdict[str, set[tuple[object, ...]]] = defaultdict(set)
    for case in cases:
        value, seats = case.setting.value(name), case.draft.seats
        names_a_player += bool(value) and any(value in (seat.player, seat.display_name) for seat in seats)
        banker = next((hand for hand in case.draft.hands if hand.banker), None)
        traits[value].add(
            (any(seat.robot for seat in seats), banker and banker.robot, banker and banker.seat)
        )
    if names_a_player > len(cases) / 2:
        return True
    by_trait = zip(*(map(set, zip(*seen, strict=True)) for seen in traits.values()), strict=True)
    # The field gives a trait away if each value goes with one state of it, and not all with the same.
    return any(
        all(len(states) == 1 for states in by_value) and len(set().union(*by_value) - {None}) > 1
        for by_value in by_trait
    )
