"""An import: a first pass that writes nothing and settles every doubt, then a second that records.

Both go in short steps. The command runs them in a loop, and the browser a few to a request.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import IO

from django.db import connection

from rounds.actor import Actor, require
from rounds.core.draft import Draft, Refused
from rounds.core.judge import judge_all
from rounds.core.record import RoundRecord
from rounds.imports.reading.file import FileRound, FileState, RoundsFile
from rounds.imports.reading.options import Reading
from rounds.imports.reading.scratch import Scratch
from rounds.imports.reading.spool import START, Position
from rounds.imports.reading.staging import Staged, Staging
from rounds.imports.reading.stop import Stop
from rounds.imports.reading.summary import Summary
from rounds.ledger.record import (
    BATCH_SIZE,
    Known,
    Recorded,
    Result,
    record_rounds,
    sort_out,
)
from rounds.models import Import, Source
from rules.engine.messages import Message, printable, quote

CHECKED_AT_ONCE = 1000
# Long lines make a batch smaller, so that memory stays flat.
BYTES_AT_ONCE = 8 << 20
# SQLite has no queue: a waiting writer looks every 100 ms, and gets in only if it finds the lock free.
PAUSE_SECONDS = 0.11
FIRST_ROUNDS = 3
NAMES_SHOWN = 5


class Phase(StrEnum):
    READING = "reading"
    CHECKING = "checking"
    CHECKED = "checked"
    RECORDING = "recording"
    DONE = "done"


@dataclass
class Progress:
    """All that is known of an import between two steps. It can be pickled."""

    file: FileState
    stage: Phase = Phase.READING
    # How much of this stage is done, from 0 to 1.
    share: float = 0
    # What the first pass expects, and what the second did.
    preview: Summary = field(default_factory=Summary)
    result: Summary = field(default_factory=Summary)
    first_rounds: list[RoundRecord] = field(default_factory=list)
    reports_payouts: bool = False
    import_id: int | None = None
    checked_to: Position = START
    recorded_to: int = 0

    @property
    def doubt(self) -> Stop | None:
        return self.preview.doubt(reports_payouts=self.reports_payouts)


class Importer:
    def __init__(
        self, *, source: Source, file: IO[bytes], reading: Reading, scratch: Scratch, progress: Progress
    ) -> None:
        self.progress = progress
        self.rounds = RoundsFile(file, progress.file, reading, scratch)
        self._source = source
        self._file = file
        self._reading = reading
        self._staging = Staging(scratch.db)
        self._next_turn = 0.0

    def check_some(self) -> None:
        """One step of the first pass. Raises `Stop`."""
        progress = self.progress
        if progress.stage is Phase.READING:
            self.rounds.copy_some()
            progress.share = progress.file.share
            if progress.file.copied:
                progress.stage, progress.share = Phase.CHECKING, 0
            return
        positions, rounds, size = self._next_rounds()
        if not rounds:
            self._finish_checking()
            return
        judged = judge_all([each.read(self.rounds.conventions) for each in rounds])
        records = [None if isinstance(each, Refused) else each for each in judged]
        self._staging.add(list(map(Staged, [progress.checked_to, *positions], records)), size)
        progress.reports_payouts = progress.reports_payouts or any(each.reports_payout for each in rounds)
        results = sort_out(self._source, judged)
        for each, result in zip(rounds, results, strict=True):
            if not isinstance(result, Refused):
                self._take_note(each, result.record)
        progress.checked_to, progress.share = positions[-1], positions[-1][0] / self.rounds.spool.size
        _count(progress.preview, results, rounds.__getitem__)

    def confirm(self, *, actor: Actor, name: str, force: bool) -> Import:
        """The same file with the same options is the same import, however often it is run."""
        require(actor.is_operator)
        progress = self.progress
        if progress.stage is not Phase.CHECKED:
            raise Stop(Message("The file has not been checked to its end yet."))
        if (doubt := progress.doubt) and not force:
            raise doubt
        self._file.seek(0)
        digest = hashlib.sha256(self._reading.fingerprint.encode())
        while block := self._file.read(BYTES_AT_ONCE):
            digest.update(block)
        imported, _created = Import.objects.get_or_create(
            source=self._source,
            digest=digest.hexdigest(),
            defaults={"name": printable(name)[:255], "by": actor.by},
        )
        progress.import_id, progress.stage, progress.share = imported.pk, Phase.RECORDING, 0
        progress.result = progress.preview.uncounted()
        return imported

    def record_some(self, *, actor: Actor) -> None:
        """One transaction of the second pass."""
        progress = self.progress
        batch, last = self._next_batch()
        drafts = [self._read_again(after) for after, _record in batch]
        if connection.vendor == "sqlite":
            time.sleep(max(self._next_turn - time.monotonic(), 0))
        results = record_rounds(source=self._source, drafts=drafts, actor=actor, import_id=progress.import_id)
        self._next_turn = time.monotonic() + PAUSE_SECONDS
        _count(progress.result, results, lambda number: self.rounds.round_after(batch[number].after))
        progress.recorded_to, progress.share = last, progress.result.rounds / progress.preview.rounds
        if progress.result.rounds == progress.preview.rounds:
            Import.objects.filter(pk=progress.import_id or 0).update(summary=progress.result.to_json())
            progress.stage = Phase.DONE

    def _next_rounds(self) -> tuple[list[Position], list[FileRound], int]:
        positions: list[Position] = []
        rounds: list[FileRound] = []
        total = 0
        for position, each, size in self.rounds.rounds(self.progress.checked_to):
            # Copies of one ref stay together, so that the later ones are seen as known.
            most = CHECKED_AT_ONCE * (2 if positions and position[0] == positions[-1][0] else 1)
            if len(rounds) >= most or total >= BYTES_AT_ONCE:
                break
            positions.append(position)
            rounds.append(each)
            total += size
        return positions, rounds, total

    def _take_note(self, read: FileRound, record: RoundRecord) -> None:
        progress, names = self.progress, self.progress.preview.names
        if len(progress.first_rounds) < FIRST_ROUNDS:
            progress.first_rounds.append(record)
        if len(names) < NAMES_SHOWN and progress.file.encoding not in ("", "utf-8"):
            texts = (text for hand in record.hands for text in (hand.player, hand.display_name, record.table))
            names[:] = [*dict.fromkeys([*names, *(text for text in texts if not text.isascii())])][
                :NAMES_SHOWN
            ]
        if read.repeated:
            progress.file.notes.add("repeated", quote(record.ref))
        if read.shows_corrections:
            progress.file.notes.add("corrected", quote(record.ref))
        if read.unfinished and record.findings:
            progress.file.notes.add("unfinished", quote(record.ref))

    def _finish_checking(self) -> None:
        file, preview = self.progress.file, self.progress.preview
        ignored = (printable(name) for layout in file.layouts for name in layout.ignored)
        preview.ignored_columns = list(dict.fromkeys(ignored))
        preview.is_table = bool(file.layouts)
        preview.encoding, preview.warnings = file.encoding, file.notes.messages
        self.progress.stage, self.progress.share = Phase.CHECKED, 1

    def _next_batch(self) -> tuple[list[Staged], int]:
        batch: list[Staged] = []
        last, total = self.progress.recorded_to, 0
        for last, staged, size in self._staging.after(self.progress.recorded_to):  # noqa: B007
            batch += staged
            total += size
            if len(batch) > BATCH_SIZE - CHECKED_AT_ONCE or total >= BYTES_AT_ONCE:
                break
        return batch, last

    def _read_again(self, after: Position) -> Draft | Refused:
        each = self.rounds.round_after(after)
        result = each.read(self.rounds.conventions)
        result.raw = each.text
        return result

    def _draft(self, after: Position) -> Draft:
        draft = self._read_again(after)
        if isinstance(draft, Refused):
            raise Stop(draft.detail)
        return draft


def _count(summary: Summary, results: Sequence[Result], round_at: Callable[[int], FileRound]) -> None:
    for number, result in enumerate(results):
        if isinstance(result, Recorded):
            summary.count_new(result.record)
        elif isinstance(result, Known):
            summary.known += 1
        else:
            summary.count_refused(result if result.place else round_at(number).placed(result))
