"""The parts of an audit as classes that a caller runs by itself, in one process."""

from collections.abc import Sequence

from rounds.audit.derived import TotalsCheck, check_states
from rounds.audit.result import AuditResult
from rounds.audit.tree import TreeCheck
from rounds.audit.walk import ENTRIES_AT_ONCE, ReportProgress, Stretch, walk
from rounds.core.record import RoundRecord


class DerivedCheck:
    """Give `add` every sound round of the source; then `finish`."""

    def __init__(self, report: AuditResult) -> None:
        self._report, self._totals = report, TotalsCheck(report.source)

    def add(self, records: Sequence[RoundRecord]) -> None:
        check_states(self._report, records)
        self._totals.add(records)

    def finish(self) -> None:
        self._totals.report_to(self._report)


class Walk:
    def __init__(self, report: AuditResult, kept: Sequence[str]) -> None:
        self._report, self._tree, self._totals = report, TreeCheck(report, kept), TotalsCheck(report.source)
        self.size = self._tree.size

    def check_entries(self, progress: ReportProgress) -> None:
        report, tree = self._report, self._tree
        if not tree.origin:
            return
        for start in range(0, self.size, ENTRIES_AT_ONCE):
            end = min(start + ENTRIES_AT_ONCE, self.size)
            walked = walk(Stretch(report.source, tree.origin, start, end, self._totals.weights, None))
            report.include(walked.report)
            self._totals.add_checksums(walked.checksums)
            for leaf in walked.leaves:
                tree.append(*leaf)
            report.entries = end
            progress(end, self.size)
        tree.finish()

    def check_totals(self) -> None:
        self._totals.report_to(self._report)
