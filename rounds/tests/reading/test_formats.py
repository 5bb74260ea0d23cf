"""Each reader gives the values that its format holds, or says why it cannot."""

import gzip
import io
import json
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from decimal import Decimal

import pytest
import xlsxwriter

from rounds.reading.files import opened, records
from rounds.reading.formats import text
from rounds.reading.formats.json_records import objects_in
from rounds.reading.stop import Stop
from rounds.tests.imports.tables import CLEAN, content_of, read, reading, rows_of, write
from rounds.tests.support import a_round

VALUE = {"id": "G1", "win": -300, "rate": Decimal("0.1"), "won": True, "seats": {"1": [4, 5]}, "note": None}
JSON = '{"id": "G1", "win": -300, "rate": 0.1, "won": true, "seats": {"1": [4, 5]}, "note": null}'
JS = "{ id: 'G1', win: -300, rate: 0.1, won: true, seats: { 1: [ 4, 5 ] }, note: undefined }"
PYTHON = "{'id': 'G1', 'win': -300, 'rate': Decimal('0.1'), 'won': True, 'seats': {1: (4, 5)}, 'note': None}"
INDENTED = json.dumps(json.loads(JSON), indent=2)
MONGO = JSON.replace('"G1"', 'ObjectId("G1")').replace("-300", "NumberLong(-300)")


def records_in(folder, content, name="log"):
    with opened([write(folder, content, name)]) as files:
        return list(records(files, reading()))


def values_in(folder, content):
    return [record.value for record in records_in(folder, content)]


NOTATIONS = {
    "JavaScript": f"{JS}\n{JS}\n",
    "JavaScript, indented": (JS.replace("{ id", "{\n  id").replace(", win", ",\n  win") + "\n") * 2,
    "a list from the Mongo shell": "[\n  {},\n  {}\n]\n".format(*[JS.replace("-300", "Long('-300')")] * 2),
    "the old Mongo shell": f"{MONGO}\n{MONGO}\n",
    "Python, after a prefix": "2026-03-13 20:05:10,789 INFO started\n"
    + f"2026-03-13 20:05:11,000 INFO settle {PYTHON} in 3 ms\n" * 2,
    "indented, after a prefix": "started\n" + f"20:05:10,789 INFO settle {INDENTED}\n" * 2,
    "indented, under the shell's prompt": f"> db.games.find()\n{INDENTED}\n{INDENTED}\n",
    "copied from a chat": f"```json\n{JSON}\n{JSON}\n```\n",
    "Python 2": (PYTHON.replace("'G1'", "u'G1'").replace("-300", "-300L") + "\n") * 2,
    "number keys": (JSON.replace('"1"', "1") + "\n") * 2,
    "joined": JSON + JSON + "\n",
    "after NULs": "\0" * 5000 + f"{JSON}\n{JSON}\n",
    "a long list on one line": f"[{JSON},{' ' * 200_000}{JSON}]",
    "MongoDB's wrappers": (JSON.replace("-300", '{"$numberLong": "-300"}') + "\n") * 2,
}


@pytest.mark.parametrize("name", NOTATIONS)
def test_a_notation_gives_the_values_of_json(tmp_path, name):
    assert values_in(tmp_path, NOTATIONS[name]) == [VALUE, VALUE]


@pytest.mark.parametrize("line", [JSON, JS, PYTHON, MONGO])
def test_a_line_that_is_cut_short_never_gives_a_value(line):
    for end in range(8, len(line)):
        assert [record.value for record in objects_in(line[:end])] == [None], line[:end]


def test_text_that_looks_like_a_word_or_an_octal_number_is_not_changed():
    assert objects_in("{'name': 'None', 'id': '0012'}")[0].value == {"name": "None", "id": "0012"}
    assert objects_in("{id: 0012}")[0].error


def test_nodes_bare_times_and_long_numbers_are_read():
    [found] = objects_in('{ at: 2026-03-01T12:05:10.000Z, id: 12n, name: "u\'12L" }')
    assert found.value == {"at": "2026-03-01T12:05:10.000Z", "id": 12, "name": "u'12L"}


def test_a_table_without_a_header_keeps_its_first_row_and_its_columns_go_by_position(tmp_path):
    header, _line_break, rows = CLEAN.partition("\n")
    assert [value["#4"] for value in values_in(tmp_path, rows)] == [row[3] for row in rows_of(rows)]
    with pytest.raises(Stop, match="does not name its columns"):
        read(tmp_path, rows)
    columns = {f"#{number}": name for number, name in enumerate(header.split(","), start=1)}
    assert content_of(read(tmp_path, rows, columns=columns)) == content_of(read(tmp_path, CLEAN))


