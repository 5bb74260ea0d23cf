from typing import NamedTuple, Self

from rules.engine.rule_set import RuleSet


class NamedRules(NamedTuple):
    """A rule set with the name and version that it is, or will be, stored under."""

    name: str
    version: int
    rule_set: RuleSet

    @classmethod
    def of(cls, rule_set: RuleSet) -> Self:
        """Rules that came without a name go by the preset they equal, or else by their fingerprint."""
        return cls(rule_set.preset_name or rule_set.fingerprint, 1, rule_set)

    def __str__(self) -> str:
        if self.name == self.rule_set.fingerprint:
            return self.name[:12]
        return self.name if self.version == 1 else f"{self.name} v{self.version}"
