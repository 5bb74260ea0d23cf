"""Keeps what is derived from rounds in step with them, inside the transaction that changes them."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet

from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementKind
from rounds.core.totals import state_of
from rounds.ledger.corrections import load_corrections
from rounds.ledger.damage import RoundDamaged, check_row
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log
from rounds.ledger.sql import any_of, run
from rounds.ledger.totals import replace_in_totals
from rounds.models import (
    Acceptance,
    Correction,
    Dispute,
    DisputeState,
    Handover,
    OwedCorrection,
    Proposal,
    RoundState,
    Source,
    WaitingProposal,
)

QueueModel = type[DisputeState | OwedCorrection | WaitingProposal]


def newest_indexes(records: Sequence[RoundRecord]) -> dict[int, int]:
    """By round id, the newest log entry about each of these rounds."""
    states = RoundState.objects.filter(round__in=any_of(record.id for record in records))
    return dict(states.values_list("round_id", "last_index"))


def derive_changes(log: Log, before: Sequence[RoundRecord]) -> None:
    """Update whatever the facts just added to the log can have changed about these rounds.

    Disputes, proposals and marks only move a round between queues, so they need no recount.
    """
    if log.kinds & {Correction.entry_kind, Acceptance.entry_kind}:
        derive_again(log.source, before)
    if log.kinds:
        derive_casework(before)


def derive_again(source: Source, before: Sequence[RoundRecord]) -> list[RoundRecord]:
    """Update the derived rows after a correction or an acceptance, and return the rounds as they now are.

    `before` is subtracted from the totals, so it must have been loaded while holding the source's log.
    """
    after = load_rounds([record.id for record in before])
    # An update() for each round, or bulk_update(), is too slow when an import is withdrawn.
    rows = [(state.vacated, state.status, state.at_stake, state.round_id) for state in map(state_of, after)]
    table = RoundState._meta.db_table
    run([(f"UPDATE {table} SET vacated = %s, status = %s, at_stake = %s WHERE round_id = %s", rows)])
    replace_in_totals(source, before, after)
    return after


class QueueRow(NamedTuple):
    model: QueueModel
    pk: int
    round_id: int
    source_id: int
    # For a dispute only.
    stage: str = ""
    place: int = 0


def undecided_proposals(round_ids: Sequence[int]) -> QuerySet[Proposal]:
    return Proposal.objects.filter(round__in=round_ids, correction=None, decline=None)


def _expected_casework(ids: Sequence[int]) -> set[QueueRow]:
    """The rows that the queues should hold for these rounds, worked out from the facts alone."""
    rows = {
        QueueRow(WaitingProposal, *row)
        for row in undecided_proposals(ids).values_list("pk", "round", "source")
    }
    for one in Dispute.objects.filter(round__in=ids).prefetch_related("decisions"):
        for decision in one.decisions.all():
            check_row(decision)
        rows.add(
            QueueRow(DisputeState, one.pk, one.round_id, one.source_id, one.stage, one.first_id or one.pk)
        )
    if owed := [made.id or 0 for made in chain(*load_corrections(any_of(ids)).values()) if made.owed]:
        corrections = Correction.objects.filter(pk__in=any_of(owed)).values_list("pk", "round", "source")
        rows.update(QueueRow(OwedCorrection, *row) for row in corrections)
    return rows


def _stored_casework(ids: Sequence[int]) -> set[QueueRow]:
    def rows(model: QueueModel, to_round: str, *more: str) -> set[QueueRow]:
        found = model.objects.filter(**{f"{to_round}__in": ids}).values_list("pk", to_round, "source", *more)
        return {QueueRow(model, *row) for row in found}

    disputes = rows(DisputeState, "dispute__round", "stage", "place")
    return disputes | rows(WaitingProposal, "proposal__round") | rows(OwedCorrection, "correction__round")


def rounds_with_right_casework(ids: Sequence[int]) -> set[int]:
    """Those of these rounds whose rows in the queues agree with their facts."""
    return set(ids) - {row.round_id for row in _expected_casework(ids) ^ _stored_casework(ids)}


def derive_casework(records: Sequence[RoundRecord]) -> None:
    """Bring the queues in step with the facts about these rounds. Call it with the log open."""
    ids = [record.id for record in records]
    # Whether an earlier record's correction is owed depends on the round that has taken it over.
    ids += Handover.objects.filter(round__in=any_of(ids)).values_list("correction__round", flat=True)
    expected, stored = _expected_casework(ids), _stored_casework(ids)
    for row in stored - expected:
        row.model.objects.filter(pk=row.pk).delete()
    for row in expected - stored:
        more = {"stage": row.stage, "place": row.place} if row.stage else {}
        row.model.objects.create(pk=row.pk, source_id=row.source_id, **more)


def tell_awards_apart() -> None:
    """Derive each adjusted round again, for the upgrade from 1.1. That counted an award as wrongly paid."""
    adjusted = Correction.objects.filter(kind=SettlementKind.ADJUST.value).values_list("round", "source")
    sources = Source.objects.in_bulk()
    for round_id, source_id in sorted(set(adjusted)):
        # A damaged round must not stop the upgrade. The audit reports it.
        with suppress(RoundDamaged):
            as_counted = load_rounds([round_id])
            for stake in chain(*(record.stakes for record in as_counted)):
                stake.awarded = 0
            derive_again(sources[source_id], as_counted)
