"""Is the deck rigged? A verdict from all the tests, which an honest deal fails one time in a hundred."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from rounds.checking.fairness import significance
from rounds.checking.fairness.evidence import Dealing, Holding, Luck, heavy_boxes_among
from rounds.checking.questions import Question
from rules import format_amount
from rules.engine.messages import Message

LEVEL = 0.01
LEAST_ROUNDS = 100
# The fewest hands with which a player, the robots, the humans or the heaviest boxes are tested.
LEAST_HANDS = 30
TESTS = ("hand_types", "specials", "cards", "players", "robots", "heavy_boxes")
SIGNS = ("steering", "newcomers", "big_bets", "foresight", "repeated_deals")
# Enough to see a pattern in, and few enough to replay. It is even, because repeated deals come in twos.
ROUNDS_CITED = 6


class Verdict(StrEnum):
    CONSISTENT = "consistent"
    SUSPICIOUS = "suspicious"
    TOO_FEW_ROUNDS = "too_few_rounds"


class PlayerTest(NamedTuple):
    player: str
    luck: Luck
    p_value: float


class Bar(NamedTuple):
    label: Message
    figure: str
    # From 0 to 1.
    length: float


class Cited(NamedTuple):
    ref: str
    # 0 for a round that is not recorded.
    round_id: int


@dataclass(frozen=True)
class Sign:
    """A pattern in who got which hand, which chance hardly makes."""

    sign: str
    p_value: float
    text: Message
    bars: tuple[Bar, Bar]
    # Roughly how many hundredths it moved.
    moved: int
    # Those that weigh most.
    rounds: list[Cited]
    # The p-value of each player who shows it, after allowing for how many were tested.
    suspects: Mapping[str, float] = field(default_factory=dict)

    @property
    def players(self) -> list[str]:
        return sorted(self.suspects, key=self.suspects.__getitem__)

    @property
    def points(self) -> int:
        """`moved` to two figures, since it is an estimate."""
        return round(self.moved, 2 - len(str(self.moved)))

    def document(self) -> dict[str, Any]:
        return {
            "sign": self.sign,
            "p_value": self.p_value,
            "players": self.players,
            "text": str(self.text),
            "points": format_amount(self.points),
            "refs": [cited.ref for cited in self.rounds],
        }


class Search(NamedTuple):
    """What a pass over the rounds in order of time has found."""

    rounds: int = 0
    p_values: Mapping[str, float] = {}
    # Those that may count, depending on how many other tests share the level.
    signs: Sequence[Sign] = ()
    questions: Sequence[Question] = ()
    # Whether enough rounds had hands of the house or its robots, to test whether it steers its pool.
    saw_the_house: bool = False


@dataclass(frozen=True)
class Assessment:
    rounds: int
    # By name, for the tests that had enough to go on.
    p_values: dict[str, float]
    # The least likely first.
    players: list[PlayerTest]
    robots: Luck
    humans: Luck
    dealt: Sequence[Dealing]
    search: Search

    @property
    def signs(self) -> list[Sign]:
        return [
            replace(sign, suspects={name: p for name, p in sign.suspects.items() if p < self.threshold})
            for sign in self.search.signs
            if sign.sign in self.failed
        ]

    @property
    def questions(self) -> Sequence[Question]:
        return self.search.questions

    @property
    def threshold(self) -> float:
        """Bonferroni's correction: the tests share the level equally."""
        return LEVEL / max(len(self.p_values), 1)

    @property
    def verdict(self) -> Verdict:
        if not self.p_values:
            return Verdict.TOO_FEW_ROUNDS
        return Verdict.SUSPICIOUS if self.failed else Verdict.CONSISTENT

    @property
    def failed(self) -> list[str]:
        """The names of the tests that found the deal suspicious."""
        return [name for name, p_value in self.p_values.items() if p_value < self.threshold]

    def corrected(self, test: PlayerTest) -> float:
        """A player's p-value after Bonferroni's correction: among many, someone is bound to be lucky."""
        return min(1, test.p_value * len(self.players))

    @property
    def suspects(self) -> list[str]:
        return [test.player for test in self.outliers if test.luck.surplus > 0]

    @property
    def too_weak(self) -> list[str]:
        """Players whose hands are worse than chance allows: the victims of a swap, not its authors."""
        return [test.player for test in self.outliers if test.luck.surplus < 0]

    @property
    def outliers(self) -> list[PlayerTest]:
        threshold = self.threshold
        return [test for test in self.players if self.corrected(test) < threshold]


def assess(dealt: Sequence[Dealing], holdings: Iterable[Holding], search: Search) -> Assessment:
    players: dict[str, Luck] = defaultdict(Luck)
    robots, humans = Luck(), Luck()
    for holding in holdings:
        players[holding.player].add(holding)
        (robots if holding.robot else humans).add(holding)
    rounds = sum(dealing.rounds for dealing in dealt)
    if rounds < LEAST_ROUNDS:
        return Assessment(rounds, {}, [], robots, humans, dealt, search)

    tested = [(player, luck) for player, luck in players.items() if luck.hands >= LEAST_HANDS]
    each_player = [PlayerTest(player, luck, significance.of_luck(luck)) for player, luck in tested]
    each_player.sort(key=lambda test: (test.p_value, test.player))
    has_both = min(robots.hands, humans.hands) >= LEAST_HANDS
    heavy_losses, heavy_duels = heavy_boxes_among(dealt)
    # Two hands of different types are equally likely to be either way round.
    of_boxes = significance.binomial_test(heavy_losses, heavy_duels, 0.5, only_more=True)
    p_values = {
        "hand_types": significance.of_hand_types(dealt),
        "specials": significance.of_specials(dealt),
        "cards": significance.of_cards(dealt),
        "players": min(1, each_player[0].p_value * len(each_player)) if each_player else None,
        "robots": significance.of_difference(robots, humans) if has_both else None,
        "heavy_boxes": of_boxes if heavy_duels >= LEAST_HANDS else None,
    }
    ran = {name: p_value for name, p_value in p_values.items() if p_value is not None}
    return Assessment(rounds, {**ran, **search.p_values}, each_player, robots, humans, dealt, search)
