import csv
import io
import json

import openpyxl
import pytest

from rounds.core.reported import format_known
from rounds.core.spreadsheets import guard
from rounds.exports import formats
from rounds.exports.rows import rows_of
from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.sources.services import add_source
from rounds.tests.imports.tables import counts, imported, run, write
from rounds.tests.support import OPERATOR, a_mispaid_round, a_partial_round, a_round, a_shared_round, record

pytestmark = pytest.mark.django_db
EXTENSIONS = ["csv", "jsonl", "xlsx"]
AWKWARD = [
    *(
        "=1+1",
        "+86",
        "-3",
        "@SUM(A1)",
        "＝1",
        "'=1",
        "''@",
        "'quoted",
        '="0012"',
        "{=1}",
        "NULL",
        "\\N",
        "'NULL",
    ),
    *(
        "#N/A",
        "1.5E+17",
        "0012",
        "12345678901234567890",
        "Total",
        "合计",
        "round",
        'a,"b";c',
        "a\r\nb",
        "a\tb",
    ),
    *("大象🐘", "<r>x</r>", "_x0041_", "a\x01b", "http://example.com/", "a\u2028b"),
]


def facts(source):
    return [
        (
            each.ref,
            each.played_at,
            each.table,
            each.rules.rule_set,
            each.bid,
            each.hands_dealt,
            each.status,
            [(*astuple(hand)[:10], hand.tax) for hand in each.hands],
            [(*astuple(bettor)[:8], bettor.tax) for bettor in each.bettors],
        )
        for each in all_rounds(OPERATOR.within(source), RoundFilter())
    ]


def astuple(hand):
    return [getattr(hand, name) for name in hand.__slots__]


def download(client, extension, query=""):
    response = client.get(f"/api/v1/exports/rounds.{extension}{query}")
    assert response.status_code == 200
    return b"".join(response.streaming_content)


@pytest.fixture
def awkward_rounds(source):
    for text in AWKWARD:
        bob = {"player": text, "display_name": text, "claimed_type": text if text[-1] not in "0236" else None}
        record(source, a_round(text, table=text, bob=bob))


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_an_export_imports_again_as_first_recorded_whatever_the_other_profile(
    source, awkward_rounds, tmp_path, extension
):
    bob = {"seat": 0, "bet": "9999999.99", "paid": None, "balance": "0.10", "robot": True}
    rules = {"cap": "pro_rata", "commission_percent": "2.5"}
    record(source, a_round("own", rules=rules, bid=3, alice={"seat": 7, "robot": False, "bet": 0}, bob=bob))
    record(source, a_round("late", played_at="2026-03-01T20:15:00.123456Z", rules="club", table=None))
    record(source, a_round("no banker", rules="showdown", alice={"banker": False, "bet": 10}))
    profile = {
        "encoding": "gbk",
        "decimal_mark": ",",
        "card_codes": "byte",
        "columns": {"table+round": "round"},
    }
    other = add_source(name="other", rules="showdown", profile=profile, actor=OPERATOR)
    path = tmp_path / f"rounds.{extension}"
    assert run("export_rounds", "--output", path)[0] == 0

    summary = imported(path, "--source", "other")
    assert (summary["problems"], summary["warnings"]) == ([], [])
    assert facts(other) == facts(source)
    assert counts(imported(path)) == {"known": len(AWKWARD) + 3}


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_newer_kinds_of_round_import_again(api, source, tmp_path, extension, language):
    rounds = [
        a_partial_round("no player"),
        a_partial_round("no bid", bid=None, hands_dealt=5),
        a_round("taxed", alice={"paid": 9, "tax": 1}, bob={"tax": 0}),
        a_round("commission", rules={"commission_percent": 10}, alice={"paid": 9}),
        a_round("joker", rules="wild_jokers", bob={"cards": "7S 7H SJ BJ 2C"}),
        a_shared_round("house"),
        a_shared_round("nobody bet", bettors=[]),
        a_shared_round("unknown bets", banker={"player": "alice"}, bob={"bets": None}, partial=True),
        a_shared_round("kinds", rules="bull_bull", bob={"bets": [{"seat": 3, "bet": 1, "kind": "equal"}]}),
    ]
    for data in rounds:
        record(source, data)
    other, path = add_source(name="other", actor=OPERATOR), tmp_path / f"rounds.{extension}"
    path.write_bytes(download(api, extension, f"?language={language}"))
    summary = imported(path, "--source", "other")
    assert (summary["problems"], summary["warnings"]) == ([], [])
    assert facts(other) == facts(source)
    assert counts(imported(path)) == {"known": len(rounds)}


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_bettors_own_export_imports_without_a_false_finding(client_of, source, tmp_path, extension):
    record(source, a_shared_round(banker={"player": "alice", "paid": 12}))
    other, path = add_source(name="other", actor=OPERATOR), tmp_path / f"rounds.{extension}"
    path.write_bytes(download(client_of("b", players=["bob"]), extension))
    imported(path, "--source", "other")
    [copy] = all_rounds(OPERATOR.within(other), RoundFilter())
    assert ([bettor.player for bettor in copy.bettors], copy.status) == (["bob"], "partly_checked")


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_last_columns_are_on_every_row(api, source):
    bob = {"cards": "3H 8D 9D JS KS", "claimed_type": "niu_9"}
    stored = record(source, a_round(rules={"commission_percent": 5}, bid=2, alice={"paid": -60}, bob=bob))
    record(source, a_partial_round("R2"))
    rows = table(download(api, "csv"))
    assert list(rows[0])[20:26] == ["source", "round_id", "commission", "multiplier", "findings", "round_bid"]
    assert [list(row.values())[21:26] for row in rows[:2]] == [
        [str(stored.id), "0.00", "", "", "2"],
        [str(stored.id), "3.00", "3", "wrong_type wrong_payout", "2"],
    ]
    assert [rows[4][name] for name in ("player", "due", "net", "due_low", "due_high")] == [
        "",
        "",
        "",
        "0.00",
        "",
    ]


