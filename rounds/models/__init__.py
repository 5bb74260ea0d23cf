"""The stored facts, and the rows that are derived from them."""

from rounds.models.access import ApiKey, HistoryLink, PlayerAccount
from rounds.models.corrections import (
    Acceptance,
    AppliedEntry,
    AppliedMark,
    Correction,
    Decline,
    Handover,
    OwedCorrection,
    Proposal,
    WaitingProposal,
)
from rounds.models.deals import Deal, HostTable, OpenDeal
from rounds.models.disputes import Dispute, DisputeDecision, DisputeState, StaffNote
from rounds.models.imports import Import, ImportRefusal, ImportReport, Upload
from rounds.models.jobs import Job
from rounds.models.log import AuditRun, Checkpoint, Fact, KeyChange, LimitChange, LogEntry
from rounds.models.rounds import Hand, HeldRound, Refusal, Replacement, Round, RoundFact
from rounds.models.sources import Player, Source
from rounds.models.state import FlaggedRound, RoundState
from rounds.models.totals import Discrepancy, PlayerTotal, TableTotal
