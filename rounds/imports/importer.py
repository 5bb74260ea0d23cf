"""An import, for the command and the browser alike.

The check's pass reads and judges everything, and writes nothing. Its spool is then held against the records,
which settles every doubt, and only then recorded.
"""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from django.db import connection

from rounds.actor import Actor, require
from rounds.cases.replacing import preview_replacements, replace_rounds
from rounds.checking.check import JudgedBatch
from rounds.checking.drafts import ROUNDS_AT_ONCE, ShowProgress
from rounds.checking.faults import Place
from rounds.checking.findings import Findings
from rounds.core.draft import Flaw, Refused
from rounds.core.record import RoundRecord
from rounds.core.staging import in_batches
from rounds.imports.queries import check_not_stored_uncleaned
from rounds.imports.summary import Summary
from rounds.ledger.cores import InTurn, on_every_core, process_count, spread
from rounds.ledger.record import BATCH_SIZE, Known, Prepared, Recorded, record_rounds, sort_out
from rounds.ledger.turns import PAUSE_SECONDS
from rounds.models import Checkpoint, Import, Source
from rounds.reading.options import ReadingOptions
from rounds.reading.packing import BLOCK, Member
from rounds.reading.stop import Stop
from rules.engine.messages import Message
from rules.engine.named import NamedRules

# So that others who wait for SQLite get in, the import pauses after every few batches.
BATCHES_BETWEEN_PAUSES = 3
# Only one process can write at a time, and one more keeps it supplied.
MOST_RECORDERS = 2
# A transaction ends early once its rounds take this much when packed, as those with many bettors do.
MOST_BYTES = 4 << 20

# Judged rounds, and where each of them starts.
Batch = tuple[list[RoundRecord | Refused], list[Place]]


