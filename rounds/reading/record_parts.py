"""Runs a mapping on a batch of records, cleans the parts that it gives, and makes runs of them to spool."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, islice
from typing import Any
from zlib import crc32

from rounds.core.spreadsheets import unguard
from rounds.reading.assembler import PlacedPart, is_well_formed
from rounds.reading.cells import AMOUNTS, CLEANERS, IDS, clean_amount
from rounds.reading.records import LONGEST_EVIDENCE, Mapping, Parse, Part, Record, as_json
from rounds.reading.spool import Run, run_of
from rules import RulesError
from rules.engine.errors import Flaw
from rules.engine.messages import printable

MOST_FIELDS = 100
# Skipped records are sampled by their kind, so that a few rounds show among any number of heartbeats.
SAMPLES_OF_A_KIND, MOST_SAMPLES = 16, 500


class OwnJson:
    """Each record is a round. Only a server's log, whose lines have a prefix, has other events between."""

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, list[Any]]]:
        for record in records:
            if isinstance(record.value, dict):
                record.value.pop("base", None)  # Our own bets are whole stakes.
            is_event = record.error or (record.prefix and not record.value.keys() & {"ref", "hands"})
            yield record, [] if is_event else [record.text if record.value is None else record.value]


@dataclass
class MappedRecords:
    """What a mapping made of some records. Each batch gets its own, in whichever process maps it."""

    # How many parts were given, and how many records, or entries of one, gave none.
    parts: int = 0
    skipped: int = 0
    skipped_samples: dict[object, Record] = field(default_factory=dict)
    # The first record that gave a part.
    sample: str = ""
    has_rounds: bool = False
    # The names that rounds and their hands have used.
    fields: set[str] = field(default_factory=set)
    # For the parts whose bets are multiples, whether they give the base stake too.
    gives_base: set[bool] = field(default_factory=set)

    # These are the batch's own, and `extend` does not gather them.
    runs: list[Run] = field(default_factory=list)
    times: list[str] = field(default_factory=list)
    amounts: dict[str, None] = field(default_factory=dict)
    lines_without_json: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, mapping: Mapping, parse: Parse, pieces: list[tuple[int, Any]]) -> "MappedRecords":
        batch, parsed = cls(), [(line, parse(line, piece)) for line, piece in pieces]
        batch.lines_without_json = [line for line, records in parsed if not records]
        for record, parts in mapping.parts([record for _line, records in parsed for record in records]):
            batch._add(record, iter(parts), is_own=isinstance(mapping, OwnJson))
        return batch

    def extend(self, later: "MappedRecords") -> None:
        self.parts += later.parts
        self.skipped += later.skipped
        self.sample = self.sample or later.sample
        self.has_rounds |= later.has_rounds
        self.fields |= later.fields if len(self.fields) < MOST_FIELDS else set()
        self.gives_base |= later.gives_base
        for record in later.skipped_samples.values():
            self.offer_sample(record)

    def _add(self, record: Record, parts: Iterator[Any], *, is_own: bool) -> None:
        if record.error:
            self.has_rounds |= record.text.startswith("{")
            self.runs.append(
                run_of(None, PlacedPart.of(None, record, printable(record.text)), is_a_hand=None)
            )
            return
        # A document may give so many parts that they are only made as they are needed.
        first = list(islice(parts, 2)) or [None]
        for part in chain(first, parts):
            if part is None:
                self.skipped += 1
                self.offer_sample(record)
                continue
            self.parts += 1
            self.sample = self.sample or record.sample
            self.has_rounds |= isinstance(part, dict) or not is_own
            # Refusals with the same evidence are kept once, so each round's must differ.
            text = record.text if len(first) == 1 else as_json(part)
            if len(first) > 1 and len(record.text) <= LONGEST_EVIDENCE:
                text = f"{record.text}\n{text}"
            placed = PlacedPart.of(part, record, text, stands_alone=is_own)
            self.runs.append(self._run(placed) if is_well_formed(part) else run_of(_key(part), placed))

    def offer_sample(self, record: Record) -> None:
        """Within its kind, a record's checksum is its lot."""
        if len(record.text) <= LONGEST_EVIDENCE:
            keys = tuple(record.value) if isinstance(record.value, dict) else ()
            place = record.table, keys, len(record.text).bit_length(), _lot(record) % SAMPLES_OF_A_KIND
            if place in self.skipped_samples or len(self.skipped_samples) < MOST_SAMPLES:
                self.skipped_samples[place] = min(self.skipped_samples.get(place, record), record, key=_lot)

    def _run(self, placed: PlacedPart) -> Run:
        part: Part = placed.data
        hands = part.get("hands") or ()
        # An export's further fields are our own results.
        if "rules_options" not in part and len(self.fields) < MOST_FIELDS:
            self.fields.update(part, *hands)
        for fields in (part, *hands, *(part.get("bettors") or ())):
            for name, value in fields.items():
                if name in CLEANERS and type(value) in (str, Decimal):
                    fields[name] = self._cleaned(name, value, placed)
        for hand in hands:
            hand.pop("base", None)  # Only a table's rows have bases of their own.
        if "base" in part:
            self.gives_base.add(part["base"] not in (None, "", []))
        if isinstance(settlements := part.get("settlements"), list) and len(settlements) > 1:
            placed.notes.append("corrected")
        moment = ""
        if (time := part.get("played_at")) not in (None, ""):
            self.times.append(str(time))
            moment = f"{time}\t{part.get('table')}"
        size = 0 if placed.stands_alone and len(hands) > 1 else 1
        return run_of(_key(part), placed, moment, size, is_a_hand=len(hands) == 1)

    def _cleaned(self, name: str, value: str | Decimal, placed: PlacedPart) -> object:
        """As the cells of a table are cleaned, which is where a record may have come from."""
        if isinstance(value, Decimal):
            return Decimal(clean_amount(str(value))) if name in AMOUNTS else value
        if name in AMOUNTS:
            self.amounts[value] = None
        try:
            clean = value if placed.stands_alone else CLEANERS[name](value)
        except RulesError as error:
            placed.flaws.append(Flaw.of(error, name))
            return value
        if clean != value and name in IDS and clean != unguard(value):
            placed.cleaned.append((name, value, clean))
        return clean


def _lot(record: Record) -> int:
    return crc32(record.text.encode(errors="replace"))


def _key(part: object) -> str | None:
    ref = part.get("ref") if isinstance(part, dict) else None
    return None if ref is None else unicodedata.normalize("NFC", str(ref).strip()) or None
