"""Opens compressed files and archives, within a limit, whatever sizes they declare."""

import bz2
import codecs
import errno
import gzip
import io
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, TypeVar

import webencodings
from chardetng_py import EncodingDetector

from rounds.core.staging import Staging
from rounds.reading.options import ReadingOptions
from rounds.reading.stop import Origin, Stop
from rules.engine.messages import Message, printable

Item = TypeVar("Item")

BLOCK = 1 << 20
ZIP = b"PK\x03\x04"
# A zip's directory is read whole, at about half a kilobyte of memory an entry.
MOST_MEMBERS = 20_000
# Enough for an upload of several .tar.gz files that hold .gz files.
MOST_LAYERS = 4
# A million rounds are about half a gigabyte.
MOST_UNPACKED = 20 << 30
# Cards are random, so logs pack to a tenth or a fiftieth, and blank lines to a thousandth. Below the second
# size it does not matter: a spreadsheet may pad a small file with that much.
MOST_GROWTH, ALWAYS_UNPACKED = 300, 64 << 20
# A sheet is held in memory whole. This is its size unpacked, and fits our own export of a full sheet.
LARGEST_WORKBOOK = 1 << 30
_NAME_IS_UTF8 = 0x800

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini"}


class Member(NamedTuple):
    """One file of an import. It can be read until the next one is asked for."""

    name: str
    file: IO[bytes]
    origin: Origin = Origin()
    # The part of the whole import that this file is, for the progress bar.
    start: float = 0
    span: float = 1
    # What was slow to parse, by the file's `start`. Working out a layout reads the same files several times.
    parsed: dict[tuple[float, str], Staging[Any]] | None = None

    def part(self, name: str, file: IO[bytes], position: int, count: int) -> "Member":
        origin = Origin(printable(name)) if count > 1 else self.origin
        start = self.start + self.span * position / count
        return Member(name, file, origin, start, self.span / count, self.parsed)

    def once(self, items: Iterator[Item], how: str) -> Iterator[Item]:
        """These items, unless the file was parsed to its end this way before: then those, from disk."""
        key = self.start, how
        if self.parsed is None or key in self.parsed:
            yield from self.parsed[key] if self.parsed else items
            return
        with ExitStack() as unless_finished:
            kept = unless_finished.enter_context(Staging[Item]())
            for item in items:
                kept.append(item)
                yield item
            self.parsed[key] = kept
            unless_finished.pop_all()


def members_of(files: Sequence[Member], options: ReadingOptions) -> Iterator[Member]:
    """The plain files, workbooks and databases in the files of one import."""
    unpacker = _Unpacker(options, sum(size_of(packed.file) for packed in files))
    for packed in files:
        yield from unpacker.members(packed)


