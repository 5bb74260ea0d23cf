"""The records of a JSON file: its lines, the elements of its list, or else the whole document."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import ijson

from rounds.reading.records import Record, as_json
from rounds.reading.text import LONGEST_LINE, UNDECODED, Text, line_too_long
from rounds.reading.warnings import ReadingWarnings
from rules import RulesError
from rules.engine.exact_json import read_json
from rules.engine.messages import Message, quote

# A document that is not a list is one record, and so is held in memory whole.
LARGEST_DOCUMENT = 50 << 20
PIECE = 1 << 16

_OBJECT_START = re.compile(r'\{\s*"')
# This only finds where an object ends, so it spends no time on numbers.
_find_end = json.JSONDecoder(parse_int=len, parse_float=len, strict=False).raw_decode
_MONGO_NUMBERS = ("$numberInt", "$numberLong", "$numberDouble", "$numberDecimal")


def read_lines(text: Text, warnings: ReadingWarnings, *, prefixed: bool) -> Iterator[Record]:
    previous = 0
    for number, line in text.pieces(LONGEST_LINE + 2):
        # The rest of an endless line is passed over. Its first piece is enough to refuse it.
        if number == previous or not line.strip():
            continue
        previous = number
        if len(line) > LONGEST_LINE:
            yield Record(text.origin, number, line)
        elif not prefixed:
            yield Record(text.origin, number, line.strip().removesuffix(","))
        elif found := object_in(line):
            yield Record(text.origin, number, found, prefixed=True, prefix=line[: line.index(found)])
        else:
            warnings.add("no json", number)


def object_in(line: str) -> str:
    """The longest JSON object in a log's line, or all that follows the start of a broken one."""
    longest, end = "", 0
    while start := _OBJECT_START.search(line, end):
        try:
            end = _find_end(line, start.start())[1]
        except (ValueError, RecursionError):
            end = len(line.rstrip())
        longest = max(longest, line[start.start() : end], key=len)
    return longest


def read_document(text: Text, path: str) -> Iterator[Record]:
    """The values at ijson's `path`: "item" for the elements of a list, or "" for whole documents."""
    line = unfinished = rounds_unread = 0

    class PlacedObject(dict[str, Any]):
        def __init__(self) -> None:
            self.line = line

        def __setitem__(self, key: str, value: object) -> None:
            if key in self:  # Keeping the last value would be a silent guess.
                cause = Message("The key %(key)s is twice in one object.", key=quote(key))
                raise text.origin.stop(cause, line=line)
            super().__setitem__(key, value)

    values = ijson.sendable_list()
    parser = ijson.items_coro(values, path, map_type=PlacedObject, multiple_values=True)
    try:
        for line, piece in text.pieces(PIECE):
            if not piece.isascii() and UNDECODED.search(piece):
                raise text.origin.stop(text.not_decoded, "encoding", line=line)
            if piece:
                parser.send(piece.encode())
            unfinished = 0 if values else unfinished + len(piece)
            if unfinished > LARGEST_DOCUMENT:
                cause = Message(
                    "A JSON document that is not a list is limited to 50 MB. Split it, or write a record "
                    "a line."
                )
                raise text.origin.stop(cause, code="too_long", line=line)
            rounds_unread += piece.count('"hands"')
            for value in values:
                record = Record(text.origin, getattr(value, "line", line), as_json(value))
                rounds_unread -= record.text.count('"hands"')
                yield record
            values.clear()
        parser.close()
    except (ijson.JSONError, UnicodeError, RecursionError, ArithmeticError) as error:
        problem = str(error).strip("b'").partition("\n")[0].partition("\\n")[0].rstrip(".")
        cause = Message("The JSON is broken or cut short here: %(cause)s.", cause=problem)
        raise text.origin.stop(cause, line=line) from None
    if rounds_unread > 0:
        raise text.origin.stop(Message("The file has rounds outside its list of rounds."))


def wrapped_list(start: str) -> str:
    """The path to the rounds in a document that starts so, if it is a batch or a page of our API."""
    found = ""
    with suppress(ijson.JSONError, UnicodeError):
        for path, event, value in ijson.parse(start.encode(errors="replace"), buf_size=256):
            if (event, value) == ("map_key", "hands") and not path.startswith(found or "\0"):
                return ""  # The document is itself a round.
            if event == "start_array" and not found and path.split(".")[-1] in ("rounds", "results", "data"):
                found = f"{path}.item"
    return found


def value_of(text: str, longest: int | None = LONGEST_LINE) -> Any:
    """A record's value, with MongoDB's wrappers taken off. Raises a `RulesError` if it cannot be read."""
    if longest and len(text) > longest:
        raise RulesError("too_long", line_too_long())
    if not text.isascii() and UNDECODED.search(text):
        raise RulesError("malformed", Message("The line has bytes that are not text in its encoding."))
    value = read_json(text)
    try:
        return _unwrapped(value) if '"$' in text else value
    except RecursionError:
        return value


def _unwrapped(value: Any) -> Any:
    if isinstance(value, list):
        return [_unwrapped(item) for item in value]
    if not isinstance(value, dict):
        return value
    match list(value.items()):
        case [("$date" | "$oid" | "$uuid", inner)]:
            return _unwrapped(inner)
        case [("$timestamp", {"t": seconds})]:
            return seconds
        case [(key, str(digits))] if key in _MONGO_NUMBERS and re.fullmatch(
            r"-?[0-9]{1,40}(\.[0-9]+)?", digits
        ):
            return Decimal(digits) if "." in digits else int(digits)
        case [(key, inner)] if key in _MONGO_NUMBERS:
            return inner
    return {key: _unwrapped(inner) for key, inner in value.items()}
