"""Makes the row of a correction, and loads it again. Every correction is built here, whoever decided it."""

from collections import defaultdict
from collections.abc import Mapping

from django.db.models.expressions import RawSQL

from rounds.core.corrections import leaves_error
from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.ledger.rows import CORRECTIONS, by_round
from rounds.ledger.sql import any_of
from rounds.models import AppliedEntry, Correction, Handover, Proposal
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
        unfinished=leaves_error(record, SettlementKind(kind), entries),
        salt=new_salt() if record.stakes_are_private else None,
    )


def load_corrections(round_ids: RawSQL) -> dict[int, list[SettlementRecord]]:
    """By round id, the corrections of these rounds, oldest first."""
    rows = Correction.objects.filter(round__in=round_ids).order_by("log_index")
    columns = CORRECTIONS.fetch(rows, "round_id", "proposal__by", "applied__at")
    ids, rounds = columns["id"], columns["round_id"]
    if not ids:
        return {}
    marked = defaultdict(set)
    for pk, seat in AppliedEntry.objects.filter(correction__in=any_of(ids)).values_list("correction", "seat"):
        marked[pk].add(seat)
    withdrawal = SettlementKind.WITHDRAW.value
    withdrawn = {pk for pk, kind in zip(rounds, columns["kind"], strict=True) if kind == withdrawal}
    in_force = Handover.objects.filter(correction__in=any_of(ids)).exclude(round__correction__kind=withdrawal)
    taken_over = set(in_force.values_list("correction", flat=True) if withdrawn else ())
    corrections = CORRECTIONS.build(
        columns,
        proposed_by=[by or "" for by in columns["proposal__by"]],
        applied_at=columns["applied__at"],
        marked_seats=[frozenset(marked[pk]) for pk in ids],
        lapsed=[of in withdrawn and pk not in taken_over for pk, of in zip(ids, rounds, strict=True)],
    )
    return by_round(columns, corrections)
