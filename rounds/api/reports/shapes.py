"""The reports in the OpenAPI document, derived from their columns."""

from functools import cache
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework import serializers

from rounds.api.base import SOURCE
from rounds.reports.fairness import FAIRNESS
from rounds.reports.report import Kind, Report
from rounds.reports.verdict import Verdict
from rules.api.schema import AmountOut

Shape = serializers.Serializer[Any]

SELECTION = [
    OpenApiParameter("since", OpenApiTypes.DATE, description="The first day, in the source's zone."),
    OpenApiParameter("until", OpenApiTypes.DATE, description="The day after the last."),
    OpenApiParameter("player", description="Only this player's own hands."),
    OpenApiParameter("table"),
    OpenApiParameter(
        "format", enum=["json", "csv"], description="A CSV file has every row, unless `limit` is given."
    ),
    SOURCE,
]
CSV = {(200, "text/csv"): OpenApiResponse(OpenApiTypes.STR)}
_FIELDS: dict[Kind, Any] = {
    Kind.TEXT: serializers.CharField,
    Kind.DAY: serializers.DateField,
    Kind.COUNT: serializers.IntegerField,
    Kind.AMOUNT: AmountOut,
    Kind.GAIN: AmountOut,
}


def ordering_of(report: Report) -> OpenApiParameter:
    columns = ", ".join(f"`{column.key}`" for column in report.columns)
    usual = f" By default `{report.ordering}`." if report.ordering else ""
    about = f"Any of {columns}, separated by commas; a minus puts the largest first.{usual}"
    return OpenApiParameter("ordering", description=about)


def identifier(report: Report) -> str:
    return report.name.replace("/", "_").replace("-", "_")


@cache
def row_of(report: Report) -> type[Shape]:
    fields = {
        column.key: _FIELDS.get(column.kind, serializers.FloatField)(
            help_text=column.about, allow_null=column.nullable
        )
        for column in report.columns
    }
    return type(
        f"{identifier(report).title().replace('_', '')}RowSerializer", (serializers.Serializer,), fields
    )


class FairnessSerializer(Shape):
    verdict = serializers.ChoiceField([each.value for each in Verdict])
    rounds = serializers.IntegerField()
    threshold = serializers.FloatField(help_text="1%, shared among the tests that ran.")
    tests = row_of(FAIRNESS)(many=True)
    suspects = serializers.ListField(
        child=serializers.CharField(), help_text="Players whose hands are too strong for chance."
    )
    too_weak = serializers.ListField(child=serializers.CharField(), help_text="And too weak.")
    players_tested = serializers.IntegerField()
    robot_strength = serializers.FloatField(allow_null=True, help_text="The average hand, from 0 to 11.")
    human_strength = serializers.FloatField(allow_null=True)
    banker_win_rate = serializers.FloatField(
        allow_null=True,
        help_text="Of duels. No part of the verdict: bidding for the bank raises it honestly.",
    )
    banker_chance = serializers.FloatField(allow_null=True, help_text="For a banker chosen blind.")
    void = serializers.IntegerField(help_text="Void rounds, which the tests leave out.")
    unplayed_deals = serializers.IntegerField(
        allow_null=True,
        help_text="Deals committed to in these days and not played. Null with `player` or `table`.",
    )
