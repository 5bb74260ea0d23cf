"""A case: a round with everything that bears on deciding it. It hides nothing, so it is only for staff."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.http import Http404
from django.utils.translation import gettext as _

from rounds.actor import Actor, Forbidden, require
from rounds.cases.queries import loaded_disputes
from rounds.core.record import RoundRecord, SeatRecord
from rounds.ledger.derived import undecided_proposals
from rounds.ledger.load import load_rounds
from rounds.models import Decline, Dispute, Proposal, Round, RoundState, Source
from rounds.web.wording import author
from rules import RulesError
from rules.engine.messages import Message

# Hundredths by seat.
Entries = Mapping[int, int]
PLAYED = Message("You played in this round, so someone else must decide it.")


class Lapsed(RulesError):
    def __init__(self) -> None:
        message = Message("Something happened to this round after you opened it. Look at it again.")
        super().__init__("conflict", message)


@dataclass(frozen=True)
class Case:
    record: RoundRecord
    source: Source
    # The newest log entry about the round. A decision names it, and lapses if there is a newer one.
    basis: int
    waiting: Proposal | None
    disputes: list[Dispute] = field(default_factory=list)
    # The proposals that were turned down, oldest first.
    declines: list[Decline] = field(default_factory=list)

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

    def still_short(self, dispute: Dispute) -> bool:
        return self.wronged(dispute) and self.stake_of(dispute).shortfall > 0

    def declined_before(self, kind: str, entries: Entries) -> str:
        """Who last turned down this very correction, and why. Empty if nobody did."""
        for decline in reversed(self.declines):
            if decline.proposal.kind == kind and dict(decline.proposal.entries) == entries:
                values = {"who": author(decline.by), "reason": decline.reason}
                return _("Declined before by %(who)s: %(reason)s") % values
        return ""

    def proposal(self, kind: str, entries: Entries, reason: str, by: Actor, **more: Any) -> Proposal:
        """An unsaved proposal, to be given to `Log.add`."""
        terms = {"kind": str(kind), "entries": list(map(list, entries.items())), "reason": reason}
        return Proposal(round_id=self.record.id, basis=self.basis, author=by.user, **terms, **more)

    def check_basis(self, basis: int | None) -> None:
        """`basis` is the one that the actor saw, or None where they decide without looking."""
        if basis not in (None, self.basis):
            raise Lapsed

    def check_impartial(self, actor: Actor) -> None:
        if actor.sat_in(self.record):
            raise Forbidden(PLAYED)

    def check_marking(self, actor: Actor) -> None:
        require(actor.is_staff or actor.has_write_key)
        if actor.sat_in(self.record):
            raise Forbidden(Message("You played in this round, so someone else must mark its corrections."))

    def check_nothing_waits(self) -> None:
        """Refuse while a proposal waits, so that its entries still fit the nets when it is approved."""
        if self.waiting:
            message = Message("A correction of this round is awaiting approval. Approve or decline it first.")
            raise RulesError("conflict", message)


def get_case(actor: Actor, round_id: int) -> Case:
    """The case of a round, for staff. Anyone else gets a 404."""
    rounds = actor.narrow(Round.objects.all(), player=None) if actor.is_staff else Round.objects.none()
    if cases := load_cases(list(rounds.filter(pk=round_id).values_list("pk", flat=True))):
        return cases[0]
    raise Http404


def load_cases(ids: Sequence[int]) -> list[Case]:
    """The cases of these rounds, in the order given and in a fixed number of queries."""
    # Read the bases first, so that a decision lapses if an entry arrives between our queries.
    bases = dict(RoundState.objects.filter(round__in=ids).values_list("round", "last_index"))
    records = load_rounds([round_id for round_id in ids if round_id in bases])
    sources = Source.objects.in_bulk({record.source_id for record in records})
    waiting = {proposal.round_id: proposal for proposal in undecided_proposals(ids)}
    cases = {one.id: Case(one, sources[one.source_id], bases[one.id], waiting.get(one.id)) for one in records}
    for dispute in loaded_disputes().filter(round__in=cases).order_by("pk"):
        cases[dispute.round_id].disputes.append(dispute)
    for decline in Decline.objects.filter(round__in=cases).select_related("proposal").order_by("pk"):
        cases[decline.round_id].declines.append(decline)
    return list(cases.values())
