"""Runs the tests of the deal on rounds that are not stored, such as those of a log that is being checked."""

from collections import Counter, defaultdict
from operator import add

from rounds.checking.fairness.counts import Dealing
from rounds.checking.fairness.trail import Trail
from rounds.checking.fairness.verdict import Assessment
from rounds.core.record import RoundRecord
from rounds.core.totals import STRENGTHS, TABLE_SUMS, count_deal
from rules import HandType, RuleSet
from rules.engine.odds import shipped_odds


class DealCounter:
    """Counts what was dealt, a round at a time. Its memory grows with the players, not with the rounds."""

    def __init__(self) -> None:
        # By rule set: the sums that a source's totals keep, and the hands by player, robot mark and type.
        self._sums: dict[RuleSet, list[int]] = defaultdict(([0] * len(TABLE_SUMS)).copy)
        self._hands: dict[RuleSet, Counter[tuple[str, bool | None, HandType]]] = defaultdict(Counter)
        self._trail = Trail()

    def add(self, record: RoundRecord) -> None:
        """Count a judged round. A hand without a player counts in every test but those of players."""
        rules = record.rules.rule_set
        count_deal(record, self._sums[rules])
        self._hands[rules].update([(hand.player, hand.robot, hand.type) for hand in record.hands])
        self._trail.add(record)

    def add_unjudged(self, ref: str) -> None:
        """Note a refused or cancelled round, so that its ref is not taken for a missing one."""
        self._trail.add_unjudged(ref)

    def extend(self, later: "DealCounter") -> None:
        """Take in a helper's count of the next rounds, of which there are at most `MOST_WAITING`."""
        for rules, sums in later._sums.items():
            self._sums[rules] = list(map(add, self._sums[rules], sums))
            self._hands[rules].update(later._hands[rules])
        self._trail.extend(later._trail)

    def assess(self, *, skipped: int = 0) -> Assessment:
        """`skipped` is how many of the log's records were not rounds of this game."""
        from rounds.checking.fairness.signs import search

        dealt = {
            rules: Dealing(
                rules, shipped_odds().get(rules), Counter(dict(zip(TABLE_SUMS, sums, strict=True)))
            )
            for rules, sums in self._sums.items()
        }
        holdings = (
            (player, bool(robot), dealt[rules], hands, hands * STRENGTHS[kind])
            for rules, held in self._hands.items()
            for (player, robot, kind), hands in held.items()
            if player
        )
        return Assessment(list(dealt.values()), holdings, search(self._trail, skipped=skipped))
