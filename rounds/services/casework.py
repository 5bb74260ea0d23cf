from collections.abc import Sequence

from rounds.queries.casework import expected_casework, stored_casework
from rounds.records.round import RoundRecord


def derive_casework(records: Sequence[RoundRecord]) -> None:
    """Bring the queues in step with the facts about these rounds. Call it with the log open."""
    expected, stored = expected_casework(records), stored_casework(records)
    for row in stored - expected:
        row.model.objects.filter(pk=row.pk).delete()
    for row in expected - stored:
        stage = {"stage": row.stage} if row.stage else {}
        row.model.objects.create(pk=row.pk, source_id=row.source_id, **stage)
