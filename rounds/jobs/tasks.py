"""Declares a function as a task, and asks the worker to run it."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils.timezone import now
from django.utils.translation import gettext_lazy as _

from rounds.models.jobs import Job, store_name

SECONDS_BETWEEN_REPORTS = 0.5
PHASE_LABELS = {
    "waiting": _("Waiting for its turn"),
    "layout": _("Working out the layout"),
    "surveying": _("Working out the codes"),
    "diagnosing": _("Working out the rules"),
    "reading": _("Reading the file"),
    "checking": _("Checking the rounds"),
    "recording": _("Recording the rounds"),
}


class Cancelled(BaseException):
    """The job is no longer wanted. Like Ctrl-C, it passes any handler of ordinary errors."""


class Run:
    """What a task is given: a folder for the files that it makes, and a way to say how far it has got."""

    def __init__(self, job: Job) -> None:
        self.job, self.folder = job, job.path
        self._phase, self._next_report = "", 0.0

    def progress(self, phase: str, share: float) -> None:
        """Cheap enough to call for every batch. It raises `Cancelled` if the job has been removed."""
        if phase == self._phase and time.monotonic() < self._next_report:
            return
        self._phase, self._next_report = phase, time.monotonic() + SECONDS_BETWEEN_REPORTS
        try:
            self.job.set_progress(phase, int(share * 100))
        except FileNotFoundError:
            raise Cancelled from None


@dataclass(frozen=True)
class Task:
    """A function that takes a `Run` and arguments by keyword. Those and its result must suit JSON.

    A job that was killed starts again from its beginning, so the function must be safe to repeat.
    """

    function: Callable[..., Any]
    # How long a finished job stays, with its result and its files.
    kept_for: timedelta
    priority: int

    @property
    def name(self) -> str:
        return f"{self.function.__module__}.{self.function.__name__}"

    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(store=store_name(), task=self.name).exclude(kept_until__lt=now())

    def find(self, **arguments: Any) -> Job | None:
        return self.jobs().filter(digest=self._digest(arguments)).first()

    def ask(self, **arguments: Any) -> Job:
        """The job for these arguments, in whatever state it is. It is queued now if there is none."""
        if job := self.find(**arguments):
            return job
        remove_expired()
        job, _created = Job.objects.get_or_create(
            store=store_name(),
            digest=self._digest(arguments),
            defaults={"task": self.name, "arguments": arguments, "priority": self.priority},
        )
        if settings.RUN_JOBS_AT_ONCE:
            from rounds.jobs.running import run

            run(job)
        return job

    def cancel(self, **arguments: Any) -> None:
        """Stops the job, or forgets its result."""
        if job := self.find(**arguments):
            job.remove()

    def _digest(self, arguments: dict[str, Any]) -> str:
        return sha256(json.dumps([self.name, arguments], sort_keys=True).encode()).hexdigest()


def task(*, kept_for: timedelta, priority: int = 0) -> Callable[[Callable[..., Any]], Task]:
    """Jobs of a higher priority are taken first."""
    return lambda function: Task(function, kept_for, priority)


def remove_expired() -> None:
    for job in Job.objects.filter(store=store_name(), kept_until__lt=now()).only("folder"):
        job.remove()
