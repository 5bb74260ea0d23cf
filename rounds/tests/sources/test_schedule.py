"""A source's rules by room and date: as a file, in the admin, and for posted rounds."""

import tomllib

import pytest
import tomli_w
from django.core.management import CommandError, call_command

from rounds.core.choice import as_posted
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.schedule import Schedule
from rounds.models import Source
from rounds.sources.queries import conventions_of, held_rules, schedule_of
from rounds.tests.support import a_round, record
from rules import RulesError

RULES = """
base = "club"
commission_percent = 5
commission_from = "winners"
open = ["multipliers.bomb"]
cancelled = {status = ["off"]}

[[menu]]
multipliers = {niu_1 = 2}

[[menu]]
confirmed = false
multipliers = {niu_1 = 3}

[[override]]
when = {table = ["T4", 5]}
base = "crazy"

[[override]]
when = {mode = [2]}
commission_percent = 2.5

[[override]]
when = {since = 2026-03-10T14:00:00}
commission_percent = 6

[[override]]
when = {since = 2026-04-01}
commission_percent = 8
confirmed = false
"""


@pytest.fixture
def club(db, tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    call_command("add_source", "rooms", rules=str(tmp_path / "rules.toml"), timezone="Asia/Shanghai")
    return Source.objects.get(name="rooms")


def posted(source, data):
    conventions = conventions_of(source)
    return as_posted(read_round(data, conventions), conventions)


@pytest.mark.parametrize(
    ("fields", "niu_niu", "rate"),
    [
        ({}, 4, 500),
        ({"table": "5"}, 10, 500),
        ({"table": "T4", "mode": 2}, 10, 250),
        ({"played_at": "2026-03-10T05:59:59Z"}, 4, 500),
        ({"played_at": "2026-03-10T06:00:00Z", "mode": "2"}, 4, 600),
        ({"played_at": "2026-05-01T00:00:00Z"}, 4, 600),
        ({"table": "T4", "rules": "classic"}, 3, 0),
    ],
)
def test_later_sections_win_and_unconfirmed_ones_are_no_rule(club, fields, niu_niu, rate):
    rules = record(club, a_round(**fields)).rules.rule_set
    assert (rules.multipliers[10], rules.commission_rate) == (niu_niu, rate)


@pytest.mark.parametrize(
    ("table", "lost", "is_flagged"),
    [("new", 10, False), ("new", 20, False), ("new", 30, True), ("T4", 20, True)],
)
def test_a_posted_round_may_play_anything_on_the_menu(club, table, lost, is_flagged):
    data = a_round(table=table, alice={"paid": None}, bob={"paid": -lost})
    assert bool(judge(posted(club, data)).findings) == is_flagged


def test_a_posted_round_that_was_cancelled_accuses_nobody(club):
    assert "cancelled" in str(posted(club, a_round(status="off", alice={"paid": 0}, bob={"paid": 0})).detail)


def test_a_schedule_survives_being_written_and_answered():
    schedule = Schedule.from_options(tomllib.loads(RULES))
    again = Schedule.from_options(tomllib.loads(tomli_w.dumps(schedule.options)))
    first, second = (section.key for section in schedule.unconfirmed)
    answered = again.answered(first, False).answered(second, True).answered("missing_rounds", True)
    assert (len(answered.menu), len(answered.overrides), answered.unconfirmed) == (1, 4, [])
    assert answered.expected == ("missing_rounds",)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[menu]\nunit = 1", "double brackets"),
        ("[[override]]\ncomission_percent = 5", "[[override]] 1: There is no option"),
        ("[[override]]\nconfirmed = 'false'", "without quotes"),
        ("[[override]]\nexpected = ['missing_rounds']", "above the first section"),
        ("[[override]]\nwhen = {since = 'March'}", "since is a time"),
        ("[[override]]\nwhen = {table = []}", "one or more"),
        ("[[override]]\nwhen = 'T1'", "a table of fields"),
        ("[[menu]]\nwhen = {table = 'T1'}", "no option “when”"),
        ("open = ['bomb']", "cannot hold “bomb”"),
        ("expected = 'missing_rounds'", "is a list"),
    ],
)
def test_a_mistake_in_a_schedule_is_named(text, said):
    with pytest.raises(RulesError) as caught:
        Schedule.from_options(tomllib.loads(text))
    assert said in str(caught.value)


def test_one_rule_set_is_read_from_a_saved_file_unless_it_has_sections(db, tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text(RULES.partition("[[")[0])
    call_command("add_rules", "friday", str(path))
    path.write_text(RULES)
    with pytest.raises(CommandError, match="by room or date"):
        call_command("add_rules", "friday", str(path))


def test_a_source_has_rules_once_they_are_chosen_or_used(source, club):
    assert (held_rules(source), held_rules(club).options) == (None, schedule_of(club).options)
    record(source)
    assert held_rules(source).default.name == "classic"
