"""The routes under `rounds/`: record, list, fetch and replay."""

from collections.abc import Mapping
from typing import Any

from django import forms
from drf_spectacular.utils import OpenApiExample, OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.core.choice import as_posted
from rounds.core.draft import Refused
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord
from rounds.history.examples import NEW_ROUND, STORED_ROUND
from rounds.history.filters import RoundFilterForm
from rounds.history.queries import Cursor, get_round, page_of_rounds, round_by_ref
from rounds.history.recording_serializers import (
    LARGEST_BATCH,
    BatchResultsDocument,
    BatchSerializer,
    NewRoundSerializer,
)
from rounds.history.replay_serializers import ReplayDocument, replay_document
from rounds.history.serializers import StoredRoundSerializer, round_document
from rounds.ledger.record import Recorded, Result, record_rounds
from rounds.ledger.replace import complete_rounds
from rounds.models import Source
from rounds.sources.queries import conventions_of
from rounds.web.api import LIST_PARAMETERS, SOURCE, RecordsView
from rounds.web.fields import TextField
from rounds.web.warnings import warned, with_warnings
from rules import RulesError
from rules.api.lists import list_of, list_response
from rules.api.parameters import CURSOR, LIMIT, parameters_of, read_limit
from rules.api.schema import ErrorSerializer, serializer_of
from rules.engine.messages import Message

STORED = OpenApiExample("A mispaid round", STORED_ROUND, response_only=True)


class RecordingParameters(forms.Form):
    complete = forms.ChoiceField(required=False, choices=[("true", "true"), ("false", "false")])
    descriptions = {
        "complete": "With `true`, a round may be sent again with what it lacked, and replaces the stored one."
    }


class RecordingView(RecordsView):
    def record(self, rounds: list[object]) -> list[Result]:
        # A misspelt ?source= must not send rounds to the default source for good.
        complete = self.read_parameters(RecordingParameters)["complete"] == "true"
        conventions = conventions_of(self.source)
        drafts = [as_posted(read_round(data, conventions), conventions) for data in rounds]
        record = complete_rounds if complete else record_rounds
        return record(source=self.source, drafts=drafts, actor=self.actor)


@extend_schema(tags=["rounds"])
class Rounds(RecordingView):
    @extend_schema(
        operation_id="list_rounds",
        parameters=[*parameters_of(RoundFilterForm), SOURCE, CURSOR, LIMIT],
        responses=list_of(StoredRoundSerializer),
        examples=[OpenApiExample("The last page", {"next": None, "results": [STORED_ROUND]})],
    )
    def get(self, request: Request) -> Response:
        """Rounds, newest first."""
        wanted = RoundFilterForm(request.query_params, self.actor).to_filter(*LIST_PARAMETERS)
        after = Cursor.parse(request.query_params.get("cursor"))
        page = page_of_rounds(self.actor, wanted, after=after, limit=read_limit(request))
        sources = self.actor.sources().in_bulk()
        documents = [round_document(record, sources[record.source_id]) for record in page.rows]
        return list_response(request, documents, page.next)

    @extend_schema(
        operation_id="record_round",
        parameters=[*parameters_of(RecordingParameters), SOURCE],
        request=NewRoundSerializer,
        responses={
            201: OpenApiResponse(warned(StoredRoundSerializer), "Recorded."),
            200: OpenApiResponse(warned(StoredRoundSerializer), "Known: the same round was recorded before."),
            409: OpenApiResponse(ErrorSerializer, "The ref is recorded with other content."),
        },
        examples=[OpenApiExample("A mispaid round", NEW_ROUND, request_only=True), STORED],
    )
    def post(self, request: Request) -> Response:
        """Judge and record one round. A wrong type or payout is recorded, and comes back as a finding."""
        require(self.actor.may_record)
        [result] = self.record([request.data])
        document, code = recorded(result, self.source)
        return Response(_warned(document, request.data), code)


