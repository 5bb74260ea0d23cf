"""An import's rounds on disk, so that their parts come together without being held in memory."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Run(NamedTuple):
    """Neighbouring rows with one ref, or one object of JSON."""

    # Runs with one key come back together, where the first of them stood.
    key: str
    content: object
    # The time and the table, by which a stray row finds its round.
    moment: str = ""
    # A stray row is one that has lost its ref.
    stray: bool = False


class Spool:
    def __init__(self) -> None:
        # A database without a name is a temporary file, which even a kill does not leave behind.
        self._db = sqlite3.connect("")
        self._db.executescript(
            "PRAGMA cache_size=-24000; PRAGMA journal_mode=OFF;"
            "CREATE TABLE runs (id INTEGER PRIMARY KEY, key, moment, stray, content);"
            "CREATE INDEX by_key ON runs (key);"
        )

    def close(self) -> None:
        self._db.close()

    def add(self, runs: Iterable[Run]) -> None:
        self._db.executemany(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)",
            ((_bytes(run.key), _bytes(run.moment), run.stray, marshal.dumps(run.content)) for run in runs),  # type: ignore[arg-type]
        )

    @property
    def size(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM runs").fetchone()[0])

    def runs(self) -> Iterator[tuple[int, int, Any]]:
        """For each run: the number of the first run with its key, its own number, and its content."""
        rows = self._db.execute(
            "SELECT head.id, run.id, run.content FROM runs head CROSS JOIN runs run ON run.key = head.key "
            "WHERE NOT EXISTS (SELECT 1 FROM runs WHERE key = head.key AND id < head.id) "
            "ORDER BY head.id, run.id"
        )
        for head, run, content in rows:
            yield head, run, marshal.loads(content)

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
                copy = "INSERT INTO runs SELECT NULL, ?, NULL, 0, content FROM runs WHERE id = ?"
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


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