@dataclass
class Importer:
    """Making one writes nothing, and finds out what importing the `spool` would do. `record` then does it."""

    source: Source
    findings: Findings
    spool: Iterable[JudgedBatch]
    actor: Actor
    # With a reason, a round that differs from the one on record replaces it.
    replace_because: str = ""
    # The default rules under their stored name. Those that were worked out had none when they were used.
    named_rules: NamedRules | None = None

    summary: Summary = field(init=False)
    # Why nothing can be recorded, until an option or an answer settles it.
    stop: Stop | None = None
    # Why this is probably not what was meant. It is recorded only by force.
    doubt: Stop | None = None
    imported: Import | None = None

    def __post_init__(self) -> None:
        require(self.actor.is_operator)
        self.summary = Summary.of(self.findings)
        try:
            self._forecast()
        except Stop as stop:
            self.stop = stop

    def record(
        self,
        digest: str,
        show_progress: ShowProgress = lambda phase, share: None,
        *,
        force: bool = False,
        on_start: Callable[[Import], object] = lambda imported: None,
        own_from: int | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        """Sets `imported`, unless a stop or a doubt forbids it. The same `digest` is the same import.

        `on_start` is told the import before its first round is recorded. `own_from` is the size that the log
        had when a first attempt began: what that attempt recorded then counts as recorded, and not as known.
        """
        if self.stop or (self.doubt and not force):
            return
        about = {"name": self.findings.name[:255], "by": self.actor.by}
        imported = self.imported = Import.objects.get_or_create(
            source=self.source, digest=digest, withdrawn_at=None, defaults=about
        )[0]
        on_start(imported)
        size, turns = Checkpoint.objects.get(source=self.source).size, InTurn()
        earlier_attempts = range(size if own_from is None else own_from, size)
        expected, summary = self.summary.rounds, Summary.of(self.findings)

        def transaction(numbered: tuple[int, list[JudgedBatch]]) -> Summary:
            return self._record_batches(*numbered, turns, imported.pk, earlier_attempts)

        most = max(batch_size // ROUNDS_AT_ONCE, 1)
        groups = in_batches(self.spool, most, lambda batch: len(batch.rounds.data), MOST_BYTES)
        processes = min(process_count(), MOST_RECORDERS) if expected > 2 * batch_size else 1
        show_progress("recording", 0)
        with spread(transaction, processes, ahead=processes + 1) as record_each:
            for counts in record_each(enumerate(groups)):
                summary.add(counts)
                if summary.rounds < expected:
                    show_progress("recording", summary.rounds / expected)
        self.summary = summary
        if imported.summary and not (summary.recorded or summary.replaced or summary.proposed):
            # The import's page keeps the result of the run that did the work.
            imported.summary["repeats"] = imported.summary.get("repeats", 0) + 1
        else:
            imported.summary = summary.to_json()
        imported.save(update_fields=["summary"])

    def _forecast(self) -> None:
        """Count what recording would do, and raise whatever forbids it."""
        findings = self.findings

        def count(batch: JudgedBatch) -> Summary:
            check_not_stored_uncleaned(self.source, batch.cleaned)
            rounds, places = self._replace(*self._unpacked([batch]), counts := Summary())
            counts.count(sort_out(self.source, rounds), places)
            return counts

        if stop := findings.stop or findings.unsettled:
            raise stop
        with closing(on_every_core(count, self.spool)) as batches:
            for counts in batches:
                self.summary.add(counts)
        if findings.recognised and findings.recognised.was_misread and self.summary.conflicts:
            raise findings.recognised.misread()
        if findings.schedule and findings.schedule.unconfirmed:
            cause = Message(
                "The rules hold a question that nobody has answered, in a section with confirmed = false. "
                "Set that to true if it is the game's rule, or delete the section if it is a fault."
            )
            raise Stop(cause, "rules", "unknown_rules")
        self.doubt = self.summary.doubt(findings.confirmations)

    def _record_batches(
        self, number: int, batches: list[JudgedBatch], turns: InTurn, import_id: int, earlier_attempts: range
    ) -> Summary:
        """One transaction. It is prepared while another process writes the one before it."""
        source, counts = self.source, Summary()
        with turns.step(number) as wait_for_turn:
            rounds, places = self._unpacked(batches)
            prepared = Prepared(source, [one for one in rounds if isinstance(one, RoundRecord)])
            wait_for_turn()
            if connection.vendor == "sqlite" and number and number % BATCHES_BETWEEN_PAUSES == 0:
                time.sleep(PAUSE_SECONDS)
            rounds, places = self._replace(rounds, places, counts)
            results = record_rounds(
                source=source, drafts=rounds, actor=self.actor, import_id=import_id, prepared=prepared
            )
        # By id, so that a round which the files have twice counts once.
        known = {one.record.id: (at, one.record) for at, one in enumerate(results) if isinstance(one, Known)}
        for position, held in known.values():
            if held.import_id == import_id and held.log_index in earlier_attempts:
                results[position] = Recorded(held)
        counts.count(results, places)
        return counts

    def _unpacked(self, batches: Sequence[JudgedBatch]) -> Batch:
        rounds = [one for batch in batches for one in batch.rounds.unpacked()]
        if self.named_rules and self.findings.schedule:
            for record in rounds:
                if isinstance(record, RoundRecord) and record.rules == self.findings.schedule.default:
                    record.rules = self.named_rules
        return rounds, [place for batch in batches for place in batch.places]

    def _replace(self, rounds: list[RoundRecord | Refused], places: list[Place], counts: Summary) -> Batch:
        """Replaces the rounds that differ, or in a forecast only counts them. Gives the rest."""
        if not self.replace_because:
            return rounds, places
        source, actor = self.source, self.actor
        # A ref that the file has twice could be replaced back and forth, so it stays a conflict.
        copies = Counter(record.ref for record in rounds)
        successors = [
            record
            for record, result in zip(rounds, sort_out(source, rounds), strict=True)
            if isinstance(record, RoundRecord) and isinstance(result, Refused) and copies[record.ref] == 1
        ]
        if not successors:
            return rounds, places
        if self.imported is None:
            result = preview_replacements(source, successors, actor)
        else:
            reason, import_id = self.replace_because, self.imported.pk
            result = replace_rounds(
                source=source, successors=successors, reason=reason, actor=actor, import_id=import_id
            )
        refusals = {skipped.ref: Flaw("conflict", skipped.why, "ref") for skipped in result.skipped}
        taken = dict.fromkeys(record.ref for record in successors if record.ref not in refusals)
        counts.add(
            Summary(
                replaced=result.done, proposed=result.proposed, known=result.already, replaced_refs=[*taken]
            )
        )
        left: Batch = [], []
        for one, place in zip(rounds, places, strict=True):
            if flaw := refusals.get(one.ref):
                one = Refused([flaw], one.raw, one.ref, one.table, one.played_at)
            if one.ref not in taken:
                left[0].append(one)
                left[1].append(place)
        return left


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
