"""Settles a round whose log leaves something out. What cannot be known becomes a range."""

from collections.abc import Sequence

from rules.engine.amounts import check_amount
from rules.engine.ranges import ANY_AMOUNT, ANY_GAIN, ANY_LOSS, Range, exactly, other_side_of
from rules.engine.rule_set import RuleSet
from rules.engine.settle import (
    Doubt,
    Outcome,
    SeatResult,
    Settlement,
    cap_by_centre,
    cap_by_own_balance,
    meet_centre,
    take_commission,
)
from rules.engine.table import Seated


def settle_partly(
    seats: Sequence[Seated], rules: RuleSet, bid: int | None, hands_missing: int = 0
) -> Settlement:
    """`settle_checked` where a bet, a balance or a bid of None is unknown, and hands may be missing.

    A result that is unknown has `bounds` and a `doubt`. Whatever the missing facts were, the true result
    before commission lies within those bounds.
    """
    hands, position = meet_centre(seats, rules, bid or 0)
    centre = hands[position]
    others = [(seat, hand) for seat, hand in zip(seats, hands, strict=True) if hand is not centre]
    winner_may_be_missing = bool(hands_missing) and not rules.has_banker
    for seat, hand in others:
        if hand.outcome == Outcome.PUSH:
            continue
        if seat.bet is None or bid is None:
            sign = ANY_GAIN if hand.outcome == Outcome.WIN else ANY_LOSS
            _leave_open(hand, sign, Doubt.STAKE if seat.bet is None else Doubt.BID)
        elif winner_may_be_missing:
            _leave_open(hand, _loss_to_a_hand_from(centre, seat.bet, rules), Doubt.HANDS)
        elif rules.cap != "none":
            _cap_by_own_balance(hand, seat.balance, rules)

    if rules.cap != "none":
        _cap_by_centre(hands, centre, seats[position].balance, hands_missing, rules)
    result = ANY_AMOUNT if hands_missing else other_side_of(hand.gross for _seat, hand in others)
    if result.exact is None:
        _leave_open(centre, result, Doubt.HANDS if hands_missing else Doubt.DUELS)
    else:
        centre.takings = -sum(min(hand.capped, 0) for _seat, hand in others)
        centre.claims = sum(max(hand.capped, 0) for _seat, hand in others)
        centre.capped = centre.takings - centre.claims
        centre.shared = check_amount(result.exact)
    if winner_may_be_missing:
        centre.outcome = None
    return Settlement(hands, position, take_commission(seats, hands, rules))


def _leave_open(hand: SeatResult, bounds: Range, doubt: Doubt) -> None:
    """Widen a result to these bounds, unless they hold only one amount. A hand keeps its first doubt."""
    if bounds.exact is None:
        for bound in bounds:
            check_amount(bound or 0)
        hand.bounds, hand.doubt, hand.shared = bounds, hand.doubt or doubt, 0


def _loss_to_a_hand_from(best_seen: SeatResult, bet: int, rules: RuleSet) -> Range:
    """What a bet loses to the best hand of the table, which is at least as good as the best one seen."""
    possible = rules.ladder[rules.strengths[best_seen.type] :]
    multipliers = [rules.multipliers[hand_type] for hand_type in possible]
    loss = Range(-bet * max(multipliers), -bet * min(multipliers))
    return loss if rules.cap == "none" else loss.reaching_zero()


def _cap_by_own_balance(hand: SeatResult, balance: int | None, rules: RuleSet) -> None:
    if balance is not None:
        cap_by_own_balance(hand, balance, rules)
    elif hand.full < 0 or rules.cap_wins:
        hand.limit_unknown = True
        _leave_open(hand, exactly(hand.full).reaching_zero(), Doubt.CAP)


def _cap_by_centre(
    hands: list[SeatResult], centre: SeatResult, balance: int | None, hands_missing: int, rules: RuleSet
) -> None:
    others = [hand for hand in hands if hand is not centre]
    if balance is not None and not hands_missing:
        if all(hand.bounds is None for hand in others):
            cap_by_centre(centre, others, balance, rules)
            return
        if _covers(max(balance, 0), others, rules):
            return
    # Every payment that some balance could cut is left open. Narrower ranges would tell table-mates
    # about a balance that may have cut nothing.
    centre.limit_unknown = True
    for hand in others:
        if hand.outcome == Outcome.WIN or rules.cap_wins:
            _leave_open(hand, hand.gross.reaching_zero(), Doubt.CAP)


def _covers(balance: int, others: list[SeatResult], rules: RuleSet) -> bool:
    """Whether the centre's balance cuts nothing, whatever the unknown amounts were."""
    low, high = other_side_of(hand.gross for hand in others)
    if low is None or -low > balance:
        return False
    if not rules.cap_wins:
        return True
    if rules.caps_takings:
        high = other_side_of(hand.gross for hand in others if hand.outcome == Outcome.LOSE).high
    return high is not None and high <= balance
