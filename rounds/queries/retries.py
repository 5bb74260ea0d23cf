"""What recording a batch would do. An import's preview asks this without the lock, the writer with it."""

from collections.abc import Sequence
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


class Recorded(NamedTuple):
    record: RoundRecord


class Known(NamedTuple):
    """The same round again. `record` is the one we hold."""

    record: RoundRecord


Result = Recorded | Known | Refused


def judge_all(drafts: Sequence[Draft | Refused]) -> list[Judged | Refused]:
    judged: list[Judged | Refused] = []
    for draft in drafts:
        if isinstance(draft, Refused):
            judged.append(draft)
        else:
            record = judge(draft)
            judged.append(record if isinstance(record, Refused) else Judged(draft, record))
    return judged


def sort_out(source: Source, batch: Sequence[Judged | Refused]) -> list[Result]:
    """Tell new rounds from retries and conflicts, within the batch too."""
    refs = [each.draft.ref for each in batch if isinstance(each, Judged)]
    holders = RoundState.objects.filter(source=source, ref__in=refs, vacated=0).values_list(
        "round_id", flat=True
    )
    held = {record.ref: record for record in load_rounds(list(holders))}
    results: list[Result] = []
    for each in batch:
        if isinstance(each, Refused):
            results.append(each)
        elif (earlier := held.setdefault(each.draft.ref, each.record)) is each.record:
            results.append(Recorded(each.record))
        elif fault := conflict(each.draft, earlier):
            results.append(each.draft.refused(fault))
        else:
            results.append(Known(earlier))
    return results
