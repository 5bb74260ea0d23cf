"""What the worker found in an upload, in a form that the database keeps until its page is opened."""

from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC
from hashlib import sha256
from typing import Any, NamedTuple, Self

from rounds.core import schedule as schedules
from rounds.core.conventions import Conventions
from rounds.core.draft import Refused
from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord
from rounds.core.schedule import Schedule
from rounds.history.serializers import round_document
from rounds.imports.importer import ImportRun
from rounds.imports.summary import Summary
from rounds.models import Job, Source, Upload
from rounds.reading.assembler import FileRound, PlacedPart
from rounds.reading.formats.json_records import record_of
from rounds.reading.jq_mapping import JqMapping, MappingStop
from rounds.reading.layouts import shipped_profiles
from rounds.reading.records import as_json
from rounds.reading.stop import Stop
from rounds.sources.queries import conventions_of
from rules.engine.messages import Message

TRIAL_SECONDS = 2


@dataclass
class UploadPreview:
    # The folder of the pass that it comes from, which is named by the fingerprint of the options.
    checked: str = ""
    # Of all that it shows. Confirming names it, so that nobody records what they did not see.
    fingerprint: str = ""
    summary: Summary = field(default_factory=Summary)
    # Why the check stopped, and the option that settles it.
    stopped: Message | None = None
    option: str | None = None
    # True if the cause lay with the server, so that the same job may be tried again.
    may_retry: bool = False
    doubt: Message | None = None
    # As the API gives them.
    first_rounds: list[dict[str, Any]] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    sample: str = ""
    has_sheets: bool = False
    # Whether the report made sense of the file.
    understood: bool = False
    # The profile's options that were worked out, and each role's rival paths as a `Layout` has them.
    learnt: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    # The profile and the rules that would read and judge the file like this again.
    profile: dict[str, Any] = field(default_factory=dict)
    rules: dict[str, Any] | None = None
    # Empty for default rules that have no name yet.
    rules_name: str = ""

    @classmethod
    def of(cls, outcome: ImportRun, upload: Upload, checked: str) -> Self:
        stop, doubt, findings = outcome.stop, outcome.doubt, outcome.findings
        schedule = findings.schedule
        return cls(
            checked=checked,
            fingerprint=sha256(f"{checked} {upload.replace_because}".encode()).hexdigest(),
            summary=outcome.summary,
            stopped=stop.cause if stop else None,
            option=stop.attr if stop else None,
            doubt=doubt.cause if doubt else None,
            first_rounds=[dict(round_document(record, upload.source)) for record in findings.first_rounds],
            header=findings.header,
            sample=findings.sample,
            has_sheets=findings.has_sheets,
            understood=not findings.failure,
            learnt=findings.learnt,
            choices=dict(findings.choices),
            profile=findings.profile,
            rules=schedules.as_json(schedule.options) if schedule else None,
            rules_name=schedule.default.name if schedule and not schedule.default.is_unnamed else "",
        )

    @classmethod
    def from_job(cls, job: Job | None) -> Self:
        if job and job.failure:
            return cls(stopped=job.failure.message, may_retry=True)
        if job is None or not (data := job.result):
            return cls()
        messages: dict[str, Any] = {
            name: data[name] and Message.from_json(data[name]) for name in ("stopped", "doubt")
        }
        return replace(cls(**data), **messages, summary=Summary.from_json(data["summary"]))

    def to_json(self) -> dict[str, Any]:
        messages = {
            "stopped": self.stopped and self.stopped.to_json(),
            "doubt": self.doubt and self.doubt.to_json(),
        }
        return vars(self) | messages | {"summary": self.summary.to_json()}

    @property
    def schedule(self) -> Schedule:
        return Schedule.from_options(self.rules or {})

    @property
    def recognised_options(self) -> dict[str, Any]:
        shipped = shipped_profiles().get(self.summary.layout)
        return shipped.options if shipped else {}

    def records(self) -> list[RoundRecord]:
        conventions = conventions_of(Source())
        judged = judge_all(read_round(document, conventions) for document in self.first_rounds)
        return [record for record in judged if not isinstance(record, Refused)]


class MappingTrial(NamedTuple):
    """What a mapping makes of one record."""

    # The first round that it yields, as JSON, and how many it yields.
    output: str = ""
    rounds: int = 0
    record: RoundRecord | None = None
    problem: Message | None = None


def try_mapping(sample: str, conventions: Conventions) -> MappingTrial:
    record, texts = record_of(sample, line=1), []
    try:
        with closing(JqMapping(conventions.profile.mapping or ".", TRIAL_SECONDS)) as mapper:
            parts = [part for part in next(mapper.parts([record]))[1] if part is not None]
        texts = list(map(as_json, parts))
        if not texts:
            return MappingTrial()
        # A missing zone is asked for in its own field, and should not hide the cards here.
        draft = FileRound([PlacedPart.of(parts[0], record, sample)]).read(
            replace(conventions, zone=conventions.zone or UTC)
        )
    except Stop as stop:
        problem = stop.problem if isinstance(stop, MappingStop) else stop.cause
        return MappingTrial(texts[0] if texts else "", len(texts), problem=problem)
    [judged] = judge_all([draft])
    if isinstance(judged, Refused):
        return MappingTrial(texts[0], len(texts), problem=judged.detail)
    return MappingTrial(texts[0], len(texts), judged)
