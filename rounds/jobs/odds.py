"""Counting odds takes about a second, so a request leaves it to the worker."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from rounds.jobs.tasks import Run, task
from rules import RuleSet
from rules.engine.odds import census_key
from rules.queries import known_odds
from rules.services import odds_for

# A worker does one job at a time, so a job is kept short enough for an import to get its turn.
CENSUSES_A_JOB = 10


def request_odds(rule_sets: Iterable[RuleSet]) -> None:
    """Have the worker count whichever of these odds are not known. Never call it for a stranger."""
    rule_sets = set(rule_sets)
    unknown = sorted(rule_sets - known_odds(rule_sets).keys(), key=lambda rules: rules.fingerprint)
    wanted = list({census_key(rules): rules.options for rules in unknown}.values())
    for start in range(0, len(wanted), CENSUSES_A_JOB):
        count_missing_odds.ask(options_of_each=wanted[start : start + CENSUSES_A_JOB])


@task(kept_for=timedelta(0), priority=-1)
def count_missing_odds(run: Run, *, options_of_each: list[dict[str, Any]]) -> None:
    for options in options_of_each:
        odds_for(RuleSet.from_options(options))
