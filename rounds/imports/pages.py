"""The import pages: choosing files, their progress and preview, and what came of an import."""

import gzip
import json
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import (
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    JsonResponse,
    StreamingHttpResponse,
)
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from rounds.actor import Actor
from rounds.core.profile import Profile
from rounds.core.schedule import EXPECTABLE
from rounds.core.spreadsheets import CSV_TYPE
from rounds.imports import queries, services
from rounds.imports.forms import ConfirmationForm, ReadingForm, UploadForm
from rounds.imports.preview import Preview, try_mapping
from rounds.imports.refused import refused_lines, refused_rows
from rounds.imports.summary import Summary
from rounds.imports.tasks import FAULTS, PAGE, REPORT, job_of, preview_of, report_name
from rounds.jobs.tasks import PHASE_LABELS
from rounds.models import Job, Source, Upload
from rounds.proofs.errors import LogUnavailable
from rounds.reading.records import LONGEST_SAMPLE
from rounds.web.pages import chosen_source, operators_only, work_in
from rules import RulesError
from rules.engine.messages import printable

JSON_SHOWN = 20_000
# By the word in a page's address that asks for it.
DOWNLOADS = {"report": (REPORT, "text/html"), "faults": (FAULTS, "text/csv")}


@operators_only
@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = UploadForm(initial={"source": chosen_source(request, actor)[0]})
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        (name, content), *more = [(file.name, file.chunks()) for file in form.cleaned_data["file"]]
        source, new = form.cleaned_data["source"], form.cleaned_data["new_source"]
        if new:
            source = services.source_named(name=new, actor=actor)
        upload = services.receive_upload(source=source, name=name, content=content, more=more, actor=actor)
        return redirect("upload", upload.pk)
    context = {
        "form": form,
        "uploads": queries.waiting_uploads(actor),
        "imports": queries.latest_imports(actor),
    }
    return render(request, "rounds/imports/start.html", context)


@operators_only
@require_http_methods(["GET", "HEAD", "POST"])
def upload_page(request: HttpRequest, actor: Actor, upload_id: int) -> HttpResponseBase:
    """Shows the progress while the worker has a job to do, and otherwise the preview."""
    upload = queries.get_upload(actor, upload_id)
    work_in(request, upload.source)
    if request.GET.keys() & DOWNLOADS and not upload.finished:
        folder = upload.path / preview_of(upload).checked
        return _download(request, f"upload-{upload.pk}", lambda name: _read(folder / name))
    if request.headers.get("Accept") == "application/json":
        is_waiting = not upload.finished and upload.path.exists()
        return JsonResponse(_progress(job_of(upload)) if is_waiting else {"working": False})
    if upload.finished:
        return redirect(reverse("import", args=[upload.imported_id], query=request.GET))
    try:
        return _act(request, actor, upload) if request.method == "POST" else _show(request, upload)
    except services.UploadGone as error:
        # With no folder here, it may be waiting on another machine.
        if upload.path.exists():
            services.discard_upload(upload=upload, actor=actor)
        messages.error(request, str(error))
        return redirect("imports")
    except LogUnavailable:
        raise
    except RulesError as error:
        messages.error(request, str(error))
        return redirect("upload", upload.pk) if request.method == "POST" else redirect("imports")


@operators_only
@require_safe
def result(request: HttpRequest, actor: Actor, import_id: int) -> HttpResponseBase:
    imported = queries.get_import(actor, import_id)
    if request.GET.keys() & DOWNLOADS:
        kept = imported.reports.values_list("content", flat=True)
        return _download(request, f"import-{imported.pk}", lambda name: kept.filter(name=name).first())
    context = {
        "imported": imported,
        "summary": imported.summary and Summary.from_json(imported.summary),
        "withdrawn": queries.withdrawn_of(imported),
        "downloads": _downloads_among(imported.reports.values_list("name", flat=True)),
    }
    work_in(request, imported.source)
    return render(request, "rounds/imports/result.html", context)


@operators_only
@require_safe
def refused(request: HttpRequest, actor: Actor, import_id: int) -> HttpResponseBase:
    imported = queries.get_import(actor, import_id)
    if not imported.summary:
        raise Http404
    name = f"import-{imported.pk}-refused"
    if imported.summary["is_table"]:
        return _as_file(StreamingHttpResponse(refused_rows(imported), CSV_TYPE), f"{name}.csv")
    return _as_file(StreamingHttpResponse(refused_lines(imported), "application/x-ndjson"), f"{name}.jsonl")


