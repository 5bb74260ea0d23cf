"""Judges a round of shared hands, from a draft or again from its record."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rounds.core.draft import Draft, DraftBettor, DraftHand
from rounds.core.engines import settle_bets_with
from rounds.core.record import BettorRecord, HandRecord, RoundRecord, SeatRecord
from rules import RuleSet
from rules.engine.amounts import check_amount
from rules.engine.payouts import WRONG_TAX
from rules.engine.shared import Payoff, check_shared_payout

_Reported = DraftHand | DraftBettor | SeatRecord
_BOX = {"due": 0, "original": 0, "net": 0}


class JudgedSeats(NamedTuple):
    hands: list[HandRecord]
    bettors: tuple[BettorRecord, ...]
    commission: int


def judge_shared(round_: Draft | RoundRecord, engine: int) -> JudgedSeats:
    """Only what the game reported is read from `round_`. Bettors are seated after the last hand."""
    given_hands: Sequence[DraftHand | HandRecord] = round_.hands
    given_bettors: Sequence[DraftBettor | BettorRecord] = round_.bettors
    house = not any(hand.player for hand in given_hands)
    settlement = settle_bets_with(
        engine, given_hands, [bettor.bets for bettor in given_bettors], round_, house=house
    )
    book = _Book(round_.rules.rule_set, settlement.commission)
    bettors = tuple(
        BettorRecord(
            seat=seat,
            bets=bettor.bets,
            bet=check_amount(sum(bet.bet or 0 for bet in bettor.bets)) or None,
            **_as_given(bettor),
            **book.enter(bettor, payoff),
        )
        for seat, (bettor, payoff) in enumerate(
            zip(given_bettors, settlement.bettors, strict=True), start=len(given_hands) + 1
        )
    )
    hands = [
        HandRecord(
            seat=hand.seat,
            banker=hand.banker,
            cards=hand.cards,
            bet=None if hand.banker else staked,
            claimed_type=hand.claimed_type,
            type=result.type,
            outcome=result.outcome.value if result.outcome else "",
            limit=None,
            **_as_given(hand),
            **(book.enter(hand, settlement.banker, banker=True, house=house) if hand.banker else _BOX),
        )
        for hand, result, staked in zip(given_hands, settlement.hands, settlement.staked, strict=True)
    ]
    return JudgedSeats(hands, bettors, check_amount(book.commission))


def _as_given(seat: _Reported) -> dict[str, Any]:
    return {
        name: getattr(seat, name) for name in ("player", "display_name", "robot", "balance", "paid", "tax")
    }


class _Book:
    """Turns payoffs into the amounts that a record keeps. The banker's is entered last."""

    def __init__(self, rules: RuleSet, commission: int) -> None:
        self._rules, self._overdrawn = rules, 0
        self.commission = commission

    def enter(
        self, seat: _Reported, payoff: Payoff, *, banker: bool = False, house: bool = False
    ) -> dict[str, Any]:
        paid, tax = seat.paid, seat.tax
        check = check_shared_payout(
            payoff.gross, payoff.due_range, paid, tax, self._rules, banker=banker, house=house
        )
        due = check.due.exact
        original = (due or 0) if paid is None else paid
        if banker and not house and paid is None and due is not None:
            # As at a table, a banker with no reported payout is taken to have paid what others got too much.
            original = check_amount(original - self._overdrawn)
        self._overdrawn += check.overdrawn
        amounts = {"due": due, "original": original, "net": original}
        if due is None or tax is not None:
            amounts["gross_low"], amounts["gross_high"] = payoff.gross
        if due is None:
            amounts["due_low"], amounts["due_high"] = payoff.due_range
            if tax and self._rules.bands and WRONG_TAX not in check.findings:
                self.commission += tax
        return amounts
