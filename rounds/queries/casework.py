"""The derived rows behind the auditors' queues: what they must be, and what they are."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from django.db.models import QuerySet

from rounds.models import Dispute, DisputeState, OwedCorrection, Proposal, WaitingProposal
from rounds.records.corrections import owed_corrections
from rounds.records.round import RoundRecord

QueueModel = type[DisputeState | OwedCorrection | WaitingProposal]


class QueueRow(NamedTuple):
    model: QueueModel
    pk: int
    round_id: int
    source_id: int
    # For a dispute only.
    stage: str = ""


def undecided_proposals(round_ids: Sequence[int]) -> QuerySet[Proposal]:
    return Proposal.objects.filter(round__in=round_ids, correction=None, decline=None)


def expected_casework(records: Sequence[RoundRecord]) -> set[QueueRow]:
    """From the facts alone."""
    ids = [record.id for record in records]
    disputes = Dispute.objects.filter(round__in=ids).prefetch_related("decisions")
    proposals = undecided_proposals(ids).values_list("pk", "round", "source")
    return {
        *(QueueRow(DisputeState, each.pk, each.round_id, each.source_id, each.stage) for each in disputes),
        *(QueueRow(WaitingProposal, *row) for row in proposals),
        *(
            QueueRow(OwedCorrection, cast(int, correction.id), record.id, record.source_id)
            for record in records
            for correction in owed_corrections(record)
        ),
    }


def stored_casework(records: Sequence[RoundRecord]) -> set[QueueRow]:
    ids = [record.id for record in records]
    tables: list[tuple[QueueModel, str, list[str]]] = [
        (DisputeState, "dispute__round", ["stage"]),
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
    """For the audit: those whose dispute states, waiting proposals or owed corrections belie their facts."""
    return {row.round_id for row in expected_casework(records) ^ stored_casework(records)}
