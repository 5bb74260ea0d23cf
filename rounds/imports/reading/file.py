"""A file of rounds, read in steps that are each short, and that another process can take up."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from shutil import copyfileobj
from typing import IO

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.imports.reading import packing
from rounds.imports.reading.columns import Layout
from rounds.imports.reading.delimited import DelimitedReader, find_separator
from rounds.imports.reading.encoding import also_fits, find_encoding
from rounds.imports.reading.grouping import LONGEST_RUN, Grouper
from rounds.imports.reading.heading import Heading, no_rounds
from rounds.imports.reading.json_rounds import (
    DocumentReader,
    JsonRound,
    LinesReader,
    check_fields,
    json_reader,
    json_run,
)
from rounds.imports.reading.notes import Notes
from rounds.imports.reading.options import Reading
from rounds.imports.reading.scratch import Scratch
from rounds.imports.reading.spellings import Spellings
from rounds.imports.reading.spool import START, Position, Spool
from rounds.imports.reading.stop import Stop
from rounds.imports.reading.table_rounds import PlacedRow, TableRound
from rounds.imports.reading.text import TextPlace, head_of
from rounds.imports.reading.workbook import WORKBOOK, WorkbookReader
from rules import RuleSet
from rules.engine.messages import Message, printable
from rules.engine.named import NamedRules

FileRound = TableRound | JsonRound


@dataclass
class FileState:
    """All that is known of a file between two steps. It can be pickled."""

    name: str
    # The scratch file that holds it unpacked, if it was packed.
    unpacked: str = ""
    encoding: str = ""
    reader: DelimitedReader | WorkbookReader | LinesReader | DocumentReader | None = None
    grouper: Grouper | None = None
    spellings: Spellings = field(default_factory=Spellings)
    notes: Notes = field(default_factory=Notes)
    has_objects: bool = False
    # The names that its JSON uses.
    fields: set[str] = field(default_factory=set)
    # The last stray row that was given a round, once the rows are all read.
    adopted: int | None = None
    copied: bool = False

    @property
    def layouts(self) -> list[Layout]:
        return self.grouper.heading.layouts if self.grouper else []

    @property
    def header(self) -> list[str]:
        """The first header, or the row most like one. Empty for JSON."""
        return [printable(name[:200]) for name in self.grouper.heading.likeliest] if self.grouper else []

    @property
    def share(self) -> float:
        if isinstance(self.reader, WorkbookReader):
            return self.reader.share
        return self.reader.place.share if self.reader else 0


class RoundsFile:
    def __init__(self, file: IO[bytes], state: FileState, reading: Reading, scratch: Scratch) -> None:
        self.state = state
        self.spool = Spool(scratch.db)
        self._original = file
        self._reading = reading
        self._scratch = scratch

    def copy_some(self) -> None:
        """One step of copying the file into the spool, until `state.copied`."""
        state, reader, grouper = self.state, self.state.reader, self.state.grouper
        if reader is None:
            self._open()
        elif state.adopted is not None:
            state.adopted = self.spool.adopt_strays(state.adopted)
            state.copied = state.adopted is None
        elif isinstance(reader, LinesReader | DocumentReader):
            rounds = reader.read(self._file)
            self.spool.add(json_run(line, text, state.spellings, state.fields) for line, text in rounds or ())
            state.has_objects |= any(text.startswith("{") for _line, text in rounds or ())
            state.copied = rounds is None
            if state.copied:
                check_fields(state.fields, self._reading, state.notes)
        elif grouper:
            in_workbook = isinstance(reader, WorkbookReader)
            chunk = (
                reader.read(self._file, self._scratch)
                if isinstance(reader, WorkbookReader)
                else reader.read(self._file)
            )
            if chunk is None:
                self.spool.add(grouper.finish())
                state.adopted, state.copied = (0, False) if grouper.has_strays else (None, True)
            elif chunk.sheet or not in_workbook:
                self.spool.add(grouper.take(chunk))
        if state.copied and not (grouper.rows_read if grouper else state.has_objects):
            raise no_rounds()

    @cached_property
    def conventions(self) -> Conventions:
        """With the date order and the decimal mark that the whole file has shown."""
        conventions, typed = self._reading.conventions, isinstance(self.state.reader, WorkbookReader)
        return replace(
            conventions, profile=self.state.spellings.settle(conventions.profile, typed_numbers=typed)
        )

    def rounds(self, after: Position = START) -> Iterator[tuple[Position, FileRound, int]]:
        """The position to go on from, the round and its size in bytes, in the order of first rows."""
        grouper = self.state.grouper
        if grouper is None:
            yield from (
                (position, JsonRound(*content), size) for position, content, size in self.spool.after(after)
            )
            return
        # Some programs leave out empty cells at the end of a row, or add one. A rare width is damage.
        usual = frozenset(
            width for width, rows in grouper.widths.items() if rows > max(1, grouper.rows_read / 50)
        )
        layouts = self.state.layouts
        for head, runs in groupby(self.spool.after(after), key=lambda run: run[0][0]):
            rows: list[PlacedRow] = []
            count = total = 0
            for position, (layout, some), size in runs:  # noqa: B007 (the last position is wanted)
                count += 1
                if len(rows) < LONGEST_RUN:
                    rows += [(layouts[layout], *row) for row in some]
                    total += size
            scattered, unfinished = position[1] - head >= count, rows[-1][1] == grouper.unfinished_line
            yield (
                position,
                TableRound(
                    rows,
                    scattered=scattered,
                    usual_widths=usual,
                    unfinished=unfinished,
                    long_clocks=grouper.has_long_clocks,
                ),
                total,
            )

    def round_after(self, position: Position) -> FileRound:
        return next(self.rounds(position))[1]

    @property
    def _file(self) -> IO[bytes]:
        return self._scratch.file(self.state.unpacked) if self.state.unpacked else self._original

    def _open(self) -> None:
        """Takes off one layer of packing, or else finds out what kind of file this is."""
        state, file, profile = self.state, self._file, self._reading.conventions.profile
        if packing.starts_with(file, packing.OLD_EXCEL):
            raise Stop(Message("This is an old Excel file, or one with a password. Save it as XLSX or CSV."))
        if packing.starts_with(file, packing.GZIP) and not state.unpacked:
            packing.gunzip(file, self._scratch.file("gunzipped"), self._reading.unpacked_limit)
            state.unpacked, state.name = "gunzipped", state.name.lower().removesuffix(".gz")
            return
        if packing.starts_with(file, packing.ZIP):
            archive = packing.open_zip(file, self._reading.unpacked_limit)
            if WORKBOOK in archive.NameToInfo:
                state.reader = WorkbookReader.of(archive, profile, state.notes)
            elif state.unpacked:
                raise Stop(Message("This is an archive inside an archive. Unpack it first."))
            else:
                state.name = packing.only_member(archive)
                packing.extract(archive, state.name, self._scratch.file("unzipped"))
                state.unpacked = "unzipped"
                return
        else:
            state.encoding = find_encoding(file, self._reading.chosen.encoding, profile.encoding)
            if profile.encoding and state.encoding == "utf-8" and also_fits(file, profile.encoding):
                state.notes.add("encoding", profile.encoding.upper())
            head, place = head_of(file, state.encoding), TextPlace(state.encoding)
            if reader := json_reader(head, state.name.lower(), place):
                state.reader = reader
                return
            state.reader = DelimitedReader(place, find_separator(head, profile.columns))
        heading = Heading(profile.columns, frozenset(self._reading.chosen.columns))
        state.grouper = Grouper(heading, state.spellings, state.notes, profile.merged_cells)


@contextmanager
def opened(path: Path, scratch: Scratch) -> Iterator[IO[bytes]]:
    """The file, or a copy if it is a pipe."""
    with path.open("rb") as file:
        if file.seekable():
            yield file
        else:
            copyfileobj(file, scratch.file("piped"))
            yield scratch.file("piped")


def read_drafts(path: Path, reading: Reading, *, any_play: bool = False) -> Iterator[Draft | Refused]:
    """The file's rounds in bounded memory. A `Stop` can come at any of them: write nothing before the last.

    With `any_play`, for when the rules are not known yet, a round may have a banker or none.
    """
    with Scratch() as scratch, opened(path, scratch) as file:
        rounds = RoundsFile(file, FileState(path.name), reading, scratch)
        while not rounds.state.copied:
            rounds.copy_some()
        yield from drafts_of(rounds, any_play=any_play)


def drafts_of(rounds: RoundsFile, *, any_play: bool = False) -> Iterator[Draft | Refused]:
    conventions = rounds.conventions
    preset = "showdown" if conventions.rules.rule_set.has_banker else "classic"
    other = replace(conventions, rules=NamedRules.of(RuleSet.preset(preset)))
    for _position, each, _size in rounds.rounds():
        result = each.read(conventions)
        if (
            any_play
            and isinstance(result, Refused)
            and any(fault.code == "banker_count" for fault in result.faults)
        ):
            again = each.read(other)
            result = again if isinstance(again, Draft) else result
        yield result
