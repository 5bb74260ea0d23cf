"""An import's first pass. It reads and judges the rounds in batches, on every core if there are many."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from rounds.core.judge import judge_all
from rounds.core.record import RoundRecord
from rounds.core.staging import PackedRounds
from rounds.imports.queries import check_not_stored_uncleaned
from rounds.imports.replacing import Replacer
from rounds.imports.summary import Payouts, Summary
from rounds.ledger.cores import process_count, spread
from rounds.ledger.record import Known, Recorded, Result, sort_out
from rounds.models import Source
from rounds.reading.assembler import FileRound, placed
from rounds.reading.files import FileReader
from rounds.reading.spool import Spooled
from rounds.reading.stop import Origin, Stop
from rounds.reading.warnings import ReadingWarnings
from rules.engine.messages import quote

# Long records make a batch smaller, so that memory stays flat.
BYTES_AT_ONCE = 8 << 20
BATCHES_WORTH_FORKING = 4
NAMES_SHOWN = 5


class PackedBatch(NamedTuple):
    """A batch as it passes between processes, and waits on disk for the second pass."""

    rounds: PackedRounds
    places: list[tuple[Origin, int]]


@dataclass
class Forecast:
    """What recording some rounds would do, and what reading them has shown."""

    summary: Summary = field(default_factory=Summary)
    payouts: Payouts = field(default_factory=Payouts)
    warnings: ReadingWarnings = field(default_factory=ReadingWarnings)
    used_base: bool = False

    def extend(self, later: "Forecast") -> None:
        self.summary.add(later.summary)
        self.payouts.extend(later.payouts)
        self.warnings.extend(later.warnings)
        self.used_base |= later.used_base
        self._add_names(later.summary.names)

    def note(self, file_round: FileRound, record: RoundRecord) -> None:
        self.payouts.add(record)
        for kind in sorted(file_round.notes):
            if kind != "unfinished" or record.findings:
                self.warnings.add(kind, quote(record.ref))

    def note_names(self, record: RoundRecord) -> None:
        for hand in record.hands:
            if not (hand.player + hand.display_name + record.table).isascii():
                texts = hand.player, hand.display_name, record.table
                self._add_names([text for text in texts if not text.isascii()])

    def _add_names(self, names: list[str]) -> None:
        self.summary.names = [*dict.fromkeys(self.summary.names + names)][:NAMES_SHOWN]


class JudgedBatch(NamedTuple):
    packed: PackedBatch
    forecast: Forecast
    # How much of the files lies before the next batch.
    share: float


class _Unread(NamedTuple):
    rounds: list[Spooled]
    share: float


def judged_batches(
    reader: FileReader, source: Source, size: int, replacer: Replacer
) -> Generator[JudgedBatch, None, None]:
    """The batches come in the files' order. Closing the generator ends its processes."""
    conventions, unread = reader.conventions, _unread_batches(reader, size)
    first = list(islice(unread, BATCHES_WORTH_FORKING))
    processes = process_count() if len(first) == BATCHES_WORTH_FORKING else 1

    def judge(batch: _Unread) -> JudgedBatch:
        file_rounds = list(map(reader.file_round, batch.rounds))
        judged = judge_all([file_round.read(conventions) for file_round in file_rounds])
        places = [(file_round.origin, file_round.line) for file_round in file_rounds]
        check_not_stored_uncleaned(
            source, {name for file_round in file_rounds for name in file_round.cleaned}
        )
        for_later, forecast = PackedBatch(PackedRounds(judged), places), Forecast()
        left, places = replacer((judged, places), forecast.summary)
        count_results(forecast.summary, sort_out(source, left), places)
        for file_round, record in zip(file_rounds, judged, strict=True):
            forecast.used_base |= file_round.used_base
            if isinstance(record, RoundRecord):
                forecast.note(file_round, record)
                if reader.encodings and len(forecast.summary.names) < NAMES_SHOWN:
                    forecast.note_names(record)
        return JudgedBatch(for_later, forecast, batch.share)

    def judge_unless_stopped(batch: _Unread) -> JudgedBatch | _Unread:
        try:
            return judge(batch)
        except Stop:
            return batch

    with spread(judge_unless_stopped, processes, ahead=2 * processes) as judge_each:
        for batch in judge_each(chain(first, unread)):
            # A batch that stops the import is read again here, which raises its `Stop` in this process.
            yield judge(batch) if isinstance(batch, _Unread) else batch


def count_results(summary: Summary, results: Sequence[Result], places: Sequence[tuple[Origin, int]]) -> None:
    for result, place in zip(results, places, strict=True):
        if isinstance(result, Recorded):
            summary.count_new(result.record)
        elif isinstance(result, Known):
            summary.known += 1
        else:
            summary.count_refused(result if result.place else placed(result, *place))


def _unread_batches(reader: FileReader, size: int) -> Iterator[_Unread]:
    rounds: list[Spooled] = []
    length, last_share = 0, 0.0
    for spooled, share in reader.spooled():
        # Copies of one ref have one share. They stay together, so that a preview sees the later as known.
        if len(rounds) >= size * (2 if share == last_share else 1) or length >= BYTES_AT_ONCE:
            yield _Unread(rounds, share)
            rounds, length = [], 0
        rounds.append(spooled)
        last_share = share
        for _number, content in spooled[2]:
            length += len(content)
    yield _Unread(rounds, 1)
