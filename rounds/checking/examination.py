"""One reading of a log: fits its rules, judges every round, and decides whether to accuse anyone."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rounds.checking.causes import Cause, cause_of, traits_of
from rounds.checking.diagnosis.diagnose import Diagnosis, FittedRules
from rounds.checking.diagnosis.fit import Fit
from rounds.checking.diagnosis.observations import Observation
from rounds.checking.diagnosis.undecided import Excuses
from rounds.checking.fairness.counter import DealCounter
from rounds.checking.findings import FaultyRound, Findings
from rounds.checking.survey import ROUNDS_BETWEEN_REPORTS, ShowProgress, Survey
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.judge import judge
from rounds.core.record import RoundRecord
from rounds.core.staging import Staging
from rounds.reading.options import Reading
from rounds.reading.packing import Member
from rules.engine.messages import Message
from rules.engine.named import NamedRules

# Past this share of faulty rounds, the likelier cause is that we have misread the log or missed its rules.
MOST_FAULTS, MOST_FAULTS_UNDER_GIVEN_RULES = 0.2, 0.5
# A few rounds say little about a share.
FEWEST_FOR_A_SHARE = 3
# A table with so many rounds and such a share of them off, where the others are sound, has rules of its own.
ROUNDS_AT_A_TABLE, ODD_TABLE = 15, 0.35
TABLES_WITH_EXAMPLES = 20
# Looking for an excuse takes as long as judging hundreds of rounds. A rare case is among the first few
# anyway.
MOST_EXCUSES_SOUGHT = 3000


class UsualRules(NamedTuple):
    """A source's rules, which are kept unless others explain more of the log."""

    rules: NamedRules
    # Whether rounds have been recorded under them. One odd round then does not put them in doubt.
    established: bool


