"""Reading a file in steps, over `FileReader`. The first step does all the work. It needs no Django."""

import pickle
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.profile import Profile
from rounds.diagnosis.observations import Observation
from rounds.imports.reading import columns as headers
from rounds.imports.reading import files, json_rounds
from rounds.imports.reading.columns import Layout
from rounds.imports.reading.layouts import unknown_table
from rounds.imports.reading.options import Reading
from rounds.imports.reading.packing import Member
from rounds.imports.reading.records import FileRound, Record, RowTable
from rounds.imports.reading.stop import Origin, Stop
from rounds.imports.reading.text import text_of
from rounds.imports.reading.warnings import ReadingWarnings
from rules import RuleSet
from rules.engine.messages import Message, printable
from rules.engine.named import NamedRules

# The first number counts the rounds that have been read.
Position = tuple[int, int]
START: Position = (0, 0)
HEAD_BYTES = 256 * 1024


class Scratch(ExitStack):
    """Room on disk, which is closed on exit. In a folder, it outlives the process."""

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__()
        self._folder = folder
        self._files: dict[str, IO[bytes]] = {}

    @cached_property
    def db(self) -> sqlite3.Connection:
        path = self._folder / "spool.sqlite3" if self._folder else ""
        return self.enter_context(closing(sqlite3.connect(path)))

    def file(self, name: str) -> IO[bytes]:
        """The same open file for the same name."""
        if name not in self._files:
            if self._folder:
                (self._folder / name).touch()
            self._files[name] = self.enter_context(
                (self._folder / name).open("r+b") if self._folder else tempfile.TemporaryFile()  # noqa: SIM115
            )
        return self._files[name]

    @property
    def tables(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]

    def clear(self) -> None:
        self.db.executescript("".join(f"DROP TABLE {name};" for name in self.tables))


@dataclass
class FileState:
    name: str
    encoding: str = ""
    notes: ReadingWarnings = field(default_factory=ReadingWarnings)
    layouts: list[Layout] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    copied: bool = False

    @property
    def share(self) -> float:
        return float(self.copied)


class RoundsFile:
    def __init__(self, file: IO[bytes], state: FileState, reading: Reading, scratch: Scratch) -> None:
        self.state = state
        self._file, self._reading, self._scratch = file, reading, scratch

    @cached_property
    def reader(self) -> files.FileReader:
        """It is made on demand, because `state` may come from another process that had copied the file."""
        state, reader = self.state, self._scratch.enter_context(closing(files.FileReader(self._reading)))
        try:
            reader.copy([Member(state.name, self._file)])
        finally:
            state.encoding, state.notes = ", ".join(reader.encodings), reader.warnings
            state.layouts = reader.grouper.layouts
            state.header = [printable(name[:200]) for name in reader.grouper.likeliest]
        return reader

    def copy_some(self) -> None:
        self.state.copied = bool(self.reader)

    @property
    def conventions(self) -> Conventions:
        return self.reader.conventions

    def rounds(self, after: Position = START) -> Iterator[tuple[Position, FileRound, int]]:
        """The position to go on from, the round, and an estimate of its size in bytes."""
        size, before = self._file.seek(0, 2), 0.0
        for number, (file_round, share) in islice(enumerate(self.reader.rounds(), start=1), after[0], None):
            yield (number, 0), file_round, round((share - before) * size)
            before = share

    def round_after(self, position: Position) -> FileRound:
        return next(self.rounds(position))[1]


@contextmanager
def opened(path: Path, scratch: Scratch) -> Iterator[IO[bytes]]:
    with files.opened([path]) as [member]:
        yield member.file


def drafts_of(rounds: RoundsFile, *, any_play: bool = False) -> Iterator[Draft | Refused]:
    return files.drafts_of(rounds.reader, any_play=any_play)


class JsonRound(json_rounds.JsonRound):
    def __init__(self, line: int, text: str) -> None:
        super().__init__(Record(Origin(), line, text))
        self.text = text


def find_encoding(file: IO[bytes], chosen: str | None, usual: str | None) -> str:
    rules = NamedRules.of(RuleSet.preset("classic"))
    conventions = Conventions(rules, lambda _name, _fingerprint: rules, profile=Profile(encoding=usual))
    # Release 1.0 preferred Chinese encodings wherever a file came from.
    reading = Reading(conventions, Profile(encoding=chosen), in_chinese=True)
    return text_of(Member("", file), reading, ReadingWarnings()).encoding


def head_of(file: IO[bytes], encoding: str) -> str:
    file.seek(0)
    return file.read(HEAD_BYTES).decode(encoding, "replace").lstrip("\ufeff")


def read_layout(header: Sequence[str], columns: Mapping[str, str], sheet: str = "") -> Layout | None:
    return headers.read_layout(header, columns, RowTable(Origin(sheet=sheet), iter(())))


def missing_columns(header: Sequence[str], columns: Mapping[str, str]) -> Stop:
    return unknown_table(Origin(), header, "", columns)


class LayoutMembers:
    @property
    def sheet(self: Any) -> Any:
        return self.origin.sheet


def describe_field(attr: str | None) -> Message | str | None:
    match (attr or "").split("."):
        case ["hands", position, name]:
            return Message("hand %(number)s, %(field)s", number=int(position) + 1, field=name)
        case ["hands", position]:
            return Message("hand %(number)s", number=int(position) + 1)
    return attr


def write_case(spool: IO[bytes], case: Observation) -> None:
    pickle.dump(case, spool)


def read_cases(spool: IO[bytes]) -> Iterator[Observation]:
    """Only for a spool that the same program wrote."""
    end = spool.seek(0, 2)
    spool.seek(0)
    while spool.tell() < end:
        yield pickle.load(spool)
