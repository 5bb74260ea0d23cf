from argparse import ArgumentParser
from typing import Any

from rules import classify, parse_hand
from rules.management.rules_option import JudgingCommand, hand_line, resolve_rules
from rules.serializers import hand_document


class Command(JudgingCommand):
    help = "Say what type a hand is, and why."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("hand", nargs="+", help="five cards in any notation, such as 3C 8D 9D JS KH")
        super().add_arguments(parser)

    def handle(self, *args: Any, hand: list[str], **options: Any) -> None:
        rules = resolve_rules(options["rules"]).rule_set
        classification = classify(parse_hand(hand, options["card_codes"]), rules)
        if options["json"]:
            self.print_json(hand_document(classification, rules))
        else:
            self.stdout.write(hand_line(classification, rules))
