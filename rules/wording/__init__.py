"""Results in words, in the active language. Everything here is plain text, to be escaped where shown."""

from rules.wording.amounts import describe_range, explain_amount
from rules.wording.duels import explain_duel
from rules.wording.hands import claim_name, define_type, explain_hand, type_name
from rules.wording.shared import box_name, explain_bet, explain_due, explain_payoff

__all__ = [
    "box_name",
    "claim_name",
    "define_type",
    "describe_range",
    "explain_amount",
    "explain_bet",
    "explain_due",
    "explain_duel",
    "explain_hand",
    "explain_payoff",
    "type_name",
]
