"""A judged round with its hands and settlements, in the form in which it is stored and loaded."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from rounds.core.draft import Dealt
from rounds.core.engines import Terms, settle_under
from rounds.core.seats import BettorRecord, HandRecord, SeatRecord
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.core.times import EARLIEST
from rules import Seat, Settlement
from rules.engine.commission import basis_of
from rules.engine.hand_types import KEYS
from rules.engine.named import NamedRules

# The version of log entry for a round with bettors. Version 2 covers it too, but shows their totals.
SEALED_TOTALS = 3


def least_entry_version(hands: Sequence[HandRecord], terms: Terms) -> int:
    """The oldest version of log entry that covers everything in a round. Old verifiers can read it."""
    if terms.partial or terms.hands_missing or terms.shared:
        return 2
    for hand in hands:
        if hand.limit_unknown or not (
            hand.tax is hand.gross_low is hand.gross_high is hand.due_low is hand.due_high is None
        ):
            return 2
    return 1


@dataclass(frozen=True, slots=True)
class AcceptanceRecord:
    log_index: int
    at: datetime
    by: str
    reason: str


class Status(StrEnum):
    OK = "ok"
    # Nothing is wrong as far as the log shows, but some due is unknown.
    PARTLY_CHECKED = "partly_checked"
    FLAGGED = "flagged"
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    VOID = "void"
    WITHDRAWN = "withdrawn"


class Finding(NamedTuple):
    """One thing that the game got wrong about one seat. A check's `Findings` sum these up over a log."""

    code: str
    hand: SeatRecord


@dataclass(slots=True)
class RoundRecord(Terms):
    ref: str
    played_at: datetime
    table: str
    rules: NamedRules
    bid: int | None
    hands: list[HandRecord]
    # In a partial round, only as much of it as is known.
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

    partial: bool = False
    hands_missing: int = 0
    # The version of the log entry that covers it.
    entry_version: int = 1

    shared: bool = False
    bettors: Sequence[BettorRecord] = ()
    # How many more bettors there are, in a player's view of the round or in a receipt.
    bettors_hidden: int = 0

    # The ids of the round that this one took the place of, and of the one that took its place.
    replaces: int | None = None
    replaced_by: int | None = None

    def __post_init__(self) -> None:
        rules = self.rules.rule_set
        if self.shared:
            for hand in self.hands:
                hand.is_stake = bool(hand.player)
            for seat in self.seats:
                seat.check = seat.checked(rules, basis_of(rules, banker=seat.banker, house=seat.house))
        elif self.entry_version > 1 or rules.tolerance:
            for hand in self.hands:
                hand.check = hand.checked(rules, "net")

    @property
    def seats(self) -> Sequence[SeatRecord]:
        return [*self.hands, *self.bettors] if self.bettors else self.hands

    @property
    def stakes(self) -> Sequence[SeatRecord]:
        """Everyone who can win or lose points. Code about money reads this, and code about cards `hands`."""
        if not self.shared:
            return self.hands
        return [seat for seat in self.seats if seat.is_stake]

    @property
    def boxes(self) -> list[HandRecord]:
        """The hands that bettors back. A table where each player holds a hand has none."""
        return [hand for hand in self.hands if hand.box]

    @property
    def stakes_are_private(self) -> bool:
        """Whether those with a stake may not see each other's, as table-mates do."""
        return self.shared

    @property
    def banker(self) -> HandRecord | None:
        return next((hand for hand in self.hands if hand.banker), None)

    @property
    def house(self) -> int:
        """What the stakes' nets leave over."""
        return -sum(stake.net for stake in self.stakes)

    @property
    def bettor_count(self) -> int:
        return len(self.bettors) + self.bettors_hidden

    @property
    def totals_hidden(self) -> bool:
        """Whether this view leaves out the boxes' totals. `commission` is then only the shown bettors'."""
        return any(hand.amounts_hidden for hand in self.hands)

    @property
    def has_open_totals(self) -> bool:
        """Whether its log entry, which can never change, shows the hands' amounts to every reader."""
        return self.entry_version < SEALED_TOTALS

    @property
    def hands_dealt(self) -> int:
        return len(self.hands) + self.hands_missing

    @property
    def has_unknown_due(self) -> bool:
        return self.partial and any(seat.due is None for seat in self.seats)

    @property
    def has_unknown_result(self) -> bool:
        """Whether someone's result is missing, so that the others' do not show what the house kept."""
        if not self.partial or self.house_banks:
            return False
        # Where bettors back boxes, nothing shows that a partial round has them all.
        return bool(self.boxes or self.hands_missing) or any(stake.result_unknown for stake in self.stakes)

    @property
    def findings(self) -> list[Finding]:
        findings = []
        # Every import and audit asks this of every round, so a hand that is plainly right is passed over.
        for hand in self.hands:
            if hand.claimed_type and hand.claimed_type != KEYS[hand.type] and hand.wrong_type:
                findings.append(Finding("wrong_type", hand))
            if hand.check or hand.paid != hand.due:
                findings += [Finding(code, hand) for code in hand.payout_findings]
        for bettor in self.bettors:
            findings += [Finding(code, bettor) for code in bettor.payout_findings]
        return findings

    @property
    def unchecked(self) -> bool:
        """Whether the game reported no payout to check. A round dealt here has none to report."""
        stakes = self.stakes
        return not self.dealt and bool(stakes) and all(stake.paid is None for stake in stakes)

    @property
    def status(self) -> Status:
        if self.corrections:
            last = self.corrections[-1]
            if last.kind == SettlementKind.WITHDRAW:
                return Status.WITHDRAWN
            if last.kind == SettlementKind.VOID:
                return Status.VOID
            if not self.acceptances or self.acceptances[-1].log_index < last.log_index:
                left_open = last.unfinished or (last.kind.is_carried and self.at_stake)
                return Status.FLAGGED if left_open else Status.CORRECTED
        if self.acceptances:
            return Status.ACCEPTED
        if self.findings:
            return Status.FLAGGED
        return Status.PARTLY_CHECKED if self.has_unknown_due else Status.OK

    @property
    def settlements(self) -> list[SettlementRecord]:
        entries = {stake.seat: stake.original for stake in self.stakes if not stake.result_unknown}
        original = SettlementRecord(SettlementKind.ORIGINAL, self.log_index, self.at, self.by, "", entries)
        return [original, *self.corrections]

    @property
    def at_stake(self) -> int:
        """The points that are in the wrong hands: the larger of what is owed and what was overpaid."""
        gaps = [gap for stake in self.stakes if (gap := stake.shortfall)]
        return max(sum(gap for gap in gaps if gap > 0), -sum(gap for gap in gaps if gap < 0)) if gaps else 0

    def add_correction(self, correction: SettlementRecord) -> None:
        """Append a correction, and move each stake's net by its entry."""
        self.corrections = [*self.corrections, correction]
        for stake in self.stakes:
            correction.post_to(stake)

    def copy(self) -> "RoundRecord":
        """A copy that can take corrections without changing this record."""
        return replace(self, hands=list(map(copy, self.hands)), bettors=tuple(map(copy, self.bettors)))

    def explained(self) -> Settlement:
        """Settle the round again to get the reasons, using only what every player of the round may see.

        Where bettors are hidden, the amounts of the hands mean nothing.
        """
        seats = [Seat(hand.cards, hand.banker, hand.bet, hand.public_balance) for hand in self.hands]
        return settle_under(self.rules.rule_set, self, self.engine, seats)
