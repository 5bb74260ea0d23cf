"""What a check of a log found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import tomli_w

from rounds.checking.causes import Cause, Trait
from rounds.checking.diagnosis.diagnose import Diagnosis
from rounds.checking.fairness.verdict import Assessment
from rounds.core.draft import Refused
from rounds.core.record import RoundRecord
from rules import RuleSet, format_amount
from rules.engine.differences import nearest_preset
from rules.engine.messages import Message
from rules.engine.options import differences

if TYPE_CHECKING:
    from rounds.checking.inference.layout import FoundLayout


class FaultyRound(NamedTuple):
    ref: str
    # Where its first record starts.
    line: int
    cause: Cause
    table: str = ""
    # Hundredths, for each player who was mispaid: above zero if they got too little. An unnamed one is "".
    shortfalls: tuple[tuple[str, int], ...] = ()
    traits: frozenset[Trait] = frozenset()

    @property
    def underpaid(self) -> int:
        return sum(amount for _player, amount in self.shortfalls if amount > 0)

    @property
    def overpaid(self) -> int:
        return -sum(amount for _player, amount in self.shortfalls if amount < 0)


class CauseTotal(NamedTuple):
    cause: Cause
    rounds: list[FaultyRound]
    example: RoundRecord | Refused

    @property
    def underpaid(self) -> int:
        return sum(fault.underpaid for fault in self.rounds)

    @property
    def overpaid(self) -> int:
        return sum(fault.overpaid for fault in self.rounds)

    @property
    def players(self) -> int:
        return len({player for fault in self.rounds for player, _amount in fault.shortfalls if player})

    @property
    def traits(self) -> set[Trait]:
        """Those that all of its rounds have."""
        return set(Trait).intersection(*(fault.traits for fault in self.rounds))


@dataclass
class Findings:
    # The names of the files.
    name: str
    # Why nobody is accused: what was tried, and where that ended. Empty for a log that was understood.
    failure: list[Message] = field(default_factory=list)

    # The shipped profile that was recognised, or else the layout that was worked out, if either was needed.
    recognised: str = ""
    layout: "FoundLayout | None" = None
    # The options that read the log, and those of them that were worked out from it.
    profile: dict[str, Any] = field(default_factory=dict)
    learnt: dict[str, Any] = field(default_factory=dict)
    # What the reader of the report should know of how the log was read.
    remarks: list[Message] = field(default_factory=list)

    # The rules that every round was judged under. They give an undecided round the benefit of the doubt.
    rules: RuleSet | None = None
    # None where the rules were given.
    diagnosis: Diagnosis | None = None

    rounds: int = 0
    checked: int = 0
    partly_checked: int = 0
    # Of the partly checked, those that report no payout at all.
    unpaid: int = 0
    # By the code of their refusal, with the first of each.
    unread: Counter[str] = field(default_factory=Counter)
    unread_examples: dict[str, Refused] = field(default_factory=dict)
    # Records that gave no round, such as another game's or those of a second layout.
    skipped: int = 0

    faults: list[FaultyRound] = field(default_factory=list)
    undecided: list[FaultyRound] = field(default_factory=list)
    # By cause, and then by table.
    examples: dict[Cause, dict[str, RoundRecord | Refused]] = field(default_factory=dict)
    # Tables at which so many rounds are off that they probably play by other rules.
    odd_tables: list[str] = field(default_factory=list)
    fairness: Assessment | None = None

    @property
    def causes(self) -> list[CauseTotal]:
        """The commonest first."""
        rounds: dict[Cause, list[FaultyRound]] = {}
        for fault in self.faults:
            rounds.setdefault(fault.cause, []).append(fault)
        totals = []
        for cause, faults in rounds.items():
            examples = self.examples[cause]
            table = next((table for table in examples if table not in self.odd_tables), next(iter(examples)))
            totals.append(CauseTotal(cause, faults, examples[table]))
        return sorted(totals, key=lambda total: -len(total.rounds))

    @property
    def preset(self) -> str:
        assert self.rules
        return self.diagnosis.preset if self.diagnosis else nearest_preset(self.rules)

    @property
    def options(self) -> dict[str, Any]:
        """The rules in their shortest spelling: the nearest preset, and what differs from it."""
        if self.rules is None:
            return {}
        return {
            "base": self.preset,
            **differences(self.rules.all_options, RuleSet.preset(self.preset).all_options),
        }

    @property
    def profile_text(self) -> str:
        """TOML, with the mapping as it would be typed."""
        mapping = self.profile.get("mapping", "")
        is_literal = mapping and "'''" not in mapping and mapping.replace("\n", "").isprintable()
        rest = {
            name: value
            for name, value in self.profile.items()
            if value != {} and (name != "mapping" or not is_literal)
        }
        return (f"mapping = '''\n{mapping.strip()}\n'''\n" if is_literal else "") + tomli_w.dumps(rest)

    def document(self) -> dict[str, Any]:
        understood = not self.failure
        return {
            "layout": self.recognised or None,
            "profile": self.profile_text,
            "options": self.options if understood else {},
            "rounds": self.rounds,
            "checked": self.checked,
            "partly_checked": self.partly_checked,
            "unread": self.rounds - self.checked - self.partly_checked,
            "skipped": self.skipped,
            "faults": [{"ref": fault.ref, "line": fault.line, "cause": fault.cause} for fault in self.faults],
            "undecided": [{"ref": fault.ref, "line": fault.line} for fault in self.undecided],
            "causes": [
                {
                    "cause": total.cause,
                    "rounds": len(total.rounds),
                    "underpaid": format_amount(total.underpaid),
                    "overpaid": format_amount(total.overpaid),
                }
                for total in self.causes
            ],
            "fairness": {"verdict": self.fairness.verdict if self.fairness else "too_few_rounds"},
            "confidence": self.confidence,
            "failure": [str(step) for step in self.failure],
        }

    @property
    def confidence(self) -> str:
        """`sure`, `likely`, or `none` for a log that was not understood."""
        if self.failure:
            return "none"
        explained = self.checked + self.partly_checked - len(self.faults) - len(self.undecided)
        # Without stakes, a layout that was worked out is borne out only by who won.
        lacks_stakes = self.layout is not None and self.partly_checked > self.checked
        is_sure = explained >= max(100, 0.9 * self.rounds) and not lacks_stakes and not self.odd_tables
        return "sure" if is_sure else "likely"
