"""The tests that count what was dealt. Each gives its p-value, and says what is off if that is too small."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import NamedTuple

from rounds.checking.fairness.tails import binomial_test, chi_squared_tail, skewed_tails
from rounds.core.totals import CARD_SUMS, STRENGTHS, TYPE_SUMS
from rules import HandType, RuleSet
from rules.engine.cards import DECK, HAND_SIZE, SUITS
from rules.engine.hand_types import SPECIAL_TYPES
from rules.engine.labels import TYPE_LABELS
from rules.engine.messages import Message
from rules.engine.odds import Odds, type_chances

# The fewest hands with which a player, the robots, the humans or the heaviest boxes are tested.
LEAST_HANDS = 30
# Below this, the chi-squared distribution is a poor guide to a cell.
LEAST_EXPECTED = 5
# A count is named if it is this many standard deviations from chance, which one of some seventy honest
# counts is about once in a hundred times. The furthest is named in any case.
STANDS_OUT = 3.8

_RANKS = (
    *(Message("Aces"), Message("Twos"), Message("Threes"), Message("Fours"), Message("Fives")),
    *(Message("Sixes"), Message("Sevens"), Message("Eights"), Message("Nines"), Message("Tens")),
    *(Message("Jacks"), Message("Queens"), Message("Kings"), Message("Jokers")),
)
_SUITS = (Message("Diamonds"), Message("Clubs"), Message("Hearts"), Message("Spades"))
_SCARCE = Message("%(things)s are %(gap)s scarce: %(seen)s were dealt, where chance gives %(expected)s.")
_COMMON = Message("%(things)s are %(gap)s too common: %(seen)s were dealt, where chance gives %(expected)s.")

# A p-value and what is off, as in "Aces are 6% scarce". None where a test has too little to go on.
Outcome = tuple[float, list[Message]] | None


@dataclass(frozen=True, eq=False)
class Dealing:
    """Everything dealt under one rule set."""

    rules: RuleSet
    # None where they have not been counted. The tests then count the hands alone, which is quicker.
    odds: Odds | None
    # Named as in a source's totals.
    sums: Counter[str]

    @cached_property
    def hands(self) -> int:
        return sum(self.sums[name] for name in TYPE_SUMS)

    @cached_property
    def cards(self) -> list[int]:
        """How often each card of the deck was dealt."""
        return [self.sums[name] for name in CARD_SUMS[: self.rules.deck_size]]

    @property
    def variance(self) -> float:
        """What one card adds to a count's variance, given that a round draws without replacement."""
        size = self.rules.deck_size
        mean = self.hands * HAND_SIZE / size
        return mean and mean * (1 - mean / self.sums["rounds"]) * size / (size - 1)

    def chance(self, kind: HandType) -> float:
        return self.odds.chance(kind) if self.odds else type_chances(self.rules)[kind]

    @cached_property
    def cumulants(self) -> list[float]:
        """The mean, variance and third cumulant of one honest hand's strength."""
        chances = [(STRENGTHS[kind], self.chance(kind)) for kind in self.rules.ladder]
        mean = sum(strength * chance for strength, chance in chances)
        return [mean, *(sum((at - mean) ** power * chance for at, chance in chances) for power in (2, 3))]


def total(dealt: Iterable[Dealing], name: str) -> int:
    return sum(dealing.sums[name] for dealing in dealt)


class Count(NamedTuple):
    """How many of something were dealt, beside what chance would give."""

    seen: int
    expected: float
    variance: float

    @property
    def distance(self) -> float:
        return abs(self.seen - self.expected) / sqrt(self.variance) if self.variance else 0

    @property
    def gap(self) -> float:
        return self.seen / self.expected - 1

    def sentence(self, things: Message) -> Message:
        return Message(
            (_SCARCE if self.gap < 0 else _COMMON).template,
            things=things,
            gap=f"{abs(self.gap):.0%}",
            seen=f"{self.seen:,}",
            expected=f"{self.expected:,.{0 if self.expected >= 10 else 1}f}",
        )


def count_cards(dealt: Iterable[Dealing], cards: Collection[int]) -> Count:
    seen, expected, variance = 0, 0.0, 0.0
    for dealing in dealt:
        counts = [dealing.cards[card] for card in cards if card < dealing.rules.deck_size]
        share = len(counts) / dealing.rules.deck_size
        seen += sum(counts)
        expected += dealing.hands * HAND_SIZE * share
        variance += dealing.variance * len(counts) * (1 - share)
    return Count(seen, expected, variance)


def count_types(dealt: Collection[Dealing], *kinds: HandType) -> Count:
    hands = sum(dealing.hands for dealing in dealt)
    expected = sum(dealing.hands * dealing.chance(kind) for dealing in dealt for kind in kinds)
    # The floor keeps a single hand of a very rare type from standing out.
    variance = expected and max(expected * (1 - expected / hands), 1)
    return Count(sum(total(dealt, TYPE_SUMS[kind]) for kind in kinds), expected, variance)


@dataclass(slots=True)
class Luck:
    """The strength of some hands, beside what chance would give them."""

    hands: int = 0
    strength: int = 0
    expected: float = 0
    variance: float = 0
    third_cumulant: float = 0

    def add(self, dealing: Dealing, hands: int, strength: int) -> None:
        mean, variance, third = dealing.cumulants
        self.hands += hands
        self.strength += strength
        self.expected += hands * mean
        self.variance += hands * variance
        self.third_cumulant += hands * third

    @property
    def surplus(self) -> float:
        return self.strength - self.expected

    @property
    def p_value(self) -> float:
        # Half a step of strength is the continuity correction.
        surplus = self.surplus - min(max(self.surplus, -0.5), 0.5)
        return skewed_tails(surplus, self.variance, self.third_cumulant)