def test_a_plain_log_of_named_fields_gives_its_lines_but_a_table_of_them_its_rows(tmp_path):
    line = "round=7 uid=12 cards=1,2,3,4,5\n"
    assert values_in(tmp_path, "started\n" + line * 2) == ["started\n", line, line]
    assert values_in(tmp_path, "id;at;said\n" + f"1;2;{line}" * 2)[0]["said"] == line.strip()


@pytest.mark.parametrize("separator", ",;\t")
def test_the_separator_is_found_without_a_header(tmp_path, separator):
    cells = ["G1", "2026-03-01 20:15:00", "7", "1|2|3", "-20"]
    assert list(values_in(tmp_path, f"{separator.join(cells)}\n" * 2)[0].values()) == cells


def test_a_line_may_be_a_list_of_values(tmp_path):
    assert values_in(tmp_path, '[1, "a", [2, 3]]\n[4, "b", []]\n') == [[1, "a", [2, 3]], [4, "b", []]]


def test_a_record_keeps_its_line_and_its_prefix(tmp_path):
    [found] = records_in(tmp_path, f"started\n\n[20:05] {JSON}\n")
    assert (found.line, found.prefix) == (3, "[20:05] ")
    assert [each.line for each in records_in(tmp_path, json.dumps([{"a": 1}, {"a": 2}], indent=1))] == [2, 5]


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ('"bet": 10', '"bet": {"$numberLong": "10"}', ("bob", 1000)),
        ('"bob"', '"bob\\ud83d"', ("bob\ufffd", 1000)),
        ('"bet": 10', '"bet": 10, "balance": NaN', ("bob", 1000)),
        ('"bet": 10', '"bet": 10, "bet": 10', ("bob", 1000)),
        ('"bet": 10', '"bet": 10, "bet": 20', "malformed"),
        ('"bet": 10', '"bet": ' + "[" * 200 + "]" * 200, "malformed"),
    ],
    ids=range(6),
)
def test_jq_and_our_own_reader_see_the_same_values(tmp_path, old, new, result):
    lines = json.dumps(a_round("R0")) + "\n" + json.dumps(a_round()).replace(old, new, 1)
    for mapping in (None, ".hands[1].bet += 0"):
        found = read(tmp_path, lines, "log.jsonl", mapping=mapping)[1]
        assert result == (getattr(found, "code", None) or (found.hands[1].player, found.hands[1].bet))


def test_a_mapping_that_unwraps_by_itself_still_finds_the_wrappers(tmp_path):
    line = json.dumps(a_round(played_at={"$date": 1772367300000}))
    assert read(tmp_path, line, mapping='.played_at |= .["$date"]')[0].played_at.year == 2026


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Lua", '{id = "G1", seats = {{1, 2}}}\n'),
        ("Lua", '[2026-03-13 20:05:10] settle {["id"] = "G1"}\n'),
        ("PHP", 'a:1:{s:2:"id";s:2:"G1";}\n'),
        ("PHP", "Array\n(\n    [id] => G1\n)\n"),
        ("nginx", '192.0.2.1 - - "POST /" 200 "{\\x22id\\x22:1}"\n'),
        ("logfmt", 'level=info msg="settle {\\"id\\":1}"\n'),
        ("redis-cli", '1) "{\\"id\\":1}"\n'),
    ],
)
def test_a_notation_that_is_not_read_is_named(tmp_path, name, content):
    with pytest.raises(Stop, match=f"notation of {name}.*JSON, CSV"):
        read(tmp_path, content * 2, "log")


def test_a_kind_of_file_that_is_not_read_is_named(tmp_path):
    with pytest.raises(Stop, match=r"a RAR file.*JSON, CSV"):
        read(tmp_path, b"Rar!\x1a\x07\x01\x00" + bytes(range(256)))


def test_a_line_that_is_cut_short_takes_no_whole_line_with_it(tmp_path):
    assert values_in(tmp_path, f'{JSON}\n{{"id": "G0",\n{JSON}\n') == [VALUE, VALUE]


