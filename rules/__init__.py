"""The rules of Niu Niu. Importing this package needs neither Django's settings nor NumPy."""

from rules.engine.amounts import format_amount, parse_amount
from rules.engine.cards import Card, Hand
from rules.engine.classify import Classification, classify
from rules.engine.compare import Duel, Reason, Winner, compare
from rules.engine.errors import RulesError
from rules.engine.hand_types import HandType
from rules.engine.notation import parse_hand
from rules.engine.payouts import Outcome, Payoff, SeatResult, Settlement
from rules.engine.rule_set import RuleSet
from rules.engine.settle import settle, settle_shared
from rules.engine.table import Bet, Seat

# What `settle_shared` returns is the one kind of settlement, with its `bettors`.
SharedSettlement = Settlement

__all__ = [
    "Bet",
    "Card",
    "Classification",
    "Duel",
    "Hand",
    "HandType",
    "Outcome",
    "Payoff",
    "Reason",
    "RuleSet",
    "RulesError",
    "Seat",
    "SeatResult",
    "Settlement",
    "SharedSettlement",
    "Winner",
    "classify",
    "compare",
    "format_amount",
    "parse_amount",
    "parse_hand",
    "settle",
    "settle_shared",
]
