"""One way of reading a log: the path of each role, and how far the values bear that out."""

from dataclasses import dataclass, field
from typing import Any

from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.outcomes import Outcomes, Result
from rounds.checking.inference.table import Column, Table

# A fit that confirms the stakes. Wrong ones stay far below it, even where many rounds are capped or faulty.
SURE_FIT = 0.5


@dataclass
class Guess:
    hands: Hands
    outcomes: Outcomes
    # The table whose rows have the players and their results: that of the hands, or of the bettors.
    players: Table
    result: Result | None = None
    # How well the amounts follow from the stakes, from 0 to 1.
    fit: float = 0
    # For shared hands, the amounts that could be the bets.
    bets: list[Column] = field(default_factory=list)
    is_player_named: bool = False
    roles: dict[str, Any] = field(default_factory=dict)
    # The paths of the columns that have a role.
    taken: set[str] = field(default_factory=set)
    # Which of the cards, the banker, the players, the stakes and the results the values bear out.
    confirmed: set[str] = field(default_factory=set)

    def give(self, role: str, *columns: Column | None, path: str = "") -> None:
        found = [column.path for column in columns if column]
        if found or path:
            self.roles[role] = path or found[0]
            self.taken.update(found)

    @property
    def worth(self) -> tuple[float, ...]:
        """Cards may be logged twice, as dealt and as shown, and more may be joined to one than the other."""
        extras = self.roles.keys() & {"claimed_type", "played_at"}
        return len(self.confirmed), round(self.fit, 1), self.is_player_named, len(extras)
