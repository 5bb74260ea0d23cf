"""What an import did, or would do, counted in rounds."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from rounds.core.draft import Refused
from rounds.core.record import RoundRecord
from rounds.imports.reading.stop import Stop
from rules.engine.messages import Message, printable

COUNTS = ("recorded", "flagged", "known", "refused", "unchecked")
MOST_PROBLEMS = 1000
# More than a fifth of fifty rounds or more is rarely the game's fault.
ENOUGH_ROUNDS, TOO_MANY = 50, 0.2


class RefusalLine(NamedTuple):
    line: int
    ref: str
    code: str
    detail: Message


@dataclass
class Summary:
    # `flagged` and `unchecked` are part of `recorded`; so is `ok`, which is neither.
    recorded: int = 0
    flagged: int = 0
    known: int = 0
    refused: int = 0
    unchecked: int = 0
    ok: int = 0
    problems: list[RefusalLine] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    # False for JSON.
    is_table: bool = True
    encoding: str = ""
    # A few names past ASCII, from which a person can tell at a glance whether the encoding is right.
    names: list[str] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)

    @property
    def rounds(self) -> int:
        return self.recorded + self.known + self.refused

    @property
    def suggests_other_rules(self) -> bool:
        misfits = self.flagged + sum(each.code == "banker_count" for each in self.problems)
        return misfits >= 3 and misfits > (self.recorded + len(self.problems)) / 10

    @property
    def _mostly_conflicts(self) -> bool:
        conflicts = sum(each.code == "conflict" for each in self.problems)
        return self.refused > self.flagged and conflicts > len(self.problems) / 2

    def uncounted(self) -> Self:
        """What it says of the file, to count the same rounds again."""
        return replace(self, recorded=0, flagged=0, known=0, refused=0, unchecked=0, ok=0, problems=[])

    def count_new(self, record: RoundRecord) -> None:
        flagged, unchecked = bool(record.findings), record.unchecked
        self.recorded += 1
        self.flagged += flagged
        self.unchecked += unchecked
        self.ok += not (flagged or unchecked)

    def count_refused(self, refused: Refused) -> None:
        self.refused += 1
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.append(RefusalLine(refused.line, refused.ref, refused.code, refused.detail))

    def doubt(self, *, reports_payouts: bool) -> Stop | None:
        """Why this is probably not what its sender meant, though it could be recorded."""
        if self.rounds >= ENOUGH_ROUNDS and self.flagged + self.refused > TOO_MANY * self.rounds:
            if self._mostly_conflicts:
                message = Message(
                    "Of %(rounds)s rounds, %(refused)s would be refused, most because another round has "
                    "their ref. Another server needs a source of its own. If numbers restart each day, join "
                    "two columns, like date+round=round.",
                    rounds=self.rounds,
                    refused=self.refused,
                )
                return Stop(message, "force")
            message = Message(
                "Of %(rounds)s rounds, %(flagged)s would be flagged and %(refused)s refused. "
                "More than 20%% usually means the wrong rules or codes.",
                rounds=self.rounds,
                flagged=self.flagged,
                refused=self.refused,
            )
            return Stop(message, "force")
        if not reports_payouts:
            return Stop(Message("No round reports a payout (paid), so no payout could be checked."), "force")
        return None

    def document(self, import_id: int | None) -> dict[str, Any]:
        return {
            "import": import_id,
            **{name: getattr(self, name) for name in COUNTS},
            "ignored_columns": self.ignored_columns,
            "problems": [each._asdict() | {"detail": printable(str(each.detail))} for each in self.problems],
            "encoding": self.encoding or None,
            "names": self.names,
            "warnings": [str(each) for each in self.warnings],
        }

    def to_json(self) -> dict[str, Any]:
        """For storing: its messages stay free of language."""
        return vars(self) | {
            "problems": [[*each[:-1], each.detail.to_json()] for each in self.problems],
            "warnings": [each.to_json() for each in self.warnings],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        problems = [
            RefusalLine(line, ref, code, Message.from_json(text))
            for line, ref, code, text in data["problems"]
        ]
        warnings = [Message.from_json(each) for each in data["warnings"]]
        return replace(cls(**data), problems=problems, warnings=warnings)
