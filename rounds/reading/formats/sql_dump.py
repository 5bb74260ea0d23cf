"""The tables of a SQL dump. Its statements are parsed, and never run."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError, TokenError

from rounds.core.profile import Profile
from rounds.reading.formats.databases import NULL, TableKey, TypedRow, tables_of
from rounds.reading.formats.delimited import split_escaped
from rounds.reading.formats.text import Text
from rounds.reading.packing import Member
from rounds.reading.records import RowTable, as_json
from rounds.reading.stop import Stop
from rules.engine.messages import Message

# A statement is held in memory whole, at up to a hundred times its size. mysqldump writes about 1 MB in one.
LONGEST_STATEMENT = 16 << 20
# How many lines inside one string may look like the end of the statement.
MOST_FALSE_ENDS = 100

# What matters of a dialect is how names are quoted, and whether a backslash escapes. The first sign decides.
_SIGNS = {
    "tsql": r"^\s*(INSERT|CREATE TABLE)\s+(INTO\s+)?(\[|\S*\bdbo\.)",
    "mysql": r"^-- (MySQL|MariaDB) dump|^\s*(INSERT|REPLACE|CREATE)[ \w.]+`",
    "postgres": r"^\W*PostgreSQL|Server Type.*PostgreSQL|FROM stdin|(INTO|TABLE) \"?public\"?\.",
    "oracle": r"^REM INSERTING|^SET DEFINE|Server Type.*Oracle|[,(] ?to_(date|timestamp)\('",
    "sqlite": r"^PRAGMA |^\s*(INSERT INTO|CREATE TABLE) (IF NOT EXISTS )?(\"|\S+ \([\w, ]*\")"
    # Some clients leave no sign but that the escapes of JSON stand as they are, where MySQL's are doubled.
    r'|(?<!\\)\\u[0-9a-f]{4}|(?<!\\)".*(?<!\\)\\"',
}
_START = re.compile(r"(?:^|;)\s*(?=(?:INSERT|REPLACE|CREATE\s+TABLE|COPY)\s)", re.I)
_COPY = re.compile(r"COPY\s+(.+?)\s+FROM\s+stdin\b", re.I)
# A routine's body has statements of its own, which hold no rows. Each is passed over up to its closing mark.
_ROUTINE = re.compile(
    r"\s*(?:(?P<mysql>DELIMITER)\s+(?!;\s*$)|(?:(?:CREATE|DO)\b.*|AS\s*)(?P<tag>\$\w*\$))", re.I
)
_SQL_SERVER_ROUTINE = re.compile(r"\s*CREATE\s+(?:PROC|TRIGGER|FUNCTION)", re.I)
_ZONE = re.compile(r"(?:/\*!\d+ )?SET TIME_ZONE ?= ?'([+-][0-9:]+|UTC)'", re.I)
_PARTITION = re.compile(
    r"ALTER TABLE (?:ONLY )?(?P<whole>\S+) ATTACH PARTITION (?P<part>\S+)"
    r"|CREATE TABLE (?P<new>\S+) PARTITION OF (?P<of>\S+)",
    re.I,
)
_BYTEA = re.compile(r"\\x((?:[0-9a-f]{2})+)")
_UNICODE_ESCAPE = re.compile(r"\\(?:u?([0-9a-fA-F]{4})|\\)")
# sqlglot is ten times as slow on a string with backslashes, and JSON in a MySQL dump is full of them. So
# these escapes hide, while a statement is parsed, in a plane of Unicode that no real text uses.
_STAND_INS = {"\\\\": "\U000e0f5c", '\\"': "\U000e0f22"}
# sqlglot warns of each table option that it does not know, and we need only the columns.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def read_dump(member: Member, text: Text, head: Sequence[str], profile: Profile) -> Iterator[RowTable]:
    start = "".join(line[:1000].rstrip() + "\n" for line in head)
    dialect = next((name for name, sign in _SIGNS.items() if re.search(sign, start, re.I | re.M)), "mysql")
    if dialect in ("mysql", "sqlite") and profile.backslashes:
        dialect = "sqlite" if profile.backslashes == "plain" else "mysql"
    rows = member.once(_Dump(text, dialect).rows(), f"{dialect} {text.encoding}")
    return tables_of(rows, text.origin, profile.sheet)


class _Dump:
    def __init__(self, text: Text, dialect: str) -> None:
        self._origin, self._lines, self._dialect = text.origin, text.lines(LONGEST_STATEMENT), dialect
        # For each table that was created, whether each of its columns is a TIMESTAMP.
        self._declared: dict[str, dict[str, bool]] = {}
        # The table that each partition is part of.
        self._wholes: dict[str, str] = {}
        # MySQL writes TIMESTAMPs in the zone that the dump sets, and DATETIMEs as they were given.
        self._zone = ""

    def rows(self) -> Iterator[tuple[TableKey, TypedRow]]:
        for number, line in self._lines:
            if self._is_setting(line) or line.lstrip().startswith(("--", "#", "/* ")):
                continue
            if copy := _COPY.match(line):
                yield from self._copied(number, copy[1])
            elif start := _START.search(line):
                for statement in self._parse(number, line[start.end() :]):
                    yield from self._inserted(number, statement)

    def _is_setting(self, line: str) -> bool:
        """Takes note of what bears on later rows, and passes over a routine."""
        if zone := _ZONE.match(line):
            self._zone = zone[1]
        elif partition := _PARTITION.match(line):
            names = partition["part"] or partition["new"], partition["whole"] or partition["of"]
            part, whole = (name.split(".")[-1].strip('"') for name in names)
            self._wholes[part] = self._wholes.get(whole, whole)
        elif routine := _ROUTINE.match(line[:1000]):
            if not routine["tag"] or line.count(routine["tag"]) == 1:
                self._pass_over(re.escape(routine["tag"]) if routine["tag"] else r"^DELIMITER\s+;\s*$")
        elif self._dialect == "tsql" and _SQL_SERVER_ROUTINE.match(line):
            self._pass_over(r"^GO\s*$")
        else:
            return False
        return True

    def _pass_over(self, end: str) -> None:
        next((line for _number, line in self._lines if re.search(end, line, re.I)), None)

    def _copied(self, number: int, target: str) -> Iterator[tuple[TableKey, TypedRow]]:
        key = self._key(self._parse(number, f"INSERT INTO {target} VALUES (1);")[0].this)
        for row_number, row in self._lines:
            if row.rstrip() == "\\.":
                return
            yield key, (row_number, [None if cell == NULL else _text(cell) for cell in split_escaped(row)])
        raise self._broken(number)

    def _inserted(self, number: int, statement: exp.Expression) -> Iterator[tuple[TableKey, TypedRow]]:
        if isinstance(statement, exp.Create) and isinstance(statement.this, exp.Schema):
            self._declared[statement.this.this.name] = {
                column.name: bool((kind := column.args.get("kind")) and kind.is_type("timestamptz"))
                for column in statement.this.expressions
                if isinstance(column, exp.Identifier | exp.ColumnDef)
            }
        if not (isinstance(statement, exp.Insert) and isinstance(statement.expression, exp.Values)):
            return
        name, columns = key = self._key(statement.this)
        stamps = self._declared.get(name, {}) if self._zone else {}
        zoned = [position for position, column in enumerate(columns) if stamps.get(column)]
        for row in statement.expression.expressions:
            literal = row.find(exp.Literal)
            line = number + (literal.meta.get("line", 1) - 1 if literal else 0)
            if not row.expressions or (columns and len(columns) != len(row.expressions)):
                raise self._broken(line)
            try:
                values = list(map(_value, row.expressions))
            except (ValueError, ArithmeticError, RecursionError):
                raise self._broken(line) from None
            for position in zoned:
                values[position] = values[position] and f"{values[position]}{self._zone}"
            yield key, (line, values)

    def _parse(self, number: int, first: str) -> list[exp.Expression]:
        """The statement that starts with `first`, and any others on the line where it ends."""
        parts, size, false_ends = [first], len(first), 0
        is_create = first[:6].upper() == "CREATE"
        while size <= LONGEST_STATEMENT and false_ends <= MOST_FALSE_ENDS:
            last = parts[-1].rstrip()
            # SQL Server writes no semicolons, and one row to a line.
            may_end = re.search(r";\s*(--.*)?$", last[-200:]) or (
                self._dialect == "tsql" and (last == "GO" if is_create else last.endswith(")"))
            )
            more = None if may_end else next(self._lines, None)
            if more is None:
                sql = _understood("".join(parts))
                for escape, stand_in in _STAND_INS.items() if self._dialect == "mysql" else ():
                    sql = sql.replace(escape, stand_in)
                try:
                    return [statement for statement in sqlglot.parse(sql, self._dialect) if statement]  # type: ignore[misc]
                except TokenError:  # The semicolon was inside a string.
                    false_ends, more = false_ends + 1, next(self._lines, None)
                except (SqlglotError, RecursionError):
                    if is_create and not re.search(r"(?i);\s*INSERT\s", sql):
                        return []
            if more is None:
                break
            parts.append(more[1])
            size += len(more[1])
        if size > LONGEST_STATEMENT:
            cause = Message(
                "This statement is past the limit of 16 MB. Dump the table with fewer rows in each."
            )
            raise self._origin.stop(cause, code="too_long", line=number)
        raise self._broken(number)

    def _key(self, target: exp.Expression) -> TableKey:
        is_listed = isinstance(target, exp.Schema)
        name = target.this.name if is_listed else target.name
        whole = self._wholes.get(name, name)
        if is_listed:
            return whole, tuple(column.name for column in target.expressions)
        return whole, tuple(self._declared.get(name) or self._declared.get(whole, ()))

    def _broken(self, line: int) -> Stop:
        return self._origin.stop(Message("This SQL statement is broken or cut short."), line=line)


def _understood(sql: str) -> str:
    """Without what sqlglot does not know: MySQL's REPLACE, and PostgreSQL's identities and collations."""
    if sql[:6].upper() == "CREATE":
        return sql.replace('COLLATE "pg_catalog".', "COLLATE ")
    sql = re.sub(r"(?i)\AREPLACE|\AINSERT(?=\s+\[)", "INSERT", sql)
    return re.sub(r"\A([^']*?) OVERRIDING SYSTEM VALUE", r"\1", sql)


def _value(node: exp.Expression) -> object:
    """What a constant stands for, also inside the functions that tools write around one."""
    match node:
        case exp.Literal() if not node.is_string:
            return Decimal(node.name)
        case exp.Literal() | exp.National() | exp.RawString() | exp.ByteString():
            text = node.name
            for escape, stand_in in _STAND_INS.items():
                text = text.replace(stand_in, escape[1])
            return _text(text)
        case exp.Neg() if isinstance(number := _value(node.this), Decimal):
            return number.copy_negate()
        case exp.Null():
            return None
        case exp.Boolean():
            return bool(node.this)
        case exp.BitString():
            return int(node.name or "0", 2)
        case exp.HexString():
            return bytes.fromhex("0" * (len(node.name) % 2) + node.name)
        case exp.Introducer():
            return _value(node.expression)
        case exp.Cast() | exp.Paren() | exp.DateStrToDate() | exp.TimeStrToTime():
            return _value(node.this)
        case exp.StrToDate() | exp.StrToTime():
            with suppress(ValueError, re.error):
                return datetime.strptime(node.name, node.text("format")).isoformat(" ")  # noqa: DTZ007
            return node.name
    return _built_text(node)


def _built_text(node: exp.Expression) -> str:
    """SQLite writes line breaks with replace() or unistr(), and Oracle long text in pieces."""
    arguments = [str(_value(inner)) for inner in node.iter_expressions()]
    match node, arguments:
        case exp.DPipe(), _:
            return "".join(arguments)
        case exp.Array(), _:
            return as_json(arguments)
        case exp.Chr(), [code]:
            return chr(int(code))
        case exp.Replace(), [text, old, new] if len(new) <= len(old):
            return text.replace(old, new)
        case exp.Anonymous(), [text] if node.name.lower() == "unistr":
            return _UNICODE_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "\\", text)
        case exp.Anonymous(), [text] if node.name.lower() == "to_clob":
            return text
    return node.sql()


def _text(text: str) -> str | bytes:
    """PostgreSQL writes bytes as text."""
    return bytes.fromhex(bytea[1]) if text[:1] == "\\" and (bytea := _BYTEA.fullmatch(text)) else text
