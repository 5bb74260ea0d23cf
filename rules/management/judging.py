"""What the commands that ask about the rules have in common."""

from argparse import ArgumentParser

from rules import Classification, RuleSet
from rules.engine.card_codes import SCHEMES
from rules.management.base import ProductCommand
from rules.wording import explain_hand, type_name


class JudgingCommand(ProductCommand):
    """A question about the rules. It opens the database only to look up a stored name."""

    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rules", default="classic", help="a preset, a stored name or a TOML file")
        parser.add_argument(
            "--card-codes", metavar="SCHEME", help=f"where cards are numbers: {', '.join(SCHEMES)}"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON document")


def hand_line(classification: Classification, rules: RuleSet) -> str:
    hand, hand_type = classification
    names = " ".join(dict.fromkeys([type_name(hand_type), hand_type.chinese]))
    return f"{hand}: {names} (×{rules.multipliers[hand_type]})\n  {explain_hand(classification, rules)}"
