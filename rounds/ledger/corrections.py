"""Makes the row of a correction, and loads it again. Every correction is built here, whoever decided it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from django.db.models.expressions import RawSQL

from rounds.core.record import RoundRecord, SettlementKind, SettlementRecord
from rounds.ledger.rows import CORRECTIONS
from rounds.models import Correction, Proposal
from rounds.models.log import new_salt


def new_correction(
    record: RoundRecord,
    kind: SettlementKind | str,
    entries: Mapping[int, int],
    reason: str,
    basis: int,
    proposal: Proposal | None = None,
) -> Correction:
    """An unsaved correction of the round as it stands, to be given to `Log.add`."""
    return Correction(
        round_id=record.id,
        kind=SettlementKind(kind).value,
        entries=[list(entry) for entry in sorted(entries.items())],
        reason=reason,
        basis=basis,
        proposal=proposal,
        unfinished=kind == SettlementKind.ADJUST and leaves_error(record, entries),
        salt=new_salt() if record.shared else None,
    )


def load_corrections(round_ids: RawSQL) -> dict[int, list[SettlementRecord]]:
    """By round id, the corrections of these rounds, oldest first."""
    rows = Correction.objects.filter(round__in=round_ids).order_by("log_index")
    columns = CORRECTIONS.fetch(rows, "round_id", "proposal__by", "applied__at")
    proposers = [by or "" for by in columns["proposal__by"]]
    corrections = CORRECTIONS.build(columns, proposed_by=proposers, applied_at=columns["applied__at"])
    by_round = defaultdict(list)
    for round_id, correction in zip(columns["round_id"], corrections, strict=True):
        by_round[round_id].append(correction)
    return by_round


def leaves_error(record: RoundRecord, entries: Mapping[int, int]) -> bool:
    """Whether these entries leave someone underpaid, or take back only part of an overpayment.

    An overpayment that they do not touch is the auditor's choice, as it is in a top-up.
    """
    carried = record.posted_by_last_carry
    for stake in record.stakes:
        entry = entries.get(stake.seat, 0)
        left = replace(stake, net=stake.net + entry).uncorrected(carried.get(stake.seat, 0))
        if left > 0 or (left and entry):
            return True
    return False
