"""The layouts that are recognised by themselves, on rounds written here and on the servers' own logs."""

import json

import pytest
import tomli_w

from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.tests.imports.server_logs import LOGS, expected_of, lines_of_refs
from rounds.tests.imports.tables import as_csv, imported, read, write
from rounds.tests.support import OPERATOR

# Niu 1 banks, and beats no niu.
BANKER, PLAYER = "AD 2S 3C 5D KH", "4S 5S 8S 9C JH"
BANKER_HEX, PLAYER_HEX, EMPTY_HEX = "013213052D", "343538192B", "0" * 10


def facts(draft):
    hands = [
        (hand.player, hand.banker, str(hand.cards), hand.bet, hand.paid, hand.tax) for hand in draft.hands
    ]
    return draft.ref, draft.table, draft.played_at.isoformat()[:19], draft.bid, hands


def test_nlmayday(tmp_path):
    actions = [
        {"cmd": 103, "result": {"button": 11, "beishu": 2}},
        {"cmd": 108, "result": {"userId": 12, "value": 3}},
        {"cmd": 110, "result": {"userId": 11, "holds": ["14", "21", "33", "54", "132"], "niu": 1}},
        {"cmd": 110, "result": {"userId": 12, "holds": ["41", "51", "81", "93", "112"], "niu": -1}},
    ]
    rows = [
        ["uuid", "roomId", "numOfGames", "userArr", "scoreArr", "actionList"],
        ["1772367300000555", "555", "1", "[12,11]", "[-30,30]", json.dumps(actions)],
    ]
    (draft,) = read(tmp_path, as_csv(rows), base=5)
    hands = [("11", True, BANKER, None, 3000, None), ("12", False, PLAYER, 1500, -3000, None)]
    assert facts(draft) == ("1772367300000555/1", "555", "2026-03-01T12:15:00", 2, hands)
    assert [hand.claimed_type for hand in draft.hands] == ["niu_1", "no_niu"]


def test_game66(tmp_path):
    content = {
        "banker": 0,
        "bscore": 100,
        "card": [
            {"p": 0, "c": list(bytes.fromhex(BANKER_HEX)), "cardtype": 2, "s": 0},
            {"p": 3, "c": list(bytes.fromhex(PLAYER_HEX)), "cardtype": 1, "s": 2},
        ],
        "info": [{"ci": 0, "rm": 0}, {"ci": 3, "rm": 0}],
    }
    users = [{"uid": 12, "chair": 3, "win": -200, "fee": 0}, {"uid": 11, "chair": 0, "win": 190, "fee": -10}]
    record = {
        "chessid": "c1",
        "gid": 16,
        "tid": 4,
        "begintime": 1772367300,
        "uids": users,
        "content": json.dumps(content),
    }
    (draft,) = read(tmp_path, f"{json.dumps(record | {'gid': 2})}\n{json.dumps(record)}\n")
    hands = [("11", True, BANKER, None, 19000, 1000), ("12", False, PLAYER, 20000, -20000, 0)]
    assert facts(draft) == ("c1", "4", "2026-03-01T12:15:00", 1, hands)


def test_h5server_with_a_robot_for_a_banker(tmp_path):
    record = {
        **{"gameinfoid": "g1", "userid": 12, "chairid": 2, "tableid": 0, "winscore": -1050, "revenue": 0},
        **{"gamestarttime": {"$date": 1772367300000}, "beforescore": 9000},
        "cardvalue": f"{BANKER_HEX}{EMPTY_HEX}{PLAYER_HEX}{EMPTY_HEX}00A",
    }
    (draft,) = read(tmp_path, json.dumps(record), base=1)
    hands = [("", True, BANKER, None, None, None), ("12", False, PLAYER, 1000, -1050, 0)]
    assert facts(draft) == ("g1", "0", "2026-03-01T12:15:00", None, hands)


def ky_feed(kind, cards, *accounts):
    shared = {
        "GameID": "g1",
        "KindID": kind,
        "TableID": 9,
        "CardValue": cards,
        "GameStartTime": "2026-03-01 20:15:00",
    }
    rows = [
        shared | dict(zip(("Accounts", "ChairID", "Profit", "Revenue"), row, strict=True)) for row in accounts
    ]
    return json.dumps(
        {
            "m": "/getRecordHandle",
            "s": 106,
            "d": {"list": {name: [row[name] for row in rows] for name in rows[0]}},
        }
    )


@pytest.mark.parametrize(("kind", "empty_seats", "rules"), [(830, 2, "classic"), (870, 4, "showdown")])
def test_ky(tmp_path, kind, empty_seats, rules):
    cards = f"{BANKER_HEX}{PLAYER_HEX}{EMPTY_HEX * empty_seats}1"
    (draft,) = read(
        tmp_path, ky_feed(kind, cards, ("b", 2, "-6.00", "0.00"), ("a", 1, "5.70", "0.30")), rules=rules
    )
    assert facts(draft)[4] == [("a", kind == 830, BANKER, None, 570, 30), ("b", False, PLAYER, None, -600, 0)]
    assert draft.partial


def test_ky_with_shared_hands(tmp_path):
    boxes = [PLAYER_HEX, "0203040607", "1112141516", "2122232425", BANKER_HEX]
    cards = "".join(f"{place}{box}" for place, box in enumerate(boxes, start=1)) + "0203"
    (draft,) = read(tmp_path, ky_feed(930, cards, ("a", 0, "9.50", "0.50"), ("b", 0, "-6.00", "0.00")))
    assert [(str(hand.cards), hand.banker) for hand in draft.hands[::4]] == [(PLAYER, False), (BANKER, True)]
    assert [(bettor.player, bettor.bets, bettor.paid, bettor.tax) for bettor in draft.bettors] == [
        ("a", (), 950, 50),
        ("b", (), -600, 0),
    ]


@pytest.mark.django_db
@pytest.mark.parametrize("name", LOGS)
def test_a_real_servers_log_flags_exactly_its_faults(tmp_path, server_logs, name):
    expected = expected_of(server_logs, name)
    options = [
        word
        for option in ("rules", "profile")
        for word in (f"--{option}", write(tmp_path, tomli_w.dumps(expected[option]), f"{option}.toml"))
    ]
    summary = imported(server_logs / name, *options, "--timezone", "Asia/Shanghai")
    assert (summary["recorded"], summary["refused"]) == (expected["rounds"], 0)
    flagged = [
        record.ref for record in all_rounds(OPERATOR, RoundFilter()) if record.findings or record.at_stake
    ]
    assert lines_of_refs(server_logs / name, flagged) == expected["faulty_lines"]
