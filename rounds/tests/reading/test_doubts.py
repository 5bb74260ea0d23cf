"""Whatever could be read two ways stops the file or refuses the round. Nothing is guessed."""

import gzip
import json
from datetime import datetime

import pytest

from rounds.reading.stop import Stop
from rounds.tests.imports.tables import (
    CLEAN,
    as_csv,
    as_xlsx,
    content_of,
    read,
    rows_of,
    swap,
)
from rounds.tests.support import a_round

HEADER, *HANDS = ROWS = rows_of()
NUMBERED = (
    "round,time,player,role,cards,bet,type,paid\n"
    "1,2026-03-01 20:15,a,1,2 20 6 26 44,,-1,10\n1,2026-03-01 20:15,b,0,54 23 9 42 60,10,0,-10\n"
)
SCATTERED = as_csv([HEADER, *sorted(HANDS, key=lambda row: row[3])])
MERGED = swap(
    CLEAN, ("\nR1,2026-03-01 20:15:00,T1,0012", "\n,,,0012"), ("\nR1,2026-03-01 20:15:00,T1,小", "\n,,,小")
)


def with_cell(row, column, value):
    rows = rows_of()
    rows[row][HEADER.index(column)] = value
    return rows


def add_sheet_without_header(sheet):
    other = sheet.parent.create_sheet("more")
    for row in HANDS[2:]:
        other.append(row)


# Day first, opened where months come first: 1 March became 3 January, and 25 March stayed text.
HALF_CONVERTED = [
    HEADER,
    *([row[0], datetime.fromisoformat("2026-01-03 20:15"), *row[2:]] for row in HANDS[:3]),
    *([row[0], "25/03/2026 09:05", *row[2:]] for row in HANDS[3:]),
]


def dated(first, second):
    return swap(CLEAN, ("2026-03-01", first), ("2026-03-25", second))


