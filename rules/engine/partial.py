from typing import Any

from rules.engine.settle import settle_round


def settle_partly(seats: Any, rules: Any, bid: Any, hands_missing: int = 0) -> Any:
    return settle_round(seats, rules, bid, partial=True, hands_missing=hands_missing)