def recorded(result: Result, source: Source) -> tuple[Mapping[str, Any], int]:
    """The answer to one round, and its status. A refusal is raised."""
    if isinstance(result, Refused):
        raise result.error
    code = status.HTTP_201_CREATED if isinstance(result, Recorded) else status.HTTP_200_OK
    return round_document(result.record, source), code


class Batch(RecordingView):
    @extend_schema(
        operation_id="record_rounds",
        tags=["rounds"],
        parameters=[*parameters_of(RecordingParameters), SOURCE],
        request=BatchSerializer,
        responses=warned(serializer_of(BatchResultsDocument)),
        examples=[OpenApiExample("One round", {"rounds": [NEW_ROUND]}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Record up to 1,000 rounds. One bad round does not stop the rest."""
        require(self.actor.may_record)
        rounds = _rounds_in(request.data)
        results = list(map(_warned, map(_batch_result, self.record(rounds)), rounds))
        return Response(with_warnings({"results": results}, dict.fromkeys(request.data), BatchSerializer))


def _warned(answer: Mapping[str, Any], sent: object) -> Mapping[str, Any]:
    # A stored round may be sent to another source as it is, verdicts and all.
    is_stored_round = isinstance(sent, dict) and "log_index" in sent and "settlements" in sent
    return answer if is_stored_round else with_warnings(answer, sent, NewRoundSerializer)


def _rounds_in(body: object) -> list[object]:
    if isinstance(body, dict) and "rounds" not in body:
        raise RulesError("missing_field", Message("This is required, but missing or empty."), "rounds")
    if not isinstance(body, dict) or not isinstance(body["rounds"], list):
        raise RulesError("malformed", Message("A batch is an object with a list called rounds."), "rounds")
    if len(body["rounds"]) > LARGEST_BATCH:
        raise RulesError("too_long", Message("A batch is limited to 1,000 rounds."), "rounds")
    return body["rounds"]


def _batch_result(result: Result) -> dict[str, Any]:
    nulls = dict.fromkeys(("ref", "result", "id", "status", "code", "detail"))
    if isinstance(result, Refused):
        return nulls | {
            "ref": result.ref or None,
            "result": "refused",
            "code": result.code,
            "detail": str(result.detail),
        }
    record, word = result.record, "recorded" if isinstance(result, Recorded) else "known"
    return nulls | {"ref": record.ref, "result": word, "id": record.id, "status": record.status.value}


class RefParameter(forms.Form):
    ref = TextField()
    descriptions = {"ref": "The game's own id for the round."}


class RoundView(RecordsView):
    def get_round(self, round_id: int | None) -> RoundRecord:
        """A route that has `by-ref` in place of an id names its round in the query."""
        if round_id is None:
            round_id = round_by_ref(self.actor, self.read_parameters(RefParameter)["ref"])
        return get_round(self.actor, round_id)


@extend_schema(tags=["rounds"])
class OneRound(RoundView):
    @extend_schema(operation_id="get_round", responses=StoredRoundSerializer, examples=[STORED])
    def get(self, request: Request, round_id: int | None = None) -> Response:
        """One round, with its findings and every settlement in order."""
        record = self.get_round(round_id)
        return Response(round_document(record, Source.objects.get(pk=record.source_id)))


@extend_schema(tags=["rounds"])
class OneReplay(RoundView):
    @extend_schema(operation_id="replay_round", responses=serializer_of(ReplayDocument))
    def get(self, request: Request, round_id: int | None = None) -> Response:
        """The round step by step: bets, deal, each hand turned, each comparison, the payout."""
        return Response(replay_document(self.get_round(round_id)))


def by_ref(view: type[RoundView], operation_id: str) -> Any:
    """The same view, with an entry of its own in the OpenAPI document."""
    described = extend_schema(operation_id=operation_id, parameters=[*parameters_of(RefParameter), SOURCE])
    subclass: Any = type(f"{view.__name__}ByRef", (view,), {})
    return extend_schema_view(get=described)(subclass).as_view()
