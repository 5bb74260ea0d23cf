"""The page that a browser waits on while a large workbook is built."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from rounds.actor import Actor
from rounds.exports.formats import ExportForm
from rounds.exports.workbooks import collect, job_for
from rounds.web.pages import signed_in
from rules import RulesError
from rules.engine.messages import printable


@require_safe
@signed_in
def workbook(request: HttpRequest, actor: Actor) -> HttpResponse:
    names = request.GET.keys() & {*ExportForm.base_fields, "source"}
    parameters = {name: request.GET[name] for name in sorted(names)}
    if name := parameters.get("source"):
        actor = actor.within(get_object_or_404(actor.sources(), name=printable(name)))
    download = f"{reverse('api-export', args=['xlsx'])}?{urlencode(parameters)}"
    try:
        job = job_for(actor, parameters)
        if job and job.failure:
            collect(job)
    except RulesError as problem:
        return render(request, "rounds/history_workbook.html", {"problem": problem}, status=400)
    if job is None:
        return redirect(download)
    return render(request, "rounds/history_workbook.html", {"job": job, "download": download})
