"""The route that downloads an export, and the page that a browser waits on while a workbook is built."""

import time
from contextlib import suppress
from itertools import chain
from threading import BoundedSemaphore
from typing import BinaryIO

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header, urlencode
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from rounds.actor import Actor
from rounds.exports.formats import MEDIA_TYPES, ExportForm, export
from rounds.exports.workbooks import collect, job_for
from rounds.models import Job
from rounds.web.api import RecordsView, operation
from rounds.web.pages import signed_in
from rules import RulesError

EXTENSION = OpenApiParameter("extension", location="path", enum=list(MEDIA_TYPES))
FILE = OpenApiResponse(OpenApiTypes.BINARY, "In JSONL a stored round a line; otherwise a row for each hand.")
# Generators of clients read an answer by the first type that they know, and would take a workbook for text.
ANSWERS = ["application/octet-stream", *(kind.partition(";")[0] for kind in MEDIA_TYPES.values())]
POLL_SECONDS = 0.25
# The worker may be busy with a long import, or not running at all.
SECONDS_TO_START = 30
SECONDS_TO_BUILD = 30 * 60
RETRY_SECONDS = 10
# A request that waits holds one of its process's eight threads. Past this many, it is told to come back.
_places_to_wait = BoundedSemaphore(2)


class Export(RecordsView):
    @operation("export_rounds", {(200, media_type): FILE for media_type in ANSWERS}, EXTENSION, ExportForm)
    def get(self, request: Request, extension: str) -> StreamingHttpResponse | Response:
        """The rounds that you may see, oldest first, as a file that imports again.

        CSV and JSONL are streamed. XLSX is built first, and refuses more rows than one sheet holds. The
        worker builds a large one while the request waits. After a 503, the same request finds it again.
        """
        if extension not in MEDIA_TYPES:
            raise Http404
        form = ExportForm(request.query_params, self.actor)
        wanted = form.to_filter("source")
        response: StreamingHttpResponse
        if extension == "xlsx" and (job := job_for(self.actor, request.query_params.dict())):
            if (workbook := _workbook_of(job)) is None:
                return _not_ready()
            response = FileResponse(workbook, content_type=MEDIA_TYPES[extension])
        else:
            blocks = export(self.actor, wanted, extension, form.cleaned_data["language"])
            # Make the first block now, while a failure can still be answered as an error.
            first = next(blocks)
            response = StreamingHttpResponse(chain([first], blocks), MEDIA_TYPES[extension])
        response["Content-Disposition"] = str(content_disposition_header(True, f"rounds.{extension}"))
        response["Cache-Control"] = "private, no-store"
        return response


def _workbook_of(job: Job) -> BinaryIO | None:
    # If the same request was sent twice, the other may collect it first.
    with suppress(Job.DoesNotExist, FileNotFoundError):
        if _places_to_wait.acquire(blocking=False):
            try:
                _wait_for(job)
            finally:
                _places_to_wait.release()
        if job.is_finished:
            return collect(job)
    return None


def _wait_for(job: Job) -> None:
    asked_at = time.monotonic()
    patience = {Job.State.WAITING.value: SECONDS_TO_START, Job.State.RUNNING.value: SECONDS_TO_BUILD}
    while not job.is_finished and time.monotonic() < asked_at + patience[job.state]:
        time.sleep(POLL_SECONDS)
        job.refresh_from_db()


def _not_ready() -> Response:
    detail = _("The workbook is not ready yet. Send the same request again in a moment.")
    body = {"type": "server_error", "errors": [{"code": "unavailable", "detail": detail, "attr": None}]}
    return Response(body, status.HTTP_503_SERVICE_UNAVAILABLE, headers={"Retry-After": str(RETRY_SECONDS)})


@require_safe
@signed_in
def workbook(request: HttpRequest, actor: Actor) -> HttpResponse:
    names = request.GET.keys() & {*ExportForm.base_fields, "source"}
    parameters = {name: request.GET[name] for name in sorted(names)}
    download = f"{reverse('api-export', args=['xlsx'])}?{urlencode(parameters)}"
    try:
        job = job_for(actor.within_named(parameters.get("source")), parameters)
        if job and job.failure:
            collect(job)
    except RulesError as problem:
        return render(request, "rounds/history_workbook.html", {"problem": problem}, status=400)
    if job is None:
        return redirect(download)
    return render(request, "rounds/history_workbook.html", {"job": job, "download": download})