def _act(request: HttpRequest, actor: Actor, upload: Upload) -> HttpResponseBase:
    given = request.POST
    match given.get("action"):
        case "discard":
            services.discard_upload(upload=upload, actor=actor)
            return redirect("imports")
        case "try":
            return _show(request, upload, form=ReadingForm(upload, preview_of(upload), given))
        case "options":
            form = ReadingForm(upload, preview_of(upload), given)
            if not form.is_valid():
                _focus_first_mistake(form)
                return _show(request, upload, form=form)
            services.change_reading(upload=upload, actor=actor, **form.choices)
        case "answer":
            key, seen = given.get("rule") or given.get("fault", ""), given.get("seen", "")
            services.answer_question(upload=upload, seen=seen, key=key, is_rule="rule" in given, actor=actor)
            if "rule" in given or key not in EXPECTABLE:
                said = _("Your answer will be kept with the source when this file is recorded.")
            else:
                said = _("The report keeps this question, so that you can hand it to the game's developer.")
            messages.info(request, said)
        case "afresh":
            choices: dict[str, Any] = {"rules": upload.rules, "timezone": upload.timezone, "profile": {}}
            services.change_reading(upload=upload, remember=False, actor=actor, **choices)
        case "replace":
            services.replace_on_upload(upload=upload, reason=given.get("reason", ""), actor=actor)
        case "confirm":
            confirming = ConfirmationForm(upload, preview_of(upload), given)
            try:
                if confirming.is_valid():
                    services.confirm_upload(upload=upload, actor=actor, **confirming.cleaned_data)
            except RulesError as error:
                if error.attr not in ("name", "rules_name"):
                    raise
                confirming.add_error("rules_name", str(error))
            if confirming.errors:
                _focus_first_mistake(confirming)
                return _show(request, upload, confirming=confirming)
        case "retry":
            services.retry_upload(upload=upload, actor=actor)
    return redirect("upload", upload.pk)


def _focus_first_mistake(form: Form) -> None:
    """The forms come after a long report, so a mistake would otherwise be far off the screen."""
    if mistaken := [field for name, field in form.fields.items() if name in form.errors]:
        mistaken[0].widget.attrs["autofocus"] = True


def _show(
    request: HttpRequest,
    upload: Upload,
    form: ReadingForm | None = None,
    confirming: ConfirmationForm | None = None,
) -> HttpResponseBase:
    if not upload.path.exists():
        raise services.UploadGone
    job = job_of(upload)
    if not job.is_finished:
        return render(request, "rounds/imports/progress.html", {"upload": upload, **_progress(job)})
    if upload.confirmation and not job.failure:
        # The recording ended just now.
        return redirect("upload", upload.pk)
    preview = preview_of(upload)
    folder = upload.path / preview.checked
    report = _read(folder / report_name(PAGE))
    form = form or ReadingForm(upload, preview)
    context = {
        "upload": upload,
        "preview": preview,
        "summary": preview.summary,
        "form": form,
        "confirming": confirming or ConfirmationForm(upload, preview),
        # The worker rendered it from our own template, which escaped the file's text.
        "report": report and mark_safe(gzip.decompress(report).decode()),
        "downloads": _downloads_among([file.name for file in folder.glob("*")]),
        # Times are shown as they will be understood.
        "zone": Source(timezone=upload.timezone),
    }
    return render(request, "rounds/imports/preview.html", context | _mapping_editor(upload, preview, form))


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _downloads_among(names: Container[str]) -> list[str]:
    return [word for word, (kind, _media_type) in DOWNLOADS.items() if report_name(kind) in names]


def _download(request: HttpRequest, prefix: str, read: Callable[[str], Any]) -> HttpResponseBase:
    kind, media_type = DOWNLOADS[max(request.GET.keys() & DOWNLOADS)]
    if not (content := read(report_name(kind))):
        raise Http404
    return _as_file(
        HttpResponse(gzip.decompress(content), f"{media_type}; charset=utf-8"), f"{prefix}-{kind}"
    )


def _as_file(response: HttpResponseBase, name: str) -> HttpResponseBase:
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def _mapping_editor(upload: Upload, preview: Preview, form: ReadingForm) -> dict[str, Any]:
    """One record, and what the mapping in the form makes of it."""
    sample = preview.findings.sample
    context: dict[str, Any] = {"sample": _indented(sample), "too_long": len(sample) > LONGEST_SAMPLE}
    options = preview.recognised_options | upload.profile
    if form.is_bound:
        options = form.whole_profile if form.is_valid() else {}
    if options.get("mapping") and sample and not context["too_long"]:
        conventions = replace(
            queries.reading_of_upload(upload).conventions, profile=Profile.from_options(options)
        )
        trial = try_mapping(sample, conventions)
        context |= {"trial": trial, "output": _indented(trial.output)}
    return context


def _indented(text: str) -> str:
    """JSON with a line for each field, and for each element of a list of objects."""

    def compact(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def field(value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"    {compact(item)}" for item in value) + "\n  ]"
        return compact(value)

    with suppress(ValueError, RecursionError, AttributeError):
        fields = (f"  {compact(name)}: {field(value)}" for name, value in json.loads(text).items())
        text = "{\n" + ",\n".join(fields) + "\n}"
    return printable(text[:JSON_SHOWN]) + "…" * (len(text) > JSON_SHOWN)


def _progress(job: Job) -> dict[str, object]:
    phase, percent = job.progress
    waiting = job.state == Job.State.WAITING
    label = PHASE_LABELS["waiting" if waiting else phase or "reading"]
    return {"working": not job.is_finished, "waiting": waiting, "label": str(label), "percent": percent}
