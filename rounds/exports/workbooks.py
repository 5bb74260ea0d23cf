"""Has the worker build large workbooks, which take minutes and cannot be sent until they are whole.

A job is a folder with an order in it, to which the worker adds the workbook or a failure. The folder is named
after the order, which includes what the asker may see. So asking again finds the same job, and nobody finds
one that holds more than they may see.
"""

import json
import logging
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO, NamedTuple

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django_tasks import task

from rounds.actor import Actor
from rounds.exports.filters import read_export
from rounds.exports.formats import export, has_more_rows
from rounds.imports.tasks import queue_name
from rounds.ledger.sql import long_run
from rounds.models import Player
from rules import RulesError
from rules.engine.messages import Message

# A workbook of this many rows takes a few seconds, which a request can spare.
MOST_ROWS_AT_ONCE = 10_000
# A workbook that nobody fetched is soon out of date, and takes up room.
KEPT_SECONDS = 15 * 60
# Each job keeps the worker from imports for a while, and the same asker can order any number of them.
MOST_JOBS_OF_ONE_ASKER = 3
_ORDER, _STARTED, _WORKBOOK, _FAILURE = "order.json", "started", "rounds.xlsx", "failure.json"

logger = logging.getLogger(__name__)


class Job(NamedTuple):
    folder: Path

    @property
    def has_started(self) -> bool:
        return (self.folder / _STARTED).exists()

    @property
    def has_failed(self) -> bool:
        return (self.folder / _FAILURE).exists()

    @property
    def is_finished(self) -> bool:
        return (self.folder / _WORKBOOK).exists() or self.has_failed

    def collect(self) -> BinaryIO:
        """Open the finished workbook, or raise the reason why there is none. Either ends the job."""
        try:
            if self.has_failed:
                code, message = json.loads((self.folder / _FAILURE).read_text())
                raise RulesError(code, Message.from_json(message))
            return (self.folder / _WORKBOOK).open("rb")
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)


def job_for(actor: Actor, parameters: Mapping[str, str]) -> Job | None:
    """The job that builds this workbook, ordered now if need be. None if the workbook needs no job."""
    wanted, _chinese = read_export(parameters, actor)
    asker = [actor.by, actor.sees_all_players, sorted(actor.player_ids), actor.source_id]
    order = json.dumps([asker, dict(parameters)], sort_keys=True)
    prefix = _digest(json.dumps(asker))
    _remove_unfetched()
    job = Job(_jobs_folder() / f"{prefix}-{_digest(order)}")
    if job.folder.exists():
        return job
    if not has_more_rows(actor, wanted, than=MOST_ROWS_AT_ONCE):
        return None
    if sum(not other.is_finished for other in _jobs(f"{prefix}-*")) >= MOST_JOBS_OF_ONE_ASKER:
        message = Message("Several workbooks are being built for you already. Wait for those, or use CSV.")
        raise RulesError("conflict", message)
    # Of two requests that arrive together, one makes the folder and the other joins it.
    with suppress(FileExistsError):
        job.folder.mkdir()
        (job.folder / _ORDER).write_text(order)
        _enqueue(job)
    return job


def enqueue_unfinished() -> None:
    """Queues the jobs again, after a worker has emptied the queue as it starts."""
    _remove_unfetched()
    for job in _jobs():
        if not job.is_finished:
            _enqueue(job)


@task()
def build_workbook(name: str) -> None:
    job = Job(_jobs_folder() / name)
    if not job.folder.exists() or job.is_finished:
        return
    (job.folder / _STARTED).touch()
    try:
        with long_run():
            _finish(job, _WORKBOOK, _blocks(job))
        return
    except (DatabaseError, InterfaceError):
        raise  # The next worker finds the job unfinished, and runs it again.
    except RulesError as error:
        failure = error
    except Exception:
        logger.exception("The workbook %s failed.", name)
        failure = RulesError("conflict", Message("The workbook could not be built. Try again, or use CSV."))
    _finish(job, _FAILURE, iter([json.dumps([failure.code, failure.message.to_json()]).encode()]))


def _blocks(job: Job) -> Iterator[bytes]:
    (by, sees_all_players, player_ids, source_id), parameters = json.loads((job.folder / _ORDER).read_text())
    players = tuple(Player.objects.filter(pk__in=player_ids))
    actor = Actor(by, is_auditor=sees_all_players, players=players, source_id=source_id)
    wanted, chinese = read_export(parameters, actor)
    return export(actor, wanted, "xlsx", chinese=chinese)


def _finish(job: Job, name: str, blocks: Iterator[bytes]) -> None:
    unfinished = job.folder / "unfinished"
    with unfinished.open("wb") as file:
        file.writelines(blocks)
    unfinished.replace(job.folder / name)


def _enqueue(job: Job) -> None:
    build_workbook.using(queue_name=queue_name()).enqueue(job.folder.name)


def _remove_unfetched() -> None:
    for job in _jobs():
        # Another request may collect it at this moment.
        with suppress(FileNotFoundError):
            if job.is_finished and job.folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(job.folder)


def _jobs(pattern: str = "*") -> list[Job]:
    return [Job(folder) for folder in _jobs_folder().glob(pattern)]


def _jobs_folder() -> Path:
    folder = Path(settings.DATA_DIR, "exports")
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]
