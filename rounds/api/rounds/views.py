from typing import Any

from django import forms
from drf_spectacular.utils import OpenApiExample, OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.api.base import CURSOR, LIMIT, LIST_PARAMETERS, ROUND_FILTERS, SOURCE, ScopedView, list_of
from rounds.api.rounds import shapes
from rounds.api.rounds.examples import NEW_ROUND, STORED_ROUND
from rounds.drafts.draft import Refused
from rounds.drafts.read import read_round
from rounds.models import Source
from rounds.queries.documents import round_document
from rounds.queries.filters import check_parameters, read_filter
from rounds.queries.retries import Recorded, Result
from rounds.queries.rounds import Cursor, get_round, page_of_rounds
from rounds.queries.sources import conventions_of
from rounds.services.errors import require
from rounds.services.recording import record_rounds
from rules import RulesError
from rules.api.schema import ErrorSerializer
from rules.engine.messages import Message

STORED = OpenApiExample("A mispaid round", STORED_ROUND, response_only=True)


class RecordingView(ScopedView):
    def record(self, rounds: list[object]) -> list[Result]:
        # A misspelt ?source= must not send rounds to the default source for good.
        check_parameters(forms.Form(self.request.query_params), ["source"])
        conventions = conventions_of(self.source)
        drafts = [read_round(each, conventions) for each in rounds]
        return record_rounds(source=self.source, drafts=drafts, actor=self.scope)


@extend_schema(tags=["rounds"])
class Rounds(RecordingView):
    @extend_schema(
        operation_id="list_rounds",
        parameters=[*ROUND_FILTERS, SOURCE, CURSOR, LIMIT],
        responses=list_of(shapes.StoredRoundSerializer),
        examples=[OpenApiExample("The last page", {"next": None, "results": [STORED_ROUND]})],
    )
    def get(self, request: Request) -> Response:
        """Rounds, newest first."""
        wanted = read_filter(request.query_params, LIST_PARAMETERS)
        cursor = request.query_params.get("cursor")
        page = page_of_rounds(
            self.scope, wanted, after=Cursor.parse(cursor) if cursor else None, limit=self.limit
        )
        sources = self.scope.sources().in_bulk()
        return self.list_response(
            [round_document(each, sources[each.source_id]) for each in page.rounds], page.next
        )

    @extend_schema(
        operation_id="record_round",
        parameters=[SOURCE],
        request=shapes.NewRoundSerializer,
        responses={
            201: OpenApiResponse(shapes.StoredRoundSerializer, "Recorded."),
            200: OpenApiResponse(shapes.StoredRoundSerializer, "Known: the same round was recorded before."),
            409: OpenApiResponse(ErrorSerializer, "The ref is recorded with other content."),
        },
        examples=[OpenApiExample("A mispaid round", NEW_ROUND, request_only=True), STORED],
    )
    def post(self, request: Request) -> Response:
        """Judge and record one round. A wrong type or payout is recorded, and comes back as a finding."""
        require(self.scope.may_record)
        [result] = self.record([request.data])
        if isinstance(result, Refused):
            raise result.error
        code = status.HTTP_201_CREATED if isinstance(result, Recorded) else status.HTTP_200_OK
        return Response(round_document(result.record, self.source), code)


class Batch(RecordingView):
    @extend_schema(
        operation_id="record_rounds",
        tags=["rounds"],
        parameters=[SOURCE],
        request=shapes.BatchSerializer,
        responses=shapes.BatchResultsSerializer,
        examples=[OpenApiExample("One round", {"rounds": [NEW_ROUND]}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Record up to 1,000 rounds. One bad round does not stop the rest."""
        require(self.scope.may_record)
        return Response({"results": [_batch_result(each) for each in self.record(_rounds_in(request.data))]})


class Round(ScopedView):
    @extend_schema(
        operation_id="get_round", tags=["rounds"], responses=shapes.StoredRoundSerializer, examples=[STORED]
    )
    def get(self, request: Request, round_id: int) -> Response:
        """One round, with its findings and every settlement in order."""
        record = get_round(self.scope, round_id)
        return Response(round_document(record, Source.objects.get(pk=record.source_id)))


def _rounds_in(body: object) -> list[object]:
    if isinstance(body, dict) and "rounds" not in body:
        raise RulesError("missing_field", Message("This is required, but missing or empty."), "rounds")
    if not isinstance(body, dict) or not isinstance(body["rounds"], list):
        raise RulesError("malformed", Message("A batch is an object with a list called rounds."), "rounds")
    if len(body["rounds"]) > shapes.LARGEST_BATCH:
        raise RulesError("too_long", Message("A batch is limited to 1,000 rounds."), "rounds")
    return body["rounds"]


def _batch_result(result: Result) -> dict[str, Any]:
    if isinstance(result, Refused):
        refusal = {"code": result.code, "detail": str(result.detail)}
        return {"ref": result.ref or None, "result": "refused", "id": None, "status": None, **refusal}
    record, word = result.record, "recorded" if isinstance(result, Recorded) else "known"
    return {
        "ref": record.ref,
        "result": word,
        "id": record.id,
        "status": record.status,
        "code": None,
        "detail": None,
    }
