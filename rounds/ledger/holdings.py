"""Which rounds are an import's. Files overlap, and a round stays for as long as any import holds it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet

from rounds.core.record import RoundRecord, Status
from rounds.ledger.sql import any_of
from rounds.models import HeldRound, Import, Round


def note_held(import_id: int, known: Iterable[RoundRecord]) -> None:
    """Remember that an import has these rounds too, which were on record already."""
    rows = [HeldRound(imported_id=import_id, round_id=one.id) for one in known if one.import_id != import_id]
    HeldRound.objects.bulk_create(rows, ignore_conflicts=True)


def pass_on_held(successors: dict[int, RoundRecord]) -> None:
    """The imports that held the rounds with these ids now hold their successors."""
    held = HeldRound.objects.filter(round__in=any_of(successors)).values_list("imported", "round")
    HeldRound.objects.bulk_create(
        HeldRound(imported_id=import_id, round_id=successors[round_id].id) for import_id, round_id in held
    )


def rounds_of(imported: Import, *, live: bool = False, after: int = 0) -> QuerySet[Round, int]:
    """The ids of an import's rounds, in order: those it recorded, and those that a withdrawn one left to it.

    A round that has been replaced counts as its successor. `live` leaves out the withdrawn ones.
    """
    recorded = Round.objects.filter(imported=imported, pk__gt=after, successor=None)
    adopted = HeldRound.objects.filter(
        imported=imported, round__gt=after, round__successor=None, round__imported__withdrawn_at__isnull=False
    )
    if live:
        recorded = recorded.exclude(state__status=Status.WITHDRAWN.value)
        adopted = adopted.exclude(round__state__status=Status.WITHDRAWN.value)
    # With one condition for both, each batch of a long import would sort all that is left of it.
    both = recorded.values_list("id", flat=True).union(adopted.values_list("round"), all=True)
    return both.order_by("id")


def held_by_others(imported: Import, among: Sequence[int] | QuerySet[Round, int]) -> QuerySet[HeldRound, int]:
    """The ids of those of these rounds that are not withdrawn, and that another import in force holds."""
    held = HeldRound.objects.filter(round__in=among, imported__withdrawn_at=None, round__state__vacated=0)
    return held.exclude(imported=imported).values_list("round", flat=True).distinct()


def overlaps(imports: Sequence[Import]) -> dict[int, list[int]]:
    """For each of these imports' ids, those of the other imports in force that hold some of its rounds."""
    held = HeldRound.objects.filter(imported__withdrawn_at=None, round__imported__withdrawn_at=None)
    pairs = held.filter(Q(imported__in=imports) | Q(round__imported__in=imports), ~Q(round__imported=None))
    found = defaultdict(set)
    for one, other in pairs.values_list("imported", "round__imported").distinct():
        found[one].add(other)
        found[other].add(one)
    return {imported.pk: sorted(found[imported.pk]) for imported in imports}
