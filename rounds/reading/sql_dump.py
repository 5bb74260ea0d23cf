"""The tables of a SQL dump. Its statements are parsed, and never run."""

import logging
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, groupby

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError, TokenError

from rounds.core.profile import Profile
from rounds.reading.delimited import split_escaped
from rounds.reading.records import NumberCell, RowTable, TableRow
from rounds.reading.stop import Origin
from rounds.reading.text import Text
from rules.engine.messages import Message, listing, quote

# A statement is held in memory whole, at up to a hundred times its size. mysqldump writes about 1 MB in one.
LONGEST_STATEMENT = 16 << 20
# How many lines inside one string may look like the end of the statement.
MOST_FALSE_ENDS = 100
NULL = "\\N"

_START = re.compile(r"(?:^|;)\s*(?=(?:INSERT|REPLACE|CREATE\s+TABLE|COPY)\s)", re.I)
_COPY = re.compile(r"COPY\s+(.+?)\s+FROM\s+stdin\b", re.I)
# sqlglot warns of each table option that it does not know, and we need only the columns' names.
logging.getLogger("sqlglot").setLevel(logging.ERROR)

# A table's name, with its columns if the dump names them.
TableKey = tuple[str, tuple[str, ...]]


def read_dump(text: Text, head: Sequence[str], profile: Profile) -> Iterator[RowTable]:
    dialect, names = _dialect("".join(head), profile.backslashes), {}
    for (name, columns), group in groupby(_rows(text, dialect), key=lambda row: row[0]):
        names[name] = True
        if profile.sheet in (None, name):
            rows = (row for _key, row in group)
            first = next(rows)
            header = list(columns) or [f"#{number}" for number in range(1, len(first[1]) + 1)]
            yield RowTable(text.origin, chain([(first[0], header), first], rows), name)
    if profile.sheet is not None and profile.sheet not in names:
        cause = Message(
            "The dump has no rows of a table %(name)s. Its tables are %(tables)s.",
            name=quote(profile.sheet),
            tables=listing(map(quote, list(names)[:40])),
        )
        raise text.origin.stop(cause, "sheet")


def _dialect(head: str, backslashes: str | None) -> str:
    """What matters is how names are quoted, and whether a backslash escapes."""
    if re.search(r"(?im)^\s*(INSERT|CREATE TABLE)\s+(INTO\s+)?\[", head):
        return "tsql"
    if re.search(r"PostgreSQL|(?i:FROM stdin)", head):
        return "postgres"
    is_standard = re.search(r'(?im)^PRAGMA |^\s*(INSERT INTO|CREATE TABLE) "', head)
    return "sqlite" if backslashes == "plain" or (is_standard and not backslashes) else "mysql"


def _rows(text: Text, dialect: str) -> Iterator[tuple[TableKey, TableRow]]:
    declared: dict[str, tuple[str, ...]] = {}
    lines = text.lines(LONGEST_STATEMENT)
    for number, line in lines:
        if not (start := _START.search(line)) or line.lstrip().startswith(("--", "#", "/* ")):
            continue
        if copy := _COPY.match(line):
            [insert] = _parse(number, f"INSERT INTO {copy[1]} VALUES (1);", lines, dialect, text.origin)
            key = _key(insert.this, declared)
            for row_number, row in lines:
                if row.rstrip() == "\\.":
                    break
                yield key, (row_number, split_escaped(row))
            else:
                raise text.origin.stop(_broken(), line=number)
            continue
        for statement in _parse(number, line[start.end() :], lines, dialect, text.origin):
            if isinstance(statement, exp.Create) and isinstance(statement.this, exp.Schema):
                name, columns = _key(statement.this, {})
                declared[name] = columns
            elif isinstance(statement, exp.Insert) and isinstance(statement.expression, exp.Values):
                key = _key(statement.this, declared)
                for values in statement.expression.expressions:
                    literal = values.find(exp.Literal)
                    row_number = number + (literal.meta.get("line", 1) - 1 if literal else 0)
                    if key[1] and len(key[1]) != len(values.expressions):
                        raise text.origin.stop(_broken(), line=row_number)
                    yield key, (row_number, [_cell(value) for value in values.expressions])


def _parse(
    number: int, first: str, lines: Iterator[tuple[int, str]], dialect: str, origin: Origin
) -> list[exp.Expression]:
    """The statement that starts with `first`, and any others on the line where it ends."""
    parts, size, false_ends = [first], len(first), 0
    is_create = first[:6].upper() == "CREATE"
    while size <= LONGEST_STATEMENT and false_ends <= MOST_FALSE_ENDS:
        last = parts[-1].rstrip()
        # SQL Server writes no semicolons, and one row to a line.
        may_end = re.search(r";\s*(--.*)?$", last[-200:]) or (
            dialect == "tsql" and (last == "GO" if is_create else last.endswith(")"))
        )
        more = None if may_end else next(lines, None)
        if more is None:
            # sqlglot takes MySQL's REPLACE for a command that it need not understand.
            sql = re.sub(r"(?i)\AREPLACE|\AINSERT(?=\s+\[)", "INSERT", "".join(parts))
            try:
                return [statement for statement in sqlglot.parse(sql, dialect) if statement]  # type: ignore[misc]
            except TokenError:  # The semicolon was inside a string.
                false_ends, more = false_ends + 1, next(lines, None)
            except (SqlglotError, RecursionError):
                if is_create and not re.search(r"(?i);\s*INSERT\s", sql):
                    return []
        if more is None:
            break
        parts.append(more[1])
        size += len(more[1])
    if size > LONGEST_STATEMENT:
        cause = Message("This statement is past the limit of 16 MB. Dump the table with fewer rows in each.")
        raise origin.stop(cause, code="too_long", line=number)
    raise origin.stop(_broken(), line=number)


def _key(target: exp.Expression, declared: dict[str, tuple[str, ...]]) -> TableKey:
    if not isinstance(target, exp.Schema):
        return target.name, declared.get(target.name, ())
    columns = [column for column in target.expressions if isinstance(column, exp.Identifier | exp.ColumnDef)]
    return target.this.name, tuple(column.name for column in columns)


def _cell(value: exp.Expression) -> str:
    match value:
        case exp.Literal() if not value.is_string:
            return NumberCell(value.name if value.name.isdigit() else f"{Decimal(value.name).normalize():f}")
        case exp.Literal() | exp.National() | exp.RawString() | exp.ByteString():
            return value.name.strip()
        case exp.Neg() if isinstance(number := _cell(value.this), NumberCell):
            return NumberCell(f"-{number}")
        case exp.Null():
            return NULL
        case exp.Boolean():
            return str(value.this).lower()
        case exp.BitString():
            return NumberCell(int(value.name or "0", 2))
        case exp.HexString():
            return f"0x{value.name}"
        case exp.Introducer():
            return _cell(value.expression)
        case exp.Cast() | exp.Paren():
            return _cell(value.this)
    return value.sql()


def _broken() -> Message:
    return Message("This SQL statement is broken or cut short.")
