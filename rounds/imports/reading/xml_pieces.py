"""A long list in an XML file, parsed a piece at a time from any offset.

Spreadsheet libraries read a sheet from its start, hold all its strings in memory, and when streaming hide
merged cells and formulas without results. An import needs the opposite on each count.
"""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from rounds.imports.reading.packing import BLOCK, damaged
from rounds.imports.reading.stop import Stop
from rules.engine.messages import Message

_ROOT = re.compile(rb"<((?:\w+:)?)(\w+)(?:\s[^>]*)?>")


def parse(xml: bytes) -> Element:
    if b"<!DOCTYPE" in xml:  # entities can swell without limit, and no workbook has them
        raise damaged()
    try:
        return ElementTree.fromstring(xml)
    except (ElementTree.ParseError, ValueError, LookupError):
        raise damaged() from None


def read_piece(file: IO[bytes], tag: str, offset: int) -> tuple[list[Element], int | None]:
    """The next elements called `tag`, and where to go on from; None after the last."""
    file.seek(0)
    root = _ROOT.search(file.read(16384))
    if root is None:
        raise damaged()
    name = root[1] + tag.encode()
    file.seek(offset)
    block = file.read(BLOCK)
    first = re.search(b"<" + name + rb"[\s/>]", block)
    if first is None:
        if len(block) == BLOCK:
            return [], offset + BLOCK - 64
        file.seek(max(file.tell() - 256, 0))
        if not file.read().rstrip().endswith((b"</" + root[1] + root[2] + b">", b"/>")):
            raise damaged()
        return [], None
    end = max((each.end() for each in _ends(name, block)), default=0)
    if end <= first.start():
        if first.start():
            return [], offset + first.start()
        raise Stop(Message("A row of the workbook is damaged, or past the limit of 1 MB."), code="too_long")
    return list(parse(root[0] + block[first.start() : end] + b"</" + root[1] + root[2] + b">")), offset + end


def children(parent: Element, name: str) -> list[Element]:
    return parent.findall(f"{{*}}{name}")


def _ends(name: bytes, block: bytes) -> Iterator[re.Match[bytes]]:
    return re.finditer(b"</" + name + b">|<" + name + rb"(?:\s[^<>]*)?/>", block)
