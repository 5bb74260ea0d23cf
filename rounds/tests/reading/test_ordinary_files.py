"""Files with traits from bug reports and real programs. Each gives the right value, or names the cause."""

import pytest

from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.models import LogEntry
from rounds.tests.imports.tables import (
    CLEAN,
    content_of,
    counts,
    imported,
    read,
    read_drafts,
    reading,
    run,
    swap,
    write,
)
from rounds.tests.support import OPERATOR, SAMPLES, a_round, record

INPUTS = SAMPLES / "inputs"
ZONE = ("--timezone", "Asia/Shanghai")
COLUMNS = (
    "round",
    "played_at",
    "table",
    "player",
    "display_name",
    "role",
    "cards",
    "bet",
    "claimed_type",
    "paid",
)
BY_POSITION = {f"#{number}": name for number, name in enumerate(COLUMNS, start=1)}
LIKE_CLEAN = {
    **{
        name: {}
        for name in (
            *("backtick_ids.csv", "backtick_everywhere.csv", "pandas_floats.csv", "zone_in_brackets.csv"),
            *("java_dates.csv", "row_times_differ.csv", "mysql_bits.tsv", "sat_out.csv", "bet_with_unit.csv"),
            *("sqlcmd.csv", "mongo.jsonl", "object_per_hand.json", "prefixed.log", "daily.zip"),
        )
    },
    "packed_hex.csv": {"card_codes": "byte"},
    "dump_without_names.sql": {"columns": BY_POSITION},
}


def drafts(name, **options):
    return list(read_drafts(INPUTS / name, reading(**options)))


@pytest.mark.parametrize("name", LIKE_CLEAN)
def test_it_gives_the_rounds_of_the_clean_file(name):
    assert content_of(drafts(name, **LIKE_CLEAN[name])) == content_of(drafts("clean.csv"))


@pytest.mark.parametrize(
    ("name", "options", "field", "value"),
    [
        ("one_gbk_name.csv", {"encoding": "gbk"}, "name", "毛毛"),
        ("mysql_outfile_backslash.csv", {}, "name", "\\(^o^)/"),
        ("mysql_outfile_quote.csv", {}, "name", '"Ace" Li'),
        ("excel_accounting.csv", {}, "paid", 0),
        ("bool_true.xlsx", {}, "robot", True),
        ("text_then_runs.xlsx", {}, "name", "bob123"),
        ("emoji_escaped.xlsx", {}, "name", "小明😀"),
        ("float_dust.xlsx", {}, "bet", 1000),
    ],
)
def test_a_cell_keeps_its_value(name, options, field, value):
    hands = [hand for draft in drafts(name, **options) for hand in draft.hands]
    names = ("player", "display_name") if field == "name" else (field,)
    assert value in [getattr(hand, name) for hand in hands for name in names]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("two_units.csv", "different units"),
        ("unsigned_amounts.csv", "sign is probably in another column"),
        ("html_table.xls", "web page"),
        ("dump_without_names.sql", "does not name its columns"),
        ("poi_formula.xlsx", "formula"),
    ],
)
def test_a_stop_names_the_real_cause(name, cause):
    code, _out, err = run("import_rounds", INPUTS / name, *ZONE)
    assert (code, cause in err, LogEntry.objects.count()) == (2, True, 0)


@pytest.mark.parametrize(
    ("written", "options", "right"),
    [
        ("2026-03-01 8:15:00 (PM)", {}, "2026-03-01T12:15"),
        ("26-Mar-01 20:15", {"date_order": "ymd"}, "2026-03-01T12:15"),
        ("2026-03-01 12:15:00 (UTC)", {}, "2026-03-01T12:15"),
    ],
)
def test_a_time_is_read_as_it_was_meant(tmp_path, written, options, right):
    first = read(tmp_path, swap(CLEAN, ("2026-03-01 20:15:00", written)), **options)[0]
    assert first.played_at.isoformat()[:16] == right


@pytest.mark.django_db
def test_an_id_that_is_on_record_uncleaned_stops_before_it_is_doubled(source, tmp_path):
    record(source, a_round("`R1"))
    code, _out, err = run("import_rounds", write(tmp_path, CLEAN.replace("\nR", "\n`R")), *ZONE)
    assert (code, "would be there twice" in err) == (2, True)
    assert [found.ref for found in all_rounds(OPERATOR, RoundFilter())] == ["`R1"]


@pytest.mark.django_db
def test_several_files_are_one_import_and_a_round_may_span_two(tmp_path):
    header, *rows = CLEAN.splitlines(keepends=True)
    paths = [
        write(tmp_path, header + "".join(part), f"{at}.csv") for at, part in enumerate([rows[:2], rows[2:]])
    ]
    assert counts(imported(paths[0], paths[1], *ZONE)) == {"recorded": 2}


@pytest.mark.django_db
def test_a_round_that_an_export_cut_in_two_is_mended_by_the_whole_file():
    cut = imported(INPUTS / "cut_short.csv", *ZONE)
    assert cut["flagged"] == 1
    _code, out, _err = run("import_rounds", INPUTS / "clean.csv", *ZONE, "--dry-run")
    assert "--replace puts these in their place" in out
    dry, real = (imported(INPUTS / "clean.csv", *ZONE, "--replace", *more) for more in (["--dry-run"], []))
    assert (counts(dry), real["replaced"], real["refused"]) == (counts(real), 1, 0)
    stored = list(all_rounds(OPERATOR, RoundFilter()))
    assert content_of(stored) == content_of(drafts("clean.csv"))
    assert counts(imported(INPUTS / "clean.csv", *ZONE, "--replace")) == {"known": len(stored)}
    assert run("audit")[0] == 0
