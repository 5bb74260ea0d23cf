"""What a settlement gives each stake, and whether what a game says it paid agrees. Amounts are hundredths."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from rules.engine.amounts import ANY_AMOUNT, Range, check_amount, exactly
from rules.engine.classify import Classification
from rules.engine.commission import after_commission, commission_for
from rules.engine.compare import Duel
from rules.engine.hand_types import HandType
from rules.engine.rule_set import RuleSet

WRONG_PAYOUT, WRONG_WINNER, WRONG_TAX = "wrong_payout", "wrong_winner", "wrong_tax"


class PayoutCheck(NamedTuple):
    """The verdict on one stake's payout. Amounts are hundredths."""

    # What the hand may have been paid, after commission or after a tax that stands.
    due: Range
    findings: tuple[str, ...]
    # How far the payout is above the nearest amount of `due`, where the rules tolerate that.
    rounding: int = 0
    # The tax, where it stands although the rules have no commission.
    unexplained_tax: int = 0
    # How much more than its due a faulty payout took from the opponents. Tax comes from none of them.
    overdrawn: int = 0


def check_payout(
    gross: Range,
    paid: int | None,
    tax: int | None,
    banker: bool,
    rules: RuleSet,
    basis: str = "net",
    due: Range = ANY_AMOUNT,
) -> PayoutCheck:
    """`gross` is the stake's result before commission. `paid` and `tax` are None where not reported.

    Commission on any `basis` but the net does not follow from `gross`, so the `due` must then be given.
    """
    if basis == "net":
        due = after_commission(gross, banker, rules)
    if tax is None:
        return check_against_due(due, paid, rules)
    check = check_against_due(gross, None if paid is None else paid + tax, rules)
    if basis == "net":
        wrong_tax = _is_wrong_tax(tax, gross, paid, banker, rules)
    elif basis == "none":
        wrong_tax = not 0 <= tax <= rules.tolerance
    elif gross.exact is not None and due.exact is not None:
        wrong_tax = tax < 0 or abs(tax - (gross.exact - due.exact)) > rules.tolerance
    else:
        # The commission is unknown, but it never takes more than the wins.
        wrong_tax = tax < 0 or (not check.findings and bool(check_against_due(due, paid, rules).findings))
    unexplained_tax = 0
    if not wrong_tax and not rules.bands:
        unexplained_tax = tax
        due = Range(*(max(bound - tax, 0) if bound and bound > 0 else bound for bound in gross))
    findings = (*check.findings, WRONG_TAX) if wrong_tax else check.findings
    rounding = 0 if findings or paid is None else paid - due.nearest(paid)
    return PayoutCheck(due, findings, rounding, unexplained_tax, check.overdrawn)


def check_against_due(due: Range, paid: int | None, rules: RuleSet) -> PayoutCheck:
    """`check_payout` for a hand that reports no tax, given its result after commission."""
    if paid is None:
        return PayoutCheck(due, ())
    gap = paid - due.nearest(paid)
    if due.exact is None and due.rules_out_sign_of(paid):
        return PayoutCheck(due, (WRONG_WINNER,), overdrawn=gap)
    if abs(gap) > rules.tolerance or paid * (due.exact or 0) < 0:
        return PayoutCheck(due, (WRONG_PAYOUT,), overdrawn=gap)
    return PayoutCheck(due, (), rounding=gap)


def _is_wrong_tax(tax: int, gross: Range, paid: int | None, banker: bool, rules: RuleSet) -> bool:
    win = gross.exact if paid is None else paid + tax
    above_the_reported_win = win is not None and tax > max(win, 0)
    above_any_true_win = gross.high is not None and tax > max(gross.high, 0) + rules.tolerance
    if tax < 0 or above_the_reported_win or above_any_true_win:
        return True
    if not rules.bands or win is None:
        return False
    return abs(tax - commission_for(win, banker, rules)) > rules.tolerance


class Outcome(StrEnum):
    WIN = "win"
    LOSE = "lose"
    PUSH = "push"


