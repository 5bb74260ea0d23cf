"""The routes under `reports/`, as JSON or CSV."""

from collections.abc import Sequence
from functools import cached_property

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.cases.api import CSV
from rounds.core.spreadsheets import CSV_TYPE, csv_file
from rounds.reports.fairness import FAIRNESS, fairness_of
from rounds.reports.rankings import page_of
from rounds.reports.report import Report, Row
from rounds.reports.selection import Selection, SelectionForm
from rounds.reports.serializers import (
    EXAMPLE_ROWS,
    FAIRNESS_EXAMPLE,
    FairnessSerializer,
    identifier,
    ordering_of,
    row_of,
)
from rounds.web.api import LIST_PARAMETERS, SOURCE, RecordsView
from rules.api.lists import list_of, list_response
from rules.api.parameters import CURSOR, LIMIT, check_parameters, parameters_of, read_limit


class ReportForm(SelectionForm):
    format = forms.ChoiceField(required=False, choices=[("json", "json"), ("csv", "csv")])
    descriptions = {
        "since": "The first day, in the source's zone.",
        "until": "The day after the last.",
        "player": "Only this player's own hands.",
        "format": "A CSV file has every row, unless `limit` is given.",
    }


SELECTION = [*parameters_of(ReportForm, since=OpenApiTypes.DATE, until=OpenApiTypes.DATE), SOURCE]


class ReportView(RecordsView):
    other_parameters: Sequence[str] = ("source",)

    @cached_property
    def selection(self) -> Selection:
        form = ReportForm(self.request.query_params, self.actor, self.source)
        check_parameters(form, self.other_parameters)
        return form.to_selection()

    @property
    def wants_csv(self) -> bool:
        return self.request.query_params.get("format") == "csv"

    def download(self, report: Report, rows: list[Row]) -> HttpResponse:
        table = [[column.key for column in report.columns], *(report.document(row).values() for row in rows)]
        disposition = content_disposition_header(True, f"{report.name.replace('/', '-')}.csv")
        return HttpResponse(csv_file(table), CSV_TYPE, headers={"Content-Disposition": disposition})


def rows_view(report: Report, description: str) -> type[ReportView]:
    class Rows(ReportView):
        other_parameters = (*LIST_PARAMETERS, "ordering")

        @extend_schema(
            operation_id=f"report_{identifier(report)}",
            tags=["reports"],
            description=description,
            parameters=[*SELECTION, ordering_of(report), CURSOR, LIMIT],
            responses={(200, "application/json"): list_of(row_of(report)), **CSV},
            examples=[OpenApiExample("One row", {"next": None, "results": [EXAMPLE_ROWS[report.name]]})],
        )
        def get(self, request: Request) -> HttpResponseBase:
            given = request.query_params
            limit = None if self.wants_csv and not given.get("limit") else read_limit(request)
            page = page_of(report, self.selection, given.get("ordering", ""), given.get("cursor", ""), limit)
            if self.wants_csv:
                return self.download(report, page.rows)
            return list_response(request, [report.document(row) for row in page.rows], page.next)

    return Rows


class FairnessView(ReportView):
    @extend_schema(
        operation_id="report_fairness",
        tags=["reports"],
        parameters=SELECTION,
        responses={(200, "application/json"): FairnessSerializer, **CSV},
        examples=[OpenApiExample("Nothing found", FAIRNESS_EXAMPLE)],
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Tests of the deal. A p-value is evidence, not proof. The CSV file has the tests."""
        fairness = fairness_of(self.selection)
        if self.wants_csv:
            return self.download(FAIRNESS, fairness.test_rows)
        return Response(FairnessSerializer(fairness.summary).data)
