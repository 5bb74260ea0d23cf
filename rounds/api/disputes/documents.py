from typing import Any

from rest_framework.request import Request

from rounds.models import Source
from rounds.queries.corrections import CorrectionInRound
from rounds.queries.disputes import DisputeInRound
from rounds.queries.documents import local_time, round_document
from rounds.queries.scope import Scope


def correction_document(correction: CorrectionInRound, source: Source) -> dict[str, Any]:
    """The settlement as its round lists it, and which round that is."""
    record, settlement = correction
    listed = next(
        each for each in round_document(record, source)["settlements"] if each["id"] == settlement.id
    )
    return {
        "id": settlement.id,
        "source": source.name,
        "round": record.id,
        "ref": record.ref,
        **listed,
        "owed": correction.owed,
        "applied": settlement.applied_at is not None,
    }


def dispute_document(found: DisputeInRound, scope: Scope, request: Request) -> dict[str, Any]:
    dispute, source, correction = found.dispute, found.source, found.correction
    return {
        "id": dispute.pk,
        "source": source.name,
        "round": dispute.round_id,
        "ref": found.record.ref,
        "player": dispute.player.name,
        "message": dispute.message,
        "at": local_time(dispute.at, source),
        "by": dispute.by,
        "state": dispute.stage.value,
        "reason": dispute.outcome and dispute.outcome.reason,
        "correction": correction and correction_document(correction, source),
        "steps": [
            {
                "state": step.state,
                "at": local_time(step.at, source),
                "by": step.by,
                "reason": step.reason if scope.sees_all_players or step.is_outcome else None,
            }
            for step in dispute.steps
        ],
        "status_url": request.build_absolute_uri(found.status_path),
    }
