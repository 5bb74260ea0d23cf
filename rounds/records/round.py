from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from rounds.drafts.draft import Dealt
from rounds.drafts.times import EARLIEST
from rounds.records.hand import HandRecord
from rounds.records.settlements import AcceptanceRecord, SettlementKind, SettlementRecord
from rules import Seat, Settlement, settle
from rules.engine.named import NamedRules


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

    # Given when it is stored.
    id: int = 0
    source_id: int = 0
    log_index: int = 0
    at: datetime = EARLIEST
    by: str = ""
    import_id: int | None = None
    salt: bytes = b""

    # What has happened to it since, oldest first.
    corrections: Sequence[SettlementRecord] = ()
    acceptances: Sequence[AcceptanceRecord] = ()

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
        """No payout was reported, so none could be found wrong. A round dealt here has none to report."""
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
        """The points that putting it right would move: the larger of what is owed and what was overpaid."""
        gaps = [hand.due - hand.net for hand in self.hands if hand.due != hand.net]
        return max(sum(gap for gap in gaps if gap > 0), -sum(gap for gap in gaps if gap < 0)) if gaps else 0

    def explained(self) -> Settlement:
        """The settlement again, with its reasons. It uses only what every player of the round may see."""
        seats = [Seat(hand.cards, hand.banker, hand.bet, hand.limit) for hand in self.hands]
        return settle(seats, self.rules.rule_set, self.bid)
