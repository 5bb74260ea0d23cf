import re
from typing import Any

from django.contrib import admin
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from rounds.queries.scope import scope_for
from rounds.templatetags.records import author

ROW_ID = re.compile("[0-9]{1,18}")


class StaffAdmin(admin.ModelAdmin[Any]):
    """Staff may look. Nobody, superusers included, may add, change or delete unless a subclass says so."""

    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def has_module_permission(self, request: HttpRequest) -> bool:
        return scope_for(request).is_staff

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return scope_for(request).is_staff

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description=_("created by"))
    def creator(self, row: Any) -> str:
        return author(row.by)

    def response_action(
        self, request: HttpRequest, queryset: QuerySet[Any], *more: Any, **options: Any
    ) -> Any:
        # Django would hand these to the database as they came.
        if not all(map(ROW_ID.fullmatch, request.POST.getlist(ACTION_CHECKBOX_NAME))):
            raise BadRequest
        return super().response_action(request, queryset, *more, **options)
