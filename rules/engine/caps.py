"""Cuts payments down to what balances allow. All amounts are hundredths of a point."""

from collections.abc import Sequence
from operator import attrgetter

from rules.engine.amounts import LARGEST_AMOUNT
from rules.engine.payoffs import Doubt, Outcome, SeatResult
from rules.engine.ranges import other_side_of
from rules.engine.rule_set import RuleSet

# No sum of a round's amounts reaches this, so as a balance it cuts nothing.
AMPLE_BALANCE = 100 * LARGEST_AMOUNT
_BOUNDS, _WON, _LOST = map(attrgetter, ("bounds", "won", "lost"))


def cap_by_own_balance(hand: SeatResult, balance: int | None, rules: RuleSet) -> None:
    """Here and below, a balance of None is unknown."""
    if balance is not None:
        hand.limit = _limit(hand.full, balance, rules)
        if hand.limit is not None:
            hand.capped = hand.amount = hand.limit if hand.full > 0 else -hand.limit
            hand.won, hand.lost = max(hand.capped, 0), max(-hand.capped, 0)
    elif hand.outcome is not Outcome.PUSH and (hand.full < 0 or rules.cap_wins):
        hand.limit_unknown = True
        hand.leave_open(hand.gross.reaching_zero(), Doubt.CAP)


def cap_by_centre(
    centre: SeatResult, others: Sequence[SeatResult], balance: int | None, rules: RuleSet
) -> None:
    """Cut what the others win or lose."""
    if balance is not None and not any(map(_BOUNDS, others)):
        _cut_to(balance, centre, others, rules)
    elif balance is None or not _covers(max(balance, 0), others, rules):
        # Every payment that some balance could cut is left open. Narrower ranges would tell table-mates
        # about a balance that may have cut nothing.
        centre.limit_unknown = True
        for hand in others:
            if hand.outcome is Outcome.WIN or rules.cap_wins:
                hand.leave_open(hand.gross.reaching_zero(), Doubt.CAP)


def _cut_to(balance: int, centre: SeatResult, others: Sequence[SeatResult], rules: RuleSet) -> None:
    winners, losers = list(filter(_WON, others)), list(filter(_LOST, others))
    claims, takings = sum(map(_WON, winners)), sum(map(_LOST, losers))
    if rules.caps_takings and (limit := _limit(takings, balance, rules)) is not None:
        centre.limit = limit
        takings = _cut(losers, limit, rules)
    if (limit := _limit(takings - claims, balance, rules)) is not None:
        centre.limit = limit
        if claims > takings:
            _cut(winners, limit + takings, rules)
        else:
            _cut(losers, limit + claims, rules)


def _covers(balance: int, others: Sequence[SeatResult], rules: RuleSet) -> bool:
    """Whether the centre's balance cuts nothing, whatever the unknown amounts were."""
    low, high = other_side_of(hand.gross for hand in others)
    if low is None or -low > balance:
        return False
    if not rules.cap_wins:
        return True
    if rules.caps_takings:
        high = other_side_of(hand.gross for hand in others if hand.outcome is Outcome.LOSE).high
    return high is not None and high <= balance


def _cut(side: list[SeatResult], total: int, rules: RuleSet) -> int:
    """Have the winners, or the losers, share this total. Returns what their shares come to."""
    shares = _share(total, [abs(hand.amount) for hand in side], rules)
    for hand, share in zip(side, shares, strict=True):
        hand.amount = share if hand.capped > 0 else -share
    return sum(shares)


def _limit(amount: int, balance: int, rules: RuleSet) -> int | None:
    """The balance, if it cuts this amount."""
    if amount > 0 and not rules.cap_wins:
        return None
    limit = max(balance, 0)
    return limit if abs(amount) > limit else None


def _share(total: int, claims: list[int], rules: RuleSet) -> list[int]:
    shares = [0] * len(claims)
    if rules.cap == "pro_rata":
        shares = [total * claim // (sum(claims) * rules.unit) * rules.unit for claim in claims]
        if rules.remainder == "kept":
            return shares
    left = total - sum(shares)
    for position, claim in enumerate(claims):
        extra = min(left, claim - shares[position])
        shares[position] += extra
        left -= extra
    return shares
