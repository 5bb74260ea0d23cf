"""The old way to ask an import's summary for its doubt."""

from typing import Any

from rounds.imports.reading.stop import Stop
from rounds.imports.summary import Payouts, Summary

_doubt = Summary.doubt


class SummaryMembers:
    def doubt(self: Any, payouts: Payouts | None = None, *, reports_payouts: bool = True) -> Stop | None:
        return _doubt(self, payouts or Payouts(rounds=1, reported=reports_payouts))
