"""What makes an import quick changes nothing that it reads."""

import csv
import io

from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.staging import PackedRounds
from rounds.tests.imports.tables import as_csv, read, reading, rows_of
from rounds.tests.support import a_mispaid_round, a_partial_round, a_round, a_shared_round

TABLE = """\
round,played_at,table,rules,partial,hands_dealt,seat,player,display_name,robot,role,cards,bet,bid,balance,claimed_type,paid,tax
R1,2026-03-01 20:15:00,T1,,,,2,alice,A,0,banker,AD 2S 3C 5D KH,,2,900,niu_1,20,
R1,2026-03-01 20:15:00,T1,,,,1,0012,B,1,player,4S 5S 8S 9C JH,5,,70,no_niu,-10,
R1,2026-03-01 20:15:00,T1,,,,3,小马,C,0,player,2H 3D 4C 6H 8D,5,3,80,no_niu,-10,0
R2,2026-03-25 09:05:00,T2,,,,1,0012,B,1,player,2H 3D 4C 6H 8D,20,,60,,-40,
R2,2026-03-25 09:05:00,T2,,,,2,alice,A,0,banker,KH 5D 5C 3H 2D,,1,920,,40,
"""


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
