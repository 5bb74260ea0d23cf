"""The money side of a seat: who sat there, what they were paid, and what they were due."""

from rules import RuleSet
from rules.engine.payouts import WRONG_PAYOUT, PayoutCheck, check_against_due, check_payout
from rules.engine.ranges import Range, exactly


class Stake:
    """What payouts are checked on and corrections are posted to. It knows nothing of cards.

    A record class inherits this and declares these fields. Amounts are hundredths.
    """

    __slots__ = ()

    seat: int
    # Empty, with a `player_id` of None, where a partial round does not name the player.
    player: str
    player_id: int | None
    display_name: str
    banker: bool
    bet: int | None
    paid: int | None
    tax: int | None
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
    # The part of `net` that an auditor gave beyond what the rules call for. It is never stored.
    awarded: int
    # Worked out from the fields above. None in the usual round, where `paid` simply has to equal `due`.
    check: PayoutCheck | None
    # False for a box and for the house's hand. Nobody holds those, so no settlement has an entry for them.
    is_stake: bool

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
        if (
            self.paid is not None
            and not self.check.findings
            and (self.due is not None or amount == self.paid)
        ):
            return self.paid
        return self.check.due.nearest(amount)

    def checked(self, rules: RuleSet, basis: str) -> PayoutCheck:
        if self.tax is None and self.due is not None:
            return check_against_due(exactly(self.due), self.paid, rules)
        gross = Range(self.gross_low, self.gross_high)
        due = Range(self.due_low, self.due_high) if self.due is None else exactly(self.due)
        return check_payout(gross, self.paid, self.tax, self.banker, rules, basis, due)
