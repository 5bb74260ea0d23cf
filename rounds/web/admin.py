"""What the admin's screens share: who may use them, and lists that page along an index."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import BadRequest
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from rounds.actor import Actor, actor_for
from rounds.web.fields import IdField, MessageField, TextField, any_of_field, row_id
from rounds.web.wording import author, local_time
from rules.paging import Page

PAGE_SIZES = [(size, size) for size in (settings.ADMIN_PAGE_SIZE, 500)]


class StaffAdmin(admin.ModelAdmin[Any]):
    """Staff may look. Nobody, superusers included, may add, change or delete unless a subclass says so."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return actor_for(request).is_staff

    def has_audit_permission(self, request: HttpRequest) -> bool:
        return actor_for(request).is_auditor

    def has_operate_permission(self, request: HttpRequest) -> bool:
        return actor_for(request).is_operator

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_module_permission = has_view_permission
    has_delete_permission = has_change_permission

    @admin.display(description=_("created by"))
    def creator(self, row: Any) -> str:
        return author(row.by)

    def response_action(self, request: HttpRequest, *arguments: Any, **options: Any) -> Any:
        # Django would hand these to the database as they came.
        if not all(map(row_id, request.POST.getlist(ACTION_CHECKBOX_NAME))):
            raise BadRequest
        return super().response_action(request, *arguments, **options)


class ListFilters(forms.Form):
    q = TextField(label=_("Ref"), required=False)
    limit = forms.TypedChoiceField(label=_("Rows"), required=False, coerce=int, choices=PAGE_SIZES)
    cursor: forms.Field = IdField(widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, auto_id="filter_%s")
        self._actor = actor_for(request)
        self._sources = {source.name: source for source in self._actor.sources()}
        self.fields["source"] = any_of_field(_("Source"), {name: name for name in self._sources}, _("All"))
        self.fields["limit"] = self.fields.pop("limit")

    @property
    def actor(self) -> Actor:
        name = self.cleaned_data["source"]
        return self._actor.within(self._sources[name]) if name else self._actor


class IndexedList(ChangeList):
    model_admin: "ListAdmin"

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Any]:
        """Only actions use this. It has the ticked rows, as "select all" would mean the whole table."""
        self.filter_specs, self.has_filters = [], False
        return self.root_queryset.filter(pk__in=list(map(row_id, request.POST.getlist(ACTION_CHECKBOX_NAME))))

    def get_results(self, request: HttpRequest) -> None:
        filters = self.filters = self.model_admin.filters(request)
        self.found, self.result_list = Page[int]([]), []
        if filters.is_valid():
            limit = filters.cleaned_data["limit"] or settings.ADMIN_PAGE_SIZE
            self.found = self.model_admin.find(filters.actor, filters.cleaned_data, limit)
            rows = self.root_queryset.select_related(*self.model_admin.related).in_bulk(self.found.rows)
            self.result_list = [rows[pk] for pk in self.found.rows if pk in rows]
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

    def find(self, actor: Actor, wanted: dict[str, Any], limit: int) -> Page[int]:
        raise NotImplementedError

    def annotate(self, rows: list[Any], source: str) -> None:
        """Give a page's rows what its columns need, in a fixed number of queries."""

    def get_list_display(self, request: HttpRequest) -> Any:
        several = actor_for(request).sources()[1:].exists()
        return [column for column in self.list_display if several or column != "source"]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return IndexedList

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": self.heading})


def admin_page(request: HttpRequest, template: str, model: type[Model], /, **context: Any) -> HttpResponse:
    frame = admin.site.each_context(request) | {"opts": model._meta}
    return TemplateResponse(request, template, frame | context)


def column(heading: StrOrPromise, show: Callable[[Any], Any]) -> Any:
    """An item of `list_display` or `fields`, which shows what the function makes of a row."""
    return admin.display(show, description=heading)


when = column(_("When"), lambda row: local_time(row.at, row.source))
who = column(_("By"), lambda row: author(row.by))


def reason_field() -> MessageField:
    return MessageField(
        label=_("Reason"),
        help_text=_("Kept for good, and players can read it. Use the names that the table showed."),
    )
