"""The one pass over a log, for a check, a preview and an import alike: read it, judge it, and sum it up."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import UTC
from functools import partial
from typing import Any, NamedTuple

from rounds.checking.diagnosis import FittedSchedule, work_out_rules
from rounds.checking.drafts import ROUNDS_AT_ONCE, Batch, Drafts, ShowProgress
from rounds.checking.fairness.counter import DealCounter
from rounds.checking.faults import Place
from rounds.checking.findings import Counts, Findings, RulesInUse
from rounds.checking.patterns import Background, favours
from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.record import RoundRecord
from rounds.core.schedule import Schedule
from rounds.core.staging import PackedRounds, Spread, Staging, in_this_process
from rounds.reading.assembler import placed
from rounds.reading.files import FileReader, no_times
from rounds.reading.options import ReadingOptions
from rounds.reading.packing import Member
from rounds.reading.stop import Stop
from rules import RuleSet
from rules.engine.messages import printable, quote
from rules.engine.named import NamedRules

# So many faulty rounds show whether one change of the given rules would explain them.
FAULTS_TRIED = 300


class JudgedBatch(NamedTuple):
    """Rounds as they wait in the spool to be recorded."""

    rounds: PackedRounds[RoundRecord]
    places: list[Place]
    cleaned: set[tuple[str, str, str]]


class _Judged(NamedTuple):
    """What one process makes of one batch."""

    counts: Counts
    background: Background
    deal: DealCounter
    faulty: list[Draft]
    kept: JudgedBatch | None
    share: float


def check_files(
    *,
    files: Sequence[Member],
    reading: ReadingOptions,
    options: Mapping[str, Any] | None,
    own_rules: bool = True,
    spool: Staging[JudgedBatch] | None = None,
    spread: Spread = in_this_process,
    show_progress: ShowProgress = lambda phase, share: None,
    batch_size: int = ROUNDS_AT_ONCE,
) -> Findings:
    """Judge every round once. Whatever stops that is in the findings, and is not raised.

    `options` are the profile's, as they were given, and what they leave open is worked out. Without them the
    files are read just as `reading` says, and the deal is not tested: that is an import's pass. The rules are
    worked out if the reading's conventions are lenient. With `own_rules`, a round that names its rules is
    judged under them. The judged rounds are appended to `spool`, unless the findings have a `stop`.
    """
    name, zone = printable(", ".join(file.name for file in files)), reading.conventions.zone
    findings = Findings(name=name, profile=dict(options or {}), zone=zone or UTC)
    with ExitStack() as stack:
        try:
            if options is None:
                reader = stack.enter_context(closing(FileReader(reading, spread)))
                reader.copy(files, partial(show_progress, "reading"))
                drafts = Drafts(reader, reader.conventions, show_progress, batch_size)
                stack.callback(drafts.close)
            else:
                # Imported late, so that the site and an import start without NumPy.
                from rounds.checking.learning import Learner

                learner = Learner(findings, stack, spread, show_progress)
                reader, unread = learner.reader(files, reading)
                if unread:
                    raise unread
                drafts = learner.drafts(reader, batch_size, own_rules=own_rules)
            _Pass(findings, reader, spool, show_progress, is_audit=options is not None).run(drafts)
        except Stop as stop:
            findings.stop, findings.failure = stop, findings.failure or [stop.message]
        _describe(reader, findings)
    return findings


def plain_reading() -> ReadingOptions:
    """With no option, and no database: of the rules that a round may name, only the presets are known."""

    def find_preset(name: str, _fingerprint: str | None) -> NamedRules:
        return NamedRules.of(RuleSet.from_options({"base": name}))

    return ReadingOptions(Conventions(find_preset("classic", None), find_preset).lenient())


@dataclass
class _Pass:
    """Settles the rules, judges every round by them, and fills in the findings."""

    findings: Findings
    reader: FileReader
    spool: Staging[JudgedBatch] | None
    show_progress: ShowProgress
    # Whether to look for what the faults have in common, and at the deal. An import alone does not.
    is_audit: bool

    def run(self, drafts: Drafts) -> None:
        findings, conventions = self.findings, self.reader.conventions
        given = None if conventions.is_lenient else conventions.schedule or Schedule(conventions.rules)
        report, guessed = partial(self.show_progress, "diagnosing"), "card_codes" in findings.learnt
        fitted = work_out_rules(drafts.walk, given, report, findings.zone, guessed_suits=guessed)
        background, deal, faulty = Background(), DealCounter(), list[Draft]()
        with closing(drafts.map(partial(self._judge, fitted))) as batches:
            for batch in batches:
                findings.extend(batch.counts)
                background.extend(batch.background)
                deal.extend(batch.deal)
                faulty = (faulty + batch.faulty)[:FAULTS_TRIED]
                if self.spool and batch.kept:
                    self.spool.append(batch.kept)
                self.show_progress("checking", batch.share)
        self._note_rules(fitted, given)
        if not self.is_audit:
            return
        findings.one_change = fitted.one_change(faulty) if given else None
        if distrust := findings.distrust():
            findings.failure = [distrust]
            return
        findings.patterns, findings.favours = background.patterns(findings.faults), favours(findings.faults)
        findings.fairness = deal.assess(skipped=self.reader.mapped.skipped)
        asked = [*fitted.questions, *findings.fairness.questions]
        findings.questions = [question for question in asked if question.kind not in fitted.schedule.expected]

    def _note_rules(self, fitted: FittedSchedule, given: Schedule | None) -> None:
        findings = self.findings
        findings.schedule = fitted.schedule
        findings.rules_were_given, findings.undecided_options = given is not None, list(fitted.schedule.open)
        when, played = dict(fitted.rule_sets), findings.by_rules.most_common()
        in_use = [RulesInUse(rules, when.get(rules, {}), rounds) for rules, rounds in played]
        findings.rule_sets = in_use or [RulesInUse(fitted.schedule.default.rule_set, {}, 0)]

    def _judge(self, fitted: FittedSchedule, batch: Batch) -> _Judged:
        counts, background, deal, faulty = Counts(), Background(), DealCounter(), list[Draft]()
        rounds, places = list[RoundRecord | Refused](), list[Place]()
        for position, (draft, place) in enumerate(zip(batch.rounds, batch.places, strict=True)):
            record, is_undecided, is_cancelled = (
                fitted.judge(draft) if isinstance(draft, Draft) else (draft, False, False)
            )
            if is_cancelled:
                counts.cancelled += 1
                deal.add_unjudged(draft.ref)
                continue
            rounds.append(record)
            places.append(place)
            if isinstance(record, Refused):
                counts.add_refused(placed(record, *place), place)
                deal.add_unjudged(record.ref)
                continue
            assert isinstance(draft, Draft)
            is_faulty = counts.add(record, place, draft.fields, is_undecided=is_undecided)
            for kind in sorted(batch.notes.get(position, ())):
                # A last line without a line break is worth a warning only if its round looks wrong.
                if kind != "unfinished" or is_faulty:
                    counts.warnings.add(kind, quote(record.ref))
            if self.is_audit:
                background.add(record, draft.fields)
                deal.add(record)
                faulty += [draft] * is_faulty
        kept = JudgedBatch(PackedRounds(rounds), places, batch.cleaned) if self.spool else None
        return _Judged(counts, background, deal, faulty[:FAULTS_TRIED], kept, batch.share)


def _describe(reader: FileReader, findings: Findings) -> None:
    """How the files were read, which is known as far as the reader came."""
    reader.warnings.extend(findings.warnings)
    findings.warnings, findings.encoding = reader.warnings, ", ".join(reader.encodings)
    findings.recognised, findings.skipped = reader.recognised, reader.mapped.skipped
    findings.is_table, findings.has_sheets = bool(reader.tables.layouts), reader.has_sheets
    findings.header = [printable(name[:200]) for name in reader.tables.likeliest]
    ignored = (printable(name) for layout in reader.tables.layouts for name in layout.ignored)
    findings.ignored_columns = list(dict.fromkeys(ignored))
    findings.sample = printable(reader.sample)
    if reader.lacks_times and not findings.stop:
        findings.lacks_times, findings.unsettled = True, no_times()
    if reader.mapped.skipped_samples and findings.fairness:
        from rounds.checking.inference.cards import holds_hands

        codes, samples = reader.conventions.profile.card_codes, reader.mapped.skipped_samples.values()
        places = [Place(record.origin, record.line) for record in samples if holds_hands(record, codes)]
        findings.skipped_hands = min(places, default=None)