class Doubt(StrEnum):
    """Why a result is unknown."""

    STAKE = "stake"
    BID = "bid"
    # A balance may have cut it, by an amount that the log does not show.
    CAP = "cap"
    # Some hands are missing.
    HANDS = "hands"
    # It is the centre's, and another's result is unknown.
    DUELS = "duels"


@dataclass(slots=True)
class Payoff:
    """What one stake gets, with each step of the amount: `full`, `capped`, `amount`, then `due`.

    The centre's stake is the other side of all the rest.
    """

    # Whose stake it is, as far as commission goes. `basis_of` explains the second.
    banker: bool = False
    basis: str = "net"
    # Its known bets, each as (the seat of the hand that it is on, the points, the kind of bet).
    bets: Sequence[tuple[int, int | None, str]] = ()
    # What those bets won, and what they lost. Neither is below zero.
    won: int = 0
    lost: int = 0
    # Signed: bet × bid × multiplier, over all those bets.
    full: int = 0
    # After the stake's own balance cut it.
    capped: int = 0
    # After the centre's balance cut it.
    amount: int = 0
    commission: int = 0
    # The stake's balance, where that cut a payment.
    limit: int | None = None
    # Whether the balance may have cut a payment, by an amount that the log does not show.
    limit_unknown: bool = False
    # Where the log leaves the result open, these stand in for `amount` and `due`, and the commission is 0.
    bounds: Range | None = None
    due_bounds: Range | None = None
    doubt: Doubt | None = None

    @property
    def gross(self) -> Range:
        """The result before commission."""
        return self.bounds or exactly(self.amount)

    @property
    def due_range(self) -> Range:
        """The result after commission."""
        return self.due_bounds or self.bounds or exactly(self.amount - self.commission)

    @property
    def due(self) -> int | None:
        """None where the log leaves it open."""
        return None if self.bounds else self.amount - self.commission

    def check(self, paid: int | None, tax: int | None, rules: RuleSet) -> PayoutCheck:
        return check_payout(self.gross, paid, tax, self.banker, rules, self.basis, self.due_range)

    def leave_open(self, bounds: Range, doubt: Doubt) -> None:
        """Widen the result to these bounds, unless they hold only one amount. The first doubt is kept."""
        if bounds.exact is None:
            for bound in bounds:
                check_amount(bound or 0)
            self.bounds, self.doubt, self.amount = bounds, self.doubt or doubt, 0


@dataclass(slots=True)
class SeatResult(Payoff):
    """How a hand fared, with the payoff of whoever holds it. Nobody holds a box, so its amounts are 0."""

    classification: Classification = field(init=False)
    # None for the banker, and for the best hand seen where a missing one may be better.
    outcome: Outcome | None = None
    # This hand against the centre, which stands in the duel as `banker`. None for the centre itself.
    duel: Duel | None = None
    # What each point of an ordinary bet on it gains: below zero for a loss, and zero for a push.
    gain: int = 0
    # The known points that ride on this hand, whoever put them there.
    staked: int = 0

    @property
    def type(self) -> HandType:
        return self.classification.type

    @property
    def multiplier(self) -> int:
        """That of the duel's winner."""
        return abs(self.gain)

    def pays(self, kind: str, rules: RuleSet) -> int:
        """`gain` for a bet of this kind."""
        if not kind or self.duel is None or self.outcome is Outcome.PUSH:
            return self.gain
        multipliers = rules.bet_kinds[kind]
        return multipliers[self.type] if self.outcome is Outcome.WIN else -multipliers[self.duel.banker.type]


class Settlement(NamedTuple):
    hands: list[SeatResult]
    # The position of the hand that meets all the others: the banker, or the best hand.
    centre: int
    # With the dues it sums to zero, where they are all known.
    commission: int
    bid: int | None = 1
    # None at a table where each player holds a hand.
    bettors: list[Payoff] | None = None

    @property
    def seats(self) -> Sequence[Payoff]:
        """The hands, and then the bettors."""
        return [*self.hands, *self.bettors] if self.bettors else self.hands

    @property
    def banker(self) -> SeatResult:
        return self.hands[self.centre]

    @property
    def staked(self) -> list[int]:
        return [hand.staked for hand in self.hands]
