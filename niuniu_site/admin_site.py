"""The admin site: who gets in, and what they see first."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver, reverse
from django.utils.translation import gettext_lazy as _

from rounds.actor import Forbidden, actor_for
from rounds.audit.tasks import audit_coverage
from rounds.cases.queues import MOST_COUNTED
from rounds.proofs.errors import LogUnavailable
from rules import RulesError


class StaffSite(admin.AdminSite):
    site_header = site_title = _("Niu Niu admin")
    index_title = _("Work to do")
    index_template = "admin/work.html"
    empty_value_display = "–"

    def has_permission(self, request: HttpRequest) -> bool:
        """The two groups decide, as everywhere else. Django's `is_staff` and permissions play no part."""
        return actor_for(request).is_staff

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def answering_refusals(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            # The admin hands ids and filters straight to the database, and PostgreSQL refuses a NUL.
            if "%00" in request.get_full_path():
                raise BadRequest
            try:
                return view(request, *args, **kwargs)
            except OverflowError as error:  # an id too large for SQLite to look for
                raise Http404 from error
            except Forbidden as error:
                raise PermissionDenied from error
            except RulesError as error:
                if isinstance(error, LogUnavailable) or request.method != "POST":
                    raise
                # A service may refuse a valid form, because it checks again under the lock.
                messages.error(request, str(error))
                return redirect(request.get_full_path())

        return super().admin_view(answering_refusals, cacheable)

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        # This is imported late because the screens register with this site, which has to exist first.
        from rounds.cases.admin.queues import work_queues

        actor = actor_for(request)
        work = {"queues": work_queues(actor), "most_counted": MOST_COUNTED, "audits": audit_coverage(actor)}
        return super().index(request, work)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return sorted(super().get_app_list(request, app_label), key=lambda app: app["app_label"] == "auth")

    def get_urls(self) -> list[URLPattern | URLResolver]:
        # `view_on_site` would look up any row of any model by its id.
        return [url for url in super().get_urls() if getattr(url, "name", None) != "view_on_site"]

    # The site's own pages do these, so there is one sign-in form to limit.

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied
        target = reverse("login", query={"next": request.GET.get("next") or reverse("admin:index")})
        return HttpResponseRedirect(target, preserve_request=request.method == "POST")

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return redirect("password_change")

    def password_change_done(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return redirect("password_change_done")
