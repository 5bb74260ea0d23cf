"""Runs the tests of the deal on rounds that are not stored, such as those of a log that is being checked."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain

from rounds.checking.fairness.evidence import Dealing, Holding
from rounds.checking.fairness.trail import Trail
from rounds.checking.fairness.verdict import Assessment, assess
from rounds.core.record import RoundRecord
from rounds.core.totals import CARD_SUMS, STRENGTHS, TYPE_SUMS, heaviest_box_lost
from rules import HandType, RuleSet
from rules.engine.odds import Odds, count_odds, shipped_odds


def counted_odds(rules: RuleSet) -> Odds:
    return shipped_odds().get(rules) or count_odds(rules)


class _Counts:
    """What was dealt under one rule set."""

    def __init__(self) -> None:
        self.sums, self.cards = Counter[str](), Counter[int]()
        # By player, robot mark and hand type.
        self.hands = Counter[tuple[str, bool | None, HandType]]()

    def dealing(self, rules: RuleSet, odds: Odds) -> Dealing:
        sums = self.sums + Counter({CARD_SUMS[card]: count for card, count in self.cards.items()})
        for (_player, _robot, kind), count in self.hands.items():
            sums[TYPE_SUMS[kind]] += count
        return Dealing.from_sums(rules, odds, sums)


class DealCounter:
    """Counts what was dealt, a round at a time. Its memory grows with the players, not with the rounds."""

    def __init__(self) -> None:
        self._counts: dict[RuleSet, _Counts] = defaultdict(_Counts)
        self._trail = Trail()

    def add(self, record: RoundRecord) -> None:
        """Count a judged round. A hand without a player counts in every test but those of players."""
        rules, hands = record.rules.rule_set, record.hands
        counts = self._counts[rules]
        counts.cards.update(chain.from_iterable([hand.cards for hand in hands]))
        counts.hands.update([(hand.player, hand.robot, hand.type) for hand in hands])
        counts.sums["rounds"] += 1
        if rules.has_banker:
            counts.sums["duels"] += len(hands) - 1
            counts.sums["banker_wins"] += [hand.outcome for hand in hands].count("lose")
        if (lost := heaviest_box_lost(record)) is not None:
            counts.sums.update(heavy_duels=1, heavy_losses=lost)
        self._trail.add(record)

    def add_unjudged(self, ref: str) -> None:
        """Note a refused or cancelled round, so that its ref is not taken for a missing one."""
        self._trail.add_unjudged(ref)

    def extend(self, later: "DealCounter") -> None:
        """Take in a helper's count of the next rounds, of which there are at most `MOST_WAITING`."""
        for rules, theirs in later._counts.items():
            ours = self._counts[rules]
            ours.sums.update(theirs.sums)
            ours.cards.update(theirs.cards)
            ours.hands.update(theirs.hands)
        self._trail.extend(later._trail)

    def assess(self, odds_of: Callable[[RuleSet], Odds] = counted_odds, *, skipped: int = 0) -> Assessment:
        """`skipped` is how many of the log's records were not rounds of this game."""
        from rounds.checking.fairness.signs import search

        dealt = {rules: counts.dealing(rules, odds_of(rules)) for rules, counts in self._counts.items()}
        holdings = (
            Holding(player, bool(robot), dealt[rules], hands, hands * STRENGTHS[kind])
            for rules, counts in self._counts.items()
            for (player, robot, kind), hands in counts.hands.items()
            if player
        )
        return assess(list(dealt.values()), holdings, search(self._trail, skipped=skipped))
