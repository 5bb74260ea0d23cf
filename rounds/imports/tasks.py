"""The worker's part of an upload: its report and preview, and then recording it.

The file is read and judged once for each way of reading it. That pass leaves a folder in the upload's, with
its findings, its judged rounds and its reports. The preview and the recording both work from there.
"""

import gzip
import pickle
import shutil
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from hashlib import sha256
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import translation

from rounds.actor import Actor
from rounds.checking.check import JudgedBatch, check_files
from rounds.checking.findings import Findings
from rounds.core.staging import Staging
from rounds.imports.importer import Importer, digest_of
from rounds.imports.preview import Preview, left_by_worker
from rounds.imports.queries import Confirmation, fingerprint_of, reading_of_upload
from rounds.jobs.tasks import Run, task
from rounds.ledger.cores import on_every_core
from rounds.models import Import, ImportReport, Job, Upload
from rounds.reading.files import opened
from rounds.reading.stop import Stop
from rounds.sources.services import change_source
from rounds.verdicts.formats import faults_csv
from rounds.verdicts.report import report_body, report_file
from rules.engine.messages import Message

ORIGINAL, FINDINGS, SPOOL, PREVIEW = "original", "findings", "spool", "preview"
# The report as the preview shows it, as a file to hand on, and its faults as a table.
PAGE, REPORT, FAULTS = "page.html", "report.html", "faults.csv"
KEPT_FOR = timedelta(days=7)


def job_of(upload: Upload) -> Job:
    """The job that an unfinished upload is at. Nothing is recorded without a confirmation."""
    return (record_upload if upload.confirmation else check_upload).ask(upload_id=upload.pk)


def preview_of(upload: Upload) -> Preview:
    """While there is none to show, it is one that nobody can have agreed to."""
    checking = check_upload.find(upload_id=upload.pk)
    job = record_upload.find(upload_id=upload.pk) if upload.confirmation else checking
    if job and job.failure:
        return Preview(stop=Stop(job.failure.message), may_retry=True)
    lost = Stop(Message("This preview is no longer on the server."))
    preview = checking and left_by_worker(checking.path / PREVIEW)
    return preview or Preview(stop=lost, may_retry=bool(job and job.is_finished))


def report_name(kind: str) -> str:
    return f"{translation.get_language()}.{kind}"


@task(kept_for=KEPT_FOR)
def check_upload(run: Run, *, upload_id: int) -> None:
    upload = Upload.objects.select_related("source").get(pk=upload_id)
    checked = upload.path / fingerprint_of(upload)
    findings = _findings_of(upload, run, checked)
    with Staging[JudgedBatch](checked / SPOOL) as spool:
        importer = Importer(upload.source, findings, spool, _actor_of(upload, None), upload.replace_because)
    fingerprint = sha256(f"{checked.name} {upload.replace_because}".encode()).hexdigest()
    # The report lists these, and there may be so many that every view of the page would be slow.
    brief = replace(findings, faults=[], undecided=[])
    preview = Preview(checked.name, fingerprint, brief, importer.summary, importer.stop, importer.doubt)
    (run.folder / PREVIEW).write_bytes(pickle.dumps(preview))


def _findings_of(upload: Upload, run: Run, checked: Path) -> Findings:
    """The pass is made only if it has not been made yet."""
    findings: Findings | None = left_by_worker(checked / FINDINGS)
    if findings:
        return findings
    for earlier in [*upload.path.glob("*/"), unfinished := run.folder / "checked"]:
        shutil.rmtree(earlier, ignore_errors=True)
    unfinished.mkdir()
    with opened([upload.path / ORIGINAL]) as [file], Staging[JudgedBatch](unfinished / SPOOL) as spool:
        findings = check_files(
            files=[file._replace(name=upload.name)],
            reading=reading_of_upload(upload),
            options=upload.profile,
            spool=spool,
            spread=on_every_core,
            show_progress=run.progress,
        )
    (unfinished / FINDINGS).write_bytes(pickle.dumps(findings))
    # Whoever opens the preview may read either language.
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            _write(unfinished, PAGE, [report_body(findings, answer_form="answer").encode()])
            _write(unfinished, REPORT, [report_file(findings).encode()])
            if findings.faults and not findings.failure:
                _write(unfinished, FAULTS, faults_csv(findings))
    unfinished.rename(checked)
    return findings


def _write(folder: Path, kind: str, blocks: Iterable[bytes]) -> None:
    with gzip.open(folder / report_name(kind), "wb", compresslevel=6) as file:
        file.writelines(blocks)


@task(kept_for=KEPT_FOR)
def record_upload(run: Run, *, upload_id: int) -> None:
    row = Upload.objects.filter(pk=upload_id, finished=False)
    upload = row.select_related("source").first()
    if upload is None or not upload.confirmation:
        return
    confirmed = Confirmation(**upload.confirmation)
    actor, checked = _actor_of(upload, confirmed), upload.path / confirmed.checked

    def on_start(imported: Import) -> None:
        row.update(imported=imported)
        _keep_reports(imported, checked)
        if confirmed.for_source:
            change_source(source=upload.source, actor=actor, **confirmed.for_source)

    findings, reading = _findings_of(upload, run, checked), reading_of_upload(upload)
    with opened([upload.path / ORIGINAL]) as files:
        digest = digest_of(files, reading)
    with Staging[JudgedBatch](checked / SPOOL) as spool:
        rules = reading.conventions.rules
        importer = Importer(upload.source, findings, spool, actor, upload.replace_because, rules)
        importer.record(
            digest, run.progress, force=confirmed.force, on_start=on_start, own_from=confirmed.log_size
        )
    check_upload.cancel(upload_id=upload_id)
    if importer.imported:
        row.update(finished=True)
        shutil.rmtree(upload.path, ignore_errors=True)
    else:
        # Other rounds were recorded meanwhile, and it has become doubtful. So it is previewed again.
        row.update(confirmation=None)


def _keep_reports(imported: Import, checked: Path) -> None:
    """An import keeps the report of its first upload, as it keeps that one's result."""
    if not imported.reports.exists():
        files = [*checked.glob(f"*.{REPORT}"), *checked.glob(f"*.{FAULTS}")]
        reports = [
            ImportReport(imported=imported, name=file.name, content=file.read_bytes()) for file in files
        ]
        ImportReport.objects.bulk_create(reports, ignore_conflicts=True)


def _actor_of(upload: Upload, confirmed: Confirmation | None) -> Actor:
    """They were an operator when they asked, and that is not asked again."""
    accounts = (
        User.objects.filter(pk=confirmed.user_id or 0)
        if confirmed
        else User.objects.filter(username=upload.by.removeprefix("user:"))
    )
    by = confirmed.by if confirmed else upload.by
    return replace(Actor.of_user(user) if (user := accounts.first()) else Actor(), by=by, is_operator=True)
