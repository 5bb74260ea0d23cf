"""Rounds as evidence: how far a rule set is from explaining them, and the means to try changes to it."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import islice
from operator import itemgetter, sub
from random import Random
from typing import Any, NamedTuple

from rounds.checking.diagnosis import affected
from rounds.core.draft import Draft
from rounds.core.engines import settle_under
from rounds.core.schedule import Layer, Setting, layered
from rules import RulesError, RuleSet, Settlement
from rules.engine.claims import claim_fits
from rules.engine.payouts import Payoff

# A round's fault counts as this many wrong details.
FAULT_WEIGHT = 20
# A wrong type and a wrong winner count as this many. So they are learnt first, while amounts are still wrong.
TYPE_WEIGHT, WINNER_WEIGHT = 12, 5

# Options to change, as `RuleSet.changed` takes them.
OptionChange = Mapping[str, Any]

# A rule must put this many rounds right, because one round alone may be a fault.
LEAST_SUPPORT = 2
# A new rule set, or a change in time, must put so many more rounds right than wrong.
LEAST_GAIN = 5
# Changes are first ranked on this many wrong and right rounds. Only the finalists are tried on every round.
SCREENED_WRONG, SCREENED_RIGHT, FINALISTS = 60, 20, 3
# Where more rounds than that are wrong, a change is dropped if it does no good in so many of them.
GLANCED_AT = 20
# Rounds are tried in random order, so a change that is this many behind does not catch up.
HOPELESS = 8
# What every round shows, such as a pay table, is fitted on up to so many.
ROUNDS_TO_FIT = 400


class Misfit(NamedTuple):
    # From 0 to 2: one if any type is wrong, and one if any payout is.
    faults: int
    # The faults with the wrong types, amounts and winners. It shows progress while a round is still wrong.
    cost: int


_REFUSED = Misfit(2, 10 * FAULT_WEIGHT)


class Case:
    """Its `layer` holds the sections that apply to this round, on top of whatever rules are tried on it."""

    __slots__ = ("_aspects", "_misfits", "draft", "layer", "setting", "topics")

    def __init__(self, draft: Draft, layer: Layer = ()) -> None:
        self.draft, self.layer, self.setting = draft, layer, Setting.of(draft)
        self.topics = frozenset(affected.topics_of(draft))
        self._aspects = itemgetter(*self.topics)
        self._misfits: dict[object, Misfit] = {}

    def under(self, layer: Layer) -> "Case":
        """The same round with another layer. The two share all that was worked out."""
        other = Case.__new__(Case)
        other.draft, other.layer, other.setting = self.draft, layer, self.setting
        other.topics, other._aspects, other._misfits = self.topics, self._aspects, self._misfits
        return other

    def is_wrong(self, rules: RuleSet) -> bool:
        return self.misfit(rules).faults > 0

    def layered(self, rules: RuleSet) -> RuleSet:
        return layered(rules, self.layer) if self.layer else rules

    def settled(self, rules: RuleSet) -> Settlement | None:
        """None where these rules would refuse the round."""
        try:
            rules = self.layered(rules)
            return settle_under(rules, self.draft) if rules.has_banker == self.setting.has_banker else None
        except (RulesError, KeyError):  # The second is for a kind of bet that they lack.
            return None

    def misfit(self, rules: RuleSet) -> Misfit:
        try:
            key = self._aspects(affected.aspects_of(self.layered(rules)))
        except RulesError:
            return _REFUSED
        if (misfit := self._misfits.get(key)) is None:
            misfit = self._misfits[key] = self._measure(rules)
        return misfit

    def _measure(self, rules: RuleSet) -> Misfit:
        if (settlement := self.settled(rules)) is None:
            return _REFUSED
        rules, types, amounts, winners = self.layered(rules), 0, 0, 0
        for hand, result in zip(self.draft.hands, settlement.hands, strict=True):
            types += bool(hand.claimed_type) and not claim_fits(hand.claimed_type, result.type)
        for seat, payoff in zip(self.draft.seats, settlement.seats, strict=True):
            if _is_mispaid(seat.paid, seat.tax, payoff, rules):
                amounts += 1
                # Only one bet shows who won, and not a payout of zero, to which a cap can cut any amount.
                if (paid := seat.paid) and len(payoff.bets) == 1:
                    bounds = payoff.bounds
                    winners += bounds.rules_out_sign_of(paid) if bounds else paid * payoff.full <= 0
        faults = bool(types) + bool(amounts)
        return Misfit(faults, FAULT_WEIGHT * faults + TYPE_WEIGHT * types + WINNER_WEIGHT * winners + amounts)


def _is_mispaid(paid: int | None, tax: int | None, payoff: Payoff, rules: RuleSet) -> bool:
    # The search asks this very often, so the commonest cases skip the full check.
    if not payoff.bounds:
        if paid == payoff.due and tax in (None, payoff.commission):
            return False
        if tax is None and not rules.tolerance:
            return paid is not None
    return bool(payoff.check(paid, tax, rules).findings)


class Fit:
    """Adopting a change replaces what it holds and alters none of it, so a shallow copy is a fork."""

    def __init__(
        self,
        cases: Sequence[Case],
        rules: RuleSet,
        permits: Callable[[RuleSet], bool] = lambda rules: True,
        support: int = LEAST_SUPPORT,
    ) -> None:
        """A change must be one that it `permits`, and help `support` more rounds than it harms."""
        # The rounds are shuffled, so that the first few of any kind are a fair sample of it.
        self.cases = Random(0).sample(cases, len(cases)) if len(cases) > 1 else list(cases)
        self._permits, self.support = permits, support
        # The number of rounds tried so far, by which the search limits its work.
        self.effort = 0
        self._touched: dict[frozenset[str], list[Case]] = {}
        self._adopt(rules)

    @property
    def options(self) -> Mapping[str, Any]:
        return affected.options_of(self.rules)

    def about(self, option: str) -> list[Case]:
        """The rounds that an option bears on."""
        return self._of(affected.topics_of_option(option))

    def wrong_about(self, option: str) -> list[Case]:
        return on_topics(self.wrong, affected.topics_of_option(option))

    def changed(self, change: OptionChange) -> RuleSet | None:
        """None if that changes nothing, or makes rules that cannot be."""
        try:
            rules = self.rules.changed(change)
        except RulesError:
            return None
        return rules if rules != self.rules else None

    def improve(self, changes: Iterable[OptionChange]) -> bool:
        """Adopt the most promising change that explains more rounds. A tie goes to the earlier change."""
        promise = {rules: self._promise(rules) for rules in filter(None, map(self.changed, changes))}
        hopeful = [rules for rules in sorted(promise, key=lambda each: -promise[each]) if promise[rules] > 0]
        if better := next(filter(self._is_better, islice(filter(self._permits, hopeful), FINALISTS)), None):
            self._adopt(better)
        return better is not None

    def adopt_if_allowed(self, change: OptionChange, enough: int = LEAST_SUPPORT) -> bool:
        """Make the change, unless it spoils at least `enough` more rounds than it puts right."""
        if (rules := self.changed(change)) and sub(*self._toll(rules)) < enough:
            self._adopt(rules)
        return self.rules is rules

    def leaves_open(self, changes: Iterable[OptionChange]) -> bool:
        """Whether the rounds cannot rule them all out. Where some speak for one, it takes more against."""
        tolls = map(self._toll, filter(None, map(self.changed, changes)))
        return any(worse - better < min(LEAST_SUPPORT * (1 + better), HOPELESS) for worse, better in tolls)

    def spoils_nothing(self, rules: RuleSet) -> bool:
        """Whether every round that is explained now would still be."""
        touched = self._of(affected.topics_between(self.rules, rules))
        return not any(case.is_wrong(rules) for case in touched if case not in self.wrong)

    def _of(self, topics: frozenset[str]) -> list[Case]:
        if topics not in self._touched:
            self._touched[topics] = on_topics(self.cases, topics)
        return self._touched[topics]

    def _toll(self, rules: RuleSet) -> tuple[int, int]:
        """The rounds that these rules make worse, and better, counted until they are hopeless."""
        worse = better = 0
        for case in self._of(affected.topics_between(self.rules, rules)):
            gap = case.misfit(rules).faults - case.misfit(self.rules).faults
            worse, better = worse + (gap > 0), better + (gap < 0)
            if worse - better >= HOPELESS:
                break
        return worse, better

    def _gains(self, cases: Sequence[Case], rules: RuleSet) -> list[int]:
        self.effort += len(cases)
        return [case.misfit(self.rules).cost - case.misfit(rules).cost for case in cases]

    def _promise(self, rules: RuleSet) -> float:
        """An estimate of the cost that these rules save."""
        topics = affected.topics_between(self.rules, rules)
        wrong = on_topics(self.wrong, topics)
        if len(wrong) > SCREENED_WRONG and sum(self._gains(wrong[:GLANCED_AT], rules)) <= 0:
            return 0
        gains = self._gains(wrong[:SCREENED_WRONG], rules)
        if sum(gains) <= 0 or sum(gain > 0 for gain in gains) < self.support:
            return 0
        touched = self._of(topics)
        right = list(islice((case for case in touched if case not in self.wrong), SCREENED_RIGHT))
        loss = sum(self._gains(right, rules)) / max(len(right), 1)
        return sum(gains) / len(gains) * len(wrong) + loss * (len(touched) - len(wrong))

    def _is_better(self, rules: RuleSet) -> bool:
        # Among few rounds, a change may have to be made before it puts any of them wholly right.
        least = min(FAULT_WEIGHT, len(self.cases))
        tried = self._of(affected.topics_between(self.rules, rules))
        gains = self._gains([case for case in tried if case in self.wrong], rules)
        saved, helped = sum(gains), sum((gain > 0) - (gain < 0) for gain in gains)
        for case in tried:
            if saved < least or helped < self.support:
                break
            if case not in self.wrong and (cost := case.misfit(rules).cost):
                saved, helped = saved - cost, helped - 1
        return saved >= least and helped >= self.support

    def _adopt(self, rules: RuleSet) -> None:
        self.rules, self.wrong = rules, dict.fromkeys(case for case in self.cases if case.is_wrong(rules))


def on_topics(cases: Iterable[Case], topics: Set[str]) -> list[Case]:
    return [case for case in cases if not topics.isdisjoint(case.topics)]


def spread(cases: Sequence[Case], most: int = ROUNDS_TO_FIT) -> Sequence[Case]:
    """Up to so many of the rounds, from all through them."""
    return cases[:: -(-len(cases) // most) or 1]


def stretches(costs: Iterable[Sequence[int]], cost_of_a_cut: float) -> list[tuple[int, int]]:
    """Cut a row of steps into stretches that each keep to one choice, at the least cost (Viterbi's method).

    Each step gives the cost of every choice. Returns each stretch's start, as late as will do, and choice.
    """
    # For each choice, the cheapest cutting so far that ends in it.
    best: list[tuple[float, list[tuple[int, int]]]] = []
    for position, step in enumerate(costs):
        best = best or [(0, [(0, choice)]) for choice in range(len(step))]
        least, cheapest = min(best)
        for choice, (cost, cuts) in enumerate(best):
            if cost >= least + cost_of_a_cut:
                cost, cuts = least + cost_of_a_cut, [*cheapest, (position, choice)]
            best[choice] = cost + step[choice], cuts
    return min(best)[1] if best else []
