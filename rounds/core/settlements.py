"""A round's original settlement, and the corrections to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from rounds.core.stake import Stake


class SettlementKind(StrEnum):
    ORIGINAL = "original"
    RESETTLE = "resettle"
    TOP_UP = "top_up"
    ADJUST = "adjust"
    VOID = "void"
    WITHDRAW = "withdraw"
    # What the game had already applied to earlier, withdrawn records of the same round.
    CARRIED = "carried"

    @property
    def ends_round(self) -> bool:
        return self in (SettlementKind.VOID, SettlementKind.WITHDRAW)

    @property
    def is_carried(self) -> bool:
        return self is SettlementKind.CARRIED


# These only bring our record in line with the game, which has nothing to apply.
_NEVER_OWED = (SettlementKind.ORIGINAL, SettlementKind.WITHDRAW, SettlementKind.CARRIED)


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
    # Whether it is an adjustment that left part of the game's error standing.
    unfinished: bool = False
    # In a shared round, what hides its entries and its reason in the log.
    salt: bytes | None = field(default=None, repr=False)

    @property
    def house(self) -> int:
        return -sum(self.entries.values())

    @property
    def owed(self) -> bool:
        """Whether the game still has to apply it."""
        return self.kind not in _NEVER_OWED and self.applied_at is None and any(self.entries.values())

    def post_to(self, stake: Stake) -> None:
        stake.net += self.entries.get(stake.seat, 0)


def by_seat(corrections: Iterable[SettlementRecord]) -> dict[int, int]:
    amounts: dict[int, int] = {}
    for correction in corrections:
        for seat, amount in correction.entries.items():
            amounts[seat] = amounts.get(seat, 0) + amount
    return amounts
