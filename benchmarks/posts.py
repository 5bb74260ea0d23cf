"""Live recording: clients that each post one round at a time to a real `serve`, over loopback."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import timedelta
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from benchmarks.commands import ROOT, baseline, environment_of, manage
from benchmarks.figure import Figure
from benchmarks.histories import PLAYERS, START, TABLES
from rounds.demo.game_server import play_round
from rules import RuleSet

CLIENTS = 16
WARM_UP = 200
POSTS = 3000


class Posted(NamedTuple):
    rate: float
    median_seconds: float
    p99_seconds: float

    def tail(self, work: str) -> Figure:
        detail = f"{self.p99_seconds * 1000:.0f} ms, median {self.median_seconds * 1000:.0f} ms"
        return Figure(work, self.p99_seconds / self.median_seconds, "× the median", detail, at_most=10)


def measure_posts(folder: Path) -> Iterator[Figure]:
    before, posted, after = baseline(folder), post_rounds(folder), baseline(folder)
    plain = mean(run["create_rounds"] for run in (before, after))
    detail = f"{posted.rate:,.0f}/s beside {plain:,.0f}/s"
    yield Figure(
        f"single posts from {CLIENTS} clients", posted.rate / plain, "× create", detail, at_least=0.5
    )
    yield posted.tail("  their 99th percentile")


def post_rounds(folder: Path, database: str = "") -> Posted:
    """Time the posts to a new installation."""
    bodies = _bodies(WARM_UP + POSTS)
    with TemporaryDirectory(dir=folder) as name, _serving(Path(name), database) as port:
        key = manage(Path(name), "create_key", "game", "--scope", "write", database=database).output
        headers = {"Authorization": f"Bearer {key.decode().strip()}", "Content-Type": "application/json"}
        _post_all(port, headers, bodies[:WARM_UP])
        start = perf_counter()
        waits = _post_all(port, headers, bodies[WARM_UP:])
        return Posted(POSTS / (perf_counter() - start), median(waits), quantiles(waits, n=100)[-1])


def _bodies(count: int) -> list[bytes]:
    random, rules = Random(count), RuleSet.preset("classic")
    rounds = (
        play_round(
            random,
            ref=f"R{number:07}",
            played_at=START + timedelta(seconds=number),
            table=random.choice(TABLES),
            players=random.sample(PLAYERS, 5),
            rules=rules,
        )
        for number in range(count)
    )
    return [json.dumps(data, default=str).encode() for data in rounds]


@contextmanager
def _serving(data: Path, database: str) -> Iterator[int]:
    command = [sys.executable, "manage.py", "serve", "--port", "0"]
    environment = environment_of(data, database)
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            ports = (re.search(r"Serving at \S+:(\d+)/", line) for line in server.stdout)
            yield int(next(filter(None, ports))[1])
        finally:
            server.terminate()


def _post_all(port: int, headers: dict[str, str], bodies: list[bytes]) -> list[float]:
    """The seconds that each post took. A client sends its next round as soon as it has an answer."""
    unsent = iter(bodies)

    def client(_number: int) -> list[float]:
        waits = []
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for body in unsent:
                start = perf_counter()
                connection.request("POST", "/api/v1/rounds/", body, headers)
                answer = connection.getresponse()
                text = answer.read()
                waits.append(perf_counter() - start)
                if answer.status != 201:
                    raise SystemExit(f"A post was answered {answer.status}: {text[:200]!r}")
        return waits

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [wait for waits in pool.map(client, range(CLIENTS)) for wait in waits]
