"""The same rounds give the same result, whichever way they come in."""

import json
from itertools import groupby

import pytest

from rounds.core.draft import Refused
from rounds.reading.stop import Stop
from rounds.tests.imports.tables import CLEAN, as_csv, content_of, counts, imported, read, rows_of, run, write

HEADER, *HANDS = rows_of(CLEAN.replace("round,", "ref,").replace("role,", "banker,"))
OF_THE_ROUND = ("ref", "played_at", "table", "bid")
BY_ROW = "{ref, played_at, table, bid, hands: [{player, banker, cards, bet, paid}]}"
BANKER, SECOND, THIRD, *OTHER_ROUND = HANDS


def changed(row, **cells):
    return [cells.get(name, cell) for name, cell in zip(HEADER, row, strict=True)]


def as_our_json(rows):
    """Neighbours that agree on the round are one object."""
    hands = [dict(zip(HEADER, row, strict=True)) for row in rows]
    lines = []
    for _round, group in groupby(hands, lambda hand: (hand["ref"], hand["played_at"])):
        group = list(group)
        fields = {name: max([hand.pop(name) for hand in group]) for name in OF_THE_ROUND}
        lines.append(json.dumps(fields | {"hands": group}) + "\n")
    return "".join(lines)


def by_every_way(folder, rows):
    table = as_csv([HEADER, *rows])
    ways = read(folder, table), read(folder, as_our_json(rows)), read(folder, table, mapping=BY_ROW)
    return [[(each.ref, content_of([each])[each.ref]) for each in results] for results in ways]


FLAWED = {
    "a hand that has lost its ref": ([changed(BANKER, ref=""), SECOND, THIRD, *OTHER_ROUND], "missing_field"),
    "a last hand that has lost its ref": (
        [BANKER, SECOND, *OTHER_ROUND, changed(THIRD, ref="")],
        "missing_field",
    ),
    "a hand that has lost its cards": (
        [BANKER, SECOND, changed(THIRD, cards=""), *OTHER_ROUND],
        "missing_field",
    ),
    "a hand a card short": (
        [BANKER, SECOND, changed(THIRD, cards="2H 3D 4C 6H"), *OTHER_ROUND],
        "card_count",
    ),
    "no banker's hand": ([SECOND, THIRD, *OTHER_ROUND], "banker_count"),
    "a row twice": ([BANKER, SECOND, THIRD, THIRD, *OTHER_ROUND], "duplicate_player"),
    "two payouts": ([BANKER, SECOND, THIRD, changed(THIRD, paid="9.5"), *OTHER_ROUND], "duplicate_player"),
    "two times": ([BANKER, SECOND, changed(THIRD, played_at="2026-03-01 21:15"), *OTHER_ROUND], "bad_value"),
    "a seat that sat out": ([*HANDS[:3], changed(THIRD, player="x", cards="", paid="0"), *OTHER_ROUND], None),
    "times a minute apart": (
        [BANKER, SECOND, changed(THIRD, played_at="2026-03-01 20:16"), *OTHER_ROUND],
        None,
    ),
    "scattered rows": ([BANKER, SECOND, *OTHER_ROUND, THIRD], None),
    "every round twice": (HANDS * 2, None),
}


@pytest.mark.parametrize("name", FLAWED)
def test_a_flawed_round_has_one_result_as_a_table_as_our_json_and_through_jq(tmp_path, name):
    rows, code = FLAWED[name]
    clean = content_of(read(tmp_path, CLEAN))
    assert by_every_way(tmp_path, rows) == [[("R1", code or clean["R1"]), ("R2", clean["R2"])]] * 3


def test_exports_that_overlap_by_part_of_a_round_give_it_once(tmp_path):
    assert content_of(read(tmp_path, as_csv([HEADER, *HANDS[:2], *HANDS]))) == content_of(
        read(tmp_path, CLEAN)
    )


def test_two_contents_under_one_ref_are_a_conflict(tmp_path):
    lines = as_our_json(HANDS[:3]) + as_our_json([BANKER, SECOND, changed(THIRD, paid="9.5")])
    first, second = read(tmp_path, lines)
    assert (first.hands[2].paid, second.code, second.line) == (-950, "conflict", 2)
    assert content_of(read(tmp_path, lines, mapping=".")) == {"R1": "conflict"}


def test_a_broken_record_among_those_of_single_hands_leaves_no_round_a_hand_short(tmp_path):
    lines = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in [*OTHER_ROUND, *HANDS[:3]]]
    results = read(tmp_path, "\n".join(lines)[:-20], "log.jsonl", mapping=BY_ROW)
    assert [(each.ref, isinstance(each, Refused)) for each in results] == [("R2", False), ("R1", True)]


def test_bets_that_have_a_record_each_add_up_and_a_record_twice_counts_once(tmp_path):
    boxes = [{"cards": "4S 5S 8S 9C JH"}, {"cards": "AD 2S 3C 5D KH", "banker": True}]
    bettor = {"player": "a", "piece": True, "bets": [{"seat": 1, "bet": 5}], "paid": -5}
    part = {"ref": "R", "played_at": 1772367300, "hands": boxes, "bettors": [bettor]}
    lines = "".join(json.dumps({"id": number, "part": part}) + "\n" for number in (1, 2, 2))
    [draft] = read(tmp_path, lines, mapping=".part")
    [found] = draft.bettors
    assert (len(draft.hands), sum(bet.bet for bet in found.bets), found.paid) == (2, 1000, -1000)


def test_further_columns_on_which_the_rows_agree_are_fields_of_the_round(tmp_path):
    rows = [[*HEADER, "mode", "ping"], *([*row, "fast", ping] for ping, row in enumerate(HANDS))]
    assert read(tmp_path, as_csv(rows))[0].fields == {"mode": "fast"}


@pytest.mark.parametrize("mapping", [None, BY_ROW])
def test_ids_lose_their_thousands_separators(tmp_path, mapping):
    rows = [HEADER, BANKER, changed(SECOND, player="107,116"), changed(THIRD, player="1,2")]
    [draft] = read(tmp_path, as_csv(rows), mapping=mapping)
    assert [hand.player for hand in draft.hands[1:]] == ["107116", "1,2"]


@pytest.mark.parametrize("mapping", [None, BY_ROW])
def test_rounds_without_times_need_a_date(tmp_path, mapping):
    table = as_csv([[row[0], *row[2:]] for row in [HEADER, *HANDS]])
    with pytest.raises(Stop, match="--date" if mapping else "played_at"):
        read(tmp_path, table, mapping=mapping)
    drafts = read(tmp_path, table, mapping=mapping, date="2026-03-05")
    assert [each.played_at.isoformat() for each in drafts] == ["2026-03-05T04:00:00+00:00"] * 2


@pytest.mark.django_db
def test_an_import_without_times_writes_nothing_until_it_has_a_date(tmp_path):
    log = write(tmp_path, as_our_json(HANDS).replace("played_at", "x"), "log.jsonl")
    code, _out, err = run("import_rounds", log)
    assert (code, "--date" in err) == (2, True)
    assert counts(imported(log, "--profile", write(tmp_path, "date = 2026-03-05", "p.toml"))) == {
        "recorded": 2
    }
