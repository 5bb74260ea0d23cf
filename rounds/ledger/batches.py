"""Cuts long work into batches that fit in memory, where one round may have thousands of bettors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from django.db.models import Max

from rounds.ledger.sql import any_of
from rounds.models import Hand

T = TypeVar("T")

# A loaded and checked stake takes about a kilobyte, so a batch stays within a few tens of megabytes.
MOST_BETTORS_AT_ONCE = 20_000


def batches_of(items: Iterable[T], most: int, bettors_in: Callable[[T], int]) -> Iterator[list[T]]:
    """Batches of at most `most` items, in order. One ends early where its rounds have many bettors."""
    batch, bettors = list[T](), 0
    for item in items:
        more = bettors_in(item)
        if batch and (len(batch) == most or bettors + more > MOST_BETTORS_AT_ONCE):
            yield batch
            batch, bettors = [], 0
        batch.append(item)
        bettors += more
    if batch:
        yield batch


def batches_of_ids(ids: Sequence[int], most: int) -> Iterator[list[int]]:
    """`batches_of` for stored rounds, which it does not load."""
    for start in range(0, len(ids), most):
        some = ids[start : start + most]
        seats = Hand.objects.filter(round__in=any_of(some), round__shared=True).values_list("round")
        # Bettors take the seats after the few hands, so the last seat is near enough their number.
        counts = dict.fromkeys(some, 0) | dict(seats.annotate(Max("seat")))
        yield from batches_of(some, most, counts.__getitem__)
