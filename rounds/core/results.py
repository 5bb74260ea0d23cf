"""Turns a settlement into the amounts that a record keeps. Judging and auditing share it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rules import RuleSet, Settlement
from rules.engine.amounts import check_amount
from rules.engine.payouts import WRONG_TAX, check_payout
from rules.engine.ranges import ANY_AMOUNT, Range


class Reported(Protocol):
    banker: bool
    paid: int | None
    tax: int | None


class Results(NamedTuple):
    """Each list has an item for each hand. `Stake` says what they mean."""

    dues: list[int | None]
    grosses: list[Range]
    originals: list[int]
    commission: int


def results_of(hands: Sequence[Reported], settlement: Settlement, rules: RuleSet) -> Results:
    dues: list[int | None] = []
    grosses, originals = [], []
    commission, overdrawn = settlement.commission, 0
    for hand, result in zip(hands, settlement.hands, strict=True):
        paid, gross = hand.paid, ANY_AMOUNT
        due: int | None = result.due
        # Nearly every hand is paid exactly its due, and needs no closer look.
        if hand.tax is not None or result.bounds or (paid is not None and paid != due):
            check = check_payout(result.gross, paid, hand.tax, hand.banker, rules)
            due = check.due.exact
            overdrawn += check.overdrawn
            if due is None or hand.tax is not None:
                gross = result.gross
            if result.bounds and hand.tax and rules.bands and WRONG_TAX not in check.findings:
                commission += hand.tax
        dues.append(due)
        grosses.append(gross)
        originals.append((due or 0) if paid is None else paid)
    # A centre whose payout was not reported is taken to have paid whatever the others got too much.
    centre = settlement.centre
    if overdrawn and hands[centre].paid is None and dues[centre] is not None:
        originals[centre] = check_amount(originals[centre] - overdrawn)
    return Results(dues, grosses, originals, check_amount(commission))
