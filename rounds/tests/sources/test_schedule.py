"""A source's rules by room and date: as a file, in the admin, and for posted rounds."""

import re
import tomllib
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from rounds.core.choice import as_posted
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.schedule import Schedule
from rounds.history.queries import get_round
from rounds.models import Source
from rounds.sources.queries import conventions_of, held_rules, schedule_of
from rounds.tests.support import OPERATOR, a_round, record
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
    again = Schedule.from_options(tomllib.loads(schedule.text))
    first, second = (section.key for section in schedule.unconfirmed)
    answered = again.answered(first, False).answered(second, True).answered("missing_rounds", True)
    assert (len(answered.menu), len(answered.overrides), answered.unconfirmed) == (1, 4, [])
    assert answered.expected == ("missing_rounds",)


def test_a_schedule_is_written_with_each_option_on_one_line():
    named = RULES.replace("{mode = [2]}", """{"a.b 房" = ['say "x"']}""")
    text = Schedule.from_options(tomllib.loads(named)).text
    assert 'when = {table = ["5", "T4"]}\nbase = "crazy"\n' in text
    assert tomllib.loads(text) == Schedule.from_options(tomllib.loads(named)).options


def test_the_schedule_in_the_docs_is_one():
    page = (Path(__file__).parents[3] / "docs" / "rules.md").read_text(encoding="utf-8")
    [example] = [block for block in re.findall("```toml\n(.*?)```", page, re.DOTALL) if "[[" in block]
    schedule = Schedule.from_options(tomllib.loads(example))
    assert (len(schedule.menu), len(schedule.overrides), len(schedule.unconfirmed)) == (1, 2, 1)


def test_an_operator_edits_the_schedule_and_the_next_post_follows_it(club, client_of, api_with_key):
    operator, address = client_of("olga", "Operators"), f"/admin/rounds/source/{club.pk}/change/"
    text = operator.get(address).context["adminform"].form.initial["schedule_text"]
    form = {"rules": club.rules, "timezone": club.timezone}
    refused = operator.post(address, form | {"schedule_text": text + "comission = 1"})
    assert "[[override]] 4: There is no option" in refused.text
    edited = text.replace("multipliers = {niu_1 = 2}", "multipliers = {niu_1 = 5}")
    assert operator.post(address, form | {"schedule_text": edited}).status_code == 302

    api = api_with_key(of=club)

    def is_flagged(ref, lost):
        data = a_round(ref, table="new", alice={"paid": None}, bob={"paid": -lost})
        return bool(get_round(OPERATOR, api.post("/api/v1/rounds/", data).json()["id"]).findings)

    assert [is_flagged("R1", 50), is_flagged("R2", 20)] == [False, True]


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
