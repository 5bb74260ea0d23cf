"""Runs the real commands, each in a process of its own, and measures them from outside."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile
from time import perf_counter
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Run(NamedTuple):
    seconds: float
    first_byte_seconds: float
    megabytes: float
    # The start of its standard output; an export's whole would not fit in memory.
    output: bytes


def environment_of(data: Path, database: str = "") -> dict[str, str]:
    """`database` is a PostgreSQL database's URL, or empty for the data folder's SQLite file."""
    return {**os.environ, "NIUNIU_DATA": str(data), "DATABASE_URL": database}


def manage(data: Path, *arguments: str, database: str = "", success: int = 0) -> Run:
    """`success` is the exit code to expect."""
    return python(data, "manage.py", *arguments, database=database, success=success)


def baseline(data: Path) -> dict[str, float]:
    """What the plain approaches do in a second, just now."""
    rates: dict[str, float] = json.loads(python(data, "benchmarks/baseline.py").output)
    return rates


def python(data: Path, *arguments: str, database: str = "", success: int = 0) -> Run:
    environment = environment_of(data, database)
    with NamedTemporaryFile() as peak:
        command = [sys.executable, "benchmarks/peak_memory.py", peak.name, sys.executable, *arguments]
        start = perf_counter()
        with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            output = process.stdout.read(1)
            first_byte = perf_counter() - start
            output += process.stdout.read(2**20)
            while process.stdout.read(2**20):
                pass
        if process.returncode != success:
            raise SystemExit(f"{' '.join(arguments)} failed")
        return Run(perf_counter() - start, first_byte, int(peak.read()) / 1e6, output)
