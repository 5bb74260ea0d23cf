"""What one pass over a log found. A check's report, its JSON and an import's preview are all made from it.

A round's own `findings` say what is wrong with its seats. `Findings` is the sum of those over a log.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import tomli_w

from rounds.checking.confirmations import PARTS, Confirmations
from rounds.checking.fairness.verdict import Assessment
from rounds.checking.faults import Cause, CauseTotal, Fault, Place, Question
from rounds.checking.patterns import Favour, Pattern
from rounds.core.draft import Refused
from rounds.core.record import RoundRecord
from rounds.core.schedule import Schedule
from rounds.reading.layouts import ShippedProfile
from rounds.reading.stop import Stop
from rounds.reading.warnings import ReadingWarnings
from rules import RuleSet
from rules.engine.messages import Message

if TYPE_CHECKING:
    from rounds.checking.inference.layout import Layout

# Past this share of rounds that were not checked in full, finding no fault is no all-clear.
MOST_UNCHECKED = 0.01
# A reading is sure only if it explains so many rounds, and reads this share of the log.
ROUNDS_TO_BE_SURE, READ_TO_BE_SURE = 100, 0.9
# Up to this share of faults, the other rounds bear the reading out. A few rounds say little about a share.
USUAL_FAULTS, FEWEST_FOR_A_SHARE = 0.2, 3
FIRST_ROUNDS, NAMES_SHOWN = 3, 5


class Verdict(StrEnum):
    FAULTS = "faults"
    SUSPICIOUS = "suspicious"
    INCOMPLETE = "incomplete"
    CLEAN = "clean"
    NONE = "none"


class Extent(StrEnum):
    """How much of a round could be checked."""

    WHOLE = "whole"
    LACKS_STAKES = "lacks_stakes"
    LACKS_A_PAYOUT = "lacks_a_payout"
    LACKS_PAYOUTS = "lacks_payouts"

    @staticmethod
    def of(record: RoundRecord) -> "Extent":
        missing = [stake.paid is None for stake in record.stakes]
        if missing and all(missing):
            return Extent.LACKS_PAYOUTS
        if record.has_unknown_due:
            return Extent.LACKS_STAKES
        return Extent.LACKS_A_PAYOUT if any(missing) else Extent.WHOLE


class RulesInUse(NamedTuple):
    rule_set: RuleSet
    # The rounds that they are for, as a rules file says it. Empty for those that nothing else covers.
    when: dict[str, Any]
    rounds: int


@dataclass
class Counts:
    """What some judged rounds add up to. Each batch gets its own, in whichever process judges it."""

    extents: Counter[Extent] = field(default_factory=Counter)
    by_rules: Counter[RuleSet] = field(default_factory=Counter)
    # Cancelled rounds are not among the `rounds`.
    cancelled: int = 0
    # Rounds that report no type and no payout, and so say nothing of the rules.
    silent: int = 0
    # By the code of their refusal, with the first of each.
    unread: Counter[str] = field(default_factory=Counter)
    unread_examples: dict[str, Refused] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    undecided: list[tuple[str, Place]] = field(default_factory=list)
    examples: dict[Cause, RoundRecord | Refused] = field(default_factory=dict)
    confirmations: Confirmations = field(default_factory=Confirmations)
    warnings: ReadingWarnings = field(default_factory=ReadingWarnings)
    first_rounds: list[RoundRecord] = field(default_factory=list)
    # A few names past ASCII, from which a person can tell at a glance whether the encoding is right.
    names: list[str] = field(default_factory=list)

    def add_refused(self, refused: Refused, place: Place) -> None:
        if refused.code == "duplicate_card":
            self.extents[Extent.WHOLE] += 1
            self.faults.append(Fault(refused.ref, place, Cause.IMPOSSIBLE, refused.table, refused.played_at))
            self.examples.setdefault(Cause.IMPOSSIBLE, refused)
        else:
            self.unread[refused.code] += 1
            self.unread_examples.setdefault(refused.code, refused)

    def add(
        self, record: RoundRecord, place: Place, fields: Mapping[str, str], *, is_undecided: bool
    ) -> bool:
        """Returns whether it is a fault."""
        is_flagged, extent = bool(record.findings), Extent.of(record)
        self.extents[Extent.WHOLE if is_flagged else extent] += 1
        self.silent += extent is Extent.LACKS_PAYOUTS and not any(hand.claimed_type for hand in record.hands)
        self.confirmations.add(record, is_flagged=is_flagged)
        if is_undecided:
            self.undecided.append((record.ref, place))
        else:
            self.by_rules[record.rules.rule_set] += 1
        if is_fault := is_flagged and not is_undecided:
            self.faults.append(fault := Fault.of(record, place, fields))
            self._offer_example(fault.cause, record)
        if len(self.first_rounds) < FIRST_ROUNDS:
            self.first_rounds.append(record)
        if len(self.names) < NAMES_SHOWN:
            texts = [text for hand in record.hands for text in (hand.player, hand.display_name)]
            if not "".join(texts).isascii() or not record.table.isascii():
                self._add_names([text for text in (*texts, record.table) if not text.isascii()])
        return is_fault

    def extend(self, later: "Counts") -> None:
        self.extents += later.extents
        self.by_rules += later.by_rules
        self.cancelled += later.cancelled
        self.silent += later.silent
        self.unread += later.unread
        self.faults += later.faults
        self.undecided += later.undecided
        self.unread_examples = later.unread_examples | self.unread_examples
        for cause, example in later.examples.items():
            self._offer_example(cause, example)
        self.confirmations.extend(later.confirmations)
        self.warnings.extend(later.warnings)
        self.first_rounds = (self.first_rounds + later.first_rounds)[:FIRST_ROUNDS]
        self._add_names(later.names)

    def _offer_example(self, cause: Cause, record: RoundRecord | Refused) -> None:
        """A cause's example is its round with the fewest at the table, which is the easiest to follow."""
        both = self.examples.get(cause, record), record
        self.examples[cause] = min(both, key=lambda one: 0 if isinstance(one, Refused) else len(one.seats))

    def _add_names(self, names: list[str]) -> None:
        self.names = [*dict.fromkeys(self.names + names)][:NAMES_SHOWN]

    @property
    def checked(self) -> int:
        return self.extents[Extent.WHOLE]

    @property
    def partly_checked(self) -> int:
        return self.extents.total() - self.checked

    @property
    def rounds(self) -> int:
        return self.extents.total() + self.unread.total()

    @property
    def explained(self) -> int:
        return self.extents.total() - len(self.faults) - len(self.undecided)


