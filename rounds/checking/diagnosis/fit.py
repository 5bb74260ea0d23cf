"""A rule set held against some rounds, and the means to try changes to it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache
from random import Random
from typing import Any, Self

from rounds.checking.diagnosis.affected import topics_between
from rounds.checking.diagnosis.case import FAULT_WEIGHT, Case
from rules import RulesError, RuleSet
from rules.engine.amounts import POINT
from rules.engine.options import differences

# Options to change, as `RuleSet.changed` takes them.
OptionChange = Mapping[str, Any]

# A rule must put this many rounds right, because one round alone may be a fault.
LEAST_SUPPORT = 2
# Changes are first ranked on this many wrong and right rounds. Only the finalists are tried on every round.
SCREENED_WRONG, SCREENED_RIGHT, FINALISTS = 60, 30, 3
# Where more rounds than that are wrong, a change is dropped if it does no good in so many of them.
GLANCED_AT = 20
# Rounds are tried in random order, so a change that is this many behind does not catch up.
HOPELESS = 8


@lru_cache(maxsize=256)
def options_of(rules: RuleSet) -> Mapping[str, Any]:
    return rules.all_options


def change_between(old: RuleSet, new: RuleSet) -> dict[str, Any]:
    return differences(options_of(new), options_of(old))


class Fit:
    def __init__(
        self, cases: Sequence[Case], rules: RuleSet, permits: Callable[[RuleSet], bool] = lambda rules: True
    ) -> None:
        """No change is made that leads to rules which `permits` rejects."""
        self.cases, self.rules, self._permits = cases, rules, permits
        # The number of rounds tried so far, by which the search limits its work.
        self.effort = 0
        self._by_topic: defaultdict[str, set[int]] = defaultdict(set)
        # The rounds are shuffled, so that the first few of any kind are a fair sample of it.
        self._shuffled = Random(0).sample(cases, len(cases))
        for position, case in enumerate(self._shuffled):
            for topic in case.topics:
                self._by_topic[topic].add(position)
        self._misfits = [case.misfit(rules) for case in self._shuffled]
        self._touched: dict[frozenset[str], tuple[list[int], list[int]]] = {}

    @property
    def options(self) -> Mapping[str, Any]:
        return options_of(self.rules)

    @property
    def faults(self) -> int:
        return sum(misfit.faults for misfit in self._misfits)

    @cached_property
    def has_bettors(self) -> bool:
        return any(case.draft.bettors for case in self.cases)

    @cached_property
    def has_balances(self) -> bool:
        return any(hand.balance is not None for case in self.cases for hand in case.draft.hands)

    @cached_property
    def has_fractions(self) -> bool:
        return any((seat.paid or 0) % POINT for case in self.cases for seat in case.draft.seats)

    def fork(self) -> Self:
        other = copy(self)
        other._misfits = list(self._misfits)
        return other

    def some_cases(self, topic: str, *, wrong: int, right: int = 0) -> list[Case]:
        """Up to so many of a topic's unexplained rounds, and of its explained ones."""
        wrong_ones, right_ones = self._split(frozenset([topic]))
        return [self._shuffled[position] for position in wrong_ones[:wrong] + right_ones[:right]]

    def changed(self, change: OptionChange) -> RuleSet | None:
        """None if that changes nothing, or makes rules that cannot be or are not permitted."""
        try:
            rules = self.rules.changed(change)
        except RulesError:
            return None
        return rules if rules != self.rules and self._permits(rules) else None

    def improve(self, changes: Iterable[OptionChange]) -> bool:
        """Adopt the most promising change that explains more rounds. A tie goes to the earlier change."""
        ranked = [(self._promise(rules), rules) for rules in filter(None, map(self.changed, changes))]
        ranked.sort(key=lambda entry: -entry[0])
        for promise, rules in ranked[:FINALISTS]:
            if promise > 0 and self._is_better(rules):
                self._adopt(rules)
                return True
        return False

    def rounds_put_right(self, change: OptionChange) -> int:
        if (rules := self.changed(change)) is None:
            return 0
        return sum(not self._shuffled[position].misfit(rules).faults for position in self._tried(rules)[0])

    def allows(self, change: OptionChange, enough: int = LEAST_SUPPORT) -> RuleSet | None:
        """The changed rules, unless they spoil at least `enough` more rounds than they put right."""
        if (rules := self.changed(change)) is None:
            return None
        wrong, right = self._tried(rules)
        rounds_lost, wrong_to_come = 0, len(wrong)
        for position in sorted(wrong + right):
            old, new = self._misfits[position].faults, self._shuffled[position].misfit(rules).faults
            rounds_lost += (new > old) - (new < old)
            wrong_to_come -= bool(old)
            if rounds_lost >= min(enough + wrong_to_come, HOPELESS):
                return None
        return rules

    def adopt_if_allowed(self, change: OptionChange, enough: int = LEAST_SUPPORT) -> bool:
        if rules := self.allows(change, enough):
            self._adopt(rules)
        return rules is not None

    def spoils_nothing(self, rules: RuleSet) -> bool:
        """Whether every round that is explained now would still be."""
        return not any(self._shuffled[position].misfit(rules).faults for position in self._tried(rules)[1])

    def _tried(self, rules: RuleSet) -> tuple[list[int], list[int]]:
        return self._split(topics_between(self.rules, rules))

    def _split(self, topics: frozenset[str]) -> tuple[list[int], list[int]]:
        """The positions of the wrong and of the right rounds that have one of these topics."""
        if topics not in self._touched:
            positions = sorted(set().union(*(self._by_topic[topic] for topic in topics)))
            self._touched[topics] = (
                [position for position in positions if self._misfits[position].faults],
                [position for position in positions if not self._misfits[position].faults],
            )
        return self._touched[topics]

    def _gain(self, position: int, rules: RuleSet) -> int:
        self.effort += 1
        return self._misfits[position].cost - self._shuffled[position].misfit(rules).cost

    def _promise(self, rules: RuleSet) -> float:
        def estimate(positions: list[int], most: int) -> float:
            gains = [self._gain(position, rules) for position in positions[:most]]
            return sum(gains) * len(positions) / len(gains) if gains else 0

        wrong, right = self._tried(rules)
        if len(wrong) > SCREENED_WRONG and estimate(wrong, GLANCED_AT) <= 0:
            return 0
        gain = estimate(wrong, SCREENED_WRONG)
        return gain + estimate(right, SCREENED_RIGHT) if gain > 0 else 0

    def _is_better(self, rules: RuleSet) -> bool:
        wrong, right = self._tried(rules)
        gain = sum(self._gain(position, rules) for position in wrong)
        for position in right:
            if gain < FAULT_WEIGHT:
                break
            gain += self._gain(position, rules)
        return gain >= FAULT_WEIGHT

    def _adopt(self, rules: RuleSet) -> None:
        wrong, right = self._tried(rules)
        for position in wrong + right:
            self._misfits[position] = self._shuffled[position].misfit(rules)
        self.rules, self._touched = rules, {}
