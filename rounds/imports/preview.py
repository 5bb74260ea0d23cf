"""What an upload's page shows before anything is recorded, and what a mapping makes of one of its records."""

import pickle
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from rounds.checking.findings import Findings
from rounds.core.conventions import Conventions
from rounds.core.draft import Refused
from rounds.core.judge import judge_all
from rounds.core.record import RoundRecord
from rounds.imports.summary import Summary
from rounds.reading.assembler import FileRound, PlacedPart
from rounds.reading.formats.json_records import record_of
from rounds.reading.jq_mapping import JqMapping, MappingStop
from rounds.reading.records import as_json
from rounds.reading.stop import Stop
from rules.engine.messages import Message

TRIAL_SECONDS = 2


@dataclass
class Preview:
    """The worker leaves this in its job's folder, for the page to show."""

    # The folder of the pass that it comes from, which is named by the fingerprint of the options.
    checked: str = ""
    # Of all that it shows. Confirming names it, so that nobody records what they did not see.
    fingerprint: str = ""
    findings: Findings = field(default_factory=Findings)
    summary: Summary = field(default_factory=Summary)
    stop: Stop | None = None
    doubt: Stop | None = None
    # True if the cause of the stop lay with the server, so that the same job may be tried again.
    may_retry: bool = False

    @property
    def option(self) -> str | None:
        """The one that settles the stop."""
        return self.stop.attr if self.stop else None

    @property
    def recognised_options(self) -> dict[str, Any]:
        return self.findings.recognised.options if self.findings.recognised else {}


def left_by_worker(path: Path) -> Any:
    """A `Preview` or `Findings`. None if it is missing, or another release wrote it in its own form."""
    with suppress(Exception):
        kept = pickle.loads(path.read_bytes())
        if vars(getattr(kept, "findings", kept)).keys() >= vars(Findings()).keys():
            return kept
    return None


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
