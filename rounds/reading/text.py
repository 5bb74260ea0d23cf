"""A file's bytes as lines of text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

import webencodings
from chardetng_py import EncodingDetector

from rounds.reading.options import Reading
from rounds.reading.packing import Member, head_of
from rounds.reading.stop import Origin
from rounds.reading.warnings import ReadingWarnings
from rules.engine.messages import Message

LONGEST_LINE = 5 << 20
# Bytes that the encoding has no character for are read as these.
UNDECODED = re.compile("[\udc80-\udcff]")
SAMPLE_BLOCK, SAMPLE_BLOCKS = 1 << 16, 8

# A log has too few names to tell Chinese encodings from others, unless the detector knows the region.
_CHINESE_ZONE = re.compile(
    "Shanghai|Chongqing|Chungking|Harbin|Urumqi|PRC|Singapore|Taipei|ROC|Hong_?[Kk]ong|Maca[ou]"
)


@dataclass(frozen=True)
class Text:
    file: IO[bytes]
    encoding: str
    origin: Origin

    def pieces(self, longest: int) -> Iterator[tuple[int, str]]:
        """Each line with its number and its line break. A line past `longest` comes in several pieces."""
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, self.encoding, errors="surrogateescape", newline="")
        number, may_be_mixed = 1, not self.encoding.startswith("utf")
        try:
            while piece := text.readline(longest):
                if may_be_mixed and not piece.isascii():
                    self._check_not_utf8(number, piece)
                # Files get joined end to end, so any line may start with a byte order mark.
                yield number, piece.lstrip("\ufeff")
                number += piece[-1] in "\r\n"
        except UnicodeError:
            raise self.origin.stop(self.not_decoded, "encoding") from None
        finally:
            if not self.file.closed:
                text.detach()

    def lines(self, longest: int = LONGEST_LINE) -> Iterator[tuple[int, str]]:
        """For tables. With part of a row unread nobody can tell which round lacks a hand, so faults stop."""
        for number, line in self.pieces(longest + 2):
            if len(line) > longest:
                raise self.origin.stop(line_too_long(longest), code="too_long", line=number)
            if not line.isascii() and UNDECODED.search(line):
                raise self.origin.stop(self.not_decoded, "encoding", line=number)
            if line:
                yield number, line

    @property
    def not_decoded(self) -> Message:
        return Message("This is not valid %(encoding)s text.", encoding=self.encoding)

    def _check_not_utf8(self, number: int, line: str) -> None:
        """Files in two encodings that were joined would otherwise split each of their players in two."""
        try:
            as_utf8 = line.encode(self.encoding, "surrogateescape").decode()
            # A rare name can pass for UTF-8 by chance, but hardly ever as everyday characters.
            re.sub("[\0-\u024f]", "", as_utf8).encode("gb2312")
        except UnicodeError:
            return
        if len(as_utf8) < len(line):
            cause = Message(
                "This line is UTF-8, but the file is read as %(encoding)s. "
                "If it joins two files, import them one at a time.",
                encoding=self.encoding.upper(),
            )
            raise self.origin.stop(cause, "encoding", line=number)


def text_of(member: Member, reading: Reading, warnings: ReadingWarnings) -> Text:
    """A byte order mark decides the encoding; then the one given for this import; then the detector."""
    given, usual = reading.chosen.encoding, reading.conventions.profile.encoding
    name = given or _detected(member.file, reading)
    # The source's saved encoding is only a habit, and must not spoil a file in UTF-8, such as our exports.
    if usual and name != "utf-8" and not given:
        name = usual
    # UTF-32's byte order mark starts like UTF-16's.
    marked = b"" if name.startswith("utf-32") else head_of(member.file)
    encoding = webencodings.iter_decode([marked], webencodings.Encoding(name, codecs.lookup(name)))[1].name
    if usual and encoding == "utf-8" and not usual.startswith("utf"):
        foreign = next(_sample(member.file), b"")
        # A mark leaves no doubt, and neither does a line of our own export.
        if foreign and not marked.startswith(codecs.BOM_UTF8) and b'"rules_options"' not in foreign:
            warnings.add("encoding", usual.upper())
    return Text(member.file, codecs.lookup(encoding).name, member.origin)


def line_too_long(longest: int = LONGEST_LINE) -> Message:
    return Message("The line is past the limit of %(limit)s MB.", limit=longest >> 20)


def _detected(file: IO[bytes], reading: Reading) -> str:
    detector = EncodingDetector()
    for block in islice(_sample(file), SAMPLE_BLOCKS):
        detector.feed(block, last=False)
    is_chinese = reading.in_chinese or _CHINESE_ZONE.search(str(reading.conventions.zone))
    name = detector.guess(tld=b"sg" if is_chinese else None, allow_utf8=True)
    # Windows is what writes Big5 files, and its table has more characters.
    return "cp950" if name == "Big5" else str(webencodings.lookup(name).codec_info.name)


def _sample(file: IO[bytes]) -> Iterator[bytes]:
    """The stretches of the file that say anything about its encoding."""
    file.seek(0)
    while block := file.read(SAMPLE_BLOCK) + file.readline(LONGEST_LINE):
        if not block.isascii():
            yield block
