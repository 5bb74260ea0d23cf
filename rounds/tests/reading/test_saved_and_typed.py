"""The same two rounds, as people and programs save them. Each must read exactly like the clean file."""

import gzip
import io
import json
import zipfile
from dataclasses import replace
from datetime import datetime

import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from rounds.core.profile import Profile
from rounds.reading.stop import Stop
from rounds.tests.imports.tables import (
    CLEAN,
    as_csv,
    as_xlsx,
    content_of,
    read,
    read_drafts,
    reading,
    rows_of,
    swap,
    write,
)
from rounds.tests.support import a_round

HEADER, *HANDS = ROWS = rows_of()
TOP, BODY = CLEAN.split("\n", 1)
# Enough different names for the encoding to be told.
NAMES = {
    "gbk": "陈大文 王小华 阿强 老王 小美 大龙 婷婷 牛魔王 张三 李四",
    "big5": "陳大文 王小華 阿強 老王 小美 大龍 婷婷 牛魔王 張三 李四",
    "cp1252": "Zoé Müller Jürgen André François Søren José Inês Björn Noël",
    "cp949": "김철수 이영희 박민수 최지우 정하늘 강호동 조수미 윤아름 장동건 임꺽정",
    "cp874": "สมชาย สมหญิง ประเสริฐ วิชัย มาลี สุดา อนันต์ กมล นภา ชัยวัฒน์",
}
TOTAL = ["Total", "", "", "", "", "", "1509.5", "", "0"]
MERGED = [
    HEADER,
    HANDS[0],
    *(["", "", "", *row[3:]] for row in HANDS[1:3]),
    HANDS[3],
    ["", "", "", *HANDS[4][3:]],
]
TYPED = [
    HEADER,
    *(
        [row[0], datetime.fromisoformat(row[1]), *row[2:6], *(each and float(each) for each in row[6:])]
        for row in HANDS
    ),
]


def zipped(content):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("log.csv", content)
    return saved.getvalue()


def merge_rounds(sheet):
    for span in ("A2:A4", "B2:B4", "C2:C4", "A5:A6", "B5:B6", "C5:C6"):
        sheet.merge_cells(span)


def pad_with_zeros(sheet):
    for cell in (sheet["D3"], sheet["D5"]):
        cell.value, cell.number_format = 12, "0000"


def move_second_round(sheet):
    sheet.parent.create_sheet("notes", 0).append(["Kept by the club"])
    other = sheet.parent.create_sheet("later")
    for row in [HEADER, *HANDS[3:]]:
        other.append(row[::-1])


def with_formula_results():
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(ROWS):
            sheet.write_row(number, 0, row)
        sheet.write_formula("I2", "=-I3-I4", None, 1489.4999999999998)
        sheet.write_rich_string("D2", "阿", book.add_format({"bold": True}), "牛")
    return saved.getvalue()


