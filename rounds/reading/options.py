"""How the files of one import are read."""

import json
from dataclasses import asdict, dataclass, field

from rounds.core.conventions import Conventions
from rounds.core.profile import Profile
from rules.engine.card_codes import SCHEMES

# Stored imports are found by a hash of these, set or not. Any other key counts only when it is set, so that
# a new option does not make a new import of an old file.
_ALWAYS_HASHED = {"encoding", "date_order", "decimal_mark", "card_codes", "columns", "merged_cells", "sheet"}


@dataclass(frozen=True)
class ReadingOptions:
    conventions: Conventions
    # The part of the profile that was given for this very import. The rest is only the source's habit.
    chosen: Profile = field(default_factory=Profile)
    # The most bytes that its files may unpack to, if that is less than `packing` allows anyway.
    unpacked_limit: int | None = None
    # How long a mapping may work on one record. A long record is given more.
    mapping_seconds: float = 10
    # Whether the profiles that ship are tried on it.
    recognises: bool = True

    @property
    def fingerprint(self) -> str:
        """The same for two readings that make the same rounds of any file."""
        conventions, profile = self.conventions, self.conventions.profile
        options = {
            key: value for key, value in asdict(profile).items() if key in _ALWAYS_HASHED or value is not None
        }
        codes = {code: hand_type.key for code, hand_type in profile.type_codes.items()}
        options["type_codes"] = {code: key for code, key in codes.items() if isinstance(code, int)}
        if words := {code: key for code, key in codes.items() if isinstance(code, str)}:
            options["type_words"] = words
        # A named scheme has gained its jokers since release 1.0, and is still the same scheme.
        if profile.card_codes and (not profile.card_codes.jokers or profile.card_codes in SCHEMES.values()):
            del options["card_codes"]["jokers"]
        rules = conventions.rules.rule_set.fingerprint, conventions.rules_named
        return json.dumps([rules, str(conventions.zone), options], sort_keys=True, default=str)
