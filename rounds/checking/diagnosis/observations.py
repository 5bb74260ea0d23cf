"""A round as evidence: its cards and claims, and how far a rule set is from explaining them."""

from typing import NamedTuple, Self

from rounds.core.draft import Draft
from rules import Hand, RulesError, RuleSet, SeatResult
from rules.engine.bettors import Bet
from rules.engine.claims import claim_fits
from rules.engine.partial import settle_partly
from rules.engine.payouts import check_payout
from rules.engine.settle import Settlement, settle_checked
from rules.engine.shared import SharedSettlement, check_shared_payout, settle_shared_checked

FEW_BETTORS = 4


class ObservedHand(NamedTuple):
    cards: Hand
    banker: bool
    bet: int | None
    balance: int | None
    claimed_type: str
    paid: int | None
    tax: int | None = None


class ObservedBettor(NamedTuple):
    bets: tuple[Bet, ...]
    paid: int | None
    tax: int | None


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
    # None at a table where each player has a hand.
    bettors: list[ObservedBettor] | None = None
    house_banks: bool = False
    # A log that holds only multiples has a base stake for each table.
    table: str = ""

    @classmethod
    def of(cls, draft: Draft) -> Self:
        hands = [
            ObservedHand(
                hand.cards, hand.banker, hand.bet, hand.balance, hand.claimed_type, hand.paid, hand.tax
            )
            for hand in draft.hands
        ]
        bettors = [ObservedBettor(bettor.bets, bettor.paid, bettor.tax) for bettor in draft.bettors]
        house_banks = draft.shared and not any(hand.player for hand in draft.hands)
        return cls(
            draft.ref,
            draft.bid,
            hands,
            draft.partial,
            draft.hands_missing,
            bettors if draft.shared else None,
            house_banks,
            draft.table,
        )

    def shortened(self) -> Self:
        """With only a few bettors, which show the rules as well as a crowd does.

        A player who banks is paid by them all, so a small round is kept whole to show their commission.
        """
        if self.bettors is None or len(self.bettors) <= (FEW_BETTORS if self.house_banks else 40):
            return self
        hands = [hand._replace(paid=None, tax=None) for hand in self.hands]
        return self._replace(hands=hands, bettors=self.bettors[:FEW_BETTORS])

    @property
    def has_banker(self) -> bool:
        return any(hand.banker for hand in self.hands)

    @property
    def has_claims(self) -> bool:
        return any(hand.claimed_type or hand.paid is not None for hand in self.hands) or any(
            bettor.paid is not None for bettor in self.bettors or ()
        )

    def fits_deck(self, rules: RuleSet) -> bool:
        return all(max(hand.cards) < rules.deck_size for hand in self.hands)

    def settled_bets(self, rules: RuleSet) -> SharedSettlement | None:
        """None at a seated table, and where these rules would refuse the round."""
        if self.bettors is None or not rules.has_banker:
            return None
        bets = [bettor.bets for bettor in self.bettors]
        try:
            return settle_shared_checked(
                self.hands,
                bets,
                rules,
                house=self.house_banks,
                partial=self.partial,
                hands_missing=self.hands_missing,
            )
        except (RulesError, KeyError):  # The second is for a kind of bet that they lack.
            return None

    def settled(self, rules: RuleSet) -> Settlement | None:
        """None where these rules would refuse the round, as for an amount past the limit."""
        try:
            if self.partial:
                return settle_partly(self.hands, rules, self.bid, self.hands_missing)
            return settle_checked(self.hands, rules, self.bid or 1)
        except RulesError:
            return None

    def misfit(self, rules: RuleSet) -> Misfit:
        if self.bettors is not None:
            return self._misfit_of_bets(rules)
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

    def _misfit_of_bets(self, rules: RuleSet) -> Misfit:
        settlement, bettors = self.settled_bets(rules), self.bettors or []
        if settlement is None:
            return Misfit(2, 3 * (len(self.hands) + len(bettors)))
        types = sum(
            bool(hand.claimed_type) and not claim_fits(hand.claimed_type, result.type)
            for hand, result in zip(self.hands, settlement.hands, strict=True)
        )
        banker = self.hands[settlement.centre]
        checks = [
            check_shared_payout(payoff.gross, payoff.due_range, bettor.paid, bettor.tax, rules)
            for bettor, payoff in zip(bettors, settlement.bettors, strict=True)
        ]
        gross, due = settlement.banker.gross, settlement.banker.due_range
        checks.append(
            check_shared_payout(
                gross, due, banker.paid, banker.tax, rules, banker=True, house=self.house_banks
            )
        )
        amounts = sum(bool(check.findings) for check in checks)
        return Misfit(bool(types) + bool(amounts), types + amounts)


def _is_mispaid(hand: ObservedHand, result: SeatResult, rules: RuleSet) -> bool:
    # The search asks this millions of times, so the commonest case skips the full check.
    if hand.tax is None and not result.bounds and hand.paid in (None, result.due):
        return False
    return bool(check_payout(result.gross, hand.paid, hand.tax, hand.banker, rules).findings)
