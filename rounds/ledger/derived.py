"""Keeps what is derived from rounds in step with them, inside the transaction that changes them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from django.db import connection
from django.db.models import QuerySet

from rounds.core.record import RoundRecord
from rounds.core.totals import State, state_of
from rounds.ledger.corrections import load_corrections
from rounds.ledger.damage import check_row
from rounds.ledger.load import load_rounds
from rounds.ledger.log import Log
from rounds.ledger.sql import Columns, Statement, any_of, insert_columns, run, time_adapter
from rounds.ledger.totals import add_to_totals, replace_in_totals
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


class Derived(NamedTuple):
    """As much of some new rounds' derived state as can be worked out before they have ids."""

    # The columns of `RoundState`, ready to store.
    states: Columns
    # What adds some of the rounds to the totals, and the rest of them.
    additions: Sequence[Statement]
    uncounted: Sequence[RoundRecord]

    @classmethod
    def of(cls, records: Sequence[RoundRecord]) -> Self:
        states: Columns = dict(zip(State._fields, zip(*map(state_of, records), strict=True), strict=False))
        states["played_at"] = list(map(time_adapter(), states.get("played_at", ())))
        return cls(states, (), records)


def derive_new(log: Log, records: Sequence[RoundRecord], ahead: Derived | None = None) -> None:
    """Store the state of new rounds, and add them to the totals. `ahead` is what is worked out already."""
    states, additions, uncounted = ahead or Derived.of(records)
    columns = states | {
        "round_id": [record.id for record in records],
        "source_id": [record.source_id for record in records],
        "last_index": [record.log_index for record in records],
    }
    insert_columns(RoundState, columns)
    run(additions)
    add_to_totals(log, uncounted)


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
    _update_states(after)
    replace_in_totals(source, before, after)
    return after


def _update_states(records: Sequence[RoundRecord]) -> None:
    # An update() for each round, or bulk_update(), is too slow when an import is withdrawn.
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {RoundState._meta.db_table} SET vacated = %s, status = %s, at_stake = %s "
            "WHERE round_id = %s",
            [
                (state.vacated, state.status, state.at_stake, state.round_id)
                for state in map(state_of, records)
            ],
        )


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
    disputes = Dispute.objects.filter(round__in=ids).prefetch_related("decisions")
    for dispute in disputes:
        for decision in dispute.decisions.all():
            check_row(decision)
    proposals = undecided_proposals(ids).values_list("pk", "round", "source")
    owed = [
        made.id
        for of_round in load_corrections(any_of(ids)).values()
        for made in of_round
        if made.id and made.owed
    ]
    corrections = Correction.objects.filter(pk__in=any_of(owed)).values_list("pk", "round", "source")
    return {
        *(
            QueueRow(DisputeState, one.pk, one.round_id, one.source_id, one.stage, one.first_id or one.pk)
            for one in disputes
        ),
        *(QueueRow(WaitingProposal, *row) for row in proposals),
        *(QueueRow(OwedCorrection, *row) for row in (corrections if owed else ())),
    }


def _stored_casework(ids: Sequence[int]) -> set[QueueRow]:
    tables: list[tuple[QueueModel, str, list[str]]] = [
        (DisputeState, "dispute__round", ["stage", "place"]),
        (WaitingProposal, "proposal__round", []),
        (OwedCorrection, "correction__round", []),
    ]
    return {
        QueueRow(model, *row)
        for model, to_round, more in tables
        for row in model.objects.filter(**{f"{to_round}__in": ids}).values_list(
            "pk", to_round, "source", *more
        )
    }


def rounds_with_wrong_casework(records: Sequence[RoundRecord]) -> set[int]:
    """The ids of the rounds whose rows in the queues disagree with their facts."""
    ids = [record.id for record in records]
    return {row.round_id for row in _expected_casework(ids) ^ _stored_casework(ids)}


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
