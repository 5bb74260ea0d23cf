"""A judged round with its hands and settlements, in the form in which it is stored and loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from rounds.core.draft import Dealt
from rounds.core.times import EARLIEST
from rules import Hand, HandType, Seat, Settlement, settle
from rules.engine.claims import claim_fits
from rules.engine.named import NamedRules


@dataclass(slots=True)
class HandRecord:
    """One hand: what the game said, then what the rules say. Amounts are hundredths."""

    seat: int
    player: str
    display_name: str
    robot: bool | None
    banker: bool
    cards: Hand
    bet: int | None
    balance: int | None
    claimed_type: str
    paid: int | None

    type: HandType
    # win, lose or push; empty for the banker.
    outcome: str
    due: int
    # The balance, where it cut a payment. Unlike the balance itself, table-mates may see it.
    limit: int | None
    # Its entry in the original settlement: `paid`, or what follows where that was not reported.
    original: int
    # The original and every correction since.
    net: int
    player_id: int = 0

    @property
    def name(self) -> str:
        """What table-mates call this player."""
        return self.display_name or self.player

    @property
    def stake(self) -> int:
        """The amount at risk. A bet that a game logs for the banker is kept, but nothing rides on it."""
        return 0 if self.banker else self.bet or 0

    @property
    def wrong_type(self) -> bool:
        return bool(self.claimed_type) and not claim_fits(self.claimed_type, self.type)

    @property
    def wrong_payout(self) -> bool:
        return self.paid is not None and self.paid != self.due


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
        """Whether the game still has to apply it. A withdrawal only mends our record, so is never owed."""
        settles_in_game = self.kind not in (SettlementKind.ORIGINAL, SettlementKind.WITHDRAW)
        return settles_in_game and self.applied_at is None and any(self.entries.values())


@dataclass(frozen=True, slots=True)
class AcceptanceRecord:
    log_index: int
    at: datetime
    by: str
    reason: str


class Status(StrEnum):
    OK = "ok"
    FLAGGED = "flagged"
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    VOID = "void"
    WITHDRAWN = "withdrawn"


class Finding(NamedTuple):
    code: str
    hand: HandRecord


@dataclass(slots=True)
class RoundRecord:
    ref: str
    played_at: datetime
    table: str
    rules: NamedRules
    bid: int
    hands: list[HandRecord]
    commission: int
    engine: int
    dealt: Dealt | None = None

    # These are set when the round is stored.
    id: int = 0
    source_id: int = 0
    log_index: int = 0
    at: datetime = EARLIEST
    by: str = ""
    import_id: int | None = None
    salt: bytes = b""

    # Later decisions about the round, oldest first.
    corrections: Sequence[SettlementRecord] = ()
    acceptances: Sequence[AcceptanceRecord] = ()

    # These two come from the draft and are never stored. They are needed if the ref turns out to be taken.
    rules_named: bool = field(default=False, compare=False)
    raw: object = field(default=None, compare=False, repr=False)

    @property
    def findings(self) -> list[Finding]:
        findings = []
        for hand in self.hands:
            if hand.wrong_type:
                findings.append(Finding("wrong_type", hand))
            if hand.wrong_payout:
                findings.append(Finding("wrong_payout", hand))
        return findings

    @property
    def unchecked(self) -> bool:
        """Whether the game reported no payout to check. A round dealt here has none to report."""
        return not self.dealt and all(hand.paid is None for hand in self.hands)

    @property
    def status(self) -> Status:
        if self.corrections:
            last = self.corrections[-1]
            if last.kind == SettlementKind.WITHDRAW:
                return Status.WITHDRAWN
            if last.kind == SettlementKind.VOID:
                return Status.VOID
            if not self.acceptances or self.acceptances[-1].log_index < last.log_index:
                return Status.CORRECTED
        if self.acceptances:
            return Status.ACCEPTED
        return Status.FLAGGED if self.findings else Status.OK

    @property
    def settlements(self) -> list[SettlementRecord]:
        entries = {hand.seat: hand.original for hand in self.hands}
        original = SettlementRecord(SettlementKind.ORIGINAL, self.log_index, self.at, self.by, "", entries)
        return [original, *self.corrections]

    @property
    def at_stake(self) -> int:
        """The points that a resettlement would move: the larger of what is owed and what was overpaid."""
        gaps = [hand.due - hand.net for hand in self.hands if hand.due != hand.net]
        return max(sum(gap for gap in gaps if gap > 0), -sum(gap for gap in gaps if gap < 0)) if gaps else 0

    def add_correction(self, correction: SettlementRecord) -> None:
        """Append a correction, and move each hand's net by its entry."""
        self.corrections = [*self.corrections, correction]
        for hand in self.hands:
            hand.net += correction.entries.get(hand.seat, 0)

    def explained(self) -> Settlement:
        """Settle the round again to get the reasons, using only what every player of the round may see."""
        seats = [Seat(hand.cards, hand.banker, hand.bet, hand.limit) for hand in self.hands]
        return settle(seats, self.rules.rule_set, self.bid)
