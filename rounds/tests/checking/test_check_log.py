"""The command, from a log that nobody has described to its report."""

import json
import re
import tomllib
from copy import deepcopy
from random import Random

import pytest

from benchmarks.diagnosis import played_log
from benchmarks.random_layouts import random_log
from rounds.core.judge import judge
from rounds.core.reported import as_reported
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.tests.imports.server_logs import LOGS, expected_of
from rounds.tests.imports.tables import imported, run, write
from rounds.tests.support import OPERATOR, a_round
from rules import RuleSet

CLASSIC = RuleSet.preset("classic")


def checked(path, *options):
    """Its findings. None of these tests has a database unless it asks for one, so the command needs none."""
    code, out, err = run("check_log", path, "--json", *options)
    found = json.loads(out)
    assert code == (2 if found["failure"] else bool(found["faults"])), err
    assert found["checked"] + found["partly_checked"] + found["unread"] == found["rounds"]
    return found


def honest(count=200, rules=CLASSIC, seed=1):
    drafts = played_log(Random(seed), rules, count, mispaid_every=10**9)
    return [as_reported(judge(draft)) for draft in drafts]


def jsonl(folder, rounds):
    return write(folder, "".join(json.dumps(data, default=str) + "\n" for data in rounds), "log.jsonl")


def duel(ref, cards, paid, **bob):
    """Alice banks with niu 1, and Bob bets 10."""
    return a_round(ref, alice={"paid": -paid}, bob={"cards": cards, "paid": paid, **bob})


NIU_1, NIU_8, NO_NIU = "AH 2D 3H 5S QH", "3H 8D 9D JS 8S", "4S 5S 8S 9C JH"
FAULTS = {
    "impossible": duel("impossible", "AD 5S 8S 9C JH", -10),
    "type": duel("type", NO_NIU, -10, claimed_type="niu_3"),
    "tie": duel("tie", NIU_1, 10),
    "winner": duel("winner", NO_NIU, 10),
    "multiplier": duel("multiplier", NIU_8, 50),
    "amount": duel("amount", NIU_8, 27),
}


def test_each_fault_has_its_line_its_cause_and_its_points(tmp_path):
    found = checked(jsonl(tmp_path, [*honest(), *FAULTS.values()]))
    assert found["faults"] == [
        {"ref": cause, "line": line, "cause": cause} for line, cause in enumerate(FAULTS, start=201)
    ]
    totals = {
        total["cause"]: (total["rounds"], total["underpaid"], total["overpaid"]) for total in found["causes"]
    }
    assert (totals["amount"], totals["type"]) == ((1, "7.00", "7.00"), (1, "0.00", "0.00"))
    assert (found["options"], found["layout"], found["confidence"]) == ({"base": "classic"}, None, "sure")


@pytest.mark.parametrize(
    ("options", "fault", "cause"),
    [
        (
            {"commission_percent": 5},
            a_round("odd", alice={"paid": -200}, bob={"cards": NIU_8, "bet": 100, "paid": 200}),
            "commission",
        ),
        (
            {"cap": "pro_rata"},
            a_round("odd", alice={"paid": -20, "balance": 15}, bob={"cards": NIU_8, "paid": 20}),
            "cap",
        ),
    ],
    ids=["commission", "cap"],
)
def test_a_cause_that_only_some_rules_have(tmp_path, options, fault, cause):
    found = checked(jsonl(tmp_path, [*honest(rules=RuleSet.from_options(options)), fault]))
    assert found["faults"] == [{"ref": "odd", "line": 201, "cause": cause}]


@pytest.mark.django_db
def test_the_only_bomb_is_undecided_and_is_not_flagged_on_import_either(tmp_path):
    rounds = [data for data in honest() if all(hand["claimed_type"] != "bomb" for hand in data["hands"])]
    log = jsonl(tmp_path, [*rounds, duel("bomb", "9D 9C 9H 9S 4D", 200)])
    found = checked(log, "--save-rules", tmp_path / "rules.toml")
    assert (found["faults"], found["undecided"]) == ([], [{"ref": "bomb", "line": len(rounds) + 1}])
    assert imported(log, "--rules", tmp_path / "rules.toml")["flagged"] == 0
    assert [fault["ref"] for fault in checked(log, "--rules", "classic")["faults"]] == ["bomb"]


