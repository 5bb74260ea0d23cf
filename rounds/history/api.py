"""The routes under `rounds/`: record, list, fetch and replay."""

from collections.abc import Mapping
from typing import Any

from django import forms
from drf_spectacular.utils import OpenApiExample, OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.core.choice import with_rules_from_menu
from rounds.core.draft import Refused
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord, SeatRecord
from rounds.history.examples import NEW_ROUND, STORED_ROUND
from rounds.history.filters import RoundFilterForm, read_filter
from rounds.history.queries import Cursor, get_round, page_of_rounds, round_by_ref
from rounds.history.recording_serializers import (
    LARGEST_BATCH,
    BatchResultsSerializer,
    BatchSerializer,
    NewRoundSerializer,
)
from rounds.history.replay import Replay, ReplayedHand, Step, replay_of
from rounds.history.serializers import (
    ReplaySerializer,
    StoredRoundSerializer,
    amounts_document,
    bets_document,
    optional_amount,
    round_document,
)
from rounds.ledger.complete import complete_rounds
from rounds.ledger.record import Recorded, Result, record_rounds
from rounds.models import Source
from rounds.sources.queries import conventions_of
from rounds.web.api import LIST_PARAMETERS, SOURCE, RecordsView
from rounds.web.fields import TextField
from rounds.web.warnings import warned, with_warnings
from rules import RulesError
from rules.api.lists import list_of, list_response
from rules.api.parameters import CURSOR, LIMIT, parameters_of, read_limit
from rules.api.schema import ErrorSerializer
from rules.engine.messages import Message, join_sentences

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
        drafts = [with_rules_from_menu(read_round(data, conventions), conventions) for data in rounds]
        return (complete_rounds if complete else record_rounds)(
            source=self.source, drafts=drafts, actor=self.actor
        )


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
        wanted = read_filter(request.query_params, LIST_PARAMETERS, self.actor)
        cursor = request.query_params.get("cursor")
        page = page_of_rounds(
            self.actor, wanted, after=Cursor.parse(cursor) if cursor else None, limit=read_limit(request)
        )
        sources = self.actor.sources().in_bulk()
        return list_response(
            request, [round_document(record, sources[record.source_id]) for record in page.rows], page.next
        )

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
        if isinstance(result, Refused):
            raise result.error
        code = status.HTTP_201_CREATED if isinstance(result, Recorded) else status.HTTP_200_OK
        return Response(_warned(round_document(result.record, self.source), request.data), code)


class Batch(RecordingView):
    @extend_schema(
        operation_id="record_rounds",
        tags=["rounds"],
        parameters=[*parameters_of(RecordingParameters), SOURCE],
        request=BatchSerializer,
        responses=warned(BatchResultsSerializer),
        examples=[OpenApiExample("One round", {"rounds": [NEW_ROUND]}, request_only=True)],
    )
    def post(self, request: Request) -> Response:
        """Record up to 1,000 rounds. One bad round does not stop the rest."""
        require(self.actor.may_record)
        rounds = _rounds_in(request.data)
        results = [
            _warned(_batch_result(result), data)
            for result, data in zip(self.record(rounds), rounds, strict=True)
        ]
        answer = BatchResultsSerializer({"results": results}).data
        return Response(with_warnings(answer, dict.fromkeys(request.data), BatchSerializer))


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
    if isinstance(result, Refused):
        return {"ref": result.ref or None, "result": "refused", "code": result.code, "detail": result.detail}
    record, word = result.record, "recorded" if isinstance(result, Recorded) else "known"
    return {"ref": record.ref, "result": word, "id": record.id, "status": record.status.value}


class OneRound(RecordsView):
    @extend_schema(
        operation_id="get_round", tags=["rounds"], responses=StoredRoundSerializer, examples=[STORED]
    )
    def get(self, request: Request, round_id: int) -> Response:
        """One round, with its findings and every settlement in order."""
        return _round(get_round(self.actor, round_id))


class OneReplay(RecordsView):
    @extend_schema(operation_id="replay_round", tags=["rounds"], responses=ReplaySerializer)
    def get(self, request: Request, round_id: int) -> Response:
        """The round step by step: bets, deal, each hand turned, each comparison, the payout."""
        return _replay(get_round(self.actor, round_id))


class RefParameter(forms.Form):
    ref = TextField()
    descriptions = {"ref": "The game's own id for the round."}


BY_REF = [*parameters_of(RefParameter), SOURCE]


def id_in_query(view: RecordsView) -> int:
    """For a route that has `by-ref` in place of a round's id."""
    return round_by_ref(view.actor, view.read_parameters(RefParameter)["ref"])


class RoundByRef(RecordsView):
    @extend_schema(
        operation_id="get_round_by_ref", tags=["rounds"], parameters=BY_REF, responses=StoredRoundSerializer
    )
    def get(self, request: Request) -> Response:
        """The round that holds this ref."""
        return _round(get_round(self.actor, id_in_query(self)))


class ReplayByRef(RecordsView):
    @extend_schema(
        operation_id="replay_round_by_ref", tags=["rounds"], parameters=BY_REF, responses=ReplaySerializer
    )
    def get(self, request: Request) -> Response:
        """The replay of the round that holds this ref."""
        return _replay(get_round(self.actor, id_in_query(self)))


def _round(record: RoundRecord) -> Response:
    return Response(round_document(record, Source.objects.get(pk=record.source_id)))


def _replay(record: RoundRecord) -> Response:
    replay = replay_of(record)
    steps = [step._asdict() | _particulars(step, replay, record) for step in replay.steps]
    return Response(ReplaySerializer({"steps": steps}).data)


def _particulars(step: Step, replay: Replay, record: RoundRecord) -> dict[str, Any]:
    if step.seat is None:
        hands = [_who(replayed.hand) | _at(step, replayed) for replayed in replay.hands]
        if step.kind != "payout" or record.bets is None:
            return {"hands": hands}
        bettors = [
            {
                **_who(replayed.bettor),
                "bets": bets_document(replayed.bettor),
                **amounts_document(replayed.bettor),
                "text": join_sentences([*replayed.bets, replayed.how_paid]),
            }
            for replayed in replay.bettors
        ]
        return {"hands": hands, "bettors": bettors}
    hand, result, *_rest = next(replayed for replayed in replay.hands if replayed.hand.seat == step.seat)
    if step.kind == "compare" and result.duel:
        return {"outcome": hand.outcome, "reason": result.duel.reason}
    split = result.classification
    shown = {"type": hand.type.key, "ten": list(map(str, split.ten)), "rest": list(map(str, split.rest))}
    stand_ins = {str(joker): str(card) for joker, card in split.stand_ins.items()}
    return shown | {"stand_ins": stand_ins} if stand_ins else shown


def _who(seat: SeatRecord) -> dict[str, Any]:
    return {"seat": seat.seat, "player": seat.player or None}


def _at(step: Step, replayed: ReplayedHand) -> dict[str, Any]:
    hand = replayed.hand
    if step.kind == "bets":
        return {"banker": hand.banker, "bet": optional_amount(hand.bet)}
    if step.kind == "deal":
        return {"cards": str(hand.cards)}
    return {**amounts_document(hand), "text": replayed.how_paid}