VARIANTS = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16")},
    "gbk": (NAMES["gbk"] + "\n" + CLEAN).encode("gbk"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress((NAMES["gbk"] + "\n" + CLEAN).encode("gbk")),
    "zip": zipped(CLEAN),
    "CR": CLEAN.replace("\n", "\r"),
    "no final line break": CLEAN.strip(),
    **{f"separator {each!r}": as_csv(ROWS, delimiter=each) for each in "\t;|"},
    "all quoted, with spaces": as_csv(ROWS, quoting=1).replace('","', '" , "').replace("\r", " \r"),
    "titles": "sep=,\nMarch, at the club\nTable,T1\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n,,,,,,,,\n\n"),
    "trailing separators": TOP + "\n" + BODY.replace("\n", ",\n"),
    "units": as_csv([HEADER, ["", "", "", "", "", "", "points", "", "points"], *HANDS]),
    "totals and a footer": as_csv(
        [*ROWS[:4], ["R1", "", "", "小计", "", "", "", "", "0"], *HANDS[3:], TOTAL, ["By Olga"]]
    ),
    "unlabelled totals": as_csv([*ROWS, ["", *TOTAL[1:]]]),
    "two files joined": as_csv(ROWS[:4]) + "\ufeff" + as_csv([HEADER, *HANDS[3:]]),
    "joined in another order": as_csv([*ROWS[:4], *(row[::-1] for row in [HEADER, *HANDS[3:]])]),
    "overlapping exports": CLEAN + CLEAN,
    "sorted by player, header and all": as_csv(sorted(ROWS, key=lambda row: row[3])),
    "merged cells": as_csv(MERGED),
    "merged, with the bid on top": swap(as_csv(MERGED), (",20,,", ",20,2,"), (",,2,40", ",,,40")),
    "only the round merged": as_csv(
        [[merged[0], *row[1:]] for merged, row in zip(MERGED, ROWS, strict=True)]
    ),
    "aliases": " Round ID ,TIME,Room,user_id,Banker,Hand,Stake (points),bid,Net\n" + BODY,
    "an own name beats an alias": as_csv([[*HEADER, "net", "name"], *([*row, "7", "x"] for row in HANDS)]),
    "700 other columns first": as_csv([[*(f"x{number}" for number in range(700)), *row] for row in ROWS]),
    "date and time": swap(CLEAN, ("played_at", "date,time"), (" 20:", ",20:"), (" 09:", ",09:")),
    "a clock as a number": swap(
        CLEAN, ("played_at", "date,time"), (" 20:15:00", ",201500"), (" 09:05:00", ",90500")
    ),
    "a serial day and its fraction": swap(
        CLEAN, ("played_at", "date,time"), ("2026-03-01 20:15:00", "46082,0.84375"), (" 09:", ",09:")
    ),
    "from pandas": swap(CLEAN, (",banker,", ",1.0,"), (",player,4S", ",0.0,4S"), ("KH,,", "KH,NaN,")),
    "an array of cards": swap(CLEAN, ("AD 2S 3C 5D KH", '"{AD,2S,3C,5D,KH}"')),
    "from Go": swap(CLEAN, (":00,T", ":00.000000 +0800 CST,T")),
    "a footer with commas": as_csv([*ROWS, ["Exported 2026-03-26 10:00, by the club, 2 rounds, page 1"]]),
    "five columns of cards": as_csv(
        [
            [*row[:5], *(row[5].split() if row != HEADER else [f"Card {n}" for n in "12345"]), *row[6:]]
            for row in ROWS
        ]
    ),
    "five columns of cards, in Chinese": as_csv(
        [
            [*row[:5], *(row[5].split() if row != HEADER else [f"牌{n}" for n in "12345"]), *row[6:]]
            for row in ROWS
        ]
    ),
    "base and multiple": as_csv(
        [
            [*row[:6], *stake, *row[7:]]
            for row, stake in zip(
                ROWS,
                [("base", "bet"), ("0.5", ""), ("0.5", "2960"), ("0.5", "x19"), ("5", "4倍"), ("5", "")],
                strict=True,
            )
        ]
    ),
    "database nulls": swap(CLEAN, (",,1,", ",\\N,1,"), (",,-", ",NULL,-"), (",,2,", ",-,2,")),
    "losing bids": swap(CLEAN, (",20,,", ",20,4,")),
    "Excel's text guard": swap(CLEAN, ("0012", '="0012"')),
    "day first": swap(CLEAN, ("2026-03-01", "01/03/2026"), ("2026-03-25", "25/03/2026")),
    "month first": swap(CLEAN, ("2026-03-01", "3/1/26"), ("2026-03-25", "3/25/26")),
    "one time in two spellings": CLEAN.replace("2026-03-01 20:15:00", "2026-03-01T12:15:00Z", 1),
    "typed amounts": swap(
        CLEAN, (",1480,", ',"1,480",'), ("-1480", "(1 480)"), (",20,", ",¥２０,"), (",40", ",+40")
    ),
    "decimal commas": swap(
        as_csv(ROWS, delimiter=";"), ("1489.5", "1.489,5"), ("9.5", "9,5"), ("1480", "1.480")
    ),
    "workbook of text": as_xlsx(ROWS),
    "workbook of dates and numbers": as_xlsx(TYPED),
    "workbook from 1904": as_xlsx(TYPED, lambda sheet: setattr(sheet.parent, "epoch", CALENDAR_MAC_1904)),
    "workbook with date and time": as_xlsx(
        [
            ["round", "日期", "时间", *HEADER[2:]],
            *([row[0], row[1].date(), row[1].time(), *row[2:]] for row in TYPED[1:]),
        ]
    ),
    "workbook with merged cells": as_xlsx(TYPED, merge_rounds),
    "workbook with padded numbers": as_xlsx(TYPED, pad_with_zeros),
    "workbook with a total to work out": as_xlsx([["March"], [], *TYPED, [*TOTAL[:8], "=SUM(I4:I8)"]]),
    "workbook of several sheets": as_xlsx(TYPED[:4], move_second_round),
    "workbook with formulas": with_formula_results(),
    "gzipped workbook": gzip.compress(as_xlsx(TYPED)),
}
ROUNDS = [a_round(bob={"player": "阿牛"}), a_round("R2")]
LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in ROUNDS)
JSON_VARIANTS = {
    "list": json.dumps(ROUNDS),
    "indented list": json.dumps(ROUNDS, indent=2).encode("utf-16"),
    "batch": json.dumps({"rounds": ROUNDS}, indent=1),
    "page of the API": json.dumps({"next": None, "results": ROUNDS}),
    "indented rounds": "\n".join(json.dumps(each, indent=2) for each in ROUNDS),
    "from Windows": ("\n" + LINES.replace("\n", " \r\n\r\n")).encode("utf-8-sig"),
    "GBK, gzipped": gzip.compress(
        LINES.replace('{"ref"', f'{{"club": "{NAMES["gbk"]}", "ref"').encode("gbk")
    ),
    "with a list of its own": LINES.replace('{"ref"', '{"data": [1], "ref"'),
}


