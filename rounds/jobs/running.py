"""Takes a job from the queue, runs it, and notes how it ended.

A worker holds a lock on a file in the job's folder, which the system frees however the worker ends. So an
unfinished job whose lock is free is either new or was killed, and is taken in both cases.
"""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.files import locks
from django.db import DatabaseError, InterfaceError
from django.db.models import F
from django.utils.module_loading import import_string
from django.utils.timezone import now

from rounds.jobs.tasks import Cancelled, Run, Task, remove_expired
from rounds.models.jobs import Job, store_name
from rules import RulesError
from rules.engine.messages import Message

# A job that kills its worker every time must not keep it from other work for ever. A restart of the server
# costs an attempt too, so there is room for a few of those.
MOST_ATTEMPTS = 5
UNFINISHED = [Job.State.WAITING, Job.State.RUNNING]

logger = logging.getLogger(__name__)


def run_next(on_start: Callable[[Job], object] = lambda job: None) -> bool:
    """Runs the first job that no other worker has, and says whether there was one."""
    remove_expired()
    queue = Job.objects.filter(store=store_name(), state__in=UNFINISHED)
    return any(run(job, on_start) for job in queue.order_by("attempts", "-priority", "pk"))


def run(job: Job, on_start: Callable[[Job], object] = lambda job: None) -> bool:
    row = Job.objects.filter(folder=job.folder)
    job.path.mkdir(mode=0o700, exist_ok=True)
    with (job.path / "lock").open("a") as lock:
        if not locks.lock(lock, locks.LOCK_EX | locks.LOCK_NB):
            return False
        is_taken = row.filter(state__in=UNFINISHED).update(
            state=Job.State.RUNNING, attempts=F("attempts") + 1
        )
        if is_taken:
            on_start(job)
            _perform(job)
            row.update(state=job.state, result=job.result, kept_until=job.kept_until)
    if not row.exists():
        job.remove()
    return bool(is_taken)


def _perform(job: Job) -> None:
    kept_for = timedelta(0)
    try:
        task: Task = import_string(job.task)
        kept_for = task.kept_for
        if job.attempts >= MOST_ATTEMPTS:
            message = Message("This work was cut short again and again. The server's log may say why.")
            raise RulesError("conflict", message)
        job.state, job.result = Job.State.DONE, task.function(Run(job), **job.arguments)
    except Cancelled:
        # Where only its folder was lost, the next worker starts it again.
        job.state = Job.State.WAITING
        return
    except (DatabaseError, InterfaceError):
        raise  # The next worker finds the job unfinished, and runs it again.
    except Exception as error:
        job.state, job.result = Job.State.FAILED, _failure(job, error)
    job.kept_until = now() + kept_for


def _failure(job: Job, error: Exception) -> dict[str, Any]:
    if isinstance(error, RulesError):
        return {"code": error.code, "message": error.message.to_json()}
    if isinstance(error, MemoryError):
        message = Message("The server has too little memory for this work.")
    elif isinstance(error, OSError):
        message = Message("The server could not finish this work: %(cause)s", cause=error.strerror or error)
    else:
        logger.exception("The job %s failed.", job)
        message = Message("The fault is ours and has been logged. Nothing was stored in part.")
    return {"code": "conflict", "message": message.to_json()}
