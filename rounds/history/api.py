"""The routes that record, list, fetch and replay rounds, and the one that lists those that were refused."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from django import forms
from django.urls import URLPattern, path
from django.utils import translation
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.core.choice import as_posted
from rounds.core.conventions import Conventions
from rounds.core.draft import Refused
from rounds.core.judge import judge_all
from rounds.core.read_round import read_round
from rounds.history import recording_serializers
from rounds.history.filters import RoundFilterForm
from rounds.history.queries import Cursor, get_round, page_of_rounds, round_by_ref
from rounds.history.replay import ReplayDocument, replay_document
from rounds.history.serializers import ImportedDocument, StoredRoundSerializer, local_iso, round_document
from rounds.ledger.record import Recorded, Result, record_rounds
from rounds.ledger.replace import complete_rounds
from rounds.models import ImportRefusal, Refusal, Source
from rounds.sources.queries import conventions_of
from rounds.web.api import LIST_PARAMETERS, RecordsView, operation
from rounds.web.fields import IdField, TextField
from rounds.web.warnings import warned, with_warnings
from rules import RulesError
from rules.api.parameters import CURSOR, LIMIT, list_of, list_response, parameters_of, read_limit
from rules.api.schema import serializer_of
from rules.engine.errors import REFUSAL_CODES
from rules.engine.messages import Message
from rules.paging import page_of_ids
from rules.queries import find_rules
from rules.serializers import Time

# The examples of answers in the OpenAPI document are about one round, and are made as real ones are.
ITS_SOURCE = Source(name="default")
_draft = read_round(
    recording_serializers.NewRoundSerializer.example, Conventions(find_rules("classic"), find_rules)
)
_judged: Any = judge_all([_draft])[0]
RECORD = replace(_judged, id=7, at=_judged.played_at, by="key:game server")
with translation.override("en"):
    STORED_ROUND = round_document(RECORD, ITS_SOURCE)

RECORDED = {
    201: OpenApiResponse(warned(StoredRoundSerializer), "Recorded."),
    200: OpenApiResponse(warned(StoredRoundSerializer), "Known: the same round was recorded before."),
}
RESULTS = warned(serializer_of(recording_serializers.BatchResultsDocument))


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


class Rounds(RecordingView):
    @operation(
        "list_rounds", list_of(StoredRoundSerializer), RoundFilterForm, CURSOR, LIMIT, result=STORED_ROUND
    )
    def get(self, request: Request) -> Response:
        """Rounds, newest first."""
        wanted = RoundFilterForm(request.query_params, self.actor).to_filter(*LIST_PARAMETERS)
        after = Cursor.parse(request.query_params.get("cursor"))
        page = page_of_rounds(self.actor, wanted, after=after, limit=read_limit(request))
        sources = self.actor.sources().in_bulk()
        documents = [round_document(record, sources[record.source_id]) for record in page.rows]
        return list_response(request, documents, page.next)

    @operation(
        "record_round",
        RECORDED,
        RecordingParameters,
        conflict="The ref is recorded with other content.",
        request=recording_serializers.NewRoundSerializer,
        result=STORED_ROUND,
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
    return round_document(result.record, source), 201 if isinstance(result, Recorded) else 200


class Batch(RecordingView):
    @operation("record_rounds", RESULTS, RecordingParameters, request=recording_serializers.BatchSerializer)
    def post(self, request: Request) -> Response:
        """Record up to 1,000 rounds. One bad round does not stop the rest."""
        require(self.actor.may_record)
        rounds = _rounds_in(request.data)
        results = list(map(_warned, map(_batch_result, self.record(rounds)), rounds))
        return Response(
            with_warnings(
                {"results": results}, dict.fromkeys(request.data), recording_serializers.BatchSerializer
            )
        )


def _warned(answer: Mapping[str, Any], sent: object) -> Mapping[str, Any]:
    # A stored round may be sent to another source as it is, verdicts and all.
    is_stored_round = isinstance(sent, dict) and "log_index" in sent and "settlements" in sent
    return (
        answer if is_stored_round else with_warnings(answer, sent, recording_serializers.NewRoundSerializer)
    )


def _rounds_in(body: object) -> list[object]:
    if isinstance(body, dict) and "rounds" not in body:
        raise RulesError("missing_field", Message("This is required, but missing or empty."), "rounds")
    if not isinstance(body, dict) or not isinstance(body["rounds"], list):
        raise RulesError("malformed", Message("A batch is an object with a list called rounds."), "rounds")
    if len(body["rounds"]) > recording_serializers.LARGEST_BATCH:
        raise RulesError("too_long", Message("A batch is limited to 1,000 rounds."), "rounds")
    return body["rounds"]


def _batch_result(result: Result) -> dict[str, Any]:
    if isinstance(result, Refused):
        why = {"code": result.code, "detail": str(result.detail)}
        return {"ref": result.ref or None, "result": "refused", "id": None, "status": None, **why}
    stored = {"ref": result.record.ref, "id": result.record.id, "status": result.record.status.value}
    word = "recorded" if isinstance(result, Recorded) else "known"
    return {**stored, "result": word, "code": None, "detail": None}


class RefParameter(forms.Form):
    ref = TextField()
    descriptions = {"ref": "The game's own id for the round."}


class RoundView(RecordsView):
    """It has two routes. The one with `by-ref` in place of an id names its round in the query."""

    def id_of(self, round_id: int | None, *other_parameters: str) -> int:
        if round_id is not None:
            return round_id
        return round_by_ref(self.actor, self.read_parameters(RefParameter, *other_parameters)["ref"])

    @classmethod
    def routes(cls, ending: str, name: str, id_by_ref: str) -> list[URLPattern]:
        # A subclass gives the second an entry of its own in the OpenAPI document.
        described = extend_schema_view(get=extend_schema(id_by_ref, parameters_of(RefParameter)))
        by_ref: Any = described(type(f"{cls.__name__}ByRef", (cls,), {}))
        return [
            path(f"api/v1/rounds/<int:round_id>/{ending}", cls.as_view(), name=name),
            path(f"api/v1/rounds/by-ref/{ending}", by_ref.as_view(), name=f"{name}-by-ref"),
        ]


class OneRound(RoundView):
    @operation("get_round", StoredRoundSerializer, result=STORED_ROUND)
    def get(self, request: Request, round_id: int | None = None) -> Response:
        """One round, with its findings and every settlement in order."""
        record = get_round(self.actor, self.id_of(round_id))
        return Response(round_document(record, Source.objects.get(pk=record.source_id)))


class OneReplay(RoundView):
    @operation("replay_round", serializer_of(ReplayDocument))
    def get(self, request: Request, round_id: int | None = None) -> Response:
        """The round step by step: bets, deal, each hand turned, each comparison, the payout."""
        return Response(replay_document(get_round(self.actor, self.id_of(round_id))))


class RefusalParameters(forms.Form):
    ref = TextField(required=False)
    code = forms.ChoiceField(required=False, choices=[(code, code) for code in REFUSAL_CODES])
    cursor = IdField()
    descriptions = {"import": "An import that refused them."}


# `import` is a keyword, so this field cannot be declared in the class.
RefusalParameters.base_fields["import"] = IdField()


class RefusalDocument(ImportedDocument):
    id: int
    source: str
    ref: Annotated[str | None, "This and the next two are null where they could not be read."]
    table: str | None
    played_at: Time | None
    code: Annotated[str, REFUSAL_CODES]
    detail: str
    raw: Annotated[str, "The round as it arrived."]
    at: Annotated[Time, "When it was first refused. The same refusal is kept only once."]
    by: str
    log_index: int


class Refusals(RecordsView):
    @operation(
        "list_refusals", list_of(serializer_of(RefusalDocument)), RefusalParameters, LIMIT, tags=["rounds"]
    )
    def get(self, request: Request) -> Response:
        """The rounds that were refused, newest first. Needs a key or staff."""
        require(self.actor.sees_all_players)
        given = self.read_parameters(RefusalParameters, "limit")
        wanted = {name: given[name] for name in ("ref", "code") if given[name]}
        rows = self.actor.narrow(Refusal.objects.filter(**wanted), player=None)
        if given["import"]:
            refused = ImportRefusal.objects.filter(imported=given["import"])
            rows = rows.filter(pk__in=refused.values("refusal"))
        page = page_of_ids(rows, read_limit(request), after=given["cursor"], newest_first=True)
        found = Refusal.objects.select_related("source").in_bulk(page.rows)
        return list_response(request, [_refusal(found[pk]) for pk in page.rows], page.next)


def _refusal(refusal: Refusal) -> RefusalDocument:
    source = refusal.source
    return {
        "id": refusal.pk,
        "source": source.name,
        "ref": refusal.ref or None,
        "table": refusal.table or None,
        "played_at": local_iso(refusal.played_at, source) if refusal.played_at else None,
        "code": refusal.code,
        "detail": refusal.detail,
        "raw": refusal.raw,
        "at": local_iso(refusal.at, source),
        "by": refusal.by,
        "log_index": refusal.log_index,
        "import": refusal.imported_id,
    }
