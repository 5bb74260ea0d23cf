"""Reads the files of one import into a spool, and then gives their rounds."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.profile import IGNORE, Profile
from rounds.core.staging import Staging
from rounds.reading.assembler import FileRound, PlacedPart
from rounds.reading.columns import is_export_header, is_header, locate
from rounds.reading.containers import read_member
from rounds.reading.grouping import Grouper
from rounds.reading.jq_mapping import JqMapping, MappingStop
from rounds.reading.layouts import ShippedProfile, recognise, unknown_layout, unknown_table
from rounds.reading.options import ReadingOptions
from rounds.reading.own_json import OwnJson, rows_of_objects
from rounds.reading.packing import BLOCK, Member, members_of, size_of
from rounds.reading.record_parts import RecordParts
from rounds.reading.records import Mapping, Record, RowTable
from rounds.reading.roles import RoleMapping
from rounds.reading.row_records import records_of, top_of
from rounds.reading.spellings import Spellings
from rounds.reading.spool import JOINED, REPEATED, Run, Spool, Spooled, content_of
from rounds.reading.stop import Origin, Stop
from rounds.reading.table_parts import as_csv, parts_of
from rounds.reading.warnings import ReadingWarnings
from rules.engine.messages import Message, listing, printable, quote

# A server's log may start with many records of other kinds.
RECORDS_LOOKED_AT, CHARACTERS_LOOKED_AT = 5000, 5 * BLOCK
RUNS_BETWEEN_REPORTS = 500
_CORRECTED = ("corrected", "void", "withdrawn")


class FileReader:
    """Call `copy` once, and then `rounds`. What it found out stays readable after a `Stop`."""

    def __init__(self, options: ReadingOptions) -> None:
        self.options = options
        self.warnings = ReadingWarnings()
        self.encodings: dict[str, None] = {}
        self.recognised: ShippedProfile | None = None
        self.has_sheets = False
        self._spellings, self._spool = Spellings(), Spool()
        self._tables = Grouper(options.conventions.profile, self._spellings, self.warnings)
        self._parts = RecordParts(self._spellings)
        self._mapping: Mapping | None = None
        self._files: Sequence[Member] = ()
        self._first_record = self._failed_record = ""
        self._has_workbook = False

    def close(self) -> None:
        self._spool.close()
        if isinstance(self._mapping, JqMapping):
            self._mapping.close()

    def copy(self, files: Sequence[Member], report: Callable[[float], object] = lambda share: None) -> None:
        """Reads every file to its end. `report` is told how much of that is done, from 0 to 1."""
        self._files = files
        if self._profile.roles or self._profile.mapping:
            self._mapping_for(())
        try:
            for member in members_of(files, self.options):
                self._spool.add(_reported(self._runs_of(member), member, size_of(member.file) or 1, report))
        except MappingStop as stop:
            self._failed_record = stop.record.text
            raise
        except MemoryError:
            cause = Message(
                "A record of this file needs more memory than there is. Split it into smaller ones."
            )
            raise Stop(cause, code="too_long") from None
        if isinstance(self._mapping, JqMapping):
            self._mapping.close()
        self._tables.finish()
        self._check_names()
        if self.skipped and not self._parts.mapped:
            cause = Message("The mapping gave no round for any of the %(count)s records.", count=self.skipped)
            raise Stop(cause, "mapping")
        if not (self._tables.rows_read or self._parts.has_rounds):
            raise Stop(Message("The file holds no rounds."))
        self._spool.finish()

    @cached_property
    def conventions(self) -> Conventions:
        """With the recognised profile, and with the date order and decimal mark that the files have shown."""
        profile = self._spellings.settle(self._profile, typed_numbers=self._has_workbook)
        return replace(self.options.conventions, profile=profile)

    @property
    def skipped(self) -> int:
        """How many records, or entries of one, the mapping gave nothing for."""
        return self._parts.skipped

    @property
    def skipped_samples(self) -> list[Record]:
        return self._parts.skipped_samples

    @property
    def sample(self) -> str:
        """A record to write a mapping against: one that it failed on, or that gave a round, or the first."""
        return self._failed_record or self._parts.sample or self._first_record

    @property
    def header(self) -> list[str]:
        """The first header, or else the row that is most like one, for someone to choose the columns from."""
        return self._tables.likeliest

    @property
    def is_table(self) -> bool:
        return bool(self._tables.layouts)

    @property
    def ignored_columns(self) -> list[str]:
        return list(dict.fromkeys(name for layout in self._tables.layouts for name in layout.ignored))

    @property
    def lacks_times(self) -> bool:
        """The rounds then have a stand-in for a time, so that they can be checked, and must not be stored."""
        return isinstance(self._default_time, datetime)

    def no_times(self) -> Stop:
        return Stop(Message("The log holds no times, so give the day on which it was played."), "date")

    def rounds(self) -> Iterator[tuple[FileRound, float]]:
        """In the order of their first records, each with how much of the files lies before it."""
        return ((self.file_round(spooled), share) for spooled, share in self.spooled())

    def spooled(self) -> Iterator[tuple[Spooled, float]]:
        """`rounds` without the work of `file_round`, which a forked process can do."""
        return ((spooled, spooled[1] / self._spool.size) for spooled in self._spool.rounds())

    def file_round(self, spooled: Spooled) -> FileRound:
        kind, head, runs = spooled
        found = FileRound([], "", default_time=self._default_time)
        notes = {"repeated": kind == REPEATED, "unfinished": False, "corrected": False}
        if kind != JOINED and len(runs) > 1:
            found.rival, runs = self.file_round((kind, head, runs[:1])), runs[1:]
        found.scattered = runs[-1][0] - head >= len(runs)
        tables, texts, rows = self._tables, {}, []
        for content in map(content_of, runs):
            if len(content) == 2:
                number, run = content
                layout = tables.layouts[number]
                found.parts += parts_of(run, layout, tables, is_all=len(runs) == 1)
                notes["unfinished"] |= (number, run[-1][0]) in tables.unfinished
                notes["corrected"] |= found.parts[0].data.get("status") in _CORRECTED
                rows.append((layout.header, run))
            else:
                data, file, sheet, line, text, flaws, cleaned, found.stands_alone = content
                found.parts.append(PlacedPart(data, Origin(file, sheet), (line,), text, flaws, cleaned))
                settlements = data.get("settlements") if isinstance(data, dict) else None
                notes["corrected"] |= isinstance(settlements, list) and len(settlements) > 1
                texts[text] = None
        found.evidence = (as_csv(rows[0][0], [run for _header, run in rows]) if rows else "") + "\n".join(
            texts
        )
        found.notes = set(filter(notes.get, notes))
        return found

    @cached_property
    def _default_time(self) -> datetime | str | None:
        if self._parts.has_times or any("played_at" in layout.places for layout in self._tables.layouts):
            return None
        day = self._profile.date
        # At noon, the day is the same for most who look at it from another zone.
        noon = f"{day}T12:00:00{'' if self.options.conventions.zone else 'Z'}"
        return noon if day else datetime.now(UTC).replace(microsecond=0)

    @property
    def _profile(self) -> Profile:
        own = self.options.conventions.profile
        return own.over(Profile.from_options(self.recognised.options)) if self.recognised else own

    def _mapping_for(self, fields: Sequence[str]) -> Mapping | None:
        """The profile's own mapping, or that of the shipped profile which these fields are recognised by."""
        own = self.options.conventions.profile
        if not (own.mapping or own.roles):
            found = recognise(fields) if self.options.recognises else None
            if found is None:
                return None
            if self.recognised not in (None, found):
                raise Stop(
                    Message("These files are in different servers' layouts. Import them one at a time.")
                )
            self.recognised = found
        if self._mapping is None:
            program, seconds = self._profile.mapping or ".", self.options.mapping_seconds
            self._mapping = RoleMapping(own.roles) if own.roles else JqMapping(program, seconds)
            self._mapping.look_ahead(records(self._files, self.options))
        return self._mapping

    def _runs_of(self, member: Member) -> Iterator[Run]:
        is_known, unknown = False, []
        for content in read_member(member, self.options, self.warnings, self.encodings):
            if not isinstance(content, RowTable):
                is_known = True
                yield from self._runs_of_records(content, member.origin)
                continue
            self.has_sheets |= bool(content.name)
            self._has_workbook |= bool(content.origin.sheet)
            (top, header), layouts, first = top_of(content), len(self._tables.layouts), ""
            with suppress(Stop):
                first = next((row.text for row in records_of(replace(content, rows=iter(top)), header)), "")
            self._first_record = self._first_record or first
            if header and not is_export_header(header) and (mapping := self._mapping_for(header)):
                is_known = True
                yield from self._parts.runs(records_of(content, header), mapping)
                continue
            yield from self._tables.runs(content)
            if len(self._tables.layouts) > layouts:
                is_known = True
            elif header:
                unknown.append((content, header, first))
        if unknown and not is_known:
            _table, header, self._first_record = max(unknown, key=lambda found: len(found[2]))
            header = header if self._tables.layouts else self._tables.likeliest
            raise unknown_table(member.origin, header, self._first_record, self._profile)
        for kind, name in {
            ("sheet" if table.origin.sheet else "table", table.name): 0 for table, *_ in unknown
        }:
            self.warnings.add(kind, quote(name))

    def _runs_of_records(self, rest: Iterator[Record], origin: Origin) -> Iterator[Run]:
        """The first records say what kind they all are."""
        seen: list[Record] = []
        fields: dict[str, None] = {}
        size = 0
        for record in rest:
            seen.append(record)
            keys, size = list(record.value) if isinstance(record.value, dict) else [], size + len(record.text)
            self._first_record = self._first_record or record.text
            if "rules_options" not in keys and (mapping := self._mapping_for(keys)):
                return self._parts.runs(chain(seen, rest), mapping)
            if "hands" not in keys and is_header(keys, self._profile):
                return self._tables.runs(RowTable(origin, rows_of_objects(chain(seen, rest))))
            fields |= dict.fromkeys(keys)
            if {"ref", "hands"} <= {*keys} or len(seen) >= RECORDS_LOOKED_AT or size > CHARACTERS_LOOKED_AT:
                break
        if fields and fields.keys().isdisjoint({"ref", "played_at"}):
            raise unknown_layout(origin, list(fields))
        return self._parts.runs(chain(seen, rest), OwnJson())

    def _check_names(self) -> None:
        """Says which names played no part, and stops if one of them was chosen for this very import."""
        conventions, chosen = self.options.conventions, self.options.chosen.columns
        fields, layouts = self._parts.fields, self._tables.layouts
        if conventions.profile.roles:
            return
        for theirs, ours in chosen.items():
            if ours not in (theirs, IGNORE) and fields.issuperset(theirs.split("+")):
                raise Stop(
                    Message("Columns can be renamed or joined only in a table, and this file is JSON.")
                )
        known = {*conventions.round_readers, *conventions.hand_readers, "hands", "bettors", "rules", "_id"}
        for name in sorted(fields - known - ({"base"} if self._mapping else set())):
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


