"""The worker's part of an upload: its report and preview, and then recording it.

The upload's row says what is to be done. A job that was killed is simply run again, and nothing doubles.
"""

import json
import logging
import secrets
import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, InterfaceError, transaction
from django.db.models import QuerySet
from django.utils import translation
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from rounds.actor import Actor
from rounds.checking.check import check_files
from rounds.checking.examination import UsualRules
from rounds.checking.survey import ShowProgress
from rounds.imports.importer import import_files
from rounds.imports.preview import UploadPreview
from rounds.imports.queries import Confirmation, reading_of_upload
from rounds.ledger.sql import long_run
from rounds.models import Import, Round, Upload
from rounds.proofs.keys import create_once
from rounds.reading.files import opened
from rounds.reading.packing import Member
from rounds.reading.stop import Stop
from rounds.sources.services import change_source
from rounds.verdicts.report import report_body, report_file
from rules import RulesError
from rules.engine.messages import Message

ORIGINAL = "original"
SECONDS_BETWEEN_REPORTS = 0.5
# A file that kills the worker every time must not keep it from other work for ever.
MOST_ATTEMPTS = 10

logger = logging.getLogger(__name__)


class _Overtaken(Exception):
    """The upload was discarded or given other options, so this job is no longer wanted."""


def queue_name() -> str:
    """An upload's file is on one machine, so each folder of uploads has a queue of its own."""
    folder = Path(settings.DATA_DIR, "uploads")
    folder.mkdir(mode=0o700, exist_ok=True)
    return create_once(folder / "queue", secrets.token_hex(8))


def enqueue(upload: Upload) -> None:
    run_job.using(queue_name=queue_name()).enqueue(upload.pk, upload.turn)


@transaction.atomic
def enqueue_unfinished() -> None:
    """Makes this machine's queue again from the uploads. A worker does so as it starts."""
    DBTaskResult.objects.filter(queue_name=queue_name()).delete()
    for upload in (
        Upload.objects.filter(finished=False).exclude(job="").defer("preview").order_by("attempts", "pk")
    ):
        if upload.path.exists():
            enqueue(upload)


@task()
def run_job(upload_id: int, turn: int) -> None:
    row = Upload.objects.filter(pk=upload_id, turn=turn, finished=False).exclude(job="")
    upload = row.select_related("source").first()
    if upload is None:
        return
    row.update(attempts=upload.attempts + 1)
    failure = Message("The work on this file was cut short again and again. The server's log may say why.")
    try:
        if upload.attempts < MOST_ATTEMPTS:
            with long_run():
                _run(upload, row)
            return
    except _Overtaken:
        return
    except (DatabaseError, InterfaceError):
        raise  # The next worker finds the job unfinished, and runs it again.
    except RulesError as error:
        failure = error.cause if isinstance(error, Stop) else error.message
    except OSError as error:
        failure = Message(
            "The server could not read or store this file: %(cause)s.", cause=error.strerror or error
        )
    except Exception:
        logger.exception("The job of upload %s failed.", upload_id)
        failure = Message("The fault is ours and has been logged. Nothing was stored in part.")
    preview = replace(UploadPreview.from_json(upload.preview), stopped=failure, option=None, may_retry=True)
    row.update(job="", preview=preview.to_json())


def _run(upload: Upload, row: QuerySet[Upload]) -> None:
    reported = ("", 0.0)

    def update(**fields: Any) -> None:
        if not row.update(**fields):
            raise _Overtaken

    def show_progress(phase: str, share: float) -> None:
        nonlocal reported
        if phase != reported[0] or time.monotonic() > reported[1] + SECONDS_BETWEEN_REPORTS:
            reported = phase, time.monotonic()
            update(phase=phase, percent=int(share * 100))

    confirmed = Confirmation(**upload.confirmation) if upload.job == Upload.Job.RECORD else None
    actor, earlier = _actor_of(upload, confirmed), UploadPreview.from_json(upload.preview)
    with opened([upload.path / ORIGINAL]) as [file]:
        files = [file._replace(name=upload.name)]
        if not confirmed and earlier.reported != _report_key(upload):
            earlier.understood = _write_report(upload, files, show_progress)
            earlier.reported = _report_key(upload)
            update(profile=upload.profile, found_rules=upload.found_rules)
        reading = reading_of_upload(upload)

        def on_start(imported: Import) -> None:
            update(imported=imported)
            if confirmed and confirmed.for_source:
                change_source(source=upload.source, actor=actor, **confirmed.for_source)

        outcome = import_files(
            source=upload.source,
            files=files,
            reading=reading,
            actor=actor,
            force=bool(confirmed and confirmed.force),
            dry_run=not confirmed,
            replace_because=upload.replace_because,
            show_progress=show_progress,
            on_start=on_start,
            own_from=confirmed.log_size if confirmed else None,
        )
    if outcome.imported:
        update(job="", finished=True, preview=None)
        shutil.rmtree(upload.path, ignore_errors=True)
    else:
        # A confirmed upload ends here if other rounds were recorded meanwhile, and it has become doubtful.
        upload.confirmation = None
        preview = UploadPreview.of(outcome, reading_of_upload(upload), upload)
        preview.reported, preview.understood = earlier.reported, earlier.understood
        update(job="", confirmation=None, preview=preview.to_json())


def _actor_of(upload: Upload, confirmed: Confirmation | None) -> Actor:
    """They were an operator when they asked, and that is not asked again."""
    accounts = (
        User.objects.filter(pk=confirmed.user_id or 0)
        if confirmed
        else User.objects.filter(username=upload.by.removeprefix("user:"))
    )
    by = confirmed.by if confirmed else upload.by
    return replace(Actor.of_user(user) if (user := accounts.first()) else Actor(), by=by, is_operator=True)


def _report_key(upload: Upload) -> str:
    return sha256(json.dumps([upload.rules, upload.profile], sort_keys=True).encode()).hexdigest()


def _write_report(upload: Upload, files: Sequence[Member], show_progress: ShowProgress) -> bool:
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
        show_progress=show_progress,
    )
    # Whoever opens the preview may read either language.
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            report_path(upload, language).write_text(report_body(findings), encoding="utf-8")
            report_path(upload, language, whole=True).write_text(report_file(findings), encoding="utf-8")
    # Even a layout that explains too little is somewhere for the operator to start from.
    if findings.layout or not findings.failure:
        upload.profile = findings.profile
    if findings.diagnosis and findings.rules and not findings.failure:
        upload.found_rules = findings.rules.canonical_json
    return not findings.failure


def report_path(upload: Upload, language: str, *, whole: bool = False) -> Path:
    """The report as a page shows it, or `whole` as a file to hand on."""
    return upload.path / f"{'file' if whole else 'report'}.{language}.html"
