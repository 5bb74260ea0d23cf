"""The import pages: choosing files, their progress and preview, and what came of an import."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods, require_safe

from rounds.actor import Actor
from rounds.core.profile import Profile
from rounds.imports import services
from rounds.imports.forms import ReadingForm, RulesNameForm, UploadForm
from rounds.imports.preview import LONGEST_SAMPLE, Preview, try_mapping
from rounds.imports.queries import get_import, get_upload, latest_imports, reading_of_upload, waiting_uploads
from rounds.imports.refused import refused_lines, refused_rows
from rounds.imports.summary import Summary
from rounds.imports.wording import PHASE_LABELS, describe_reading
from rounds.models import Source, Upload
from rounds.proofs.errors import LogUnavailable
from rounds.web.pages import chosen_source, operators_only
from rules import RulesError
from rules.engine.messages import printable

JSON_SHOWN = 20_000


@operators_only
@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = UploadForm(initial={"source": chosen_source(request, actor)[0]})
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        (name, content), *more = [(file.name, file.chunks()) for file in form.cleaned_data["file"]]
        source = form.cleaned_data["source"]
        upload = services.receive_upload(source=source, name=name, content=content, more=more, actor=actor)
        return redirect("upload", upload.pk)
    context = {"form": form, "uploads": waiting_uploads(actor), "imports": latest_imports(actor)}
    return render(request, "rounds/imports/start.html", context)


@operators_only
@require_http_methods(["GET", "HEAD", "POST"])
def upload_page(request: HttpRequest, actor: Actor, upload_id: int) -> HttpResponseBase:
    """Shows the progress while the worker has a job to do, and otherwise the preview."""
    upload = get_upload(actor, upload_id)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"working": bool(upload.job) and not upload.finished, **_progress(upload)})
    if upload.finished:
        return redirect("import", upload.imported_id)
    try:
        return _act(request, actor, upload) if request.method == "POST" else _show(request, upload)
    except services.UploadGone as error:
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
    imported = get_import(actor, import_id)
    summary = Summary.from_json(imported.summary) if imported.summary else None
    context = {"imported": imported, "summary": summary, "reading": summary and describe_reading(summary)}
    return render(request, "rounds/imports/result.html", context)


@operators_only
@require_safe
def refused(request: HttpRequest, actor: Actor, import_id: int) -> HttpResponseBase:
    imported = get_import(actor, import_id)
    if not imported.summary:
        raise Http404
    is_table = imported.summary["is_table"]
    extension, write = ("csv", refused_rows) if is_table else ("jsonl", refused_lines)
    media_type = "text/csv; charset=utf-8" if is_table else "application/x-ndjson"
    response = StreamingHttpResponse(write(imported), content_type=media_type)
    name = f"import-{imported.pk}-refused.{extension}"
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def _act(request: HttpRequest, actor: Actor, upload: Upload) -> HttpResponseBase:
    given = request.POST
    match given.get("action"):
        case "discard":
            services.discard_upload(upload=upload, actor=actor)
            return redirect("imports")
        case "try":
            return _show(request, upload, form=ReadingForm(upload, Preview.from_json(upload.preview), given))
        case "options":
            form = ReadingForm(upload, Preview.from_json(upload.preview), given)
            if not form.is_valid():
                return _show(request, upload, form=form)
            services.change_reading(upload=upload, actor=actor, **form.choices)
        case "diagnose":
            services.diagnose_upload(upload=upload, actor=actor)
        case "adopt":
            naming = RulesNameForm(given)
            if not naming.is_valid():
                return _show(request, upload, naming=naming)
            name, remember = naming.cleaned_data["name"], naming.cleaned_data["as_default"]
            services.adopt_diagnosis(upload=upload, name=name, remember=remember, actor=actor)
        case "confirm":
            services.confirm_upload(
                upload=upload, seen=given.get("seen", ""), force="force" in given, actor=actor
            )
        case "retry":
            services.retry_upload(upload=upload, actor=actor)
    return redirect("upload", upload.pk)


def _show(
    request: HttpRequest, upload: Upload, form: ReadingForm | None = None, naming: forms.Form | None = None
) -> HttpResponseBase:
    if upload.job:
        if not upload.path.exists():
            raise services.UploadGone
        return render(request, "rounds/imports/progress.html", {"upload": upload, **_progress(upload)})
    preview = Preview.from_json(upload.preview)
    form = form or ReadingForm(upload, preview)
    context = {
        "upload": upload,
        "preview": preview,
        "summary": preview.summary,
        "reading": describe_reading(preview.summary),
        "form": form,
        "naming": naming
        or RulesNameForm(initial={"name": f"{upload.source.name}-rules", "as_default": True}),
        # Times are shown as they will be understood.
        "zone": Source(timezone=upload.timezone),
    }
    return render(request, "rounds/imports/preview.html", context | _mapping_editor(upload, preview, form))


def _mapping_editor(upload: Upload, preview: Preview, form: ReadingForm) -> dict[str, Any]:
    """One record, and what the mapping in the form makes of it."""
    context: dict[str, Any] = {
        "sample": _indented(preview.sample),
        "too_long": len(preview.sample) > LONGEST_SAMPLE,
    }
    options = (
        form.whole_profile
        if form.is_valid()
        else {}
        if form.is_bound
        else preview.recognised_options | upload.profile
    )
    if options.get("mapping") and preview.sample and not context["too_long"]:
        conventions = replace(reading_of_upload(upload).conventions, profile=Profile.from_options(options))
        trial = try_mapping(preview.sample, conventions)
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


def _progress(upload: Upload) -> dict[str, object]:
    return {
        "label": str(PHASE_LABELS[upload.phase]),
        "percent": upload.percent,
        "waiting": upload.phase == "waiting",
    }
