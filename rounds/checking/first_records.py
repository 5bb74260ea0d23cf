"""The start of a log as plain values, from which its layout is worked out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from rounds.reading.columns import MOST_TITLE_ROWS
from rounds.reading.containers import read_member
from rounds.reading.mapping import header_row, records_of
from rounds.reading.options import Reading
from rounds.reading.packing import Member, Unpacker
from rounds.reading.records import Record, RowTable
from rounds.reading.warnings import ReadingWarnings
from rules.engine.exact_json import loosely_parsed

# The layout is worked out from this much of a log, so that its size makes no difference to the time.
FIRST_RECORDS, FIRST_CHARACTERS = 5000, 12 << 20


def first_records(files: Sequence[Member], reading: Reading) -> list[Any]:
    """The start of the log, as a mapping would get it.

    Of a dump or a workbook, the table with the most in it.
    """
    reading = reading.with_profile(mapping=".", columns={})
    by_table: dict[str, list[str]] = {}
    sizes = Counter[str]()
    for member in chain.from_iterable(map(Unpacker(reading.unpacked_limit).members, files)):
        for content in read_member(member, reading, ReadingWarnings(), {}):
            name = content.name if isinstance(content, RowTable) and not content.origin.sheet else ""
            texts = by_table.setdefault(name, [])
            for record in _records(content):
                texts.append(record.text)
                sizes[name] += len(record.text)
                if len(texts) >= FIRST_RECORDS or sizes[name] >= FIRST_CHARACTERS:
                    break
            if sizes.total() >= FIRST_CHARACTERS or (not name and len(texts) >= FIRST_RECORDS):
                break
        else:
            continue
        break
    return (
        [value for text in by_table[sizes.most_common(1)[0][0]] if (value := loosely_parsed(text))]
        if sizes
        else []
    )


def _records(content: RowTable | Iterator[Record]) -> Iterator[Record]:
    if not isinstance(content, RowTable):
        return content
    top = list(islice(content.rows, MOST_TITLE_ROWS))
    return records_of(replace(content, rows=chain(top, content.rows)), header_row(top)) if top else iter(())
