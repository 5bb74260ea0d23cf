"""Settles a round of shared hands, in which each bet is a duel of its box with the banker.

No cap applies, because these games refuse a bet that could not be covered. Amounts are hundredths.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rules.engine.amounts import check_amount
from rules.engine.bettors import Bet, bet_faults, no_banker_fault
from rules.engine.commission import after_commission, commission_for
from rules.engine.errors import RulesError
from rules.engine.payouts import WRONG_TAX, PayoutCheck, check_against_due, check_payout
from rules.engine.ranges import Range, exactly, sum_of
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.settle import Outcome, SeatResult, meet_centre
from rules.engine.table import Seated, table_faults


class Payoff(NamedTuple):
    """What a bettor, or the banker, gets from all their bets together."""

    # The known bets that they won, and those that they lost, each summed. Neither is below zero.
    won: int
    lost: int
    # Before and after commission. Each holds one amount, unless a partial round leaves bets unknown.
    gross: Range
    due_range: Range

    @property
    def due(self) -> int | None:
        return self.due_range.exact

    @property
    def commission(self) -> int:
        """Zero where the due is unknown."""
        gross, due = self.gross.exact, self.due_range.exact
        return 0 if gross is None or due is None else gross - due


class SharedSettlement(NamedTuple):
    # Each hand's type, and each box's duel and outcome. The amounts are in the fields below.
    hands: list[SeatResult]
    # The banker's position in `hands`.
    centre: int
    # The known points on each hand.
    staked: list[int]
    bettors: list[Payoff]
    banker: Payoff
    # With the dues it sums to zero, where they are all known.
    commission: int


def settle_shared(
    hands: Sequence[Seated], bettors: Sequence[Sequence[Bet]], rules: RuleSet = CLASSIC, *, house: bool = True
) -> SharedSettlement:
    """Judge the hands and settle each bettor's bets. Unless the `house` banks, a player does."""
    for error in table_faults(hands, rules, 1):
        raise error
    if not rules.has_banker:
        fault = no_banker_fault()
        raise RulesError(fault.code, fault.cause, fault.attr)
    bankers = [hand.banker for hand in hands]
    for bettor, bets in enumerate(bettors):
        for position, bet in enumerate(bets):
            for fault in bet_faults(bet, bankers, rules):
                raise RulesError(fault.code, fault.cause, fault._replace(bettor=bettor, bet=position).attr)
    return settle_shared_checked(hands, bettors, rules, house=house)


def settle_shared_checked(
    hands: Sequence[Seated],
    bettors: Iterable[Sequence[Bet]],
    rules: RuleSet,
    *,
    house: bool,
    partial: bool = False,
    hands_missing: int = 0,
) -> SharedSettlement:
    """`settle_shared` for a round in which reading found no fault.

    A bettor without bets may have backed any box. In a `partial` round whole bettors may be missing too.
    """
    results, centre = meet_centre(hands, rules, 1)
    any_box = {box.outcome for box in results} | ({Outcome.WIN, Outcome.LOSE} if hands_missing else set())
    staked, payoffs = [0] * len(hands), []
    bankers_amounts: list[int] = []
    all_unknown = set(any_box) if partial else set()
    for bets in bettors:
        amounts, unknown = [], set() if bets else any_box
        for bet in bets:
            box = results[bet.seat - 1]
            if bet.bet is None:
                unknown.add(box.outcome)
            else:
                staked[bet.seat - 1] += bet.bet
                amounts.append(check_amount(bet.bet * bet_multiplier(box, bet.kind, rules)))
        payoffs.append(_payoff(amounts, Outcome.WIN in unknown, Outcome.LOSE in unknown, rules))
        bankers_amounts += [-amount for amount in amounts]
        all_unknown |= unknown
    banker = _payoff(
        bankers_amounts,
        Outcome.LOSE in all_unknown,
        Outcome.WIN in all_unknown,
        rules,
        pays_commission=not house and rules.commission_from == "winners",
    )
    check_amount(max(staked))
    commission = banker.commission + sum(payoff.commission for payoff in payoffs)
    return SharedSettlement(results, centre, staked, payoffs, banker, check_amount(commission))


def bet_multiplier(box: SeatResult, kind: str, rules: RuleSet) -> int:
    """What each point of this kind of bet gains on this box: below zero for a loss, and zero for a push."""
    multipliers = rules.bet_kinds[kind] if kind else rules.multipliers
    if box.duel is None or box.outcome == Outcome.PUSH:
        return 0
    return multipliers[box.type] if box.outcome == Outcome.WIN else -multipliers[box.duel.banker.type]


def _payoff(
    amounts: list[int], wins_more: bool, loses_more: bool, rules: RuleSet, *, pays_commission: bool = True
) -> Payoff:
    """`wins_more` and `loses_more` say whether unknown bets may add to the wins, and to the losses."""
    wins = [amount for amount in amounts if amount > 0]
    won = check_amount(sum(wins))
    lost = check_amount(won - sum(amounts))
    gains, losses = Range(won, None if wins_more else won), Range(None if loses_more else -lost, -lost)
    due = gross = sum_of(gains, losses)
    if pays_commission and rules.bands:
        if rules.commission_on == "each":
            kept = won - sum(commission_for(win, False, rules) for win in wins)
            due = sum_of(Range(kept, None if wins_more else kept), losses)
        elif rules.commission_on == "wins":
            due = sum_of(_less_commission(gains, rules), losses)
        else:
            due = _less_commission(gross, rules)
    return Payoff(won, lost, gross, due)


def _less_commission(gross: Range, rules: RuleSet) -> Range:
    if (amount := gross.exact) is None:
        return after_commission(gross, False, rules)
    return exactly(amount - commission_for(amount, False, rules))


def check_shared_payout(
    gross: Range,
    due: Range,
    paid: int | None,
    tax: int | None,
    rules: RuleSet,
    *,
    banker: bool = False,
    house: bool = False,
) -> PayoutCheck:
    """`check_payout` for a bettor or for the banker of shared hands. `gross` and `due` are the `Payoff`'s.

    Commission on winning bets does not follow from the net result, and even a net loser may pay it. So the
    tax is held against the commission that the bets themselves give.
    """
    if not rules.bands or (rules.commission_on == "net" and not house):
        return check_payout(gross, paid, tax, banker, rules)
    if tax is None:
        return check_against_due(due, paid, rules)
    check = check_against_due(gross, None if paid is None else paid + tax, rules)
    if house or (banker and rules.commission_from == "players"):
        wrong_tax = tax > rules.tolerance
    elif gross.exact is not None and due.exact is not None:
        wrong_tax = abs(tax - (gross.exact - due.exact)) > rules.tolerance
    else:
        # The commission is unknown, but it never takes more than the wins.
        wrong_tax = not check.findings and bool(check_against_due(due, paid, rules).findings)
    findings = (*check.findings, WRONG_TAX) if wrong_tax or tax < 0 else check.findings
    rounding = 0 if findings or paid is None else paid - due.nearest(paid)
    return PayoutCheck(due, findings, rounding, overdrawn=check.overdrawn)
