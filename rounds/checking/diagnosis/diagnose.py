"""The way into a diagnosis: from a log's rounds to the simplest rules that explain them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from rounds.checking.diagnosis.fit import Fit
from rounds.checking.diagnosis.observations import Observation
from rounds.checking.diagnosis.sample import Sample
from rounds.checking.diagnosis.search import explain_tax, search
from rounds.checking.diagnosis.simplify import simplest
from rounds.checking.diagnosis.undecided import describe_undecided, undecided_options
from rounds.core.draft import Draft, Refused
from rounds.core.staging import Staging
from rules import RuleSet
from rules.engine.cards import FIRST_JOKER
from rules.engine.differences import describe_differences
from rules.engine.messages import Message
from rules.engine.options import MOST_BET_KINDS, differences

# With a full deck, so many hands without a jack, queen or king happen about once in 10^12 times.
HANDS_THAT_SHOW_THE_DECK = 20
FIRST_FACE = 40


class FittedRules(NamedTuple):
    fit: Fit
    # The name of the nearest preset.
    preset: str
    undecided_options: list[str]


@dataclass(frozen=True)
class Diagnosis:
    rule_set: RuleSet
    # The name of the nearest preset.
    preset: str
    # The rounds that could be read. `unchecked` of them claim no type and no payout, and so say nothing.
    rounds: int
    unchecked: int
    refused: int
    # The refs of the rounds that these rules would flag, in the order they came.
    unexplained: list[str]
    undecided_options: list[str]

    @property
    def options(self) -> dict[str, Any]:
        """The rule set in its shortest spelling: the nearest preset, and what differs from it."""
        base = RuleSet.preset(self.preset)
        return {"base": self.preset, **differences(self.rule_set.all_options, base.all_options)}

    @property
    def differences(self) -> list[Message]:
        """How the rule set differs from the nearest preset."""
        return describe_differences(self.rule_set, RuleSet.preset(self.preset))

    @property
    def undecided(self) -> list[Message]:
        """What the rounds cannot decide."""
        return describe_undecided(self.undecided_options)


class RuleFinder:
    """Give it every round, and then call `fit`. It keeps only a sample of them."""

    def __init__(self) -> None:
        # Rounds with and without a banker are sampled apart, because no rule set explains both kinds.
        self._samples = {True: Sample(), False: Sample()}
        self._hands = self._with_jokers = self._highest_card = 0
        self._kinds: dict[str, None] = {}

    @property
    def rounds_with_claims(self) -> int:
        return sum(sample.seen for sample in self._samples.values())

    def add(self, case: Observation) -> None:
        highest = max([max(hand.cards) for hand in case.hands])
        self._hands += len(case.hands)
        self._with_jokers += highest >= FIRST_JOKER
        self._highest_card = max(self._highest_card, highest)
        for bettor in case.bettors or ():
            self._kinds.update((bet.kind, None) for bet in bettor.bets if bet.kind)
        if case.has_claims:
            self._samples[case.has_banker].add(case.shortened())

    def fit(
        self,
        mend: Callable[[Observation], Observation] = lambda case: case,
        report: Callable[[float], object] = lambda share: None,
    ) -> FittedRules:
        """`mend` applies whatever was learnt of the log's codes after its rounds were added.

        `report` is told roughly how much of the work is done, from 0 to 1.
        """
        has_banker = self._samples[True].seen >= self._samples[False].seen
        no_faces = self._highest_card < FIRST_FACE
        short_deck = no_faces and self._hands >= HANDS_THAT_SHOW_THE_DECK
        # In a deck with jokers, nearly one hand in five has one. A stray joker is a card that was misread.
        has_jokers = self._with_jokers > self._hands / 100
        start: dict[str, object] = {
            "base": "classic" if has_banker else "showdown",
            "deck": "no_faces" if short_deck else "full",
            "jokers": "wild" if has_jokers else "none",
            "bet_kinds": {kind: {} for kind in islice(self._kinds, MOST_BET_KINDS)},
        }
        rules = RuleSet.from_options(start)
        cases = [mend(case) for case in self._samples[has_banker].cases()]
        fit = Fit([case for case in cases if case.fits_deck(rules)], rules)
        report(0.1)
        search(fit)
        report(0.5)
        preset, fit = simplest(fit)
        report(0.8)
        explain_tax(fit)
        return FittedRules(fit, preset, undecided_options(fit) + ["deck"] * (no_faces and not short_deck))


def diagnose(drafts: Iterable[Draft | Refused]) -> Diagnosis:
    """The simplest rule set that explains these rounds' claims. The rules they were read under play no part.

    `drafts` is read once. The rules are fitted to a sample, then every round is checked against them.
    """
    finder, rounds, refused = RuleFinder(), 0, 0
    with Staging[Observation]() as staged:
        for draft in drafts:
            if isinstance(draft, Refused):
                refused += 1
                continue
            rounds += 1
            finder.add(case := Observation.of(draft))
            if case.has_claims:
                staged.append(case)
        fit, preset, undecided = finder.fit()
        rules = fit.rules
        unexplained = [
            case.ref
            for case in staged
            if case.has_banker != rules.has_banker or not case.fits_deck(rules) or case.misfit(rules).faults
        ]
    return Diagnosis(
        rules, preset, rounds, rounds - finder.rounds_with_claims, refused, unexplained, undecided
    )
