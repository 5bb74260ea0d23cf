"""What recording a batch would do. An import's preview asks this without the lock, the writer with it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rounds.drafts.draft import Draft, Refused
from rounds.models import RoundState, Source
from rounds.queries.loading import load_rounds
from rounds.records.judge import judge
from rounds.records.retries import conflict
from rounds.records.round import RoundRecord


class Judged(NamedTuple):
    draft: Draft
    record: RoundRecord


class JudgedEarlier(NamedTuple):
    """From an import's first pass. Its draft is read again only if its ref turns out to be taken."""

    record: RoundRecord
    read_again: Callable[[], Draft]

    @property
    def draft(self) -> Draft:
        return self.read_again()


class Recorded(NamedTuple):
    record: RoundRecord


class Known(NamedTuple):
    """The same round again. `record` is the one we hold."""

    record: RoundRecord


Result = Recorded | Known | Refused


def judge_all(drafts: Sequence[Draft | JudgedEarlier | Refused]) -> list[Judged | JudgedEarlier | Refused]:
    judged: list[Judged | JudgedEarlier | Refused] = []
    for draft in drafts:
        if not isinstance(draft, Draft):
            judged.append(draft)
        else:
            record = judge(draft)
            judged.append(record if isinstance(record, Refused) else Judged(draft, record))
    return judged


def sort_out(source: Source, batch: Sequence[Judged | JudgedEarlier | Refused]) -> list[Result]:
    """Tell new rounds from retries and conflicts, within the batch too."""
    refs = [each.record.ref for each in batch if not isinstance(each, Refused)]
    holders = RoundState.objects.filter(source=source, ref__in=refs, vacated=0).values_list(
        "round_id", flat=True
    )
    held = {record.ref: record for record in load_rounds(list(holders))}
    results: list[Result] = []
    for each in batch:
        if isinstance(each, Refused):
            results.append(each)
        elif (earlier := held.setdefault(each.record.ref, each.record)) is each.record:
            results.append(Recorded(each.record))
        elif fault := conflict(each.draft, earlier):
            results.append(each.draft.refused(fault))
        else:
            results.append(Known(earlier))
    return results
