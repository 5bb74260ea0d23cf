"""Logs that are not ours to ship, against their true answers. Without their folders, these tests skip."""

import csv
import gzip
import json
from itertools import groupby

import pytest
import tomli_w

from rounds.tests.checking.support import asked, checked, faulty, imported_alike, saved, saving
from rounds.tests.imports.server_logs import LOGS, expected_of
from rounds.tests.imports.tables import run, write
from rounds.tests.support import outside_folder

PIECES = 10


def each_log_of(folder, quick=(), where=lambda name, expected: True):
    """CI has time only for the `quick` ones."""
    answers = outside_folder(folder) / "expected.json"
    return pytest.mark.parametrize(
        ("log", "expected"),
        [
            pytest.param(
                answers.with_name(name),
                expected,
                id=name,
                marks=() if name.split(".")[0] in quick else pytest.mark.thorough,
            )
            for name, expected in (json.loads(answers.read_bytes()) if answers.exists() else {}).items()
            if where(name, expected)
        ],
    )


def as_ids(refs):
    """A round's id is its parts, in whichever order a ref joins them."""
    return {frozenset(ref.split("/") if isinstance(ref, str) else ref) for ref in refs}


@pytest.mark.django_db
@each_log_of(
    "servers",
    quick=("h5server_brnn", "noxue_games"),
    where=lambda name, _expected: not name.startswith("wfd"),
)
def test_a_further_servers_log_is_checked_and_imported(log, expected, tmp_path):
    found = checked(log, *saving(tmp_path))
    accused, planted, bugs = map(as_ids, (faulty(found), expected["faulty"], expected.get("server_bug", ())))
    assert found["checked"] >= 0.95 * expected["rounds"], found["failure"]
    assert len(accused & planted) >= 0.9 * len(planted)
    assert accused - planted - bugs == set()
    assert {fault["cause"] for fault in found["faults"] if as_ids([fault["ref"]]) <= bugs} <= {"tie"}
    assert asked(found) == ["rules_changed"] * ("changes_at" in expected)
    assert found["signs"] == []
    stored = imported_alike(log, found, tmp_path)
    assert all(stake.player or stake.banker for record in stored for stake in record.stakes)
    assert all(2020 < record.played_at.year < 2027 for record in stored)


@pytest.mark.thorough
def test_a_log_without_bankers_or_bets_accuses_nobody(further_servers):
    expected = json.loads((further_servers / "expected.json").read_bytes())["wfd_matchstream.log.gz"]
    found = checked(further_servers / "wfd_matchstream.log.gz")
    assert found["verdict"] != "clean"
    assert as_ids(faulty(found)) <= as_ids(expected["faulty"])


@pytest.mark.thorough
@pytest.mark.parametrize("name", LOGS)
def test_a_log_needs_no_shipped_profile(server_logs, name):
    expected, found = expected_of(server_logs, name), checked(server_logs / name, "--no-shipped-profiles")
    assert [fault["line"] for fault in found["faults"]] == expected["faulty_lines"]
    assert (found["rounds"], found["unread"], found["failure"]) == (expected["rounds"], 0, [])


@each_log_of("cheats", quick=("honest_four_cards", "rigged_table"))
def test_a_cheat_is_caught_and_an_honest_game_is_clean(log, expected, tmp_path):
    found = checked(log)
    assert set(expected["signs"]) <= {sign["sign"] for sign in found["signs"]}
    assert set(expected.get("names", ())) <= {name for sign in found["signs"] for name in sign["players"]}
    assert set(expected.get("questions", ())) <= set(asked(found))
    assert (found["verdict"] == "clean") == log.name.startswith("honest")
    assert found["rounds"] == expected["rounds"]
    if rules := expected.get("refs_need_rules"):
        assert expected["favours"] in found["favours"]
        found = checked(log, "--rules", write(tmp_path, tomli_w.dumps(rules), "rules.toml"))
    assert faulty(found) == set(expected["faulty_refs"])
    assert len(found["rule_sets"]) == expected.get("rule_sets", 1)
    assert "favours" not in expected or expected["favours"] in found["favours"]


