from collections.abc import Iterable

from django.utils.module_loading import import_string

from rules import RuleSet


def request_odds(rule_sets: Iterable[RuleSet]) -> None:
    import_string("rounds.jobs.odds.request_odds")(rule_sets)
