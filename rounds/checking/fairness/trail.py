"""Keeps what the signs need of each round, and gives it back in order of time. Long logs wait on disk."""

import marshal
import sqlite3
import weakref
from collections.abc import Iterator
from functools import cached_property
from math import nan
from struct import Struct
from typing import Any, NamedTuple

from rounds.core.record import RoundRecord
from rounds.core.seats import SeatRecord
from rounds.core.totals import STRENGTHS
from rules.engine.cards import ALL_CARDS

# More than a helper's batch, because a trail that has gone to disk cannot be pickled.
MOST_WAITING = 10_000
_BIT_OF = [1 << card for card in ALL_CARDS].__getitem__

# Packed as bytes, rounds become arrays without a Python object for each value. A bettor's strength is -1.
SEAT = {
    "robot": "?",
    "banker": "?",
    "strength": "b",
    "stake": "d",
    "balance": "d",
    "result": "d",
    "cards": "Q",
}
_SEAT = Struct("=" + "".join(SEAT.values()))
# The places of the bettor and the box among the round's seats, and the amount.
_BET = Struct("=qqq")


class Step(NamedTuple):
    """A round on the trail."""

    ref: str
    round_id: int
    table: str
    bid: int | None
    hands_missing: int
    deck_size: int
    # A name and a `SEAT` for each hand and each bettor, and a `_BET` for each bet on shared hands.
    players: tuple[str, ...]
    seats: bytes
    bets: bytes


def _pack(seat: SeatRecord, strength: int, cards: int) -> bytes:
    balance = nan if seat.balance is None else seat.balance
    result = nan if seat.result_unknown else seat.original
    return _SEAT.pack(seat.robot, seat.banker, strength, seat.stake, balance, result, cards)


class Trail:
    def __init__(self) -> None:
        self._waiting: list[tuple[Any, ...]] = []

    def add(self, record: RoundRecord) -> None:
        """Rounds may come in any order. Those of one instant keep the order in which they came."""
        seats = [_pack(hand, STRENGTHS[hand.type], sum(map(_BIT_OF, hand.cards))) for hand in record.hands]
        bets = [
            _BET.pack(place, bet.seat - 1, bet.bet)
            for place, bettor in enumerate(record.bettors, len(seats))
            for bet in bettor.bets
            if bet.bet
        ]
        seats += [_pack(bettor, -1, 0) for bettor in record.bettors]
        held = tuple([seat.player for seat in record.seats]), b"".join(seats), b"".join(bets)
        time, content = record.played_at.timestamp(), hash(held)
        dealing = hash((time, record.table, *(hand.cards for hand in record.hands))) if bets else content
        about = record.id, record.table, record.bid, record.hands_missing, record.rules.rule_set.deck_size
        self._keep([(record.ref, time, content, dealing, marshal.dumps((*about, *held)))])

    def add_unjudged(self, ref: str) -> None:
        """A refused, cancelled or void round is not tested, but neither is it missing."""
        self._keep([(ref, None, None, None, None)])

    def extend(self, later: "Trail") -> None:
        self._keep(later._waiting)

    def __iter__(self) -> Iterator[Step]:
        """A round that was logged again under another ref comes once.

        It is known by having the same players, cards and amounts. Shared hands may also be logged anew for
        each bettor, and are then known by their time, table and cards.
        """
        rows = self._read(
            """SELECT ref, packed FROM rounds WHERE packed NOTNULL
            AND rowid IN (SELECT min(rowid) FROM rounds GROUP BY content)
            AND rowid IN (SELECT min(rowid) FROM rounds GROUP BY dealing)
            ORDER BY time, rowid"""
        )
        return (Step(ref, *marshal.loads(packed)) for ref, packed in rows)

    def ref_steps(self) -> Iterator[tuple[str, int]]:
        """Each ref, and how far the number that ends it is above the last one after the same text.

        That is 0 for the first. Unjudged rounds only fill holes, so any beyond the judged ones are left out.
        """
        return self._read(
            """WITH split AS (SELECT ref, time, rtrim(ref, '0123456789') AS series FROM rounds),
            numbered AS (SELECT *, CAST(substr(ref, length(series) + 1) AS INTEGER) AS n FROM split),
            judged AS (SELECT series, min(n) low, max(n) high FROM numbered WHERE time NOTNULL GROUP BY 1)
            SELECT ref, coalesce(n - lag(n) OVER (PARTITION BY series ORDER BY n), 0)
            FROM numbered JOIN judged USING (series) WHERE n BETWEEN low AND high"""
        )

    @cached_property
    def _store(self) -> sqlite3.Connection:
        # With no name, SQLite keeps a temporary file, and it sorts in flat memory.
        store = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, store.close)
        store.execute("CREATE TABLE rounds (ref, time, content, dealing, packed)")
        return store

    def _keep(self, rows: list[tuple[Any, ...]]) -> None:
        self._waiting += rows
        if len(self._waiting) > MOST_WAITING:
            self._put_away()

    def _put_away(self) -> None:
        self._store.executemany("INSERT INTO rounds VALUES (?, ?, ?, ?, ?)", self._waiting)
        self._waiting = []

    def _read(self, query: str) -> sqlite3.Cursor:
        self._put_away()
        return self._store.execute(query)
