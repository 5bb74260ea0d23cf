from dataclasses import dataclass

from rules import Hand, HandType
from rules.engine.claims import claim_fits


@dataclass(slots=True)
class HandRecord:
    """One hand: what the game said, then what the rules say. Amounts are hundredths."""

    seat: int
    player: str
    display_name: str
    robot: bool | None
    banker: bool
    cards: Hand
    bet: int | None
    balance: int | None
    claimed_type: str
    paid: int | None

    type: HandType
    # win, lose or push; empty for the banker.
    outcome: str
    due: int
    # The balance, where it cut a payment. Unlike the balance itself, table-mates may see it.
    limit: int | None
    # Its entry in the original settlement: `paid`, or what follows where that was not reported.
    original: int
    # The original and every correction since.
    net: int
    player_id: int = 0

    @property
    def name(self) -> str:
        """What table-mates call this player."""
        return self.display_name or self.player

    @property
    def stake(self) -> int:
        """A bet that a game logs for the banker is kept, but nothing rides on it."""
        return 0 if self.banker else self.bet or 0

    @property
    def wrong_type(self) -> bool:
        return bool(self.claimed_type) and not claim_fits(self.claimed_type, self.type)

    @property
    def wrong_payout(self) -> bool:
        return self.paid is not None and self.paid != self.due
