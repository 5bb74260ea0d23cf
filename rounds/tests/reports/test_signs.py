"""The signs of a rigged deal and the questions about gaps, in logs and in recorded rounds."""

import gzip
import json
import pickle
from dataclasses import replace
from functools import cache
from itertools import islice
from random import Random

import pytest

from benchmarks.games import PEEKER, TRICKS, Game, judged, play
from rounds.checking.fairness import blocks, trail
from rounds.checking.fairness.counter import DealCounter
from rounds.checking.fairness.wording import deal_lines
from rounds.core.reported import as_reported
from rounds.jobs.running import run_next
from rounds.models import Job
from rounds.reports import signs
from rounds.tests.cases.steps import correct
from rounds.tests.support import OPERATOR, a_round, record, send
from rules import RuleSet

CLUB = RuleSet.preset("club")
PEEKING = Game(trick="shows one player the cards", strength=1)


@cache
def played(game, rounds=400):
    return list(islice(play(game, 1), rounds))


def assess(records, unjudged=(), skipped=0):
    counter = DealCounter()
    for each in records:
        counter.add(each)
    for ref in unjudged:
        counter.add_unjudged(ref)
    return counter.assess(skipped=skipped)


def asked(*rounds, **more):
    return {question.kind: question for question in assess(*rounds, **more).questions}


def edited(records, edit):
    """The rounds again, after `edit(number, data)` has changed each in its JSON form."""
    rounds = list(map(as_reported, records))
    for number, data in enumerate(rounds):
        edit(number, data)
    return [judged(data, CLUB) for data in rounds]


def store(source, records):
    return send(source, *(as_reported(each) | {"rules": each.rules.name} for each in records))


def report_of(client, **filters):
    return client.get("/api/v1/reports/fairness/", filters).json()


@pytest.mark.parametrize("shared", [False, True], ids=["seated", "shared"])
@pytest.mark.parametrize("trick", TRICKS)
def test_each_trick_shows_as_its_sign(trick, shared):
    strength = {"repeats decks": 0.02, "keeps a pool": 0.7}.get(trick, 1)
    game = Game("hundred_players" if shared else "club", shared=shared, trick=trick, strength=strength)
    records = played(game, 1200 if game == PEEKING else 400)
    [sign] = [sign for sign in assess(records).signs if sign.sign == TRICKS[trick]]
    assert sign.players == [PEEKER] * (sign.sign == "foresight")
    assert len({cited.ref for cited in sign.rounds} & {each.ref for each in records}) >= 5
    assert sign.points > 0
    assert abs(sign.bars[0].length - sign.bars[1].length) > 0.05
    assert sign.bars[0].figure in str(sign.text)


@pytest.mark.parametrize(
    "game", [Game(), Game(four_cards=True, top_ups=True), Game("hundred_players", shared=True)]
)
def test_an_honest_game_raises_nothing_and_is_not_called_fair(game):
    assessment = assess(played(game))
    assert (assessment.verdict, assessment.signs, assessment.questions) == ("consistent", [], [])
    text = " ".join(map(str, deal_lines(assessment)))
    assert "Looked for:" in text
    assert "fair" not in text


def test_a_log_without_robots_hands_says_that_it_cannot_show_a_steered_pool():
    assessment = assess(played(Game(four_cards=True, hides_robots=True)))
    assert assessment.verdict == "consistent"
    assert "for the house while it is behind" in str(deal_lines(assessment)[-1]).partition("cannot show")[2]


def test_betting_by_a_bid_that_the_log_lacks_is_not_foresight():
    def bet_by_the_bankers_hand(number, data):
        for hand in data["hands"][1:]:
            hand["bet"] = 5 if records[number].banker.type > 5 else 50

    records = played(Game())
    assert "foresight" not in assess(edited(records, bet_by_the_bankers_hand)).failed


def test_neither_the_order_of_the_log_nor_the_helpers_nor_the_disk_change_the_result(monkeypatch):
    records = played(PEEKING, 1200)
    whole, shuffled, merged = assess(records), Random(0).sample(records, len(records)), DealCounter()
    monkeypatch.setattr(trail, "MOST_WAITING", 150)
    for start in range(0, len(shuffled), 100):
        helper = DealCounter()
        for each in shuffled[start : start + 100]:
            helper.add(each)
        merged.extend(pickle.loads(pickle.dumps(helper)))
    assessment = pickle.loads(pickle.dumps(merged.assess()))
    assert assessment.p_values == pytest.approx(whole.p_values)
    assert assessment.signs[0].document() == whole.signs[0].document()


def test_running_results_and_earlier_deals_carry_from_block_to_block(monkeypatch):
    steered = played(Game(trick="takes winnings back", strength=1))
    repeated = played(Game(trick="repeats decks", strength=0.02))
    wanted = assess(steered).p_values["steering"], str(assess(repeated).signs[0].text)
    monkeypatch.setattr(blocks, "SEATS_AT_ONCE", 30)
    in_blocks = assess(steered)
    assert in_blocks.p_values["steering"] == pytest.approx(wanted[0], rel=1e-6, abs=0)
    assert (in_blocks.questions, str(assess(repeated).signs[0].text)) == ([], wanted[1])


@pytest.mark.parametrize("game", [Game(), Game("hundred_players", shared=True)])
def test_a_round_that_is_logged_again_is_no_repeated_deal(game):
    records = played(game)
    again = [replace(each, ref=f"again {each.ref}", bettors=each.bettors[:1]) for each in records[:20]]
    assert assess([*records, *again]).search.p_values == assess(records).search.p_values


