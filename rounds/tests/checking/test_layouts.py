"""Working out layouts that nobody has seen. The benchmark tries a hundred more, with meaningless names."""

import tomllib
from datetime import timedelta
from random import Random

import pytest
import tomli_w

from benchmarks.checking import check, is_right
from benchmarks.random_layouts import SHAPES, random_log
from rounds.checking.inference.layout import NoLayout
from rounds.checking.inference.schemes import schemes_of
from rounds.tests.checking.made_up_games import layout_of, misread, seated, shared, write
from rounds.tests.checking.made_up_layouts import LAYOUTS, all_hands, banked, head, plain
from rules import RulesError
from rules.engine.card_codes import CardCodes
from rules.engine.cards import DECK

# These have no match among the `LAYOUTS`.
QUICK_SHAPES = ("unnamed columns", "one document", "row a bet")


# CI has time for one in three.
@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.thorough] * (at % 3 > 0)) for at, name in enumerate(LAYOUTS)],
)
def test_a_layout_is_worked_out_and_its_profile_reads_another_day_too(name, tmp_path):
    rows, truth = LAYOUTS[name]()
    saved = tomllib.loads(tomli_w.dumps(layout_of(path := write(tmp_path, rows)).options))
    assert misread(path, saved, **truth) == {}
    path.unlink()
    rows, truth = LAYOUTS[name](count=20, seed=1)
    assert misread(write(tmp_path, rows), saved, **truth) == {}


@pytest.mark.parametrize(
    "shape",
    [pytest.param(shape, marks=() if shape in QUICK_SHAPES else pytest.mark.thorough) for shape in SHAPES],
)
def test_without_telling_names_only_the_mispaid_rounds_are_faults(shape):
    log = random_log(Random(shape), 130, shape=shape, rules="classic", cap="none")
    findings = check(log)
    assert is_right(log, findings), (log.traits, findings.failure)
    assert len(findings.faults) == 2


@pytest.mark.parametrize(
    ("seed", "traits"),
    [
        (1, {"shape": "parallel", "cards": "five fields"}),
        (1, {"shape": "parallel", "cards": "three and two"}),
        (1, {"shape": "events", "cards": "five fields", "table": True}),
        (1, {"shape": "row a hand", "cards": "hex", "other game": True, "table": False}),
        (1, {"shape": "split text", "cards": "base64", "banker": "word"}),
        (7072, {"shape": "table of bets", "cards": "base64"}),
    ],
    ids=str,
)
def test_cards_that_are_hard_to_tell_from_their_neighbours(seed, traits):
    log = random_log(Random(seed), 130, **{"rules": "classic", "banker": "flag"} | traits)
    assert is_right(log, check(log))


def test_the_cards_of_a_box_are_not_taken_for_the_rounds_id():
    log = random_log(Random(2047))
    assert is_right(log, check(log))


@pytest.mark.parametrize(
    "codes",
    [CardCodes(0, 4, 1), CardCodes(2, 1, 16, ace="last"), CardCodes(130, -10, 1), CardCodes(1001, 1, 1000)],
    ids=str,
)
def test_the_true_scheme_is_among_those_that_an_alphabet_suggests(codes):
    random = Random(1)
    hands = [tuple(codes.number(card) for card in random.sample(DECK, 5)) for _ in range(200)]
    ranks = {number: card.rank for number, card in codes.cards.items()}
    assert ranks in [{number: found.cards[number].rank for number in ranks} for found in schemes_of(hands)]


def rounds(write_seat=plain, count=60, **options):
    return [banked(game) | {"seats": list(map(write_seat, game.seats))} for game in seated(count, **options)]


def test_a_log_that_changes_its_layout_is_read_in_both(tmp_path):
    rows = rounds(count=100)
    rows[50:] = [
        {"users" if key == "seats" else key: value for key, value in row.items()} for row in rows[50:]
    ]
    path = write(tmp_path, rows)
    assert misread(path, layout_of(path).options, list(seated(100))) == {}


