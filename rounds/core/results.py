"""What the rules add to a reported round, in the form in which a record keeps it.

Judging makes records of these results, and the audit holds stored records against them. They are plain
tuples because both do that for every seat of every round.
"""

from operator import attrgetter

from rounds.core.engines import Terms, settle_under
from rules import HandType, Outcome
from rules.engine.amounts import check_amount
from rules.engine.payouts import WRONG_TAX

# `HandRecord` and `Stake` say what each of these means.
verdict_of = attrgetter("type", "outcome", "limit", "limit_unknown")
amounts_of = attrgetter("bet", "due", "gross_low", "gross_high", "due_low", "due_high", "original")
Verdict = tuple[HandType, str, int | None, bool]
Amounts = tuple[int | None, int | None, int | None, int | None, int | None, int | None, int]

_OUTCOMES = {None: ""} | {outcome: outcome.value for outcome in Outcome}


def results_of(round_: Terms, engine: int) -> tuple[list[Verdict], list[Amounts], int]:
    """Each hand's verdict, each seat's amounts, and as much of the commission as is known.

    Only what the game reported is read from `round_`.
    """
    rules = round_.rules.rule_set
    settlement = settle_under(rules, round_, engine)
    verdicts = [
        (hand.classification.type, _OUTCOMES[hand.outcome], hand.limit, hand.limit_unknown)
        for hand in settlement.hands
    ]
    if settlement.bettors is None:
        bets = [hand.bet for hand in round_.hands]
    else:
        bets = [None if hand.banker else hand.staked for hand in settlement.hands]
        bets += [check_amount(sum(bet.bet or 0 for bet in bettor.bets)) or None for bettor in round_.bettors]

    amounts: list[Amounts] = []
    seats, commission, overdrawn = round_.seats, settlement.commission, 0
    for position, payoff in enumerate(settlement.seats):
        seat = seats[position]
        paid, tax, due = seat.paid, seat.tax, payoff.due
        gross_low = gross_high = due_low = due_high = None
        # Nearly every seat is paid exactly its due, and needs no closer look.
        if tax is not None or due is None or (paid is not None and paid != due):
            check = payoff.check(paid, tax, rules)
            due = check.due.exact
            overdrawn += check.overdrawn
            if due is None or tax is not None:
                gross_low, gross_high = payoff.gross
            if due is None and settlement.bettors is not None:
                due_low, due_high = payoff.due_range
            if payoff.bounds and tax and rules.bands and WRONG_TAX not in check.findings:
                commission = check_amount(commission + tax)
        original = (due or 0) if paid is None else paid
        amounts.append((bets[position], due, gross_low, gross_high, due_low, due_high, original))

    # A centre whose payout was not reported is taken to have paid whatever the others got too much.
    centre = settlement.centre
    if overdrawn and seats[centre].paid is None and amounts[centre][1] is not None and not round_.house_banks:
        amounts[centre] = (*amounts[centre][:-1], check_amount(amounts[centre][-1] - overdrawn))
    return verdicts, amounts, commission