def test_a_players_download_marks_their_rows_and_is_in_their_language(client_of, source):
    record(source)
    bob = client_of("b", players=["bob"])
    query = bob.get("/rounds/", headers={"Accept-Language": "zh-hans"}).context["download"]
    rows = table(download(bob, "csv", f"?{query}"))
    assert [(row["玩家"], row["实际牌型"], row["本人"]) for row in rows] == [
        ("alice", "牛一", ""),
        ("bob", "没牛", "是"),
    ]


def test_no_text_becomes_a_formula(awkward_rounds, api):
    content = download(api, "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    for row in table(content):
        assert not any(
            row[name].startswith(tuple("=+-@＝")) for name in ("round", "table", "player", "claimed_type")
        )
    sheet = openpyxl.load_workbook(io.BytesIO(download(api, "xlsx"))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert {"=1+1", "0012", "大象🐘"} <= {cell.value for cell in sheet["E"]}
    assert sheet["N3"].value == -10


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_corrections_are_left_behind_with_a_warning(source, tmp_path, extension):
    record(source, a_mispaid_round())
    assert run("withdraw_rounds", "--ref", "R1", "--reason", "wrong zone")[0] == 0
    path = tmp_path / "rounds"
    run("export_rounds", "--format", extension, "--status", "withdrawn", "--output", path)
    summary = imported(path)
    assert counts(summary) == {"recorded": 1, "flagged": 1}
    assert "corrections" in summary["warnings"][0]


def test_the_command_writes_jsonl_by_default_and_takes_filters(source):
    record(source)
    record(source, a_mispaid_round("R2"))
    assert [json.loads(line)["ref"] for line in run("export_rounds")[1].splitlines()] == ["R1", "R2"]
    assert json.loads(run("export_rounds", "--status", "flagged")[1])["ref"] == "R2"
    assert run("export_rounds", "--since", "yesterday")[0] == 2


def test_a_player_exports_only_what_the_table_showed_them(source, client_of, client):
    record(source, a_round(alice={"display_name": "Ace", "balance": 777, "robot": True}))
    record(source, a_round("R2", bob={"player": "carol"}))
    bob = client_of("bo", players=["bob"])
    for extension in ("csv", "jsonl"):
        text = download(bob, extension).decode()
        assert "Ace" in text
        assert not any(secret in text for secret in ("alice", "777.00", "carol", "R2"))
    assert client.get("/api/v1/exports/rounds.csv").status_code == 401


def test_errors_are_json_whatever_was_asked_for(api):
    assert api.get("/api/v1/exports/rounds.csv", headers={"Accept": "text/csv"}).status_code == 200
    response = api.get("/api/v1/exports/rounds.csv?tabel=T1", headers={"Accept": "text/csv"})
    assert (response.status_code, response.json()["errors"][0]["attr"]) == (400, "tabel")
    assert api.get("/api/v1/exports/rounds.pdf").status_code == 404


def test_a_workbook_refuses_more_than_a_sheet_holds(source, api, tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "SHEET_ROWS", 3)
    record(source)
    download(api, "xlsx")
    record(source, a_round("R2"))
    assert api.get("/api/v1/exports/rounds.xlsx").json()["errors"][0]["code"] == "too_long"
    earlier = write(tmp_path, "earlier", "rounds.xlsx")
    assert (run("export_rounds", "--output", earlier)[0], earlier.read_text()) == (2, "earlier")


def test_the_csv_is_what_the_csv_module_would_write(source, awkward_rounds, monkeypatch):
    monkeypatch.setattr(formats, "BLOCK", 1000)
    for data in (
        a_partial_round("partial"),
        a_shared_round(),
        a_mispaid_round(rules={"commission_percent": 5}),
    ):
        record(source, data)
    actor, expected = OPERATOR.within(source), io.StringIO()
    for each in all_rounds(actor, RoundFilter()):
        csv.writer(expected).writerows(rows_of(each, source, guard, format_known))
    blocks = formats.export(actor, RoundFilter(), "csv")
    _header, _end, first = next(blocks).partition(b"\r\n")
    assert b"".join([first, *blocks]).decode() == expected.getvalue()


@pytest.mark.parametrize(("extension", "lines"), [("jsonl", 0), ("csv", 1)])
def test_an_export_of_no_rounds_is_an_empty_file(api, source, extension, lines):
    response = api.get(f"/api/v1/exports/rounds.{extension}")
    assert (response.status_code, len(b"".join(response.streaming_content).splitlines())) == (200, lines)
