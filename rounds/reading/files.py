"""Reads the files of one import into a spool, and then gives their rounds."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from shutil import copyfileobj
from typing import IO

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.profile import IGNORE, Profile
from rounds.reading.columns import (
    AMOUNT_COLUMNS,
    MOST_TITLE_ROWS,
    is_export_header,
    is_header,
    locate,
)
from rounds.reading.containers import read_member
from rounds.reading.grouping import Grouper
from rounds.reading.json_records import value_of
from rounds.reading.json_rounds import LONGEST_EVIDENCE, JsonRound, hands_of, keys_of, rows_of_objects
from rounds.reading.layouts import ShippedProfile, recognise, unknown_layout, unknown_table
from rounds.reading.mapped_rounds import MappedPart, MappedRound
from rounds.reading.mapping import Mapper, MappingStop, header_row, records_of
from rounds.reading.options import Reading
from rounds.reading.packing import BLOCK, Member, Unpacker, size_of
from rounds.reading.plain_rows import PlainRows
from rounds.reading.records import FileRound, Record, RowTable
from rounds.reading.spellings import Spellings
from rounds.reading.spool import MAPPED, WHOLE, Run, Spool, Spooled, content_of
from rounds.reading.stop import Origin, Stop
from rounds.reading.table_rounds import PlacedRow, TableRound
from rounds.reading.warnings import ReadingWarnings
from rules import RulesError, RuleSet
from rules.engine.exact_json import loosely_parsed
from rules.engine.messages import Message, listing, printable, quote
from rules.engine.named import NamedRules

# A server's log may start with many records of other kinds.
RECORDS_LOOKED_AT, CHARACTERS_LOOKED_AT = 5000, 5 * BLOCK
MOST_FIELDS = 100
RUNS_BETWEEN_REPORTS = 500


class FileReader:
    """Call `copy` once, and then `rounds`. What it found out stays readable after a `Stop`."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.warnings = ReadingWarnings()
        self.encodings: dict[str, None] = {}
        self.recognised: ShippedProfile | None = None
        # A record to write a mapping against: one that it failed on, or that gave a round, or the first.
        self.sample = ""
        # How many records the mapping gave rounds for, and how many it gave none for.
        self.mapped = self.skipped = 0
        self.has_sheets = False
        self._spellings = Spellings()
        self.grouper = Grouper(reading.conventions.profile, self._spellings, self.warnings)
        self._spool = Spool()
        # By the layout's number. Few are kept, because each remembers many cells.
        self._shortcut = lru_cache(maxsize=2)(lambda number: PlainRows(self.grouper.layouts[number]))
        self._mapper: Mapper | None = None
        self._has_objects = self._has_workbook = False
        # The names that rounds in JSON have used.
        self._fields: set[str] = set()

    def close(self) -> None:
        self._spool.close()
        if self._mapper:
            self._mapper.close()

    def copy(self, files: Sequence[Member], report: Callable[[float], object] = lambda share: None) -> None:
        """Reads every file to its end. `report` is told how much of that is done, from 0 to 1."""
        unpacker = Unpacker(self.reading.unpacked_limit)
        for member in chain.from_iterable(map(unpacker.members, files)):
            self._spool.add(_reported(self._runs_of(member), member, size_of(member.file) or 1, report))
        if self._mapper:
            self._mapper.close()
        self.grouper.finish()
        self._check_names()
        if self.skipped and not self.mapped:
            cause = Message("The mapping gave no round for any of the %(count)s records.", count=self.skipped)
            raise Stop(cause, "mapping")
        if not (self.grouper.rows_read or self._has_objects):
            raise Stop(Message("The file holds no rounds."))
        if self.grouper.has_strays:
            self._spool.adopt_strays()

    @cached_property
    def conventions(self) -> Conventions:
        """With the recognised profile, and with the date order and decimal mark that the files have shown."""
        profile = self._spellings.settle(self._profile, typed_numbers=self._has_workbook)
        return replace(self.reading.conventions, profile=profile)

    def rounds(self) -> Iterator[tuple[FileRound, float]]:
        """In the order of their first records, each with how much of the files lies before it."""
        return ((self.file_round(spooled), share) for spooled, share in self.spooled())

    def spooled(self) -> Iterator[tuple[Spooled, float]]:
        """`rounds` without the work of `file_round`, which a forked process can do."""
        size = self._spool.size
        return ((spooled, spooled[1] / size) for spooled in self._spool.rounds())

    def file_round(self, spooled: Spooled) -> FileRound:
        kind, head, runs = spooled
        if kind == WHOLE:
            return JsonRound(_record(*content_of(runs[0])))
        if kind == MAPPED:
            return MappedRound(
                [MappedPart(_record(*record), text) for text, *record in map(content_of, runs)]
            )
        grouper, unfinished = self.grouper, False
        rows: list[PlacedRow] = []
        for layout_number, run in map(content_of, runs):
            layout = grouper.layouts[layout_number]
            rows += [(layout, line, cells, flaw) for line, cells, flaw in run]
            unfinished = unfinished or (layout_number, rows[-1][1]) in grouper.unfinished
        is_sound = not any(flaw for _layout, _line, _cells, flaw in rows)
        return TableRound(
            rows,
            scattered=runs[-1][0] - head >= len(runs),
            usual_widths=self._usual_widths,
            unfinished=unfinished,
            long_clocks=grouper.has_long_clocks,
            shortcut=self._shortcut(layout_number) if len(runs) == 1 and is_sound else None,
        )

    @cached_property
    def _usual_widths(self) -> frozenset[int]:
        """Some programs leave out empty cells at the end of a row, or add one. A rare width is damage."""
        widths, rare = self.grouper.widths, max(1, self.grouper.rows_read / 50)
        return frozenset(width for width, rows in widths.items() if rows > rare)

    @property
    def _profile(self) -> Profile:
        own = self.reading.conventions.profile
        return own.over(Profile.from_options(self.recognised.options)) if self.recognised else own

    def _runs_of(self, member: Member) -> Iterator[Run]:
        is_known, unknown = False, []
        for content in read_member(member, self.reading, self.warnings, self.encodings):
            if not isinstance(content, RowTable):
                is_known = True
                yield from self._runs_of_records(content, member.origin)
                continue
            self.has_sheets |= bool(content.name)
            self._has_workbook |= bool(content.origin.sheet)
            top = list(islice(content.rows, MOST_TITLE_ROWS))
            content.rows, header, layouts = (
                chain(top, content.rows),
                header_row(top),
                len(self.grouper.layouts),
            )
            if header and not is_export_header(header) and self._is_mapped(header):
                is_known = True
                yield from self._mapped_runs(records_of(content, header))
                continue
            first = _first_record(replace(content, rows=iter(top)), header)
            self.sample = self.sample or first
            yield from self.grouper.runs(content)
            if len(self.grouper.layouts) > layouts:
                is_known = True
            elif header:
                unknown.append((content, header, first))
        if unknown and not is_known:
            _table, header, self.sample = max(unknown, key=lambda found: len(found[2]))
            header = header if self.grouper.layouts else self.grouper.likeliest
            raise unknown_table(member.origin, header, self.sample, self._profile.columns)
        for kind, name in {
            ("sheet" if table.origin.sheet else "table", table.name): 0 for table, *_ in unknown
        }:
            self.warnings.add(kind, quote(name))

    def _runs_of_records(self, records: Iterator[Record], origin: Origin) -> Iterator[Run]:
        """The first records say what kind they all are."""
        seen: list[Record] = []
        fields: dict[str, None] = {}
        size = 0
        for record in records:
            seen.append(record)
            keys, size = keys_of(record), size + len(record.text)
            self.sample = self.sample or record.text
            if "rules_options" not in keys and self._is_mapped(keys):
                return self._mapped_runs(chain(seen, records))
            if "hands" in keys and "ref" in keys:
                break
            if is_header(keys, self._profile.columns) and "hands" not in keys:
                return self.grouper.runs(RowTable(origin, rows_of_objects(chain(seen, records))))
            fields |= dict.fromkeys(keys)
            if len(seen) >= RECORDS_LOOKED_AT or size > CHARACTERS_LOOKED_AT:
                break
        if fields and not {"ref", "played_at"} & {*fields, *keys}:
            raise unknown_layout(origin, list(fields))
        return self._own_runs(chain(seen, records))

    def _is_mapped(self, fields: Sequence[str]) -> bool:
        if self.reading.conventions.profile.mapping:
            return True
        found = recognise(fields) if self.reading.recognises else None
        if found and self.recognised not in (None, found):
            raise Stop(Message("These files are in different servers' layouts. Import them one at a time."))
        self.recognised = found or self.recognised
        return found is not None

    def _own_runs(self, records: Iterable[Record]) -> Iterator[Run]:
        for record in records:
            data = loosely_parsed(record.text)
            if record.prefixed and isinstance(data, dict) and not data.keys() & {"ref", "hands"}:
                self.skipped += 1
                continue
            self._has_objects |= record.text.startswith("{")
            self.mapped += record.prefixed
            # The key is the ref, so that a round that is in the files twice meets itself.
            key = self._look_at(data) or f" {hash(record)}"
            yield Run(key, (*record.origin, record.line, record.text), kind=WHOLE)

    def _mapped_runs(self, records: Iterable[Record]) -> Iterator[Run]:
        self._mapper = self._mapper or Mapper(self._profile.mapping or ".", self.reading.mapping_seconds)
        try:
            for record, texts in self._mapper.map(self._sampled(records)):
                if texts is None:
                    yield from self._own_runs([record])
                    continue
                if texts and not self.mapped:
                    self.sample, self._has_objects = record.text, True
                self.mapped += bool(texts)
                self.skipped += not texts
                for text in texts:
                    # Refusals with the same evidence are kept once, so each round's must differ.
                    is_long = len(record.text) > LONGEST_EVIDENCE
                    evidence = (
                        record.text if len(texts) == 1 else text if is_long else f"{record.text}\n{text}"
                    )
                    key = (
                        self._look_at(loosely_parsed(text)) or f" {hash((record.origin, record.line, text))}"
                    )
                    yield Run(key, (text, *record.origin, record.line, evidence), kind=MAPPED)
        except MappingStop as stop:
            self.sample = stop.record.text
            raise

    def _sampled(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self.sample = self.sample or record.text
            yield record

    def _look_at(self, data: object) -> str:
        """Gathers what a round shows of the file's names and spellings, and gives its ref."""
        if not isinstance(data, dict):
            return ""
        hands = hands_of(data)
        self._spellings.see_times([str(data.get("played_at"))])
        amounts = (hand.get(name) for hand in hands for name in AMOUNT_COLUMNS)
        self._spellings.see_amounts([amount for amount in amounts if isinstance(amount, str)])
        # An export's further fields are our own results.
        if "rules_options" not in data and len(self._fields) < MOST_FIELDS:
            self._fields.update(data, *hands)
        return "" if data.get("ref") is None else str(data["ref"]).strip()

    def _check_names(self) -> None:
        """Says which names played no part, and stops if one of them was chosen for this very import."""
        chosen, conventions, layouts = (
            self.reading.chosen.columns,
            self.reading.conventions,
            self.grouper.layouts,
        )
        for theirs, ours in chosen.items():
            if ours not in (theirs, IGNORE) and self._fields.issuperset(theirs.split("+")):
                raise Stop(
                    Message("Columns can be renamed or joined only in a table, and this file is JSON.")
                )
        known = {*conventions.round_readers, *conventions.hand_readers, "hands", "bettors", "rules", "_id"}
        for name in sorted(self._fields - known - ({"base"} if self._mapper else set())):
            self.warnings.add("fields", quote(name))
        for theirs in conventions.profile.columns if layouts else ():
            if not any(layout.is_export or locate(theirs, layout.header) for layout in layouts):
                if theirs in chosen:
                    cause = Message(
                        "The file has no header %(name)s. The headers are %(headers)s.",
                        name=quote(theirs),
                        headers=listing([quote(name) for name in layouts[0].header if name][:40]),
                    )
                    raise Stop(cause, "columns")
                self.warnings.add("unused", quote(theirs))


def records(files: Sequence[Member], options: Reading) -> Iterator[Record]:
    """Every record of every file, sheet and SQL table that can be parsed, as a mapping gets it."""
    options = options.with_profile(mapping=".", columns={})
    for member in chain.from_iterable(map(Unpacker(options.unpacked_limit).members, files)):
        for content in read_member(member, options, ReadingWarnings(), {}):
            table = ""
            if isinstance(content, RowTable):
                top, table = list(islice(content.rows, MOST_TITLE_ROWS)), content.name
                content = records_of(replace(content, rows=chain(top, content.rows)), header_row(top))
            for record in content:
                with suppress(RulesError):
                    yield record._replace(value=value_of(record.text, None), table=table)


@contextmanager
def opened(paths: Sequence[Path]) -> Iterator[list[Member]]:
    """The files of an import. A pipe is copied first, because files are read more than once."""
    with ExitStack() as stack:
        members = []
        for position, path in enumerate(paths):
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if not file.seekable():
                piped, file = file, stack.enter_context(tempfile.TemporaryFile())
                copyfileobj(piped, file)
            origin = Origin(printable(path.name) if len(paths) > 1 else "")
            members.append(Member(path.name, file, origin, position / len(paths), 1 / len(paths)))
        try:
            yield members
        except sqlite3.OperationalError as error:  # Django wraps its own database's, so this is the spool's.
            raise OSError(f"{tempfile.gettempdir()}: {error}") from error


def read_drafts(
    path: Path | Sequence[Path], reading: Reading, *, any_play: bool = False
) -> Iterator[Draft | Refused]:
    """The rounds of one file or several. A `Stop` can come at any of them, so write nothing before the last.

    With `any_play`, for when the rules are not known yet, a round may have a banker or none.
    """
    with opened([path] if isinstance(path, Path) else path) as files, closing(FileReader(reading)) as reader:
        reader.copy(files)
        yield from drafts_of(reader, any_play=any_play)


def drafts_of(rounds: FileReader, *, any_play: bool = False) -> Iterator[Draft | Refused]:
    conventions = rounds.conventions
    preset = "showdown" if conventions.rules.rule_set.has_banker else "classic"
    other = replace(conventions, rules=NamedRules.of(RuleSet.preset(preset)))
    for file_round, _share in rounds.rounds():
        result = file_round.read(conventions)
        if (
            any_play
            and isinstance(result, Refused)
            and "banker_count" in {fault.code for fault in result.faults}
        ):
            again = file_round.read(other)
            result = again if isinstance(again, Draft) else result
        yield result


def _reported(
    runs: Iterable[Run], member: Member, size: int, report: Callable[[float], object]
) -> Iterator[Run]:
    for count, run in enumerate(runs):
        if count % RUNS_BETWEEN_REPORTS == 0:
            report(member.start + member.span * min(member.file.tell() / size, 1))
        yield run


def _first_record(table: RowTable, header: list[str]) -> str:
    with suppress(Stop):
        return next((record.text for record in records_of(table, header)), "")
    return ""


def _record(file: str, sheet: str, line: int, text: str) -> Record:
    return Record(Origin(file, sheet), line, text)
