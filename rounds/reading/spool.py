"""An import's rounds on disk, so that their parts come together without being held in memory."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from rounds.reading.assembler import MOST_PARTS

# How a round's runs stand to each other: they are to be joined; or the last of them stands alone, after any
# earlier one under its ref; or the one that stands alone was there more than once.
JOINED, ALONE, REPEATED = range(3)

# One round as it lies in the spool: one of those three, the number of the first run with its key, and its own
# runs, each with its number. It is a plain tuple, because many are sent to other processes.
Spooled = tuple[int, int, list[tuple[int, bytes]]]


class Run(NamedTuple):
    """Neighbouring rows with one ref, or one part."""

    # Runs with one key come back together, where the first of them stood. None is a key like no other.
    key: str | None
    # A pickled tuple. Runs that stand alone are the same if its first item is.
    content: bytes
    # The time and the table, by which a stray finds its round.
    moment: str
    # How many rows or parts it holds, or 0 for a whole round that stands alone.
    size: int
    # Whether it is only some of a round's hands, and so a stray if it has lost its ref. A broken record
    # has None, and is taken to be like the run before it.
    is_a_hand: bool | None


def run_of(
    key: str | None, content: object, moment: str = "", size: int = 1, *, is_a_hand: bool | None = False
) -> Run:
    return Run(key, pickle.dumps(content), moment, size, is_a_hand)


class Spool:
    def __init__(self) -> None:
        # A database without a name is a temporary file, which even a kill does not leave behind.
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA cache_size=-24000; PRAGMA journal_mode=OFF;"
            "CREATE TABLE runs (id INTEGER PRIMARY KEY, key, moment, stray, size, content);"
        )
        self.size = 0
        self._has_strays = self._is_by_hand = False

    def close(self) -> None:
        self._db.close()

    def add(self, runs: Iterable[Run]) -> None:
        self._db.executemany("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", map(self._row, runs))

    def _row(self, run: Run) -> tuple[object, ...]:
        self.size += 1
        self._is_by_hand = self._is_by_hand if run.is_a_hand is None else run.is_a_hand
        self._has_strays |= (is_stray := run.key is None and self._is_by_hand)
        key = self.size if run.key is None else _bytes(run.key)
        return key, _bytes(run.moment), int(is_stray), run.size, run.content

    def finish(self) -> None:
        """Puts stray rows with the nearest round of their time and table, which is then refused.

        It would otherwise be recorded a hand short.
        """
        if self._has_strays:
            self._db.executescript(
                "CREATE INDEX by_moment ON runs (moment) WHERE NOT stray;"
                "CREATE TABLE strays AS SELECT id, moment FROM runs WHERE stray;"
            )
            for stray, moment in self._db.execute("SELECT * FROM strays"):
                self._adopt(stray, moment)
        # Making the index at the end is quicker than keeping it up.
        self._db.execute("CREATE INDEX by_key ON runs (key)")

    def rounds(self) -> Iterator[Spooled]:
        """In the order of their first runs. Of a round with too many parts, only enough to refuse it."""
        rows = self._db.execute(
            "SELECT head.id, run.id, run.size, run.content "
            "FROM runs head CROSS JOIN runs run ON run.key = head.key "
            "WHERE NOT EXISTS (SELECT 1 FROM runs WHERE key = head.key AND id < head.id) "
            "ORDER BY head.id, run.id"
        )
        for head, with_one_key in groupby(rows, itemgetter(0)):
            joined: list[tuple[int, bytes]] = []
            alone: list[tuple[int, bytes]] = []
            count, kind = 0, ALONE
            for _head, number, size, content in with_one_key:
                if size and count <= MOST_PARTS:
                    count += size
                    joined.append((number, content))
                elif not size and any(_is_same(content, earlier) for _number, earlier in alone):
                    kind = REPEATED
                elif not size:
                    # Only the first and the latest are kept, because a log may give one ref to every round.
                    if alone:
                        yield kind, head, alone
                    alone, kind = [*alone[:1], (number, content)], ALONE
            if joined and len(alone) == 1:  # It was not whole after all.
                joined, alone = sorted(joined + alone), []
            if alone:
                yield kind, head, alone
            if joined:
                yield JOINED, head, joined

    def _adopt(self, stray: int, moment: bytes) -> None:
        alike = "moment = :moment" if moment else "moment NOT NULL AND id BETWEEN :id - 1 AND :id + 1"
        found = [
            row
            for side in ("< :id ORDER BY id DESC", "> :id ORDER BY id")
            for row in self._db.execute(
                f"SELECT abs(id - :id), key FROM runs WHERE NOT stray AND {alike} AND id {side} LIMIT 1",
                {"id": stray, "moment": moment},
            )
        ]
        keys = [key for distance, key in found if distance == min(map(itemgetter(0), found))]
        if keys:
            self._db.execute("UPDATE runs SET key = ? WHERE id = ?", [keys[0], stray])
        if len(keys) > 1 and keys[0] != keys[1]:  # It fits two rounds equally, so both get it.
            copy = "INSERT INTO runs SELECT NULL, ?, NULL, 0, size, content FROM runs WHERE id = ?"
            self._db.execute(copy, [keys[1], stray])


def length_of(spooled: Spooled) -> int:
    return sum([len(content) for _number, content in spooled[2]])


def content_of(run: tuple[int, bytes]) -> Any:
    return pickle.loads(run[1])


def _is_same(one: bytes, other: bytes) -> bool:
    return bool(pickle.loads(one)[0] == pickle.loads(other)[0])


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
