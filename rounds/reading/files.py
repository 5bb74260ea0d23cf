"""Reads the files of one import into a spool, and then gives their rounds."""

import sqlite3
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any

from rounds.core.conventions import Conventions
from rounds.core.profile import IGNORE, Profile
from rounds.core.staging import Spread, Staging, in_batches, in_this_process
from rounds.reading.assembler import FileRound, PlacedPart
from rounds.reading.formats import read_member
from rounds.reading.jq_mapping import JqMapping, MappingStop
from rounds.reading.layouts import ShippedProfile, recognise, unknown_layout, unknown_table, with_mapping
from rounds.reading.options import ReadingOptions
from rounds.reading.packing import BLOCK, Member, members_of, size_of
from rounds.reading.record_parts import MappedRecords, OwnJson
from rounds.reading.records import Mapping, Record, RowTable, Unparsed
from rounds.reading.roles import RoleMapping
from rounds.reading.spellings import Spellings
from rounds.reading.spool import JOINED, REPEATED, Run, Spool, Spooled, content_of
from rounds.reading.stop import Origin, Stop
from rounds.reading.tables.as_records import records_of, rows_of
from rounds.reading.tables.columns import is_export_header, is_header, locate
from rounds.reading.tables.grouping import Grouper
from rounds.reading.tables.parts import parts_of
from rounds.reading.warnings import ReadingWarnings
from rules.engine.messages import Message, listing, printable, quote

# A server's log may start with many records of other kinds.
RECORDS_LOOKED_AT, CHARACTERS_LOOKED_AT = 5000, 5 * BLOCK
# A batch is a tenth of a second's work or so. Long records make it smaller, so that memory stays flat.
RECORDS_AT_ONCE = 500


