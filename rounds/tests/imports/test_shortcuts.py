"""What makes an import quick changes nothing that it reads."""

import csv
import io
from contextlib import closing
from random import Random

from rounds.core.draft import Draft
from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.staging import PackedRounds
from rounds.reading.files import FileReader, opened
from rounds.reading.plain_rows import PlainRows
from rounds.reading.stop import Stop
from rounds.tests.imports.tables import as_csv, read, reading, rows_of, write
from rounds.tests.support import a_mispaid_round, a_partial_round, a_round, a_shared_round

TABLE = """\
round,played_at,table,rules,partial,hands_dealt,seat,player,display_name,robot,role,cards,bet,bid,balance,claimed_type,paid,tax
R1,2026-03-01 20:15:00,T1,,,,2,alice,A,0,banker,AD 2S 3C 5D KH,,2,900,niu_1,20,
R1,2026-03-01 20:15:00,T1,,,,1,0012,B,1,player,4S 5S 8S 9C JH,5,,70,no_niu,-10,
R1,2026-03-01 20:15:00,T1,,,,3,小马,C,0,player,2H 3D 4C 6H 8D,5,3,80,no_niu,-10,0
R2,2026-03-25 09:05:00,T2,,,,1,0012,B,1,player,2H 3D 4C 6H 8D,20,,60,,-40,
R2,2026-03-25 09:05:00,T2,,,,2,alice,A,0,banker,KH 5D 5C 3H 2D,,1,920,,40,
"""
ODD_CELLS = (
    *("", "NULL", "\\N", "-", "nan", "0", "1", "2", "7.0", "'12", '="3"', "x2", "#N/A", "1.2E+17", "\x01"),
    *("box", "banker", "yes", "classic", "T1", "R1", "alice", "a,b", 'a"b', "2026-03-01 20:16:00"),
    "AD 2S 3C 5D KH",
)


def outcome_of(path):
    with opened([path]) as files, closing(FileReader(reading())) as reader:
        try:
            reader.copy(files)
            return [
                (repr(found.read(reader.conventions)), list(found.cleaned), found.repeated, found.empty_seats)
                for found, _share in reader.rounds()
            ]
        except Stop as stop:
            return str(stop)


def test_plain_rows_are_read_as_any_others_are(tmp_path, monkeypatch):
    random, shortcut, taken = Random(1), PlainRows.read, []

    def counted(*arguments):
        taken.append(shortcut(*arguments))
        return taken[-1]

    for _ in range(400):
        rows = rows_of(TABLE)
        for _ in range(random.randint(1, 2)):
            column, cell = random.randrange(len(rows[0])), random.choice(ODD_CELLS)
            for row in rows[1:] if random.random() < 0.3 else [random.choice(rows[1:])]:
                row[column] = cell
        if random.random() < 0.1:
            rows += rows[-2:]
        dropped = random.randrange(2 * len(rows[0]))
        path = write(tmp_path, as_csv([row[:dropped] + row[dropped + 1 :] for row in rows]))
        monkeypatch.setattr(PlainRows, "read", counted)
        with_shortcut = outcome_of(path)
        monkeypatch.setattr(PlainRows, "read", lambda *arguments: None)
        assert with_shortcut == outcome_of(path), path.read_text()
    assert 0.2 < sum(isinstance(draft, Draft) for draft in taken) / len(taken) < 0.8


def test_the_evidence_gives_the_rows_back_whatever_is_in_them(tmp_path):
    for name in ("plain", "a,b", 'a"b', "a\nb"):
        rows = rows_of(TABLE.replace(",A,", ",NAME,"))
        rows = [[cell.replace("NAME", name) for cell in row] for row in rows[:4]]
        [draft] = read(tmp_path, as_csv(rows))
        assert list(csv.reader(io.StringIO(draft.raw))) == rows


def test_packed_rounds_come_back_whole_and_in_order():
    given = [{}, a_round(), a_partial_round("P"), {"ref": "bad"}, a_shared_round(), a_mispaid_round("M"), {}]
    judged = judge_all([read_round(data, reading().conventions) for data in given])
    unpacked = PackedRounds(judged).unpacked()
    assert repr(unpacked) == repr(judged)
    assert [round_.raw for round_ in unpacked] == given
    assert PackedRounds([]).unpacked() == []
