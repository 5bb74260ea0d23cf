"""The layouts that are recognised by themselves, on rounds written here and on the servers' own logs."""

import json

import pytest
import tomli_w

from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.models import Refusal
from rounds.reading.layouts import shipped_profiles
from rounds.tests.imports.server_logs import LOGS, expected_of, lines_of_refs
from rounds.tests.imports.tables import as_csv, counts, imported, read, run, write
from rounds.tests.support import OPERATOR

# Niu 1 banks, and beats no niu.
BANKER, PLAYER = "AD 2S 3C 5D KH", "4S 5S 8S 9C JH"
BANKER_HEX, PLAYER_HEX, EMPTY_HEX = "013213052D", "343538192B", "0" * 10


def facts(draft):
    hands = [
        (hand.player, hand.banker, str(hand.cards), hand.bet, hand.paid, hand.tax) for hand in draft.hands
    ]
    return draft.ref, draft.table, draft.played_at.isoformat()[:19], draft.bid, hands


@pytest.mark.parametrize("watchers", [0, 1])
def test_nlmayday(tmp_path, watchers):
    watcher = {"userId": 13, "holds": ["22", "32", "42", "62", "72"], "niu": 2, "sit": 0}
    actions = [
        *[{"cmd": 110, "result": watcher}] * watchers,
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
    users = [
        {"uid": 12, "playerType": 1, "chair": 3, "win": -200, "fee": 0},
        {"uid": 11, "playerType": 0, "chair": 0, "win": 190, "fee": -10},
    ]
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
    assert [hand.robot for hand in draft.hands] == [False, True]


def test_h5server_with_a_robot_for_a_banker(tmp_path):
    record = {
        **{"gameinfoid": "g1", "userid": 12, "chairid": 2, "tableid": 0, "winscore": -1050, "revenue": 0},
        **{"gamestarttime": {"$date": 1772367300000}, "beforescore": 9000},
        "cardvalue": f"{BANKER_HEX}{EMPTY_HEX}{PLAYER_HEX}{EMPTY_HEX}00A",
    }
    (draft,) = read(tmp_path, json.dumps(record), base=1)
    hands = [("", True, BANKER, None, None, None), ("12", False, PLAYER, 1000, -1050, 0)]
    assert facts(draft) == ("g1", "0", "2026-03-01T12:15:00", None, hands)


def h5_log(rooms):
    """At table 0 of each room, a round in which a robot loses twice the room's base stake."""
    return "".join(
        json.dumps(
            {
                **{"gameinfoid": f"g{room}", "roomid": room, "tableid": 0, "gamestarttime": 1772367300},
                **{"userid": 11 + chair, "chairid": chair, "isandroid": bool(chair), "revenue": 0},
                "winscore": 200 * base * (-1 if chair else 1),
                "cardvalue": f"{BANKER_HEX}{PLAYER_HEX}{EMPTY_HEX * 2}00{1 + chair}",
            }
        )
        + "\n"
        for room, base in rooms.items()
        for chair in (0, 1)
    )


@pytest.mark.parametrize("bases", [{"8301/0": 1, "8302/0": 5}, {"8301": 1, "8302": 5}, {"0": 1, "8302": 5}])
def test_h5server_keeps_its_rooms_apart_and_marks_its_robots(tmp_path, bases):
    drafts = read(tmp_path, h5_log({8301: 1, 8302: 5}), base=bases)
    assert [(draft.table, draft.hands[1].bet) for draft in drafts] == [("8301/0", 200), ("8302/0", 1000)]
    assert [hand.robot for hand in drafts[0].hands] == [False, True]


@pytest.mark.django_db
def test_rounds_that_were_misread_stop_an_import_until_they_are_replaced(tmp_path):
    log, options = write(tmp_path, h5_log({8301: 1}), "log.jsonl"), shipped_profiles()["h5server"].options
    earlier = options | {"mapping": options["mapping"] + '| .table |= split("/")[1]'}
    assert counts(imported(log, "--profile", write(tmp_path, tomli_w.dumps(earlier), "old.toml")))["recorded"]
    code, _out, err = run("import_rounds", log)
    assert (code, "--replace" in err, Refusal.objects.count()) == (2, True, 0)
    assert run("import_rounds", log, "--profile", "h5server")[::2] == (code, err)
    assert counts(imported(log, "--replace")) == {"replaced": 1}
    assert counts(imported(log)) == {"known": 1}
    assert [record.table for record in all_rounds(OPERATOR, RoundFilter())] == ["8301/0"]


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


@pytest.mark.parametrize(
    ("kind", "empty_seats", "rules"), [(830, 2, "classic"), (890, 2, "classic"), (870, 4, "showdown")]
)
def test_ky(tmp_path, kind, empty_seats, rules):
    cards = f"{BANKER_HEX}{PLAYER_HEX}{EMPTY_HEX * empty_seats}1"
    (draft,) = read(
        tmp_path, ky_feed(kind, cards, ("b", 2, "-6.00", "0.00"), ("a", 1, "5.70", "0.30")), rules=rules
    )
    assert facts(draft)[4] == [("a", kind != 870, BANKER, None, 570, 30), ("b", False, PLAYER, None, -600, 0)]
    assert draft.partial


@pytest.mark.django_db
def test_ky_counts_the_entries_of_other_games(tmp_path):
    accounts = [("b", 2, "-6.00", "0.00"), ("a", 1, "5.70", "0.30"), ("c", 1, "1", "0"), ("d", 2, "-1", "0")]
    feed = json.loads(ky_feed(830, f"{BANKER_HEX}{PLAYER_HEX}{EMPTY_HEX * 2}1", *accounts))
    feed["d"]["list"]["KindID"][2:] = [620, 620]
    summary = imported(write(tmp_path, json.dumps(feed), "feed.json"), "--timezone", "UTC")
    assert (summary["recorded"], summary["skipped"]) == (1, 2)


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
