"""The admin's list of audits."""

from django.contrib import admin
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from rounds.models import AuditRun
from rounds.web.admin import StaffAdmin
from rules.engine.messages import Message


@admin.register(AuditRun)
class AuditRunAdmin(StaffAdmin):
    list_display = ["at", "source", "passed", "rounds", "problem_count", "kept_checkpoints"]
    list_filter = ["source"]
    list_select_related = ["source"]
    fields = ["at", "source", "passed", "rounds", "entries", "kept_checkpoints", "found"]
    change_list_template = "admin/audits/list.html"

    @admin.display(boolean=True, description=_("passed"))
    def passed(self, run: AuditRun) -> bool:
        return not run.problem_count

    @admin.display(description=_("problems"))
    def found(self, run: AuditRun) -> str:
        problems = [problem | {"detail": Message.from_json(problem["detail"])} for problem in run.problems]
        return render_to_string("admin/audits/problems.html", {"run": run, "problems": problems})
