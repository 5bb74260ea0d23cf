"""Works out a game's rules, by room and date, from the types and payouts that it reported."""

from rounds.checking.diagnosis.diagnose import Diagnosis, diagnose
from rounds.checking.diagnosis.new.fitted import FittedSchedule, Judged, work_out_rules
from rounds.checking.diagnosis.new.stakes import base_stakes

__all__ = ["Diagnosis", "FittedSchedule", "Judged", "base_stakes", "diagnose", "work_out_rules"]
