"""An import's rounds on disk, so that their parts come together without being held in memory."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from rounds.reading.assembly import MOST_PARTS

# What a run holds: some of a round's rows, one of a mapping's objects, or a whole round in our JSON.
ROWS, MAPPED, WHOLE = range(3)

# One round as it lies in the spool: its kind, the number of the first run with its key, and its own runs,
# each with its number. It is a plain tuple, because many are sent to other processes.
Spooled = tuple[int, int, list[tuple[int, bytes]]]


class Run(NamedTuple):
    """Neighbouring rows with one ref, or one object of JSON."""

    # Runs with one key come back together, where the first of them stood.
    key: str
    content: object
    # The time and the table, by which a stray row finds its round.
    moment: str = ""
    # A stray row is one that has lost its ref.
    stray: bool = False
    kind: int = ROWS
    # How many rows or objects it holds.
    parts: int = 1


class Spool:
    def __init__(self) -> None:
        # A database without a name is a temporary file, which even a kill does not leave behind.
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA cache_size=-24000; PRAGMA journal_mode=OFF;"
            "CREATE TABLE runs (id INTEGER PRIMARY KEY, key, moment, stray, kind, parts, content);"
        )

    def close(self) -> None:
        self._db.close()

    def add(self, runs: Iterable[Run]) -> None:
        self._db.executemany(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (
                (_bytes(key), _bytes(moment), int(stray), kind, parts, marshal.dumps(content))  # type: ignore[arg-type]
                for key, content, moment, stray, kind, parts in runs
            ),
        )

    @property
    def size(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM runs").fetchone()[0])

    def rounds(self) -> Iterator[Spooled]:
        """In the order of their first runs. Of a round with too many parts, only enough to refuse it."""
        # Making the index at the end is quicker than keeping it up.
        self._db.execute("CREATE INDEX IF NOT EXISTS by_key ON runs (key)")
        rows = self._db.execute(
            "SELECT head.id, run.id, run.kind, run.parts, run.content "
            "FROM runs head CROSS JOIN runs run ON run.key = head.key "
            "WHERE NOT EXISTS (SELECT 1 FROM runs WHERE key = head.key AND id < head.id) "
            "ORDER BY head.id, run.id"
        )
        for head, with_one_key in groupby(rows, itemgetter(0)):
            runs: dict[int, list[tuple[int, bytes]]] = {MAPPED: [], ROWS: []}
            counts = {MAPPED: 0, ROWS: 0}
            for _head, number, kind, parts, content in with_one_key:
                if kind == WHOLE:
                    yield kind, head, [(number, content)]
                elif counts[kind] <= MOST_PARTS:
                    counts[kind] += parts
                    runs[kind].append((number, content))
            for kind, of_one_round in runs.items():
                if of_one_round:
                    yield kind, head, of_one_round

    def adopt_strays(self) -> None:
        """Puts stray rows with the nearest round of their time and table, which is then refused.

        It would otherwise be recorded a hand short.
        """
        self._db.executescript(
            "CREATE INDEX by_moment ON runs (moment) WHERE NOT stray;"
            "CREATE TABLE strays AS SELECT id, moment FROM runs WHERE stray;"
        )
        for stray, moment in self._db.execute("SELECT * FROM strays"):
            keys = self._nearest(stray, moment)
            if keys:
                self._db.execute("UPDATE runs SET key = ? WHERE id = ?", [keys[0], stray])
            if len(keys) > 1 and keys[0] != keys[1]:  # It fits two rounds equally, so both get it.
                copy = "INSERT INTO runs SELECT NULL, ?, NULL, 0, kind, parts, content FROM runs WHERE id = ?"
                self._db.execute(copy, [keys[1], stray])

    def _nearest(self, stray: int, moment: bytes) -> list[bytes]:
        alike = "moment = :moment" if moment else "moment NOT NULL AND id BETWEEN :id - 1 AND :id + 1"
        found = [
            row
            for side in ("< :id ORDER BY id DESC", "> :id ORDER BY id")
            for row in self._db.execute(
                f"SELECT abs(id - :id), key FROM runs WHERE NOT stray AND {alike} AND id {side} LIMIT 1",
                {"id": stray, "moment": moment},
            )
        ]
        return [key for distance, key in found if distance == min(found)[0]]


def content_of(run: tuple[int, bytes]) -> Any:
    return marshal.loads(run[1])


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