WHOLE_POINTS = swap(CLEAN, (".5", ""))
TEXT_CARDS = swap(
    NUMBERED, ("2 20 6 26 44", "2D 4C 6D 10C QH"), ("54 23 9 42 60", "6S 7C 9D 10H QS"), (",-1,", ",no_niu,")
)
# A file, the options given, the option that settles the doubt, its value, and the same rounds in plain.
DOUBTS = {
    "no zone": (CLEAN, {"zone": None}, "timezone", "Asia/Shanghai", CLEAN),
    "day or month": (
        dated("03/04/2026", "04/04/2026"),
        {},
        "date_order",
        "dmy",
        dated("2026-04-03", "2026-04-04"),
    ),
    "only a null date shows the order": (
        dated("01/03/2026", "12/31/1969"),
        {},
        "date_order",
        "dmy",
        dated("2026-03-01", "1969-12-31"),
    ),
    "both orders": (
        dated("13/03/2026", "03/25/2026"),
        {},
        "date_order",
        "dmy",
        dated("2026-03-13", "2026-25-03"),
    ),
    "against the given order": (
        dated("03/01/2026", "03/25/2026"),
        {"date_order": "dmy"},
        "date_order",
        "mdy",
        CLEAN,
    ),
    "a point or thousands": (swap(WHOLE_POINTS, ("1480", "1.480")), {}, "decimal_mark", ",", WHOLE_POINTS),
    "a comma both ways": (
        swap(as_csv(ROWS, delimiter=";"), (".5", ",5"), ("1480", "1,480")),
        {},
        "decimal_mark",
        ",",
        swap(CLEAN, ("1480", "1.48")),
    ),
    "typed into a workbook": (
        as_xlsx(with_cell(2, "bet", "1.480")),
        {},
        "decimal_mark",
        ".",
        swap(CLEAN, (",1480", ",1.48")),
    ),
    "an unknown header": (swap(CLEAN, ("cards", "tiles")), {}, "columns", {"tiles": "cards"}, CLEAN),
    "two aliases": (
        swap(CLEAN, ("table,player", "name,user id")),
        {},
        "columns",
        {"name": "ignore"},
        swap(CLEAN, ("table", "other")),
    ),
    "one header twice": (swap(CLEAN, ("table", "paid")), {}, "columns", {"#3": "table"}, CLEAN),
    "refs that restart": (
        swap(CLEAN, ("R2", "R1")),
        {},
        "columns",
        {"table+round": "round"},
        swap(CLEAN, ("R1", "T1/R1"), ("R2", "T2/R1")),
    ),
    "card numbers": (NUMBERED, {"type_codes": {"-1": "no_niu"}}, "card_codes", "byte", TEXT_CARDS),
    "type numbers": (NUMBERED, {"card_codes": "byte"}, "type_codes", {"-1": "no_niu"}, TEXT_CARDS),
    "a wrong encoding": (CLEAN.encode("gbk"), {"encoding": "utf-8"}, "encoding", "gbk", CLEAN),
    "too few names to tell the encoding": (CLEAN.encode("gbk"), {}, "encoding", "gbk", CLEAN),
    "UTF-16 without its mark": (CLEAN.encode("utf-16-le"), {}, "encoding", "utf-16-le", CLEAN),
    "a blank table": (swap(MERGED, ("T2", "")), {}, "merged_cells", "across", swap(CLEAN, ("T2", "T1"))),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_names_the_option_that_settles_it(tmp_path, name):
    content, given, option, settled, plain = DOUBTS[name]
    with pytest.raises(Stop) as stop:
        read(tmp_path, content, **given)
    assert stop.value.attr == option
    assert "--" + option.replace("_", "-").removesuffix("s") in str(stop.value)
    results = read(tmp_path, content, **given | {"zone" if option == "timezone" else option: settled})
    assert results[0].hands
    assert content_of(results) == content_of(read(tmp_path, plain))


@pytest.mark.parametrize(("choice", "table"), [("across", "T1"), ("within", "")])
def test_a_blank_table_is_what_the_option_says(tmp_path, choice, table):
    assert read(tmp_path, swap(MERGED, ("T2", "")), merged_cells=choice)[1].table == table


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rounds"),
        (as_csv([HEADER, ["Total"]]), "no rounds"),
        ("[]", "no rounds"),
        (as_csv([*ROWS[:3], [",".join(HANDS[2])], *HANDS[3:]]), "Line 4: This row holds a hand"),
        (as_csv(ROWS[:4]) + as_csv([HEADER, *HANDS[3:]], delimiter=";"), "Line 6: This row holds a hand"),
        (as_xlsx(ROWS[:3], add_sheet_without_header), "“more” holds hands, but has no header"),
        (as_xlsx(HALF_CONVERTED), "swapped their days and months"),
        (as_xlsx([]), "no rounds"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (as_xlsx(ROWS)[:-40], "cut short"),
        (json.dumps([a_round(), a_round("R2")])[:-1], "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged"),
        (swap(CLEAN, ("小马", '"小马')), "Line 4: A quotation mark"),
        (swap(CLEAN, ("阿牛", '"阿牛'), ("小马", '小马"')), "Line 2: A quotation mark"),
        ((CLEAN * 3).encode() + "R3,,,大".encode()[:-1], "Line 19: This is not valid utf-8"),
        (as_xlsx(with_cell(1, "paid", "=-I3-I4")), "row 2, column “paid”: This formula has no saved result"),
    ],
)
def test_a_broken_or_empty_file_stops(tmp_path, content, cause):
    with pytest.raises(Stop, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "code", "place"),
    [
        (as_csv(with_cell(1, "round", "")), "missing_field", "Line 2, column “round”"),
        (as_csv(with_cell(3, "round", "")), "missing_field", "Line 4, column “round”"),
        (as_csv([HEADER, *HANDS[:2], *HANDS[3:], with_cell(3, "round", "")[3]]), "missing_field", "Line 6"),
        (as_csv(with_cell(3, "cards", "")), "missing_field", "Line 4, column “cards”"),
        (
            swap(CLEAN, ("小马,player,2H 3D 4C 6H 8D", "Sum Ting,,")),
            "missing_field",
            "Line 4, column “cards”",
        ),
        (as_csv(with_cell(3, "played_at", "2026-03-01 20:26")), "bad_value", "Line 4, column “played_at”"),
        (as_csv(with_cell(2, "role", "guest")), "bad_value", "Line 3, column “role”"),
        (as_csv(with_cell(1, "bid", "many")), "bad_value", "Line 2, column “bid”"),
        (as_csv(with_cell(3, "player", "a\0b")), "bad_value", "Line 4, column “player”"),
        (as_csv(with_cell(3, "player", "#N/A")), "bad_value", "Line 4, column “player”"),
        (as_csv(with_cell(3, "player", "1.23457E+17")), "bad_value", "Line 4, column “player”"),
        (as_xlsx(with_cell(3, "player", 123456789012345678.0)), "bad_value", "row 4, column “player”"),
        (swap(CLEAN, (",-1480", ",-1,480")), "malformed", "Line 3: The row has 10 cells"),
        (swap(CLEAN, (",1480,,", ",1480,")), "malformed", "Line 3: The row has 8 cells"),
        (as_csv([*ROWS[:4], HANDS[2], *HANDS[3:]]), "duplicate_player", "Line 5"),
    ],
)
def test_a_bad_row_refuses_its_whole_round_and_no_other(tmp_path, content, code, place):
    refused, other = read(tmp_path, content)
    assert (refused.code, other.ref, len(other.hands)) == (code, "R2", 2)
    assert place in str(refused.detail)


