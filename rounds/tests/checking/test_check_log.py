"""The command, from a log that nobody has described to its report."""

import csv
import json
import re
import tomllib
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from benchmarks.random_layouts import random_log
from rounds.demo.game_server import play_round
from rounds.tests.checking.support import asked, checked, faulty, imported_alike, jsonl, saving
from rounds.tests.imports.tables import imported, run, write
from rounds.tests.support import a_round
from rules import RuleSet

CLASSIC = RuleSet.preset("classic")
PLAYERS = [f"p{number}" for number in range(12)]


def honest(count=200, rules=CLASSIC, seed=1, tables=("T1",)):
    random = Random(seed)
    return [
        play_round(
            random,
            ref=f"{seed}-{number}",
            played_at=datetime(2026, 3, seed, tzinfo=UTC) + timedelta(minutes=number),
            table=random.choice(tables),
            players=random.sample(PLAYERS, 4),
            rules=rules,
        )
        for number in range(count)
    ]


def short_paid(rounds, wanted):
    """Takes 3 points from a winning player in each round that is `wanted`, and gives the refs of those."""
    refs = set()
    for data in filter(wanted, rounds):
        if winners := [hand for hand in data["hands"] if not hand["banker"] and float(hand["paid"]) > 0]:
            winners[0]["paid"] = f"{float(winners[0]['paid']) - 3:.2f}"
            refs.add(data["ref"])
    return refs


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


def test_a_table_with_rules_of_its_own_is_stated_and_not_accused(tmp_path):
    found = checked(jsonl(tmp_path, [*honest(), *honest(60, RuleSet.preset("crazy"), 2, ["vip"])]))
    assert (found["faults"], asked(found)) == ([], [])
    assert [each["when"] for each in found["rule_sets"]] == [{"table": ["T1"]}, {"table": ["vip"]}]


def test_an_honest_log_is_clean_and_its_deal_is_never_called_fair(tmp_path):
    code, out, _err = run("check_log", jsonl(tmp_path, honest()))
    assert (code, "Nothing was found to be wrong." in out, "fair" in out) == (0, True, False)


def test_a_cheated_table_is_named_first_and_never_set_aside(tmp_path):
    rounds = honest(400, tables=["T1", "T2", "T3", "T4"])
    refs = short_paid(rounds, lambda data: data["table"] == "T3" and data["ref"][-1] in "012345")
    found = checked(jsonl(tmp_path, rounds))
    assert (faulty(found), found["favours"]) == (refs, ["house"])
    assert found["in_common"][0].startswith(f"All {len(refs)} are at table “T3”")


def test_scattered_faults_have_nothing_in_common(tmp_path):
    rounds = honest(400, tables=["T1", "T2", "T3", "T4"])
    short_paid(rounds, lambda data: data["ref"].endswith("50"))
    found = checked(jsonl(tmp_path, rounds))
    assert (found["verdict"], found["in_common"], found["favours"]) == ("faults", [], [])


def test_a_game_that_mispays_a_third_of_its_rounds_gets_a_verdict(tmp_path):
    rounds = honest(300)
    refs = short_paid(rounds, lambda data: data["ref"][-1] in "024689")
    found = checked(jsonl(tmp_path, rounds))
    assert (faulty(found), len(refs) > 100, found["confidence"]) == (refs, True, "sure")


@pytest.mark.django_db
def test_a_change_of_commission_is_a_question_that_stops_the_import_until_it_is_answered(tmp_path):
    before, after = (RuleSet.from_options({"commission_percent": percent}) for percent in (5, 3))
    log = jsonl(tmp_path, [*honest(300, before), *honest(100, after, 2)])
    found = checked(log, *saving(tmp_path))
    assert (found["verdict"], asked(found), found["faults"]) == ("incomplete", ["rules_changed"], [])
    code, _out, err = run("import_rounds", log, "--rules", tmp_path / "rules.toml")
    assert (code, "confirmed = false" in err) == (2, True)
    imported_alike(log, found, tmp_path)
    assert checked(log, "--rules", tmp_path / "rules.toml")["verdict"] == "clean"


def test_missing_payouts_are_no_all_clear_unless_they_are_expected(tmp_path):
    rounds = honest()
    for data in rounds[::20]:
        data["hands"][0]["paid"] = None
    log = jsonl(tmp_path, rounds)
    found = checked(log)
    assert (found["verdict"], found["partly_checked"]) == ("incomplete", 10)
    assert [(gap["reason"], gap["count"]) for gap in found["not_checked"]] == [("lacks_a_payout", 10)]
    rules = write(tmp_path, 'base = "classic"\nexpected = ["partly_checked"]', "rules.toml")
    assert checked(log, "--rules", rules)["verdict"] == "clean"


def test_the_faults_come_as_csv_in_which_names_stay_text(tmp_path):
    fault = a_round("odd", alice={"paid": -20}, bob={"player": "=1+1", "cards": NIU_8, "paid": 13})
    log, table = jsonl(tmp_path, [fault, FAULTS["impossible"]]), tmp_path / "faults.csv"
    run("check_log", log, "--rules", "classic", "--timezone", "Asia/Shanghai", "--faults", table)
    assert list(csv.reader(table.read_text(encoding="utf-8-sig").splitlines())) == [
        ["ref", "played_at", "table", "player", "cause", "paid", "due"],
        ["odd", "2026-03-01T20:15:00+08:00", "T1", "'=1+1", "amount", "13.00", "20.00"],
        ["impossible", "2026-03-01T20:15:00+08:00", "T1", "", "impossible", "", ""],
    ]


@pytest.mark.parametrize("error", [MemoryError, ZeroDivisionError])
def test_a_crash_is_never_taken_for_a_verdict(tmp_path, monkeypatch, error):
    def crash(**_options):
        raise error

    monkeypatch.setattr("rounds.management.reading_options.check_files", crash)
    assert run("check_log", jsonl(tmp_path, [a_round()]))[0] == 2


def test_dates_that_read_both_ways_get_a_verdict_but_save_no_guess(tmp_path):
    rounds = [a_round(f"R{day}", played_at=f"0{day}/03/2026 20:15") for day in (1, 2)]
    found = checked(jsonl(tmp_path, rounds))
    assert (found["checked"], "date_order" in found["profile"]) == (2, False)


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


@pytest.mark.django_db
def test_the_saved_profile_and_rules_import_to_the_same_findings(tmp_path):
    made_up = random_log(Random(3), 200, stake="multiple of a table's base", types="words", scheme="made up")
    log = write(tmp_path, made_up.text, made_up.name)
    found = checked(log, *saving(tmp_path))
    assert faulty(found) == made_up.mispaid
    imported_alike(log, found, tmp_path)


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
