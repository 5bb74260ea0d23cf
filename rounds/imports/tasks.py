"""The worker's part of an upload: checking it, working out its rules, and recording it.

The upload's row says what is to be done. A job that was killed is simply run again, and nothing doubles.
"""

import logging
import secrets
import shutil
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, transaction
from django.db.models import QuerySet
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from rounds.actor import Actor
from rounds.diagnosis.diagnose import diagnose
from rounds.imports.importer import import_files
from rounds.imports.preview import Preview
from rounds.imports.queries import Confirmation, reading_of_upload
from rounds.imports.reading.files import opened, read_drafts
from rounds.imports.reading.stop import Stop
from rounds.ledger.sql import long_run
from rounds.models import Upload
from rounds.proofs.keys import create_once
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
    preview = replace(Preview.from_json(upload.preview), stopped=failure, option=None, may_retry=True)
    row.update(job="", preview=preview.to_json())


def _run(upload: Upload, row: QuerySet[Upload]) -> None:
    reading, path = reading_of_upload(upload), upload.path / ORIGINAL
    reported = ("", 0.0)

    def update(**fields: Any) -> None:
        if not row.update(**fields):
            raise _Overtaken

    def show_progress(phase: str, share: float) -> None:
        nonlocal reported
        if phase != reported[0] or time.monotonic() > reported[1] + SECONDS_BETWEEN_REPORTS:
            reported = phase, time.monotonic()
            update(phase=phase, percent=int(share * 100))

    if upload.job == Upload.Job.DIAGNOSE:
        show_progress("diagnosing", 0)
        found = diagnose(read_drafts(path, reading, any_play=True))
        update(job="", preview=Preview.from_json(upload.preview).with_diagnosis(found).to_json())
        return
    confirmed = Confirmation(**upload.confirmation) if upload.job == Upload.Job.RECORD else None
    with opened([path]) as [file]:
        outcome = import_files(
            source=upload.source,
            files=[file._replace(name=upload.name)],
            reading=reading,
            actor=Actor(by=confirmed.by if confirmed else upload.by, is_operator=True),
            force=bool(confirmed and confirmed.force),
            dry_run=not confirmed,
            show_progress=show_progress,
            on_start=lambda imported: update(imported=imported),
            own_from=confirmed.log_size if confirmed else None,
        )
    if outcome.imported:
        update(job="", finished=True, preview=None)
        shutil.rmtree(upload.path, ignore_errors=True)
    else:
        # A confirmed upload ends here if other rounds were recorded meanwhile, and it has become doubtful.
        update(job="", confirmation=None, preview=Preview.of(outcome, reading, upload.source).to_json())
