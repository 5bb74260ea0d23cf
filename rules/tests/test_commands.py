import json
from contextlib import nullcontext

import pytest
from django.core.management import CommandError, call_command

from rules.management.base import ProductCommand
from rules.tests.support import GOLDEN, NIU_1, NO_NIU


@pytest.fixture
def run(capsys):
    def run(*arguments):
        call_command(*map(str, arguments))
        return capsys.readouterr().out

    return run


@pytest.fixture
def rules_file(tmp_path):
    def write(text, name="rules.toml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_classify(run):
    assert run("classify", *NIU_1.split()).startswith(
        "AD 2S 3C 5D KH: Niu 1 牛一 (×1)\n  ♦5 + ♣3 + ♠2 make 10"
    )
    assert json.loads(run("classify", "2 20 6 26 44", "--card-codes", "byte", "--json"))["type"] == "niu_2"


def test_compare_under_a_file(run, rules_file):
    assert run("compare", NIU_1, NO_NIU).endswith("The banker wins: Niu 1 beats No niu.\n")
    answer = run("compare", NO_NIU, "4H 5H 8H 9D QD", "--json", "--rules", rules_file('ties = "push"'))
    assert json.loads(answer)["winner"] == "push"


def test_odds(run):
    assert json.loads(run("odds", "--json")) == json.loads((GOLDEN / "odds.json").read_text())[0]
    assert "Banker's edge: 5.139%" in run("odds")
    assert "no seat has an edge" in run("odds", "--rules", "showdown")


def test_odds_for_a_file(run, rules_file):
    answer = run("odds", "--json", "--rules", rules_file('{"deck": "no_faces"}', "short.json"))
    assert json.loads(answer)["hands"] == 658_008


def test_stored_rules_are_used_by_name(run, rules_file, db):
    club = rules_file('base = "club"')
    assert "Stored friday as version 1" in run("add_rules", "friday", club)
    assert "already has these rules" in run("add_rules", "friday", club)
    assert "version 2" in run("add_rules", "friday", rules_file('base = "crazy"'))
    assert "Straight" in run("classify", "AS 2C 3C 4C 5C", "--rules", "friday")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["classify", "AS 2S"], "has 2"),
        (["compare", NIU_1, "XX"], "Player: “XX” is not a card"),
        (["odds", "--rules", "nope"], "no rule set “nope”"),
        (["odds", "--rules", "x" * 500], "no rule set"),
        (["odds", "--rules", "missing.toml"], "missing.toml: No such file"),
        (["add_rules", "club", "missing.toml"], "is a preset"),
    ],
)
def test_what_cannot_run_exits_2(run, db, arguments, cause):
    with pytest.raises(CommandError, match=cause) as caught:
        run(*arguments)
    assert caught.value.returncode == 2


@pytest.mark.parametrize(
    ("text", "cause"), [("cap = ", "Not valid TOML"), ('cap = "all"', "cap must be one of")]
)
def test_a_bad_file_is_named_with_its_fault(run, rules_file, text, cause):
    with pytest.raises(CommandError, match=rf"rules\.toml: {cause}"):
        run("odds", "--rules", rules_file(text))


@pytest.mark.parametrize("may_be_cut_short", [False, True])
def test_a_reader_that_stops_early_is_no_all_clear(monkeypatch, may_be_cut_short):
    class Command(ProductCommand):
        needs_database = False

        def handle(self, *args, **options):
            raise BrokenPipeError

    Command.may_be_cut_short = may_be_cut_short
    monkeypatch.setattr("os.dup2", lambda *descriptors: None)
    with nullcontext() if may_be_cut_short else pytest.raises(SystemExit, match="2"):
        assert call_command(Command()) is None
