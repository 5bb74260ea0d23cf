"""What the tests of the deal look at, and what chance would give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from rounds.core.totals import CARD_SUMS, STRENGTHS, TYPE_SUMS
from rules import HandType, RuleSet
from rules.engine.cards import HAND_SIZE
from rules.engine.odds import Odds, type_chances


@dataclass(frozen=True)
class Dealing:
    """Everything dealt under one rule set."""

    rules: RuleSet
    # None where they have not been counted. The tests then count the hands alone, which is quicker.
    odds: Odds | None
    rounds: int
    void: int
    duels: int
    banker_wins: int
    # Counts by type code, and by card index.
    types: Sequence[int]
    cards: Sequence[int]
    # Shared rounds in which the box with the most points on it differed in type from the banker's hand, and
    # how many of those it lost.
    heavy_duels: int = 0
    heavy_losses: int = 0

    @classmethod
    def from_sums(cls, rules: RuleSet, odds: Odds | None, sums: Mapping[str, int]) -> Self:
        rounds, void, duels, wins = (sums.get(name, 0) for name in ("rounds", "void", "duels", "banker_wins"))
        types, cards = ([sums.get(name, 0) for name in names] for names in (TYPE_SUMS, CARD_SUMS))
        heavy = sums.get("heavy_duels", 0), sums.get("heavy_losses", 0)
        return cls(rules, odds, rounds, void, duels, wins, types, cards, *heavy)

    @property
    def hands(self) -> int:
        return sum(self.types)

    @property
    def drawn(self) -> float:
        """The share of the deck that a round takes, on average."""
        return self.hands * HAND_SIZE / self.rounds / self.rules.deck_size if self.rounds else 0

    def chance(self, kind: HandType) -> float:
        return self.odds.chance(kind) if self.odds else type_chances(self.rules)[kind]

    @cached_property
    def cumulants(self) -> tuple[float, float, float]:
        """The mean, variance and third cumulant of one honest hand's strength."""
        chances = [(STRENGTHS[kind], self.chance(kind)) for kind in self.rules.ladder]
        mean = sum(strength * chance for strength, chance in chances)
        variance, third = (
            sum((strength - mean) ** power * chance for strength, chance in chances) for power in (2, 3)
        )
        return mean, variance, third


class Holding(NamedTuple):
    """One player's hands under one rule set, as a robot or not."""

    player: str
    robot: bool
    dealing: Dealing
    hands: int
    strength: int


@dataclass(slots=True)
class Luck:
    """The strength of some hands, beside what chance would give them."""

    hands: int = 0
    strength: int = 0
    expected: float = 0
    variance: float = 0
    third_cumulant: float = 0

    def add(self, holding: Holding) -> None:
        mean, variance, third = holding.dealing.cumulants
        self.hands += holding.hands
        self.strength += holding.strength
        self.expected += holding.hands * mean
        self.variance += holding.hands * variance
        self.third_cumulant += holding.hands * third

    @property
    def surplus(self) -> float:
        return self.strength - self.expected


def expected_types(dealt: Sequence[Dealing]) -> dict[HandType, float]:
    """How often chance would give each hand type that could have come up."""
    expected = {kind: sum(dealing.hands * dealing.chance(kind) for dealing in dealt) for kind in HandType}
    return {kind: count for kind, count in expected.items() if count}


def specials_among(dealt: Sequence[Dealing]) -> tuple[int, float]:
    """How many special hands were dealt, and how many chance would give."""
    expected = {kind: count for kind, count in expected_types(dealt).items() if kind.is_special}
    return sum(dealing.types[kind] for dealing in dealt for kind in expected), sum(expected.values())


def heavy_boxes_among(dealt: Sequence[Dealing]) -> tuple[int, int]:
    """How often the box with the most points on it lost, and out of how many duels."""
    return sum(dealing.heavy_losses for dealing in dealt), sum(dealing.heavy_duels for dealing in dealt)
