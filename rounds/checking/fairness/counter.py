"""Runs the tests of the deal on rounds that are not stored, such as those of a log that is being checked."""

from collections import Counter, defaultdict
from collections.abc import Callable

from rounds.checking.fairness.evidence import Dealing, Holding
from rounds.checking.fairness.verdict import Assessment, assess
from rounds.core.record import RoundRecord
from rounds.core.totals import CARD_SUMS, STRENGTHS, TYPE_SUMS, heaviest_box_lost
from rules import RuleSet
from rules.engine.odds import Odds, count_odds, shipped_odds


def counted_odds(rules: RuleSet) -> Odds:
    return shipped_odds().get(rules) or count_odds(rules)


class DealCounter:
    """Counts what was dealt, a round at a time. Its memory grows with the players, not with the rounds."""

    def __init__(self) -> None:
        self._sums: dict[RuleSet, Counter[str]] = defaultdict(Counter)
        # The number of hands and their total strength, by player, robot mark and rules.
        self._hands: Counter[tuple[str, bool, RuleSet]] = Counter()
        self._strength: Counter[tuple[str, bool, RuleSet]] = Counter()

    def add(self, record: RoundRecord) -> None:
        """Count a judged round. A hand without a player counts in every test but those of players."""
        rules = record.rules.rule_set
        sums = self._sums[rules]
        sums["rounds"] += 1
        sums.update(TYPE_SUMS[hand.type] for hand in record.hands)
        sums.update(CARD_SUMS[card] for hand in record.hands for card in hand.cards)
        if rules.has_banker:
            sums["duels"] += len(record.hands) - 1
            sums["banker_wins"] += sum(hand.outcome == "lose" for hand in record.hands)
        if (lost := heaviest_box_lost(record)) is not None:
            sums.update(heavy_duels=1, heavy_losses=lost)
        for hand in record.hands:
            if hand.player:
                holder = hand.player, bool(hand.robot), rules
                self._hands[holder] += 1
                self._strength[holder] += STRENGTHS[hand.type]

    def assess(self, odds_of: Callable[[RuleSet], Odds] = counted_odds) -> Assessment:
        dealt = {rules: Dealing.from_sums(rules, odds_of(rules), sums) for rules, sums in self._sums.items()}
        holdings = [
            Holding(player, robot, dealt[rules], hands, self._strength[player, robot, rules])
            for (player, robot, rules), hands in self._hands.items()
        ]
        return assess(list(dealt.values()), holdings)
