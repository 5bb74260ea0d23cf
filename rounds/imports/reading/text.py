"""A place in a text file, from which a later process can read on."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from rounds.imports.reading.encoding import is_stray_utf8
from rounds.imports.reading.stop import Stop, at, on_line
from rules.engine.messages import Message

LONGEST_LINE = 64 * 1024
# How many characters a reader takes at once.
CHUNK = 500_000
# Bytes that the encoding has no character for are read as these.
UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass
class TextPlace:
    encoding: str
    cookie: int = 0
    # The last line that was read.
    line: int = 0
    # How much of the file that was, from 0 to 1.
    share: float = 0

    @contextmanager
    def open(self, file: IO[bytes]) -> Iterator[IO[str]]:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        text = io.TextIOWrapper(file, self.encoding, errors="surrogateescape", newline="")
        try:
            text.seek(self.cookie)
            yield text
            self.cookie, self.share = text.tell(), file.tell() / (size or 1)
        except UnicodeError:
            raise Stop(self.not_decoded(), "encoding") from None
        finally:
            text.detach()

    def check_encoding(self, line: str) -> None:
        """Two files joined end to end would otherwise split each of their players in two."""
        if is_stray_utf8(line, self.encoding):
            cause = Message(
                "This line is UTF-8, but the file is read as %(encoding)s. "
                "If it joins two files, import them one at a time.",
                encoding=self.encoding.upper(),
            )
            raise self.stop(cause)

    def not_decoded(self) -> Message:
        return Message("This is not valid %(encoding)s text.", encoding=self.encoding)

    def stop(self, cause: Message, option: str | None = None, code: str = "malformed") -> Stop:
        return Stop(at(on_line(self.line), cause), option, code)


def head_of(file: IO[bytes], encoding: str) -> str:
    file.seek(0)
    return file.read(4 * LONGEST_LINE).decode(encoding, "replace").lstrip("\ufeff")


def is_too_long(line: str) -> bool:
    return len(line) > LONGEST_LINE // 4 and len(line.rstrip("\r\n").encode(errors="replace")) > LONGEST_LINE


def line_too_long() -> Message:
    return Message("The line is past the limit of 64 kB.")