def records(files: Sequence[Member], options: ReadingOptions) -> Iterator[Record]:
    """Every sound record of every file, sheet and SQL table, as a mapping gets it."""
    options = options.with_profile(mapping=".")
    for member in members_of(files, options):
        for content in read_member(member, options, ReadingWarnings(), {}):
            found = records_of(content, top_of(content)[1]) if isinstance(content, RowTable) else content
            yield from (record for record in found if not record.error)


@contextmanager
def opened(paths: Sequence[Path]) -> Iterator[list[Member]]:
    """The files of an import. A pipe is copied first, because files are read more than once."""
    with ExitStack() as stack:
        members: list[Member] = []
        parsed: dict[tuple[float, str], Staging[Any]] = {}
        stack.callback(lambda: [kept.__exit__() for kept in parsed.values()])
        for position, path in enumerate(paths):
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            if not file.seekable():
                piped, file = file, stack.enter_context(tempfile.TemporaryFile())
                copyfileobj(piped, file)
            origin = Origin(printable(path.name) if len(paths) > 1 else "")
            members.append(Member(path.name, file, origin, position / len(paths), 1 / len(paths), parsed))
        try:
            yield members
        except sqlite3.OperationalError as error:  # Django wraps its own database's, so this is the spool's.
            raise OSError(f"{tempfile.gettempdir()}: {error}") from error


def read_drafts(path: Path | Sequence[Path], options: ReadingOptions) -> Iterator[Draft | Refused]:
    """The rounds of one file or several. A `Stop` can come at any, so write nothing before the last."""
    with opened([path] if isinstance(path, Path) else path) as files, closing(FileReader(options)) as reader:
        reader.copy(files)
        if reader.lacks_times:
            raise reader.no_times()
        for found, _share in reader.rounds():
            yield found.read(reader.conventions)


def _reported(
    runs: Iterable[Run], member: Member, size: int, report: Callable[[float], object]
) -> Iterator[Run]:
    for count, run in enumerate(runs):
        if count % RUNS_BETWEEN_REPORTS == 0:
            report(member.start + member.span * min(member.file.tell() / size, 1))
        yield run
