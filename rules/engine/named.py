"""Rule sets with their names, and what a name may be."""

import re
import unicodedata
from typing import NamedTuple, Self

from rules.engine.errors import OptionError
from rules.engine.labels import PRESET_LABELS
from rules.engine.messages import Message, quote
from rules.engine.presets import LATER_PRESETS, PRESETS
from rules.engine.rule_set import RuleSet
from rules.engine.values import LONGEST_NAME

FILE_SUFFIXES = (".toml", ".json")


class NamedRules(NamedTuple):
    """A rule set with the name and version that it is, or will be, stored under."""

    name: str
    version: int
    rule_set: RuleSet

    @classmethod
    def preset(cls, name: str) -> Self:
        return cls(name, 1, RuleSet.preset(name))

    @classmethod
    def of(cls, rule_set: RuleSet) -> Self:
        """Rules that came without a name go by the preset they equal, or else by their fingerprint."""
        name = rule_set.preset_name
        return cls(rule_set.fingerprint if name is None or name in LATER_PRESETS else name, 1, rule_set)

    @property
    def is_preset(self) -> bool:
        return self.name in PRESETS and self.rule_set == RuleSet.preset(self.name)

    @property
    def label(self) -> str:
        """What a page calls these rules. A preset's label is in the reader's language."""
        return str(PRESET_LABELS[self.name] if self.is_preset else self)

    @property
    def is_unnamed(self) -> bool:
        return self.name == self.rule_set.fingerprint

    def __str__(self) -> str:
        if self.is_unnamed:
            return self.name[:12]
        return self.name if self.version == 1 else f"{self.name} v{self.version}"


def read_rules_name(written: str) -> str:
    """A name to store rules under. It must work in a URL, and not be mistaken for a file or for options."""
    name = unicodedata.normalize("NFC", written).strip()
    shown = quote(name)
    if name.lower() in PRESETS:
        why = Message("%(name)s is a preset, and presets never change. Choose another name.", name=shown)
    elif not 0 < len(name) <= LONGEST_NAME:
        why = Message("A rule set needs a name of 1 to 100 characters.")
    elif "/" in name or name in (".", "..") or not name.isprintable():
        why = Message(
            "%(name)s cannot be part of a web address: leave out slashes and control characters.", name=shown
        )
    elif re.fullmatch("[0-9a-f]{64}", name) or name.startswith("{") or name.lower().endswith(FILE_SUFFIXES):
        why = Message(
            "%(name)s would be taken for a fingerprint, options or a file. Choose another name.", name=shown
        )
    else:
        return name
    raise OptionError("bad_value", why, "name")
