"""Tells damaged rows from our own mistakes.

SQLite lets any column hold any value. Values are checked against their columns as they are read, so damage
surfaces as one of `UNREADABLE`, and a `TypeError` or an `AttributeError` further on is a bug of ours.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from types import NoneType
from typing import Any, TypeVar

from django.db import DataError, models

from rounds.proofs.errors import LogUnavailable
from rules import Bet
from rules.engine.messages import Message

T = TypeVar("T")
R = TypeVar("R")

# A value of the wrong type or spelling, a time out of range, JSON nested too deeply, or a value that
# PostgreSQL's driver cannot convert.
UNREADABLE = (ValueError, OverflowError, RecursionError, DataError)

_PYTHON_TYPES: list[tuple[Any, Any]] = [
    (models.IntegerField | models.ForeignKey, int),
    (models.CharField | models.TextField, str),
    (models.BooleanField, bool),
    (models.DateTimeField, datetime),
    (models.BinaryField, bytes | memoryview),
]


class RoundDamaged(LogUnavailable):
    def __init__(self, round_id: int) -> None:
        super().__init__(
            Message(
                "The rows of round %(round)s differ from the signed log. Run the audit command.",
                round=round_id,
            )
        )


def readable(read: Callable[[Sequence[T]], Iterable[R]], items: Sequence[T]) -> list[R]:
    """Read what can be read. A batch that fails is halved until the damaged items are left out."""
    try:
        return list(read(items))
    except UNREADABLE:
        half = len(items) // 2
        return readable(read, items[:half]) + readable(read, items[half:]) if half else []


def check_column(field: "models.Field[Any, Any]", values: Iterable[object], *, null: bool) -> None:
    """Raise `ValueError` unless all these values have the Python type that this column stores."""
    expected = next((python for column, python in _PYTHON_TYPES if isinstance(field, column)), object)
    for found in set(map(type, values)):
        if not issubclass(found, expected | None if null else expected):
            raise ValueError(f"{field} holds a value of type {found.__name__}")


def check_row(row: models.Model) -> None:
    """`check_column` for every field of a model instance."""
    for field in row._meta.concrete_fields:
        check_column(field, [getattr(row, field.attname)], null=field.null)


def checked_entries(entries: object) -> dict[int, int]:
    """A correction's stored [seat, hundredths] pairs as a dictionary. Other JSON raises `ValueError`."""
    if not isinstance(entries, list) or not all(
        isinstance(pair, list | tuple) and list(map(type, pair)) == [int, int] for pair in entries
    ):
        raise ValueError("entries that are not pairs of whole numbers")
    if len(by_seat := dict(entries)) < len(entries):
        raise ValueError("two entries for one seat")
    return by_seat


def checked_bets(bets: object) -> tuple[Bet, ...]:
    """A bettor's stored [seat, hundredths, kind] lists as bets. Other JSON raises `ValueError`."""
    if not isinstance(bets, list) or not all(
        isinstance(bet, list) and list(map(type, bet)) in ([int, int, str], [int, NoneType, str])
        for bet in bets
    ):
        raise ValueError("bets that are not a seat, an amount and a kind")
    return tuple(map(Bet._make, bets))
