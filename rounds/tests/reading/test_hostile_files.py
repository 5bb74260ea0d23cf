"""Seeded fuzzing, and the limits. Only our own errors come out, and memory stays small."""

import gzip
import io
import json
import tracemalloc
import zipfile
from contextlib import contextmanager, suppress
from datetime import UTC
from random import Random

import pytest

from rounds.core.draft import Refused
from rounds.core.times import read_time
from rounds.reading.stop import Stop
from rounds.tests.imports.tables import CLEAN, as_csv, as_xlsx, content_of, read, rows_of, swap
from rounds.tests.reading.test_saved_and_typed import JSON_VARIANTS, VARIANTS
from rounds.tests.support import a_round
from rules import RulesError, parse_hand

SPLINTERS = [
    *(
        b"\0",
        b'"',
        b",",
        b"\n",
        b"\r",
        b"\xff",
        b"\xed\xa0\x80",
        b"\\ud800",
        b"_xD800_",
        b"[",
        b"{",
        b"}",
        b"<",
        b">",
    ),
    *(
        b"9" * 30,
        b"1e999",
        b"-",
        b"0",
        b".",
        b"NULL",
        b"null",
        b"nan",
        b"[]",
        "²٣牛".encode(),
        b'r="A0"',
        b't="s"',
    ),
]


def mutated(random, content):
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(random.randint(1, 4)):
        start, other = random.randrange(len(data) + 1), random.randrange(len(data) + 1)
        patch = random.choice([b"", random.choice(SPLINTERS), data[other : other + 30], random.randbytes(1)])
        data[start : start + random.choice([0, 1, 1, 5, 40])] = patch
    return bytes(data)


def repacked(workbook, change):
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return saved.getvalue()


def survives(folder, content):
    """Whether any round was read. Whatever is said of the file must be fit to store and print."""
    try:
        results = read(folder, content)
    except Stop as stop:
        str(stop).encode()
        return False
    for each in results:
        if isinstance(each, Refused):
            assert b"\0" not in f"{each.detail}{each.raw_text}{each.ref}{each.table}".encode()
    return any(not isinstance(each, Refused) for each in results)


@contextmanager
def within_megabytes(most):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < most << 20
    finally:
        tracemalloc.stop()


def test_damaged_files(tmp_path):
    random, files = Random(1), [*VARIANTS.values(), *JSON_VARIANTS.values()]
    assert {survives(tmp_path, mutated(random, random.choice(files))) for _ in range(800)} == {True, False}


def test_workbooks_damaged_inside(tmp_path):
    random = Random(2)
    books = [VARIANTS[f"workbook with {kind}"] for kind in ("merged cells", "formulas", "date and time")]

    def damage(name, part):
        return mutated(random, part) if random.random() < (0.7 if "sheet1" in name else 0.1) else part

    assert {survives(tmp_path, repacked(random.choice(books), damage)) for _ in range(200)} == {True, False}


def test_damaged_cards_and_times():
    random, hands = Random(3), 0
    for _ in range(3000):
        cards = random.choice(
            ["AD 2S 3C 5D 10H", "梅花3方块8方块9黑桃J红桃K", "[♠A][♥2][♦3][♣4][♠5]", "2 20 6 26 0x2c"]
        )
        with suppress(RulesError):
            hand = parse_hand(
                mutated(random, cards).decode(errors="surrogateescape"), random.choice([None, "byte"])
            )
            assert len(set(hand)) == 5
            hands += 1
        time = random.choice(
            ["2025-03-14T20:15:00+08:00", "3/14/25 8:15 pm", "2025年3月14日20时", "1741954500", "45730.8"]
        )
        with suppress(RulesError):
            assert read_time(mutated(random, time).decode(errors="surrogateescape"), UTC).year >= 2000
    assert hands


def test_an_endless_line_stops_a_table_and_refuses_one_line_of_json(tmp_path):
    endless = "x" * (60 << 20)
    table, lines = (
        (CLEAN + endless).encode(),
        f"{json.dumps(a_round())}\n{endless}\n{json.dumps(a_round('R2'))}".encode(),
    )
    with within_megabytes(32):
        with pytest.raises(Stop, match=r"Line 7: .* 5 MB"):
            read(tmp_path, table)
        first, refused, last = read(tmp_path, lines)
    assert (first.ref, refused.code, refused.line, last.ref) == ("R1", "too_long", 2, "R2")


@pytest.mark.parametrize("packing", ["gzip", "workbook"])
def test_a_bomb_is_refused_at_the_limit(tmp_path, packing):
    filler = b" " * (30 << 20)
    bomb = (
        gzip.compress(filler, 1)
        if packing == "gzip"
        else repacked(as_xlsx([]), lambda name, part: filler if "sheet1" in name else part)
    )
    with within_megabytes(8), pytest.raises(Stop, match="1 GB"):
        read(tmp_path, bomb, limit=10 << 20)


def test_entities_in_a_workbook_are_not_expanded(tmp_path):
    def declare(name, part):
        if name != "xl/worksheets/sheet1.xml":
            return part
        return b'<!DOCTYPE a [<!ENTITY a "2">]>' + part.replace(b'r="2"', b'r="&a;"')

    with pytest.raises(Stop, match="damaged"):
        read(tmp_path, repacked(as_xlsx(rows_of()), declare))


def test_a_ref_with_endless_rows_is_one_refusal(tmp_path):
    header, *hands = rows_of()
    content = as_csv(
        [header, *([*hands[1][:3], f"p{number}", *hands[1][4:]] for number in range(20_000))]
    ).encode()
    with within_megabytes(16):
        assert content_of(read(tmp_path, content)) == {"R1": "seat_count"}


@pytest.mark.parametrize(
    ("old", "new", "code", "limit"),
    [
        ("小马", "n" * 101, "too_long", "100 characters"),
        ("T1", "t" * 101, "too_long", "100 characters"),
        (",1480,", ",10000000001,", "bad_amount", "10,000,000,000"),
        (",9.5,", ",9.555,", "bad_amount", "two decimals"),
        ("2026-03-01", "1999-03-01", "bad_time", "before 2000"),
    ],
)
def test_a_limit_on_a_field_is_named(tmp_path, old, new, code, limit):
    refused = read(tmp_path, swap(CLEAN, (old, new)))[0]
    assert (refused.code, limit in str(refused.detail)) == (code, True)
