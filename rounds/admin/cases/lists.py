"""Admin lists that page along an index. Django's own count every row, and sort or filter by any column."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds.admin.base import ROW_ID, StaffAdmin
from rounds.queries.cases import Case, load_cases
from rounds.queries.filters import LARGEST_ID, TextField
from rounds.queries.scope import Scope, scope_for

PAGE_SIZES = (50, 500)


@dataclass(frozen=True)
class Found:
    ids: list[int]
    # Where the next page starts.
    next: object = None

    @property
    def cursor(self) -> str:
        return str(self.next)

    @classmethod
    def first(cls, ids: list[int], limit: int) -> "Found":
        """From up to one id more than a page holds, where an id is also a cursor."""
        return cls(ids[:limit], ids[limit - 1] if len(ids) > limit else None)


class ListFilters(forms.Form):
    q = TextField(label=_("Ref"), required=False)
    source = forms.ChoiceField(label=_("Source"), required=False)
    limit = forms.TypedChoiceField(
        label=_("Rows"), required=False, coerce=int, choices=[(size, size) for size in PAGE_SIZES]
    )
    cursor: forms.Field = forms.IntegerField(
        required=False, min_value=1, max_value=LARGEST_ID, widget=forms.HiddenInput
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, auto_id="filter_%s", label_suffix="")
        self._scope = scope_for(request)
        self._sources = {source.name: source for source in self._scope.sources()}
        self.fields["source"].choices = [("", _("All")), *((name, name) for name in self._sources)]  # type: ignore[attr-defined]
        for last in ("source", "limit"):
            self.fields[last] = self.fields.pop(last)

    @property
    def scope(self) -> Scope:
        name = self.cleaned_data["source"]
        return self._scope.within(self._sources[name]) if name else self._scope


class IndexedList(ChangeList):
    model_admin: "ListAdmin"

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        """Only for actions, which narrow it to the rows that were ticked."""
        self.filter_specs, self.has_filters = [], False
        return self.root_queryset

    def get_results(self, request: HttpRequest) -> None:
        filters = self.model_admin.filters(request)
        self.filters = filters
        self.found = Found([])
        if filters.is_valid():
            limit = filters.cleaned_data["limit"] or PAGE_SIZES[0]
            self.found = self.model_admin.find(filters.scope, filters.cleaned_data, limit)
        rows = self.root_queryset.select_related(*self.model_admin.related).in_bulk(self.found.ids)
        self.result_list = [rows[pk] for pk in self.found.ids if pk in rows]
        self.model_admin.annotate(self.result_list, request.GET.get("source", ""))
        self.result_count = self.full_result_count = len(self.result_list)
        self.show_admin_actions = bool(self.result_list)
        self.can_show_all = self.multi_page = self.show_full_result_count = False


class ListAdmin(StaffAdmin):
    change_list_template = "admin/cases/list.html"
    list_display_links = None
    sortable_by = ()
    filters: type[ListFilters] = ListFilters
    related: tuple[str, ...] = ("source",)
    heading: StrOrPromise
    # What the list is for, and what to say when it is empty.
    about: StrOrPromise
    nothing: StrOrPromise

    def find(self, scope: Scope, wanted: dict[str, Any], limit: int) -> Found:
        raise NotImplementedError

    def annotate(self, rows: list[Any], source: str) -> None:
        """Give a page's rows what its columns need, in a fixed number of queries."""

    def has_audit_permission(self, request: HttpRequest) -> bool:
        return scope_for(request).is_auditor

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return scope_for(request).is_operator

    def get_list_display(self, request: HttpRequest) -> Any:
        several = scope_for(request).sources()[1:].exists()
        return [column for column in self.list_display if several or column != "source"]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return IndexedList

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": self.heading})

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Any], *more: Any, **options: Any
    ) -> Any:
        """Only ever on the rows that were ticked: "select all" would mean the whole table."""
        ticked = filter(ROW_ID.fullmatch, request.POST.getlist(ACTION_CHECKBOX_NAME))
        return super().response_action(request, queryset.filter(pk__in=list(ticked)), *more, **options)


class CaseListAdmin(ListAdmin):
    """Each row is about a round, and leads to its case screen."""

    # The queue that the case screen then goes on through.
    queue = ""

    def round_of(self, row: Any) -> int:
        return int(row.round_id)

    def case_query(self, row: Any) -> dict[str, Any]:
        return {"queue": self.queue}

    def annotate(self, rows: list[Any], source: str) -> None:
        cases = {case.record.id: case for case in load_cases([self.round_of(row) for row in rows])}
        for row in rows:
            row.case = cases[self.round_of(row)]
            row.url = case_url(row.case.record.id, source=source, **self.case_query(row))

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        row = self.get_object(request, object_id)
        if row is None:
            raise Http404
        return redirect(case_url(self.round_of(row), **self.case_query(row)))

    @admin.display(description=_("Round"))
    def link(self, row: Any) -> str:
        case: Case = row.case
        return format_html('<a href="{}"><bdi>{}</bdi></a>', row.url, case.record.ref)


def case_url(round_id: int, **query: object) -> str:
    given = {name: str(value) for name, value in query.items() if value}
    return reverse("admin:rounds_round_change", args=[round_id], query=given)
