"""Keeps a background worker running beside the server.

Each worker is a process that does one job and ends, which gives its memory back. The next one starts by
queueing whatever is unfinished, so a job that was killed is run again.
"""

import os
import subprocess
import sys
import threading
import time
from datetime import timedelta
from typing import NoReturn

from django.core.management import call_command
from django.utils.timezone import now
from django_tasks_db.models import DBTaskResult

from niuniu_site.data_folder import CHECKOUT
from rounds.audit.tasks import AUDIT_QUEUE
from rounds.exports import workbooks
from rounds.imports import tasks as imports
from rules.tasks import ODDS_QUEUE

POLL_SECONDS = 0.5
# While the database is away, each worker fails at once. They are then started no oftener than this.
RESTART_SECONDS = 2
# These jobs need no file, so any machine may take them.
SHARED_QUEUES = [ODDS_QUEUE, AUDIT_QUEUE]


class WorkerKeeper:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._next_start = 0.0

    def keep_running(self) -> None:
        """Starts a worker if there is none. Call it every second or so."""
        if time.monotonic() < self._next_start or (self._process and self._process.poll() is None):
            return
        if self._process and self._process.stdin:
            self._process.stdin.close()
        self._next_start = time.monotonic() + RESTART_SECONDS
        path = os.pathsep.join(filter(None, [str(CHECKOUT), os.environ.get("PYTHONPATH")]))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from niuniu_site.cli import main; main()", "worker", "--once"],
            env=os.environ | {"PYTHONPATH": path},
            # The worker ends when this pipe closes, however we end, so Ctrl-C need not reach it.
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def run_forever(self) -> NoReturn:
        while True:
            self.keep_running()
            time.sleep(POLL_SECONDS)


def run_one_job() -> None:
    """The worker's own process. It waits for a job, and runs it."""
    threading.Thread(target=_end_with_keeper, daemon=True).start()
    # The first empties this machine's queue, so the order matters.
    imports.enqueue_unfinished()
    workbooks.enqueue_unfinished()
    # Nothing reads these results, and such a job that was killed is asked for again by whoever needs it.
    DBTaskResult.objects.filter(
        queue_name__in=SHARED_QUEUES, started_at__lt=now() - timedelta(days=1)
    ).delete()
    options = {"interval": POLL_SECONDS, "max_tasks": 1, "startup_delay": False, "reload": False}
    call_command(
        "db_worker", queue_name=",".join([imports.queue_name(), *SHARED_QUEUES]), verbosity=0, **options
    )


def _end_with_keeper() -> None:
    os.read(sys.stdin.fileno(), 1)
    # A job is safe to kill at any point, and waiting for a long import would hold up a restart.
    os._exit(0)
