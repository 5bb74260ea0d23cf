"""The two kinds of seat in a judged round: a hand with its stake, and a bettor who backs shared hands."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from rounds.core.stake import Stake
from rules import Hand, HandType
from rules.engine.caps import AMPLE_BALANCE
from rules.engine.claims import claim_fits
from rules.engine.payouts import PayoutCheck
from rules.engine.table import Bet


@dataclass(slots=True)
class HandRecord(Stake):
    """One hand and the stake on it: what the game said, then what the rules say. Amounts are hundredths."""

    seat: int
    player: str
    display_name: str
    robot: bool | None
    banker: bool
    cards: Hand
    balance: int | None
    claimed_type: str
    paid: int | None
    tax: int | None

    type: HandType
    # win, lose or push; empty for the banker, and where a missing hand leaves it open.
    outcome: str
    # The balance, where it cut a payment. Unlike the balance itself, table-mates may see it.
    limit: int | None
    # Whether the balance may have cut a payment, by an amount that a partial round does not show.
    limit_unknown: bool
    # For a box of a shared round, all the points on it.
    bet: int | None
    due: int | None
    gross_low: int | None
    gross_high: int | None
    due_low: int | None
    due_high: int | None
    original: int
    net: int
    player_id: int | None = 0
    awarded: int = 0
    check: PayoutCheck | None = field(default=None, compare=False, repr=False)
    is_stake: bool = True
    # In a bettor's view of a shared round, whether its amounts are left out. They are totals of the bettors'.
    amounts_hidden: bool = False

    def without_amounts(self) -> "HandRecord":
        unknown: dict[str, Any] = dict.fromkeys(
            ("bet", "paid", "tax", "gross_low", "gross_high", "due_low", "due_high", "check")
        )
        due = None if self.banker else 0
        return replace(self, **unknown, due=due, original=0, net=0, awarded=0, amounts_hidden=True)

    @property
    def role(self) -> str:
        return "banker" if self.banker else "player" if self.is_stake else "box"

    @property
    def own_bet(self) -> int | None:
        """The bet that the game reported. A box has none: its `bet` is our own sum."""
        return self.bet if self.is_stake else None

    @property
    def wrong_type(self) -> bool:
        return bool(self.claimed_type) and not claim_fits(self.claimed_type, self.type)

    @property
    def has_finding(self) -> bool:
        return self.wrong_type or bool(self.payout_findings)

    @property
    def public_balance(self) -> int | None:
        """A balance that settles the round as the real one did, and tells table-mates nothing new."""
        if self.limit_unknown:
            return None
        return AMPLE_BALANCE if self.limit is None else self.limit


@dataclass(slots=True)
class BettorRecord(Stake):
    """Someone who backs the boxes of a shared round. Their seat is a number after the last hand's."""

    seat: int
    player: str
    display_name: str
    robot: bool | None
    # Empty where a partial round does not give them.
    bets: tuple[Bet, ...]
    balance: int | None
    paid: int | None
    tax: int | None

    # The sum of those bets that are known.
    bet: int | None
    due: int | None
    gross_low: int | None
    gross_high: int | None
    due_low: int | None
    due_high: int | None
    original: int
    net: int
    player_id: int | None = 0
    awarded: int = 0
    check: PayoutCheck | None = field(default=None, compare=False, repr=False)

    # A bettor holds no cards. These let code about money treat bettors and hands alike.
    banker: bool = False
    is_stake: ClassVar[bool] = True  # type: ignore[misc]
    role: ClassVar[str] = "bettor"
    claimed_type: ClassVar[str] = ""
    outcome: ClassVar[str] = ""
    wrong_type: ClassVar[bool] = False

    @property
    def has_finding(self) -> bool:
        return bool(self.payout_findings)


SeatRecord = HandRecord | BettorRecord
