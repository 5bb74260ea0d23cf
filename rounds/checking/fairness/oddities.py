"""Says what is off in a deal that failed a test, as in "Aces are 6% scarce"."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import sqrt
from typing import NamedTuple

from rounds.checking.fairness.evidence import Dealing, expected_types, heavy_boxes_among, specials_among
from rounds.checking.fairness.verdict import Assessment
from rules import Card
from rules.engine.cards import DECK
from rules.engine.labels import TYPE_LABELS
from rules.engine.messages import Message, quote

# A count is named if it is this many standard deviations from chance, which one of some seventy honest
# counts is about once in a hundred times. The furthest is named in any case.
STANDS_OUT = 3.8
MOST_PER_TEST = 3

_RANKS = (
    *(Message("Aces"), Message("Twos"), Message("Threes"), Message("Fours"), Message("Fives")),
    *(Message("Sixes"), Message("Sevens"), Message("Eights"), Message("Nines"), Message("Tens")),
    *(Message("Jacks"), Message("Queens"), Message("Kings"), Message("Jokers")),
)
_SUITS = (Message("Diamonds"), Message("Clubs"), Message("Hearts"), Message("Spades"))


class Oddity(NamedTuple):
    # The name of the test that it helps to explain.
    test: str
    sentence: Message


class _Count(NamedTuple):
    name: Message
    seen: int
    expected: float
    variance: float
    cards: frozenset[int] = frozenset()

    @property
    def distance(self) -> float:
        return abs(self.seen - self.expected) / sqrt(self.variance) if self.variance else 0

    @property
    def sentence(self) -> Message:
        scarce = Message(
            "%(things)s are %(gap)s scarce: %(seen)s were dealt, where chance gives %(expected)s."
        )
        common = Message(
            "%(things)s are %(gap)s too common: %(seen)s were dealt, where chance gives %(expected)s."
        )
        return Message(
            (scarce if self.seen < self.expected else common).template,
            things=self.name,
            gap=f"{abs(self.seen / self.expected - 1):.0%}",
            seen=f"{self.seen:,}",
            expected=f"{self.expected:,.{0 if self.expected >= 10 else 1}f}",
        )


def oddities(assessment: Assessment) -> list[Oddity]:
    """What stands out in each test that failed. An honest deal has gaps too, so they are not listed."""
    failed = [test for test in _EXPLAINERS if test in assessment.failed]
    return [
        Oddity(test, said) for test in failed for said in islice(_EXPLAINERS[test](assessment), MOST_PER_TEST)
    ]


def _of_cards(assessment: Assessment) -> Iterator[Message]:
    ranks = [(name, range(4 * place, 4 * place + 4)) for place, name in enumerate(_RANKS)]
    suits = [(name, range(place, len(DECK), 4)) for place, name in enumerate(_SUITS)]
    singles = [(Message("Copies of %(card)s", card=Card(card).symbol), [card]) for card in DECK]
    counts = [count_cards(name, cards, assessment.dealt) for name, cards in (*ranks, *suits, *singles)]
    named: list[frozenset[int]] = []
    for count in _furthest(counts):
        # A scarce rank makes each of its cards scarce, which is not worth saying twice.
        if not any(count.cards <= other or other <= count.cards for other in named):
            named.append(count.cards)
            yield count.sentence


def count_cards(name: Message, cards: Sequence[int], dealt: Sequence[Dealing]) -> _Count:
    seen, expected, variance = 0, 0.0, 0.0
    for dealing in dealt:
        size = dealing.rules.deck_size
        in_deck = [card for card in cards if card < size]
        mean = dealing.rounds * dealing.drawn * len(in_deck)
        seen += sum(dealing.cards[card] for card in in_deck)
        expected += mean
        # A round's cards are drawn without replacement, so this is a hypergeometric variance.
        variance += mean * (1 - dealing.drawn) * (size - len(in_deck)) / (size - 1)
    return _Count(name, seen, expected, variance, frozenset(cards))


def _of_hand_types(assessment: Assessment) -> list[Message]:
    dealt, counts = assessment.dealt, []
    hands = sum(dealing.hands for dealing in dealt)
    for kind, expected in expected_types(dealt).items():
        name = Message("Hands of “%(type)s”", type=TYPE_LABELS[kind.key])
        # The floor keeps a single hand of a very rare type from standing out.
        variance = max(expected * (1 - expected / hands), 1)
        counts.append(_Count(name, sum(dealing.types[kind] for dealing in dealt), expected, variance))
    return [count.sentence for count in _furthest(counts)]


def _of_specials(assessment: Assessment) -> Iterator[Message]:
    seen, expected = specials_among(assessment.dealt)
    yield _Count(Message("Special hands"), seen, expected, expected).sentence


def _of_players(assessment: Assessment) -> Iterator[Message]:
    for player, luck, _p_value in assessment.outliers:
        yield Message(
            "The hands of %(player)s have an average strength of %(seen)s, where chance gives %(expected)s.",
            player=quote(player),
            seen=f"{luck.strength / luck.hands:.2f}",
            expected=f"{luck.expected / luck.hands:.2f}",
        )


def _of_robots(assessment: Assessment) -> Iterator[Message]:
    robots, humans = (f"{luck.strength / luck.hands:.2f}" for luck in (assessment.robots, assessment.humans))
    yield Message(
        "Robots' hands have an average strength of %(robots)s, and humans' of %(humans)s.",
        robots=robots,
        humans=humans,
    )


def _of_heavy_boxes(assessment: Assessment) -> Iterator[Message]:
    losses, duels = heavy_boxes_among(assessment.dealt)
    yield Message(
        "The box with the most points on it lost %(share)s of %(duels)s duels between different types, "
        "where chance gives half.",
        share=f"{losses / duels:.0%}",
        duels=f"{duels:,}",
    )


def _furthest(counts: Sequence[_Count]) -> list[_Count]:
    first, *others = sorted(counts, key=lambda count: -count.distance)
    return [first, *(count for count in others if count.distance > STANDS_OUT)]


# Causes come before their effects: a scarce card also shifts the hand types.
_EXPLAINERS: dict[str, Callable[[Assessment], Iterable[Message]]] = {
    "cards": _of_cards,
    "specials": _of_specials,
    "hand_types": _of_hand_types,
    "players": _of_players,
    "robots": _of_robots,
    "heavy_boxes": _of_heavy_boxes,
}
