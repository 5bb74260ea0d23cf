"""A round's original settlement, and the corrections to it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from rounds.core.seats import SeatRecord


class SettlementKind(StrEnum):
    ORIGINAL = "original"
    RESETTLE = "resettle"
    TOP_UP = "top_up"
    ADJUST = "adjust"
    VOID = "void"
    WITHDRAW = "withdraw"
    # What the game was told to book under earlier, withdrawn records of the same round. The part that no
    # rule called for is kept apart as awarded.
    CARRIED = "carried"
    AWARDED = "awarded"

    @property
    def ends_round(self) -> bool:
        return self in (SettlementKind.VOID, SettlementKind.WITHDRAW)

    @property
    def is_carried(self) -> bool:
        return self in (SettlementKind.CARRIED, SettlementKind.AWARDED)

    @property
    def is_for_the_game(self) -> bool:
        """Whether the game is to book it. The other kinds only bring our record in line with the game."""
        return not (self.is_carried or self in (SettlementKind.ORIGINAL, SettlementKind.WITHDRAW))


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
    # When the last of its entries was marked as applied.
    applied_at: datetime | None = None
    # Whether it mends only part of the game's error, and so leaves the round flagged.
    unfinished: bool = False
    # In a shared round, what hides its entries and its reason in the log.
    salt: bytes | None = field(default=None, repr=False)
    # The seats whose entries were marked one at a time.
    marked_seats: frozenset[int] = frozenset()
    # Whether its round is withdrawn, and no round in force has taken it over.
    lapsed: bool = False

    @property
    def house(self) -> int:
        return -sum(self.entries.values())

    @property
    def to_book(self) -> dict[int, int]:
        return self.entries if self.kind.is_for_the_game else {}

    @property
    def unmarked(self) -> dict[int, int]:
        """The entries that the game has not said it has booked."""
        entries = {} if self.applied_at else self.to_book
        return {seat: amount for seat, amount in entries.items() if seat not in self.marked_seats}

    @property
    def applied_seats(self) -> list[int]:
        return sorted(self.to_book.keys() - self.unmarked.keys())

    @property
    def owed(self) -> bool:
        """Whether the game still has to apply some of it."""
        return not self.lapsed and bool(self.unmarked)

    def post_to(self, stake: SeatRecord) -> None:
        """Move a stake's net by its entry, and keep track of how much of the net is an award."""
        entry = self.entries.get(stake.seat, 0)
        if self.kind is SettlementKind.VOID:
            stake.awarded = 0
        elif entry:
            stake.awarded += award_in(self.kind, entry, stake)
        stake.net += entry


def award_in(kind: SettlementKind, entry: int, stake: SeatRecord) -> int:
    """The part of an entry that no rule calls for, which is all that brings the net no nearer its due."""
    if not kind.is_for_the_game:
        return entry if kind is SettlementKind.AWARDED else 0
    # An adjustment against an earlier award takes that back before it mends anything.
    rest = entry - _part_of(entry, -stake.awarded) if kind is SettlementKind.ADJUST else entry
    mended = stake.net - stake.awarded
    return entry - _part_of(rest, stake.rightful(mended + rest) - mended)


def _part_of(amount: int, wanted: int) -> int:
    """As much of the amount as goes towards what is wanted."""
    return min(amount, wanted, key=abs) if amount * wanted > 0 else 0
