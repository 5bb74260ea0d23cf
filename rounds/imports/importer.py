"""An import, for the command and the browser alike.

A first pass reads and judges everything, settles every doubt and writes nothing. A second pass records.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from rounds.actor import Actor, require
from rounds.checking.survey import ShowProgress
from rounds.core.record import RoundRecord
from rounds.core.staging import Staging
from rounds.imports.judging import Forecast, JudgedBatch, PackedBatch, judged_batches
from rounds.imports.recording import record_batches
from rounds.imports.replacing import Batch, replace_differing
from rounds.imports.summary import Summary
from rounds.ledger.record import BATCH_SIZE
from rounds.models import Import, Source
from rounds.reading.files import FileReader
from rounds.reading.options import Reading
from rounds.reading.packing import BLOCK, Member
from rounds.reading.stop import Stop
from rules.engine.messages import printable

CHECKED_AT_ONCE = 1000
FIRST_ROUNDS = 3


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

    with Staging[PackedBatch](at_once=1) as staging:
        with closing(FileReader(reading)) as reader:
            try:
                reader.copy(files, lambda share: show_progress("reading", share))
                if reader.lacks_times:
                    raise reader.no_times()
                size = min(batch_size, CHECKED_AT_ONCE)
                with closing(judged_batches(reader, source, size, replacer)) as batches:
                    _check(reader, batches, outcome, staging, show_progress)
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
        expected, outcome.summary = outcome.summary.rounds, outcome.summary.uncounted()
        show_progress("recording", 0)
        transactions = record_batches(
            outcome.imported,
            staging,
            rounds=expected,
            batch_size=batch_size,
            actor=actor,
            own_from=own_from,
            replacer=replacer,
        )
        with closing(transactions):
            for counts in transactions:
                outcome.summary.add(counts)
                if outcome.summary.rounds < expected:
                    show_progress("recording", outcome.summary.rounds / expected)
        _keep_summary(outcome.imported, outcome.summary)
    return outcome


def _check(
    reader: FileReader,
    batches: Iterable[JudgedBatch],
    outcome: ImportRun,
    staging: Staging[PackedBatch],
    show_progress: ShowProgress,
) -> None:
    """The first pass. It leaves the judged rounds in `staging`, so that none is read and judged twice."""
    whole = Forecast(outcome.summary, warnings=reader.warnings)
    for packed, forecast, share in batches:
        staging.append(packed)
        whole.extend(forecast)
        if len(outcome.first_rounds) < FIRST_ROUNDS:
            records = [record for record in packed.rounds.unpacked() if isinstance(record, RoundRecord)]
            outcome.first_rounds = (outcome.first_rounds + records)[:FIRST_ROUNDS]
        show_progress("checking", share)
    if reader.conventions.profile.base is not None and not whole.used_base:
        reader.warnings.add("base", "base")
    if reader.recognised and reader.recognised.was_misread and whole.summary.conflicts:
        raise reader.recognised.misread()
    outcome.doubt = whole.summary.doubt(whole.payouts)


def _describe(reader: FileReader, outcome: ImportRun) -> None:
    summary = outcome.summary
    summary.ignored_columns, summary.is_table = list(map(printable, reader.ignored_columns)), reader.is_table
    summary.encoding, summary.warnings = ", ".join(reader.encodings), reader.warnings.messages
    summary.layout, summary.skipped = reader.recognised.name if reader.recognised else "", reader.skipped
    outcome.header = [printable(name[:200]) for name in reader.header]
    outcome.sample, outcome.has_sheets = printable(reader.sample), reader.has_sheets


def _keep_summary(imported: Import, summary: Summary) -> None:
    if imported.summary and not (summary.recorded or summary.replaced or summary.proposed):
        # The import's page keeps the result of the run that did the work.
        imported.summary["repeats"] = imported.summary.get("repeats", 0) + 1
    else:
        imported.summary = summary.to_json()
    imported.save(update_fields=["summary"])


def _digest(files: Sequence[Member], reading: Reading) -> str:
    digest = hashlib.sha256(reading.fingerprint.encode())
    for member in files:
        member.file.seek(0)
        while block := member.file.read(BLOCK):
            digest.update(block)
    return digest.hexdigest()
