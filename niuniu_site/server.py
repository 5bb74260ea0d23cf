"""The production server: gunicorn, or waitress where there is none (Windows)."""

import ctypes
import errno
import signal
import socket
import sys
import threading
import time
from importlib.util import find_spec
from typing import Any
from wsgiref.types import WSGIApplication

from django.db import connections

from niuniu_site.logs import RedactingFormatter
from niuniu_site.worker import WorkerKeeper

THREADS = 8
GRACE_SECONDS = 10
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
    if find_spec("gunicorn"):
        _run_gunicorn(application, listener, workers)
    else:
        _run_waitress(application, listener, workers)


def _run_gunicorn(application: WSGIApplication, listener: socket.socket, workers: int) -> None:
    from gunicorn.app.base import BaseApplication
    from gunicorn.arbiter import Arbiter

    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        # A threaded worker's timeout is not a request's, so an export may stream for as long as it takes.
        "worker_class": "gthread",
        "threads": THREADS,
        "timeout": 120,
        "graceful_timeout": GRACE_SECONDS,
        # Longer than a proxy keeps an idle connection, so that we never close one that it is about to use.
        "keepalive": 75,
        "limit_request_line": 8190,
        "loglevel": "warning",
        "control_socket_disable": True,
        # Django alone decides which proxy headers count.
        "forwarded_allow_ips": "",
        "on_starting": _redact_logs,
        "post_fork": _die_with_parent,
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


def _redact_logs(arbiter: Any) -> None:
    # Gunicorn quotes a request that it cannot read or answer, and a link's token is in its path.
    for handler in arbiter.log.error_log.handlers:
        handler.setFormatter(RedactingFormatter())


def _die_with_parent(arbiter: Any, worker: Any) -> None:
    # Elsewhere a worker notices by itself, but only leaves once its requests are done.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _run_waitress(application: WSGIApplication, listener: socket.socket, workers: int) -> None:
    from waitress import serve

    threading.Thread(target=WorkerKeeper().run_forever, daemon=True).start()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(application, sockets=[listener], threads=THREADS * workers, clear_untrusted_proxy_headers=False)
