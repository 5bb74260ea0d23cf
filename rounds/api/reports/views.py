from collections.abc import Sequence
from functools import cached_property

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.api.base import CURSOR, LIMIT, LIST_PARAMETERS, ScopedView, list_of
from rounds.api.reports import examples, shapes
from rounds.api.reports.download import as_csv
from rounds.queries.filters import check_parameters
from rounds.reports.fairness import FAIRNESS, fairness_of
from rounds.reports.report import Report, Row
from rounds.reports.selection import Selection, SelectionForm


class ReportForm(SelectionForm):
    format = forms.ChoiceField(required=False, choices=[("json", "json"), ("csv", "csv")])


class ReportView(ScopedView):
    other_parameters: Sequence[str] = ("source",)

    @cached_property
    def selection(self) -> Selection:
        form = ReportForm(self.request.query_params, self.scope, self.source)
        check_parameters(form, self.other_parameters)
        return form.to_selection()

    @property
    def wants_csv(self) -> bool:
        return self.request.query_params.get("format") == "csv"

    def download(self, report: Report, rows: list[Row]) -> HttpResponse:
        disposition = content_disposition_header(True, f"{report.name.replace('/', '-')}.csv")
        return HttpResponse(
            as_csv(report, rows), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
        )


def rows_view(report: Report, description: str) -> type[ReportView]:
    class Rows(ReportView):
        other_parameters = (*LIST_PARAMETERS, "ordering")

        @extend_schema(
            operation_id=f"report_{shapes.identifier(report)}",
            tags=["reports"],
            description=description,
            parameters=[*shapes.SELECTION, shapes.ordering_of(report), CURSOR, LIMIT],
            responses={(200, "application/json"): list_of(shapes.row_of(report)), **shapes.CSV},
            examples=[OpenApiExample("One row", {"next": None, "results": [examples.ROWS[report.name]]})],
        )
        def get(self, request: Request) -> HttpResponseBase:
            given = request.query_params
            limit = None if self.wants_csv and not given.get("limit") else self.limit
            rows = report.rows(self.selection)
            page = report.page(rows, given.get("ordering", ""), given.get("cursor", ""), limit)
            if self.wants_csv:
                return self.download(report, page.rows)
            return self.list_response([report.document(row) for row in page.rows], page.next)

    return Rows


class FairnessView(ReportView):
    @extend_schema(
        operation_id="report_fairness",
        tags=["reports"],
        parameters=shapes.SELECTION,
        responses={(200, "application/json"): shapes.FairnessSerializer, **shapes.CSV},
        examples=[OpenApiExample("An honest deal", examples.FAIRNESS)],
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Tests of the deal. A p-value is evidence, not proof. The CSV file has the tests."""
        fairness = fairness_of(self.selection)
        return self.download(FAIRNESS, fairness.test_rows) if self.wants_csv else Response(fairness.summary)