def test_small_gaps_against_players_are_asked_about():
    def skimmed(step):
        taken = {}

        def skim(number, data):
            for hand in data["hands"]:
                taken[hand["player"]] = taken.get(hand["player"], 0) + (number % 20 == 19) * step(number)
                hand["balance"] = f"{float(hand['balance']) - taken[hand['player']]:.2f}"

        return asked(edited(played(Game()), skim))

    [question] = skimmed(lambda _number: 2).values()
    assert (question.kind, question.points) == ("balance_gaps", 200 * question.rounds)
    assert skimmed(lambda _number: 100) == skimmed(lambda number: 2 if number % 40 == 19 else -2) == {}


def test_holes_in_the_refs_are_asked_about_unless_something_fills_them():
    records = played(Game())
    hidden = records[100:300:40]
    kept = [each for each in records if each not in hidden]
    [question] = asked(kept).values()
    assert (question.kind, question.rounds) == ("missing_rounds", 5)
    assert any(f"“{hand.player}”" in str(question.text) for each in hidden for hand in each.hands)
    assert asked(kept, [each.ref for each in hidden] + ["R450", "R460"]) == asked(kept, skipped=5) == {}

    def renumber(number, data):
        data["ref"] = f"R{number + number // 50}"

    def renumber_without_balances(number, data):
        renumber(number, data)
        data["hands"] = [hand | {"balance": None} for hand in data["hands"]]

    assert asked(edited(records, renumber)) == {}
    assert asked(edited(records, renumber_without_balances))["missing_rounds"].rounds == 7


def test_recorded_rounds_give_the_signs_of_their_log_and_name_nobody_to_a_player(source, api, client_of):
    records = played(PEEKING, 1200)
    ids = {result.record.ref: result.record.id for result in store(source, records)}
    [sign] = assess(records).signs
    report = report_of(api)
    assert (report["verdict"], report["signs"], report["questions"]) == ("suspicious", [sign.document()], [])
    page = client_of("ann", "Auditors").get("/reports/fairness/").text
    assert all(f'href="/rounds/{ids[cited.ref]}/"' in page for cited in sign.rounds)

    table_mate = client_of("bo", players=["p1"])
    assert report_of(table_mate)["rounds_searched"] > 100
    for url in (
        "/reports/fairness/",
        "/api/v1/reports/fairness/",
        f"/api/v1/reports/fairness/?player={PEEKER}",
    ):
        assert PEEKER not in table_mate.get(url).text
    assert report_of(api, player=PEEKER)["signs"][0]["players"] == [PEEKER]


def test_refused_and_withdrawn_rounds_are_not_missing_and_a_table_asks_nothing(source, api):
    records = played(Game())[:120]
    first, *_others = store(source, [*records[30:60], *records[:30], *records[61:]])
    assert [each["question"] for each in report_of(api)["questions"]] == ["missing_rounds"]
    assert report_of(api, table="T1")["questions"] == []
    send(source, a_round(records[60].ref, bob={"cards": "AD 2S 3C 5D KH"}))
    correct(first.record.id, OPERATOR, "withdraw")
    assert report_of(api)["questions"] == []


def test_many_rounds_are_searched_by_the_worker_and_the_page_says_how_far(
    source, api, client_of, settings, monkeypatch
):
    settings.RUN_JOBS_AT_ONCE = False
    monkeypatch.setattr(signs, "MOST_SEATS_AT_ONCE", 100)
    records, ann = played(Game(trick="kills big bets", strength=1)), client_of("ann", "Auditors")

    def state(client=api):
        report = report_of(client)
        return report["searching"], report["rounds_searched"], [sign["sign"] for sign in report["signs"]]

    store(source, records[:200])
    assert state() == state() == (True, 0, [])
    assert "Only the counts of cards and hands are tested so far" in ann.get("/reports/fairness/").text
    assert [run_next(), run_next()] == [True, False]
    assert state() == (False, 200, ["big_bets"])

    record(source, a_round("one more"))
    assert (state(), Job.objects.count()) == ((False, 200, ["big_bets"]), 1)
    assert "has covered 200 rounds" in ann.get("/reports/fairness/").text
    store(source, records[200:250])
    assert state() == (True, 200, ["big_bets"])
    robot = client_of("bo", players=["p1"])
    assert state(robot) == (True, 0, [])
    assert [run_next(), run_next()] == [True, True]
    assert state() == (False, 251, ["big_bets"])
    assert state(robot)[1] == sum(hand.player == "p1" for each in records[:250] for hand in each.hands)


@pytest.mark.thorough
def test_the_published_cheats_and_their_honest_look_alikes(cheat_logs):
    for name, expected in json.loads((cheat_logs / "expected.json").read_text()).items():
        with gzip.open(cheat_logs / name) as lines:
            assessment = assess(judged(json.loads(line), CLUB) for line in lines)
        about_gaps = {"balance_gaps", "missing_rounds"}.intersection(expected.get("questions", ()))
        assert [sign.sign for sign in assessment.signs] == expected["signs"], name
        assert [player for sign in assessment.signs for player in sign.players] == expected.get("names", [])
        assert {question.kind for question in assessment.questions} == about_gaps, name
        assert bool(assessment.failed) == bool(expected["signs"]), name
