"""JSON Lines, and JSON documents that hold a list of rounds, a round at a time."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import orjson

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Fault, Refused
from rounds.core.profile import IGNORE
from rounds.core.read_round import read_round
from rounds.imports.reading.notes import Notes
from rounds.imports.reading.options import Reading
from rounds.imports.reading.spellings import Spellings
from rounds.imports.reading.spool import Run
from rounds.imports.reading.stop import Stop, on_line
from rounds.imports.reading.text import CHUNK, LONGEST_LINE, UNDECODED, TextPlace, is_too_long, line_too_long
from rules import RulesError
from rules.engine.exact_json import read_json
from rules.engine.messages import Message, printable, quote

_LIST = re.compile(r'\s*(\[(?=\s*[{\]])|\{(?:(?!"hands").)*?"(?:rounds|results|data)"\s*:\s*\[)', re.S)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_ANOTHER_LIST = re.compile(r'"hands"\s*:')
_PAID = re.compile(r'"paid"\s*:\s*(?!null|""|\s)')
# Only finds where a round ends. `read_json` reads it.
_SCANNER = json.JSONDecoder(parse_int=len, parse_float=len, strict=False)
LONGEST_ROUND = 4 * LONGEST_LINE
MOST_FIELDS = 100


@dataclass
class LinesReader:
    place: TextPlace

    def read(self, file: IO[bytes]) -> list[tuple[int, str]] | None:
        rounds, size = [], 0
        with self.place.open(file) as text:
            while size < CHUNK and (line := text.readline(LONGEST_LINE + 2)):
                self.place.line += 1
                self.place.check_encoding(line)
                size += len(line) + 20
                rest = line
                while len(rest) > LONGEST_LINE and rest[-1] not in "\r\n":
                    rest = text.readline(LONGEST_LINE + 2)
                if line := line if is_too_long(line) else line.strip().lstrip("\ufeff"):
                    rounds.append((self.place.line, line))
        return rounds if size else None


@dataclass
class DocumentReader:
    """A list of rounds, bare or inside an object; or rounds one after another, over several lines each."""

    place: TextPlace
    # Read from the file, and not yet handed on.
    _rest: str = ""
    _in_list: bool = False

    def read(self, file: IO[bytes]) -> list[tuple[int, str]] | None:
        with self.place.open(file) as source:
            more = source.read(CHUNK)
        text, start = self._rest + more, 0
        rounds: list[tuple[int, str]] = []
        if not self.place.line:
            text, self.place.line = text.lstrip("\ufeff"), 1
            if opening := _LIST.match(text):
                start, self._in_list = self._skip(text, 0, opening.end()), True
        while not more or len(text) - start > LONGEST_ROUND:
            start = self._skip(text, start, _BETWEEN.match(text, start).end())  # type: ignore[union-attr]
            if more and len(text) - start <= LONGEST_ROUND:
                break
            if start == len(text) and not self._in_list:
                self._rest = ""
                return rounds or None
            if self._in_list and text.startswith("]", start):
                if more or _ANOTHER_LIST.search(text, start):
                    raise self.place.stop(Message("The list of rounds ends here, but more follows it."))
                self._rest, self._in_list = "", False
                return rounds
            end = self._end_of_round(text, start)
            rounds.append((self.place.line, text[start:end]))
            start = self._skip(text, start, end)
        self._rest = text[start:]
        return rounds

    def _end_of_round(self, text: str, start: int) -> int:
        try:
            return _SCANNER.raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            self._skip(text, start, error.pos)
            cause = Message("The JSON is broken or cut short here: %(cause)s.", cause=error.msg)
        except RecursionError:
            cause = Message("Not valid JSON: it is nested too deeply, or a number is too long.")
        if len(text) - start > LONGEST_ROUND and text.count("\n", start, start + LONGEST_ROUND) == 0:
            cause = Message("The JSON is broken here, or a round is past the limit of 64 kB.")
        raise self.place.stop(cause)

    def _skip(self, text: str, start: int, end: int) -> int:
        self.place.line += text.count("\n", start, end)
        return end


def json_reader(head: str, name: str, place: TextPlace) -> LinesReader | DocumentReader | None:
    """None if the file is not JSON. Its content decides, and its name only where that leaves a doubt."""
    lines = [line.strip() for line in head.lstrip().splitlines()[:20]] or [""]
    whole = [line for line in lines if line.startswith("{") and line.endswith("}") and '"hands"' in line]
    if len(whole) > 1 and lines[0] in whole:
        return LinesReader(place)
    if lines[0].startswith("[") and _LIST.match(head):
        return DocumentReader(place)
    if lines[0].startswith("{") and (
        _LIST.match(head) or lines[0] == "{" or (not whole and ".jsonl" not in name)
    ):
        return DocumentReader(place)
    return LinesReader(place) if whole or name.endswith((".jsonl", ".ndjson", ".json")) else None


def json_run(line: int, text: str, spellings: Spellings, fields: set[str]) -> Run:
    """Keyed by its ref, so that a round that is in the file twice meets itself. Its names join `fields`."""
    key = f" {line} {hash(text)}"
    with suppress(ValueError, TypeError, LookupError, AttributeError):
        data = orjson.loads(text)
        key = str(data["ref"]).strip()
        spellings.see_times([str(data["played_at"])])
        amounts = [hand.get(name) for hand in data["hands"] for name in ("bet", "paid", "balance")]
        spellings.see_amounts([amount for amount in amounts if isinstance(amount, str)])
        # An export's further fields are our own results.
        if "rules_options" not in data and len(fields) < MOST_FIELDS:
            fields.update(data, *(hand.keys() for hand in data["hands"]))
    return Run(key, (line, text))


def check_fields(fields: set[str], reading: Reading, notes: Notes) -> None:
    """Names in JSON are fixed, so say which were ignored, and refuse an option that would rename one."""
    for theirs, ours in reading.chosen.columns.items():
        if ours not in (theirs, IGNORE) and fields.issuperset(theirs.split("+")):
            cause = Message("Columns can be renamed or joined only in a table, and this file is JSON.")
            raise Stop(cause)
    conventions = reading.conventions
    for name in sorted(fields - {*conventions.round_readers, *conventions.hand_readers, "hands", "rules"}):
        notes.add("fields", quote(name))


class JsonRound:
    repeated = unfinished = False

    def __init__(self, line: int, text: str) -> None:
        self.line = line
        self.text = text
        self.shows_corrections = False

    @property
    def reports_payout(self) -> bool:
        return bool(_PAID.search(self.text))

    def read(self, conventions: Conventions) -> Draft | Refused:
        try:
            if is_too_long(self.text):
                raise RulesError("too_long", line_too_long())
            if not self.text.isascii() and UNDECODED.search(self.text):
                raise RulesError(
                    "malformed", Message("The line has bytes that are not text in its encoding.")
                )
            data = read_json(self.text)
        except RulesError as error:
            return self.placed(Refused([Fault.of(error, None)], self.text))
        settlements = data.get("settlements") if isinstance(data, dict) else None
        self.shows_corrections = isinstance(settlements, list) and len(settlements) > 1
        result = read_round(data, conventions)
        return self.placed(result) if isinstance(result, Refused) else result

    def placed(self, refused: Refused) -> Refused:
        field = refused.fault.place
        line = on_line(self.line)
        refused.place = Message("%(place)s, %(field)s", place=line, field=field) if field else line
        refused.line, refused.raw = self.line, printable(self.text)
        return refused
