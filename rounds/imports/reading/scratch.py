"""Room on disk for reading one file, so that memory does not grow with it."""

import sqlite3
import tempfile
from pathlib import Path
from typing import IO, Self


class Scratch:
    """In a folder, it outlives the process. Without one it has no name, and even a kill leaves nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._files: dict[str, IO[bytes]] = {}
        self.db = sqlite3.connect(folder / "spool.sqlite3" if folder else "")
        self.db.execute("PRAGMA cache_size=-24000")
        self.db.execute("PRAGMA synchronous=NORMAL")

    def file(self, name: str) -> IO[bytes]:
        """The same open file for the same name."""
        if name not in self._files:
            if self._folder is None:
                self._files[name] = tempfile.TemporaryFile()  # noqa: SIM115 (closed on exit)
            else:
                (self._folder / name).touch()
                self._files[name] = (self._folder / name).open("r+b")
        return self._files[name]

    @property
    def tables(self) -> list[str]:
        return [name for (name,) in self.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]

    def clear(self) -> None:
        self.db.executescript(f"BEGIN; {''.join(f'DROP TABLE {name}; ' for name in self.tables)} COMMIT;")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.db.close()
        for file in self._files.values():
            file.close()
        if isinstance(error, sqlite3.OperationalError):  # ours, not the records': Django wraps those
            raise OSError(f"{self._folder or tempfile.gettempdir()}: {error}") from error
