import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def create_once(path: Path, text: str) -> str:
    """The file's text, which is `text` only if there was no file. Of racing processes, all get the same."""
    if not path.exists():
        with _written_beside(path, text) as finished, suppress(FileExistsError):
            os.link(finished, path)
        flush_to_disk(path.parent)
    return path.read_text(encoding="utf-8")


def flush_to_disk(path: Path) -> None:
    """A file's contents, or a folder's names. Windows opens no folder, and needs no such step."""
    with suppress(PermissionError):
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _written_beside(path: Path, text: str) -> Iterator[Path]:
    """A complete file that only its owner can read, to be given its real name."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
