"""Helpers for bulk SQL. They bypass the ORM, whose work on each value would cost more than the query."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from operator import methodcaller
from typing import Any

import orjson
from django.db import connection, models, transaction
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

LARGEST_ID = 2**63 - 1

DbRow = tuple[Any, ...]
Columns = dict[str, Sequence[Any]]
# SQL that is ready to `run`, once for each list of parameters.
Statement = tuple[str, Sequence[Sequence[Any]]]

# What every build of SQLite allows in one statement.
MOST_PARAMETERS = 999


def plain_rows(rows: QuerySet[Any, Any], *columns: str) -> list[DbRow]:
    """Fetch rows without the ORM's converters, so JSON comes as text and a time may have no zone."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        found: list[DbRow] = cursor.fetchall()
    return found


def streamed_rows(rows: QuerySet[Any, Any], *columns: str) -> Iterator[list[DbRow]]:
    """`plain_rows`, a few thousand at a time. Call it inside a transaction."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        while found := cursor.fetchmany(5000):
            yield found


def any_of(ids: Iterable[int]) -> RawSQL:
    """Pass any number of ids to an `__in` look-up as a single parameter."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", [_array(ids)])
    return RawSQL("SELECT value FROM json_each(%s)", [orjson.dumps(list(ids)).decode()])


def any_text(texts: Iterable[str]) -> RawSQL:
    """`any_of` for text."""
    as_json = orjson.dumps(list(texts)).decode()
    if connection.vendor == "postgresql":
        return RawSQL("SELECT json_array_elements_text(%s::json)", [as_json])
    return RawSQL("SELECT value FROM json_each(%s)", [as_json])


def time_adapter() -> Callable[[datetime], object]:
    """A function that does what `adapt_datetimefield_value` does, in a fraction of its time."""
    if connection.vendor == "sqlite":
        return lambda moment: moment.astimezone(UTC).isoformat(" ")[:-6]
    return lambda moment: moment


def blob(value: object) -> bytes:
    """A binary column's bytes, or none if it holds something else, as SQLite allows."""
    return bytes(value) if isinstance(value, bytes | memoryview) else b""


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows whose values are ready for the database. Times must have been through `time_adapter`."""
    insert_columns(model, dict(zip(columns, zip(*rows, strict=True), strict=False)))


def insert_columns(model: type[models.Model], columns: Columns) -> None:
    """`insert_rows` for rows that are given a column at a time."""
    if not columns:
        return
    target = _target(model, columns)
    if connection.vendor == "sqlite":
        run(_on_sqlite(f"INSERT INTO {target}", columns))
        return
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {target} FROM STDIN") as copy,
    ):
        for row in zip(*columns.values(), strict=True):
            copy.write_row(row)


def upsert(
    model: type[models.Model], columns: Columns, constants: Mapping[str, int], on_conflict: str
) -> list[Statement]:
    """Inserts rows that are given a column at a time, with the same whole numbers in their other columns."""
    insert = f"INSERT INTO {_target(model, [*constants, *columns])}"
    literals = "".join(f"{number}, " for number in constants.values())
    if connection.vendor == "sqlite":
        return _on_sqlite(insert, columns, literals, on_conflict)
    types = {field.column: str(field.db_type(connection)) for field in model._meta.concrete_fields}
    arrays = ", ".join(f"%s::{types[name]}[]" for name in columns)
    # The driver takes far longer over a list than over the same array as text.
    values = [list(column) if "char" in types[name] else _array(column) for name, column in columns.items()]
    return [(f"{insert} SELECT {literals}* FROM unnest({arrays}) {on_conflict}", [values])]


def _target(model: type[models.Model], columns: Iterable[str]) -> str:
    return f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"


def run(statements: Iterable[Statement]) -> None:
    with connection.cursor() as cursor:
        for sql, parameters in statements:
            if len(parameters) == 1:
                cursor.execute(sql, parameters[0])
            elif parameters:
                cursor.executemany(sql, parameters)


def _on_sqlite(insert: str, columns: Columns, literals: str = "", ending: str = "") -> list[Statement]:
    """Many rows go in each statement, because starting one costs as much as inserting a row."""
    width = len(columns)
    row, values = f"({literals}{', '.join(['%s'] * width)})", [None] * sum(map(len, columns.values()))
    for position, column in enumerate(columns.values()):
        values[position::width] = column
    rows_at_once = MOST_PARAMETERS // width
    whole = len(values) - len(values) % (width * rows_at_once)
    return [
        (
            f"{insert} VALUES {', '.join([row] * count)} {ending}",
            [values[at : at + width * count] for at in range(start, end, width * count)],
        )
        for count, start, end in ((rows_at_once, 0, whole), (1, whole, len(values)))
        if start < end
    ]


def _array(values: Iterable[object]) -> str:
    """For values that need no quoting."""
    return "{" + ",".join(map(str, values)) + "}"


def reserve_ids(model: type[models.Model], count: int) -> Sequence[int]:
    """Ascending ids for rows that this transaction is about to insert."""
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)", [table, count]
            )
            return sorted(row[0] for row in cursor.fetchall())
        # SQLite has one writer at a time, so nobody else can take these ids.
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        last = cursor.fetchone()[0]
        return range(last + 1, last + 1 + count)


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the database as it was at one moment, and no writer has to wait."""
    with ExitStack() as stack:
        connection.ensure_connection()
        if connection.vendor == "sqlite":
            # Text that is not UTF-8 is damage to report, not a reason for a query to fail.
            driver = connection.connection
            stack.callback(setattr, driver, "text_factory", driver.text_factory)
            driver.text_factory = methodcaller("decode", "utf-8", "surrogateescape")
        if not connection.in_atomic_block:
            # Our transactions on SQLite otherwise begin by taking the write lock.
            stack.callback(
                setattr, connection, "transaction_mode", getattr(connection, "transaction_mode", None)
            )
            connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
            stack.enter_context(transaction.atomic())
            if connection.vendor == "postgresql":
                run([("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", [[]])])
        yield
