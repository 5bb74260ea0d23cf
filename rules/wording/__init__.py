"""Results in words, in the active language. Everything here is plain text, to be escaped where shown."""

from rules.wording.amounts import (
    box_name,
    describe_range,
    explain_amount,
    explain_bet,
    explain_due,
    explain_payoff,
)
from rules.wording.hands import claim_name, define_type, explain_duel, explain_hand, type_name
