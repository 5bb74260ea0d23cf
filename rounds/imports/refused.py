"""An import's refused rounds as they arrived, to mend and import again."""

import csv
import io
import re
from collections.abc import Iterator

from rounds.core.spreadsheets import csv_file, guard
from rounds.models import Import, Refusal

_FORMULA = re.compile(r"(?![+-][0-9., ]*\Z)[-=+@＝＋－＠]")


def refused_rows(imported: Import) -> Iterator[bytes]:
    """CSV under the file's own header, with the reason in a first column, which an import ignores."""
    return csv_file(_rows(imported), lambda cell: guard(cell) if _FORMULA.match(cell) else cell)


def _rows(imported: Import) -> Iterator[list[str]]:
    last_header: list[str] = []
    for refusal in _refusals(imported):
        # An import of several files may hold JSON too, which then goes into one cell.
        is_json = refusal.raw.startswith("{")
        header, *rows = (
            [["json"], [refusal.raw]] if is_json else csv.reader(io.StringIO(refusal.raw, newline=""))
        )
        if header != last_header:
            yield ["refused_because", *header]
        yield from ([refusal.detail, *row] for row in rows)
        last_header = header


def refused_lines(imported: Import) -> Iterator[bytes]:
    for refusal in _refusals(imported):
        # A merged round has a record on each line. A line that starts otherwise goes on with the one above.
        yield re.sub(r"[\r\n](?!\{)\s*", " ", refusal.raw).encode() + b"\n"


def _refusals(imported: Import) -> Iterator[Refusal]:
    listed = imported.refusals.select_related("refusal").order_by("refusal_id")
    last = 0
    while page := [row.refusal for row in listed.filter(refusal__gt=last)[:200]]:
        yield from page
        last = page[-1].pk
