"""Work on many rounds: the batches that it goes in, and its result, which says why any were skipped."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from django.conf import settings

from rounds.actor import Actor
from rounds.cases.case import Case
from rounds.ledger.holdings import rounds_of
from rounds.ledger.load import batches_of_ids
from rounds.models import Import, Round, Source
from rules import RulesError
from rules.engine.messages import Message


class Skipped(NamedTuple):
    round_id: int
    ref: str
    why: Message


@dataclass
class BulkResult:
    done: int = 0
    proposed: int = 0
    # Rounds that were as wanted already. They are no error, so that a job can be run again.
    already: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    # The rounds of a withdrawn import that stay, because another import holds them too.
    kept: int = 0
    # Of the rounds that are replaced, how many were flagged, and how many of their successors are.
    flagged_before: int = 0
    flagged_after: int = 0

    def add(self, other: "BulkResult") -> None:
        for name, value in vars(self).items():
            setattr(self, name, value + getattr(other, name))

    @property
    def counts(self) -> dict[str, int]:
        numbers = {name: value for name, value in vars(self).items() if isinstance(value, int)}
        return numbers | {"left": len(self.skipped)}

    @contextmanager
    def skipping(self, case: Case) -> Iterator[None]:
        try:
            yield
        except RulesError as error:
            self.skipped.append(Skipped(case.record.id, case.record.ref, error.message))


def batches_of_import(imported: Import, *, live: bool, after: int = 0, last: int = 0) -> Iterator[list[int]]:
    """The ids of an import's rounds, in at least one batch. `last` keeps new successors out."""
    most, last = settings.DECISIONS_AT_ONCE, last or last_round_id()

    def batch_after(after: int) -> list[int]:
        ids = [pk for pk in rounds_of(imported, live=live, after=after)[:most] if pk <= last]
        return next(batches_of_ids(ids, most), [])

    batch = batch_after(after)
    yield batch
    while batch and (batch := batch_after(batch[-1])):
        yield batch


def last_round_id() -> int:
    return Round.objects.order_by("pk").values_list("pk", flat=True).last() or 0


def batches_by_source(ids: Sequence[int], actor: Actor) -> Iterator[tuple[Source, list[int]]]:
    sources = list(actor.sources())
    for batch in batches_of_ids(ids, settings.DECISIONS_AT_ONCE):
        found = list(Round.objects.filter(pk__in=batch).order_by("pk").values_list("pk", "source"))
        for source in sources:
            if own := [round_id for round_id, source_id in found if source_id == source.pk]:
                yield source, own
