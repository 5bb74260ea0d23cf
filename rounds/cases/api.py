"""The routes under `disputes/` and `corrections/`, with what they take and give."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, TypedDict, cast

from django import forms
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.status import HTTP_201_CREATED

from rounds.actor import Actor, require
from rounds.cases import queries
from rounds.cases.queries import DisputeInRound
from rounds.cases.services import mark_applied, open_dispute
from rounds.core.record import RoundRecord
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.history.api import ITS_SOURCE, RECORD
from rounds.history.queries import round_named
from rounds.history.recording_serializers import Shape, name_field
from rounds.history.serializers import SettlementFields, local_iso, settlement_document
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Source
from rounds.models.disputes import Stage
from rounds.web.api import FormatForm, RecordsView, Row, csv_download, json_or_csv, operation
from rounds.web.fields import IdField, TextField
from rounds.web.warnings import warned, with_warnings
from rules import RulesError
from rules.api.parameters import DEFAULT_LIMIT, LIMIT, list_of, list_response, read_limit
from rules.api.schema import serializer_of
from rules.engine.messages import Message
from rules.engine.values import LONGEST_MESSAGE, read_text
from rules.paging import Page
from rules.serializers import Time, Url, values_of

CORRECTION_COLUMNS = (
    *("id", "source", "round", "ref", "kind", "at", "by", "proposed_by", "reason"),
    *("owed", "applied", "applied_at", "seat", "player", "amount"),
)
# A file has no status links, so that it can be handed on.
DISPUTE_COLUMNS = (
    *("id", "source", "round", "ref", "player", "message", "at", "by", "state", "reason"),
    *("decided_at", "decided_by", "correction", "amount"),
)


class ListParameters(FormatForm):
    round = IdField()
    ref = TextField(required=False)
    cursor = IdField()
    descriptions = FormatForm.descriptions | {"round": "A round's id.", "ref": "In place of `round`."}


class DisputeParameters(ListParameters):
    state = forms.ChoiceField(required=False, choices=Stage.choices)
    player = TextField(required=False)


class CorrectionParameters(ListParameters):
    applied = forms.ChoiceField(required=False, choices=[(w, w) for w in ("true", "false", "True", "False")])


class NewDisputeSerializer(Shape):
    round = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, required=False, help_text="Its id.")
    ref = name_field(help_text="In place of `round`.")
    player = name_field(help_text="The game's id. Players may leave out their own.")
    message = serializers.CharField(max_length=LONGEST_MESSAGE)
    example = {"round": 7, "player": "bob", "message": "I bet 10 and lost 20."}


class MarkSerializer(Shape):
    player = name_field(help_text="Marks only this player's entry. Without it, all are marked.")

    def validate(self, attrs: Mapping[str, Any]) -> Mapping[str, Any]:
        # If a misspelt `player` were ignored, every entry would be marked, and no mark can be taken back.
        if self.initial_data.keys() - attrs.keys():
            raise serializers.ValidationError(_("Send only `player`, or no body."), "unknown_field")
        return attrs


class CorrectionDocument(SettlementFields):
    id: int
    source: str
    round: int
    ref: str
    applied: Annotated[bool, "Whether every entry is applied."]


class DisputeStepDocument(TypedDict):
    state: Annotated[str, values_of(Stage)]
    at: Time
    by: str
    reason: Annotated[str | None, "A player gets only those of outcomes."]


class DisputeDocument(TypedDict):
    id: int
    source: str
    round: int
    ref: str
    player: str
    message: str
    at: Time
    by: str
    state: Annotated[str, values_of(Stage)]
    reason: Annotated[str | None, "Of the outcome; null until there is one."]
    correction: CorrectionDocument | None
    steps: list[DisputeStepDocument]
    status_url: Annotated[Url, "For the player. It needs no sign-in, and does not expire."]


CorrectionSerializer = serializer_of(CorrectionDocument)
DisputeSerializer = serializer_of(DisputeDocument)


def correction_document(
    settlement: SettlementRecord, record: RoundRecord, source: Source, *, only_unmarked: bool = False
) -> CorrectionDocument:
    """The settlement as its round lists it, and which round that is."""
    document = settlement_document(settlement, record, source)
    left_out = settlement.marked_seats if only_unmarked else ()
    return {
        **document,
        "entries": [entry for entry in document["entries"] if entry["seat"] not in left_out],
        "id": cast(int, settlement.id),
        "source": source.name,
        "round": record.id,
        "ref": record.ref,
        "applied": settlement.applied_at is not None,
    }


def dispute_document(found: DisputeInRound, actor: Actor, request: Request) -> DisputeDocument:
    dispute, source, correction = found.dispute, found.source, found.correction
    return {
        "id": dispute.pk,
        "source": source.name,
        "round": dispute.round_id,
        "ref": found.record.ref,
        "player": dispute.player.name,
        "message": dispute.message,
        "at": local_iso(dispute.as_sent.at, source),
        "by": dispute.as_sent.by,
        "state": dispute.stage.value,
        "reason": dispute.outcome.reason if dispute.outcome else None,
        "correction": correction_document(correction, found.record, source) if correction else None,
        "steps": [
            {
                "state": step.state,
                "at": local_iso(step.at, source),
                "by": step.by,
                "reason": step.reason if actor.sees_all_players or step.is_outcome else None,
            }
            for step in dispute.steps
        ],
        "status_url": request.build_absolute_uri(found.status_path),
    }


def correction_rows(correction: Row) -> list[Row]:
    """A row of a CSV file for each player's entry. A correction that moves nothing still gets one."""
    marked = {"owed": False, "applied": True}
    return [
        {**correction, **entry, **(marked if entry["seat"] in correction["applied_seats"] else {})}
        for entry in correction["entries"]
    ] or [correction]


