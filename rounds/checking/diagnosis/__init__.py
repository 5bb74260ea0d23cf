"""Works out a game's rules, by room and date, from the types and payouts that it reported."""

from rounds.checking.diagnosis.fitted import FittedSchedule, Judged, work_out_rules
from rounds.checking.diagnosis.stakes import base_stakes

__all__ = ["FittedSchedule", "Judged", "base_stakes", "work_out_rules"]
