"""How often the tests of the deal cry wolf, and how soon they find each trick. Seeded, with no database."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice, pairwise, product
from math import inf
from random import Random
from typing import Any

from benchmarks.figure import Figure
from benchmarks.games import START, TRICKS, Game, judged, play, promise
from rounds.checking.fairness.counter import DealCounter
from rounds.checking.fairness.counts import Dealing
from rounds.checking.fairness.verdict import Assessment, Verdict
from rounds.core.totals import STRENGTHS
from rules import Card, Hand, RuleSet, classify
from rules.engine.cards import DECK, HAND_SIZE

HISTORIES, TRIES = 300, 10
CHEAT = "cheat"
HONEST_GAMES = (
    Game(),
    Game("classic", four_cards=True),
    Game("crazy", top_ups=True, turnover=0.2),
    Game("hundred_players", shared=True),
    Game(four_cards=True, hides_robots=True),
    Game("wild_jokers", turnover=0),
    Game("casino", four_cards=True, top_ups=True),
)
HONEST_SIZES = (150, 400, 1000, 400, 2000)
SIZES = (100, 200, 400, 800, 1600, 3200, 6400, 12_800)
# How often each trick acts when it is strong, and when it is gentle.
STRENGTHS_OF = {"shows one player the cards": (1, 0.5), "repeats decks": (0.01, 0.002)}
USUAL_STRENGTHS = (0.3, 0.15)


def measure(baseline: dict[str, float]) -> list[Figure]:
    rules = RuleSet.preset("classic")
    named = sum(
        assessed(history(seed, 3000, cheat_rounds=500), rules)[0].suspects == [CHEAT] for seed in range(TRIES)
    )
    how = "the better of two hands for 500 of 3,000 rounds, among 60 honest players"
    return [
        *false_alarms(),
        Figure(f"a cheat named, and nobody else, of {TRIES}", named, "histories", how, at_least=TRIES),
        *rounds_needed(),
    ]


def false_alarms() -> Iterator[Figure]:
    alarms, failed, questioned = 0, Counter[str](), 0
    for seed in range(HISTORIES):
        game, counter = HONEST_GAMES[seed % len(HONEST_GAMES)], DealCounter()
        for record in islice(play(game, seed), HONEST_SIZES[seed % len(HONEST_SIZES)]):
            counter.add(record)
        assessment = counter.assess()
        alarms += assessment.verdict is Verdict.SUSPICIOUS
        failed.update(f"{test} in game {seed % len(HONEST_GAMES)}" for test in assessment.failed)
        # Without its robots, a round of one person cannot be logged, and so really is missing.
        questioned += bool(assessment.questions) and not game.hides_robots
    yield Figure(
        f"honest histories called suspicious, of {HISTORIES}",
        alarms,
        "histories",
        str(dict(failed)),
        at_most=6,
    )
    yield Figure("whole honest histories that raise a question", questioned, "histories", at_most=0)


def rounds_needed() -> Iterator[Figure]:
    for trick, shared in product(TRICKS, (False, True)):
        for strength in STRENGTHS_OF.get(trick, USUAL_STRENGTHS):
            game = Game(
                "hundred_players" if shared else "club", shared=shared, trick=trick, strength=strength
            )
            work = f"{trick}, {'shared hands' if shared else 'seated'}, {strength:.1%} of the time"
            yield Figure(work, _rounds_to_find(game), "rounds", f"found {TRIES - 1} times in {TRIES}")


def _rounds_to_find(game: Game) -> float:
    """The first of `SIZES` at which all but one of the tries show the trick's own sign."""
    tries = [(play(game, seed), DealCounter()) for seed in range(TRIES)]
    for before, size in pairwise((0, *SIZES)):
        for rounds, counter in tries:
            for record in islice(rounds, size - before):
                counter.add(record)
        misses = (counter for _rounds, counter in tries if TRICKS[game.trick] not in counter.assess().failed)
        if len(list(islice(misses, 2))) < 2:
            return size
    return inf


def history(
    seed: int,
    rounds: int,
    *,
    rules: RuleSet | None = None,
    bidding: bool = False,
    cheat_rounds: int = 0,
    robots_swap: bool = False,
) -> Iterator[dict[str, Any]]:
    """Rounds of two to six among 60 players, of whom the first 15 are robots."""
    random, rules = Random(seed), rules or RuleSet.preset("classic")

    def strength(cards: list[Card]) -> int:
        return STRENGTHS[classify(Hand(cards), rules).type]

    for number in range(rounds):
        seated = random.sample(range(60), random.randint(2, 6))
        deck = random.sample(DECK[: rules.deck_size], HAND_SIZE * (len(seated) + 1))
        spare, *cards = (deck[start : start + HAND_SIZE] for start in range(0, len(deck), HAND_SIZE))
        hands: list[dict[str, Any]] = [
            {"player": f"p{each}", "robot": each < 15, "bet": 10} for each in seated
        ]
        if number < cheat_rounds:
            hands[0] |= {"player": CHEAT, "robot": False}
            cards[0] = max(cards[0], spare, key=strength)
        if robots_swap and hands[0]["robot"] != hands[1]["robot"]:
            cards[:2] = sorted(cards[:2], key=strength, reverse=hands[0]["robot"])
        seats = range(len(hands))
        banker = max(seats, key=lambda seat: promise(cards[seat][:4])) if bidding else random.choice(seats)
        hands[banker] |= {"banker": True, "bet": None}
        yield {
            "ref": f"R{number}",
            "played_at": (START + timedelta(minutes=number)).isoformat(),
            "hands": [hand | {"cards": str(Hand(held))} for hand, held in zip(hands, cards, strict=True)],
        }


def assessed(rounds: Iterable[dict[str, Any]], rules: RuleSet) -> tuple[Assessment, Dealing]:
    """Read, judge and test the rounds without storing them."""
    counter = DealCounter()
    for data in rounds:
        counter.add(judged(data, rules))
    assessment = counter.assess()
    return assessment, assessment.dealt[0]
