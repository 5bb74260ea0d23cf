"""The routes under `disputes/` and `corrections/`."""

from collections.abc import Callable, Iterator, Sequence

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiExample, OpenApiResponse, extend_schema
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.status import HTTP_201_CREATED

from rounds.actor import require
from rounds.cases import serializers as shapes
from rounds.cases.queries import (
    corrections_in_rounds,
    find_corrections,
    loaded_disputes,
    page_of_disputes,
    with_rounds,
)
from rounds.cases.services import mark_applied, open_dispute
from rounds.history.queries import round_named
from rounds.web.api import SOURCE, RecordsView, Row, csv_download, json_or_csv
from rounds.web.warnings import warned, with_warnings
from rules import RulesError
from rules.api.lists import list_of, list_response
from rules.api.parameters import DEFAULT_LIMIT, LIMIT, parameters_of, read_limit
from rules.api.schema import ErrorSerializer
from rules.engine.messages import Message
from rules.engine.values import read_text
from rules.paging import Page

DISPUTE_EXAMPLE = OpenApiExample("An open dispute", shapes.DISPUTE, response_only=True)


class ListView(RecordsView):
    # The name of its CSV file, the columns, and the rows that one result makes in it.
    as_file: tuple[str, Sequence[str], Callable[[Row], list[Row]]]

    def answer(self, cursor: int | None, page: Callable[[int | None, int], Page[Row]]) -> HttpResponseBase:
        """One page as JSON, or as a CSV file every page from the cursor on."""
        first, (name, columns, rows_of) = page(cursor, read_limit(self.request)), self.as_file
        if not self.wants_csv:
            return list_response(self.request, *first)

        def results() -> Iterator[Row]:
            rows, following = first
            yield from rows
            while following and not self.request.query_params.get("limit"):
                rows, following = page(following, DEFAULT_LIMIT)
                yield from rows

        return csv_download(name, columns, (row for result in results() for row in rows_of(result)))


def _valid(given: shapes.Shape) -> Row:
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def _dispute_document(view: RecordsView, dispute_id: int) -> Row:
    dispute = get_object_or_404(view.actor.narrow(loaded_disputes()), pk=dispute_id)
    return shapes.dispute_document(with_rounds(view.actor, [dispute])[0], view.actor, view.request)


@extend_schema(tags=["disputes"])
class Disputes(ListView):
    as_file = "disputes", shapes.DISPUTE_COLUMNS, shapes.dispute_rows

    @extend_schema(
        operation_id="list_disputes",
        parameters=[*parameters_of(shapes.DisputeParameters), SOURCE, LIMIT],
        responses=json_or_csv(list_of(shapes.DisputeSerializer)),
        examples=[OpenApiExample("The last page", {"next": None, "results": [shapes.DISPUTE]})],
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Disputes, newest first. Players get their own."""
        wanted = self.read_parameters(shapes.DisputeParameters, "limit")
        round_id = round_named(self.actor, wanted["round"], wanted["ref"]) or 0

        def page(cursor: int | None, limit: int) -> Page[Row]:
            found = page_of_disputes(self.actor, limit, cursor, wanted["state"], wanted["player"], round_id)
            return Page([shapes.dispute_document(one, self.actor, request) for one in found.rows], found.next)

        return self.answer(wanted["cursor"], page)

    @extend_schema(
        operation_id="open_dispute",
        parameters=[SOURCE],
        request=shapes.NewDisputeSerializer,
        responses={
            201: warned(shapes.DisputeSerializer),
            409: OpenApiResponse(ErrorSerializer, "The player has disputed it before, or it is withdrawn."),
        },
        examples=[OpenApiExample("For a player", shapes.NEW_DISPUTE, request_only=True), DISPUTE_EXAMPLE],
    )
    def post(self, request: Request) -> Response:
        """Dispute a round for a player who sat in it. Needs a write key, staff, or that player."""
        require(self.actor.key is None or self.actor.has_write_key)
        self.read_parameters()
        given = _valid(shapes.NewDisputeSerializer(data=request.data))
        if (round_id := round_named(self.actor, given.get("round"), given.get("ref"))) is None:
            unnamed = Message("Name the round, by its id in `round` or by its `ref`.")
            raise RulesError("missing_field", unnamed, "round")
        player = read_text(given.get("player", ""))
        dispute = open_dispute(round_id=round_id, player=player, message=given["message"], actor=self.actor)
        document = _dispute_document(self, dispute.pk)
        return Response(with_warnings(document, request.data, shapes.NewDisputeSerializer), HTTP_201_CREATED)


@extend_schema(tags=["disputes"])
class OneDispute(RecordsView):
    @extend_schema(operation_id="get_dispute", responses=shapes.DisputeSerializer, examples=[DISPUTE_EXAMPLE])
    def get(self, request: Request, dispute_id: int) -> Response:
        """One dispute, with every step so far."""
        return Response(_dispute_document(self, dispute_id))


class Corrections(ListView):
    as_file = "corrections", shapes.CORRECTION_COLUMNS, shapes.correction_rows

    @extend_schema(
        operation_id="list_corrections",
        tags=["corrections"],
        parameters=[*parameters_of(shapes.CorrectionParameters, applied=bool), SOURCE, LIMIT],
        responses=json_or_csv(list_of(shapes.CorrectionSerializer)),
        examples=[OpenApiExample("One still owed", {"next": None, "results": [shapes.CORRECTION]})],
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Corrections, oldest first. A withdrawal mends only our record, so it is never owed or applied."""
        wanted = self.read_parameters(shapes.CorrectionParameters, "limit")
        round_id = round_named(self.actor, wanted["round"], wanted["ref"])
        sources, applied = self.actor.sources().in_bulk(), wanted["applied"]
        owed = applied is False

        def page(cursor: int | None, limit: int) -> Page[Row]:
            rounds = [round_id] if round_id else None
            ids = find_corrections(self.actor, applied=applied, after=cursor, limit=limit, round_ids=rounds)
            documents: list[Row] = [
                shapes.correction_document(made, sources[made.record.source_id], only_unmarked=owed)
                for made in corrections_in_rounds(self.actor, ids.rows)
                # One may have been marked meanwhile, or be owed only to a bettor whom this player cannot see.
                if made.settlement.owed or not owed
            ]
            return Page(documents, ids.next)

        return self.answer(wanted["cursor"], page)


class Applied(RecordsView):
    # The body is optional, and some clients send an empty form where they are given none.
    parser_classes = (*RecordsView.parser_classes, FormParser, MultiPartParser)

    @extend_schema(
        operation_id="mark_applied",
        tags=["corrections"],
        request={"application/json": shapes.MarkSerializer},
        responses={
            200: shapes.CorrectionSerializer,
            409: OpenApiResponse(ErrorSerializer, "It leaves the game nothing to apply."),
        },
        examples=[OpenApiExample("Applied", shapes.CORRECTION | shapes.APPLIED, response_only=True)],
    )
    def post(self, request: Request, correction_id: int) -> Response:
        """Say that the game has booked a correction, or one player's entry in it.

        Needs a write key or staff. Repeating it is safe.
        """
        self.read_parameters()
        given = _valid(shapes.MarkSerializer(data=request.data))
        mark_applied(correction_id=correction_id, actor=self.actor, **given)
        [made] = corrections_in_rounds(self.actor, [correction_id])
        return Response(shapes.correction_document(made, self.actor.sources().get(pk=made.record.source_id)))
