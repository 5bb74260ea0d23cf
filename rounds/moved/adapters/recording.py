"""Batches in which a judged round is a pair of its draft and its record."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rounds.actor import Actor
from rounds.core.draft import Draft, Refused
from rounds.core.judge import judge
from rounds.core.record import RoundRecord
from rounds.ledger import record as ledger
from rounds.models import Source


class Judged(NamedTuple):
    draft: Draft
    record: RoundRecord


class JudgedEarlier(NamedTuple):
    record: RoundRecord
    read_again: Callable[[], Draft]

    @property
    def draft(self) -> Draft:
        return self.read_again()


Batch = Sequence[Judged | JudgedEarlier | Refused]


def judge_all(drafts: Sequence[Draft | JudgedEarlier | Refused]) -> Batch:
    return [_judged(draft) if isinstance(draft, Draft) else draft for draft in drafts]


def sort_out(source: Source, batch: Batch) -> list[ledger.Result]:
    return ledger.sort_out(source, [each if isinstance(each, Refused) else each.record for each in batch])


def record_rounds(
    *,
    source: Source,
    drafts: Sequence[Draft | Judged | JudgedEarlier | Refused],
    actor: Actor,
    import_id: int | None = None,
) -> list[ledger.Result]:
    rounds = [each.record if isinstance(each, Judged | JudgedEarlier) else each for each in drafts]
    return ledger.record_rounds(source=source, drafts=rounds, actor=actor, import_id=import_id)


def _judged(draft: Draft) -> Judged | Refused:
    record = judge(draft)
    return record if isinstance(record, Refused) else Judged(draft, record)
