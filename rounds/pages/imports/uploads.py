"""One upload's page: its progress, then its preview, then its progress again."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods

from rounds.import_wording import STAGE_LABELS, describe_reading
from rounds.models import Source, Upload
from rounds.pages.access import operators_only
from rounds.pages.imports.reading_form import ReadingForm
from rounds.proofs.errors import LogUnavailable
from rounds.queries.imports import get_upload
from rounds.queries.scope import Scope
from rounds.reading.stop import Stop
from rounds.services import uploads
from rounds.services.importing import Stage
from rounds.services.upload_state import UploadGone, UploadState, open_upload
from rules import RulesError

UNEXPLAINED_SHOWN = 30


class RulesNameForm(forms.Form):
    name = forms.CharField(label=_("Name for these rules"), max_length=100)
    as_default = forms.BooleanField(label=_("Make them this source's default rules"), required=False)


@operators_only
@require_http_methods(["GET", "HEAD", "POST"])
def upload_page(request: HttpRequest, scope: Scope, upload_id: int) -> HttpResponseBase:
    upload = get_upload(scope, upload_id)
    try:
        if not upload.finished:
            return _act(request, scope, upload) if request.method == "POST" else _show(request, upload)
    except UploadGone as error:
        # Unless another tab has just finished it.
        if not get_upload(scope, upload_id).finished:
            uploads.discard_upload(upload=upload, actor=scope)
            messages.error(request, str(error))
            return redirect("imports")
    except LogUnavailable:
        raise
    except RulesError as error:
        messages.error(request, str(error.cause if isinstance(error, Stop) else error))
        return redirect("upload", upload.pk) if request.method == "POST" else redirect("imports")
    return redirect("import", get_upload(scope, upload_id).imported_id)


def _act(request: HttpRequest, scope: Scope, upload: Upload) -> HttpResponseBase:
    given = request.POST
    match given.get("action"):
        case "discard":
            uploads.discard_upload(upload=upload, actor=scope)
            return redirect("imports")
        case "options":
            form = ReadingForm(upload, _state(upload), given)
            if not form.is_valid():
                return _show(request, upload, form=form)
            uploads.change_reading(upload=upload, actor=scope, **form.choices)
        case "diagnose":
            uploads.diagnose_upload(upload=upload, actor=scope)
        case "adopt":
            naming = RulesNameForm(given)
            if not naming.is_valid():
                return _show(request, upload, naming=naming)
            name, remember = naming.cleaned_data["name"], naming.cleaned_data["as_default"]
            uploads.adopt_diagnosis(upload=upload, name=name, remember=remember, actor=scope)
        case "confirm":
            uploads.confirm_upload(
                upload=upload, seen=given.get("seen", ""), force="force" in given, actor=scope
            )
    state = uploads.advance_upload(upload=upload, actor=scope)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"working": state.is_working, **_progress(state)})
    return redirect("import", upload.imported_id) if upload.finished else redirect("upload", upload.pk)


def _show(request: HttpRequest, upload: Upload, **bound: forms.Form) -> HttpResponseBase:
    state = _state(upload)
    context: dict[str, Any] = {"upload": upload, "state": state}
    if state.is_working or state.progress.stage is Stage.DONE:
        return render(request, "rounds/imports/progress.html", context | _progress(state))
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


def _progress(state: UploadState) -> dict[str, object]:
    label = STAGE_LABELS.get(state.progress.stage, STAGE_LABELS["recording"])
    return {"label": str(label), "percent": int(state.progress.share * 100)}
