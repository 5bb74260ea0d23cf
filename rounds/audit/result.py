"""What the audit of one source found."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.utils import timezone

from rounds.models import Round, RoundState, Source
from rules.engine.messages import Message, printable

# Problems past this number are only counted, so that memory stays bounded when a whole table is damaged.
MOST_LISTED = 100_000
# The problems that the rebuild command mends.
DERIVED = ("state", "totals")


class AuditProblem(NamedTuple):
    code: str
    detail: Message
    ref: str | None = None
    round_id: int | None = None
    log_index: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "ref": self.ref,
            "detail": printable(str(self.detail)),
            "round": self.round_id,
            "index": self.log_index,
        }


@dataclass
class AuditResult:
    """The counts and problems of one audit, which the checks fill in as they run."""

    source: Source
    at: datetime = field(default_factory=timezone.now)
    seconds: float = 0
    rounds: int = 0
    entries: int = 0
    kept_checkpoints: int = 0
    problems: list[AuditProblem] = field(default_factory=list)
    problem_count: int = 0
    # Whether every problem, if there is one, lies in derived state.
    facts_hold: bool = True

    def add(
        self, code: str, detail: Message, *, round_id: object = None, index: object = None, ref: str = ""
    ) -> None:
        """Note a problem. `round_id` and `index` come from stored rows, and so may hold anything."""
        self.problem_count += 1
        self.facts_hold &= code in DERIVED
        if len(self.problems) < MOST_LISTED:
            pk = round_id if isinstance(round_id, int) else None
            place = index if isinstance(index, int) else None
            known_as = ref or (None if pk is None else _ref_of(pk))
            self.problems.append(AuditProblem(code, detail, known_as, pk, place))

    def include(self, part: "AuditResult") -> None:
        """Add what was found by one part of the audit."""
        self.rounds += part.rounds
        self.problem_count += part.problem_count
        self.facts_hold &= part.facts_hold
        self.problems += part.problems[: MOST_LISTED - len(self.problems)]


def _ref_of(round_id: int) -> str | None:
    # Ask the state first, as it keeps the ref that people know if the round's row is changed or gone.
    for model in (RoundState, Round):
        for ref in model._default_manager.filter(pk=round_id).values_list("ref", flat=True):
            return printable(str(ref))
    return None