class FileReader:
    """Call `copy` once, and then walk the `spool`. What it found out stays readable after a `Stop`."""

    def __init__(self, options: ReadingOptions, spread: Spread = in_this_process) -> None:
        self.options, self.spread = options, spread
        self.warnings, self._spellings, self.spool = ReadingWarnings(), Spellings(), Spool()
        self.tables = Grouper(options.conventions.profile, self._spellings, self.warnings)
        self.mapped = MappedRecords()
        self.encodings: dict[str, None] = {}
        self.recognised: ShippedProfile | None = None
        self.has_sheets = self._has_workbook = False
        self._mapping: Mapping | None = None
        self._is_mapped = bool(options.conventions.profile.mapping or options.conventions.profile.roles)
        self._files: Sequence[Member] = ()
        self._first_record = ""

    def close(self) -> None:
        self.spool.close()

    def copy(self, files: Sequence[Member], report: Callable[[float], object] = lambda share: None) -> None:
        """Reads every file to its end. `report` is told how much of that is done, from 0 to 1."""
        self._files = files
        try:
            if self._is_mapped:
                self._mapping_for(())
            for member in members_of(files, self.options):
                size = size_of(member.file) or 1
                with closing(self._runs_of(member)) as batches:
                    for runs in batches:
                        self.spool.add(runs)
                        report(member.start + member.span * min(member.file.tell() / size, 1))
        except MappingStop as stop:
            self.mapped.sample = stop.record.sample
            raise
        except MemoryError:
            raise too_large_a_record() from None
        finally:
            if isinstance(self._mapping, JqMapping):
                self._mapping.close()
        self.tables.finish()
        self._check_names()
        if (skipped := self.mapped.skipped) and not self.mapped.parts:
            cause = Message("The mapping gave no round for any of the %(count)s records.", count=skipped)
            raise Stop(cause, "mapping")
        if not (self.tables.rows_read or self.mapped.has_rounds):
            raise Stop(Message("The file holds no rounds."))
        if self._profile.base is not None and False not in self.mapped.gives_base:
            self.warnings.add("base", "base")
        self.spool.finish()

    @cached_property
    def conventions(self) -> Conventions:
        """With the recognised profile, and with the date order and decimal mark that the files have shown."""
        profile = self._spellings.settle(self._profile, typed_numbers=self._has_workbook)
        return replace(self.options.conventions, profile=profile)

    @property
    def sample(self) -> str:
        """A record to write a mapping against: one that it failed on, or that gave a round, or the first."""
        return self.mapped.sample or self._first_record

    @property
    def lacks_times(self) -> bool:
        """The rounds then have a stand-in for a time, so that they can be checked, and must not be stored."""
        return not (self._spellings.days or self._profile.date)

    def file_round(self, spooled: Spooled) -> FileRound:
        """This is apart from walking the spool, so that a forked process can do it."""
        kind, head, runs = spooled
        found = FileRound([], default_time=self._default_time)
        if kind != JOINED and len(runs) > 1:
            found.rival, runs = self.file_round((kind, head, runs[:1])), runs[1:]
        found.scattered = runs[-1][0] - head >= len(runs)
        for content in map(content_of, runs):
            is_a_part = isinstance(content, PlacedPart)
            found.parts += [content] if is_a_part else parts_of(content, self.tables, is_all=len(runs) == 1)
        if kind == REPEATED:
            found.notes.add("repeated")
        return found

    @cached_property
    def _default_time(self) -> datetime | str | None:
        if self.lacks_times:
            return datetime.now(UTC).replace(microsecond=0)
        # At noon, the day is the same for most who look at it from another zone.
        noon = f"{self._profile.date}T12:00:00{'' if self.options.conventions.zone else 'Z'}"
        return None if self._spellings.days else noon

    @property
    def _profile(self) -> Profile:
        own = self.options.conventions.profile
        return own.over(Profile.from_options(self.recognised.options)) if self.recognised else own

    def _mapping_for(self, fields: Sequence[str]) -> Mapping | None:
        """The profile's own mapping, or that of the shipped profile which these fields are recognised by."""
        own = self.options.conventions.profile
        if not self._is_mapped:
            if not (found := self.options.recognises and recognise(fields)):
                return None
            if self.recognised not in (None, found):
                cause = Message("These files are in different servers' layouts. Import them one at a time.")
                raise Stop(cause)
            self.recognised = found
        elif own.mapping and self._mapping is None:
            self.recognised = with_mapping(own.mapping)
        if self._mapping is None and own.roles:
            self._mapping = RoleMapping(own.roles)
            self._mapping.look_ahead(records(self._files, self.options))
        elif self._mapping is None:
            self._mapping = JqMapping(self._profile.mapping or ".", self.options.mapping_seconds)
        return self._mapping

    def _runs_of(self, member: Member) -> Generator[list[Run], None, None]:
        is_known, unknown = False, {}
        for content in read_member(
            member, self.options, self.warnings, self.encodings, is_mapped=self._is_mapped
        ):
            if isinstance(content, Unparsed):
                yield from self._runs_of_json(content, member.origin)
                return
            self.has_sheets |= bool(content.name)
            self._has_workbook |= bool(content.origin.sheet)
            (header, first, rows), layouts = records_of(content), len(self.tables.layouts)
            text = first[0].sample if first else ""
            self._first_record = self._first_record or text
            mapping = self._mapping_for(header) if header and not is_export_header(header) else None
            yield from self._runs_of_records(rows, mapping) if mapping else self.tables.runs(content)
            if mapping or len(self.tables.layouts) > layouts:
                is_known = True
            elif header:
                unknown[content.name, "sheet" if content.origin.sheet else "table"] = header, text
                for record in first:
                    self.mapped.offer_sample(record)
        if unknown and not is_known:
            header, self._first_record = max(unknown.values(), key=lambda found: len(found[1]))
            header = header if self.tables.layouts else self.tables.likeliest
            raise unknown_table(member.origin, header, self._first_record, self._profile)
        for name, kind in unknown:
            self.warnings.add(kind, quote(name))

    def _runs_of_json(self, found: Unparsed, origin: Origin) -> Iterator[list[Run]]:
        """The first records say what kind they all are."""
        seen, fields, size = list[tuple[int, str]](), dict[str, None](), 0
        whole = replace(found, pieces=chain(seen, found.pieces))
        for line, piece in found.pieces:
            seen.append((line, piece))
            size, keys = size + len(piece), []
            for record in found.parse(line, piece)[:1]:
                self._first_record = self._first_record or record.sample
                keys = list(record.value) if isinstance(record.value, dict) else []
            if "rules_options" not in keys and (mapping := self._mapping_for(keys)):
                return self._runs_of_records(whole, mapping)
            if "hands" not in keys and is_header(keys, self._profile):
                return self.tables.runs(RowTable(origin, rows_of(whole)))
            fields |= dict.fromkeys(keys)
            if {"ref", "hands"} <= {*keys} or len(seen) >= RECORDS_LOOKED_AT or size > CHARACTERS_LOOKED_AT:
                break
        if fields and fields.keys().isdisjoint({"ref", "played_at"}):
            raise unknown_layout(origin, list(fields))
        return self._runs_of_records(whole, OwnJson())

    def _runs_of_records(self, found: Unparsed, mapping: Mapping) -> Iterator[list[Run]]:
        pieces = in_batches(found.pieces, RECORDS_AT_ONCE, Unparsed.length_of, BLOCK)
        with closing(self.spread(partial(MappedRecords.of, mapping, found.parse), pieces)) as batches:
            for batch in batches:
                self.mapped.extend(batch)
                self._spellings.see_times(batch.times)
                self._spellings.see_amounts(batch.amounts)
                for line in batch.lines_without_json:
                    self.warnings.add("no json", line)
                yield batch.runs

    def _check_names(self) -> None:
        """Says which names played no part, and stops if one of them was chosen for this very import."""
        conventions, chosen = self.options.conventions, self.options.chosen.columns
        fields, layouts = self.mapped.fields, self.tables.layouts
        if conventions.profile.roles:
            return
        for theirs, ours in chosen.items():
            if ours not in (theirs, IGNORE) and fields.issuperset(theirs.split("+")):
                cause = Message("Columns can be renamed or joined only in a table, and this file is JSON.")
                raise Stop(cause)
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
    for member in members_of(files, options):
        for content in read_member(member, options, ReadingWarnings(), {}, is_mapped=True):
            found = records_of(content)[2] if isinstance(content, RowTable) else content
            yield from (record for record in found if not record.error)


@contextmanager
def opened(paths: Sequence[Path]) -> Iterator[list[Member]]:
    """The files of an import. A pipe is copied first, because files are read more than once."""
    with ExitStack() as stack:
        members: list[Member] = []
        parsed: dict[tuple[float, str], Staging[Any]] = {}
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
        finally:
            for kept in parsed.values():
                kept.close()


def no_times() -> Stop:
    return Stop(Message("The log holds no times, so give the day on which it was played."), "date")


def too_large_a_record() -> Stop:
    cause = Message("A record of this file needs more memory than there is. Split it into smaller ones.")
    return Stop(cause, code="too_long")
