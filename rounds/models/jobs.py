"""The worker's queue, and the folder in which files wait for it."""

import json
import secrets
import shutil
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import models

from rounds.proofs.keys import create_once
from rules import RulesError
from rules.engine.messages import Message


def store_folder() -> Path:
    """Each upload and each job has a folder in here. Machines that share it share their jobs."""
    return Path(settings.DATA_DIR, "uploads")


def store_name() -> str:
    store_folder().mkdir(mode=0o700, exist_ok=True)
    return create_once(store_folder() / "queue", secrets.token_hex(8))


class HasFolder(models.Model):
    """A row with files in the store, which go when it goes."""

    # Random, so that a restored database never meets the folder of another row.
    folder = models.UUIDField(default=uuid4)

    class Meta:
        abstract = True

    @property
    def path(self) -> Path:
        return store_folder() / self.folder.hex

    def remove(self) -> None:
        type(self)._default_manager.filter(folder=self.folder).delete()
        shutil.rmtree(self.path, ignore_errors=True)


class Job(HasFolder):
    """One call of a task. Removing it cancels it, even while it runs."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    # The name of the store that has its files. Only a worker with that store takes it.
    store = models.CharField(max_length=32)
    task = models.CharField(max_length=200)
    arguments = models.JSONField()
    # Of the task and the arguments, so that asking again finds the same job.
    digest = models.CharField(max_length=64)
    priority = models.SmallIntegerField(default=0)
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    attempts = models.SmallIntegerField(default=0)
    # What the task returned or, if it failed, the code and the message of the cause.
    result = models.JSONField(null=True)
    # Set once it has finished.
    kept_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["store", "digest"], name="job_once")]

    def __str__(self) -> str:
        return self.task

    @property
    def is_finished(self) -> bool:
        return self.state in (self.State.DONE, self.State.FAILED)

    @property
    def failure(self) -> RulesError | None:
        if self.state != self.State.FAILED:
            return None
        return RulesError(self.result["code"], Message.from_json(self.result["message"]))

    @property
    def progress(self) -> tuple[str, int]:
        """The phase that it is in, and the percentage of that which is done."""
        try:
            phase, percent = json.loads((self.path / "progress").read_text())
        except (OSError, ValueError):
            return "", 0
        return phase, percent

    def set_progress(self, phase: str, percent: int) -> None:
        # It is kept in a file, because a job may be inside a snapshot, where it cannot write to its row.
        (self.path / "progress").write_text(json.dumps([phase, percent]))