def test_the_clean_file(tmp_path):
    first, second = read(tmp_path, CLEAN)
    assert (first.played_at.isoformat(), first.table, second.bid) == ("2026-03-01T12:15:00+00:00", "T1", 2)
    assert [(hand.seat, hand.player, hand.banker, hand.bet, hand.paid) for hand in first.hands] == [
        (1, "阿牛", True, None, 148950),
        (2, "0012", False, 148000, -148000),
        (3, "小马", False, 950, -950),
    ]


@pytest.mark.parametrize("name", VARIANTS)
def test_a_table_reads_like_the_clean_file(tmp_path, name):
    results = read(tmp_path, VARIANTS[name])
    assert (content_of(results), len(results)) == (content_of(read(tmp_path, CLEAN)), 2)


@pytest.mark.parametrize("name", JSON_VARIANTS)
def test_json_reads_like_plain_lines_whatever_its_name(tmp_path, name):
    assert content_of(read(tmp_path, JSON_VARIANTS[name], "log")) == content_of(read(tmp_path, LINES))


@pytest.mark.parametrize(
    ("encoding", "one", "other"),
    [
        ("big5", "陳大文", "小馬"),
        ("big5", "阿明", "王小華"),
        ("gbk", "陳大文", "小馬"),
        ("gb18030", "Zoé", "🐘"),
        ("cp1252", "Zoé", "Müller"),
        ("cp1252", "Müller", "Jürgen"),
    ],
)
def test_names_come_through_each_encoding(tmp_path, encoding, one, other):
    text = swap(CLEAN, ("阿牛", one), ("小马", other), ("大象", one))
    saved = read(tmp_path, text.encode(encoding), encoding=encoding)
    assert content_of(saved) == content_of(read(tmp_path, text))


@pytest.mark.parametrize("encoding", NAMES)
def test_ten_different_names_tell_the_encoding_and_nine_do_not(tmp_path, encoding):
    def lines(names):
        rounds = [a_round(f"R{number}", bob={"player": name}) for number, name in enumerate(names)]
        return "\n".join(json.dumps(each, ensure_ascii=False) for each in rounds).encode(encoding)

    names = NAMES[encoding].split()
    assert [each.hands[1].player for each in read(tmp_path, lines(names))] == names
    with pytest.raises(Stop, match="--encoding"):
        read(tmp_path, lines(names[:9] * 3))


@pytest.mark.parametrize("encoding", ["big5", "utf-8"])
def test_a_saved_encoding_takes_the_place_of_any_answer_but_utf_8(tmp_path, encoding):
    text = swap(CLEAN, ("小马", "小馬"))
    saved = replace(reading(encoding="big5"), chosen=Profile())
    drafts = read_drafts(write(tmp_path, text.encode(encoding)), saved)
    assert content_of(drafts) == content_of(read(tmp_path, text))


def test_a_table_merged_across_rounds_reaches_them_all(tmp_path):
    results = read(tmp_path, as_xlsx(TYPED, lambda sheet: sheet.merge_cells("C2:C6")))
    assert [each.table for each in results] == ["T1", "T1"]


def test_a_clock_that_lost_its_zeros_is_as_wide_as_the_others(tmp_path):
    text = swap(CLEAN, ("played_at", "date,time"), (" 20:15:00", ",1530"), (" 09:05:00", ",190500"))
    assert read(tmp_path, text, zone="UTC")[0].played_at.isoformat() == "2026-03-01T00:15:30+00:00"


def test_date_cells_and_text_dates_may_share_a_column(tmp_path):
    rows = [*TYPED[:4], *([row[0], "25/03/2026 09:05", *row[2:]] for row in TYPED[4:])]
    assert content_of(read(tmp_path, as_xlsx(rows))) == content_of(read(tmp_path, CLEAN))
