"""The two kinds of seat in a judged round: a hand with its stake, and a bettor who backs shared hands."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from rules import Hand, HandType, RuleSet
from rules.engine.amounts import Range, exactly
from rules.engine.claims import claim_fits
from rules.engine.payouts import WRONG_PAYOUT, PayoutCheck, check_against_due, check_payout
from rules.engine.settle import AMPLE_BALANCE
from rules.engine.table import Bet

RANGE_FIELDS = ("gross_low", "gross_high", "due_low", "due_high")


@dataclass(slots=True)
class Stake:
    """The money side of a seat, on which payouts are checked and to which corrections are posted.

    It has what the game said, and then what the rules say. Amounts are hundredths.
    """

    seat: int
    # Empty, with a `player_id` of None, where a partial round does not name the player.
    player: str
    display_name: str
    robot: bool | None
    banker: bool
    balance: int | None
    paid: int | None
    tax: int | None

    # For a box, all the points on it. For a bettor, the sum of those bets that are known.
    bet: int | None
    # None where the log allows only a range.
    due: int | None
    # The result before commission, as a range. It is kept only beside a tax or an unknown due.
    gross_low: int | None
    gross_high: int | None
    # In a shared round, the range of an unknown due. Only at a table does it follow from the gross.
    due_low: int | None
    due_high: int | None
    # Its entry in the original settlement: `paid`, or else what follows from the rules, or else 0.
    original: int
    # The original and every correction since.
    net: int
    player_id: int | None

    # The rest are never stored. This is the part of `net` that an auditor gave beyond what is due.
    awarded: int = field(default=0, kw_only=True)
    # None in the usual round, where `paid` simply has to equal `due`.
    check: PayoutCheck | None = field(default=None, compare=False, repr=False, kw_only=True)
    # False for a box and for the house's hand. Nobody holds those, so no settlement has an entry for them.
    is_stake: bool = field(default=True, kw_only=True)

    @property
    def box(self) -> bool:
        return not self.is_stake and not self.banker

    @property
    def house(self) -> bool:
        return not self.is_stake and self.banker

    @property
    def name(self) -> str:
        """What table-mates call this player."""
        return self.display_name or self.player

    @property
    def stake(self) -> int:
        """The amount at risk. A bet that a game logs for the banker is kept, but nothing rides on it."""
        return 0 if self.banker else self.bet or 0

    @property
    def due_range(self) -> Range:
        return self.check.due if self.check else Range(self.due, self.due)

    @property
    def payout_findings(self) -> tuple[str, ...]:
        if self.check:
            return self.check.findings
        return () if self.paid is None or self.paid == self.due else (WRONG_PAYOUT,)

    @property
    def wrong_type(self) -> bool:
        return False

    @property
    def has_finding(self) -> bool:
        return self.wrong_type or bool(self.payout_findings)

    @property
    def wrong_payout(self) -> bool:
        """Whether the amount paid is wrong, for whichever of the findings about payouts."""
        return bool(self.payout_findings) and self.rightful(self.original) != self.original

    @property
    def result_unknown(self) -> bool:
        """Whether neither the game nor the rules say what it won or lost. `net` is then only corrections."""
        return self.paid is None and self.due is None

    @property
    def shortfall(self) -> int:
        """What is owed to it as things stand. Below zero, that is what it holds too much."""
        mended = self.net - self.awarded
        return self.rightful(mended) - mended

    def rightful(self, amount: int) -> int:
        """The result nearest to `amount` that would need no correction."""
        if self.check is None:
            return self.due or 0
        if self.result_unknown:
            return amount
        # A payout that the rules tolerate takes the place of the due, so that rounding is never owed.
        is_tolerated = not self.check.findings and (self.due is not None or amount == self.paid)
        if self.paid is not None and is_tolerated:
            return self.paid
        return self.check.due.nearest(amount)

    def checked(self, rules: RuleSet, basis: str) -> PayoutCheck:
        if self.tax is None and self.due is not None:
            return check_against_due(exactly(self.due), self.paid, rules)
        gross = Range(self.gross_low, self.gross_high)
        due = Range(self.due_low, self.due_high) if self.due is None else exactly(self.due)
        return check_payout(gross, self.paid, self.tax, self.banker, rules, basis, due)


@dataclass(slots=True)
class HandRecord(Stake):
    cards: Hand
    claimed_type: str
    type: HandType
    # win, lose or push; empty for the banker, and where a missing hand leaves it open.
    outcome: str
    # The balance, where it cut a payment. Unlike the balance itself, table-mates may see it.
    limit: int | None
    # Whether the balance may have cut a payment, by an amount that a partial round does not show.
    limit_unknown: bool
    # In a bettor's view of a shared round, whether its amounts are left out. They are totals of the bettors'.
    amounts_hidden: bool = field(default=False, kw_only=True)

    def without_amounts(self) -> "HandRecord":
        unknown: dict[str, Any] = dict.fromkeys(("bet", "paid", "tax", "check", *RANGE_FIELDS))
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
    def public_balance(self) -> int | None:
        """A balance that settles the round as the real one did, and tells table-mates nothing new."""
        if self.limit_unknown:
            return None
        return AMPLE_BALANCE if self.limit is None else self.limit


@dataclass(slots=True)
class BettorRecord(Stake):
    """Someone who backs the boxes of a shared round. Their seat is a number after the last hand's."""

    # Empty where a partial round does not give them.
    bets: tuple[Bet, ...]

    # A bettor holds no cards. These let code about money treat bettors and hands alike.
    role: ClassVar[str] = "bettor"
    claimed_type: ClassVar[str] = ""
    outcome: ClassVar[str] = ""


SeatRecord = HandRecord | BettorRecord
