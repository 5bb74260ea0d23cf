"""Is the deck rigged? A verdict from all the tests, which an honest deal fails one time in a hundred."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from rounds.checking.fairness import counts
from rounds.checking.fairness.counts import LEAST_HANDS, Dealing, Luck, total
from rounds.checking.faults import Question
from rules import format_amount
from rules.engine.messages import Message, quote

LEVEL = 0.01
LEAST_ROUNDS = 100
TESTS = ("hand_types", "specials", "cards", "players", "robots", "heavy_boxes")
SIGNS = ("steering", "newcomers", "big_bets", "foresight", "repeated_deals")
# Enough to see a pattern in, and few enough to replay. It is even, because repeated deals come in twos.
ROUNDS_CITED = 6
MOST_SAID_OF_A_TEST = 3

# A player, whether as a robot, and under one rule set the number of their hands and the sum of the strengths.
Holding = tuple[str, bool, Dealing, int, int]


class Verdict(StrEnum):
    CONSISTENT = "consistent"
    SUSPICIOUS = "suspicious"
    TOO_FEW_ROUNDS = "too_few_rounds"


class PlayerTest(NamedTuple):
    player: str
    luck: Luck
    p_value: float
    # After Bonferroni's correction: among many, someone is bound to be lucky.
    corrected: float


class Bar(NamedTuple):
    label: Message
    figure: str
    # From 0 to 1.
    length: float


class Cited(NamedTuple):
    ref: str
    # 0 for a round that is not recorded.
    round_id: int


class Sign(NamedTuple):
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
    suspects: Mapping[str, float] = {}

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


class Assessment:
    def __init__(self, dealt: Sequence[Dealing], holdings: Iterable[Holding], search: Search) -> None:
        self.dealt, self.search, self.questions = dealt, search, search.questions
        self.rounds, self.robots, self.humans = total(dealt, "rounds"), Luck(), Luck()
        lucks: dict[str, Luck] = defaultdict(Luck)
        for player, is_robot, dealing, hands, strength in holdings:
            lucks[player].add(dealing, hands, strength)
            (self.robots if is_robot else self.humans).add(dealing, hands, strength)
        # The least likely comes first.
        self.players: list[PlayerTest] = []
        ran = self._count(lucks) if self.rounds >= LEAST_ROUNDS else {}
        self.p_values = {test: p_value for test, (p_value, _said) in ran.items()} | dict(search.p_values)
        # Bonferroni's correction again: the tests that had enough to go on share the level equally.
        self.threshold = LEVEL / max(len(self.p_values), 1)
        self.failed = [test for test in (*TESTS, *SIGNS) if self.p_values.get(test, 1) < self.threshold]

        outliers = [test for test in self.players if test.corrected < self.threshold]
        self.suspects = [test.player for test in outliers if test.luck.surplus > 0]
        # These are the victims of a swap, not its authors.
        self.too_weak = [test.player for test in outliers if test.luck.surplus < 0]
        said = {test: said for test, (_p_value, said) in ran.items() if test in self.failed}
        said["players"] = list(map(_luck_of, outliers))
        # An honest deal has gaps too, so only those of the tests that failed are listed.
        self.oddities = [text for texts in said.values() for text in texts[:MOST_SAID_OF_A_TEST]]
        self.signs = [
            sign._replace(suspects={name: p for name, p in sign.suspects.items() if p < self.threshold})
            for sign in search.signs
            if sign.sign in self.failed
        ]

    def _count(self, lucks: Mapping[str, Luck]) -> dict[str, tuple[float, list[Message]]]:
        tested = sorted((luck.p_value, name) for name, luck in lucks.items() if luck.hands >= LEAST_HANDS)
        self.players = [PlayerTest(name, lucks[name], p, min(1, p * len(tested))) for p, name in tested]
        # Causes come before their effects: a scarce card also shifts the hand types.
        outcomes = {
            "cards": counts.of_cards(self.dealt),
            "specials": counts.of_specials(self.dealt),
            "hand_types": counts.of_hand_types(self.dealt),
            "players": (self.players[0].corrected, []) if tested else None,
            "robots": counts.of_robots(self.robots, self.humans),
            "heavy_boxes": counts.of_heavy_boxes(self.dealt),
        }
        return {test: outcome for test, outcome in outcomes.items() if outcome}

    @property
    def verdict(self) -> Verdict:
        if not self.p_values:
            return Verdict.TOO_FEW_ROUNDS
        return Verdict.SUSPICIOUS if self.failed else Verdict.CONSISTENT


def _luck_of(test: PlayerTest) -> Message:
    return Message(
        "The hands of %(player)s have an average strength of %(seen)s, where chance gives %(expected)s.",
        player=quote(test.player),
        seen=f"{test.luck.strength / test.luck.hands:.2f}",
        expected=f"{test.luck.expected / test.luck.hands:.2f}",
    )
