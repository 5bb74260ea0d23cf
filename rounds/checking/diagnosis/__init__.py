"""Works out a game's house rules from the types and payouts that it reported. Nothing here needs Django."""

from rounds.checking.diagnosis.diagnose import Diagnosis, diagnose

__all__ = ["Diagnosis", "diagnose"]