@dataclass
class Findings(Counts):
    # The names of the files.
    name: str = ""
    # Why the files could not be read to their end.
    stop: Stop | None = None
    # What a verdict can do without and a record cannot, such as the zone of its times.
    unsettled: Stop | None = None
    # Why nobody is accused: what was tried, and where that ended. Empty for a log that was understood.
    failure: list[Message] = field(default_factory=list)

    # The shipped profile that was recognised, or else the layout that was worked out, if either was needed.
    recognised: ShippedProfile | None = None
    layout: "Layout | None" = None
    # For each role, the paths that could play it. They may be known where no layout was found.
    choices: Mapping[str, Any] = field(default_factory=dict)
    # The options that read the log, and those of them that were worked out from it.
    profile: dict[str, Any] = field(default_factory=dict)
    learnt: dict[str, Any] = field(default_factory=dict)
    encoding: str = ""
    # The zone to show times in. None where the log's times are local, and nobody has said to what.
    zone: tzinfo | None = UTC
    lacks_times: bool = False
    # Records that gave no round, such as another game's, and the first of them that holds hands of this one.
    skipped: int = 0
    skipped_hands: Place | None = None
    # For mending a reading in the browser: the table's columns, and a record to write a mapping against.
    is_table: bool = True
    header: list[str] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    has_sheets: bool = False
    sample: str = ""

    # The rules to save. They give an undecided round the benefit of the doubt.
    schedule: Schedule | None = None
    rules_were_given: bool = False
    # Those of the most rounds come first.
    rule_sets: list[RulesInUse] = field(default_factory=list)
    undecided_options: list[str] = field(default_factory=list)
    # A change of the given rules that would explain most of the faults.
    one_change: Message | None = None

    questions: list[Question] = field(default_factory=list)
    patterns: list[Pattern] = field(default_factory=list)
    favours: list[Favour] = field(default_factory=list)
    fairness: Assessment | None = None

    @property
    def verdict(self) -> Verdict:
        if self.failure:
            return Verdict.NONE
        if self.faults:
            return Verdict.FAULTS
        if self.fairness and self.fairness.failed:
            return Verdict.SUSPICIOUS
        is_expected = self.schedule is not None and "partly_checked" in self.schedule.expected
        unchecked = self.unread.total() + len(self.undecided) + (0 if is_expected else self.partly_checked)
        if self.questions or self.skipped_hands or unchecked > MOST_UNCHECKED * self.rounds:
            return Verdict.INCOMPLETE
        return Verdict.CLEAN

    @property
    def confirmed(self) -> set[str]:
        """The parts of the reading that the log's own values bear out."""
        confirmed = self.confirmations.confirmed | ({"stakes"} if self.one_change else set())
        # Any field with a value for each seat reads as a name, so only the layout can vouch for that one.
        return (
            confirmed - {"players"} if self.layout and "players" not in self.layout.confirmed else confirmed
        )

    @property
    def confidence(self) -> str:
        """`sure`, `likely`, or `none` for a log that was not understood."""
        if self.failure:
            return "none"
        explained = self.explained + (len(self.faults) if self.one_change else 0)
        has_enough = explained >= ROUNDS_TO_BE_SURE and self.extents.total() >= READ_TO_BE_SURE * self.rounds
        return "sure" if has_enough and self.confirmed == PARTS else "likely"

    def distrust(self) -> Message | None:
        """Why these faults are likelier to be a misreading of ours, if they are."""
        read, faults = self.extents.total(), len(self.faults)
        if read <= self.rounds / 2:
            if not self.unread:
                return Message("The file holds no rounds.")
            [(code, _count)] = self.unread.most_common(1)
            return Message(
                "Only %(read)s of its %(rounds)s rounds could be read. The commonest trouble is this. "
                "%(cause)s",
                read=f"{read:,}",
                rounds=f"{self.rounds:,}",
                cause=self.unread_examples[code].detail,
            )
        if faults <= max(USUAL_FAULTS * read, FEWEST_FOR_A_SHARE):
            return None
        if misreading := self.confirmations.misreading:
            return misreading
        # Without stakes only winners and types are judged, and without names only the owed are unknown.
        has_stakes = self.confirmations.wins or self.confirmations.losses
        unneeded = {"players"} if has_stakes else {"players", "stakes"}
        if self.confirmed >= PARTS - unneeded:
            return None
        counts = {"faults": f"{faults:,}", "rounds": f"{read:,}"}
        if self.rules_were_given:
            return Message(
                "Under the given rules, %(faults)s of %(rounds)s rounds would be faults. The game "
                "probably plays by other rules, which are worked out if none are given.",
                **counts,
            )
        return Message(
            "The best rules that were found leave %(faults)s of %(rounds)s rounds unexplained, and the "
            "other values do not bear the reading out. The log may lack something that its amounts follow "
            "from, or have a rule that we do not know.",
            **counts,
        )

    @cached_property
    def causes(self) -> list[CauseTotal]:
        """The commonest first."""
        rounds: dict[Cause, list[Fault]] = {}
        for fault in self.faults:
            rounds.setdefault(fault.cause, []).append(fault)
        totals = [CauseTotal(cause, faults, self.examples[cause]) for cause, faults in rounds.items()]
        return sorted(totals, key=lambda total: -len(total.rounds))

    @property
    def profile_text(self) -> str:
        """TOML, with a jq program as it would be typed."""
        mapping = self.profile.get("mapping", "")
        is_literal = mapping and "'''" not in mapping and mapping.replace("\n", "").isprintable()
        rest = {
            name: value
            for name, value in self.profile.items()
            if value != {} and (name != "mapping" or not is_literal)
        }
        return (f"mapping = '''\n{mapping.strip()}\n'''\n" if is_literal else "") + tomli_w.dumps(rest)
