"""A file's bytes as lines of text."""

import codecs
import io
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO

import webencodings

from rounds.reading.options import ReadingOptions
from rounds.reading.packing import Member, detected, head_of
from rounds.reading.stop import Origin
from rounds.reading.warnings import ReadingWarnings
from rules.engine.messages import Message, listing, quote

LONGEST_LINE = 5 << 20
# A spreadsheet may pad a file to its own million rows. More than that would only hold up the reader.
MOST_BLANK_LINES = 2_000_000
SAMPLE_BLOCK, SAMPLE_BLOCKS = 1 << 16, 8
# The detector was right on every file tried with eight different names, and on four in five with one.
FEWEST_WORDS = 10

# Bytes that the encoding has no character for are read as these.
_UNDECODED = re.compile("[\udc80-\udcff]")
_FOREIGN_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\0-\x7f][^\0-@\[-`{-\x7f]*")


@dataclass(frozen=True)
class Text:
    file: IO[bytes]
    encoding: str
    origin: Origin

    def pieces(self, longest: int) -> Generator[tuple[int, str], None, None]:
        """Each line with its number and its line break. A line past `longest` comes in several pieces."""
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, self.encoding, errors="surrogateescape", newline="")
        number, blank = 1, 0
        not_decoded = Message("This is not valid %(encoding)s text.", encoding=self.encoding)
        try:
            while piece := text.readline(longest):
                if not piece.isascii() and _UNDECODED.search(piece):
                    raise self.origin.stop(not_decoded, "encoding", line=number)
                blank = blank + 1 if piece.isspace() else 0
                if blank > MOST_BLANK_LINES:
                    cause = Message("The file has more than 2,000,000 blank lines in a row.")
                    raise self.origin.stop(cause, code="too_long", line=number)
                # Files get joined end to end, so any line may start with a byte order mark. A log that was
                # emptied while its server wrote to it starts with NULs.
                yield number, piece.lstrip("\ufeff\0")
                number += piece[-1] in "\r\n"
        except UnicodeError:
            raise self.origin.stop(not_decoded, "encoding") from None
        finally:
            if not self.file.closed:
                text.detach()

    def may_hold(self, byte: bytes) -> bool:
        """A look at the bytes, which is far quicker than one at the lines."""
        self.file.seek(0)
        return any(byte in block for block in iter(partial(self.file.read, SAMPLE_BLOCK), b""))

    def lines(self, longest: int = LONGEST_LINE) -> Iterator[tuple[int, str]]:
        """For tables. With part of a row unread nobody can tell which round lacks a hand, so that stops."""
        for number, line in self.pieces(longest + 2):
            if len(line) > longest:
                raise self.origin.stop(line_too_long(longest), code="too_long", line=number)
            if line:
                yield number, line


def text_of(member: Member, options: ReadingOptions, warnings: ReadingWarnings) -> Text:
    """A byte order mark decides the encoding; then the one given for this import; then the detector."""
    given, saved = options.chosen.encoding, options.conventions.profile.encoding
    sample = b"" if given else b"".join(islice(_foreign_blocks(member.file), SAMPLE_BLOCKS))
    name = given or detected(sample)
    # The source's saved encoding must not spoil a file in UTF-8, such as our exports.
    if saved and not given and name != "utf-8":
        name = saved
    # UTF-32's byte order mark starts like UTF-16's.
    marked = b"" if name.startswith("utf-32") else head_of(member.file)
    found = webencodings.iter_decode([marked], webencodings.Encoding(name, codecs.lookup(name)))[1]
    text = Text(member.file, codecs.lookup(found.name).name, member.origin)
    if not (given or saved or text.encoding.startswith("utf")):
        _check_enough_words(text)
    # A mark leaves no doubt, and neither does a line of our own export.
    is_sure = not sample or marked.startswith(codecs.BOM_UTF8) or b'"rules_options"' in sample
    if saved and text.encoding == "utf-8" and not saved.startswith("utf") and not is_sure:
        warnings.add("encoding", saved.upper())
    return text


def line_too_long(longest: int = LONGEST_LINE) -> Message:
    return Message("The line is past the limit of %(limit)s MB.", limit=longest >> 20)


def _check_enough_words(text: Text) -> None:
    words: dict[str, None] = {}
    for block in _foreign_blocks(text.file):
        words |= dict.fromkeys(_FOREIGN_WORD.findall(block.decode(text.encoding, "replace")))
        if len(words) >= FEWEST_WORDS:
            return
    cause = Message(
        "The file is not UTF-8, and has too few words outside ASCII to tell its encoding by. "
        "As %(encoding)s they are %(words)s.",
        encoding=text.encoding,
        words=listing(map(quote, words)),
    )
    raise text.origin.stop(cause, "encoding")


def _foreign_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """The stretches of the file that say anything about its encoding."""
    file.seek(0)
    while block := file.read(SAMPLE_BLOCK) + file.readline(LONGEST_LINE):
        if not block.isascii():
            yield block
