"""A judged round with its hands and settlements, in the form in which it is stored and loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from rounds.core.draft import Dealt
from rounds.core.engines import Terms, settle_with
from rounds.core.stake import Stake
from rounds.core.times import EARLIEST
from rules import Hand, HandType, Seat, Settlement
from rules.engine.amounts import LARGEST_AMOUNT
from rules.engine.claims import claim_fits
from rules.engine.named import NamedRules
from rules.engine.payouts import PayoutCheck

# No sum of a round's amounts reaches this, so as a balance it cuts nothing.
AMPLE_BALANCE = 100 * LARGEST_AMOUNT


@dataclass(slots=True)
class HandRecord(Stake):
    """One hand and the stake on it: what the game said, then what the rules say. Amounts are hundredths."""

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
    # win, lose or push; empty for the banker, and where a missing hand leaves it open.
    outcome: str
    due: int | None
    # The balance, where it cut a payment. Unlike the balance itself, table-mates may see it.
    limit: int | None
    original: int
    net: int
    player_id: int | None = 0
    tax: int | None = None
    gross_low: int | None = None
    gross_high: int | None = None
    # Whether the balance may have cut a payment, by an amount that a partial round does not show.
    limit_unknown: bool = False
    check: PayoutCheck | None = field(default=None, compare=False, repr=False)

    @property
    def stake(self) -> int:
        """The amount at risk. A bet that a game logs for the banker is kept, but nothing rides on it."""
        return 0 if self.banker else self.bet or 0

    @property
    def wrong_type(self) -> bool:
        return bool(self.claimed_type) and not claim_fits(self.claimed_type, self.type)

    @property
    def has_finding(self) -> bool:
        return self.wrong_type or bool(self.payout_findings)

    @property
    def public_balance(self) -> int | None:
        """A balance that settles the round as the real one did, and tells table-mates nothing new."""
        if self.limit_unknown:
            return None
        return AMPLE_BALANCE if self.limit is None else self.limit


def least_entry_version(hands: Sequence[HandRecord], terms: Terms) -> int:
    """The oldest version of log entry that covers everything in a round. Old verifiers can read it."""
    if terms.partial or terms.hands_missing:
        return 2
    for hand in hands:
        if hand.limit_unknown or not (hand.tax is hand.gross_low is hand.gross_high is None):
            return 2
    return 1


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
    # Nothing is wrong as far as the log shows, but some due is unknown.
    PARTLY_CHECKED = "partly_checked"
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

    def __post_init__(self) -> None:
        rules = self.rules.rule_set
        if self.entry_version > 1 or rules.tolerance:
            for hand in self.hands:
                hand.check = hand.checked(rules)

    @property
    def stakes(self) -> Sequence[Stake]:
        """Everyone who can win or lose points. Code about money reads this, and code about cards `hands`."""
        return self.hands

    @property
    def hands_dealt(self) -> int:
        return len(self.hands) + self.hands_missing

    @property
    def has_unknown_due(self) -> bool:
        return self.partial and any(stake.due is None for stake in self.stakes)

    @property
    def has_unknown_result(self) -> bool:
        """Whether someone's result is missing, so that the others' do not show what the house kept."""
        return self.partial and (self.hands_missing > 0 or any(stake.result_unknown for stake in self.stakes))

    @property
    def findings(self) -> list[Finding]:
        findings = []
        # Every import and audit asks this of every round, so a hand that is plainly right is passed over.
        for hand in self.hands:
            if hand.claimed_type and hand.wrong_type:
                findings.append(Finding("wrong_type", hand))
            if hand.check or hand.paid != hand.due:
                findings += [Finding(code, hand) for code in hand.payout_findings]
        return findings

    @property
    def unchecked(self) -> bool:
        """Whether the game reported no payout to check. A round dealt here has none to report."""
        return not self.dealt and all(stake.paid is None for stake in self.stakes)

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
        """Append a correction, and move each hand's net by its entry."""
        self.corrections = [*self.corrections, correction]
        for hand in self.hands:
            hand.net += correction.entries.get(hand.seat, 0)

    def explained(self) -> Settlement:
        """Settle the round again to get the reasons, using only what every player of the round may see."""
        seats = [Seat(hand.cards, hand.banker, hand.bet, hand.public_balance) for hand in self.hands]
        return settle_with(self.engine, seats, self)
