"""Stores rule sets, and counts their odds."""

from dataclasses import asdict

from rules import RuleSet
from rules.engine.named import NamedRules, read_rules_name
from rules.engine.odds import Odds, census_key, take_census
from rules.models import RuleVersion, StoredOdds
from rules.queries import known_odds, versions_of


def ensure_stored(*, rules: NamedRules, by: str) -> RuleVersion:
    """The row for these rules. A preset, or options that arrive with a round, get theirs on first use."""
    defaults = {"options": rules.rule_set.options, "fingerprint": rules.rule_set.fingerprint, "by": by}
    return RuleVersion.objects.get_or_create(name=rules.name, version=rules.version, defaults=defaults)[0]


def add_rules(*, name: str, rule_set: RuleSet, by: str, with_odds: bool = True) -> RuleVersion:
    """Store rules, with their odds, as the newest version of a name. The same rules again add nothing.

    This app knows nothing of roles: the caller checks that `by` is an operator. A request leaves the
    odds out, and has the worker count them.
    """
    name = read_rules_name(name)
    if with_odds:
        odds_for(rule_set)
    newest = versions_of(name).first()
    # Someone else may take the next number at the same moment, and ours is then the one after.
    while not newest or newest.fingerprint != rule_set.fingerprint:
        newest = ensure_stored(rules=NamedRules(name, newest.version + 1 if newest else 1, rule_set), by=by)
    return newest


def odds_for(rule_set: RuleSet) -> Odds:
    """Shipped, stored, or else counted and stored. A request calls `known_odds` instead."""
    odds = known_odds([rule_set]).get(rule_set)
    if odds is None:
        census = take_census(rule_set)
        stored = StoredOdds(fingerprint=census_key(rule_set), figures=asdict(census))
        StoredOdds.objects.bulk_create([stored], ignore_conflicts=True)
        odds = census.odds(rule_set)
    return odds
