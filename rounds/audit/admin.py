"""The admin's list of audits, and the button that starts one."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from rounds.actor import actor_for
from rounds.audit.tasks import audit_coverage, cancel_audit, request_audit
from rounds.models import AuditRun
from rounds.web.admin import StaffAdmin
from rounds.web.wording import local_time
from rules.engine.messages import Message


def _start_audit(request: HttpRequest, source_id: int) -> HttpResponse:
    actor = actor_for(request)
    source = get_object_or_404(actor.sources(), pk=source_id)
    if "stop" in request.POST:
        cancel_audit(source=source, actor=actor)
    else:
        request_audit(source=source, actor=actor)
        notice = _("The audit of %(source)s has been started. Reload this page to see its result.")
        messages.info(request, notice % {"source": source})
    return redirect("admin:rounds_auditrun_changelist")


@admin.register(AuditRun)
class AuditRunAdmin(StaffAdmin):
    list_display = ["started", "source", "passed", "rounds", "problem_count", "kept_checkpoints"]
    list_filter = ["source"]
    list_select_related = ["source"]
    fields = ["started", "source", "passed", "rounds", "entries", "kept_checkpoints", "found"]
    change_list_template = "admin/audits/list.html"

    def get_urls(self) -> list[URLPattern]:
        start = self.admin_site.admin_view(require_POST(_start_audit))
        return [path("start/<int:source_id>/", start, name="start_audit"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"audits": audit_coverage(actor_for(request))})

    @admin.display(description=_("started"), ordering="at")
    def started(self, run: AuditRun) -> str:
        return local_time(run.at, run.source)

    @admin.display(boolean=True, description=_("passed"))
    def passed(self, run: AuditRun) -> bool:
        return not run.problem_count

    @admin.display(description=_("problems"))
    def found(self, run: AuditRun) -> str:
        problems = [problem | {"detail": Message.from_json(problem["detail"])} for problem in run.problems]
        return render_to_string("admin/audits/problems.html", {"run": run, "problems": problems})