class Examination:
    """Call `run` once. It fills in the findings."""

    def __init__(
        self,
        findings: Findings,
        rules: NamedRules | None,
        usual: UsualRules | None,
        show_progress: ShowProgress,
    ) -> None:
        self._usual = usual
        self._findings, self._given, self._show_progress = findings, rules, show_progress
        self._excuses: Excuses | None = None
        # The refs of the sample's rounds that only an undecided option puts right.
        self._excused: set[str] = set()
        self._deal = DealCounter()
        self._rounds_at = Counter[str]()

    def run(self, files: Sequence[Member], reading: Reading, *, own_rules: bool) -> None:
        findings = self._findings
        with Staging[tuple[Draft | Refused, int, bool]]() as staging:
            survey = Survey(reading, staging, own_rules=own_rules)
            survey.read(files, self._show_progress)
            findings.recognised, findings.learnt, findings.rounds = (
                survey.recognised,
                survey.learnt,
                survey.count,
            )
            findings.profile |= survey.learnt
            findings.remarks, findings.skipped = survey.warnings, survey.skipped
            self._show_progress("diagnosing", 0)
            fitted = (
                None
                if self._given
                else survey.finder.fit(survey.mend, partial(self._show_progress, "diagnosing"))
            )
            rules = self._given or self._lenient_rules(fitted)  # type: ignore[arg-type]
            if fitted and self._usual and self._explains_as_much(self._usual, fitted, rules):
                rules = self._given = self._usual.rules
                fitted, self._excuses, self._excused = None, None, set()
            findings.rules = rules.rule_set
            for done, (result, line) in enumerate(survey.rounds()):
                self._add(result, line, rules)
                if done % ROUNDS_BETWEEN_REPORTS == 0:
                    self._show_progress("checking", done / survey.count)
        if fitted:
            unexplained = [fault.ref for fault in findings.faults if fault.cause != Cause.IMPOSSIBLE]
            refused = findings.unread.total() + len(findings.faults) - len(unexplained)
            read = findings.rounds - refused
            silent = read - survey.finder.rounds_with_claims - survey.named_rules
            findings.diagnosis = Diagnosis(
                fitted.fit.rules,
                fitted.preset,
                read,
                max(silent, 0),
                refused,
                unexplained,
                fitted.undecided_options,
            )
        self._set_odd_tables_apart()
        if failure := self._failure():
            findings.failure, findings.faults, findings.undecided = failure, [], []
            findings.checked = findings.partly_checked = 0
        else:
            findings.fairness = self._deal.assess()

    def _explains_as_much(self, usual: UsualRules, fitted: FittedRules, lenient: NamedRules) -> bool:
        cases, rules = fitted.fit.cases, usual.rules.rule_set
        if rules.has_banker != fitted.fit.rules.has_banker or not all(
            case.fits_deck(rules) for case in cases
        ):
            return False
        to_beat = fitted.fit if usual.established else Fit(cases, lenient.rule_set)
        return Fit(cases, rules).faults <= to_beat.faults

    def _lenient_rules(self, fitted: FittedRules) -> NamedRules:
        """The fitted rules, changed wherever that puts a round right and no other round speaks against it."""
        self._excuses, lenient = Excuses(fitted.fit), fitted.fit.fork()
        wrong = fitted.fit.some_cases("all", wrong=MOST_EXCUSES_SOUGHT)
        for case in (
            wrong if len(wrong) <= max(2 * MOST_FAULTS * len(fitted.fit.cases), FEWEST_FOR_A_SHARE) else ()
        ):
            if change := self._excuses.excuse(case):
                self._excused.add(case.ref)
                # Two changes may both set the list of specials, and the second must keep the first's.
                change = Excuses(lenient).excuse(case) if lenient.rules != fitted.fit.rules else change
                if change:
                    lenient.adopt_if_allowed(change, enough=1)
        return NamedRules.of(lenient.rules)

    def _add(self, result: Draft | Refused, line: int, rules: NamedRules) -> None:
        findings = self._findings
        record = _judged(result, rules) if isinstance(result, Draft) else result
        if isinstance(record, Refused):
            if record.code == "duplicate_card":
                findings.checked += 1
                self._note(FaultyRound(record.ref, line, Cause.IMPOSSIBLE, record.table), record)
            else:
                findings.unread[record.code] += 1
                findings.unread_examples.setdefault(record.code, record)
            return
        assert isinstance(result, Draft)
        self._deal.add(record)
        self._rounds_at[record.table] += 1
        is_flagged, is_unpaid = bool(record.findings), record.unchecked
        if not is_flagged and (is_unpaid or record.has_unknown_due):
            findings.partly_checked += 1
            findings.unpaid += is_unpaid
        else:
            findings.checked += 1
        if record.ref in self._excused or (is_flagged and self._is_excused(result)):
            findings.undecided.append(FaultyRound(record.ref, line, Cause.AMOUNT, record.table))
        elif is_flagged:
            shortfalls = tuple((stake.player, gap) for stake in record.stakes if (gap := stake.shortfall))
            traits = frozenset(traits_of(record))
            self._note(
                FaultyRound(record.ref, line, cause_of(record), record.table, shortfalls, traits), record
            )

    def _is_excused(self, draft: Draft) -> bool:
        if not self._excuses or draft.rules_named or len(self._findings.faults) > MOST_EXCUSES_SOUGHT:
            return False
        return self._excuses.excuse(Observation.of(draft)) is not None

    def _note(self, fault: FaultyRound, record: RoundRecord | Refused) -> None:
        """A cause's example is its round with the fewest at the table, which is the easiest to follow."""
        self._findings.faults.append(fault)
        examples = self._findings.examples.setdefault(fault.cause, {})
        if fault.table not in examples and len(examples) >= TABLES_WITH_EXAMPLES:
            return
        held = examples.setdefault(fault.table, record)
        if (
            isinstance(held, RoundRecord)
            and isinstance(record, RoundRecord)
            and len(record.seats) < len(held.seats)
        ):
            examples[fault.table] = record

    def _set_odd_tables_apart(self) -> None:
        findings = self._findings
        faults = Counter(fault.table for fault in findings.faults if fault.cause != Cause.IMPOSSIBLE)
        odd = {
            table
            for table, count in faults.items()
            if self._rounds_at[table] >= ROUNDS_AT_A_TABLE and count > ODD_TABLE * self._rounds_at[table]
        }
        elsewhere = sum(count for table, count in self._rounds_at.items() if table not in odd)
        if self._given or not odd or elsewhere < self._rounds_at.total() / 2:
            return
        findings.odd_tables = sorted(odd)
        moved = {fault for fault in findings.faults if fault.table in odd and fault.cause != Cause.IMPOSSIBLE}
        findings.undecided = sorted([*findings.undecided, *moved], key=lambda fault: fault.line)
        findings.faults = [fault for fault in findings.faults if fault not in moved]

    def _failure(self) -> list[Message]:
        findings = self._findings
        read, faults = findings.checked + findings.partly_checked, len(findings.faults)
        if read <= findings.rounds / 2:
            [(code, _count)] = findings.unread.most_common(1)
            cause = Message(
                "Only %(read)s of its %(rounds)s rounds could be read. The commonest trouble is this. "
                "%(cause)s",
                read=f"{read:,}",
                rounds=f"{findings.rounds:,}",
                cause=findings.unread_examples[code].detail,
            )
            return [cause]
        counts = {"faults": f"{faults:,}", "rounds": f"{read:,}"}
        if self._given and faults > max(MOST_FAULTS_UNDER_GIVEN_RULES * read, FEWEST_FOR_A_SHARE):
            return [
                Message(
                    "Under the given rules, %(faults)s of %(rounds)s rounds would be faults. The game "
                    "probably plays by other rules, which are worked out if none are given.",
                    **counts,
                )
            ]
        if not self._given and faults > max(MOST_FAULTS * read, FEWEST_FOR_A_SHARE):
            return [
                Message(
                    "The best rules that were found leave %(faults)s of %(rounds)s rounds unexplained. The "
                    "log may mix rooms with different rules, lack something that its amounts follow from, "
                    "or have a rule that we do not know.",
                    **counts,
                )
            ]
        return []


def _judged(draft: Draft, rules: NamedRules) -> RoundRecord | Refused:
    """The survey read it under rules that allow everything, so what these would refuse is refused here."""
    if not draft.rules_named:
        draft.rules = rules
    rule_set = draft.rules.rule_set
    if any(hand.banker for hand in draft.hands) != rule_set.has_banker:
        cause = Message(
            "This round is played with a banker where the others have none, or the other way round."
        )
        return draft.refused(Flaw("banker_count", cause, "hands"))
    kinds = {bet.kind for bettor in draft.bettors for bet in bettor.bets if bet.kind}
    if (
        max([max(hand.cards) for hand in draft.hands]) >= rule_set.deck_size
        or kinds - rule_set.bet_kinds.keys()
    ):
        return draft.refused(
            Flaw("unsupported", Message("It has a card or a kind of bet that the rules lack."), "hands")
        )
    return judge(draft)
