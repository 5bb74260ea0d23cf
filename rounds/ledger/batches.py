"""Cuts long work into batches that fit in memory, where one round may have thousands of bettors."""

from collections.abc import Iterator, Sequence

from django.db.models import Max

from rounds.ledger.sql import any_of
from rounds.models import Hand

# A loaded and checked stake takes about a kilobyte, so a batch stays within a few tens of megabytes.
MOST_BETTORS_AT_ONCE = 20_000


def batches_of_ids(ids: Sequence[int], most: int) -> Iterator[list[int]]:
    """Batches of at most `most` rounds' ids, in order. One ends early where its rounds have many bettors."""
    for start in range(0, len(ids), most):
        some, batch, bettors = ids[start : start + most], list[int](), 0
        seats = Hand.objects.filter(round__in=any_of(some), round__shared=True).values_list("round")
        # Bettors take the seats after the few hands, so the last seat is near enough their number.
        counts = dict(seats.annotate(Max("seat")))
        for pk in some:
            # A damaged row may hold anything for its seat.
            count = counts[pk] if isinstance(counts.get(pk), int) else 0
            if batch and bettors + count > MOST_BETTORS_AT_ONCE:
                yield batch
                batch, bettors = [], 0
            batch.append(pk)
            bettors += count
        yield batch
