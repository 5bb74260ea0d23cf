"""What the person who imports should be told, though it stops nothing."""

from collections import Counter
from dataclasses import dataclass, field

from rules.engine.messages import Message, listing

EXAMPLES = 5
_TEXTS = {
    "skipped": Message("Lines left out as totals or remarks: %(which)s."),
    "sat out": Message("Rounds in which a seat with no cards and no result was left out: %(which)s."),
    "no json": Message("Lines of the log that hold no JSON, and were left out: %(which)s."),
    "sheet": Message("Sheets left out, being hidden or without a table of rounds: %(which)s."),
    "table": Message("Tables of the dump that hold no rounds: %(which)s."),
    "formats": Message(
        "Only values can be read from this kind of workbook, so an id that is shown as 0012 is read "
        "as 12, and an error as empty. Save it as XLSX to be sure. The sheets are %(which)s."
    ),
    "base": Message(
        "The profile's %(which)s was not used: it applies only where a mapping gives base: null."
    ),
    "no base": Message(
        "This log holds only multiples of a base stake, and the profile gives no base for some "
        "rounds, so only who won was checked: %(which)s. Give base to check their amounts too."
    ),
    "encoding": Message("The file was read as UTF-8, though the profile says %(which)s."),
    "fields": Message("Fields that a round does not have, and that were ignored: %(which)s."),
    "unused": Message("The profile names headers that this file lacks: %(which)s."),
    "repeated": Message("Rounds that are in the file twice, and were read once: %(which)s."),
    "corrected": Message(
        "Rounds that show corrections, and are read as first recorded, without them: %(which)s."
    ),
    "unfinished": Message(
        "The file may be cut short: it ends without a line break, in the flagged round %(which)s."
    ),
}


@dataclass
class ReadingWarnings:
    """A count and a few examples of each kind."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)

    def add(self, kind: str, example: object) -> None:
        self.counts[kind] += 1
        if self.counts[kind] <= EXAMPLES:
            self.examples.setdefault(kind, []).append(str(example))

    def extend(self, later: "ReadingWarnings") -> None:
        for kind, count in later.counts.items():
            self.counts[kind] += count
            self.examples[kind] = [*self.examples.get(kind, ()), *later.examples[kind]][:EXAMPLES]

    @property
    def messages(self) -> list[Message]:
        return [Message(_TEXTS[kind].template, which=self._which(kind)) for kind in self.counts]

    def _which(self, kind: str) -> Message | str:
        *first, last = self.examples[kind]
        more = self.counts[kind] - EXAMPLES
        return listing([*first, f"{last} … (+{more})" if more > 0 else last])
