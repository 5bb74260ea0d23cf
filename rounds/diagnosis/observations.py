"""A round as evidence: its cards and claims, and how far a rule set is from explaining them."""

import marshal
from collections.abc import Iterator
from typing import IO, NamedTuple, Self

from rounds.core.draft import Draft
from rules import Hand, RulesError, RuleSet
from rules.engine.claims import claim_fits
from rules.engine.settle import Settlement, settle_checked


class ObservedHand(NamedTuple):
    cards: Hand
    banker: bool
    bet: int | None
    balance: int | None
    claimed_type: str
    paid: int | None


class Misfit(NamedTuple):
    # One for any wrong type and one for any wrong payout, however many hands have them.
    faults: int
    # Wrong types, amounts and winners, hand by hand: it shows progress while a round is still wrong.
    details: int


class Observation(NamedTuple):
    ref: str
    bid: int
    hands: list[ObservedHand]

    @classmethod
    def of(cls, draft: Draft) -> Self:
        hands = [
            ObservedHand(hand.cards, hand.banker, hand.bet, hand.balance, hand.claimed_type, hand.paid)
            for hand in draft.hands
        ]
        return cls(draft.ref, draft.bid, hands)

    @property
    def has_banker(self) -> bool:
        return any(hand.banker for hand in self.hands)

    @property
    def has_claims(self) -> bool:
        return any(hand.claimed_type or hand.paid is not None for hand in self.hands)

    def settled(self, rules: RuleSet) -> Settlement | None:
        """None where these rules would refuse the round, as for an amount past the limit."""
        try:
            return settle_checked(self.hands, rules, self.bid)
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
            if hand.paid is not None and hand.paid != result.due:
                amounts += 1
                # Nothing paid says little of who won: a cap can cut any amount to zero.
                winners += hand.paid != 0 and hand.paid * result.full <= 0
        return Misfit(bool(types) + bool(amounts), types + amounts + winners)


def write_observation(spool: IO[bytes], case: Observation) -> None:
    packed = marshal.dumps((case.ref, case.bid, [(bytes(hand.cards), *hand[1:]) for hand in case.hands]))
    spool.write(len(packed).to_bytes(4) + packed)


def read_observations(spool: IO[bytes]) -> Iterator[Observation]:
    spool.seek(0)
    while length := int.from_bytes(spool.read(4)):
        ref, bid, hands = marshal.loads(spool.read(length))
        yield Observation(ref, bid, [ObservedHand(Hand(cards), *rest) for cards, *rest in hands])
