"""The records of a JSON file: its lines, the elements of its list, or else the whole document.

chompjs reads what only looks like JSON: JavaScript's objects, Python's dicts and the Mongo shell's output.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any

import chompjs

from rounds.reading.formats.text import LONGEST_LINE, Text, line_too_long
from rounds.reading.records import LONGEST_EVIDENCE, Record, Unparsed, as_json
from rounds.reading.stop import Origin, Stop
from rules import RulesError
from rules.engine.exact_json import read_json, repeated_key
from rules.engine.messages import Message

# A document that is not a list is one record, and so is held in memory whole.
LARGEST_DOCUMENT = 50 << 20
# Logs nest a dozen deep. Far deeper, copying or printing a value would overflow the stack.
DEEPEST = 100
PIECE = 1 << 16
LIST = re.compile(r"\[")
# MongoDB's export writes what JSON lacks as an object with one of these keys.
WRAPPER = re.compile(r"\$(?:date|oid|uuid|timestamp|number(?:Int|Long|Double|Decimal))\b")

_OBJECT_START = re.compile(r"""\{\s*(?:["']|[\w$]+\s*:)""")
# How a comment starts, or the fence of a block that was copied from a chat.
_REMARKS = ("#", "//", "```")
_BETWEEN = re.compile(r"[\s,]*")
_NUMBER = re.compile(r"-?[0-9]{1,40}(\.[0-9]+)?")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""")
# chompjs stumbles on these: Python's marks on strings, the marks on long numbers, and Node's bare times.
_MARKED = re.compile(
    rf"""\b[ub](?=["'])|({_STRING.pattern})|\b([0-9]+)[Ln]\b(?!:)|([0-9-]{{10}}T[0-9:.]+Z)"""
)
_OCTAL = re.compile(r"(?<![\w.])0[0-9]")
# chompjs leaves these as text.
_WORDS = {"True": True, "False": False, "None": None, "nan": None, "undefined": None}
_CALL = re.compile(
    r"""(?:new )?(?:(?P<number>(?:Number)?(?:Long|Int|Decimal)|Decimal128|Int32|Double)"""
    r"""|ISODate|Date|ObjectId|UUID|datetime\.datetime(?P<parts>)|)\(["']?(?P<inner>[^()"']*)["']?\)"""
)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        for key, value in pairs:
            if found[key] != value:  # Keeping the last value would be a silent guess.
                raise repeated_key(key)
    return found


_decode = json.JSONDecoder(
    parse_float=Decimal,
    # Programs write NaN for a value that they do not have.
    parse_constant=lambda name: None if name == "NaN" else name,
    object_pairs_hook=_object,
).raw_decode
# This only finds where a value ends, and so keeps none of its objects.
_skim = json.JSONDecoder(object_pairs_hook=len).raw_decode
_BROKEN = (ValueError, ArithmeticError, RecursionError)


def read_lines(text: Text, *, prefixed: bool) -> Unparsed:
    """`prefixed` is for a server's log, whose lines need not all hold JSON."""

    def lines() -> Iterator[tuple[int, str]]:
        previous = 0
        for number, line in text.pieces(LONGEST_LINE + 2):
            # The rest of an endless line is passed over. Its first piece is enough to refuse it.
            if number != previous and line.strip():
                previous = number
                yield number, line

    def parse(number: int, line: str) -> list[Record]:
        if len(line) > LONGEST_LINE:
            error = RulesError("too_long", line_too_long())
            return [Record(text.origin, number, line[:LONGEST_EVIDENCE], error=error)]
        if (found := objects_in(line, text.origin, number)) or prefixed or line.startswith(_REMARKS):
            return found
        return [record_of(line.strip(), text.origin, number)]

    return Unparsed(with_lines_joined(lines()), parse)


def with_lines_joined(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A log may print an object over several lines. They are indented, but for the one that closes it."""
    start, held, size, is_open = 0, list[str](), 0, False
    for number, line in lines:
        if is_open and line[0] in " \t}" and size <= LONGEST_LINE:
            held.append(line)
            size += len(line)
            continue
        if held:
            yield start, "".join(held)
        start, held, size = number, [line], len(line)
        is_open = line[-9:].rstrip().endswith(("{", "[", ",")) and line.count("{") > line.count("}")
    if held:
        yield start, "".join(held)


def read_document(text: Text, opening: re.Pattern[str] | None) -> Unparsed:
    """The elements of each list that `opening` finds the start of, or without it the whole values."""
    return Unparsed(
        _Document(text).values(opening), lambda line, value: [record_of(value, text.origin, line)]
    )


def objects_in(line: str, origin: Origin = Origin(), number: int = 0) -> list[Record]:  # noqa: B008
    """The longest object in a line, with any that are joined to it. One may be broken."""
    groups: list[list[Record]] = []
    end, prefix = 0, ""
    while opening := _OBJECT_START.search(line, end):
        start = opening.start()
        if not groups or not _BETWEEN.fullmatch(line, end, start):
            groups.append([])
            prefix = line[:start]
        try:
            value, end = _decode(line, start)
            groups[-1].append(_record(origin, number, line[start:end], value, prefix))
        except _BROKEN:
            rest, end = line[start:].rstrip(), len(line)
            found = [_record(origin, number, as_json(value), value, prefix) for value in _scripted(rest)]
            # Braces in a log's prose are no broken record.
            is_record = opening[0].endswith('"') or rest.count("{") > rest.count("}") or not start
            groups[-1] += found or [record_of(rest, origin, number)] * is_record
    if len(groups) < 2:
        return groups[0] if groups else []
    return max(groups, key=lambda group: sum(len(record.text) for record in group))


def record_of(text: str, origin: Origin = Origin(), line: int = 0) -> Record:  # noqa: B008
    """The record that is all of this text."""
    with suppress(*_BROKEN):
        value, end = _decode(text)
        if _BETWEEN.fullmatch(text, end):
            return _record(origin, line, text, value)
    try:
        return _record(origin, line, text, read_json(text))
    except RulesError as error:
        return Record(origin, line, text, error=error)


def is_plain(text: str) -> bool:
    """Whether any parser of JSON gives the value that we give for this text."""
    return not ('"$' in text or "NaN" in text or "\\ud" in text or "\\uD" in text)


def _record(origin: Origin, line: int, text: str, value: Any, prefix: str = "") -> Record:
    if text.count("{") + text.count("[") > DEEPEST and _is_too_deep(value):
        error = RulesError("malformed", Message("The record is nested more than 100 deep."))
        return Record(origin, line, text, error=error)
    return Record(origin, line, text, value if is_plain(text) else _unwrapped(value), "", prefix)


def _is_too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _depth in range(DEEPEST + 2):
        inside = chain.from_iterable(each.values() if type(each) is dict else each for each in level)
        if not (level := [each for each in inside if type(each) is dict or type(each) is list]):
            return False
    return True


def _unwrapped(value: Any) -> Any:
    """Without MongoDB's wrappers, and with U+FFFD for half an emoji. Lists and dicts change in place."""
    if isinstance(value, str):
        return value if value.isascii() else _HALF_CHARACTER.sub("\ufffd", value)
    if not isinstance(value, list | dict):
        return value
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if type(inner) is not int:
            value[key] = _unwrapped(inner)
    if isinstance(value, dict) and len(value) == 1 and WRAPPER.fullmatch(str(key)):
        if key == "$timestamp" and isinstance(value[key], dict):
            return value[key].get("t")
        return _number(value[key]) if str(key).startswith("$number") else value[key]
    return value


def _number(digits: object) -> object:
    if not (isinstance(digits, str) and _NUMBER.fullmatch(digits)):
        return digits
    return Decimal(digits) if "." in digits else int(digits)


def _scripted(source: str) -> list[Any]:
    """The objects of a text in a scripting language's notation, or none unless every one is whole."""
    source = _MARKED.sub(lambda found: found[1] or found[2] or (f'"{found[3]}"' if found[3] else ""), source)
    # chompjs would read an id like 0012 as the octal number 10, and might close what was cut short.
    if _OCTAL.search(unquoted := _STRING.sub("", source)) or unquoted.count("{") != unquoted.count("}"):
        return []

    def meant(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: meant(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [meant(inner) for inner in value]
        if not isinstance(value, str) or f"'{value}'" in quoted:
            return value
        if not (call := _CALL.fullmatch(value)):
            return _WORDS.get(value, value)
        if call["parts"] is None and value[0] != "(":
            return _number(call["inner"]) if call["number"] else call["inner"]
        parts = [_number(part.strip()) for part in call["inner"].split(",")]
        return parts if value[0] == "(" else parts[:6] if "=" not in call["inner"] else value

    quoted = {f"'{text}'" for text in re.findall(r"""["']([TFNnu][a-z]{2,8}|\([^()"']*\))["']""", source)}
    with suppress(*_BROKEN):
        texts = chompjs.parse_js_objects(re.sub(r"(?<!\\)\\x", r"\\u00", source), loader=str)
        values = [meant(_decode(text)[0]) for text in texts if "{" in text]
        return [each for value in values for each in (value if isinstance(value, list) else [value])]
    return []


class _Document:
    """A file of JSON values that may each span many lines. It is read through a window that moves on."""

    def __init__(self, text: Text) -> None:
        self._origin, self._pieces = text.origin, text.pieces(PIECE)
        self._window, self._at, self._line = "", 0, 1

    def values(self, opening: re.Pattern[str] | None) -> Iterator[tuple[int, str]]:
        in_list = False
        while self._skip_to_value():
            if opening and not in_list:
                in_list = self._open(opening)
            elif in_list and self._window[self._at] == "]":
                in_list = False
                self._advance(self._at + 1)
            elif found := self._next():
                yield found
            else:
                yield from self._scripted_rest(in_list)
                return
        if in_list:
            raise self._broken("]")

    def _next(self) -> tuple[int, str] | None:
        """None if what comes next is not JSON."""
        while True:
            try:
                end = _skim(self._window, self._at)[1]
                break
            except json.JSONDecodeError as error:
                # No word or escape of JSON is longer than this, so a fault further back is not the window's.
                if error.pos < len(self._window) - 12 and not error.msg.startswith("Unterminated"):
                    return None
                if not self._widen():
                    return None
            except (*_BROKEN, MemoryError):
                cause = Message("The JSON is nested too deeply, or holds too much to keep in memory.")
                raise self._origin.stop(cause, code="too_long", line=self._line) from None
        found = self._line, self._window[self._at : end]
        self._advance(end)
        return found

    def _scripted_rest(self, in_list: bool) -> Iterator[tuple[int, str]]:
        try:
            _skim(self._window, self._at)
        except json.JSONDecodeError as error:
            broken = self._broken(error.msg, self._window.count("\n", self._at, error.pos))
        with suppress(Stop):
            while self._widen():
                pass
            rest = self._window[self._at :]
            values = _scripted("[" * in_list + rest)
            # chompjs gives no places, but in printed objects the outermost open at the left.
            starts = [self._line + at for at, line in enumerate(rest.split("\n")) if "{" in line[:3]]
            yield from zip(starts + [self._line] * len(values), map(as_json, values), strict=False)
            if values:
                return
        raise broken

    def _open(self, opening: re.Pattern[str]) -> bool:
        """Passes what stands around the lists, which must be no more than their wrapping."""
        while not (found := opening.search(self._window, self._at)) and self._widen():
            pass
        around = self._window[self._at : found.start() if found else None]
        if '"hands"' in around or (opening is LIST and around):
            cause = Message("The file has rounds outside its list of rounds.")
            raise self._origin.stop(cause, line=self._line)
        if not found and not around.rstrip().endswith("}"):
            raise self._broken("}")
        self._advance(found.end() if found else len(self._window))
        return found is not None

    def _skip_to_value(self) -> bool:
        while True:
            self._advance(_BETWEEN.match(self._window, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._window) or not self._widen():
                return self._at < len(self._window)

    def _advance(self, to: int) -> None:
        self._line += self._window.count("\n", self._at, to)
        self._at = to

    def _widen(self) -> bool:
        """False at the end of the file. The window grows fourfold, so a long value is parsed few times."""
        parts = [self._window[self._at :]]
        size = held = len(parts[0])
        for _line, piece in self._pieces:
            parts.append(piece)
            size += len(piece)
            if size > min(4 * held + PIECE, LARGEST_DOCUMENT):
                break
        if held > LARGEST_DOCUMENT:
            cause = Message(
                "A JSON document that is not a list is limited to 50 MB. Split it, or write a record a line."
            )
            raise self._origin.stop(cause, code="too_long", line=self._line)
        if size > held:
            self._window, self._at = "".join(parts), 0
        return size > held

    def _broken(self, problem: str, lines_on: int = 0) -> Stop:
        problem = f"Expecting '{problem}'" if problem in "]}" else problem
        cause = Message("The JSON is broken or cut short here: %(cause)s.", cause=problem)
        return self._origin.stop(cause, line=self._line + lines_on)
