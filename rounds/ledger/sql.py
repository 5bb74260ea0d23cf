"""Helpers for bulk SQL. They bypass the ORM, whose work on each value would cost more than the query."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import groupby
from operator import methodcaller
from typing import Any

import orjson
from django.db import connection, models, transaction
from django.db.models import F, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast

LARGEST_ID = 2**63 - 1

DbRow = tuple[Any, ...]
Columns = dict[str, Sequence[Any]]

# What every build of SQLite allows in one statement.
MOST_PARAMETERS = 999
# A few megabytes, and more rows of totals than the rounds in one stretch of an audit usually have.
ROWS_AT_ONCE = 12_000


def plain_rows(rows: QuerySet[Any, Any], *columns: Any) -> list[DbRow]:
    """Fetch rows without the ORM's converters, so JSON comes as text and a time may have no zone."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        return list(cursor.fetchall())


def streamed_rows(rows: QuerySet[Any, Any], *columns: Any) -> Iterator[list[DbRow]]:
    """`plain_rows`, some thousands at a time. Call it inside a transaction."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        while found := cursor.fetchmany(ROWS_AT_ONCE):
            yield found


def as_stored(time: str) -> Cast | F:
    """A column of dates or times. On SQLite it stays text, which is what gets ordered there."""
    return Cast(time, models.CharField()) if connection.vendor == "sqlite" else F(time)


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


def columns_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Columns:
    return dict.fromkeys(names, ()) | dict(zip(names, zip(*rows, strict=True), strict=False))


def insert_rows(model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    insert_columns(model, columns_of(names, rows))


def insert_columns(model: type[models.Model], columns: Columns, on_conflict: str = "") -> None:
    """Insert values that are ready for the database. Times must have been through `time_adapter`."""
    if not any(columns.values()):
        return
    target = f"{model._meta.db_table} ({', '.join(map(connection.ops.quote_name, columns))})"
    width = len(columns)
    if connection.vendor == "sqlite":
        values = [None] * sum(map(len, columns.values()))
        for position, column in enumerate(columns.values()):
            values[position::width] = column
        # Many rows go in each statement, because starting one costs as much as inserting a row.
        step = MOST_PARAMETERS // width * width
        for size, pieces in groupby((values[at : at + step] for at in range(0, len(values), step)), len):
            places = ", ".join([f"({', '.join(['%s'] * width)})"] * (size // width))
            run(f"INSERT INTO {target} VALUES {places} {on_conflict}", list(pieces))
    elif on_conflict:
        types = {field.column: str(field.db_type(connection)) for field in model._meta.concrete_fields}
        places = ", ".join(f"%s::{types[name]}[]" for name in columns)
        # The driver takes far longer over a list than over the same array as text.
        arrays = [list(one) if "char" in types[name] else _array(one) for name, one in columns.items()]
        run(f"INSERT INTO {target} SELECT * FROM unnest({places}) {on_conflict}", [arrays])
    else:
        statement = f"COPY {target} FROM STDIN"
        with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
            for row in zip(*columns.values(), strict=True):
                copy.write_row(row)


def run(sql: str, parameters: Sequence[Sequence[Any]]) -> None:
    """Run a statement once for each list of parameters."""
    with connection.cursor() as cursor:
        if len(parameters) == 1:
            cursor.execute(sql, parameters[0])
        elif parameters:
            cursor.executemany(sql, parameters)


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
            usual = getattr(connection, "transaction_mode", None)
            stack.callback(setattr, connection, "transaction_mode", usual)
            connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
            stack.enter_context(transaction.atomic())
            if connection.vendor == "postgresql":
                run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", [[]])
        yield