def of_hand_types(dealt: Sequence[Dealing]) -> Outcome:
    """Pearson's test. The rarest types are pooled until the pool is large enough to count on."""
    counts = {kind: count for kind in HandType if (count := count_types(dealt, kind)).expected}
    cells: list[tuple[int, float]] = []
    for count in sorted(counts.values(), key=lambda count: count.expected):
        seen, wanted = cells.pop() if cells and cells[-1][1] < LEAST_EXPECTED else (0, 0)
        cells.append((seen + count.seen, wanted + count.expected))
    p_value = chi_squared_tail(sum((seen - wanted) ** 2 / wanted for seen, wanted in cells), len(cells) - 1)
    named = {Message("Hands of “%(type)s”", type=TYPE_LABELS[kind.key]): counts[kind] for kind in counts}
    return p_value, [named[name].sentence(name) for name in _furthest(named)]


def of_specials(dealt: Sequence[Dealing]) -> Outcome:
    """An exact binomial test, since pooling would hide a few planted bombs among common hands."""
    hands, count = sum(dealing.hands for dealing in dealt), count_types(dealt, *SPECIAL_TYPES)
    if not count.expected:
        return None
    p_value = binomial_test(count.seen, hands, count.expected / hands)
    return p_value, [count.sentence(Message("Special hands"))]


def of_cards(dealt: Sequence[Dealing]) -> Outcome:
    """The stranger of two views of the deck, doubled for having looked twice.

    A poor shuffle tends to shift the four cards of a rank together, and that shows much sooner by rank.
    """
    by_card, by_rank = of_card_groups(dealt, 1), of_card_groups(dealt, len(SUITS))
    if by_card is None or by_rank is None:
        return None
    groups = {name: {*range(4 * rank, 4 * rank + 4)} for rank, name in enumerate(_RANKS)}
    groups |= {name: {*DECK[suit::4]} for suit, name in enumerate(_SUITS)}
    groups |= {Message("Copies of %(card)s", card=card.symbol): {card} for card in DECK}
    counts, said = {name: count_cards(dealt, cards) for name, cards in groups.items()}, list[Message]()
    for name in _furthest(counts):
        # A scarce rank makes each of its cards scarce, which is not worth saying twice.
        if not any(groups[name] <= groups[other] or groups[other] <= groups[name] for other in said):
            said.append(name)
    return min(1, 2 * min(by_card, by_rank)), [counts[name].sentence(name) for name in said]


def of_card_groups(dealt: Sequence[Dealing], together: int) -> float | None:
    """Pearson's test on groups of neighbouring cards, for each size of deck.

    It allows for a round's cards being drawn without replacement. Without that, five hands a round would
    halve the statistic. Taking the average size of a round overstates the variance a little where sizes
    differ, which errs towards calling a deck honest.
    """
    statistic, freedom = 0.0, 0
    for size in {dealing.rules.deck_size for dealing in dealt}:
        alike = [dealing for dealing in dealt if dealing.rules.deck_size == size]
        if (variance := sum(dealing.variance for dealing in alike)) >= LEAST_EXPECTED:
            groups = [range(size)[at : at + together] for at in range(0, size, together)]
            counts = [(count_cards(alike, cards), len(cards)) for cards in groups]
            statistic += sum((count.seen - count.expected) ** 2 / cards for count, cards in counts) / variance
            freedom += len(groups) - 1
    return chi_squared_tail(statistic, freedom) if freedom else None


def of_robots(robots: Luck, humans: Luck) -> Outcome:
    """The gap between the two groups' average strengths, each against its own rules."""
    if min(robots.hands, humans.hands) < LEAST_HANDS:
        return None
    gap = robots.surplus / robots.hands - humans.surplus / humans.hands
    variance = robots.variance / robots.hands**2 + humans.variance / humans.hands**2
    third = robots.third_cumulant / robots.hands**3 - humans.third_cumulant / humans.hands**3
    sentence = Message(
        "Robots' hands have an average strength of %(robots)s, and humans' of %(humans)s.",
        robots=f"{robots.strength / robots.hands:.2f}",
        humans=f"{humans.strength / humans.hands:.2f}",
    )
    return skewed_tails(gap, variance, third), [sentence]


def of_heavy_boxes(dealt: Sequence[Dealing]) -> Outcome:
    """Two hands of different types are equally likely to be either way round."""
    losses, duels = total(dealt, "heavy_losses"), total(dealt, "heavy_duels")
    if duels < LEAST_HANDS:
        return None
    sentence = Message(
        "The box with the most points on it lost %(share)s of %(duels)s duels between different types, "
        "where chance gives half.",
        share=f"{losses / duels:.0%}",
        duels=f"{duels:,}",
    )
    return binomial_test(losses, duels, 0.5, only_more=True), [sentence]


def _furthest(counts: dict[Message, Count]) -> list[Message]:
    first, *others = sorted(counts, key=lambda name: -counts[name].distance)
    return [first, *(name for name in others if counts[name].distance > STANDS_OUT)]