ROW = {"id": 7, "at": "2026-03-13 20:05:10", "who": "阿\\牛\n2"}
DUMPS = {
    "mysqldump, with a routine and a BLOB": """CREATE TABLE `game` (`id` int, `at` datetime, `who` blob)
/*!50100 PARTITION BY HASH (`id`) PARTITIONS 4 */;
DELIMITER ;;
CREATE PROCEDURE p() BEGIN
INSERT INTO game VALUES (a, b, c);
END ;;
DELIMITER ;
INSERT INTO `game` VALUES (7.000000000000000000000000000000,'2026-03-13 20:05:10',0xE998BF5CE7899B0A32);
""",
    "DBeaver for MySQL": """INSERT INTO niu.game (id,at,who) VALUES
\t (7,'2026-03-13 20:05:10','阿\\\\牛\\n2');
""",
    "DBeaver for PostgreSQL": """INSERT INTO public.game (id,"at",who) VALUES
\t (7,'2026-03-13 20:05:10','阿\\牛
2');
""",
    "DataGrip": """create table public.game
(
    id integer generated always as identity,
    at timestamp,
    who text
);
insert into public.game (id, at, who)
values  (7, '2026-03-13 20:05:10', '阿\\牛
2');
""",
    "Navicat": """/*
 Source Server Type    : PostgreSQL
*/
CREATE TABLE "niu"."game" ("id" int4 NOT NULL, "at" timestamp(6), "who" text COLLATE "pg_catalog"."default")
;
INSERT INTO "niu"."game" VALUES (7, '2026-03-13 20:05:10', '阿\\牛
2');
""",
    "pg_dump, with a function, a partition and an identity": """-- PostgreSQL database dump
CREATE FUNCTION public.f() RETURNS void
    AS $$
INSERT INTO game VALUES (a, b);
$$;
CREATE TABLE public.game_03 (id bigint, at timestamp without time zone, who bytea);
ALTER TABLE ONLY public.game ATTACH PARTITION public.game_03 DEFAULT;
INSERT INTO public.game_03 OVERRIDING SYSTEM VALUE VALUES (7, '2026-03-13 20:05:10', '\\xe998bf5ce7899b0a32');
""",
    "DBeaver for SQL Server": """INSERT INTO niu.dbo.game (id,at,who) VALUES
\t (7,'2026-03-13 20:05:10',N'阿\\牛
2');
""",
    "Oracle": """REM INSERTING into game
Insert into game (id,at,who) values (7,to_date('13-03-2026 20.05.10','DD-MM-YYYY HH24.MI.SS'),
TO_CLOB('阿\\牛')||chr(10)||'2');
""",
    "SQLite": """PRAGMA foreign_keys=OFF;
CREATE TABLE game (id, at, who);
INSERT INTO game VALUES(7,'2026-03-13 20:05:10',replace('阿\\牛\\n2','\\n',char(10)));
""",
    "a later SQLite": """PRAGMA foreign_keys=OFF;
CREATE TABLE game (id, at, who);
INSERT INTO game VALUES(7,'2026-03-13 20:05:10',unistr('阿\\\\牛\\u000a2'));
""",
}


@pytest.mark.parametrize("name", DUMPS)
def test_a_dump_is_read_in_its_own_dialect(tmp_path, name):
    assert [(each.table, each.value) for each in records_in(tmp_path, DUMPS[name])] == [("game", ROW)]


def test_a_mysql_dump_keeps_its_escaped_quotes_and_backslashes(tmp_path):
    dump = r"""INSERT INTO `game` (`a`,`b`,`c`) VALUES ('{\"x\":\"\\\"\"}','it\'s\\',"\"");"""
    assert values_in(tmp_path, dump + "\n") == [{"a": r'{"x":"\""}', "b": "it's\\", "c": '"'}]


def test_a_dump_with_no_other_sign_shows_by_its_json_that_backslashes_are_plain(tmp_path):
    dump = r"""INSERT INTO niu.game (a) VALUES ('{"x":"{\"y\":1}"}');"""
    assert values_in(tmp_path, dump + "\n") == [{"a": r'{"x":"{\"y\":1}"}'}]


def test_an_array_in_a_dump_is_a_list(tmp_path):
    dump = "INSERT INTO public.game (a) VALUES (ARRAY[4, 5]);\n"
    assert values_in(tmp_path, dump) == [{"a": '["4", "5"]'}]


