"""The product as real processes, on loopback and in a folder of its own."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urljoin

import psycopg
import requests
from django.conf import settings

from niuniu_site.environment import CHECKOUT

MEGABYTE = 1024 * 1024
PATIENCE = 120


def file_limit(size):
    """Goes before a command, so that none of its files can grow past `size` bytes."""
    return ["sh", "-c", f'ulimit -f {size // 512}; exec "$@"', "sh"] if size else []


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    def json(self):
        return json.loads(self.body)


class Site:
    def __init__(self, folder, database_url=""):
        self.folder, self.database_url = folder, database_url
        self.processes = []

    def start(self, *arguments, largest_file=None, stderr=subprocess.PIPE, **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("NIUNIU_")}
        inherited.pop("PYTHONUNBUFFERED", None)
        if inherited.pop("PYTHONDONTWRITEBYTECODE", None):
            # Or each of our many processes would compile everything again.
            inherited.setdefault("PYTHONPYCACHEPREFIX", str(settings.DATA_DIR / "bytecode"))
        ours = {
            "DJANGO_SETTINGS_MODULE": "niuniu_site.settings",
            "NIUNIU_DATA": str(self.folder),
            "DATABASE_URL": self.database_url,
        }
        process = subprocess.Popen(
            [*file_limit(largest_file), sys.executable, CHECKOUT / "manage.py", *map(str, arguments)],
            env=inherited | ours | environment,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
        self.processes.append(process)
        return process

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def output(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def key(self):
        return self.output("create_key", "game", "--scope", "write")

    def audited_rounds(self):
        return json.loads(self.output("audit", "--json"))["rounds"]

    def log_size(self):
        with closing(self._connect()) as database:
            return database.execute("SELECT size FROM rounds_checkpoint").fetchone()[0]

    def is_writing(self):
        """Whether some process is inside a write transaction."""
        probe = "SELECT FROM rounds_checkpoint FOR UPDATE NOWAIT" if self.database_url else "BEGIN IMMEDIATE"
        with closing(self._connect(timeout=0)) as database:
            try:
                database.execute(probe)
            except (psycopg.errors.LockNotAvailable, sqlite3.OperationalError):
                return True
        return False

    def _connect(self, timeout=PATIENCE):
        if self.database_url:
            return psycopg.connect(self.database_url)
        return sqlite3.connect(self.folder / "niuniu.sqlite3", timeout=timeout)

    def serve(self, *arguments, command="serve", port=0, **options):
        return Server(self, command, "--port", port, "--workers", 2, *arguments, **options)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdout, process.stderr)):
                pipe.close()


class Server:
    def __init__(self, site, *arguments, **options):
        self.log = site.folder.with_name(f"{site.folder.name}-{len(site.processes)}.log")
        with self.log.open("w") as log:
            self.process = site.start(*arguments, stderr=log, **options)
        self.said = ""

    def ready(self):
        while not (address := re.search(r"Serving at http://(.+):(\d+)/", self.said)):
            line = self.process.stdout.readline()
            assert line, self.log.read_text()
            self.said += line
        self.host, self.port = address[1], int(address[2])
        return self

    def ask(self, path, body=None, key=None, **headers):
        """A GET, or a POST of `body`: JSON, unless it is an iterator of chunks."""
        headers = {"Content-Type": "application/json"} | headers
        if key:
            headers["Authorization"] = f"Bearer {key}"
        connection = HTTPConnection(self.host, self.port, timeout=PATIENCE)
        try:
            sent = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, sent, headers)
            response = connection.getresponse()
            return Answer(response.status, dict(response.headers), response.read())
        finally:
            connection.close()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Visitor:
    """Someone who is signed in to a server, and fills in its forms as a browser would."""

    def __init__(self, server, username, password):
        self.site, self.session = f"http://{server.host}:{server.port}/", requests.Session()
        self.session.trust_env = False
        self.get("/accounts/login/")
        self.post("/accounts/login/", {"username": username, "password": password})

    def get(self, path, **headers):
        return self._ask("GET", path, headers=headers)

    def post(self, path, form, files=None):
        token = {"csrfmiddlewaretoken": self.session.cookies["csrftoken"]}
        return self._ask("POST", path, data=form | token, files=files)

    def _ask(self, method, path, **options):
        answer = self.session.request(method, urljoin(self.site, path), timeout=PATIENCE, **options)
        answer.raise_for_status()
        return answer
