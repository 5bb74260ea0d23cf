"""Converts records to database rows and back, and tells damaged rows from our own mistakes.

A record's field is stored in the model's column of the same name, so nothing here lists the fields. Only
those whose stored form differs are named, at the end of this module. The work is done a column at a time,
which keeps the loops in C.

SQLite lets any column hold any value. Values are checked against their columns as they are read, so damage
surfaces as one of `UNREADABLE`, and a `TypeError` or an `AttributeError` further on is a bug of ours.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cache
from itertools import repeat
from operator import attrgetter
from types import NoneType
from typing import Any, Generic, TypeVar

from django.db import DataError, models

from rounds import models as tables
from rounds.core.record import AcceptanceRecord, BettorRecord, HandRecord, RoundRecord
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.ledger.sql import Columns, plain_rows
from rounds.proofs.errors import LogUnavailable
from rules import Bet, Hand, HandType
from rules.engine.messages import Message

T = TypeVar("T")
Found = TypeVar("Found")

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
R = TypeVar("R", RoundRecord, HandRecord, BettorRecord, SettlementRecord, AcceptanceRecord)


class RoundDamaged(LogUnavailable):
    def __init__(self, round_id: int) -> None:
        super().__init__(
            Message(
                "The rows of round %(round)s differ from the signed log. Run the audit command.",
                round=round_id,
            )
        )


def readable(read: Callable[[Sequence[T]], Iterable[Found]], items: Sequence[T]) -> list[Found]:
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
    for column in row._meta.concrete_fields:
        check_column(column, [getattr(row, column.attname)], null=column.null)


def checked_entries(entries: Any) -> dict[int, int]:
    """A correction's stored [seat, hundredths] pairs as a dictionary. Other JSON raises `ValueError`."""
    if not _is_list_of(entries, [int, int]) or len(dict(entries)) < len(entries):
        raise ValueError("entries that are not one whole number for each of some seats")
    return dict(entries)


def _is_list_of(items: object, *shapes: list[type]) -> bool:
    return isinstance(items, list) and all(
        isinstance(item, list | tuple) and list(map(type, item)) in shapes for item in items
    )


@dataclass(frozen=True)
class Codec(Generic[R]):
    """Pairs a record class with the model that stores it."""

    record: type[R]
    model: type[models.Model]
    # Conversions by field name: to the column's value, and back from it.
    encoders: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)
    decoders: Mapping[str, Callable[[Any], object]] = field(default_factory=dict)

    def encode(self, records: Sequence[R], *but: str) -> Columns:
        """The records' fields, ready to store, without those that are named, which must include any time."""
        columns: Columns = {}
        for column in self.model._meta.concrete_fields:
            if (name := column.attname) not in but and hasattr(self.record, name):
                values = list(map(attrgetter(name), records))
                # Most batches use few of the optional columns, and passing a value costs far more than this.
                if values.count(None if column.null else column.db_default) < len(values):
                    encode = self.encoders.get(name)
                    columns[name] = list(map(encode, values)) if encode else values
        return columns

    def fetch(self, rows: models.QuerySet[Any], *more: str) -> Columns:
        """The columns that the record has fields for, and `more`. A damaged value raises `ValueError`."""
        stored: set[str] = {column.attname for column in self.model._meta.concrete_fields}
        names = [*(attribute.name for attribute in fields(self.record) if attribute.name in stored), *more]
        found = plain_rows(rows, *names)
        columns: Columns = dict.fromkeys(names, ())
        for name, values in zip(names, zip(*found, strict=True), strict=False):
            column = self._column(name)
            # A column of another table is null where the join finds no row.
            check_column(column, values, null=column.null or "__" in name)
            decode = _in_utc if isinstance(column, models.DateTimeField) else self.decoders.get(name)
            columns[name] = list(map(decode, values)) if decode else values
        return columns

    def build(self, columns: Columns, **given: Iterable[object]) -> list[R]:
        """Make records of what `fetch` returned. `given` has the fields that have no column of their name."""
        values = columns | given
        wanted = [attribute for attribute in fields(self.record) if not attribute.kw_only]
        return list(map(self.record, *(values.get(one.name, repeat(one.default)) for one in wanted)))

    def _column(self, lookup: str) -> Any:
        model: Any = self.model
        for name in lookup.split("__"):
            column = model._meta.get_field(name)
            model = column.related_model
        return column


def by_round(columns: Columns, parts: Iterable[R]) -> dict[int, list[R]]:
    grouped = defaultdict(list)
    for round_id, part in zip(columns["round_id"], parts, strict=True):
        grouped[round_id].append(part)
    return grouped


def _in_utc(moment: datetime | None) -> datetime | None:
    if moment is None or moment.tzinfo:
        return moment and moment.astimezone(UTC)
    return datetime.combine(moment, moment.time(), UTC)


def _decode_bets(text: str | None) -> tuple[Bet, ...]:
    bets = json.loads(text or "null")
    if not _is_list_of(bets, [int, int, str], [int, NoneType, str]):
        raise ValueError("bets that are not a seat, an amount and a kind")
    return tuple(map(Bet._make, bets))


def _decode_cards(text: str) -> Hand:
    if cards := Hand.from_canonical(text):
        return cards
    raise ValueError(f"{text!r} is not a hand")


ROUNDS = Codec(RoundRecord, tables.Round, decoders={"salt": bytes})
HANDS = Codec(
    HandRecord,
    tables.Hand,
    # SQLite's driver takes a plain int far more quickly than any subclass of it, such as a bool.
    encoders={"cards": str, "type": int, "banker": int},
    decoders={"cards": _decode_cards, "type": cache(HandType)},
)
BETTORS = Codec(BettorRecord, tables.Hand, encoders={"bets": json.dumps}, decoders={"bets": _decode_bets})
CORRECTIONS = Codec(
    SettlementRecord,
    tables.Correction,
    decoders={
        "kind": SettlementKind,
        "entries": lambda text: checked_entries(json.loads(text)),
        "salt": lambda salt: None if salt is None else bytes(salt),
    },
)
ACCEPTANCES = Codec(AcceptanceRecord, tables.Acceptance)
