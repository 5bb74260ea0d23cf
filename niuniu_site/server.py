"""The server's processes. Gunicorn forks and watches them; on Windows, which cannot fork, there is one."""

import ctypes
import errno
import os
import signal
import socket
import sys
import time
from importlib.util import find_spec
from threading import Event
from wsgiref.types import WSGIApplication

from django.db import connections

from niuniu_site.connections import GRACE_SECONDS, THREADS, serve
from niuniu_site.worker import WorkerKeeper

_PR_SET_PDEATHSIG = 1


def listen(host: str, port: int) -> socket.socket:
    family, *_kind, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    # The workers of a server that was just killed hold the port for a moment more.
    deadline = time.monotonic() + 1.5
    while True:
        try:
            return socket.create_server(address, family=family, backlog=2048)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def run(application: WSGIApplication, listener: socket.socket, workers: int) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    # A forked worker must not share its parent's connection.
    connections.close_all()
    (_run_gunicorn if find_spec("gunicorn") else _run_alone)(application, listener, workers)


def _run_gunicorn(application: WSGIApplication, listener: socket.socket, workers: int) -> None:
    from gunicorn.app.base import BaseApplication
    from gunicorn.arbiter import Arbiter
    from gunicorn.workers.base import Worker

    class WebWorker(Worker):  # type: ignore[misc]
        def run(self) -> None:
            # Elsewhere a worker notices that its parent died, but only leaves once its requests are done.
            if sys.platform == "linux":
                ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            serve(application, self.sockets[0].sock, threads=THREADS, go_on=self.go_on)

        def go_on(self) -> bool:
            self.notify()
            return bool(self.alive and self.ppid == os.getppid())

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": WebWorker,
        # This limits a process that has stopped turning, not a request, so an export may take its time.
        "timeout": 120,
        "graceful_timeout": GRACE_SECONDS,
        "loglevel": "warning",
        "control_socket_disable": True,
    }

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> WSGIApplication:
            return application

    keeper = WorkerKeeper()

    # The arbiter forks, which is not safe beside a thread, so its own loop keeps the background worker too.
    class Master(Arbiter):  # type: ignore[misc]
        def manage_workers(self) -> None:
            super().manage_workers()
            keeper.keep_running()

    Master(Server()).run()


def _run_alone(application: WSGIApplication, listener: socket.socket, workers: int) -> None:
    keeper, stopped = WorkerKeeper(), Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_frame: stopped.set())

    def go_on() -> bool:
        keeper.keep_running()
        return not stopped.is_set()

    serve(application, listener, threads=THREADS * workers, go_on=go_on)
