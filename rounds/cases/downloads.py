"""Disputes and corrections as CSV files, made from the same documents that the API gives."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from rounds.cases.serializers import CorrectionDocument, DisputeDocument
from rounds.core.spreadsheets import CSV_TYPE, csv_file

Row = Mapping[str, Any]

CORRECTION_COLUMNS = (
    *("id", "source", "round", "ref", "kind", "at", "by", "proposed_by", "reason"),
    *("owed", "applied", "applied_at", "seat", "player", "amount"),
)
DISPUTE_COLUMNS = (
    *("id", "source", "round", "ref", "player", "message", "at", "by", "state", "reason"),
    *("decided_at", "decided_by", "correction", "amount"),
)


def corrections_file(corrections: Iterable[CorrectionDocument]) -> StreamingHttpResponse:
    return _file("corrections", CORRECTION_COLUMNS, chain.from_iterable(map(_correction_rows, corrections)))


def disputes_file(disputes: Iterable[DisputeDocument]) -> StreamingHttpResponse:
    return _file("disputes", DISPUTE_COLUMNS, map(_dispute_row, disputes))


def _correction_rows(correction: CorrectionDocument) -> list[Row]:
    """A row for each player's entry. A correction that moves nothing still gets one."""
    marked = {"owed": False, "applied": True}
    return [
        {**correction, **entry, **(marked if entry["seat"] in correction["applied_seats"] else {})}
        for entry in correction["entries"]
    ] or [correction]


def _dispute_row(dispute: DisputeDocument) -> Row:
    """It has no status link, so that the file can be handed on."""
    row: dict[str, Any] = {**dispute, "correction": None}
    if dispute["reason"] is not None:
        row |= {"decided_at": dispute["steps"][-1]["at"], "decided_by": dispute["steps"][-1]["by"]}
    if correction := dispute["correction"]:
        amounts = {entry["player"]: entry["amount"] for entry in correction["entries"]}
        row |= {"correction": correction["id"], "amount": amounts.get(dispute["player"], "0.00")}
    return row


def _file(name: str, columns: Sequence[str], rows: Iterable[Row]) -> StreamingHttpResponse:
    lines = csv_file(chain([columns], (map(row.get, columns) for row in rows)))
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.csv")}
    return StreamingHttpResponse(lines, CSV_TYPE, headers=headers)
