"""The paths of a table of roles, and the parts that it makes."""

import multiprocessing
from decimal import Decimal

import pytest

from rounds.reading.records import Record
from rounds.reading.roles import RoleMapping
from rounds.reading.roles.paths import Rows
from rounds.reading.stop import Origin
from rules import RulesError

RECORD = {
    "id": 7,
    "a b": {"n": "20", "zero": "0"},
    "log": 'INFO {"seats": [{"at": 0, "uid": 5}, {"at": 2, "uid": 6}]}',
    "packed": "1A2B03",
    "line": "end uid=5, cards=[1, 2] score: -3",
    "groups": [[1, 2], [3]],
}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("RECORD['a b'].n * id - 0.5", Decimal("139.5")),
        ("id / 0", None),
        ("id + nothing", None),
        ("log.seats[2].uid", 6),
        ("log.seats[0]", None),
        ("log.seats[at == '2'].uid", 6),
        ("log.seats[at == 0, uid == 6].uid", None),
        ("log.seats[gone == nothing]", None),
        ("each(log.seats, uid)", [5, 6]),
        ("(id, *groups[1])", [7, 1, 2]),
        ("RECORD['a b'].zero or 1", 1),
        ("id if id != '7.0' else None", None),
        ("max(-id, 1)", 1),
        ("max(nothing, 1)", None),
        ("hex(part(packed, 3))", [43, 3]),
        ("cut(packed, 4)", ["1A2B", "03"]),
        ("split('1|2|', '|')", ["1", "2"]),
        ("pairs(line)", {"before": "end", "uid": "5", "cards": ["1", "2"], "score": "-3"}),
        ("pairs('Room:9 - Result(name=bob(vip), at=09:05:10)')", {"name": "bob(vip)", "at": "09:05:10"}),
        (
            "pairs('{A:map[7:20 8:-20] B:[{C:1} {C:2}]}')",
            {"A": {"7": "20", "8": "-20"}, "B": [{"C": "1"}, {"C": "2"}]},
        ),
        ("pairs('id=1 wins={7=20, 8=-20}').wins", {"7": "20", "8": "-20"}),
        ("""pairs('id=1 data={"a": [1, "b=2"]}').data.a""", [1, "b=2"]),
        ("pairs('uid=1 win=2 uid=3 win=4')", None),
        ("flat(groups, id, nothing)", [1, 2, 3, 7]),
        ("zip(groups[1], groups[2])", [[1, 3], [2, None]]),
        ("total(flat(groups))", 6),
        ("place(groups[1], 2)", 2),
        ("base64('AQI=')", [1, 2]),
        ("signed(4294967276)", -20),
        ("time('[2026-03-01 12:00:00] end')", "2026-03-01 12:00:00"),
    ],
)
def test_a_path_gives_its_value(path, value):
    assert Rows.of([RECORD]).follow(path) == [value]


@pytest.mark.parametrize(
    "value",
    [
        None,
        True,
        1.5,
        "",
        "{",
        "[[",
        "a=" + "[" * 50 + "]" * 50,
        "a=\U000f0000 b=()",
        [],
        [None],
        {},
        {"a": [{}]},
        10**40,
    ],
    ids=repr,
)
def test_no_value_makes_a_transform_raise(value):
    one = ("hex", "base64", "signed", "long", "abs", "time", "total", "pairs", "flat")
    two = ("split", "part", "cut", "max", "place", "zip", "join", "each")
    paths = [
        *(f"{name}(a)" for name in one),
        *(f"{name}(a, a)" for name in two),
        "a[a]",
        "a[a == a].a",
        "a / a",
    ]
    assert all(len(Rows.of([{"a": value}, value]).follow(path)) == 2 for path in paths)


@pytest.mark.parametrize(
    "path",
    ["", "a[", "open('x')", "a.b()", "split(a)", "a ** 2", "a < b", "a[b > 1]", "TABLES", "a" + ".a" * 200],
)
def test_a_path_that_cannot_be_read_is_refused_by_its_role(path):
    with pytest.raises(RulesError, match="The path of cards cannot be read"):
        RoleMapping({"round": "id", "cards": path})


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"cards": "c"}, "needs a path for round"),
        ({"round": "id", "cards": "c", "colour": "x"}, "no key “colour”"),
        ({"round": "id", "cards": "c", "boxes": "x"}, "boxes is a table"),
        ({"round": "id", "cards": "c", "fields": {"hands": "x"}}, "cannot be called hands"),
    ],
)
def test_a_table_that_is_wrong_says_where(roles, message):
    with pytest.raises(RulesError, match=message):
        RoleMapping(roles)


def parts_of(mapping, records):
    return [(record.line, list(parts)) for record, parts in mapping.parts(records)]


def test_a_seat_without_cards_is_kept_only_if_it_won_or_lost():
    seats = [{"c": "AS 2S 3S 4S 5S", "won": 5}, {"c": [0] * 5, "won": 0}, {"c": None, "won": -5}]
    mapping = RoleMapping({"round": "id", "cards": "seats[HAND].c", "paid": "seats[HAND].won"})
    [(_line, [part])] = parts_of(mapping, [Record(Origin(), 1, "", {"id": 1, "seats": seats})])
    assert [hand["paid"] for hand in part["hands"]] == [5, -5]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_joined_table_is_found_from_a_forked_process_and_is_not_skipped():
    records = [
        Record(Origin(), 1, "", {"id": 4, "name": "east"}, "room"),
        Record(Origin(), 2, "", {"id": 1, "room": 4, "c": "AS 2S 3S 4S 5S"}, "hand"),
        Record(Origin(), 3, "", {"id": 1}, "login"),
    ]
    mapping = RoleMapping({"round": "id", "cards": "c", "table": "TABLES.room[id == room].name"})
    mapping.look_ahead(iter(records))
    here = parts_of(mapping, records)
    assert [(line, [part["table"] for part in parts]) for line, parts in here] == [(2, ["east"]), (3, [])]
    results = (context := multiprocessing.get_context("fork")).SimpleQueue()
    (child := context.Process(target=lambda: results.put(parts_of(mapping, records)))).start()
    child.join()
    assert child.exitcode == 0
    assert results.get() == here
