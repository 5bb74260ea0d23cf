"""Converts records to database rows and back.

A record's field is stored in the model's column of the same name, so nothing here lists the fields. Only
those whose stored form differs are named, at the end of this module. The work is done a column at a time,
which keeps the loops in C.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cache
from itertools import repeat
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.db.models import DateTimeField, Model, QuerySet

from rounds import models
from rounds.core.record import AcceptanceRecord, BettorRecord, HandRecord, RoundRecord
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.ledger.damage import check_column, checked_bets, checked_entries
from rounds.ledger.sql import Columns, plain_rows
from rules import Hand, HandType

R = TypeVar("R", RoundRecord, HandRecord, BettorRecord, SettlementRecord, AcceptanceRecord)


@dataclass(frozen=True)
class Codec(Generic[R]):
    """Pairs a record class with the model that stores it."""

    record: type[R]
    model: type[Model]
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

    def fetch(self, rows: QuerySet[Any], *more: str) -> Columns:
        """The columns that the record has fields for, and `more`. A damaged value raises `ValueError`."""
        stored: set[str] = {column.attname for column in self.model._meta.concrete_fields}
        names = [*(attribute.name for attribute in fields(self.record) if attribute.name in stored), *more]
        found = plain_rows(rows, *names)
        columns: Columns = dict.fromkeys(names, ())
        for name, values in zip(names, zip(*found, strict=True), strict=False):
            column = self._column(name)
            # A column of another table is null where the join finds no row.
            check_column(column, values, null=column.null or "__" in name)
            decode = _in_utc if isinstance(column, DateTimeField) else self.decoders.get(name)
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


def _decode_cards(text: str) -> Hand:
    if cards := Hand.from_canonical(text):
        return cards
    raise ValueError(f"{text!r} is not a hand")


ROUNDS = Codec(RoundRecord, models.Round, decoders={"salt": bytes})
HANDS = Codec(
    HandRecord,
    models.Hand,
    # SQLite's driver takes a plain int far more quickly than any subclass of it, such as a bool.
    encoders={"cards": str, "type": int, "banker": int},
    decoders={"cards": _decode_cards, "type": cache(HandType)},
)
BETTORS = Codec(
    BettorRecord,
    models.Hand,
    encoders={"bets": json.dumps},
    decoders={"bets": lambda text: checked_bets(json.loads(text or "null"))},
)
CORRECTIONS = Codec(
    SettlementRecord,
    models.Correction,
    decoders={
        "kind": SettlementKind,
        "entries": lambda text: checked_entries(json.loads(text)),
        "salt": lambda salt: None if salt is None else bytes(salt),
    },
)
ACCEPTANCES = Codec(AcceptanceRecord, models.Acceptance)
