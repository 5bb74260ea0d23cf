"""Who owes what. All amounts are hundredths of a point."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rules.engine.amounts import POINT, check_amount
from rules.engine.classify import Classification, type_of
from rules.engine.compare import Duel, Winner, duel
from rules.engine.hand_types import HandType
from rules.engine.rule_set import CLASSIC, RuleSet
from rules.engine.table import Seat, Seated, table_faults

__all__ = ["Outcome", "Seat", "SeatResult", "Settlement", "settle", "settle_checked"]


class Outcome(StrEnum):
    WIN = "win"
    LOSE = "lose"
    PUSH = "push"


_OUTCOMES = {
    Winner.PLAYER: (Outcome.WIN, 1),
    Winner.BANKER: (Outcome.LOSE, -1),
    Winner.PUSH: (Outcome.PUSH, 0),
}


@dataclass(slots=True)
class SeatResult:
    """One hand's result, with each step of the amount: `full`, `capped`, `shared`, then `due`."""

    classification: Classification
    # None for the banker.
    outcome: Outcome | None = None
    # This hand against the centre, which stands in the duel as `banker`. None for the centre itself.
    duel: Duel | None = None
    multiplier: int = 0
    # Signed: bet × bid × multiplier. In this and the next two, the centre has the other side of the rest.
    full: int = 0
    # After the hand's own balance cut it.
    capped: int = 0
    # After the centre's balance cut it.
    shared: int = 0
    commission: int = 0
    # The hand's balance, where that cut a payment.
    limit: int | None = None

    @property
    def type(self) -> HandType:
        return self.classification.type

    @property
    def due(self) -> int:
        return self.shared - self.commission


class Settlement(NamedTuple):
    hands: list[SeatResult]
    # The position of the hand that meets all the others: the banker, or the best hand.
    centre: int
    commission: int


def settle(seats: Sequence[Seated], rules: RuleSet = CLASSIC, bid: int = 1) -> Settlement:
    """Judge and settle a round. Without bets it is only judged, and every due is zero."""
    for fault in table_faults(seats, rules, bid):
        raise fault
    return settle_checked(seats, rules, bid)


def settle_checked(seats: Sequence[Seated], rules: RuleSet, bid: int) -> Settlement:
    """`settle` for a table in which `table_faults` found nothing."""
    hands = [SeatResult(Classification(seat.cards, type_of(seat.cards, rules))) for seat in seats]
    position = _find_centre(seats, hands, rules)
    centre = hands[position]
    for seat, hand in zip(seats, hands, strict=True):
        if hand is not centre:
            hand.duel = met = duel(centre.classification, hand.classification, rules)
            hand.outcome, sign = _OUTCOMES[met.winner]
            if sign:
                hand.multiplier = rules.multipliers[met.player.type if sign > 0 else met.banker.type]
                amount = check_amount(sign * (seat.bet or 0) * bid * hand.multiplier)
                hand.full = hand.capped = hand.shared = amount
                centre.full -= amount
    centre.capped = centre.shared = centre.full
    if not rules.has_banker:
        centre.outcome = Outcome.WIN
    if rules.cap != "none":
        _apply_caps(seats, hands, position, rules)
    check_amount(centre.shared)
    return Settlement(hands, position, _take_commission(seats, hands, rules) if rules.commission_rate else 0)


def _find_centre(seats: Sequence[Seated], hands: list[SeatResult], rules: RuleSet) -> int:
    if rules.has_banker:
        return [seat.banker for seat in seats].index(True)
    best = 0
    for position in range(1, len(hands)):
        if duel(hands[best].classification, hands[position].classification, rules).winner == Winner.PLAYER:
            best = position
    return best


def _apply_caps(seats: Sequence[Seated], hands: list[SeatResult], position: int, rules: RuleSet) -> None:
    centre = hands[position]
    others = [hand for hand in hands if hand is not centre]
    for seat, hand in zip(seats, hands, strict=True):
        if hand is not centre:
            hand.limit = _limit(hand.full, seat.balance, rules)
            if hand.limit is not None:
                hand.capped = hand.shared = hand.limit if hand.full > 0 else -hand.limit
    centre.capped = -sum(hand.capped for hand in others)
    centre.limit = _limit(centre.capped, seats[position].balance, rules)
    if centre.limit is not None:
        # The side that is cut: the winners when the centre loses, the losers when it gains.
        sign = 1 if centre.capped < 0 else -1
        side = [hand for hand in others if hand.capped * sign > 0]
        other_side = sum(abs(hand.capped) for hand in others if hand.capped * sign < 0)
        shares = _share(centre.limit + other_side, [abs(hand.capped) for hand in side], rules)
        for hand, share in zip(side, shares, strict=True):
            hand.shared = sign * share
    centre.shared = -sum(hand.shared for hand in others)


def _limit(amount: int, balance: int | None, rules: RuleSet) -> int | None:
    """The balance, if it cuts this amount."""
    if balance is None or (amount > 0 and not rules.cap_wins):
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


def _take_commission(seats: Sequence[Seated], hands: list[SeatResult], rules: RuleSet) -> int:
    for seat, hand in zip(seats, hands, strict=True):
        if hand.shared > 0 and (not seat.banker or rules.commission_from == "winners"):
            hand.commission = hand.shared * rules.commission_rate // (100 * POINT * rules.unit) * rules.unit
    return check_amount(sum(hand.commission for hand in hands))
