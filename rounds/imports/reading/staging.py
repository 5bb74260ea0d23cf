"""Judged rounds, kept on disk between an import's two passes so that none is read and judged twice."""

import marshal
from collections.abc import Iterator, Sequence
from datetime import datetime
from sqlite3 import Connection
from typing import Any, NamedTuple

from rounds.core.record import HandRecord, RoundRecord
from rounds.imports.reading.spool import Position
from rules import Hand, RuleSet
from rules.engine.cards import DECK
from rules.engine.exact_json import read_json
from rules.engine.hand_types import TYPES
from rules.engine.named import NamedRules


class Staged(NamedTuple):
    # Where in the spool to read it again.
    after: Position
    # None for a round that cannot be recorded.
    record: RoundRecord | None


class Staging:
    """Numbered batches. Plain tuples through `marshal` cost a fifth of what pickling the records does."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE IF NOT EXISTS staged (id INTEGER PRIMARY KEY, size, content)")

    def add(self, batch: Sequence[Staged], size: int) -> None:
        numbers: dict[NamedRules, int] = {}
        rounds = [
            (after, record and _pack(record, numbers.setdefault(record.rules, len(numbers))))
            for after, record in batch
        ]
        rules = [(each.name, each.version, each.rule_set.canonical_json) for each in numbers]
        self._db.execute("INSERT INTO staged VALUES (NULL, ?, ?)", [size, marshal.dumps((rules, rounds))])

    def after(self, number: int) -> Iterator[tuple[int, list[Staged], int]]:
        """Each later batch with its number, and the bytes that its rounds take in the spool."""
        for each, size, content in self._db.execute(
            "SELECT * FROM staged WHERE id > ? ORDER BY id", [number]
        ):
            options, rounds = marshal.loads(content)
            rules = [
                NamedRules(name, version, RuleSet.from_options(read_json(text)))
                for name, version, text in options
            ]
            yield each, [Staged(after, packed and _unpack(packed, rules)) for after, packed in rounds], size


def _pack(record: RoundRecord, rules: int) -> tuple[Any, ...]:
    hands = [
        (
            (hand.seat, hand.player, hand.display_name, hand.robot, hand.banker),
            bytes(hand.cards),
            (hand.bet, hand.balance, hand.claimed_type, hand.paid),
            int(hand.type),
            (hand.outcome, hand.due, hand.limit, hand.original, hand.net),
        )
        for hand in record.hands
    ]
    played_at = record.played_at.isoformat()
    return record.ref, played_at, record.table, rules, record.bid, hands, record.commission, record.engine


def _unpack(packed: tuple[Any, ...], rules: list[NamedRules]) -> RoundRecord:
    ref, played_at, table, number, bid, hands, commission, engine = packed
    records = [
        HandRecord(
            *who,
            tuple.__new__(Hand, (DECK[a], DECK[b], DECK[c], DECK[d], DECK[e])),
            *said,
            TYPES[code],
            *result,
        )  # type: ignore[call-arg]
        for who, (a, b, c, d, e), said, code, result in hands
    ]
    return RoundRecord(
        ref, datetime.fromisoformat(played_at), table, rules[number], bid, records, commission, engine
    )
