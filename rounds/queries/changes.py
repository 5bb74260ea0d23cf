"""The log as a feed. Its indexes follow commit order, so a reader who goes by them misses nothing."""

from datetime import datetime
from typing import NamedTuple

from rounds.models import LogEntry, Round, Source
from rounds.models.guards import fact_models
from rules import RulesError
from rules.engine.messages import Message


class Change(NamedTuple):
    log_index: int
    hash: str
    kind: str
    round_id: int | None
    ref: str | None
    # Of the fact itself. None only where its row was removed, which the audit reports.
    fact_id: int | None
    at: datetime | None


def changes_after(source: Source, *, after: int | None, seen: str, limit: int) -> list[Change]:
    """`seen` is the leaf hash, in hex, that the reader has for entry `after`; or empty."""
    log = LogEntry.objects.filter(source=source)
    if seen and after is None:
        raise RulesError("missing_field", Message("hash needs after, the index it belongs to."), "after")
    if seen and seen.lower() not in [entry.leaf.hex() for entry in log.filter(log_index=after or 0)]:
        message = Message(
            "Entry %(index)s is not the one you saw: the log was restored or rewritten since. "
            "Read it again from the start.",
            index=after,
        )
        raise RulesError("log_diverged", message)

    entries = list((log if after is None else log.filter(log_index__gt=after)).order_by("log_index")[:limit])
    kinds = {entry.kind for entry in entries}
    facts = {
        index: (pk, at)
        for model in fact_models()
        if model.entry_kind in kinds
        for index, pk, at in model._default_manager.filter(
            source=source, log_index__range=(entries[0].log_index, entries[-1].log_index)
        ).values_list("log_index", "pk", "at")
    }
    rounds = Round.objects.filter(pk__in={entry.round_id for entry in entries})
    refs: dict[int | None, str] = dict(rounds.values_list("pk", "ref"))
    return [
        Change(
            entry.log_index,
            entry.leaf.hex(),
            entry.kind,
            entry.round_id,
            refs.get(entry.round_id),
            *facts.get(entry.log_index, (None, None)),
        )
        for entry in entries
    ]
