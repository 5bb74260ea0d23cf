"""Counting odds takes about a second, so a request leaves it to the worker."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.core.cache import cache
from django_tasks import task

from rules import RuleSet
from rules.engine.odds import census_key
from rules.queries import known_odds
from rules.services import odds_for

ODDS_QUEUE = "odds"
# A worker does one job at a time, so a job is kept short enough for an import to get its turn.
CENSUSES_A_JOB = 10
# A job that was killed is asked for again by the first request after this many seconds.
PATIENCE = 600


def request_odds(rule_sets: Iterable[RuleSet]) -> None:
    """Have the worker count whichever of these odds are not known. Never call it for a stranger."""
    rule_sets = set(rule_sets)
    missing = {census_key(rules): rules for rules in rule_sets - known_odds(rule_sets).keys()}
    wanted = (rules.options for key, rules in missing.items() if cache.add(f"odds:{key}", True, PATIENCE))
    while batch := list(islice(wanted, CENSUSES_A_JOB)):
        count_missing_odds.enqueue(batch)


@task(queue_name=ODDS_QUEUE, priority=-10)
def count_missing_odds(options_of_each: list[dict[str, Any]]) -> None:
    for options in options_of_each:
        rules = RuleSet.from_options(options)
        odds_for(rules)
        cache.delete(f"odds:{census_key(rules)}")
