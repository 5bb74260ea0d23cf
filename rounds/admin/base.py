from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from rounds.queries.scope import scope_for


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
