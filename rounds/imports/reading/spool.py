"""A file's rounds on disk, as runs: neighbouring rows with one ref, or one round of JSON."""

import marshal
from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Any, NamedTuple

# The first run of a ref and one of its runs: the order in which they are read back.
Position = tuple[int, int]
START: Position = (0, 0)


class Run(NamedTuple):
    # Runs with one key come back together, where the first of them stood.
    key: str
    content: object
    # The time and the table, by which a stray row finds its round.
    moment: str = ""
    stray: bool = False


class Spool:
    def __init__(self, db: Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, key, moment, stray, content)")
        db.execute("CREATE INDEX IF NOT EXISTS by_key ON runs (key)")

    def add(self, runs: Iterable[Run]) -> None:
        self._db.executemany(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)",
            [(_bytes(run.key), _bytes(run.moment), run.stray, marshal.dumps(run.content)) for run in runs],  # type: ignore[arg-type]
        )

    @property
    def size(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM runs").fetchone()[0])

    def after(self, position: Position) -> Iterator[tuple[Position, Any, int]]:
        """Each run's position, content and size in bytes."""
        rows = self._db.execute(
            "SELECT head.id, run.id, run.content FROM runs head CROSS JOIN runs run ON run.key = head.key "
            "WHERE head.id >= ?1 AND (head.id > ?1 OR run.id > ?2) "
            "AND NOT EXISTS (SELECT 1 FROM runs WHERE key = head.key AND id < head.id) "
            "ORDER BY head.id, run.id",
            position,
        )
        for head, run, content in rows:
            yield (head, run), marshal.loads(content), len(content)

    def adopt_strays(self, after: int) -> int | None:
        """Put rows that lost their ref with the nearest round of their time and table, so that it is refused
        and not recorded a hand short. Returns where to go on, or None when done."""
        self._db.execute("CREATE INDEX IF NOT EXISTS by_moment ON runs (moment) WHERE NOT stray")
        query = "SELECT id, moment FROM runs WHERE stray AND id > ? ORDER BY id LIMIT 5000"
        strays = self._db.execute(query, [after]).fetchall()
        for stray, moment in strays:
            keys = self._nearest(stray, moment)
            if keys:
                self._db.execute("UPDATE runs SET key = ? WHERE id = ?", [keys[0], stray])
            if len(keys) > 1 and keys[0] != keys[1]:  # between two rounds that it fits equally: both
                copy = "INSERT INTO runs SELECT NULL, ?, NULL, 0, content FROM runs WHERE id = ?"
                self._db.execute(copy, [keys[1], stray])
        return int(strays[-1][0]) if strays else None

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
