from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class SettlementKind(StrEnum):
    ORIGINAL = "original"
    RESETTLE = "resettle"
    TOP_UP = "top_up"
    ADJUST = "adjust"
    VOID = "void"
    WITHDRAW = "withdraw"


@dataclass(frozen=True, slots=True)
class SettlementRecord:
    """The original settlement of a round, or a correction to it."""

    kind: SettlementKind
    log_index: int
    at: datetime
    by: str
    reason: str
    # Hundredths by seat.
    entries: dict[int, int]
    # The rest are for corrections only.
    id: int | None = None
    # Who proposed it, where it needed a second auditor. `by` is then the one who approved.
    proposed_by: str = ""
    applied_at: datetime | None = None

    @property
    def house(self) -> int:
        return -sum(self.entries.values())

    @property
    def owed(self) -> bool:
        """Whether the game still has to apply it. A withdrawal mends our record, not the game's."""
        settles_in_game = self.kind not in (SettlementKind.ORIGINAL, SettlementKind.WITHDRAW)
        return settles_in_game and self.applied_at is None and any(self.entries.values())


@dataclass(frozen=True, slots=True)
class AcceptanceRecord:
    log_index: int
    at: datetime
    by: str
    reason: str
