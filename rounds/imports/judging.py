"""Reads and judges an import's rounds in batches, on every core if there are many."""

import io
import pickle
from collections.abc import Generator, Iterator, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

from rounds.core.conventions import Conventions
from rounds.core.judge import judge_all
from rounds.core.staging import packed
from rounds.imports.reading.files import FileReader
from rounds.imports.reading.stop import Stop
from rounds.imports.replacing import Batch
from rounds.ledger.cores import process_count, spread

# Long records make a batch smaller, so that memory stays flat.
BYTES_AT_ONCE = 8 << 20
BATCHES_WORTH_FORKING = 4


class Remarks(NamedTuple):
    """What reading a `FileRound` found out about it. That class describes the fields."""

    cleaned: Sequence[tuple[str, str, str]]
    used_base: bool
    lacks_base: bool
    repeated: bool
    unfinished: bool
    shows_corrections: bool
    empty_seats: int


class PackedBatch(NamedTuple):
    """A batch as it passes between processes, and waits on disk for the second pass."""

    data: bytes
    rounds: int

    def unpacked(self) -> Batch:
        batch: Batch = pickle.loads(self.data)
        return batch


class _Unread(NamedTuple):
    # Pickles of `FileRound`, which share one memo.
    data: bytes
    rounds: int
    # How much of the files lies before its last round.
    share: float


class JudgedBatch(NamedTuple):
    packed: PackedBatch
    remarks: list[Remarks]
    share: float


_remarks_of = attrgetter(*Remarks._fields)


def judged_batches(reader: FileReader, size: int) -> Generator[JudgedBatch, None, None]:
    """The batches come in the files' order. Closing the generator ends its processes."""
    conventions, unread = reader.conventions, _unread_batches(reader, size)
    first = list(islice(unread, BATCHES_WORTH_FORKING))
    processes = process_count() if len(first) == BATCHES_WORTH_FORKING else 1

    def judge_unless_stopped(batch: _Unread) -> JudgedBatch | _Unread:
        try:
            return _judge(batch, conventions)
        except Stop:
            return batch

    with spread(judge_unless_stopped, processes, ahead=2 * processes) as judge_each:
        for batch in judge_each(chain(first, unread)):
            # A batch that stops the import is read again here, which raises its `Stop` in this process.
            yield _judge(batch, conventions) if isinstance(batch, _Unread) else batch


def _unread_batches(reader: FileReader, size: int) -> Iterator[_Unread]:
    buffer, count, last_share = io.BytesIO(), 0, 0.0
    pickler = pickle.Pickler(buffer)
    for file_round, share in reader.rounds():
        # Copies of one ref have one share. They stay together, so that a preview sees the later as known.
        if count >= size * (2 if share == last_share else 1) or buffer.tell() >= BYTES_AT_ONCE:
            yield _Unread(buffer.getvalue(), count, share)
            buffer, count = io.BytesIO(), 0
            pickler = pickle.Pickler(buffer)
        pickler.dump(file_round)
        count, last_share = count + 1, share
    yield _Unread(buffer.getvalue(), count, 1)


def _judge(batch: _Unread, conventions: Conventions) -> JudgedBatch:
    unpickler = pickle.Unpickler(io.BytesIO(batch.data))
    file_rounds = [unpickler.load() for _ in range(batch.rounds)]
    judged = judge_all(file_round.read(conventions) for file_round in file_rounds)
    places = [(file_round.origin, file_round.line) for file_round in file_rounds]
    remarks = [Remarks._make(_remarks_of(file_round)) for file_round in file_rounds]
    return JudgedBatch(PackedBatch(packed((judged, places)), batch.rounds), remarks, batch.share)
