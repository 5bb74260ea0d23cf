from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from rules import RulesError, compare, parse_hand
from rules.management.rules_option import JudgingCommand, hand_line, resolve_rules
from rules.serializers import duel_document
from rules.wording import explain_duel


class Command(JudgingCommand):
    help = "Say whether the banker or a player wins, and why."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("banker", help='five cards, in quotes: "AD 2S 3C 5D KH"')
        parser.add_argument("player")
        super().add_arguments(parser)

    def handle(self, *args: Any, banker: str, player: str, card_codes: str | None, **options: Any) -> None:
        rules = resolve_rules(options["rules"]).rule_set
        sides = {_("Banker"): banker, pgettext("role", "Player"): player}
        hands = []
        for whose, cards in sides.items():
            try:
                hands.append(parse_hand(cards, card_codes))
            except RulesError as error:
                self.stop(_("%(place)s: %(cause)s") % {"place": whose, "cause": error})
        duel = compare(hands[0], hands[1], rules)
        if options["json"]:
            self.print_json(duel_document(duel, rules))
        else:
            lines = hand_line(duel.banker, rules), hand_line(duel.player, rules), explain_duel(duel, rules)
            self.stdout.write("\n".join(lines))
