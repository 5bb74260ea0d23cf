"""The import pages: choosing a file, its preview and progress, and what came of it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods, require_safe

from rounds.actor import Actor
from rounds.imports.forms import ReadingForm
from rounds.imports.importer import Phase
from rounds.imports.queries import LARGEST_UPLOAD, get_import, get_upload, latest_imports, waiting_uploads
from rounds.imports.reading.stop import Stop
from rounds.imports.reading.summary import Summary
from rounds.imports.refused import refused_lines, refused_rows
from rounds.imports.services import (
    adopt_diagnosis,
    advance_upload,
    change_reading,
    confirm_upload,
    diagnose_upload,
    discard_upload,
    receive_upload,
)
from rounds.imports.upload_state import UploadGone, UploadState, open_upload
from rounds.imports.wording import STAGE_LABELS, describe_reading
from rounds.models import Source, Upload
from rounds.proofs.errors import LogUnavailable
from rounds.web.pages import chosen_source, operators_only
from rules import RulesError

TOO_LARGE = _(
    "The file is past the limit of 100 MB. Gzip it, or use the import_rounds command, which has no limit."
)
# What a form adds around its file.
ENVELOPE = 10_000

UNEXPLAINED_SHOWN = 30


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        help_text=_("CSV, TSV, XLSX, JSON or JSONL, plain or gzipped, up to 100 MB."),
        widget=forms.FileInput({"data-largest": LARGEST_UPLOAD, "data-too-large": TOO_LARGE}),
    )
    source = forms.ModelChoiceField(
        Source.objects.all(),
        label=_("Source"),
        help_text=_("The game server or club that these rounds were played at."),
        empty_label=None,
        to_field_name="name",
    )

    def clean_file(self) -> object:
        if self.cleaned_data["file"].size > LARGEST_UPLOAD:
            raise forms.ValidationError(TOO_LARGE)
        return self.cleaned_data["file"]


@csrf_exempt  # checked below, once the size is known: the check itself would read the whole body
@operators_only
@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > LARGEST_UPLOAD + ENVELOPE:
        return render(
            request, "error.html", {"title": _("That file is too large"), "detail": TOO_LARGE}, status=413
        )
    return _start(request, actor)


@csrf_protect
def _start(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = UploadForm(initial={"source": chosen_source(request, actor)[0]})
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        file, source = form.cleaned_data["file"], form.cleaned_data["source"]
        upload = receive_upload(source=source, name=file.name, content=file.chunks(), actor=actor)
        advance_upload(upload=upload, actor=actor)
        return redirect("upload", upload.pk)
    context = {"form": form, "uploads": waiting_uploads(actor), "imports": latest_imports(actor)}
    return render(request, "rounds/imports/start.html", context)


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


class RulesNameForm(forms.Form):
    name = forms.CharField(label=_("Name for these rules"), max_length=100)
    as_default = forms.BooleanField(label=_("Make them this source's default rules"), required=False)


@operators_only
@require_http_methods(["GET", "HEAD", "POST"])
def upload_page(request: HttpRequest, actor: Actor, upload_id: int) -> HttpResponseBase:
    upload = get_upload(actor, upload_id)
    try:
        if not upload.finished:
            return _act(request, actor, upload) if request.method == "POST" else _show(request, upload)
    except UploadGone as error:
        # Unless another tab has just finished it.
        if not get_upload(actor, upload_id).finished:
            discard_upload(upload=upload, actor=actor)
            messages.error(request, str(error))
            return redirect("imports")
    except LogUnavailable:
        raise
    except RulesError as error:
        messages.error(request, str(error.cause if isinstance(error, Stop) else error))
        return redirect("upload", upload.pk) if request.method == "POST" else redirect("imports")
    return redirect("import", get_upload(actor, upload_id).imported_id)


def _act(request: HttpRequest, actor: Actor, upload: Upload) -> HttpResponseBase:
    given = request.POST
    match given.get("action"):
        case "discard":
            discard_upload(upload=upload, actor=actor)
            return redirect("imports")
        case "options":
            form = ReadingForm(upload, _state(upload), given)
            if not form.is_valid():
                return _show(request, upload, form=form)
            change_reading(upload=upload, actor=actor, **form.choices)
        case "diagnose":
            diagnose_upload(upload=upload, actor=actor)
        case "adopt":
            naming = RulesNameForm(given)
            if not naming.is_valid():
                return _show(request, upload, naming=naming)
            name, remember = naming.cleaned_data["name"], naming.cleaned_data["as_default"]
            adopt_diagnosis(upload=upload, name=name, remember=remember, actor=actor)
        case "confirm":
            confirm_upload(upload=upload, seen=given.get("seen", ""), force="force" in given, actor=actor)
    state = advance_upload(upload=upload, actor=actor)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"working": state.is_working, **_progress_of(state)})
    return redirect("import", upload.imported_id) if upload.finished else redirect("upload", upload.pk)


def _show(request: HttpRequest, upload: Upload, **bound: forms.Form) -> HttpResponseBase:
    state = _state(upload)
    context: dict[str, Any] = {"upload": upload, "state": state}
    if state.is_working or state.progress.stage is Phase.DONE:
        return render(request, "rounds/imports/progress.html", context | _progress_of(state))
    context |= {
        "summary": state.progress.preview,
        "doubt": state.progress.doubt,
        "reading": describe_reading(state.progress.preview),
        "form": ReadingForm(upload, state),
        "naming": RulesNameForm(initial={"name": f"{upload.source.name}-rules", "as_default": True}),
        "unexplained": state.diagnosis and state.diagnosis.unexplained[:UNEXPLAINED_SHOWN],
        # Times are shown as they will be understood.
        "zone": Source(timezone=upload.timezone),
    }
    return render(request, "rounds/imports/preview.html", context | bound)


def _state(upload: Upload) -> UploadState:
    with open_upload(upload) as opened:
        return opened.state


def _progress_of(state: UploadState) -> dict[str, object]:
    label = STAGE_LABELS.get(state.progress.stage, STAGE_LABELS["recording"])
    return {"label": str(label), "percent": int(state.progress.share * 100)}
