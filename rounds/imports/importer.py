"""An import, for the command and the browser alike.

A first pass reads and judges everything, settles every doubt and writes nothing. A second pass records.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from django.db import connection

from rounds.actor import Actor, require
from rounds.core.draft import Refused
from rounds.core.judge import judge_all
from rounds.core.record import RoundRecord
from rounds.core.staging import Staging
from rounds.imports.queries import check_not_stored_uncleaned
from rounds.imports.reading.files import FileReader
from rounds.imports.reading.json_rounds import placed
from rounds.imports.reading.options import Reading
from rounds.imports.reading.packing import BLOCK, Member
from rounds.imports.reading.records import FileRound
from rounds.imports.reading.stop import Origin, Stop
from rounds.imports.replacing import Batch, replace_differing
from rounds.imports.summary import Payouts, Summary
from rounds.ledger.record import BATCH_SIZE, Known, Recorded, Result, record_rounds, sort_out
from rounds.models import Checkpoint, Import, Source
from rules.engine.messages import printable, quote

CHECKED_AT_ONCE = 1000
# Long records make a batch smaller, so that memory stays flat.
CHARACTERS_AT_ONCE = 16 << 20
# SQLite has no queue: a waiting writer looks every 100 ms, and gets in only if it finds the lock free.
PAUSE_SECONDS = 0.11
FIRST_ROUNDS = 3
NAMES_SHOWN = 5

# Takes the phase (reading, checking or recording) and how much of it is done, from 0 to 1.
ShowProgress = Callable[[str, float], object]
# Takes a batch and the summary to count in, and gives what is left once its differing rounds are replaced.
Replacer = Callable[[Batch, Summary], Batch]


@dataclass
class ImportRun:
    """What an import did. If `imported` is None, nothing was written, and it says what an import would do."""

    summary: Summary = field(default_factory=Summary)
    imported: Import | None = None
    # Why the files could not be read to their end.
    stop: Stop | None = None
    # Why this is probably not what was meant. Only `force` records it then.
    doubt: Stop | None = None
    # The rest is for the preview in the browser.
    first_rounds: list[RoundRecord] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    sample: str = ""
    has_sheets: bool = False


def import_files(
    *,
    source: Source,
    files: Sequence[Member],
    reading: Reading,
    actor: Actor,
    force: bool = False,
    dry_run: bool = False,
    replace_because: str = "",
    show_progress: ShowProgress = lambda phase, share: None,
    on_start: Callable[[Import], object] = lambda imported: None,
    own_from: int | None = None,
    batch_size: int = BATCH_SIZE,
) -> ImportRun:
    """The same files with the same options are the same import, however often it is run.

    With `replace_because`, a round that differs from the one on record replaces it, for that reason.
    `on_start` is told the import before its first round is recorded. `own_from` is the size that the log had
    when a first attempt began: what that attempt recorded then counts as recorded, and not as known.
    """
    require(actor.is_operator)
    outcome = ImportRun()

    def replacer(batch: Batch, summary: Summary) -> Batch:
        if not replace_because:
            return batch
        return replace_differing(batch, source, summary, actor, replace_because, outcome.imported)

    with Staging[Batch](at_once=1) as staging:
        with closing(FileReader(reading)) as reader:
            try:
                reader.copy(files, lambda share: show_progress("reading", share))
                _check(
                    source,
                    reader,
                    outcome,
                    staging,
                    min(batch_size, CHECKED_AT_ONCE),
                    replacer,
                    show_progress,
                )
            except Stop as stop:
                outcome.stop = stop
            _describe(reader, outcome)
        if outcome.stop or dry_run or (outcome.doubt and not force):
            return outcome
        name = printable(", ".join(file.name for file in files))[:255]
        outcome.imported, _created = Import.objects.get_or_create(
            source=source, digest=_digest(files, reading), defaults={"name": name, "by": actor.by}
        )
        on_start(outcome.imported)
        _record(
            outcome, outcome.imported, _joined(staging, batch_size), actor, own_from, replacer, show_progress
        )
    return outcome


def _check(
    source: Source,
    reader: FileReader,
    outcome: ImportRun,
    staging: Staging[Batch],
    size: int,
    replacer: Replacer,
    show_progress: ShowProgress,
) -> None:
    """The first pass. It leaves the judged rounds in `staging`, so that none is read and judged twice."""
    summary, payouts, used_base = outcome.summary, Payouts(), False
    for file_rounds, judged, share in _judged(reader, size):
        check_not_stored_uncleaned(source, {cleaned for read in file_rounds for cleaned in read.cleaned})
        places = [(read.origin, read.line) for read in file_rounds]
        staging.append((judged, places))
        left, places = replacer((judged, places), summary)
        _count(summary, sort_out(source, left), places)
        for read, record in zip(file_rounds, judged, strict=True):
            used_base |= read.used_base
            if isinstance(record, RoundRecord):
                payouts.add(record)
                _take_note(read, record, reader, outcome)
        show_progress("checking", share)
    if reader.conventions.profile.base is not None and not used_base:
        reader.warnings.add("base", "base")
    outcome.doubt = summary.doubt(payouts)


def _judged(
    reader: FileReader, size: int
) -> Iterator[tuple[list[FileRound], list[RoundRecord | Refused], float]]:
    file_rounds: list[FileRound] = []
    drafts: list[Any] = []
    characters = 0
    for file_round, share in reader.rounds():
        draft = file_round.read(reader.conventions)
        # Copies of one ref stay in one batch, so that the preview sees the later ones as known.
        most = size * (2 if drafts and draft.ref == drafts[-1].ref else 1)
        if len(drafts) >= most or characters >= CHARACTERS_AT_ONCE:
            yield file_rounds, judge_all(drafts), share
            file_rounds, drafts, characters = [], [], 0
        file_rounds.append(file_round)
        drafts.append(draft)
        characters += len(str(draft.raw))
    yield file_rounds, judge_all(drafts), 1


def _take_note(read: FileRound, record: RoundRecord, reader: FileReader, outcome: ImportRun) -> None:
    names = outcome.summary.names
    if len(outcome.first_rounds) < FIRST_ROUNDS:
        outcome.first_rounds.append(record)
    if len(names) < NAMES_SHOWN and reader.encodings:
        texts = (text for hand in record.hands for text in (hand.player, hand.display_name, record.table))
        if foreign := [text for text in texts if text and not text.isascii()]:
            names[:] = [*dict.fromkeys(names + foreign)][:NAMES_SHOWN]
    for kind, applies in (
        ("repeated", read.repeated),
        ("corrected", read.shows_corrections),
        ("sat out", read.empty_seats),
        ("no base", read.lacks_base),
        ("unfinished", read.unfinished and record.findings),
    ):
        if applies:
            reader.warnings.add(kind, quote(record.ref))


def _describe(reader: FileReader, outcome: ImportRun) -> None:
    summary, layouts = outcome.summary, reader.grouper.layouts
    summary.ignored_columns = list(
        dict.fromkeys(printable(name) for layout in layouts for name in layout.ignored)
    )
    summary.is_table = bool(layouts)
    summary.encoding, summary.warnings = ", ".join(reader.encodings), reader.warnings.messages
    summary.layout, summary.skipped = reader.recognised.name if reader.recognised else "", reader.skipped
    outcome.header = [printable(name[:200]) for name in reader.grouper.likeliest]
    outcome.sample, outcome.has_sheets = printable(reader.sample), reader.has_sheets


def _record(
    outcome: ImportRun,
    imported: Import,
    batches: Iterator[Batch],
    actor: Actor,
    own_from: int | None,
    replacer: Replacer,
    show_progress: ShowProgress,
) -> None:
    expected, summary, next_turn = outcome.summary.rounds, outcome.summary.uncounted(), 0.0
    size = Checkpoint.objects.get(source=imported.source).size
    earlier_attempts = range(size if own_from is None else own_from, size)
    for batch in batches:
        show_progress("recording", summary.rounds / expected)
        rounds, places = replacer(batch, summary)
        if connection.vendor == "sqlite":
            time.sleep(max(next_turn - time.monotonic(), 0))
        results = record_rounds(source=imported.source, drafts=rounds, actor=actor, import_id=imported.pk)
        next_turn = time.monotonic() + PAUSE_SECONDS
        # By id, so that a round which the files have twice counts once.
        known = {result.record.id: at for at, result in enumerate(results) if isinstance(result, Known)}
        for position in known.values():
            record = results[position].record  # type: ignore[union-attr]
            if record.import_id == imported.pk and record.log_index in earlier_attempts:
                results[position] = Recorded(record)
        _count(summary, results, places)
    outcome.summary = summary
    if imported.summary and not (summary.recorded or summary.replaced or summary.proposed):
        # The import's page keeps the result of the run that did the work.
        imported.summary["repeats"] = imported.summary.get("repeats", 0) + 1
    else:
        imported.summary = summary.to_json()
    imported.save(update_fields=["summary"])


def _count(summary: Summary, results: Sequence[Result], places: Sequence[tuple[Origin, int]]) -> None:
    for result, place in zip(results, places, strict=True):
        if isinstance(result, Recorded):
            summary.count_new(result.record)
        elif isinstance(result, Known):
            summary.known += 1
        else:
            summary.count_refused(result if result.place else placed(result, *place))


def _digest(files: Sequence[Member], reading: Reading) -> str:
    digest = hashlib.sha256(reading.fingerprint.encode())
    for member in files:
        member.file.seek(0)
        while block := member.file.read(BLOCK):
            digest.update(block)
    return digest.hexdigest()


def _joined(batches: Iterable[Batch], size: int) -> Iterator[Batch]:
    """The first pass's batches, joined up to the size of a transaction."""
    rounds: list[RoundRecord | Refused] = []
    places: list[tuple[Origin, int]] = []
    characters = 0
    for more, their_places in batches:
        rounds, places = rounds + more, places + their_places
        characters += sum(len(str(record.raw)) for record in more)
        if len(rounds) > size - CHECKED_AT_ONCE or characters >= CHARACTERS_AT_ONCE:
            yield rounds, places
            rounds, places, characters = [], [], 0
    if rounds:
        yield rounds, places