def test_a_round_with_no_ref_or_time_takes_neither_from_the_round_above(tmp_path):
    clean = content_of(read(tmp_path, CLEAN))
    assert content_of(read(tmp_path, swap(CLEAN, ("R2", "")))) == {"R1": clean["R1"], "": "missing_field"}
    assert content_of(read(tmp_path, swap(MERGED, ("2026-03-25 09:05:00", "")))) == clean | {
        "R2": "missing_field"
    }


def test_a_file_cut_inside_a_row_never_gives_a_round_short_of_that_hand(tmp_path):
    start = CLEAN.rindex("R1,")
    for end in range(start + 1, CLEAN.index(",-9.5") + 1):
        assert content_of(read(tmp_path, CLEAN[:end])) == {"R1": "malformed"}, CLEAN[start:end]


def test_under_a_cap_scattered_rows_need_seats(tmp_path):
    capped = as_csv(
        [[*row, "rules" if row == HEADER else '{"cap": "pro_rata"}'] for row in rows_of(SCATTERED)]
    )
    with pytest.raises(Stop, match="missing: seat"):
        read(tmp_path, capped)
    seated = as_csv([[*row, seat] for row, seat in zip(rows_of(capped), ["seat", *"54321"], strict=True)])
    assert [hand.player for hand in read(tmp_path, seated)[0].hands] == ["阿牛", "小马", "0012"]


def test_in_json_a_fault_refuses_only_its_own_round(tmp_path):
    rounds = [
        a_round("zone", played_at="2026-03-01 20:15"),
        a_round("order", played_at="03/04/2026 1:00Z"),
        7,
        a_round(),
    ]
    lines = '{"ref": "cut\n' + "".join(json.dumps(each) + "\n" for each in rounds)
    results = read(tmp_path, lines, "log.jsonl", zone=None)
    assert [each.code for each in results[:-1]] == ["malformed", "bad_time", "bad_time", "malformed"]
    assert ([each.line for each in results[:-1]], results[-1].ref) == ([1, 2, 3, 4], "R1")


def test_hidden_sheets_are_read_only_when_named(tmp_path):
    def add_hidden(sheet):
        hidden = sheet.parent.create_sheet("old")
        hidden.sheet_state = "hidden"
        for row in [HEADER, *HANDS[3:]]:
            hidden.append(row)

    content = as_xlsx(ROWS[:4], add_hidden)
    assert [each.ref for each in read(tmp_path, content)] == ["R1"]
    assert [each.ref for each in read(tmp_path, content, sheet="old")] == ["R2"]