def dispute_rows(dispute: Row) -> list[Row]:
    row = dict(dispute)
    if dispute["reason"] is not None:
        row |= {"decided_at": dispute["steps"][-1]["at"], "decided_by": dispute["steps"][-1]["by"]}
    if correction := dispute["correction"]:
        amounts = {entry["player"]: entry["amount"] for entry in correction["entries"]}
        row |= {"correction": correction["id"], "amount": amounts.get(dispute["player"], "0.00")}
    return [row]


DISPUTE = {
    "id": 3,
    "source": "default",
    "ref": "R1001",
    **NewDisputeSerializer.example,
    "at": "2026-03-01T20:31:00+08:00",
    "by": "key:game",
    "state": "open",
    "reason": None,
    "correction": None,
    "steps": [],
    "status_url": "http://127.0.0.1:8000/disputes/3/5f0c2a9e41d7b3866c1e0a74d92b58f3/",
}

_REASON = "The game paid bob −20, but the rules say −10."
_TOP_UP = SettlementRecord(SettlementKind.TOP_UP, 8, RECORD.at, "user:auditor", _REASON, {2: 1000}, id=2)
OWED = correction_document(_TOP_UP, RECORD, ITS_SOURCE)
APPLIED = correction_document(replace(_TOP_UP, applied_at=RECORD.at), RECORD, ITS_SOURCE)


IS_APPLIED = OpenApiParameter(
    "applied", bool, description="`false` gives only the entries that the game has yet to apply."
)


class ListView(RecordsView):
    # The name of its CSV file, the columns, and the rows that one result makes in it.
    as_file: tuple[str, Sequence[str], Callable[[Row], list[Row]]]
    parameters: type[ListParameters]

    def page(self, wanted: Row, cursor: int | None, limit: int) -> Page[Row]:
        raise NotImplementedError

    def answer(self) -> HttpResponseBase:
        """One page as JSON, or as a CSV file every page from the cursor on."""
        wanted = self.read_parameters(self.parameters, "limit")
        wanted["round"] = round_named(self.actor, wanted["round"], wanted["ref"])
        page = self.page(wanted, wanted["cursor"], read_limit(self.request))
        if not self.wants_csv:
            return list_response(self.request, *page)
        name, columns, rows_of = self.as_file
        return csv_download(name, columns, chain.from_iterable(map(rows_of, self._from(page, wanted))))

    def _from(self, page: Page[Row], wanted: Row) -> Iterator[Row]:
        yield from page.rows
        while page.next and not self.request.query_params.get("limit"):
            page = self.page(wanted, page.next, DEFAULT_LIMIT)
            yield from page.rows


