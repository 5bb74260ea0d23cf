"""The parts from which the API's views and its document were built."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.utils import translation
from drf_spectacular.generators import SchemaGenerator
from rest_framework import status
from rest_framework.response import Response

from rounds.cases import serializers as cases
from rounds.cases.queries import get_dispute, with_rounds
from rounds.history import serializers as history
from rounds.history.filters import RoundFilterForm
from rounds.web.api import RecordsView
from rules.api.lists import list_response
from rules.api.parameters import parameters_of, read_limit
from rules.api.schema import serializer_of

ROUND_FILTERS = parameters_of(RoundFilterForm)

DisputeStepSerializer = serializer_of(cases.DisputeStepDocument)
RoundDealSerializer = serializer_of(history.RoundDealDocument)
RoundFindingSerializer = serializer_of(history.RoundFindingDocument)
RoundSettlementSerializer = serializer_of(history.RoundSettlementDocument)
SettlementEntrySerializer = CorrectionEntrySerializer = serializer_of(history.SettlementEntryDocument)
StoredHandSerializer = serializer_of(history.StoredHandDocument)


class ViewMembers:
    @property
    def limit(self: Any) -> int:
        return read_limit(self.request)

    def list_response(self: Any, results: Sequence[object], next_cursor: object | None) -> Response:
        return list_response(self.request, results, next_cursor)


class DisputeView(RecordsView):
    def show(self, dispute_id: int, code: int = status.HTTP_200_OK) -> Response:
        [found] = with_rounds(self.actor, [get_dispute(self.actor, dispute_id)])
        return Response(cases.dispute_document(found, self.actor, self.request), code)


class GeneratedOnce(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        return _api_document()


@cache
def _api_document() -> Any:
    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
