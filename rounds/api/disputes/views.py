from django import forms
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.api.base import CURSOR, LIMIT, SOURCE, ScopedView, list_of
from rounds.api.disputes import shapes
from rounds.api.disputes.documents import correction_document, dispute_document
from rounds.drafts.values import read_text
from rounds.models.disputes import Stage
from rounds.queries.corrections import load_corrections, page_of_corrections
from rounds.queries.disputes import get_dispute, page_of_disputes, with_rounds
from rounds.queries.filters import check_parameters
from rounds.services.corrections import mark_applied
from rounds.services.disputes import open_dispute
from rounds.services.errors import require
from rules.api.schema import ErrorSerializer

DISPUTE = OpenApiExample("An open dispute", shapes.DISPUTE, response_only=True)


class DisputeView(ScopedView):
    def show(self, dispute_id: int, code: int = status.HTTP_200_OK) -> Response:
        [found] = with_rounds(self.scope, [get_dispute(self.scope, dispute_id)])
        return Response(dispute_document(found, self.scope, self.request), code)


@extend_schema(tags=["disputes"])
class Disputes(DisputeView):
    @extend_schema(
        operation_id="list_disputes",
        parameters=[
            OpenApiParameter("state", enum=Stage.values),
            OpenApiParameter("player"),
            OpenApiParameter("round", int, description="A round's id."),
            SOURCE,
            CURSOR,
            LIMIT,
        ],
        responses=list_of(shapes.DisputeSerializer),
        examples=[OpenApiExample("The last page", {"next": None, "results": [shapes.DISPUTE]})],
    )
    def get(self, request: Request) -> Response:
        """Disputes, newest first. Players get their own."""
        filters = shapes.DisputeFilters(request.query_params)
        check_parameters(filters, ["source", "limit"])
        wanted = filters.cleaned_data
        page, following = page_of_disputes(
            self.scope,
            limit=self.limit,
            before=wanted["cursor"],
            stage=wanted["state"],
            player=wanted["player"],
            round_id=wanted["round"],
        )
        return self.list_response([dispute_document(each, self.scope, request) for each in page], following)

    @extend_schema(
        operation_id="open_dispute",
        parameters=[SOURCE],
        request=shapes.NewDisputeSerializer,
        responses={
            201: shapes.DisputeSerializer,
            409: OpenApiResponse(ErrorSerializer, "The player has disputed it before, or it is withdrawn."),
        },
        examples=[OpenApiExample("For a player", shapes.NEW_DISPUTE, request_only=True), DISPUTE],
    )
    def post(self, request: Request) -> Response:
        """Dispute a round for a player who sat in it. Needs a write key, staff, or that player."""
        require(self.scope.key is None or self.scope.has_write_key)
        check_parameters(forms.Form(request.query_params), ["source"])
        given = shapes.NewDisputeSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        dispute = open_dispute(
            round_id=given.validated_data["round"],
            player=read_text(given.validated_data.get("player", "")),
            message=given.validated_data["message"],
            actor=self.scope,
        )
        return self.show(dispute.pk, status.HTTP_201_CREATED)


class OneDispute(DisputeView):
    @extend_schema(
        operation_id="get_dispute", tags=["disputes"], responses=shapes.DisputeSerializer, examples=[DISPUTE]
    )
    def get(self, request: Request, dispute_id: int) -> Response:
        """One dispute, with every step so far."""
        return self.show(dispute_id)


class Corrections(ScopedView):
    @extend_schema(
        operation_id="list_corrections",
        tags=["corrections"],
        parameters=[
            OpenApiParameter("applied", bool, description="`false` is what the game still owes."),
            SOURCE,
            CURSOR,
            LIMIT,
        ],
        responses=list_of(shapes.CorrectionSerializer),
        examples=[OpenApiExample("One still owed", {"next": None, "results": [shapes.CORRECTION]})],
    )
    def get(self, request: Request) -> Response:
        """Corrections, oldest first. A withdrawal mends only our record, so it is never owed or applied."""
        filters = shapes.CorrectionFilters(request.query_params)
        check_parameters(filters, ["source", "limit"])
        wanted = filters.cleaned_data
        page, following = page_of_corrections(
            self.scope, applied=wanted["applied"], after=wanted["cursor"] or 0, limit=self.limit
        )
        sources = self.scope.sources().in_bulk()
        return self.list_response(
            [correction_document(each, sources[each.record.source_id]) for each in page], following
        )


class Applied(ScopedView):
    @extend_schema(
        operation_id="mark_applied",
        tags=["corrections"],
        request=None,
        responses={
            200: shapes.CorrectionSerializer,
            409: OpenApiResponse(ErrorSerializer, "It leaves the game nothing to apply."),
        },
        examples=[OpenApiExample("Applied", shapes.APPLIED_CORRECTION, response_only=True)],
    )
    def post(self, request: Request, correction_id: int) -> Response:
        """Say that the game has paid a correction out. Needs a write key or staff. Repeating it is safe."""
        check_parameters(forms.Form(request.query_params), ["source"])
        mark = mark_applied(correction_id=correction_id, actor=self.scope)
        [correction] = load_corrections(self.scope, [correction_id])
        return Response(correction_document(correction, mark.source))
