from typing import Any

from rules.engine.commission import basis_of
from rules.engine.payoffs import Settlement as SharedSettlement
from rules.engine.payouts import check_payout
from rules.engine.settle import settle_round

__all__ = ["SharedSettlement"]


def settle_shared_checked(hands: Any, bets: Any, rules: Any, **terms: Any) -> Any:
    return settle_round(hands, rules, 1, bets, **terms)


def check_shared_payout(gross: Any, due: Any, paid: Any, tax: Any, rules: Any, **who: bool) -> Any:
    return check_payout(gross, paid, tax, who.get("banker", False), rules, basis_of(rules, **who), due)
