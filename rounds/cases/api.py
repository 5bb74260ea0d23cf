"""The routes under `disputes/` and `corrections/`."""

from drf_spectacular.utils import OpenApiExample, OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.cases.queries import (
    get_dispute,
    load_corrections,
    page_of_corrections,
    page_of_disputes,
    with_rounds,
)
from rounds.cases.serializers import (
    APPLIED_CORRECTION,
    CORRECTION,
    DISPUTE,
    NEW_DISPUTE,
    CorrectionParameters,
    CorrectionSerializer,
    DisputeParameters,
    DisputeSerializer,
    NewDisputeSerializer,
    correction_document,
    dispute_document,
)
from rounds.cases.services import mark_applied, open_dispute
from rounds.core.values import read_text
from rounds.web.api import SOURCE, RecordsView
from rules.api.lists import list_of, list_response
from rules.api.parameters import LIMIT, parameters_of, read_limit
from rules.api.schema import ErrorSerializer

DISPUTE_EXAMPLE = OpenApiExample("An open dispute", DISPUTE, response_only=True)


class DisputeView(RecordsView):
    def show(self, dispute_id: int, code: int = status.HTTP_200_OK) -> Response:
        [found] = with_rounds(self.actor, [get_dispute(self.actor, dispute_id)])
        return Response(dispute_document(found, self.actor, self.request), code)


@extend_schema(tags=["disputes"])
class Disputes(DisputeView):
    @extend_schema(
        operation_id="list_disputes",
        parameters=[*parameters_of(DisputeParameters), SOURCE, LIMIT],
        responses=list_of(DisputeSerializer),
        examples=[OpenApiExample("The last page", {"next": None, "results": [DISPUTE]})],
    )
    def get(self, request: Request) -> Response:
        """Disputes, newest first. Players get their own."""
        wanted = self.read_parameters(DisputeParameters, "limit")
        page, following = page_of_disputes(
            self.actor,
            limit=read_limit(request),
            before=wanted["cursor"],
            stage=wanted["state"],
            player=wanted["player"],
            round_id=wanted["round"],
        )
        return list_response(
            request, [dispute_document(found, self.actor, request) for found in page], following
        )

    @extend_schema(
        operation_id="open_dispute",
        parameters=[SOURCE],
        request=NewDisputeSerializer,
        responses={
            201: DisputeSerializer,
            409: OpenApiResponse(ErrorSerializer, "The player has disputed it before, or it is withdrawn."),
        },
        examples=[OpenApiExample("For a player", NEW_DISPUTE, request_only=True), DISPUTE_EXAMPLE],
    )
    def post(self, request: Request) -> Response:
        """Dispute a round for a player who sat in it. Needs a write key, staff, or that player."""
        require(self.actor.key is None or self.actor.has_write_key)
        self.read_parameters()
        given = NewDisputeSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        dispute = open_dispute(
            round_id=given.validated_data["round"],
            player=read_text(given.validated_data.get("player", "")),
            message=given.validated_data["message"],
            actor=self.actor,
        )
        return self.show(dispute.pk, status.HTTP_201_CREATED)


class OneDispute(DisputeView):
    @extend_schema(
        operation_id="get_dispute", tags=["disputes"], responses=DisputeSerializer, examples=[DISPUTE_EXAMPLE]
    )
    def get(self, request: Request, dispute_id: int) -> Response:
        """One dispute, with every step so far."""
        return self.show(dispute_id)


class Corrections(RecordsView):
    @extend_schema(
        operation_id="list_corrections",
        tags=["corrections"],
        parameters=[*parameters_of(CorrectionParameters, applied=bool), SOURCE, LIMIT],
        responses=list_of(CorrectionSerializer),
        examples=[OpenApiExample("One still owed", {"next": None, "results": [CORRECTION]})],
    )
    def get(self, request: Request) -> Response:
        """Corrections, oldest first. A withdrawal mends only our record, so it is never owed or applied."""
        wanted = self.read_parameters(CorrectionParameters, "limit")
        page, following = page_of_corrections(
            self.actor, applied=wanted["applied"], after=wanted["cursor"] or 0, limit=read_limit(request)
        )
        sources = self.actor.sources().in_bulk()
        return list_response(
            request,
            [correction_document(found, sources[found.record.source_id]) for found in page],
            following,
        )


class Applied(RecordsView):
    @extend_schema(
        operation_id="mark_applied",
        tags=["corrections"],
        request=None,
        responses={
            200: CorrectionSerializer,
            409: OpenApiResponse(ErrorSerializer, "It leaves the game nothing to apply."),
        },
        examples=[OpenApiExample("Applied", APPLIED_CORRECTION, response_only=True)],
    )
    def post(self, request: Request, correction_id: int) -> Response:
        """Say that the game has paid a correction out. Needs a write key or staff. Repeating it is safe."""
        self.read_parameters()
        mark = mark_applied(correction_id=correction_id, actor=self.actor)
        [correction] = load_corrections(self.actor, [correction_id])
        return Response(correction_document(correction, mark.source))
