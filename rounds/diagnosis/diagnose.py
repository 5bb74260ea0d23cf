from collections.abc import Iterable
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

from rounds.core.draft import Draft, Refused
from rounds.diagnosis.fit import Fit
from rounds.diagnosis.observations import Observation, read_observations, write_observation
from rounds.diagnosis.sample import Sample
from rounds.diagnosis.search import explain_tax, search
from rounds.diagnosis.simplify import simplest
from rounds.diagnosis.undecided import describe_undecided, undecided_options
from rules import RuleSet
from rules.engine.differences import describe_differences
from rules.engine.messages import Message
from rules.engine.options import differences

# With a full deck, so many hands without a jack, queen or king happen about once in 10^12 times.
HANDS_THAT_SHOW_THE_DECK = 20
FIRST_FACE = 40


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


def diagnose(drafts: Iterable[Draft | Refused]) -> Diagnosis:
    """The simplest rule set that explains these rounds' claims. The rules they were read under play no part.

    `drafts` is read once. The rules are fitted to a sample, then every round is checked against them.
    """
    # Rounds with and without a banker are sampled apart, because no rule set explains both kinds.
    samples = {True: Sample(), False: Sample()}
    rounds = refused = hands = highest_card = 0
    with TemporaryFile() as spool:
        for draft in drafts:
            if isinstance(draft, Refused):
                refused += 1
                continue
            case = Observation.of(draft)
            rounds += 1
            hands += len(case.hands)
            highest_card = max(highest_card, *(max(hand.cards) for hand in case.hands))
            if case.has_claims:
                samples[case.has_banker].add(case)
                write_observation(spool, case)

        has_banker = samples[True].seen >= samples[False].seen
        short_deck = highest_card < FIRST_FACE and hands >= HANDS_THAT_SHOW_THE_DECK
        start = {
            "base": "classic" if has_banker else "showdown",
            "deck": "no_faces" if short_deck else "full",
        }
        fit = Fit(samples[has_banker].cases(), RuleSet.from_options(start))
        search(fit)
        preset, fit = simplest(fit)
        explain_tax(fit)
        rules, undecided = fit.rules, undecided_options(fit)
        if highest_card < FIRST_FACE and not short_deck:
            undecided.append("deck")
        unexplained = [
            case.ref
            for case in read_observations(spool)
            if case.has_banker != has_banker or case.misfit(rules).faults
        ]
    unchecked = rounds - samples[True].seen - samples[False].seen
    return Diagnosis(rules, preset, rounds, unchecked, refused, unexplained, undecided)
