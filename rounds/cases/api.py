"""The routes under `disputes/` and `corrections/`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.cases.downloads import corrections_file, disputes_file
from rounds.cases.queries import (
    corrections_in_rounds,
    find_corrections,
    get_dispute,
    page_of_disputes,
    with_rounds,
)
from rounds.cases.serializers import (
    APPLIED_CORRECTION,
    CORRECTION,
    DISPUTE,
    NEW_DISPUTE,
    CorrectionDocument,
    CorrectionParameters,
    CorrectionSerializer,
    DisputeDocument,
    DisputeParameters,
    DisputeSerializer,
    MarkSerializer,
    NewDisputeSerializer,
    correction_document,
    dispute_document,
)
from rounds.cases.services import mark_applied, open_dispute
from rounds.core.values import read_text
from rounds.history.queries import round_named
from rounds.web.api import SOURCE, RecordsView
from rounds.web.warnings import warned, with_warnings
from rules import RulesError
from rules.api.lists import list_of, list_response
from rules.api.parameters import DEFAULT_LIMIT, LIMIT, parameters_of, read_limit
from rules.api.schema import ErrorSerializer
from rules.engine.messages import Message
from rules.paging import Page

CSV = {(200, "text/csv"): OpenApiResponse(OpenApiTypes.STR)}
DISPUTE_EXAMPLE = OpenApiExample("An open dispute", DISPUTE, response_only=True)


class ListView(RecordsView):
    def round_in(self, wanted: dict[str, Any]) -> int | None:
        return round_named(self.actor, wanted["round"], wanted["ref"]) if wanted["ref"] else wanted["round"]

    def answer(
        self,
        wanted: dict[str, Any],
        page: Callable[[int | None, int], Page[Any]],
        as_file: Callable[[Iterable[Any]], HttpResponseBase],
    ) -> HttpResponseBase:
        """One page as JSON, or as a CSV file every page from the cursor on."""
        first = page(wanted["cursor"], read_limit(self.request))
        if wanted["format"] != "csv":
            return list_response(self.request, first.rows, first.next)

        def documents() -> Iterator[Any]:
            rows, following = first
            yield from rows
            while following and not self.request.query_params.get("limit"):
                rows, following = page(following, DEFAULT_LIMIT)
                yield from rows

        return as_file(documents())


def _dispute_document(view: RecordsView, dispute_id: int) -> DisputeDocument:
    [found] = with_rounds(view.actor, [get_dispute(view.actor, dispute_id)])
    return dispute_document(found, view.actor, view.request)


@extend_schema(tags=["disputes"])
class Disputes(ListView):
    @extend_schema(
        operation_id="list_disputes",
        parameters=[*parameters_of(DisputeParameters), SOURCE, LIMIT],
        responses={(200, "application/json"): list_of(DisputeSerializer), **CSV},
        examples=[OpenApiExample("The last page", {"next": None, "results": [DISPUTE]})],
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Disputes, newest first. Players get their own."""
        wanted = self.read_parameters(DisputeParameters, "limit")
        round_id = self.round_in(wanted)

        def page(cursor: int | None, limit: int) -> Page[DisputeDocument]:
            found, following = page_of_disputes(
                self.actor,
                limit=limit,
                before=cursor,
                stage=wanted["state"],
                player=wanted["player"],
                round_id=round_id,
            )
            return Page([dispute_document(dispute, self.actor, request) for dispute in found], following)

        return self.answer(wanted, page, disputes_file)

    @extend_schema(
        operation_id="open_dispute",
        parameters=[SOURCE],
        request=NewDisputeSerializer,
        responses={
            201: warned(DisputeSerializer),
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
        round_id = round_named(
            self.actor, given.validated_data.get("round"), given.validated_data.get("ref", "")
        )
        if round_id is None:
            raise RulesError(
                "missing_field", Message("Name the round, by its id in `round` or by its `ref`."), "round"
            )
        dispute = open_dispute(
            round_id=round_id,
            player=read_text(given.validated_data.get("player", "")),
            message=given.validated_data["message"],
            actor=self.actor,
        )
        document = with_warnings(_dispute_document(self, dispute.pk), request.data, NewDisputeSerializer)
        return Response(document, status.HTTP_201_CREATED)


class OneDispute(RecordsView):
    @extend_schema(
        operation_id="get_dispute", tags=["disputes"], responses=DisputeSerializer, examples=[DISPUTE_EXAMPLE]
    )
    def get(self, request: Request, dispute_id: int) -> Response:
        """One dispute, with every step so far."""
        return Response(_dispute_document(self, dispute_id))


class Corrections(ListView):
    @extend_schema(
        operation_id="list_corrections",
        tags=["corrections"],
        parameters=[*parameters_of(CorrectionParameters, applied=bool), SOURCE, LIMIT],
        responses={(200, "application/json"): list_of(CorrectionSerializer), **CSV},
        examples=[OpenApiExample("One still owed", {"next": None, "results": [CORRECTION]})],
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Corrections, oldest first. A withdrawal mends only our record, so it is never owed or applied."""
        wanted = self.read_parameters(CorrectionParameters, "limit")
        round_id, sources, applied = self.round_in(wanted), self.actor.sources().in_bulk(), wanted["applied"]

        def page(cursor: int | None, limit: int) -> Page[CorrectionDocument]:
            rounds = [round_id] if round_id else None
            ids = find_corrections(self.actor, applied=applied, after=cursor, limit=limit, round_ids=rounds)
            documents = [
                correction_document(made, sources[made.record.source_id], only_unmarked=applied is False)
                for made in corrections_in_rounds(self.actor, ids.rows)
                # One may have been marked meanwhile, or be owed only to a bettor whom this player cannot see.
                if made.settlement.owed or applied is not False
            ]
            return Page(documents, ids.next)

        return self.answer(wanted, page, corrections_file)


class Applied(RecordsView):
    # The body is optional, and some clients send an empty form where they are given none.
    parser_classes = (*RecordsView.parser_classes, FormParser, MultiPartParser)

    @extend_schema(
        operation_id="mark_applied",
        tags=["corrections"],
        request={"application/json": MarkSerializer},
        responses={
            200: CorrectionSerializer,
            409: OpenApiResponse(ErrorSerializer, "It leaves the game nothing to apply."),
        },
        examples=[OpenApiExample("Applied", APPLIED_CORRECTION, response_only=True)],
    )
    def post(self, request: Request, correction_id: int) -> Response:
        """Say that the game has booked a correction, or one player's entry in it.

        Needs a write key or staff. Repeating it is safe.
        """
        self.read_parameters()
        given = MarkSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        mark_applied(correction_id=correction_id, actor=self.actor, **given.validated_data)
        [correction] = corrections_in_rounds(self.actor, [correction_id])
        return Response(
            correction_document(correction, self.actor.sources().get(pk=correction.record.source_id))
        )
