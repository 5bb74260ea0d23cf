"""Corrections as someone may see them."""

from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import Http404

from rounds.models import AppliedMark, Correction, OwedCorrection
from rounds.queries.filters import LARGEST_ID
from rounds.queries.loading import load_rounds
from rounds.queries.scope import Scope
from rounds.records.corrections import owed_corrections
from rounds.records.round import RoundRecord
from rounds.records.settlements import SettlementRecord


class CorrectionInRound(NamedTuple):
    record: RoundRecord
    settlement: SettlementRecord

    @property
    def owed(self) -> bool:
        return self.settlement in owed_corrections(self.record)


def get_correction(scope: Scope, correction_id: int) -> Correction:
    rows = scope.narrow(Correction.objects.all(), player="round__hands__player")
    correction = rows.filter(pk=correction_id).first() if correction_id <= LARGEST_ID else None
    if correction is None:
        raise Http404
    return correction


def page_of_corrections(
    scope: Scope, *, applied: bool | None, after: int, limit: int
) -> tuple[list[CorrectionInRound], int | None]:
    """The page, and the id that the next one starts after."""
    ids = find_corrections(scope, applied=applied, after=after, limit=limit + 1)
    return load_corrections(scope, ids[:limit]), ids[limit - 1] if len(ids) > limit else None


def find_corrections(
    scope: Scope, *, applied: bool | None, after: int, limit: int, round_ids: list[int] | None = None
) -> list[int]:
    """Oldest first. Not `applied` means still owed."""
    rows: QuerySet[Any]
    if applied is None:
        rows, key, to_round = Correction.objects.all(), "pk", "round"
    else:
        rows = AppliedMark.objects.all() if applied else OwedCorrection.objects.all()
        key, to_round = "correction_id", "correction__round"
    rows = scope.narrow(rows, player=f"{to_round}__hands__player").filter(**{f"{key}__gt": after})
    if round_ids is not None:
        of_rounds = Correction.objects.filter(round__in=round_ids).values_list("pk", flat=True)
        rows = rows.filter(**{f"{key}__in": list(of_rounds)})
    return list(rows.order_by(key).values_list(key, flat=True).distinct()[:limit])


def load_corrections(scope: Scope, ids: list[int]) -> list[CorrectionInRound]:
    round_ids = set(Correction.objects.filter(pk__in=ids).values_list("round", flat=True))
    found = {
        settlement.id: CorrectionInRound(seen, settlement)
        for record in load_rounds(list(round_ids))
        if (seen := scope.view_of(record))
        for settlement in seen.corrections
    }
    return [found[correction_id] for correction_id in ids if correction_id in found]
