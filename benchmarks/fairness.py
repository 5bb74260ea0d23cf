"""How often the fairness report cries wolf, and whether it names a cheat. Seeded; it needs no database."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from random import Random
from typing import Any

from benchmarks.figure import Figure
from rounds.checking.fairness.counter import DealCounter
from rounds.checking.fairness.evidence import Dealing
from rounds.checking.fairness.verdict import Assessment, Verdict
from rounds.core.conventions import Conventions
from rounds.core.draft import Draft
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord
from rounds.core.totals import STRENGTHS
from rules import Card, Hand, RuleSet, classify
from rules.engine.cards import DECK, HAND_SIZE
from rules.engine.named import NamedRules

HISTORIES = 200
CHEAT = "cheat"
START = datetime(2026, 3, 1, tzinfo=UTC)


def measure(baseline: dict[str, float]) -> list[Figure]:
    alarms, bidding_wins, bidding_duels = 0, 0, 0
    for seed in range(HISTORIES):
        bidding = seed % 3 == 0
        rules = RuleSet.preset(("classic", "club", "crazy", "casino")[seed % 4])
        rounds = history(seed, (150, 400, 1000, 400, 1500)[seed % 5], rules=rules, bidding=bidding)
        assessment, dealing = assessed(rounds, rules)
        alarms += assessment.verdict is Verdict.SUSPICIOUS
        bidding_wins += bidding * dealing.banker_wins
        bidding_duels += bidding * dealing.duels
    rules, tries = RuleSet.preset("classic"), 10
    named = sum(
        assessed(history(seed, 3000, cheat_rounds=500), rules)[0].suspects == [CHEAT] for seed in range(tries)
    )
    bids = f"a third with bidding, where the banker won {bidding_wins / bidding_duels:.0%} of duels"
    return [
        Figure(f"honest histories called suspicious, of {HISTORIES}", alarms, "histories", bids, at_most=5),
        Figure(
            f"a cheat named, and nobody else, of {tries}",
            named,
            "histories",
            "the better of two hands for 500 of 3,000 rounds, among 60 honest players",
            at_least=tries,
        ),
    ]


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
        banker = (
            max(seats, key=lambda seat: _promise(_points(cards[seat][:4])))
            if bidding
            else random.choice(seats)
        )
        hands[banker] |= {"banker": True, "bet": None}
        yield {
            "ref": f"R{number}",
            "played_at": (START + timedelta(minutes=number)).isoformat(),
            "hands": [hand | {"cards": str(Hand(held))} for hand, held in zip(hands, cards, strict=True)],
        }


def assessed(rounds: Iterable[dict[str, Any]], rules: RuleSet) -> tuple[Assessment, Dealing]:
    """Read, judge and test the rounds without storing them."""
    named = NamedRules.of(rules)
    conventions = Conventions(rules=named, find_rules=lambda name, fingerprint: named)
    counter = DealCounter()
    for data in rounds:
        draft = read_round(data, conventions)
        record = judge(draft) if isinstance(draft, Draft) else draft
        if not isinstance(record, RoundRecord):
            raise record.error
        counter.add(record)
    assessment = counter.assess()
    return assessment, assessment.dealt[0]


def _points(cards: Iterable[Card]) -> tuple[int, ...]:
    return tuple(sorted(card.points for card in cards))


@cache
def _promise(four: tuple[int, ...]) -> int:
    """What a bidder can expect of four cards' points: the niu that each rank of fifth card would give."""
    total = 0
    for fifth in (min(rank, 10) for rank in range(1, 14)):
        five = (*four, fifth)
        rest = sum(five) % 10
        has_niu = any((five[i] + five[j]) % 10 == rest for i in range(HAND_SIZE) for j in range(i))
        total += (rest or 10) * has_niu
    return total
