"""Runs the real commands, each in a process of its own, and measures them from outside."""

import json
import os
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Run(NamedTuple):
    seconds: float
    first_byte_seconds: float
    megabytes: float
    # The start of its standard output; an export's whole would not fit in memory.
    output: bytes


def manage(data: Path, *arguments: str) -> Run:
    return python(data, "manage.py", *arguments)


def baseline(data: Path) -> dict[str, float]:
    """What the plain approaches do in a second, just now."""
    rates: dict[str, float] = json.loads(python(data, "benchmarks/baseline.py").output)
    return rates


def python(data: Path, *arguments: str) -> Run:
    environment = {**os.environ, "NIUNIU_DATA": str(data), "DATABASE_URL": ""}
    start = perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=ROOT, env=environment, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read(1)
        first_byte = perf_counter() - start
        output += process.stdout.read(2**20)
        while process.stdout.read(2**20):
            pass
        _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(arguments)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(perf_counter() - start, first_byte, peak_bytes / 1e6, output)
