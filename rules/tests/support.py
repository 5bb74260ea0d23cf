from pathlib import Path

from rules import RuleSet, Seat, parse_amount, parse_hand

GOLDEN = Path(__file__).parent / "golden"
# These share no card.
NO_NIU = "4S 5S 8S 9C JH"
NIU_1 = "AD 2S 3C 5D KH"
NIU_7 = "10S 8H 2C 4D 3S"
NIU_NIU = "3H 8D 9D JS KS"


def rules_from(given):
    return RuleSet.preset(given) if isinstance(given, str) else RuleSet.from_options(given)


def seat(cards, banker=False, **points):
    return Seat(parse_hand(cards), banker, **{name: parse_amount(amount) for name, amount in points.items()})
