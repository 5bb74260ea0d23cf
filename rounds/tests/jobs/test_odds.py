"""The worker counts the odds of new rule sets."""

import pytest

from rounds.jobs.odds import request_odds
from rounds.jobs.running import run_next
from rules import RuleSet, services
from rules.engine.odds import count_odds
from rules.models import StoredOdds
from rules.queries import known_odds

pytestmark = pytest.mark.django_db
CLUB, PUSHES = RuleSet.preset("club"), RuleSet.from_options({"ties": "push", "deck": "no_faces"})


@pytest.fixture
def counted(monkeypatch):
    """The rule sets whose odds have been counted."""
    rule_sets, count = [], services.take_census
    monkeypatch.setattr(services, "take_census", lambda rules: rule_sets.append(rules) or count(rules))
    return rule_sets


def test_rules_that_differ_only_in_payouts_share_one_count(counted, django_assert_num_queries):
    variants = [
        RuleSet.from_options(
            PUSHES.options | {"commission_percent": percent, "multipliers": {"niu_9": 1 + percent}}
        )
        for percent in range(40)
    ]
    assert known_odds(variants) == {}
    request_odds(variants)
    assert len(counted) == StoredOdds.objects.count() == 1
    with django_assert_num_queries(1):
        odds = known_odds(variants)
    assert len(odds) == 40
    assert odds[variants[7]] == count_odds(variants[7]) != odds[variants[8]]


def test_a_request_only_queues_the_count_and_queues_it_once(counted, settings):
    settings.RUN_JOBS_AT_ONCE = False
    for _request in range(2):
        request_odds([PUSHES, CLUB])
    assert counted == []
    assert [run_next(), run_next()] == [True, False]
    assert known_odds([PUSHES])[PUSHES].hands == 658_008
