"""The start of a log as plain values, from which its layout is worked out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rounds.reading.files import records
from rounds.reading.options import Reading
from rounds.reading.packing import Member
from rounds.reading.records import as_json
from rules.engine.exact_json import loosely_parsed

# The layout is worked out from this much of a log, so that its size makes no difference to the time.
FIRST_RECORDS, FIRST_CHARACTERS = 5000, 12 << 20


def first_records(files: Sequence[Member], reading: Reading) -> list[Any]:
    """The start of the log, as a mapping would get it.

    Of a dump or a workbook, the table with the most in it.
    """
    by_table: dict[str, list[Any]] = {}
    sizes = Counter[str]()
    for record in records(files, reading):
        name = "" if record.origin.sheet else record.table
        values = by_table.setdefault(name, [])
        if len(values) < FIRST_RECORDS and record.value:
            values.append(loosely_parsed(as_json(record.value)))
            sizes[name] += len(record.text)
        if sizes.total() >= FIRST_CHARACTERS or (not name and len(values) >= FIRST_RECORDS):
            break
    return by_table[sizes.most_common(1)[0][0]] if sizes else []
