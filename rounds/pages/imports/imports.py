"""Choosing a file, and what came of each import."""

from django import forms
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods, require_safe

from rounds.exports.formats import FORMATS
from rounds.exports.refused import refused_lines, refused_rows
from rounds.import_wording import describe_reading
from rounds.models import Source
from rounds.pages.access import chosen_source, operators_only
from rounds.queries.imports import LARGEST_UPLOAD, get_import, latest_imports, waiting_uploads
from rounds.queries.scope import Scope
from rounds.reading.summary import Summary
from rounds.services.uploads import advance_upload, receive_upload

TOO_LARGE = _(
    "The file is past the limit of 100 MB. Gzip it, or use the import_rounds command, which has no limit."
)
# What a form adds around its file.
ENVELOPE = 10_000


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
def start(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > LARGEST_UPLOAD + ENVELOPE:
        return render(
            request, "error.html", {"title": _("That file is too large"), "detail": TOO_LARGE}, status=413
        )
    return _start(request, scope)


@csrf_protect
def _start(request: HttpRequest, scope: Scope) -> HttpResponseBase:
    form = UploadForm(initial={"source": chosen_source(request, scope)[0]})
    if request.method == "POST":
        form = UploadForm(request.POST, request.FILES)
    if form.is_valid():
        file, source = form.cleaned_data["file"], form.cleaned_data["source"]
        upload = receive_upload(source=source, name=file.name, content=file.chunks(), actor=scope)
        advance_upload(upload=upload, actor=scope)
        return redirect("upload", upload.pk)
    context = {"form": form, "uploads": waiting_uploads(scope), "imports": latest_imports(scope)}
    return render(request, "rounds/imports/start.html", context)


@operators_only
@require_safe
def result(request: HttpRequest, scope: Scope, import_id: int) -> HttpResponseBase:
    imported = get_import(scope, import_id)
    summary = Summary.from_json(imported.summary) if imported.summary else None
    context = {"imported": imported, "summary": summary, "reading": summary and describe_reading(summary)}
    return render(request, "rounds/imports/result.html", context)


@operators_only
@require_safe
def refused(request: HttpRequest, scope: Scope, import_id: int) -> HttpResponseBase:
    imported = get_import(scope, import_id)
    if not imported.summary:
        raise Http404
    extension, write = ("csv", refused_rows) if imported.summary["is_table"] else ("jsonl", refused_lines)
    response = StreamingHttpResponse(write(imported), content_type=FORMATS[extension].media_type)
    name = f"import-{imported.pk}-refused.{extension}"
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response