class _Unpacker:
    def __init__(self, options: ReadingOptions, packed_size: int) -> None:
        self._options, self._packed_size, self._unpacked = options, packed_size, 0

    def members(self, packed: Member, layers: int = 0) -> Iterator[Member]:
        head, openers = head_of(packed.file), []
        if layers > MOST_LAYERS:
            raise packed.origin.stop(Message("This is an archive inside an archive. Unpack it first."))
        with _unpacking(packed.origin):
            if mark := next(filter(head.startswith, _COMPRESSIONS), None):
                openers = [(packed.name, partial(_COMPRESSIONS[mark], packed.file))]
            elif head.startswith(ZIP):
                openers = self._zip_members(packed)
            elif head[257:262] == b"ustar" and b"\0" in head[:100]:
                openers = _tar_members(packed)
        if not openers:
            yield packed
        for position, (name, opener) in enumerate(self._with_names_decoded(openers)):
            with tempfile.TemporaryFile() as file:
                with _unpacking(packed.origin), opener() as stream:
                    while block := stream.read(BLOCK):
                        self._count(len(block))
                        file.write(block)
                yield from self.members(packed.part(name, file, position, len(openers)), layers + 1)

    def _zip_members(self, packed: Member) -> list[tuple[str, Any]]:
        blocks = iter(partial(packed.file.read, BLOCK), b"")
        if sum(block.count(b"PK\x01\x02") for block in blocks) > MOST_MEMBERS:
            raise _too_many_members()
        archive = zipfile.ZipFile(packed.file)
        # zipfile gives no more of a member than its declared size, but reads only deflate in small steps.
        if {info.compress_type for info in archive.filelist} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise packed.origin.stop(Message("The archive is compressed in an unusual way. Unpack it first."))
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            self._count(size := sum(info.file_size for info in archive.filelist))
            if size > LARGEST_WORKBOOK:
                cause = Message("Unpacked, the workbook is past the limit of 1 GB. Save it as CSV.")
                raise packed.origin.stop(cause, code="too_long")
            return []
        files = (info for info in archive.filelist if not info.is_dir())
        return _without_system_files([(_zip_name(info), partial(archive.open, info)) for info in files])

    def _with_names_decoded(self, openers: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
        """Old archives have their names in the encoding of the machine that made them."""
        named = [(name.encode(errors="surrogateescape"), opener) for name, opener in openers]
        encoding = detected(b"".join(name + b"\n" for name, _opener in named))
        if encoding != "utf-8":
            encoding = self._options.conventions.profile.encoding or encoding
        return [(name.decode(encoding, "replace"), opener) for name, opener in named]

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > (self._options.unpacked_limit or MOST_UNPACKED):
            cause = Message(
                "Unpacked, the file is past the limit of 1 GB for an upload, or 20 GB for a command."
            )
            raise Stop(cause, code="too_long")
        if self._unpacked > max(ALWAYS_UNPACKED, MOST_GROWTH * self._packed_size):
            cause = Message("The file unpacks to more than 300 times its size, as no log does.")
            raise Stop(cause, code="too_long")


def detected(sample: bytes) -> str:
    """The name of the encoding that these bytes are likeliest to be in."""
    detector = EncodingDetector()
    # A file may be cut in the middle of a character, so the detector is not told that this is all.
    detector.feed(sample, last=False)
    name = detector.guess(tld=None, allow_utf8=True)
    known = webencodings.lookup(name)
    # Windows is what writes Big5 files, and its table has more characters.
    return "cp950" if name == "Big5" else str((known.codec_info if known else codecs.lookup(name)).name)


def head_of(file: IO[bytes]) -> bytes:
    """The first bytes, by which kinds of file are told apart. The file is left at its start."""
    file.seek(0)
    head = file.read(512)
    file.seek(0)
    return head


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


@contextmanager
def _unpacking(origin: Origin) -> Iterator[None]:
    """Turns what a damaged archive raises into a stop."""
    try:
        yield
    except Stop:
        raise
    except (*_DAMAGE, ValueError, OSError) as error:
        # No number means bad data, and EINVAL an impossible offset. Any other is the disk's fault.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise damaged(origin) from error


def damaged(origin: Origin) -> Stop:
    return origin.stop(
        Message("The file or archive is damaged, cut short or locked with a password. Save or copy it again.")
    )


def _zip_name(info: zipfile.ZipInfo) -> str:
    """With the bytes of a name in an unknown encoding escaped, as tarfile gives them."""
    if info.flag_bits & _NAME_IS_UTF8:
        return info.filename
    return info.orig_filename.encode("cp437").decode(errors="surrogateescape")


def _tar_members(packed: Member) -> list[tuple[str, Any]]:
    archive, files = tarfile.TarFile(fileobj=packed.file, encoding="utf-8"), []
    for count, info in enumerate(archive):
        if count >= MOST_MEMBERS:
            raise _too_many_members()
        if info.isfile():
            files.append((info.name, partial(archive.extractfile, info)))
    # tarfile takes a damaged or missing header for the end, which is really marked by zeros.
    packed.file.seek(archive.offset)
    end = packed.file.read(BLOCK)
    if len(end) < tarfile.BLOCKSIZE or any(end):
        raise damaged(packed.origin)
    return _without_system_files(files)


def _without_system_files(files: Sequence[tuple[str, Any]]) -> list[tuple[str, Any]]:
    def is_ours(path: PurePosixPath) -> bool:
        hidden = path.name.startswith((".", "~$")) or path.name.lower() in _SYSTEM_FILES
        return not hidden and "__MACOSX" not in path.parts

    # An archive of nothing reads as one empty file.
    return [file for file in files if is_ours(PurePosixPath(file[0]))] or [("", io.BytesIO)]


def _too_many_members() -> Stop:
    return Stop(Message("The archive holds more than 20,000 files."), code="too_long")
