"""Takes what a mapping gives for each record, cleans it, and makes runs of it for the spool."""

import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from random import Random
from typing import Any

from rounds.reading.assembler import is_well_formed
from rounds.reading.cells import BITS, FLOAT, clean_amount, clean_bet, clean_id, read_cell
from rounds.reading.columns import AMOUNT_COLUMNS
from rounds.reading.json_records import LONGEST_EVIDENCE
from rounds.reading.own_json import OwnJson
from rounds.reading.records import Mapping, Record, as_json
from rounds.reading.spellings import Spellings
from rounds.reading.spool import Run
from rules import RulesError
from rules.engine.errors import Flaw
from rules.engine.messages import printable

MOST_FIELDS = 100
# If a tenth of what is skipped holds hands, this many samples miss it less than once in a billion.
SKIPPED_SAMPLES = 200


class RecordParts:
    """Give `runs` every run of records of an import. It keeps count of what they have shown."""

    def __init__(self, spellings: Spellings) -> None:
        self._spellings = spellings
        # How many parts were given, and how many records, or entries of one, gave none.
        self.mapped = self.skipped = 0
        self.skipped_samples: list[Record] = []
        self._random = Random(0)
        # The first record that gave a part.
        self.sample = ""
        self.has_rounds = self.has_times = False
        # The names that rounds and their hands have used.
        self.fields: set[str] = set()
        # Whether the last part was one hand, so that a broken record after it is probably another.
        self._by_hand = False

    def runs(self, records: Iterable[Record], mapping: Mapping) -> Iterator[Run]:
        is_own = isinstance(mapping, OwnJson)
        for record, given in mapping.parts(records):
            if record.error:
                self.has_rounds |= record.text.startswith("{")
                flaws = [Flaw.of(record.error, None)]
                content = None, *record.origin, record.line, printable(record.text), flaws, (), is_own
                yield Run(None, content, stray=self._by_hand)
                continue
            # A document may give so many parts that they are only made as they are needed.
            rest = iter(given)
            first = list(islice(rest, 2)) or [None]
            for part in chain(first, rest):
                if part is None:
                    self._skip(record)
                    continue
                self.mapped += 1
                self.sample = self.sample or record.text
                self.has_rounds |= isinstance(part, dict) or not is_own
                # Refusals with the same evidence are kept once, so each round's must differ.
                text = record.text if len(first) == 1 else as_json(part)
                if len(first) > 1 and len(record.text) <= LONGEST_EVIDENCE:
                    text = f"{record.text}\n{text}"
                yield self._run(part, record, text, is_own=is_own)

    def _skip(self, record: Record) -> None:
        """Each skipped record has the same chance of being among the samples, unless it is very long."""
        self.skipped += 1
        place = len(self.skipped_samples)
        if place == SKIPPED_SAMPLES:
            place = self._random.randrange(self.skipped)
        if place < SKIPPED_SAMPLES and len(record.text) <= LONGEST_EVIDENCE:
            self.skipped_samples[place : place + 1] = [record]

    def _run(self, part: Any, record: Record, text: str, *, is_own: bool) -> Run:
        flaws: list[Flaw] = []
        cleaned: list[tuple[str, str, str]] = []
        content = part, *record.origin, record.line, text, flaws, cleaned, is_own
        if not is_well_formed(part):
            return Run(_key(part) if isinstance(part, dict) else None, content)
        hands = part.get("hands") or ()
        # An export's further fields are our own results.
        if "rules_options" not in part and len(self.fields) < MOST_FIELDS:
            self.fields.update(part, *hands)
        for fields in (part, *hands, *(part.get("bettors") or ())):
            self._clean_amounts(fields, is_own=is_own)
            if not is_own:
                _clean_marks(fields, flaws, cleaned)
        for hand in hands:
            hand.pop("base", None)  # Only a table's rows have bases of their own.
        time, key = part.get("played_at"), _key(part)
        self.has_times |= time not in (None, "")
        if isinstance(time, str):
            self._spellings.see_times([time])
        self._by_hand = len(hands) == 1
        moment = "" if time in (None, "") else f"{time}\t{part.get('table')}"
        return Run(key, content, moment, self._by_hand and key is None, int(not is_own or len(hands) < 2))

    def _clean_amounts(self, fields: dict[str, Any], *, is_own: bool) -> None:
        for name in AMOUNT_COLUMNS:
            kind = type(value := fields.get(name))
            if kind is Decimal:
                fields[name] = Decimal(clean_amount(str(value)))
            elif kind is str:
                self._spellings.see_amounts([value])
                if not is_own:
                    fields[name] = (clean_bet if name == "bet" else clean_amount)(value)


def _clean_marks(fields: dict[str, Any], flaws: list[Flaw], cleaned: list[tuple[str, str, str]]) -> None:
    """Cleans what came from a table's cells, as the columns of a table are cleaned."""
    for name in ("banker", "robot", "partial"):
        if isinstance(value := fields.get(name), str):
            fields[name] = BITS.get(value, value)
    for name in ("ref", "table", "player"):
        if isinstance(value := fields.get(name), str) and not value.isalnum():
            try:
                fields[name] = clean_id(read_cell(value), "" if name == "ref" else FLOAT)
            except RulesError as error:
                flaws.append(Flaw.of(error, name))
            if name != "table" and "," in value and fields[name] != value:
                cleaned.append((name, value, fields[name]))


def _key(part: dict[str, Any]) -> str | None:
    ref = part.get("ref")
    return None if ref is None else unicodedata.normalize("NFC", str(ref).strip()) or None
