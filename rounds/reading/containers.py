"""Chooses the reader for a file. Its content decides, and its name only where that leaves a doubt."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

from rounds.core.profile import Profile
from rounds.reading.columns import MOST_TITLE_ROWS, SEPARATORS, is_header
from rounds.reading.delimited import read_delimited
from rounds.reading.json_records import object_in, read_document, read_lines, wrapped_list
from rounds.reading.options import Reading
from rounds.reading.packing import BLOCK, ZIP, Member, head_of
from rounds.reading.records import Record, RowTable
from rounds.reading.text import LONGEST_LINE, Text, text_of
from rounds.reading.warnings import ReadingWarnings
from rules import RulesError
from rules.engine.exact_json import read_json
from rules.engine.messages import Message

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_LIST = re.compile(r"\s*\[\s*(?:\{\s*[\"}]|[\[\]]|\Z)")
_SQL = re.compile(
    r"^\s*(?:(?:INSERT|REPLACE)\s+(?:\w+\s+)?INTO\s|INSERT\s+\[|CREATE\s+TABLE\s|-- \w+ (?:database )?dump)",
    re.I | re.M,
)
_MARKUP = re.compile(r"\s*(?:<(?:!doctype|\?xml|html|table|meta|head|body|style|div)\b|MIME-Version:)", re.I)


def read_member(
    member: Member, reading: Reading, warnings: ReadingWarnings, encodings: dict[str, None]
) -> Iterator[RowTable | Iterator[Record]]:
    """The file's tables, or its one run of records. A text file's encoding is added to `encodings`."""
    profile = reading.conventions.profile
    # The next two readers are imported only when needed, because their libraries are slow to load.
    if head_of(member.file).startswith((ZIP, OLD_EXCEL)):
        from rounds.reading.workbook import read_workbook

        yield from read_workbook(member, profile, warnings)
        return
    text = text_of(member, reading, warnings)
    head = _head(text)
    if not head:
        return
    encodings[text.encoding] = None
    if head[0].count("\0") > len(head[0]) / 4:
        cause = Message("This is not text, or it is UTF-16 without a byte order mark, or UTF-32.")
        raise text.origin.stop(cause, "encoding")
    if _MARKUP.match(head[0]):
        cause = Message(
            "This is a web page or XML, whatever its name says. "
            "Open it in a spreadsheet, and save it as XLSX or CSV."
        )
        raise text.origin.stop(cause)
    if records := _json_records(text, head, member.name.lower(), profile, warnings):
        yield records
    elif _has_our_header(head, profile):
        yield read_delimited(text, head, profile)
    elif _SQL.search("".join(line[:200] + "\n" for line in head)):
        from rounds.reading.sql_dump import read_dump

        yield from read_dump(text, head, profile)
    elif _is_prefixed_log(head):
        yield read_lines(text, warnings, prefixed=True)
    else:
        yield read_delimited(text, head, profile)


def _head(text: Text) -> list[str]:
    """The first lines that are not blank."""
    head: list[str] = []
    size = 0
    with closing(text.pieces(LONGEST_LINE)) as pieces:  # type: ignore[type-var]
        for _number, line in pieces:
            if line.strip():
                head.append(line)
                size += len(line)
            if len(head) >= MOST_TITLE_ROWS or size > BLOCK:
                break
    return head


def _json_records(
    text: Text, head: Sequence[str], name: str, profile: Profile, warnings: ReadingWarnings
) -> Iterator[Record] | None:
    start, first = "".join(line[:20_000] for line in head[:50]), head[0].strip()
    if _LIST.match(start):
        return read_document(text, "item")
    if first.startswith("{") and not profile.mapping and (path := wrapped_list(start)):
        return read_document(text, path)
    # A first line may be cut short, or a remark. A document's inner lines are indented.
    has_whole_lines = _is_object(first) or any(line[0] == "{" and _is_object(line) for line in head[1:20])
    named_lines = ".jsonl" in name or ".ndjson" in name
    if first.startswith("{") and (first == "{" or not (has_whole_lines or named_lines)):
        return read_document(text, "")
    if has_whole_lines or (named_lines and not _is_prefixed_log(head)):
        is_mixed = not first.startswith("{") and _is_prefixed_log([line for line in head if line[0] != "{"])
        return read_lines(text, warnings, prefixed=is_mixed or (not named_lines and first[0] != "{"))
    return None


def _is_object(line: str) -> bool:
    with suppress(RulesError):
        return isinstance(read_json(line.strip().removesuffix(",")), dict)
    return False


def _has_our_header(head: Sequence[str], profile: Profile) -> bool:
    # Columns that are named by position would fit any line with enough commas, such as a dump's.
    columns = {theirs: ours for theirs, ours in profile.columns.items() if not theirs.startswith("#")}
    return any(
        is_header([cell.strip(' "\r\n') for cell in line.split(separator)], columns)
        for line in head[:20]
        for separator in SEPARATORS
        if separator in line and len(line) < 10_000
    )


def _is_prefixed_log(head: Sequence[str]) -> bool:
    """Whether lines have text before their JSON, and are not the rows of a table with JSON in a cell."""
    for line in head:
        if (found := object_in(line)) and _is_object(found):
            prefix, rest = line[: line.index(found)], line.replace(found, "")
            is_cell = any(
                separator in head[0] and prefix.endswith(separator) and rest.count(separator) >= 1
                for separator in SEPARATORS
            )
            return bool(object_in(head[0])) or not (is_cell or prefix.endswith('"'))
    return False
