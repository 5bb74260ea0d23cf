"""Is the deck rigged? Six tests, and a verdict that an honest deal fails at most one time in a hundred."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from rounds.checking.fairness.evidence import Dealing, Holding, Luck, heavy_boxes_among

LEVEL = 0.01
LEAST_ROUNDS = 100
# The fewest hands with which a player, the robots, the humans or the heaviest boxes are tested.
LEAST_HANDS = 30
TESTS = ("hand_types", "specials", "cards", "players", "robots", "heavy_boxes")


class Verdict(StrEnum):
    CONSISTENT = "consistent"
    SUSPICIOUS = "suspicious"
    TOO_FEW_ROUNDS = "too_few_rounds"


class PlayerTest(NamedTuple):
    player: str
    luck: Luck
    p_value: float


@dataclass(frozen=True)
class Assessment:
    rounds: int
    # By name, for the tests that had enough to go on.
    p_values: dict[str, float]
    # The least likely first.
    players: list[PlayerTest]
    robots: Luck
    humans: Luck
    dealt: Sequence[Dealing] = ()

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


def assess(dealt: Sequence[Dealing], holdings: Sequence[Holding]) -> Assessment:
    players: dict[str, Luck] = defaultdict(Luck)
    robots, humans = Luck(), Luck()
    for holding in holdings:
        players[holding.player].add(holding)
        (robots if holding.robot else humans).add(holding)
    rounds = sum(dealing.rounds for dealing in dealt)
    if rounds < LEAST_ROUNDS:
        return Assessment(rounds, {}, [], robots, humans, dealt)

    from rounds.checking.fairness import significance

    tested = {player: luck for player, luck in players.items() if luck.hands >= LEAST_HANDS}
    lucks = list(tested.values())
    each_player = sorted(
        map(PlayerTest, tested, lucks, significance.of_each(lucks)),
        key=lambda test: (test.p_value, test.player),
    )
    has_both = min(robots.hands, humans.hands) >= LEAST_HANDS
    heavy_losses, heavy_duels = heavy_boxes_among(dealt)
    p_values = {
        "hand_types": significance.of_hand_types(dealt),
        "specials": significance.of_specials(dealt),
        "cards": significance.of_cards(dealt),
        "players": min(1, each_player[0].p_value * len(each_player)) if each_player else None,
        "robots": significance.of_difference(robots, humans) if has_both else None,
        "heavy_boxes": significance.of_heavy_boxes(heavy_losses, heavy_duels)
        if heavy_duels >= LEAST_HANDS
        else None,
    }
    ran = {name: p_value for name, p_value in p_values.items() if p_value is not None}
    return Assessment(rounds, ran, each_player, robots, humans, dealt)
