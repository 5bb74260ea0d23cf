"""Keeps slow sums in the process from one request to the next, each with how much of the log it has seen.

Every change to a round is an entry in its source's log, so the entries since then tell what has to be redone.
"""

import secrets
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Sized
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Generic, NamedTuple, TypeVar

from django.conf import settings
from django.db.models import QuerySet

from rounds.ledger.sql import snapshot
from rounds.models import LogEntry, Round
from rounds.reports.selection import Selection

T = TypeVar("T", bound=Sized)

# The most values that a memory keeps, and the most rows in all of them. 100,000 rows take some tens of
# megabytes. The latest value is kept whatever its size.
MOST_KEPT, MOST_ROWS = 50, 400_000
# With more new entries than this, it is as quick to start again.
MOST_CHANGES = 5000


class LogMark(NamedTuple):
    """A source's newest log entry. Its hashes tell this log from one that a restored backup has regrown."""

    log_index: int
    hashes: bytes


@dataclass
class Slot(Generic[T]):
    """What was remembered, if anything. Bring `value` up to date, or set it to None to forget it."""

    value: T | None = None
    # The last entry that the value has seen, where there are newer ones.
    behind_since: int | None = None

    def changed_rounds(self, selection: Selection) -> QuerySet[Round]:
        """The rounds that the newer entries are about."""
        entries = LogEntry.objects.filter(source=selection.source, log_index__gt=self.behind_since)
        return Round.objects.filter(pk__in=entries.values("round_id"))


class Memory(Generic[T]):
    def __init__(self) -> None:
        self.kept: OrderedDict[Hashable, tuple[LogMark, T]] = OrderedDict()
        self._lock, self._era = Lock(), b""

    @contextmanager
    def recall(self, selection: Selection, *what: Hashable) -> Iterator[Slot[T]]:
        """Inside, the database stands still. One request enters at a time, so several share one slow sum."""
        source = selection.source
        key = (source.pk, source.timezone, selection.since, selection.until, selection.table, *what)
        entries = LogEntry.objects.filter(source=source)
        with self._lock, snapshot():
            # Before the first query, so that sums from before a rebuild are never taken for later ones.
            if (era := _current_era()) != self._era:
                self.kept.clear()
                self._era = era
            newest = entries.order_by("log_index").values_list("log_index", "hashes").last()
            mark = LogMark(newest[0], bytes(newest[1])) if newest else None
            slot = Slot[T]()
            if mark and key in self.kept:
                seen, value = self.kept.pop(key)
                if seen == mark:
                    slot.value = value
                elif (
                    mark.log_index - seen.log_index <= MOST_CHANGES
                    and entries.filter(**seen._asdict()).exists()
                ):
                    slot.value, slot.behind_since = value, seen.log_index
            yield slot
            if mark and slot.value is not None:
                self.kept[key] = mark, slot.value
                self._make_room()

    def _make_room(self) -> None:
        rows = sum(len(value) for _mark, value in self.kept.values())
        while len(self.kept) > (1 if rows > MOST_ROWS else MOST_KEPT):
            _key, (_mark, oldest) = self.kept.popitem(last=False)
            rows -= len(oldest)


def forget_everywhere() -> None:
    """Make every process of this data folder start again, after a change that the log does not show."""
    _era_file().write_text(secrets.token_hex())


def _current_era() -> bytes:
    with suppress(FileNotFoundError):
        return _era_file().read_bytes()
    return b""


def _era_file() -> Path:
    return Path(settings.DATA_DIR, "reports.era")
