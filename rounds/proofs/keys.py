"""The signing key: a PEM file outside the database, so that database access is not enough to sign."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from rounds.proofs.errors import LogUnavailable
from rules.engine.messages import Message


def create_key(path: Path) -> None:
    """Make a key unless the file exists."""
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    create_once(path, pem.decode())


@contextmanager
def replacing_key(path: Path) -> Iterator[Ed25519PrivateKey]:
    """Put a new key in the file. The old file is set aside, and comes back if the block fails."""
    aside = path.with_name(f"{path.name}.replaced-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}")
    with suppress(FileNotFoundError):
        path.rename(aside)
    try:
        create_key(path)
        yield load_key(path)
    except BaseException:
        # The new key is kept too, because a commit can succeed and still be reported as failed.
        with suppress(FileNotFoundError):
            path.rename(aside.with_name(f"{aside.name}.unused"))
        with suppress(FileNotFoundError):
            aside.rename(path)
        raise


def load_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    except (OSError, ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        message = Message(
            "The signing key (%(file)s in the data folder) is missing or unreadable, so nothing can be "
            "recorded. Put it back from a backup or, if it is lost for good, run the replace_key command.",
            file=path.name,
        )
        raise LogUnavailable(message)
    return key


def create_once(path: Path, text: str) -> str:
    """Write the file unless it exists, and return its text. Processes that race all get the same text."""
    if not path.exists():
        # The file gets its name only once it is complete. Only its owner can read it.
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(text)
            flush_to_disk(Path(name))
            with suppress(FileExistsError):
                os.link(name, path)
        finally:
            Path(name).unlink()
        flush_to_disk(path.parent)
    return path.read_text(encoding="utf-8")


def flush_to_disk(path: Path) -> None:
    """Flush a file's contents or a folder's names. Windows cannot open a folder, and does not need to."""
    with suppress(PermissionError):
        descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
