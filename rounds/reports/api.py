"""The routes under `reports/`, as JSON or CSV. A report's columns give its shape in the OpenAPI document."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.reports.fairness import FairnessDocument, FairnessTestDocument, fairness_document, fairness_of
from rounds.reports.report import Kind, Report
from rounds.reports.selection import SelectionForm
from rounds.web import api
from rules.api.parameters import CURSOR, LIMIT, list_of, list_response, parameters_of, read_limit
from rules.api.schema import AmountOut, serializer_of

_FIELDS: dict[Kind, Any] = {
    Kind.TEXT: serializers.CharField,
    Kind.DAY: serializers.DateField,
    Kind.COUNT: serializers.IntegerField,
    **dict.fromkeys((Kind.AMOUNT, Kind.GAIN), AmountOut),
    **dict.fromkeys((Kind.SHARE, Kind.NUMBER, Kind.P_VALUE), serializers.FloatField),
}


class ReportForm(api.FormatForm, SelectionForm):
    descriptions = api.FormatForm.descriptions | {
        "since": "The first day, in the source's zone.",
        "until": "The day after the last.",
        "player": "Only this player's own hands.",
    }


SELECTION = parameters_of(ReportForm, since=OpenApiTypes.DATE, until=OpenApiTypes.DATE)


def rows_view(report: Report) -> type[api.RecordsView]:
    name, keys = report.name.replace("/", "-"), [column.key for column in report.columns]
    fields = {
        one.key: _FIELDS[one.kind](help_text=one.about, allow_null=one.nullable) for one in report.columns
    }
    row = type(f"{name.title().replace('-', '')}RowSerializer", (serializers.Serializer,), fields)
    usual = f" By default `{report.ordering}`." if report.ordering else ""
    ordering = f"Any of the fields, separated by commas; a minus puts the largest first.{usual}"
    query = [*SELECTION, OpenApiParameter("ordering", description=ordering), CURSOR, LIMIT]
    answers = api.json_or_csv(list_of(row))

    class Rows(api.RecordsView):
        @api.operation(f"report_{name.replace('-', '_')}", answers, *query, description=report.about)
        def get(self, request: Request) -> HttpResponseBase:
            given = request.query_params
            selection = ReportForm(given, self.actor, self.source).to_selection(
                *api.LIST_PARAMETERS, "ordering"
            )
            limit = None if self.wants_csv and not given.get("limit") else read_limit(request)
            page = report.read(selection, given.get("ordering", ""), given.get("cursor", ""), limit)
            rows = map(report.document, page.rows)
            if self.wants_csv:
                return api.csv_download(name, keys, rows)
            return list_response(request, list(rows), page.next)

    return Rows


class FairnessView(api.RecordsView):
    @api.operation("report_fairness", api.json_or_csv(serializer_of(FairnessDocument)), *SELECTION)
    def get(self, request: Request) -> HttpResponseBase:
        """Tests of the deal. A p-value is evidence, not proof. The CSV file has the tests."""
        selection = ReportForm(request.query_params, self.actor, self.source).to_selection("source")
        document = fairness_document(selection, fairness_of(selection))
        if self.wants_csv:
            return api.csv_download("fairness", list(FairnessTestDocument.__annotations__), document["tests"])
        return Response(document)