def test_one_long_document_is_sampled_and_still_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr("rounds.checking.inference.sample.LONGEST_RECORD", 1000)
    monkeypatch.setattr("rounds.checking.inference.sample.MOST_KEPT", 60)
    monkeypatch.setattr("rounds.reading.roles.mapping.ROUNDS_AT_ONCE", 7)
    path = write(tmp_path, [{"server": 1, "games": rounds(count=100)}])
    layout = layout_of(path)
    assert layout.duels < 4 * 60
    assert misread(path, layout.options, list(seated(100))) == {}


def test_results_that_do_not_follow_the_cards_give_no_layout_and_name_the_candidates(tmp_path):
    random = Random(1)
    rows = rounds(lambda seat: {"uid": seat.uid, "cards": seat.cards, "fen": random.randint(-500, 500)})
    with pytest.raises(NoLayout) as failure:
        layout_of(write(tmp_path, rows))
    assert "seats[HAND].fen" in str(failure.value.steps[1])
    assert "rises and falls" in str(failure.value)


def test_a_log_without_cards_says_so(tmp_path):
    with pytest.raises(NoLayout, match="five cards"):
        layout_of(write(tmp_path, rounds(lambda seat: plain(seat, cards=seat.cards[:3]))))


def test_bets_that_fit_no_box_are_left_out_rather_than_guessed(tmp_path):
    random = Random(1)
    rows = [
        all_hands(game) | {"uid": one.uid, "bets": random.sample(one.by_box, 4), "win": one.win}
        for game in shared(200)
        for one in game.bettors
    ]
    assert {"played_at", "player", "bet", "paid"} - layout_of(write(tmp_path, rows)).sources.keys() == {"bet"}


def test_a_missing_role_is_named_and_no_other_field_stands_in(tmp_path):
    rows = rounds(
        lambda seat: {
            "cards": "-".join(map(str, seat.cards)),
            "score": seat.win,
            "z": seat.banks,
            "ping": seat.after,
        }
    )
    layout = layout_of(write(tmp_path, rows))
    assert {"played_at", "player", "bet", "paid"} - layout.sources.keys() == {"player", "bet"}
    assert layout.choices["player"]["candidates"][0]["path"] == "seats[HAND].ping"


@pytest.mark.parametrize("name", ["ping", "seats.ping", "seats[HAND].ping"])
def test_one_role_can_be_given_alone(name, tmp_path):
    path = write(tmp_path, rounds(lambda seat: plain(seat, ping=seat.uid + 1)))
    found, given = (layout_of(path, columns=columns).options["roles"] for columns in ({}, {name: "player"}))
    assert given == found | {"player": "seats[HAND].ping"} != found


def test_a_role_can_be_left_empty(tmp_path):
    path = write(tmp_path, [row | {"deskId": row["roomId"] % 97} for row in rounds()])
    assert layout_of(path, columns={"deskId": "ignore"}).options["roles"]["table"] == "roomId"
    assert "table" not in layout_of(path, columns={"no table": "table"}).options["roles"]


def test_a_given_result_stands_in_for_the_duels_that_a_short_log_lacks(tmp_path):
    path = write(tmp_path, rounds(lambda seat: plain(seat, niu=None), count=9, seats=(3, 3)))
    with pytest.raises(NoLayout, match="too few rounds"):
        layout_of(path, card_codes="byte")
    roles = layout_of(path, card_codes="byte", columns={"score": "paid"}).options["roles"]
    assert (roles["paid"], roles["banker"]) == ("seats[HAND].score", "seats[HAND].uid == bankerId")


def test_a_path_that_the_log_lacks_is_refused_with_those_that_it_has(tmp_path):
    with pytest.raises(RulesError, match=r"nothing at “who”.*seats\[HAND\]\.uid"):
        layout_of(write(tmp_path, rounds()), columns={"who": "player"})