def _dispute_document(view: RecordsView, dispute_id: int) -> Row:
    dispute = get_object_or_404(view.actor.narrow(queries.loaded_disputes()), pk=dispute_id)
    return dispute_document(queries.with_rounds(view.actor, [dispute])[0], view.actor, view.request)


class Disputes(ListView):
    as_file = "disputes", DISPUTE_COLUMNS, dispute_rows
    parameters = DisputeParameters

    def page(self, wanted: Row, cursor: int | None, limit: int) -> Page[Row]:
        found = queries.page_of_disputes(self.actor, limit, cursor, **wanted)
        return Page([dispute_document(one, self.actor, self.request) for one in found.rows], found.next)

    @operation("list_disputes", json_or_csv(list_of(DisputeSerializer)), parameters, LIMIT, result=DISPUTE)
    def get(self, request: Request) -> HttpResponseBase:
        """Disputes, newest first. Players get their own."""
        return self.answer()

    @operation(
        "open_dispute",
        {201: warned(DisputeSerializer)},
        conflict="The player has disputed it before, or it is withdrawn.",
        request=NewDisputeSerializer,
        result=DISPUTE,
    )
    def post(self, request: Request) -> Response:
        """Dispute a round for a player who sat in it. Needs a write key, staff, or that player."""
        require(self.actor.key is None or self.actor.has_write_key)
        given = self.read_body(NewDisputeSerializer)
        if (round_id := round_named(self.actor, given.get("round"), given.get("ref"))) is None:
            unnamed = Message("Name the round, by its id in `round` or by its `ref`.")
            raise RulesError("missing_field", unnamed, "round")
        player = read_text(given.get("player", ""))
        dispute = open_dispute(round_id=round_id, player=player, message=given["message"], actor=self.actor)
        document = _dispute_document(self, dispute.pk)
        return Response(with_warnings(document, request.data, NewDisputeSerializer), HTTP_201_CREATED)


class OneDispute(RecordsView):
    @operation("get_dispute", DisputeSerializer, result=DISPUTE)
    def get(self, request: Request, dispute_id: int) -> Response:
        """One dispute, with every step so far."""
        return Response(_dispute_document(self, dispute_id))


class Corrections(ListView):
    as_file = "corrections", CORRECTION_COLUMNS, correction_rows
    parameters = CorrectionParameters

    def page(self, wanted: Row, cursor: int | None, limit: int) -> Page[Row]:
        applied = {"true": True, "false": False}.get(wanted["applied"].lower())
        rounds, owed = [wanted["round"]] if wanted["round"] else None, applied is False
        ids = queries.find_corrections(self.actor, limit, cursor, applied, rounds)
        sources = self.actor.sources().in_bulk()
        documents: list[Row] = [
            correction_document(made, record, sources[record.source_id], only_unmarked=owed)
            for record, made in queries.corrections_in_rounds(self.actor, ids.rows)
            # One may have been marked meanwhile, or be owed only to a bettor whom this player cannot see.
            if made.owed or not owed
        ]
        return Page(documents, ids.next)

    @operation(
        "list_corrections",
        json_or_csv(list_of(CorrectionSerializer)),
        parameters,
        IS_APPLIED,
        LIMIT,
        result=OWED,
    )
    def get(self, request: Request) -> HttpResponseBase:
        """Corrections, oldest first. A withdrawal mends only our record, so it is never owed or applied."""
        return self.answer()


class Applied(RecordsView):
    # The body is optional, and some clients send an empty form where they are given none.
    parser_classes = (*RecordsView.parser_classes, FormParser, MultiPartParser)

    @operation(
        "mark_applied",
        CorrectionSerializer,
        conflict="It leaves the game nothing to apply.",
        request={"application/json": MarkSerializer},
        result=APPLIED,
    )
    def post(self, request: Request, correction_id: int) -> Response:
        """Say that the game has booked a correction, or one player's entry in it.

        Needs a write key or staff. Repeating it is safe.
        """
        mark_applied(correction_id=correction_id, actor=self.actor, **self.read_body(MarkSerializer))
        [(record, made)] = queries.corrections_in_rounds(self.actor, [correction_id])
        return Response(correction_document(made, record, self.actor.sources().get(pk=record.source_id)))
