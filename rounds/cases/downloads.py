"""Disputes and corrections as CSV files, made from the same documents that the API gives."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from rounds.cases.serializers import CorrectionDocument, DisputeDocument
from rounds.core.spreadsheets import guard

Row = Mapping[str, Any]

CORRECTION_COLUMNS = (
    *("id", "source", "round", "ref", "kind", "at", "by", "proposed_by", "reason"),
    *("owed", "applied", "applied_at", "seat", "player", "amount"),
)
DISPUTE_COLUMNS = (
    *("id", "source", "round", "ref", "player", "message", "at", "by", "state", "reason"),
    *("decided_at", "decided_by", "correction", "amount"),
)
# People wrote these, so a spreadsheet must not take them for formulas.
_TEXTS = {"source", "ref", "reason", "player", "message"}


def correction_rows(correction: CorrectionDocument) -> list[Row]:
    """A row for each player's entry. A correction that moves nothing still gets one."""
    return [{**correction, **entry} for entry in correction["entries"]] or [correction]


def dispute_rows(dispute: DisputeDocument) -> list[Row]:
    """One row. It has no status link, so that the file can be handed on."""
    row: dict[str, Any] = {**dispute, "correction": None}
    if dispute["reason"] is not None:
        row |= {"decided_at": dispute["steps"][-1]["at"], "decided_by": dispute["steps"][-1]["by"]}
    if correction := dispute["correction"]:
        amounts = {entry["player"]: entry["amount"] for entry in correction["entries"]}
        row |= {"correction": correction["id"], "amount": amounts.get(dispute["player"], "0.00")}
    return [row]


def download(
    name: str, columns: Sequence[str], documents: Iterable[Any], rows_of: Callable[[Any], list[Row]]
) -> StreamingHttpResponse:
    def lines() -> Iterator[bytes]:
        # Without the byte order mark, Excel reads Chinese names in the local code page.
        yield _text([columns]).encode("utf-8-sig")
        for document in documents:
            yield _text([_cell(row, column) for column in columns] for row in rows_of(document)).encode()

    disposition = content_disposition_header(True, f"{name}.csv")
    return StreamingHttpResponse(
        lines(), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def _cell(row: Row, column: str) -> object:
    value = row.get(column)
    if isinstance(value, bool):
        return str(value).lower()
    return guard(value) if value and column in _TEXTS else value


def _text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