@pytest.mark.parametrize(
    "code",
    [lambda key: f"kind {key[::-1]}", lambda key: list(CLASSIC.all_options["multipliers"]).index(key) + 1],
    ids=["words", "off by one"],
)
def test_type_codes_are_worked_out_from_the_cards(tmp_path, code):
    rounds = [*honest(), deepcopy(FAULTS["type"])]
    for hand in (hand for data in rounds for hand in data["hands"] if hand.get("claimed_type")):
        hand["claimed_type"] = code(hand["claimed_type"])
    found = checked(jsonl(tmp_path, rounds))
    assert [fault["ref"] for fault in found["faults"]] == ["type"]
    assert '= "niu_niu"' in found["profile"]


def test_a_table_with_rules_of_its_own_is_not_accused(tmp_path):
    others = [
        data | {"ref": f"V{at}", "table": "vip"}
        for at, data in enumerate(honest(30, RuleSet.preset("crazy"), 2))
    ]
    found = checked(jsonl(tmp_path, [*honest(), *others]))
    assert (found["faults"], found["confidence"], len(found["undecided"]) > 15) == ([], "likely", True)


def poker(random):
    """Five cards each from one deck, but the highest sum wins."""
    cards = random.sample(range(52), 15)
    hands = [cards[at : at + 5] for at in (0, 5, 10)]
    best = max(hands, key=sum)
    return {
        "id": random.random(),
        "seats": [{"u": at, "c": hand, "w": 20 if hand is best else -10} for at, hand in enumerate(hands)],
    }


NONSENSE = {
    "prose": ("It was a dark and stormy night.\nNobody played cards.\n", "No rounds were found"),
    "sales": (
        "day,item,price\n" + "".join(f"2026-03-01,{n},{n * 7}\n" for n in range(99)),
        "No rounds were found",
    ),
    "another game": ("".join(json.dumps(poker(Random(n))) + "\n" for n in range(300)), "another game's log"),
    "not text": (bytes(200), "not text"),
    "no rules": (
        "".join(json.dumps(duel(f"R{n}", NIU_8, 11 + 13 * n)) + "\n" for n in range(40)),
        "unexplained",
    ),
}


@pytest.mark.parametrize("name", NONSENSE)
def test_what_makes_no_sense_accuses_nobody(tmp_path, name):
    content, step = NONSENSE[name]
    path, report = write(tmp_path, content, "log"), tmp_path / "report.html"
    found = checked(path, "--output", report)
    assert (found["faults"], found["causes"], found["confidence"]) == ([], [], "none")
    assert step in found["failure"][-1]
    assert "could not make sense of this" in report.read_text(encoding="utf-8")
    assert "could not make sense of this" in run("check_log", path)[2]


@pytest.mark.parametrize(
    ("language", "lead"), [("en", "The log has 206 rounds"), ("zh-hans", "日志共有206局")]
)
def test_the_report_is_one_file_in_which_names_stay_text(tmp_path, language, lead):
    hostile = (
        json.dumps(list(FAULTS.values()))
        .replace('"bob"', '"<script>b</script>"')
        .replace('"ref": "', '"ref": "<img src=x>')
    )
    log, report = jsonl(tmp_path, [*honest(), *json.loads(hostile)]), tmp_path / "report.html"
    assert run("check_log", log, "--output", report, "--language", language)[0] == 1
    html = report.read_text(encoding="utf-8")
    assert (lead in html, "&lt;script&gt;b" in html, "&lt;img src=x&gt;tie" in html) == (True, True, True)
    assert not re.search(r"<(script|img|link)|https?:|url\(", html)


