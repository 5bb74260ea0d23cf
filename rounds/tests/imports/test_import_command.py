import json
from collections import Counter

import pytest

from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.models import Import, LogEntry, Refusal, Round
from rounds.sources.services import change_source
from rounds.tests.imports.tables import CLEAN, counts, import_in_batches, imported, run, write
from rounds.tests.support import OPERATOR, SAMPLES, a_mispaid_round, a_round
from rules import format_amount

pytestmark = pytest.mark.django_db
ZONE = ("--timezone", "Asia/Shanghai")
CLUB_LOG = SAMPLES / "club_log.csv"


def jsonl(folder, *rounds):
    return write(folder, "".join(json.dumps(each) + "\n" for each in rounds), "log.jsonl")


def stored():
    return list(all_rounds(OPERATOR, RoundFilter()))


@pytest.mark.parametrize(("name", "options"), [("club_log.csv", ()), ("club_log.gbk.csv", ZONE)])
def test_the_club_log_gives_its_expected_results_and_only_once(name, options):
    expected = json.loads((SAMPLES / "club_log.expected.json").read_text(encoding="utf-8"))
    first = imported(SAMPLES / name, *options)
    assert counts(first) == {"recorded": expected["recorded"], "flagged": 16, "refused": 4}
    assert {each["ref"]: each["code"] for each in first["problems"]} == expected["refused"]
    records = stored()
    flagged = {
        each.ref: sorted({finding.code for finding in each.findings}) for each in records if each.findings
    }
    assert flagged == expected["flagged"]
    nets = Counter()
    for hand in (hand for each in records for hand in each.hands):
        nets[hand.player] += hand.net
    assert {player: format_amount(net) for player, net in nets.items()} == expected["net"]

    second = imported(SAMPLES / name, *options)
    assert (counts(second), second["import"]) == ({"known": 396, "refused": 4}, first["import"])
    assert LogEntry.objects.count() == 400
    assert run("audit")[0] == 0


def test_the_summary_says_how_text_was_read():
    summary = imported(SAMPLES / "club_log.gbk.csv", *ZONE, "--dry-run")
    assert (summary["encoding"], summary["names"][:2]) == ("gb18030", ["Zoé", "大象"])


def test_each_hard_round_gets_its_own_verdict():
    summary = imported(SAMPLES / "hard.jsonl")
    verdicts = {each["ref"]: each["code"] for each in summary["problems"]}
    verdicts |= {each.ref: each.findings[0].code if each.findings else "ok" for each in stored()}
    lines = (SAMPLES / "hard.jsonl").read_text(encoding="utf-8").splitlines()
    assert verdicts == {each["ref"]: each["expected"] for each in map(json.loads, lines)}


def test_a_dry_run_counts_the_same_and_writes_nothing(tmp_path):
    path = jsonl(tmp_path, a_round(), a_mispaid_round("R2"), a_round(), a_mispaid_round())
    dry = imported(path, "--dry-run")
    assert (dry["import"], Import.objects.count(), LogEntry.objects.count()) == (None, 0, 0)
    real = imported(path)
    assert counts(real) == {"recorded": 2, "flagged": 1, "refused": 1}
    assert dry == real | {"import": None}
    assert (real["problems"][0]["line"], real["problems"][0]["code"]) == (4, "conflict")


def test_killed_halfway_and_run_again_it_doubles_nothing(source):
    def die_halfway(phase, share):
        if phase == "recording" and share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_in_batches(source, CLUB_LOG, 100, die_halfway)
    summary = imported(CLUB_LOG)
    assert (summary["known"], summary["recorded"], summary["refused"]) == (198, 198, 4)
    assert (Import.objects.count(), Round.objects.count(), Refusal.objects.count()) == (1, 396, 4)


def test_one_bad_row_refuses_its_round_and_names_line_column_and_value(tmp_path):
    summary = imported(write(tmp_path, CLEAN.replace(",9.5,", ",nine,")), *ZONE)
    detail = "Line 4, column “bet”: “nine” is not an amount."
    assert summary["problems"] == [{"line": 4, "ref": "R1", "code": "bad_amount", "detail": detail}]
    assert [each.ref for each in stored()] == ["R2"]
    assert Refusal.objects.get().raw == "".join(
        CLEAN.replace(",9.5,", ",nine,").splitlines(keepends=True)[:4]
    )


def test_a_doubt_on_the_last_line_stops_before_any_write(tmp_path):
    last = "X,2026-03-20 10:00,T1,1,a,player,2H 3D 4C 6H 8D,1,,,1\n"
    code, out, err = run(
        "import_rounds", write(tmp_path, CLUB_LOG.read_text(encoding="utf-8") + last), "--force"
    )
    assert (code, out, LogEntry.objects.count(), Import.objects.count()) == (2, "", 0, 0)
    assert "Line 1576" in err
    assert "--timezone" in err


