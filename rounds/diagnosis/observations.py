"""A round as evidence: its cards and claims, and how far a rule set is from explaining them."""

import marshal
from collections.abc import Iterator
from typing import IO, NamedTuple, Self

from rounds.core.draft import Draft
from rules import Hand, RulesError, RuleSet, SeatResult
from rules.engine.claims import claim_fits
from rules.engine.partial import settle_partly
from rules.engine.payouts import check_payout
from rules.engine.settle import Settlement, settle_checked


class ObservedHand(NamedTuple):
    cards: Hand
    banker: bool
    bet: int | None
    balance: int | None
    claimed_type: str
    paid: int | None
    tax: int | None = None


class Misfit(NamedTuple):
    # From 0 to 2: one if any type is wrong, and one if any payout is.
    faults: int
    # The number of wrong types, amounts and winners. It shows progress while a round is still wrong.
    details: int


class Observation(NamedTuple):
    ref: str
    bid: int | None
    hands: list[ObservedHand]
    partial: bool = False
    hands_missing: int = 0

    @classmethod
    def of(cls, draft: Draft) -> Self:
        hands = [
            ObservedHand(
                hand.cards, hand.banker, hand.bet, hand.balance, hand.claimed_type, hand.paid, hand.tax
            )
            for hand in draft.hands
        ]
        return cls(draft.ref, draft.bid, hands, draft.partial, draft.hands_missing)

    @property
    def has_banker(self) -> bool:
        return any(hand.banker for hand in self.hands)

    @property
    def has_claims(self) -> bool:
        return any(hand.claimed_type or hand.paid is not None for hand in self.hands)

    def settled(self, rules: RuleSet) -> Settlement | None:
        """None where these rules would refuse the round, as for an amount past the limit."""
        try:
            if self.partial:
                return settle_partly(self.hands, rules, self.bid, self.hands_missing)
            return settle_checked(self.hands, rules, self.bid or 1)
        except RulesError:
            return None

    def misfit(self, rules: RuleSet) -> Misfit:
        settlement = self.settled(rules)
        if settlement is None:
            return Misfit(2, 3 * len(self.hands))
        types = amounts = winners = 0
        for hand, result in zip(self.hands, settlement.hands, strict=True):
            if hand.claimed_type and not claim_fits(hand.claimed_type, result.type):
                types += 1
            if _is_mispaid(hand, result, rules):
                amounts += 1
                # A payout of zero does not show who won, because a cap can cut any amount to zero.
                if paid := hand.paid:
                    winners += (
                        result.bounds.rules_out_sign_of(paid) if result.bounds else paid * result.full <= 0
                    )
        return Misfit(bool(types) + bool(amounts), types + amounts + winners)


def _is_mispaid(hand: ObservedHand, result: SeatResult, rules: RuleSet) -> bool:
    # The search asks this millions of times, so the commonest case skips the full check.
    if hand.tax is None and not result.bounds and hand.paid in (None, result.due):
        return False
    return bool(check_payout(result.gross, hand.paid, hand.tax, hand.banker, rules).findings)


def write_observation(spool: IO[bytes], case: Observation) -> None:
    hands = [(bytes(hand.cards), *hand[1:]) for hand in case.hands]
    packed = marshal.dumps((case.ref, case.bid, hands, case.partial, case.hands_missing))
    spool.write(len(packed).to_bytes(4) + packed)


def read_observations(spool: IO[bytes]) -> Iterator[Observation]:
    spool.seek(0)
    while length := int.from_bytes(spool.read(4)):
        ref, bid, hands, partial, hands_missing = marshal.loads(spool.read(length))
        yield Observation(
            ref, bid, [ObservedHand(Hand(cards), *rest) for cards, *rest in hands], partial, hands_missing
        )