@pytest.mark.django_db
@each_log_of(
    "ordinary",
    quick=("foreign", "row_a_hand", "shipper_time", "zero_left_out", "cancelled"),
    where=lambda _name, expected: expected["kind"] == "same",
)
def test_an_ordinary_export_gives_the_rounds_of_the_reference(log, expected, tmp_path):
    found = checked(log, *expected["options"], *saving(tmp_path))
    if found["failure"] and expected.get("may_stop"):
        return
    assert (found["checked"], sorted(faulty(found))) == (expected["rounds"], expected["faulty"])
    stored = imported_alike(log, found, tmp_path)
    assert f"{min(record.played_at for record in stored):%Y-%m-%dT%H:%M:%SZ}" == expected["first_time"]
    assert expected["a_player"] in {hand.player for record in stored for hand in record.hands}


# Each one's exit code, whether its listed rounds must be faults, and something that the verdict says.
OWN_ANSWERS = {
    "payout_missing": (1, True, "138 were checked in full"),
    "no_time": (1, True, "has no times"),
    "damaged": (2, False, "damaged"),
    "rigged_table": (1, True, "at table “8807”"),
    "bomb_pays_1": (3, False, "Bomb"),
    "niu_niu_pays_1": (3, False, "Niu-niu pays ×1"),
    "cut_10_percent": (3, True, "10%"),
    "third_unread": (3, False, "could not be read: 50"),
    "third_skipped": (1, True, "all were checked in full"),
    "unnamed_robots": (1, True, "3 rounds"),
}


@each_log_of("ordinary", quick=OWN_ANSWERS, where=lambda _name, expected: expected["kind"] == "own")
def test_an_ordinary_log_gets_no_false_all_clear(log, expected, tmp_path):
    exit_code, are_found, words = OWN_ANSWERS[log.name.split(".")[0]]
    faults = write(tmp_path, "ref\n", "faults.csv")
    code, out, err = run("check_log", log, *expected["options"], "--faults", faults)
    accused = {row["ref"] for row in csv.DictReader(faults.read_text(encoding="utf-8-sig").splitlines())}
    assert (code, words in out + err) == (exit_code, True), out + err
    assert accused == set(expected["faulty"] if are_found else ())


def day_by_day(lines, folder, name, head=""):
    """The findings on each piece, which is checked with what the one before it saved."""
    size, given = -(-len(lines) // PIECES), ()
    for start in range(0, len(lines), size):
        yield checked(
            write(folder, head + "".join(lines[start : start + size]), name), *given, *saving(folder)
        )
        given = saved(folder)


@each_log_of("cheats", where=lambda name, _expected: name.startswith(("honest.", "two_rooms.")))
def test_daily_pieces_give_the_faults_of_the_whole(log, expected, tmp_path):
    lines = gzip.decompress(log.read_bytes()).decode().splitlines(keepends=True)
    days = list(day_by_day(lines, tmp_path, "day.jsonl"))
    assert set().union(*map(faulty, days)) == set(expected["faulty_refs"])
    assert [asked(day) for day in days] == [[]] * PIECES


@each_log_of("servers", where=lambda name, _expected: name.startswith("noxue"))
def test_daily_pieces_of_private_rooms_accuse_hardly_anyone(log, expected, tmp_path):
    head, *rows = gzip.decompress(log.read_bytes()).decode().splitlines(keepends=True)
    key = [head.strip().split(",").index(name) for name in ("room_id", "current")]
    rounds = groupby(rows, lambda row: [next(csv.reader([row]))[at] for at in key])
    days = list(day_by_day(["".join(hands) for _id, hands in rounds], tmp_path, "day.csv", head))
    accused, wrong = (
        as_ids(set().union(*map(faulty, days))),
        as_ids(expected["faulty"] + expected["server_bug"]),
    )
    assert [day["failure"] for day in days] == [[]] * PIECES
    assert len(accused - wrong) <= 5
    assert len(accused & wrong) >= 0.8 * len(wrong)
