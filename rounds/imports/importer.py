"""An import, for the command and the browser alike.

The check's pass reads and judges everything, and writes nothing. Its spool is then held against the records,
which settles every doubt, and only then recorded.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from rounds.actor import Actor, require
from rounds.checking.check import JudgedBatch, check_files
from rounds.checking.drafts import ROUNDS_AT_ONCE, ShowProgress
from rounds.checking.findings import Findings
from rounds.core.staging import Staging
from rounds.imports.queries import check_not_stored_uncleaned
from rounds.imports.recording import record_batches
from rounds.imports.replacing import Batch, Replacer, replace_differing
from rounds.imports.summary import Summary
from rounds.ledger.cores import on_every_core
from rounds.ledger.record import BATCH_SIZE, sort_out
from rounds.models import Import, Source
from rounds.reading.options import ReadingOptions
from rounds.reading.packing import BLOCK, Member
from rounds.reading.stop import Stop
from rules.engine.messages import Message


@dataclass
class ImportRun:
    """What an import did. If `imported` is None, nothing was written, and it says what an import would do."""

    findings: Findings
    summary: Summary
    imported: Import | None = None
    # Why nothing can be recorded, until an option or an answer settles it.
    stop: Stop | None = None
    # Why this is probably not what was meant. Only `force` records it then.
    doubt: Stop | None = None


def import_files(
    *,
    files: Sequence[Member],
    reading: ReadingOptions,
    show_progress: ShowProgress = lambda phase, share: None,
    batch_size: int = BATCH_SIZE,
    **options: Any,
) -> ImportRun:
    """Check the files just as `reading` says, and give `import_checked` the result and the other options."""
    with Staging[JudgedBatch]() as spool:
        findings = check_files(
            files=files,
            reading=reading,
            options=None,
            spool=spool,
            spread=on_every_core,
            show_progress=show_progress,
            batch_size=min(batch_size, ROUNDS_AT_ONCE),
        )
        return import_checked(
            findings=findings,
            spool=spool,
            digest=digest_of(files, reading),
            show_progress=show_progress,
            batch_size=batch_size,
            **options,
        )


def import_checked(
    *,
    source: Source,
    findings: Findings,
    spool: Iterable[JudgedBatch],
    digest: str,
    actor: Actor,
    force: bool = False,
    dry_run: bool = False,
    replace_because: str = "",
    show_progress: ShowProgress = lambda phase, share: None,
    on_start: Callable[[Import], object] = lambda imported: None,
    own_from: int | None = None,
    batch_size: int = BATCH_SIZE,
) -> ImportRun:
    """Record the rounds that a check left in its spool. One `digest` is one import, however often it is run.

    With `replace_because`, a round that differs from the one on record replaces it, for that reason.
    `on_start` is told the import before its first round is recorded. `own_from` is the size that the log had
    when a first attempt began: what that attempt recorded then counts as recorded, and not as known.
    """
    require(actor.is_operator)
    outcome = ImportRun(findings, Summary.of(findings))

    def replacer(batch: Batch, summary: Summary) -> Batch:
        if not replace_because:
            return batch
        return replace_differing(batch, source, summary, actor, replace_because, outcome.imported)

    try:
        _forecast(outcome, source, spool, replacer)
    except Stop as stop:
        outcome.stop = stop
    if outcome.stop or dry_run or (outcome.doubt and not force):
        return outcome
    outcome.imported, _created = Import.objects.get_or_create(
        source=source,
        digest=digest,
        withdrawn_at=None,
        defaults={"name": findings.name[:255], "by": actor.by},
    )
    on_start(outcome.imported)
    expected, outcome.summary = outcome.summary.rounds, Summary.of(findings)
    show_progress("recording", 0)
    transactions = record_batches(
        outcome.imported,
        spool,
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


def digest_of(files: Sequence[Member], reading: ReadingOptions) -> str:
    """The same for the same files with the same options."""
    digest, schedule = hashlib.sha256(reading.fingerprint.encode()), reading.conventions.schedule
    if schedule and schedule.sections:
        digest.update(json.dumps(schedule.sections, sort_keys=True, default=str).encode())
    for member in files:
        member.file.seek(0)
        while block := member.file.read(BLOCK):
            digest.update(block)
    return digest.hexdigest()


def _forecast(outcome: ImportRun, source: Source, spool: Iterable[JudgedBatch], replacer: Replacer) -> None:
    """Count what recording would do, and raise whatever forbids it."""
    findings, summary = outcome.findings, outcome.summary

    def count(batch: JudgedBatch) -> Summary:
        check_not_stored_uncleaned(source, batch.cleaned)
        rounds, places = replacer((batch.rounds.unpacked(), batch.places), counts := Summary())
        counts.count(sort_out(source, rounds), places)
        return counts

    if stop := findings.stop or findings.unsettled:
        raise stop
    with closing(on_every_core(count, spool)) as batches:
        for counts in batches:
            summary.add(counts)
    if findings.recognised and findings.recognised.was_misread and summary.conflicts:
        raise findings.recognised.misread()
    if findings.schedule and findings.schedule.unconfirmed:
        cause = Message(
            "The rules hold a question that nobody has answered, in a section with confirmed = false. Set "
            "that to true if it is the game's rule, or delete the section if it is a fault."
        )
        raise Stop(cause, "rules", "unknown_rules")
    outcome.doubt = summary.doubt(findings.confirmations)


def _keep_summary(imported: Import, summary: Summary) -> None:
    if imported.summary and not (summary.recorded or summary.replaced or summary.proposed):
        # The import's page keeps the result of the run that did the work.
        imported.summary["repeats"] = imported.summary.get("repeats", 0) + 1
    else:
        imported.summary = summary.to_json()
    imported.save(update_fields=["summary"])
