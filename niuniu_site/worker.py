"""Keeps a background worker running beside the server.

Each worker is a process that does one job and ends, which gives its memory back.
"""

import os
import subprocess
import sys
import threading
import time
from typing import NoReturn

from niuniu_site.environment import CHECKOUT
from rounds.jobs.running import run_next
from rounds.models import Job

POLL_SECONDS = 0.5
# While the database is away, each worker fails at once. They are then started no oftener than this.
RESTART_SECONDS = 2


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
    while not run_next(lambda job: threading.Thread(target=_end_with_job, args=[job], daemon=True).start()):
        time.sleep(POLL_SECONDS)


def _end_with_job(job: Job) -> None:
    """Stops a job that is cancelled, even in a step that reports no progress."""
    while job.path.exists():
        time.sleep(POLL_SECONDS)
    os._exit(0)


def _end_with_keeper() -> None:
    os.read(sys.stdin.fileno(), 1)
    # A job is safe to kill at any point, and waiting for a long import would hold up a restart.
    os._exit(0)