def test_an_output_never_overwrites_the_log(tmp_path):
    log = jsonl(tmp_path, [a_round()])
    code, _out, err = run("check_log", log, "--output", log)
    assert (code, "named twice" in err, json.loads(log.read_text())["ref"]) == (2, True, "R1")


def assert_imports_to_the_same(folder, log, found):
    options = "--profile", folder / "profile.toml", "--rules", folder / "rules.toml", "--timezone", "UTC"
    assert imported(log, *options)["recorded"] == found["rounds"]
    flagged = {record.ref for record in all_rounds(OPERATOR, RoundFilter()) if record.findings}
    assert flagged == {fault["ref"] for fault in found["faults"]}


def saving(folder):
    return "--save-profile", folder / "profile.toml", "--save-rules", folder / "rules.toml"


@pytest.mark.django_db
def test_the_saved_profile_and_rules_import_to_the_same_findings(tmp_path):
    made_up = random_log(Random(3), 200, stake="multiple of a table's base", types="words", scheme="made up")
    log = write(tmp_path, made_up.text, made_up.name)
    found = checked(log, *saving(tmp_path))
    assert {fault["ref"] for fault in found["faults"]} == made_up.mispaid
    assert_imports_to_the_same(tmp_path, log, found)


@pytest.mark.parametrize(
    ("name", "options"), [*((name, ()) for name in LOGS), ("game66.jsonl.gz", ("--no-shipped-profiles",))]
)
def test_a_real_servers_faults_are_found_with_no_hint(server_logs, name, options):
    expected, found = expected_of(server_logs, name), checked(server_logs / name, *options)
    assert [fault["line"] for fault in found["faults"]] == expected["faulty_lines"]
    assert [fault["line"] for fault in found["faults"] if fault["cause"] == "tie"] == expected["tie_lines"]
    assert (found["rounds"], found["unread"], found["confidence"]) == (expected["rounds"], 0, "sure")


@pytest.mark.django_db
def test_anyone_may_read_the_report_on_the_sample_that_ships(client):
    text = client.get("/imports/sample/").text
    assert ("The log has 600 rounds" in text, "the banker was short, had several winners" in text) == (
        True,
        True,
    )


def test_a_profiles_bases_are_kept_and_those_that_it_lacks_are_worked_out(tmp_path):
    bases = {"known": 2, "new": 5}
    rounds = [
        a_round(
            f"R{number}",
            table=table,
            alice={"cards": "AD 9S KC 5D 6H", "paid": 10 * base},
            bob={"paid": -10 * base},
        )
        for number, (table, base) in enumerate([*bases.items()] * 3)
    ]
    profile = write(tmp_path, 'mapping = ". + {base: null}"\nbase = {known = 2, closed = 7}', "profile.toml")
    found = checked(jsonl(tmp_path, rounds), "--profile", profile)
    assert (found["checked"], found["faults"]) == (6, [])
    assert tomllib.loads(found["profile"])["base"] == bases | {"closed": 7}


@pytest.mark.parametrize(
    ("paid", "outcome"),
    [(13, "players got 7 points too little."), (27, "players got 7 points too much.")],
)
def test_the_verdict_names_only_the_side_that_has_points(tmp_path, paid, outcome):
    fault = a_round("odd", alice={"paid": -20}, bob={"cards": NIU_8, "paid": paid})
    assert outcome in run("check_log", jsonl(tmp_path, [*honest(20), fault]), "--rules", "classic")[1]


def test_the_verdict_owns_up_to_records_that_were_skipped(tmp_path):
    log = jsonl(tmp_path, [{"game": a_round()}, {"other": a_round("R2")}, {"other": a_round("R3")}])
    options = "--profile", write(tmp_path, 'mapping = ".game // empty"', "profile.toml")
    assert "2 records gave no round" in run("check_log", log, *options)[1]
    assert checked(log, *options)["skipped"] == 2
