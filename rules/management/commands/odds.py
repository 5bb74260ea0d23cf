from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import pgettext
from rich import box
from rich.console import Console
from rich.table import Column, Table

from rules import RuleSet
from rules.engine.odds import Odds, count_odds, shipped_odds
from rules.management.rules_option import JudgingCommand, resolve_rules
from rules.serializers import odds_document
from rules.wording import type_name
from rules.wording.rule_sets import duel_figures, percent


class Command(JudgingCommand):
    help = "Print a rule set's exact odds: each type's chance, and the banker's edge."

    def handle(self, *args: Any, **options: Any) -> None:
        named = resolve_rules(options["rules"])
        rules = named.rule_set
        odds = shipped_odds().get(rules) or count_odds(rules)
        if options["json"]:
            self.print_json(odds_document(named, odds))
            return
        self.stdout.write(_table(rules, odds))
        if rules.has_banker:
            for label, figure in duel_figures(odds):
                self.stdout.write(_("%(place)s: %(cause)s") % {"place": label, "cause": figure})
            self.stdout.write(_("The edge is a share of the bet, before commission and caps."))
        else:
            self.stdout.write(_("There is no banker, so no seat has an edge."))


def _table(rules: RuleSet, odds: Odds) -> str:
    numbers = (
        Column(title, justify="right") for title in (_("Pays"), pgettext("count", "Hands"), _("Chance"))
    )
    table = Table(_("Type"), *numbers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for hand_type in reversed(rules.ladder):
        count, chance = odds.counts[hand_type.key], percent(odds.chance(hand_type))
        table.add_row(type_name(hand_type), f"×{rules.multipliers[hand_type]}", f"{count:,}", chance)
    console = Console(color_system=None)
    with console.capture() as captured:
        console.print(table)
    return captured.get() + "\n"