def test_a_dumps_zone_is_that_of_its_timestamps_and_not_of_its_datetimes(tmp_path):
    dump = """/*!40103 SET TIME_ZONE='+00:00' */;
CREATE TABLE `game` (`a` timestamp NULL, `b` datetime, `c` timestamp(3));
INSERT INTO `game` VALUES ('2026-03-13 12:05:10','2026-03-13 20:05:10',NULL);
"""
    assert values_in(tmp_path, dump) == [{"a": "2026-03-13 12:05:10+00:00", "b": ROW["at"], "c": None}]


def test_a_column_of_cards_as_bytes_stays_hex_even_where_one_hand_could_be_text(tmp_path):
    dump = "INSERT INTO `game` (`id`,`cards`) VALUES (1,0x3132333435),(2,0x013213052D);\n"
    assert [value["cards"] for value in values_in(tmp_path, dump)] == ["0x3132333435", "0x013213052D"]


def test_dumps_of_a_row_for_each_hand_read_like_the_table(tmp_path):
    header, *rows = rows_of(CLEAN.replace("table", "room"))
    numbers = [[*map(repr, row[:6]), *(cell or "NULL" for cell in row[6:])] for row in rows]
    inserts = "".join(
        f"INSERT INTO `hands` ({','.join(header)}) VALUES ({','.join(row)});\n" for row in numbers
    )
    copied = "".join("\t".join(["1", *row]) + "\n" for row in rows)
    copy = f"COPY public.hands (id, {', '.join(header)}) FROM stdin;\n{copied}\\.\n"
    for dump in (inserts, copy):
        assert content_of(read(tmp_path, dump)) == content_of(read(tmp_path, CLEAN))


def test_an_sqlite_file_is_read_with_the_rows_that_wait_beside_it(tmp_path):
    header, *rows = rows_of(CLEAN.replace("table", "room"))
    with closing(sqlite3.connect(path := tmp_path / "game.db")) as database:
        database.executescript(f"PRAGMA journal_mode=WAL; CREATE TABLE hands ({','.join(header)});")
        database.execute("CREATE VIEW again AS SELECT * FROM hands")
        database.executemany(f"INSERT INTO hands VALUES ({','.join('?' * len(header))})", rows)
        database.commit()
        with opened([path]) as files:
            assert [list(each.value.values()) for each in records(files, reading())] == rows
    assert content_of(read(tmp_path, path.read_bytes())) == content_of(read(tmp_path, CLEAN))
    with pytest.raises(Stop, match="damaged"):
        read(tmp_path, path.read_bytes()[:5000])


def test_true_zeros_among_the_results_of_formulas_are_read(tmp_path):
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write_formula("A2", "=1-1", None, 0)
        sheet.write_formula("B2", "=1+1", None, 2)
    assert values_in(tmp_path, saved.getvalue()) == [{"a": "0", "b": "2"}]


def test_a_tar_that_is_damaged_or_cut_between_its_files_stops(tmp_path):
    with tarfile.open(fileobj=(saved := io.BytesIO()), mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name in "ab":
            archive.add(write(tmp_path, CLEAN, name), name)
    whole = saved.getvalue()
    assert len(read(tmp_path, whole)) == 2
    for content in (whole[:1024], whole[:1100], whole[:1024] + b"x" + whole[1025:]):
        with pytest.raises(Stop, match="damaged"):
            read(tmp_path, content)


def test_the_names_of_files_in_an_old_zip_are_decoded(tmp_path):
    names = ["三月一日的牌局记录.json", "三月二日的牌局记录.json"]
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for mark, name in zip("ab", names, strict=True):
            archive.writestr(mark * len(name.encode("gbk")), JSON)
    content = saved.getvalue()
    for mark, name in zip((b"a", b"b"), names, strict=True):
        content = content.replace(mark * len(name.encode("gbk")), name.encode("gbk"))
    assert [each.origin.file for each in records_in(tmp_path, content)] == names


def test_text_that_does_not_decode_stops_with_its_line(tmp_path):
    with pytest.raises(Stop, match="Line 2: This is not valid utf-8"):
        read(tmp_path, json.dumps(a_round()).encode() + b'\n{"ref": "\xff"}\n', encoding="utf-8")


def test_a_small_file_of_endless_blank_lines_is_refused(tmp_path, monkeypatch):
    with pytest.raises(Stop, match="300 times its size"):
        read(tmp_path, gzip.compress(b"\n" * (1 << 20)) * 500)
    monkeypatch.setattr(text, "MOST_BLANK_LINES", 1000)
    with pytest.raises(Stop, match="blank lines in a row"):
        read(tmp_path, CLEAN + "\n" * 2000)
