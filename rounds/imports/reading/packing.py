"""Gzip and zip, unpacked within a limit whatever sizes they declare."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from rounds.imports.reading.stop import Stop
from rules.engine.messages import Message

BLOCK = 1 << 20
GZIP, ZIP, OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# A zip's directory is read whole, at about half a kilobyte of memory an entry.
MOST_MEMBERS = 20_000


def starts_with(file: IO[bytes], magic: bytes) -> bool:
    file.seek(0)
    return file.read(len(magic)) == magic


def size_of(file: IO[bytes]) -> int:
    return file.seek(0, io.SEEK_END)


@contextmanager
def unpacking() -> Iterator[None]:
    """Turns what a damaged archive raises into a stop."""
    try:
        yield
    except Stop:
        raise
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError) as error:
        raise damaged() from error
    except OSError as error:
        if error.errno in (None, 22):  # bad data or an impossible offset, not a failing disk
            raise damaged() from error
        raise


def damaged() -> Stop:
    return Stop(Message("The file is damaged, cut short or locked with a password. Save or copy it again."))


def gunzip(packed: IO[bytes], target: IO[bytes], limit: int | None) -> None:
    packed.seek(0)
    with unpacking(), gzip.GzipFile(fileobj=packed, mode="rb") as stream:
        _copy(stream, target, limit)


def open_zip(packed: IO[bytes], limit: int | None) -> zipfile.ZipFile:
    packed.seek(0)
    if sum(block.count(b"PK\x01\x02") for block in iter(lambda: packed.read(BLOCK), b"")) > MOST_MEMBERS:
        raise Stop(Message("The archive holds more than 20,000 files."), code="too_long")
    with unpacking():
        archive = zipfile.ZipFile(packed)
    # zipfile gives no more of a member than its declared size, but only deflate is read in small steps.
    if any(each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in archive.filelist):
        raise Stop(Message("The archive is compressed in an unusual way. Unpack it first."))
    if limit is not None and sum(each.file_size for each in archive.filelist) > limit:
        raise _too_large()
    return archive


def extract(archive: zipfile.ZipFile, name: str, target: IO[bytes]) -> None:
    if name not in archive.NameToInfo:
        raise damaged()
    with unpacking(), archive.open(name) as stream:
        _copy(stream, target, None)


def only_member(archive: zipfile.ZipFile) -> str:
    names = [
        name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")
    ]
    if len(names) != 1:
        raise Stop(
            Message("This is neither an XLSX workbook nor an archive of one file. Save it as XLSX or CSV.")
        )
    return names[0]


def _copy(stream: IO[bytes] | gzip.GzipFile, target: IO[bytes], limit: int | None) -> None:
    target.seek(0)
    target.truncate()
    while block := stream.read(BLOCK):
        if limit is not None and target.tell() + len(block) > limit:
            target.truncate(0)
            raise _too_large()
        target.write(block)
    target.flush()


def _too_large() -> Stop:
    message = Message("Unpacked, the file is past the limit of 1 GB. The import_rounds command has no limit.")
    return Stop(message, code="too_long")
