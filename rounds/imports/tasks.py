"""The worker's part of an upload: its report and preview, and then recording it."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import translation

from rounds.actor import Actor
from rounds.checking.check import check_files
from rounds.checking.examination import UsualRules
from rounds.imports.importer import import_files
from rounds.imports.preview import UploadPreview
from rounds.imports.queries import Confirmation, reading_of_upload
from rounds.jobs.tasks import Run, task
from rounds.models import Import, Job, Round, Upload
from rounds.reading.files import opened
from rounds.reading.packing import Member
from rounds.sources.services import change_source
from rounds.verdicts.report import report_body, report_file

ORIGINAL = "original"
KEPT_FOR = timedelta(days=7)


def job_of(upload: Upload) -> Job:
    """The job that an unfinished upload is at. Nothing is recorded without a confirmation."""
    return (record_upload if upload.confirmation else check_upload).ask(upload_id=upload.pk)


@task(kept_for=KEPT_FOR)
def check_upload(run: Run, *, upload_id: int) -> dict[str, Any]:
    upload = Upload.objects.select_related("source").get(pk=upload_id)
    with opened([upload.path / ORIGINAL]) as [file]:
        files = [file._replace(name=upload.name)]
        understood = _write_report(upload, files, run)
        run.progress("reading", 0)
        upload.save(update_fields=["profile", "found_rules"])
        reading = reading_of_upload(upload)
        outcome = import_files(
            source=upload.source,
            files=files,
            reading=reading,
            actor=_actor_of(upload, None),
            dry_run=True,
            replace_because=upload.replace_because,
            show_progress=run.progress,
        )
    return replace(UploadPreview.of(outcome, reading, upload), understood=understood).to_json()


@task(kept_for=KEPT_FOR)
def record_upload(run: Run, *, upload_id: int) -> None:
    row = Upload.objects.filter(pk=upload_id, finished=False)
    upload = row.select_related("source").first()
    if upload is None or not upload.confirmation:
        return
    confirmed = Confirmation(**upload.confirmation)
    actor = _actor_of(upload, confirmed)

    def on_start(imported: Import) -> None:
        row.update(imported=imported)
        if confirmed.for_source:
            change_source(source=upload.source, actor=actor, **confirmed.for_source)

    with opened([upload.path / ORIGINAL]) as [file]:
        outcome = import_files(
            source=upload.source,
            files=[file._replace(name=upload.name)],
            reading=reading_of_upload(upload),
            actor=actor,
            force=confirmed.force,
            replace_because=upload.replace_because,
            show_progress=run.progress,
            on_start=on_start,
            own_from=confirmed.log_size,
        )
    check_upload.cancel(upload_id=upload_id)
    if outcome.imported:
        row.update(finished=True)
        shutil.rmtree(upload.path, ignore_errors=True)
    else:
        # Other rounds were recorded meanwhile, and it has become doubtful. So it is previewed again.
        row.update(confirmation=None)


def _actor_of(upload: Upload, confirmed: Confirmation | None) -> Actor:
    """They were an operator when they asked, and that is not asked again."""
    accounts = (
        User.objects.filter(pk=confirmed.user_id or 0)
        if confirmed
        else User.objects.filter(username=upload.by.removeprefix("user:"))
    )
    by = confirmed.by if confirmed else upload.by
    return replace(Actor.of_user(user) if (user := accounts.first()) else Actor(), by=by, is_operator=True)


def _write_report(upload: Upload, files: Sequence[Member], run: Run) -> bool:
    """Checks the file, and sets on the upload what was worked out. False if it made no sense."""
    upload.found_rules = ""
    reading, source = reading_of_upload(upload), upload.source
    rules = reading.conventions.rules
    findings = check_files(
        files=files,
        reading=reading,
        options=upload.profile,
        rules=rules if upload.rules else None,
        usual=UsualRules(rules, established=Round.objects.filter(source=source).exists()),
        show_progress=run.progress,
    )
    # Whoever opens the preview may read either language.
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            report_path(run.job, language).write_text(report_body(findings), encoding="utf-8")
            report_path(run.job, language, whole=True).write_text(report_file(findings), encoding="utf-8")
    # Even a layout that explains too little is somewhere for the operator to start from.
    if findings.layout or not findings.failure:
        upload.profile = findings.profile
    if findings.diagnosis and findings.rules and not findings.failure:
        upload.found_rules = findings.rules.canonical_json
    return not findings.failure


def report_path(job: Job, language: str, *, whole: bool = False) -> Path:
    """The report as a page shows it, or `whole` as a file to hand on."""
    return job.path / f"{'file' if whole else 'report'}.{language}.html"