@pytest.mark.parametrize(("rounds", "mispaid", "stops"), [(50, 10, False), (50, 11, True), (49, 49, False)])
def test_too_many_findings_stop_unless_forced(tmp_path, rounds, mispaid, stops):
    path = jsonl(tmp_path, *((a_mispaid_round if n < mispaid else a_round)(f"R{n}") for n in range(rounds)))
    code, _out, err = run("import_rounds", path)
    assert (code, "--force" in err, Round.objects.count()) == ((2, True, 0) if stops else (0, False, rounds))
    assert "check_log" in err
    imported(path, "--force")
    assert Round.objects.count() == rounds


def test_a_payout_under_an_unknown_header_is_not_passed_over(tmp_path):
    path = write(tmp_path, CLEAN.replace("paid", "coins"))
    code, _out, err = run("import_rounds", path, *ZONE)
    assert (code, "“coins”" in err, "--force" in err) == (2, True, True)
    forced = imported(path, *ZONE, "--force", "--dry-run")
    assert (counts(forced), forced["ignored_columns"]) == ({"recorded": 2, "unchecked": 2}, ["coins"])
    assert counts(imported(path, *ZONE, "--column", "coins=paid")) == {"recorded": 2}


def test_a_flag_beats_a_profile_file_which_beats_the_source(tmp_path, source):
    change_source(source=source, actor=OPERATOR, timezone="UTC", profile={"columns": {"gold": "paid"}})
    profile = write(tmp_path, '[columns]\ncoins = "paid"\n"table+round" = "round"', "profile.toml")
    path = write(tmp_path, CLEAN.replace("paid", "coins").replace("bid", "gold"))
    assert imported(path, "--profile", profile, "--dry-run")["ignored_columns"] == ["gold"]
    assert counts(imported(path, "--profile", profile, "--column", "gold=bid")) == {"recorded": 2}
    assert [each.ref for each in stored()] == ["T1/R1", "T2/R2"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--source", "nobody"), "no source"),
        (("--timezone", "Mars"), "not a time zone"),
        (("--encoding", "base64"), "not a text encoding"),
        (("--column", "coins=payed"), "no column “payed”"),
        (("--column", "coins=paid"), "no header “coins”"),
        (("--card-codes", "{"), "Not valid JSON"),
        (("--profile", "missing.toml"), "missing.toml"),
    ],
)
def test_a_wrong_option_is_named(options, cause):
    code, _out, err = run("import_rounds", CLUB_LOG, *options)
    assert code == 2
    assert cause in err


def test_refs_that_other_rounds_hold_are_not_blamed_on_the_rules(tmp_path):
    imported(jsonl(tmp_path, *(a_round(f"R{number}") for number in range(50))))
    clashing = jsonl(tmp_path, *(a_round(f"R{number}", table="elsewhere") for number in range(50)))
    code, _out, err = run("import_rounds", clashing)
    assert (code, "another round has their ref" in err, "wrong rules" in err) == (2, True, False)


def test_json_names_its_ignored_fields_and_cannot_be_renamed(source, tmp_path):
    path = write(tmp_path, json.dumps(a_round(room="T9", bob={"type": "牛一"})), "log.jsonl")
    code, _out, err = run("import_rounds", path, "--column", "room=table")
    assert (code, "only in a table" in err) == (2, True)
    (warning,) = imported(path)["warnings"]
    assert "“room”, “type”" in warning


def test_a_sources_saved_encoding_gives_way_to_utf_8_with_a_warning(source, tmp_path):
    change_source(source=source, actor=OPERATOR, profile={"encoding": "gbk"})
    summary = imported(write(tmp_path, CLEAN), *ZONE)
    assert summary["warnings"] == ["The file was read as UTF-8, though the profile says GBK."]
    assert "阿牛" in summary["names"]


def test_a_table_may_be_partial_and_report_its_tax(tmp_path):
    table = """round,played_at,player,role,cards,bet,bid,paid,tax,partial,hands_dealt
R1,2026-03-01 20:15,alice,banker,AD 2S 3C 5D KH,,1,9.5,0.5,,
R1,2026-03-01 20:15,bob,player,4S 5S 8S 9C JH,10,,-10,0,,
R2,2026-03-01 20:16,,banker,AD 2S 3C 5D KH,,,,,yes,3
R2,2026-03-01 20:16,bob,player,4S 5S 8S 9C JH,,,-10,0,yes,3
"""
    assert counts(imported(write(tmp_path, table), *ZONE)) == {"recorded": 2, "partly_checked": 1}
    whole, partial = sorted(stored(), key=lambda record: record.ref)
    assert ([hand.tax for hand in whole.hands], partial.bid, partial.hands_dealt) == ([50, 0], None, 3)


def test_an_export_of_the_wrong_source_says_that_it_is_empty():
    code, out, err = run("export_rounds")
    assert (code, out, "No round of the source default" in err) == (0, "", True)
    imported(SAMPLES / "hard.jsonl")
    assert run("export_rounds")[2] == ""
