"""A profile's jq program: what it can say, how its rounds are merged, and what it cannot do."""

import json
from dataclasses import replace

import pytest

from rounds.models import LogEntry, Refusal
from rounds.reading.stop import Stop
from rounds.tests.imports.tables import counts, imported, read, read_drafts, reading, run, write

RECORD = {
    "id": "G1",
    "at": "2026-03-01T20:15:00+08:00",
    "room": 7,
    "seats": [
        {"uid": 123456789012345678, "cards": "AD 2S 3C 5D KH", "dealer": True, "win": 10},
        {"uid": 2, "cards": "4S 5S 8S 9C JH", "times": 2, "win": -10},
    ],
}
HANDS = "[.seats[] | {player: .uid, banker: .dealer, cards, bet: .times, paid: .win}]"
MAPPING = f"{{ref: .id, played_at: .at, table: .room, base: 5, hands: {HANDS}}}"
WITHOUT_BASE = MAPPING.replace("base: 5", "base: null")


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def mapped(folder, mapping, *records, **options):
    return read(folder, lines(*records or [RECORD]), "log.jsonl", mapping=mapping, **options)


def profile(folder, mapping):
    return "--profile", write(folder, f"mapping = '''{mapping}'''", "profile.toml")


def test_a_long_id_arrives_exactly_and_the_stake_is_base_times_bet(tmp_path):
    (draft,) = mapped(tmp_path, MAPPING)
    assert [(hand.player, hand.bet) for hand in draft.hands] == [("123456789012345678", None), ("2", 1000)]


@pytest.mark.parametrize(("base", "bet"), [(5, 1000), ({"7": "0.5"}, 100), ({"8": 5}, None), (None, None)])
def test_the_profile_supplies_a_missing_base_or_else_the_stakes_are_unknown(tmp_path, base, bet):
    (draft,) = mapped(tmp_path, WITHOUT_BASE, base=base)
    assert (draft.hands[1].bet, draft.partial) == (bet, bet is None)


def test_objects_with_one_ref_fill_each_other_in(tmp_path):
    cards = {
        "ref": "G1",
        "hands": [{"seat": 1, "cards": "AD 2S 3C 5D KH"}, {"seat": 2, "cards": "4S 5S 8S 9C JH"}],
    }
    seated = {
        "ref": "G1",
        "played_at": RECORD["at"],
        "hands": [{"seat": 1, "player": "a", "banker": True}, {"seat": 2, "player": "b", "bet": 5}],
    }
    paid = {"ref": "G1", "hands": [{"player": "b", "paid": -5}]}
    (draft,) = mapped(tmp_path, ".", cards, seated, paid)
    assert [(hand.player, str(hand.cards), hand.paid) for hand in draft.hands] == [
        ("a", "AD 2S 3C 5D KH", None),
        ("b", "4S 5S 8S 9C JH", -500),
    ]
    (refused,) = mapped(
        tmp_path, ".", cards, seated, paid, {"ref": "G1", "hands": [{"player": "b", "paid": 5}]}
    )
    assert (refused.code, "differs from" in str(refused.detail)) == ("bad_value", True)


@pytest.mark.django_db
def test_skips_are_counted_and_a_refusal_keeps_its_record_and_line(tmp_path):
    spoiled = json.loads(json.dumps(RECORD).replace("9C JH", "9C KH").replace("G1", "G2"))
    log = write(tmp_path, lines(RECORD, {"login": 1}, spoiled), "log.jsonl")
    summary = imported(log, *profile(tmp_path, f"select(.seats) | {MAPPING}"))
    assert (counts(summary), summary["skipped"], summary["problems"][0]["line"]) == (
        {"recorded": 1, "refused": 1},
        1,
        3,
    )
    assert json.loads(Refusal.objects.get().raw) == spoiled


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ("{ref: ", "not a valid jq program"),
        (".id | fromjson", 'The record is: {"id": "G1"'),
        ("empty", "no round for any of the 1 records"),
        ('import "secret" as $secret; .', "not a valid jq program"),
        ('include "secret"; .', "not a valid jq program"),
        ('"x" * 1e9 | [., . + "a", . + "b"]', "too much memory"),
    ],
)
def test_a_faulty_mapping_stops_with_nothing_written(tmp_path, mapping, cause):
    code, _out, err = run(
        "import_rounds", write(tmp_path, lines(RECORD), "log.jsonl"), *profile(tmp_path, mapping)
    )
    assert (code, cause in err, LogEntry.objects.count()) == (2, True, 0)


def test_a_mapping_that_loops_is_stopped(tmp_path):
    impatient = replace(reading(mapping="until(false; .)"), mapping_seconds=0.2)
    with pytest.raises(Stop, match="probably loops"):
        list(read_drafts(write(tmp_path, lines(RECORD), "log.jsonl"), impatient))


@pytest.mark.parametrize("program", ["$ENV", "env"])
def test_a_mapping_sees_no_environment(tmp_path, monkeypatch, program):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/nowhere")
    (draft,) = mapped(tmp_path, f"{MAPPING} | .table = ({program} | tojson)")
    assert draft.table == "{}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.json", json.dumps([RECORD], indent=1)),
        ("document.json", json.dumps(RECORD, indent=1)),
        (
            "server.log",
            f"2026-03-01 20:15:00 INFO started\n2026-03-01 20:15:01 INFO over {json.dumps(RECORD)}\n",
        ),
        (
            "log.csv",
            'id,at,room,seats\nG1,{at},7,"{}"\n'.format(
                json.dumps(RECORD["seats"]).replace('"', '""'), **RECORD
            ),
        ),
        (
            "dump.sql",
            "INSERT INTO `games` (`id`,`at`,`room`,`seats`) VALUES ('G1','{at}',7,'{}');\n".format(
                json.dumps(RECORD["seats"]).replace('"', '\\"'), **RECORD
            ),
        ),
    ],
    ids=lambda value: value[:13],
)
def test_a_record_comes_from_any_container(tmp_path, name, content):
    (draft,) = read(tmp_path, content, name, mapping=f".seats |= (fromjson? // .) | {MAPPING}")
    assert (draft.ref, draft.table, draft.hands) == ("G1", "7", mapped(tmp_path, MAPPING)[0].hands)


def test_a_layout_that_nobody_knows_is_called_so(tmp_path):
    with pytest.raises(Stop, match=r"not one that we recognise.*“seats”.*mapping"):
        read(tmp_path, lines(RECORD), "log.jsonl")