def test_the_bets_of_shared_hands_can_be_chosen_and_their_tax_is_found(tmp_path):
    rows = []
    for game in shared():
        for one in game.bettors:
            fee = max(one.win, 0) // 10
            bets = {"bets": one.by_box, "copy": [*one.by_box[1:], one.by_box[0]]}
            rows.append(all_hands(game) | bets | {"uid": one.uid, "win": one.win - fee, "cut": fee})
    layout = layout_of(write(tmp_path, rows), columns={"copy[BET]": "bet"})
    roles = layout.options["roles"]
    assert (roles["bet"], roles["boxes"], roles["tax"]) == (
        "copy[BET]",
        {"1": 3, "2": 4, "3": 5, "4": 2},
        "cut",
    )
    assert [one["path"] for one in layout.choices["bet"]["candidates"]][:2] == ["copy[BET]", "bets[BET]"]


@pytest.mark.parametrize("spelling", [lambda n: f"({-n})", lambda n: f"−{-n}", lambda n: f"{-n}-"])
def test_losses_as_spreadsheets_write_them_are_results(spelling, tmp_path):
    rows = [
        (
            "log",
            head(game) | plain(seat, score=spelling(seat.win) if seat.win < 0 else seat.win, z=seat.banks),
        )
        for game in seated(has_bid=False)
        for seat in game.seats
    ]
    assert layout_of(write(tmp_path, rows)).options["roles"]["paid"] == "score"


def test_rooms_may_have_different_numbers_of_boxes(tmp_path):
    rows = [
        all_hands(game)
        | {"roundId": game.id + 1000 * boxes, "uid": one.uid, "bets": one.by_box, "win": one.win}
        for boxes in (3, 4)
        for game in shared(50, boxes=boxes, seed=boxes)
        for one in game.bettors
    ]
    assert layout_of(write(tmp_path, rows)).options["roles"]["boxes"] == {"1": 2, "2": 3, "3": 4, "4": 5}


def test_the_kind_of_a_bet_may_be_a_field_apart_from_its_box(tmp_path):
    random, rows = Random(1), []
    for game in shared(120, boxes=3):
        for one in game.bettors:
            for box, stake, win in one.bets:
                doubles = random.random() < 0.6
                bet = {"area": box, "mode": "AB"[doubles], "gold": stake}
                paid = win if doubles else stake * win // abs(win)
                rows.append(all_hands(game) | bet | {"uid": one.uid, "win": paid})
    roles = layout_of(write(tmp_path, rows)).options["roles"]
    assert (roles["box"], roles["kinds"]) == ("join(area, mode)", {f"{box}_A": "flat" for box in (1, 2, 3)})


def test_a_field_that_holds_the_winners_multiplier_is_no_bet(tmp_path):
    rows = rounds(
        lambda seat: {"a": max(seat.win, 0) or seat.bet, "b": seat.bet} | plain(seat, bet=None),
        has_bid=False,
        tax=0,
    )
    assert layout_of(write(tmp_path, rows)).options["roles"]["bet"] == "seats[HAND].b"


@pytest.mark.parametrize(
    ("times", "path"),
    [
        (lambda at: {"end": f"{at + timedelta(seconds=30):%F %T}", "begin": f"{at:%F %T}"}, "begin"),
        (lambda at: {"a": f"{at:%F %T}", "b": f"{at + timedelta(hours=8):%F %T}"}, "b"),
        (lambda at: {"a": f"{at + timedelta(hours=8):%F %T}", "b": at.isoformat()}, "b"),
        (lambda at: {"utc": f"{at:%F %T}", "b": f"{at - timedelta(hours=5):%F %T}"}, "b"),
        (lambda at: {"day": f"{at:%F}", "clock": f"{at:%T}"}, "join(day, clock)"),
    ],
    ids=["the earliest", "the local one", "the one with a zone", "not the one in UTC", "a day and a clock"],
)
def test_of_several_times_the_games_own_is_taken(times, path, tmp_path):
    rows = [row | {"time": None} | times(game.at) for row, game in zip(rounds(), seated(), strict=True)]
    assert layout_of(write(tmp_path, rows)).options["roles"]["played_at"] == path
