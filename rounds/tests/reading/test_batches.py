"""A log is read in batches, on every core, and waits on disk. None of that changes what is read."""

import csv
import io
import json
from contextlib import closing

import pytest

from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.staging import PackedRounds
from rounds.ledger import cores
from rounds.reading import files
from rounds.reading.stop import Stop
from rounds.tests.imports.tables import CLEAN, as_csv, content_of, read, reading, rows_of, write
from rounds.tests.support import a_mispaid_round, a_partial_round, a_round, a_shared_round

TABLE = """\
round,played_at,table,rules,partial,hands_dealt,seat,player,display_name,robot,role,cards,bet,bid,balance,claimed_type,paid,tax
R1,2026-03-01 20:15:00,T1,,,,2,alice,A,0,banker,AD 2S 3C 5D KH,,2,900,niu_1,20,
R1,2026-03-01 20:15:00,T1,,,,1,0012,B,1,player,4S 5S 8S 9C JH,5,,70,no_niu,-10,
R1,2026-03-01 20:15:00,T1,,,,3,小马,C,0,player,2H 3D 4C 6H 8D,5,3,80,no_niu,-10,0
R2,2026-03-25 09:05:00,T2,,,,1,0012,B,1,player,2H 3D 4C 6H 8D,20,,60,,-40,
R2,2026-03-25 09:05:00,T2,,,,2,alice,A,0,banker,KH 5D 5C 3H 2D,,1,920,,40,
"""


HEADER, *HANDS = rows_of(CLEAN.replace("round,", "id,").replace("table,", "desk,"))
BY_JQ = {
    "mapping": "{ref: .id, played_at, table: .desk, bid, hands: [{player, banker: .role, cards, bet, paid}]}"
}
BY_ROLES = {
    "roles": {
        **{name: name for name in ("played_at", "bid", "player", "cards", "bet", "paid")},
        **{"round": "id", "table": "desk", "banker": "role == 'banker'"},
    }
}


@pytest.fixture
def on_two_cores(tmp_path, monkeypatch):
    """Reads a log, with each record a batch of its own, and gives the reader and its rounds."""
    monkeypatch.setattr(files, "RECORDS_AT_ONCE", 1)
    monkeypatch.setattr(cores, "process_count", lambda: 2)

    def read_all(content, **options):
        reader = files.FileReader(reading(**options), cores.on_every_core)
        with files.opened([write(tmp_path, content, "log")]) as members, closing(reader):
            reader.copy(members)
            return reader, [reader.file_round(one).read(reader.conventions) for one in reader.spool.rounds()]

    return read_all


def as_lines(rows):
    return "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in rows)


@pytest.mark.parametrize("mapping", [BY_JQ, BY_ROLES], ids=["jq", "roles"])
def test_a_round_may_span_batches_and_the_files_date_order_holds_in_all(tmp_path, on_two_cores, mapping):
    table = as_csv([HEADER, *HANDS]).replace("2026-03-01", "01/03/2026").replace("2026-03-25", "25/03/2026")
    assert content_of(on_two_cores(table, **mapping)[1]) == content_of(read(tmp_path, CLEAN))


def test_a_broken_record_that_is_alone_in_its_batch_still_refuses_its_round(on_two_cores):
    _reader, (whole, short) = on_two_cores(as_lines([*HANDS[3:], *HANDS[:3]])[:-20], **BY_ROLES)
    assert (len(whole.hands), short.ref, short.code) == (2, "R1", "malformed")


def test_a_mapping_that_fails_in_a_helper_stops_with_its_record(on_two_cores):
    with pytest.raises(Stop, match=r"Line 4: .*no R2.*The record is") as stop:
        on_two_cores(as_lines(HANDS), mapping='if .id == "R2" then error("no R2") else empty end')
    assert json.loads(stop.value.record.text)["id"] == "R2"


def test_a_few_skipped_rounds_are_sampled_among_any_number_of_heartbeats(tmp_path):
    beats = "".join(json.dumps({"beat": number}) + "\n" for number in range(3000))
    log = beats + as_lines(HANDS[3:]).replace("cards", "tiles") + as_lines(HANDS[:3]) + beats
    with (
        files.opened([write(tmp_path, log)]) as members,
        closing(files.FileReader(reading(**BY_ROLES))) as reader,
    ):
        reader.copy(members)
    assert reader.mapped.skipped == 6002
    assert any("tiles" in record.value for record in reader.mapped.skipped_samples.values())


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
