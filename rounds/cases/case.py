"""Loads a case: a round with everything that bears on deciding it.

A case hides nothing, so it is for staff and for services only.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.http import Http404

from rounds.actor import Actor
from rounds.cases.queries import loaded_disputes
from rounds.core.record import RoundRecord, SeatRecord
from rounds.core.stake import Stake
from rounds.ledger.derived import undecided_proposals
from rounds.ledger.load import load_rounds
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Decline, Dispute, Proposal, RoundState, Source, StaffNote
from rounds.proofs.errors import LogUnavailable
from rounds.receipts.queries import receipt_of
from rounds.web.wording import name_of
from rules import RulesError
from rules.engine.messages import Message

# A seated table is always named in full. A shared round may have thousands of bettors.
MOST_NAMED = 10


@dataclass(frozen=True)
class Case:
    record: RoundRecord
    source: Source
    # The newest log entry about the round. A decision names it, and lapses if there is a newer one.
    basis: int
    disputes: list[Dispute]
    waiting: Proposal | None
    # The proposals that were turned down, oldest first.
    declines: Sequence[Decline] = ()

    @property
    def needs_auditor(self) -> bool:
        """Whether withdrawing it takes an auditor. An operator may not undo a decision or end a dispute."""
        return bool(self.record.corrections or self.disputes or self.waiting)

    def dispute(self, dispute_id: int) -> Dispute:
        for dispute in self.disputes:
            if dispute.pk == dispute_id:
                return dispute
        raise RulesError("bad_value", Message("That dispute is not about this round."), "dispute")

    def stake_of(self, dispute: Dispute) -> SeatRecord:
        return next(stake for stake in self.record.stakes if stake.player_id == dispute.player_id)

    def seat_of(self, player: str) -> int | None:
        return next((stake.seat for stake in self.record.stakes if player and stake.player == player), None)

    def wronged(self, dispute: Dispute) -> bool:
        """Whether the game underpaid this player or misnamed their hand. Being overpaid is no wrong."""
        stake = self.stake_of(dispute)
        error = stake.original - stake.rightful(stake.original)
        return error < 0 or (error == 0 and stake.has_finding)

    def earlier_decline(self, kind: str, entries: Mapping[int, int]) -> Decline | None:
        """The last time that this very correction was proposed and turned down."""
        for decline in reversed(self.declines):
            if decline.proposal.kind == kind and dict(decline.proposal.entries) == entries:
                return decline
        return None


def full_name(stake: Stake) -> str:
    """The id that staff search by, with the nickname that reasons and callers use."""
    if stake.player and stake.display_name not in ("", stake.player):
        return f"{stake.player} ({stake.display_name})"
    return stake.player or name_of(stake)


class NetChange(NamedTuple):
    stake: Stake
    change: int
    after: int

    @property
    def name(self) -> str:
        return full_name(self.stake)


class Preview(NamedTuple):
    """The nets, and the house's, before and after a correction."""

    # Every net, or where there are many only those that change.
    nets: list[NetChange]
    house_before: int
    house_change: int
    house_after: int

    @classmethod
    def of(cls, case: Case, entries: Mapping[int, int]) -> "Preview":
        record = case.record
        nets = [
            NetChange(stake, change, stake.net + change)
            for stake in record.stakes
            if (change := entries.get(stake.seat, 0)) or len(record.stakes) <= MOST_NAMED
        ]
        before, change = record.house, -sum(entries.values())
        return cls(nets, before, change, before + change)

    @property
    def key(self) -> str:
        """A summary that is posted with an adjustment, to show that its amounts were previewed."""
        return ",".join(f"{net.stake.seat}:{net.change}" for net in self.nets if net.change)


def get_case(actor: Actor, round_id: int) -> Case:
    """The case of a round, for staff. Anyone else gets a 404."""
    cases = load_cases([round_id]) if actor.is_staff and round_id <= LARGEST_ID else []
    if not cases or not actor.view_of(cases[0].record):
        raise Http404
    return cases[0]


def load_cases(ids: Sequence[int]) -> list[Case]:
    """The cases of these rounds, in the order given and in a fixed number of queries."""
    # Read the bases first, so that a decision lapses if an entry arrives between our queries.
    bases = dict(RoundState.objects.filter(round__in=ids).values_list("round", "last_index"))
    records = load_rounds([round_id for round_id in ids if round_id in bases])
    sources = Source.objects.in_bulk({record.source_id for record in records})
    waiting = {proposal.round_id: proposal for proposal in undecided_proposals(ids)}
    disputes = defaultdict(list)
    for dispute in loaded_disputes().filter(round__in=ids).order_by("pk"):
        disputes[dispute.round_id].append(dispute)
    declines = defaultdict(list)
    for decline in Decline.objects.filter(round__in=ids).select_related("proposal").order_by("pk"):
        declines[decline.round_id].append(decline)
    return [
        Case(
            record,
            sources[record.source_id],
            bases[record.id],
            disputes[record.id],
            waiting.get(record.id),
            declines[record.id],
        )
        for record in records
    ]


def damage_to(case: Case) -> Message | None:
    """Why the round's rows cannot be taken as evidence, if they are not what was logged."""
    try:
        receipt_of(case.record)
    except LogUnavailable as error:
        return error.message
    return None


def notes_on(case: Case) -> list[StaffNote]:
    """The notes on every record of the round, so that none stays behind when it is replaced."""
    records = RoundState.objects.filter(source=case.source, ref=case.record.ref).values("round")
    return list(StaffNote.objects.filter(round__in=records).order_by("pk"))


def other_disputes(dispute: Dispute, limit: int) -> list[Dispute]:
    """The same player's disputes of other rounds, newest first."""
    others = loaded_disputes().filter(player=dispute.player_id).exclude(round__ref=dispute.round.ref)
    return list(others.select_related("round").order_by("-pk")[:limit])
