"""Runs the tests of the deal on rounds that are not stored, such as those of a log that is being checked."""

from collections import Counter, defaultdict
from itertools import chain

from rounds.checking.fairness.counts import Dealing
from rounds.checking.fairness.trail import Trail
from rounds.checking.fairness.verdict import Assessment
from rounds.core.record import RoundRecord
from rounds.core.totals import CARD_SUMS, STRENGTHS, TYPE_SUMS, heaviest_box_lost
from rules import HandType, RuleSet
from rules.engine.odds import shipped_odds


class DealCounter:
    """Counts what was dealt, a round at a time. Its memory grows with the players, not with the rounds."""

    def __init__(self) -> None:
        # By rule set: the sums that a source's totals keep, and the hands by player, robot mark and type.
        self._sums: dict[RuleSet, Counter[str]] = defaultdict(Counter)
        self._hands: dict[RuleSet, Counter[tuple[str, bool | None, HandType]]] = defaultdict(Counter)
        self._trail = Trail()

    def add(self, record: RoundRecord) -> None:
        """Count a judged round. A hand without a player counts in every test but those of players."""
        rules, hands = record.rules.rule_set, record.hands
        sums = self._sums[rules]
        sums.update(["rounds", *map(CARD_SUMS.__getitem__, chain(*[hand.cards for hand in hands]))])
        self._hands[rules].update([(hand.player, hand.robot, hand.type) for hand in hands])
        if (lost := heaviest_box_lost(record)) is not None:
            sums.update(heavy_duels=1, heavy_losses=lost)
        self._trail.add(record)

    def add_unjudged(self, ref: str) -> None:
        """Note a refused or cancelled round, so that its ref is not taken for a missing one."""
        self._trail.add_unjudged(ref)

    def extend(self, later: "DealCounter") -> None:
        """Take in a helper's count of the next rounds, of which there are at most `MOST_WAITING`."""
        for rules in later._sums:
            self._sums[rules].update(later._sums[rules])
            self._hands[rules].update(later._hands[rules])
        self._trail.extend(later._trail)

    def assess(self, *, skipped: int = 0) -> Assessment:
        """`skipped` is how many of the log's records were not rounds of this game."""
        from rounds.checking.fairness.signs import search

        dealt = {}
        for rules, held in self._hands.items():
            dealt[rules] = Dealing(rules, shipped_odds().get(rules), sums := self._sums[rules].copy())
            for (_player, _robot, kind), hands in held.items():
                sums[TYPE_SUMS[kind]] += hands
        holdings = (
            (player, bool(robot), dealt[rules], hands, hands * STRENGTHS[kind])
            for rules, held in self._hands.items()
            for (player, robot, kind), hands in held.items()
            if player
        )
        return Assessment(list(dealt.values()), holdings, search(self._trail, skipped=skipped))
