"""A rule set held against a sample, and the means to try changes to it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from random import Random
from typing import Any, NamedTuple, Self

from rounds.checking.diagnosis.affected import topics_between, topics_of
from rounds.checking.diagnosis.observations import Misfit, Observation
from rules import RulesError, RuleSet
from rules.engine.amounts import POINT

# Options to change; `ties`, `multipliers` and `bet_kinds` merge key by key.
OptionChange = Mapping[str, Any]

# A rule must put this many rounds right, because one round alone may be a fault.
LEAST_SUPPORT = 2
# A round's fault counts as this many wrong details.
FAULT_WEIGHT = 20
# Changes are first ranked on this many wrong and right rounds. Only the finalists are tried on every round.
SCREENED_WRONG, SCREENED_RIGHT, FINALISTS = 150, 50, 4
_TABLES = ("ties", "multipliers", "bet_kinds")


class Trial(NamedTuple):
    """Changed rules, and the positions of the rounds they can touch: those now wrong, and those now right."""

    rules: RuleSet
    options: dict[str, Any]
    wrong: list[int]
    right: list[int]


class Fit:
    def __init__(self, cases: list[Observation], rules: RuleSet) -> None:
        self.cases = cases
        self.rules = rules
        self.options = rules.all_options
        self.has_bettors = any(case.bettors is not None for case in cases)
        self.has_fractions = any(
            (seat.paid or 0) % POINT for case in cases for seat in (*case.hands, *(case.bettors or ()))
        )
        self.misfits = [case.misfit(rules) for case in cases]
        # The number of settlements made so far, by which the search limits its work.
        self.effort = 0
        self._random = Random(0)
        self._by_topic: defaultdict[str, set[int]] = defaultdict(set)
        for position, case in enumerate(cases):
            for topic in topics_of(case):
                self._by_topic[topic].add(position)
        self._touched: dict[frozenset[str], tuple[list[int], list[int]]] = {}

    @property
    def faults(self) -> int:
        return sum(misfit.faults for misfit in self.misfits)

    def fork(self) -> Self:
        other = copy(self)
        other.misfits, other._touched = list(self.misfits), {}
        return other

    def some_cases(self, topic: str, *, wrong: int, right: int = 0) -> list[Observation]:
        """Up to so many of a topic's unexplained rounds, and of its explained ones."""
        wrong_ones, right_ones = self._split(frozenset([topic]))
        return [self.cases[position] for position in wrong_ones[:wrong] + right_ones[:right]]

    def changed(self, change: OptionChange) -> RuleSet | None:
        """None if the change makes rules that cannot be."""
        tables = {key: self.options[key] | change[key] for key in _TABLES if key in change}
        try:
            return RuleSet({**self.options, **change, **tables})
        except RulesError:
            return None

    def improve(self, changes: Iterable[OptionChange]) -> bool:
        """Adopt the most promising change that explains more rounds. A tie goes to the earlier change."""
        ranked = [(self._promise(trial), trial) for change in changes if (trial := self._trial(change))]
        ranked.sort(key=lambda entry: -entry[0])
        for promise, trial in ranked[:FINALISTS]:
            if promise > 0 and (misfits := self._better(trial)):
                self._adopt(trial, misfits)
                return True
        return False

    def rounds_put_right(self, change: OptionChange) -> int:
        trial = self._trial(change)
        return sum(not self._misfit(position, trial).faults for position in trial.wrong) if trial else 0

    def allows(self, change: OptionChange) -> bool:
        """Whether too few rounds speak against this change to rule it out."""
        trial = self._trial(change)
        return trial is not None and self._no_worse(trial, LEAST_SUPPORT) is not None

    def spoils_nothing(self, change: OptionChange) -> bool:
        """Whether every round that is explained now would still be."""
        trial = self._trial(change)
        return trial is not None and not any(self._misfit(position, trial).faults for position in trial.right)

    def adopt_if_allowed(self, change: OptionChange, enough: int = LEAST_SUPPORT) -> bool:
        """Adopt the change unless it spoils at least `enough` more rounds than it puts right."""
        trial = self._trial(change)
        if trial is None or (misfits := self._no_worse(trial, enough)) is None:
            return False
        self._adopt(trial, misfits)
        return True

    def _trial(self, change: OptionChange) -> Trial | None:
        rules = self.changed(change)
        if rules is None or rules == self.rules:
            return None
        options = rules.all_options
        return Trial(rules, options, *self._split(topics_between(self.options, options)))

    def _split(self, topics: frozenset[str]) -> tuple[list[int], list[int]]:
        """The wrong and the right rounds of these topics, shuffled so that the first few are a sample."""
        if topics not in self._touched:
            positions = sorted(set().union(*(self._by_topic[topic] for topic in topics)))
            self._random.shuffle(positions)
            self._touched[topics] = (
                [position for position in positions if self.misfits[position].faults],
                [position for position in positions if not self.misfits[position].faults],
            )
        return self._touched[topics]

    def _misfit(self, position: int, trial: Trial) -> Misfit:
        self.effort += 1
        return self.cases[position].misfit(trial.rules)

    def _gain(self, position: int, new: Misfit) -> int:
        old = self.misfits[position]
        return FAULT_WEIGHT * (old.faults - new.faults) + old.details - new.details

    def _promise(self, trial: Trial) -> float:
        def estimate(positions: list[int], most: int) -> float:
            gains = [self._gain(position, self._misfit(position, trial)) for position in positions[:most]]
            return sum(gains) * len(positions) / len(gains) if gains else 0

        gain = estimate(trial.wrong, SCREENED_WRONG)
        return gain + estimate(trial.right, SCREENED_RIGHT) if gain > 0 else 0

    def _better(self, trial: Trial) -> dict[int, Misfit] | None:
        misfits = {position: self._misfit(position, trial) for position in trial.wrong}
        gain = sum(self._gain(position, misfit) for position, misfit in misfits.items())
        for position in trial.right:
            if gain < FAULT_WEIGHT:
                break
            misfits[position] = self._misfit(position, trial)
            gain += self._gain(position, misfits[position])
        return misfits if gain >= FAULT_WEIGHT else None

    def _no_worse(self, trial: Trial, enough: int) -> dict[int, Misfit] | None:
        misfits, rounds_lost = {}, 0
        for done, position in enumerate(trial.wrong + trial.right, start=1):
            misfits[position] = self._misfit(position, trial)
            old, new = self.misfits[position].faults, misfits[position].faults
            rounds_lost += (new > old) - (new < old)
            # Stop early if the change would lose even by putting right every wrong round still to come.
            if rounds_lost - max(len(trial.wrong) - done, 0) >= enough:
                return None
        return misfits

    def _adopt(self, trial: Trial, misfits: dict[int, Misfit]) -> None:
        self.rules, self.options, self._touched = trial.rules, trial.options, {}
        for position, misfit in misfits.items():
            self.misfits[position] = misfit
