"""The route that lists refused rounds, so that a game's developer can see what never arrived."""

from typing import Annotated

from django import forms
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import require
from rounds.history.serializers import ImportedDocument, local_iso
from rounds.models import ImportRefusal, Refusal
from rounds.web.api import SOURCE, RecordsView
from rounds.web.fields import IdField, TextField
from rules.api.lists import list_of, list_response
from rules.api.parameters import LIMIT, parameters_of, read_limit
from rules.api.schema import serializer_of
from rules.engine.errors import REFUSAL_CODES
from rules.paging import page_of_ids
from rules.serializers import Time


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
    @extend_schema(
        operation_id="list_refusals",
        tags=["rounds"],
        parameters=[*parameters_of(RefusalParameters), LIMIT, SOURCE],
        responses=list_of(serializer_of(RefusalDocument)),
    )
    def get(self, request: Request) -> Response:
        """The rounds that were refused, newest first. Needs a key or staff."""
        require(self.actor.sees_all_players)
        given = self.read_parameters(RefusalParameters, "limit")
        rows = self.actor.narrow(Refusal.objects.all(), player=None)
        rows = rows.filter(**{name: given[name] for name in ("ref", "code") if given[name]})
        if given["import"]:
            refused = ImportRefusal.objects.filter(imported=given["import"])
            rows = rows.filter(pk__in=refused.values("refusal"))
        page = page_of_ids(rows, read_limit(request), after=given["cursor"], newest_first=True)
        found = Refusal.objects.select_related("source").in_bulk(page.rows)
        return list_response(request, [_document(found[pk]) for pk in page.rows], page.next)


def _document(refusal: Refusal) -> RefusalDocument:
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
