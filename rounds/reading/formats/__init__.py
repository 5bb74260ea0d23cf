"""A reader for each kind of file. It gives tables or records, and knows nothing of the game.

This module chooses the reader. A file's content decides, and its name only where that leaves a doubt.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing

from rounds.core.profile import Profile
from rounds.reading.formats import json_records
from rounds.reading.formats.databases import read_database
from rounds.reading.formats.delimited import SEPARATORS, find_separator, read_delimited, split_roughly
from rounds.reading.formats.text import LONGEST_LINE, Text, text_of
from rounds.reading.options import ReadingOptions
from rounds.reading.packing import BLOCK, ZIP, Member, head_of
from rounds.reading.records import MOST_TITLE_ROWS, Record, RowTable, Unparsed, as_json
from rounds.reading.tables.columns import count_known, is_export_header
from rounds.reading.warnings import ReadingWarnings
from rules.engine.messages import Message

OLD_EXCEL, SQLITE = b"\xd0\xcf\x11\xe0", b"SQLite format 3\0"
# A round, a player and cards, at the very least.
FEWEST_COLUMNS = 3
_LIST = re.compile(r"\s*\[\s*(?:\{\s*(?:[\"'}]|[\w$]+\s*:)|[\[\]]|\Z)")
# A batch for our API, or a page of an API.
_BATCH = re.compile(r'"(?:rounds|results|data)"\s*:\s*\[(?=\s*[{\]])')
_SQL = re.compile(
    r"^\s*(?:(?:INSERT|REPLACE)\s+(?:\w+\s+){0,2}INTO\s|INSERT\s+\[|CREATE\s+TABLE\s"
    r"|-- \w+ (?:database )?dump|COPY\s+\S+\s+(?:\(|FROM\s+stdin))",
    re.I | re.M,
)
# The fields of a plain log, as in `20:15:00 settle round=7 uid=12 cards=1,2,3,4,5`. It may hold so many
# other lines that only this share have them.
_PAIRS, FEWEST_WITH_PAIRS = re.compile(r"(?:(?<![\w.])[^\W\d]\w* ?[=:].+?){3}"), 0.05
_MARKUP = re.compile(r"\s*(?:<(?:!doctype|\?xml|html|table|meta|head|body|style|div)\b|MIME-Version:)", re.I)
# Kinds of file, and notations, that we can name but do not read.
_UNREAD_FILES = {
    b"Rar!\x1a": "RAR",
    b"7z\xbc\xaf": "7-Zip",
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"PAR1\x15": "Parquet",
    b"PGDMP": "pg_dump -Fc",
    b"REDIS00": "Redis",
    b"%PDF-": "PDF",
}
_UNREAD_NOTATIONS = {
    "Lua": re.compile(r'^(?:[^,;\t|"{\n]|,[0-9]{3} )*\{\s*(?:\w+|\["?\w+"?\])\s*=', re.M),
    "PHP": re.compile(r'^[^,;\t|"\n]*(?:\ba:[0-9]+:\{[si]:|\b[Aa]rray ?(?:\([0-9]+\) \{|\s*\(\s.*=>))', re.M),
    "nginx": re.compile(r"\{\\x22"),
    "redis-cli": re.compile(r'^\s*[0-9]+\) "|\A"\{\\"', re.M),
    "logfmt": re.compile(r'\w="[^"]*\{\\"'),
}


def read_member(
    member: Member,
    options: ReadingOptions,
    warnings: ReadingWarnings,
    encodings: dict[str, None],
    *,
    is_mapped: bool,
) -> Iterator[RowTable | Unparsed]:
    """The file's tables, or its one run of records. A text file's encoding is added to `encodings`."""
    profile, first_bytes = options.conventions.profile, head_of(member.file)
    # The readers of workbooks and dumps are imported only when needed, because their libraries load slowly.
    if first_bytes.startswith((ZIP, OLD_EXCEL)):
        from rounds.reading.formats.workbook import read_workbook

        yield from read_workbook(member, profile, warnings)
        return
    if first_bytes.startswith(SQLITE):
        yield from read_database(member, profile.sheet)
        return
    for mark in filter(first_bytes.startswith, _UNREAD_FILES):
        cause = Message(
            "This seems to be a %(name)s file, which is not read. Unpack it, or convert it to JSON, CSV, "
            "a workbook, a SQL dump or an SQLite file.",
            name=_UNREAD_FILES[mark],
        )
        raise member.origin.stop(cause)
    text = text_of(member, options, warnings)
    head = _head(text)
    # NULs at the start of a line are passed over, so a file of nothing else has no head.
    _check_is_a_log(text, head[0] if head else first_bytes.decode(text.encoding, "ignore"))
    if not head:
        return
    encodings[text.encoding] = None
    start = "".join(line[:200].rstrip() + "\n" for line in head)
    if found := _json_records(text, head, member.name.lower(), is_mapped=is_mapped):
        yield found
    elif _SQL.search(start):
        from rounds.reading.formats.sql_dump import read_dump

        yield from read_dump(member, text, head, profile)
    elif _is_prefixed_log(head):
        yield json_records.read_lines(text, prefixed=True)
    else:
        yield _lines_or_table(text, head, start, profile)


def _lines_or_table(text: Text, head: Sequence[str], start: str, profile: Profile) -> RowTable | Unparsed:
    separator = find_separator(head, lambda cells: count_known(cells, profile.columns))
    rows = [split_roughly(line, separator) for line in start.splitlines()]
    if all(count_known(cells, profile.columns) < 2 for cells in rows):
        with_pairs = [bool(_PAIRS.search(line)) for line in start.splitlines()]
        # A table may have such fields in a cell, but then its first line is a header.
        is_log = sum(with_pairs) > FEWEST_WITH_PAIRS * len(head) and (
            with_pairs[0] or len(rows[0]) < FEWEST_COLUMNS
        )
        _check_notation(text, start, but="Lua" * is_log)
        if is_log:
            return Unparsed(text.lines(), lambda at, line: [Record(text.origin, at, as_json(line), line)])
    is_export = is_export_header(split_roughly(head[0], separator))
    return read_delimited(text, head, separator, "plain" if is_export else profile.backslashes)


def _head(text: Text) -> list[str]:
    """The first lines that are not blank."""
    head: list[str] = []
    size = 0
    with closing(text.pieces(LONGEST_LINE)) as pieces:
        for line in (line for _number, line in pieces if line.strip()):
            head.append(line)
            size += len(line)
            if len(head) >= MOST_TITLE_ROWS or size > BLOCK:
                break
    return head


def _check_is_a_log(text: Text, first: str) -> None:
    if first.count("\0") > len(first) / 4:
        cause = Message("This is not text, or it is UTF-16 without a byte order mark, or UTF-32.")
        raise text.origin.stop(cause, "encoding")
    if _MARKUP.match(first):
        cause = Message(
            "This is a web page or XML, whatever its name says. "
            "Open it in a spreadsheet, and save it as XLSX or CSV."
        )
        raise text.origin.stop(cause)


def _check_notation(text: Text, start: str, but: str = "") -> None:
    """A table of Lua's that stands on one line, with bare keys, is read as a plain log's fields are."""
    for name, pattern in _UNREAD_NOTATIONS.items():
        if name != but and pattern.search(start):
            cause = Message(
                "This seems to be in the notation of %(name)s, which is not read. Convert it to JSON, CSV, "
                "a workbook, a SQL dump or an SQLite file.",
                name=name,
            )
            raise text.origin.stop(cause)


def _json_records(text: Text, head: Sequence[str], name: str, *, is_mapped: bool) -> Unparsed | None:
    start, first = "".join(line[:20_000] for line in head[:50]), head[0].strip()
    if _LIST.match(start):
        return json_records.read_document(text, json_records.LIST)
    if first.startswith("[") and not json_records.record_of(first).error:
        return json_records.read_document(text, None)
    # A mapping is given whole documents, and a round may have a list of its own with such a name.
    batch = first.startswith("{") and not is_mapped and _BATCH.search(start)
    if batch and '"hands"' not in start[: batch.start()] and "hands" not in (_object_of(head[0]) or ()):
        return json_records.read_document(text, _BATCH)
    # A first line may be cut short, or a remark. A document's inner lines are indented.
    has_whole_lines = any(_object_of(line) for line in [head[0].lstrip(), *head[1:20]] if line[0] == "{")
    named_lines = ".jsonl" in name or ".ndjson" in name
    if first.startswith("{") and not has_whole_lines:
        if first.endswith("}") and _PAIRS.search(first[:200]):
            return None
        _check_notation(text, start[:200])
    if first.startswith("{") and (first == "{" or not (has_whole_lines or named_lines)):
        return json_records.read_document(text, None)
    if has_whole_lines or (named_lines and not _is_prefixed_log(head)):
        is_mixed = not first.startswith("{") and _is_prefixed_log([line for line in head if line[0] != "{"])
        return json_records.read_lines(text, prefixed=is_mixed or (not named_lines and first[0] != "{"))
    return None


def _object_of(line: str) -> dict[str, object] | None:
    """The object that the line starts with. One that is too long is only the first piece of a document."""
    found = json_records.objects_in(line) if len(line) < LONGEST_LINE else []
    return found[0].value if found and not found[0].prefix else None


def _is_prefixed_log(head: Sequence[str]) -> bool:
    """Whether lines have text before their JSON, and are not the rows of a table with JSON in a cell."""
    head = [line for _number, line in json_records.with_lines_joined(enumerate(head))]
    separators = tuple(separator for separator in SEPARATORS if head and separator in head[0])
    for line in head:
        for found in json_records.objects_in(line)[:1]:
            if not found.error and '{""' not in line:
                is_cell = found.prefix.rstrip('["').endswith(separators) or found.prefix.endswith('"')
                return bool(json_records.objects_in(head[0])) or not is_cell
    return False
