"""Cuts long work into batches that fit in memory, where one round may have thousands of bettors."""

from collections import Counter
from collections.abc import Iterator, Sequence

from django.db.models import Max

from rounds.core.staging import in_batches
from rounds.ledger.sql import any_of
from rounds.models import Hand

# A loaded and checked stake takes about a kilobyte, so a batch stays within a few tens of megabytes.
MOST_BETTORS_AT_ONCE = 20_000


def batches_of_ids(ids: Sequence[int], most: int) -> Iterator[list[int]]:
    """Batches of at most `most` rounds' ids, in order. One ends early where its rounds have many bettors."""
    for start in range(0, len(ids), most):
        some = ids[start : start + most]
        seats = Hand.objects.filter(round__in=any_of(some), round__shared=True).values_list("round")
        # Bettors take the seats after the few hands, so the last seat, if undamaged, is near their number.
        counts = Counter({pk: last for pk, last in seats.annotate(Max("seat")) if isinstance(last, int)})
        yield from in_batches(some, most, counts.__getitem__, MOST_BETTORS_AT_ONCE)
