"""Many rows as the driver gives them. The ORM's work on each value would cost more than the query."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

import orjson
from django.db import DataError, connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

Row = tuple[Any, ...]
# What garbage in a column can raise on its way into a record or an entry.
UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, DataError)


def plain_rows(rows: QuerySet[Any, Any], *columns: str) -> list[Row]:
    """JSON comes as text, and a time needs `in_utc`."""
    with connection.cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        found: list[Row] = cursor.fetchall()
    return found


def any_of(ids: Iterable[int]) -> RawSQL:
    """For an `__in` look-up: any number of ids as one parameter."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", ["{" + ",".join(map(str, ids)) + "}"])
    return RawSQL("SELECT value FROM json_each(%s)", [orjson.dumps(list(ids)).decode()])


def in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else datetime.combine(moment, moment.time(), UTC)


def time_adapter() -> Callable[[datetime], object]:
    """What `adapt_datetimefield_value` gives, in a fraction of its time."""
    if connection.vendor == "sqlite":
        return lambda moment: moment.astimezone(UTC).isoformat(" ")[:-6]
    return lambda moment: moment


def blob(value: object) -> bytes:
    """SQLite lets any column hold anything, and `bytes` of a number would be that many zeros."""
    return bytes(value) if isinstance(value, bytes | memoryview) else b""
