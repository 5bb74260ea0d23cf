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
    return path.read_text(encoding="utf-8")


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
