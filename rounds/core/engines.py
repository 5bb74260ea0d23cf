"""Every version of the engine that has judged a stored round.

A round is always explained and audited by the version that judged it. Before mending the engine in a way
that changes a result, keep the old behaviour here under its number, and raise `ENGINE_VERSION`.
"""

from collections.abc import Sequence

from rounds.core.seats import BettorRecord, HandRecord
from rules import RulesError, RuleSet, Settlement
from rules.engine import ENGINE_VERSION
from rules.engine.messages import Message
from rules.engine.named import NamedRules
from rules.engine.reading import DraftBettor, DraftHand
from rules.engine.settle import settle_round
from rules.engine.table import Bet, Seated

ENGINES = {1: settle_round}


class Terms:
    """What a round is settled on. A draft and a record both inherit this, and declare these fields."""

    __slots__ = ()

    rules: NamedRules
    # None where a partial round does not give it.
    bid: int | None
    hands: Sequence[DraftHand | HandRecord]
    # True only if a player, a bet, the bid or a hand really is missing.
    partial: bool
    hands_missing: int
    # In a shared round the hands are the banker's and the boxes, and the bettors hold the stakes.
    shared: bool
    bettors: Sequence[DraftBettor | BettorRecord]

    @property
    def seats(self) -> Sequence[DraftHand | HandRecord | DraftBettor | BettorRecord]:
        """Every hand and every bettor, in the order of their seats."""
        return [*self.hands, *self.bettors] if self.bettors else self.hands

    @property
    def bets(self) -> list[tuple[Bet, ...]] | None:
        """Each bettor's bets, as the engine takes them. None at a table where each player holds a hand."""
        return [bettor.bets for bettor in self.bettors] if self.shared else None

    @property
    def house_banks(self) -> bool:
        """Whether the banker's hand is the house's. It then has a due, but is no stake."""
        return self.shared and not any(hand.player for hand in self.hands)


def settle_under(
    rules: RuleSet, round_: Terms, engine: int = ENGINE_VERSION, hands: Sequence[Seated] | None = None
) -> Settlement:
    """Settle a round that can have happened under these rules. `hands` may stand in for its own."""
    if engine not in ENGINES:
        message = Message(
            "It was judged by version %(engine)s of the engine, which this program does not have.",
            engine=engine,
        )
        raise RulesError("unsupported", message)
    return ENGINES[engine](
        hands or round_.hands,
        rules,
        round_.bid,
        round_.bets,
        house=round_.house_banks,
        partial=round_.partial,
        hands_missing=round_.hands_missing,
    )
