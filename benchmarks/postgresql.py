"""Importing, auditing and live recording on PostgreSQL, each against the same work on SQLite."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psycopg

from benchmarks.commands import manage
from benchmarks.figure import Figure
from benchmarks.histories import history_file
from benchmarks.posts import CLIENTS, post_rounds


def measure_postgresql(folder: Path, server: str, rounds: int) -> Iterator[Figure]:
    on_sqlite = _import_and_audit(folder, rounds, "")
    with _new_database(server) as database:
        for work, rate in _import_and_audit(folder, rounds, database).items():
            yield _against_sqlite(f"{work}, {rounds:,} rounds", rate, on_sqlite[work])
    with _new_database(server) as database:
        posted = post_rounds(folder, database)
    yield _against_sqlite(f"single posts from {CLIENTS} clients", posted.rate, post_rounds(folder).rate)
    yield posted.tail("  their 99th percentile")


def _import_and_audit(folder: Path, rounds: int, database: str) -> dict[str, float]:
    """Rounds a second."""
    commands = {"import": ["import_rounds", str(history_file(folder, rounds))], "audit": ["audit"]}
    with TemporaryDirectory(dir=folder) as data:
        manage(Path(data), "migrate", database=database)
        return {
            work: rounds / manage(Path(data), *command, "--json", database=database).seconds
            for work, command in commands.items()
        }


def _against_sqlite(work: str, rate: float, on_sqlite: float) -> Figure:
    detail = f"{rate:,.0f}/s beside {on_sqlite:,.0f}/s"
    return Figure(f"PostgreSQL, {work}", rate / on_sqlite, "× SQLite", detail, at_least=0.7)


@contextmanager
def _new_database(server: str) -> Iterator[str]:
    name = f"niuniu_bench_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
