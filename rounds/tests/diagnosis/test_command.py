import json
import tomllib

import pytest
from django.core.management import CommandError, call_command

from rounds.tests.support import SAMPLES, a_mispaid_round, a_round
from rules import RuleSet

pytestmark = pytest.mark.django_db


@pytest.fixture
def run(capsys, tmp_path):
    def run(file, *options):
        if isinstance(file, list):
            (tmp_path / "rounds.jsonl").write_text("\n".join(map(json.dumps, file)))
            file = tmp_path / "rounds.jsonl"
        call_command("diagnose", str(file), *options)
        return capsys.readouterr()

    return run


def test_the_sample_leaves_only_its_two_real_faults(run):
    expected = json.loads((SAMPLES / "unknown_rules.expected.json").read_text())
    found = json.loads(run(SAMPLES / "unknown_rules.csv", "--json").out)
    assert (found["rounds"], found["unexplained"]) == (1500, expected["unexplained"])
    assert found["options"]["base"] == "club"
    assert "Niu 8 pays ×3, not ×2." in found["differences"]


def test_a_spoiled_classic_log_is_classic_and_needs_no_time_zone(run):
    expected = json.loads((SAMPLES / "club_log.expected.json").read_text())
    found = json.loads(run(SAMPLES / "club_log.gbk.csv", "--json").out)
    assert (found["options"], found["refused"]) == ({"base": "classic"}, len(expected["refused"]))
    assert set(found["unexplained"]) == set(expected["flagged"])


def test_the_output_is_a_rules_file_with_its_reasons(run):
    thrice = [a_round(f"R{n}", alice={"paid": 30}, bob={"paid": -30}) for n in range(9)]
    out = run([*thrice, a_mispaid_round("odd\nplay = 1")]).out
    odd_rule = {"confirmed": False, "multipliers": {"niu_1": 3}}
    assert tomllib.loads(out) == {"base": "classic", "override": [odd_rule]}
    for line in ("explain: 9 of 10.", "Niu 1 pays ×3, not ×1.", "The file cannot decide:", "odd\\nplay"):
        assert line in out


def test_rounds_without_a_banker(run):
    found = json.loads(run([a_round(alice={"banker": False, "bet": 5})], "--json").out)
    assert not RuleSet.from_options(found["options"]).has_banker
    assert (found["rounds"], found["unexplained"]) == (1, [])


def test_payouts_that_follow_no_rules_get_a_warning(run):
    rounds = [a_round(f"R{n}", alice={"paid": 11 + 13 * n}) for n in range(9)]
    assert "leave many rounds unexplained" in run(rounds).err


@pytest.mark.parametrize(
    ("rounds", "cause"),
    [
        ([a_round(alice={"paid": None}, bob={"paid": None})], "No round reports a type or a payout"),
        ([a_round(bob={"cards": "AS"})], "No round in this file can be read"),
    ],
)
def test_a_file_that_says_nothing_stops(run, rounds, cause):
    with pytest.raises(CommandError, match=cause) as caught:
        run(rounds)
    assert caught.value.returncode == 2
