"""Holds what a game says it paid, and what it says it took as tax, against what the rules give."""

from typing import NamedTuple

from rules.engine.commission import after_commission, commission_for
from rules.engine.ranges import ANY_AMOUNT, Range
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
