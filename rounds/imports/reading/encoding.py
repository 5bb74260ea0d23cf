"""Which encoding a text file is in.

A log is nearly all ASCII, with a few names. That is too little for a general detector, which takes GBK for
Korean, so the encodings that logs come in are compared first, by how ordinary their characters are.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import charset_normalizer

from rounds.imports.reading.packing import BLOCK
from rounds.imports.reading.stop import Stop
from rules.engine.messages import Message

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# From a byte past ASCII to the end of its cell. No encoding here has a comma or a quote inside a character.
_FOREIGN = re.compile(rb'[A-Za-z]?[\x80-\xff][^,;"\t\r\n]{0,200}(?=[,;"\t\r\n]|\Z)')
_WESTERN_WORD = re.compile(r"(?<![^\x00-\x7f])[À-ÿŒœŠšŽž’‘“”–—…€£¥\xa0]{1,2}(?![^\x00-\x7f])")
SAMPLE_CELLS = 2000
CLEARLY = 0.25


def find_encoding(file: IO[bytes], chosen: str | None, usual: str | None) -> str:
    """`chosen` was given for this file. `usual` is the source's, and gives way to a file in UTF."""
    file.seek(0)
    head = file.read(4096)
    for mark, name in _MARKS.items():
        if head.startswith(mark):
            return name
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    if chosen:
        return {"utf-8-sig": "utf-8", "utf-16": "utf-16-le", "utf-32": "utf-32-le"}.get(chosen, chosen)
    cells = _foreign_cells(file)
    # A few broken bytes in UTF-8 are damage, to be named by their line, and no sign of another encoding.
    if sum(_decodes(cell, "utf-8") for cell in cells) >= 0.7 * len(cells):
        return "utf-8"
    return usual if usual and not usual.startswith("utf") else _likeliest(cells)


def also_fits(file: IO[bytes], encoding: str) -> bool:
    """Whether a file that passes for UTF-8 is everyday text in this encoding too: 毛毛 in GBK reads as ëë."""
    cells = _foreign_cells(file)
    return bool(cells) and not encoding.startswith("utf") and _ordinariness(cells, encoding) == 1


def is_stray_utf8(line: str, encoding: str) -> bool:
    """Whether a line that was read in another encoding is everyday Chinese in UTF-8, which is no accident."""
    if line.isascii() or encoding.startswith("utf"):
        return False
    try:
        text = line.encode(encoding, "surrogateescape").decode()
    except UnicodeError:
        return False
    return sum(char >= "一" and _is_everyday(char) for char in set(text)) >= 2


def _foreign_cells(file: IO[bytes]) -> set[bytes]:
    cells: set[bytes] = set()
    for number, block in enumerate(_blocks_past_ascii(file)):
        cells.update(_FOREIGN.findall(block))
        if len(cells) > SAMPLE_CELLS or number >= 8:
            break
    return cells


def _blocks_past_ascii(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while block := file.read(BLOCK // 4) + file.readline(BLOCK):
        if not block.isascii():
            yield block


def _likeliest(cells: set[bytes]) -> str:
    scores = {name: _ordinariness(cells, name) for name in ("gb18030", "cp950", "cp1252")}
    best = max(scores, key=lambda name: scores[name] + CLEARLY * (name == "gb18030"))
    if scores[best] < 0.5 and len(cells) >= 10:
        guess = charset_normalizer.from_bytes(b"\n".join(sorted(cells))).best()
        if guess and guess.coherence > CLEARLY:
            return codecs.lookup(guess.encoding).name
    if scores[best] < 0 or (best != "gb18030" and scores[best] < 0.5):
        raise Stop(Message("This is not text in an encoding that can be told from the file."), "encoding")
    return best


def _ordinariness(cells: set[bytes], encoding: str) -> float:
    """The share of its characters that are in everyday use, or -1 if it does not fit the bytes."""
    readable = [cell.decode(encoding) for cell in cells if _decodes(cell, encoding)]
    if len(readable) < 0.9 * len(cells):
        return -1
    text = "\n".join(readable)
    foreign = [char for char in text if not char.isascii()]
    if encoding == "cp1252":
        # Two such letters with no ASCII letter beside them are more likely one Chinese character.
        words = [word for word in readable if len(word) != 2 or word[0].isascii()]
        return sum(map(len, _WESTERN_WORD.findall("\n".join(words)))) / len(foreign)
    distinct = set(foreign)
    return sum(map(_is_everyday, distinct)) / len(distinct)


def _is_everyday(char: str) -> bool:
    """Both national standards put their commonest characters in a range of their own."""
    for encoding, first, last in (("gb2312", b"\xb0\xa1", b"\xd7\xf9"), ("big5", b"\xa4\x40", b"\xc6\x7e")):
        with suppress(UnicodeEncodeError):
            if first <= char.encode(encoding) <= last:
                return True
    is_accented, is_emoji = char.isalpha() and char <= "ÿ", "\U0001f300" <= char <= "\U0001faff"
    return is_accented or is_emoji or char in "♠♥♦♣、，：（）￥"


def _decodes(cell: bytes, encoding: str) -> bool:
    try:
        cell.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
