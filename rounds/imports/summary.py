"""What an import did, or would do, counted in rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from django.utils.translation import gettext as _

from rounds.checking.confirmations import Confirmations
from rounds.checking.faults import Place
from rounds.checking.findings import Extent, Findings
from rounds.core.draft import Refused
from rounds.core.record import RoundRecord
from rounds.ledger.record import Known, Recorded, Result
from rounds.reading.assembler import placed
from rounds.reading.stop import Stop
from rules.engine.messages import Message, listing, printable, quote

COUNTS = ("recorded", "flagged", "known", "refused", "unchecked", "partly_checked", "replaced", "proposed")
MOST_PROBLEMS, MOST_REFS = 1000, 20
# More than a fifth of fifty rounds or more is rarely the game's fault.
ENOUGH_ROUNDS, TOO_MANY = 50, 0.2


class RefusalLine(NamedTuple):
    line: int
    ref: str
    code: str
    detail: Message


@dataclass
class Summary:
    # `flagged`, `unchecked` and `partly_checked` are part of `recorded`; so is `ok`, which is none of them.
    recorded: int = 0
    flagged: int = 0
    known: int = 0
    refused: int = 0
    unchecked: int = 0
    partly_checked: int = 0
    ok: int = 0
    # Rounds that took the place of others, and those that wait for a second auditor to agree to that.
    replaced: int = 0
    proposed: int = 0
    replaced_refs: list[str] = field(default_factory=list)
    # How often the same import was run again, and added nothing.
    repeats: int = 0
    problems: list[RefusalLine] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    # False where the rounds came as JSON or through a mapping.
    is_table: bool = True
    encoding: str = ""
    # The shipped profile that was recognised, if one was.
    layout: str = ""
    # Records that gave no round, such as those of other games in the same log.
    skipped: int = 0
    # Rounds that the rules set aside as called off. They are not recorded.
    cancelled: int = 0
    # A few names past ASCII, from which a person can tell at a glance whether the encoding is right.
    names: list[str] = field(default_factory=list)
    warnings: list[Message] = field(default_factory=list)

    @property
    def rounds(self) -> int:
        return self.recorded + self.known + self.refused + self.replaced + self.proposed

    @property
    def conflicts(self) -> int:
        """How many of the listed refusals differ from a round that is on record under their ref."""
        return sum(problem.code == "conflict" for problem in self.problems)

    @property
    def suggests_other_rules(self) -> bool:
        misfits = self.flagged + sum(problem.code == "banker_count" for problem in self.problems)
        return misfits >= 3 and misfits > (self.recorded + len(self.problems)) / 10

    @property
    def reading(self) -> list[str]:
        """How the file was understood, wherever someone may want to object."""
        facts = {
            "name": self.layout,
            "skipped": self.skipped,
            "cancelled": self.cancelled,
            "encoding": self.encoding.upper(),
            "names": listing(map(quote, self.names)),
            "columns": listing(map(quote, self.ignored_columns)),
        }
        sentences = [
            (self.layout, _("Recognised as the layout %(name)s.")),
            (self.skipped, _("Records that hold no round, and were skipped: %(skipped)s.")),
            (self.cancelled, _("Cancelled rounds, which are not recorded: %(cancelled)s.")),
            (self.names, _("Read as %(encoding)s, with names such as %(names)s.")),
            (not self.names and self.encoding not in ("", "utf-8"), _("Read as %(encoding)s.")),
            (self.ignored_columns, _("Ignored columns: %(columns)s.")),
        ]
        return [sentence % facts for applies, sentence in sentences if applies]

    @classmethod
    def of(cls, findings: Findings) -> Self:
        """What the check says of the files, with no round counted yet."""
        return cls(
            ignored_columns=findings.ignored_columns,
            is_table=findings.is_table,
            encoding=findings.encoding,
            layout=findings.recognised.name if findings.recognised else "",
            skipped=findings.skipped,
            cancelled=findings.cancelled,
            names=findings.names if findings.encoding else [],
            warnings=findings.warnings.messages,
        )

    def add(self, part: "Summary") -> None:
        """Add the counts of one batch."""
        for name in (*COUNTS, "ok"):
            setattr(self, name, getattr(self, name) + getattr(part, name))
        self.problems = (self.problems + part.problems)[:MOST_PROBLEMS]
        self.replaced_refs = (self.replaced_refs + part.replaced_refs)[:MOST_REFS]

    def count(self, results: Sequence[Result], places: Sequence[Place]) -> None:
        for result, place in zip(results, places, strict=True):
            if isinstance(result, Recorded):
                self._count_new(result.record)
            elif isinstance(result, Known):
                self.known += 1
            else:
                self._count_refused(placed(result, *place))

    def _count_new(self, record: RoundRecord) -> None:
        flagged, extent = bool(record.findings), Extent.of(record)
        self.recorded += 1
        self.flagged += flagged
        self.unchecked += extent is Extent.LACKS_PAYOUTS
        self.partly_checked += not flagged and extent not in (Extent.WHOLE, Extent.LACKS_PAYOUTS)
        self.ok += not flagged and extent is Extent.WHOLE

    def _count_refused(self, refused: Refused) -> None:
        self.refused += 1
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.append(RefusalLine(refused.line, refused.ref, refused.code, refused.detail))

    def doubt(self, payouts: Confirmations) -> Stop | None:
        """Why this is probably not what its sender meant, though it could be recorded."""
        if cause := payouts.misreading:
            return Stop(cause, "mapping", "bad_amount")
        if self.rounds >= ENOUGH_ROUNDS and self.flagged + self.refused > TOO_MANY * self.rounds:
            counts = {name: f"{getattr(self, name):,}" for name in ("rounds", "flagged", "refused")}
            if self.refused > self.flagged and self.conflicts > len(self.problems) / 2:
                message = Message(
                    "Of %(rounds)s rounds, %(refused)s would be refused, most because another round has "
                    "their ref. Another server needs a source of its own. If numbers restart each day, join "
                    "two columns, like date+round=round. If the recorded rounds are the mistaken ones, "
                    "replace them.",
                    **counts,
                )
            else:
                message = Message(
                    "Of %(rounds)s rounds, %(flagged)s would be flagged and %(refused)s refused. "
                    "More than 20%% usually means the wrong rules or codes.",
                    **counts,
                )
            return Stop(message, "force")
        if payouts.stakes and not payouts.reported:
            return Stop(Message("No round reports a payout (paid), so no payout could be checked."), "force")
        return None

    def document(self, import_id: int | None) -> dict[str, Any]:
        return {
            "import": import_id,
            **{name: getattr(self, name) for name in COUNTS},
            "ignored_columns": self.ignored_columns,
            "problems": [line._asdict() | {"detail": printable(str(line.detail))} for line in self.problems],
            "layout": self.layout or None,
            "skipped": self.skipped,
            "cancelled": self.cancelled,
            "encoding": self.encoding or None,
            "names": self.names,
            "warnings": [str(warning) for warning in self.warnings],
        }

    def to_json(self) -> dict[str, Any]:
        """For storing: its messages stay free of language."""
        return vars(self) | {
            "problems": [[*line[:-1], line.detail.to_json()] for line in self.problems],
            "warnings": [warning.to_json() for warning in self.warnings],
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        problems = [
            RefusalLine(line, ref, code, Message.from_json(text))
            for line, ref, code, text in data["problems"]
        ]
        warnings = [Message.from_json(warning) for warning in data["warnings"]]
        return replace(cls(**data), problems=problems, warnings=warnings)
