import json
from dataclasses import asdict, dataclass, field

from rounds.core.conventions import Conventions
from rounds.core.profile import Profile


@dataclass(frozen=True)
class Reading:
    """How to read one file."""

    conventions: Conventions
    # The part of the profile that was given for this very file. The rest is only the source's habit.
    chosen: Profile = field(default_factory=Profile)
    # The most bytes that it may unpack to.
    unpacked_limit: int | None = None

    @property
    def fingerprint(self) -> str:
        """The same for two readings that make the same rounds of any file."""
        conventions, profile = self.conventions, self.conventions.profile
        options = asdict(profile) | {
            "type_codes": {code: each.key for code, each in profile.type_codes.items()}
        }
        rules = conventions.rules.rule_set.fingerprint, conventions.rules_named
        return json.dumps([rules, str(conventions.zone), options], sort_keys=True)
