"""Importing, auditing and exporting, as whole commands on SQLite."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.commands import Run, manage
from benchmarks.figure import Figure
from benchmarks.histories import history_file

MEDIUM = 100_000
# Ten times the rounds may take this much more memory and still count as flat.
FLAT = 1.25


def data_folder(folder: Path, rounds: int) -> Path:
    return folder / f"data-{rounds}"


def import_history(folder: Path, rounds: int) -> Run:
    data = data_folder(folder, rounds)
    shutil.rmtree(data, ignore_errors=True)
    run = manage(data, "import_rounds", str(history_file(folder, rounds)), "--json")
    if json.loads(run.output)["recorded"] != rounds:
        raise SystemExit(f"The import did not record all {rounds} rounds.")
    return run


def measure_imports(baseline: dict[str, float], folder: Path, large: int) -> Iterator[Figure]:
    plain = baseline["bulk_create_rounds"]
    rate = MEDIUM / median(import_history(folder, MEDIUM).seconds for _ in range(3))
    yield Figure(f"import, {MEDIUM:,} rounds", rate / plain, "× bulk_create", f"{rate:,.0f}/s", at_least=1)
    run = import_history(folder, large)
    disk = sum(file.stat().st_size for file in data_folder(folder, large).iterdir()) / 1e9
    detail = f"{large / run.seconds:,.0f}/s, {disk:.2f} GB on disk"
    yield Figure(f"import, {large:,} rounds", large / run.seconds / rate, "× that", detail, at_least=0.7)
    yield Figure("  its memory", run.megabytes, "MB", at_most=350)


def measure_audits(baseline: dict[str, float], folder: Path, large: int) -> Iterator[Figure]:
    runs = {rounds: manage(data_folder(folder, rounds), "audit", "--json") for rounds in (MEDIUM, large)}
    for rounds, run in runs.items():
        rate = rounds / run.seconds
        ratio = rate / baseline["bulk_create_rounds"]
        yield Figure(f"audit, {rounds:,} rounds", ratio, "× bulk_create", f"{rate:,.0f}/s", at_least=2)
    yield _memory(runs[large], runs[MEDIUM])


def measure_exports(folder: Path, large: int) -> Iterator[Figure]:
    for form in ("csv", "jsonl"):
        medium, run = (
            manage(data_folder(folder, each), "export_rounds", "--format", form) for each in (MEDIUM, large)
        )
        detail = f"{run.first_byte_seconds:.2f} s with start-up; then {large / run.seconds:,.0f}/s"
        ratio = run.first_byte_seconds / medium.first_byte_seconds
        yield Figure(f"{form} export of {large:,}, first byte", ratio, f"× at {MEDIUM:,}", detail, at_most=2)
        yield _memory(run, medium)


def _memory(large: Run, medium: Run) -> Figure:
    ratio = large.megabytes / medium.megabytes
    return Figure("  its memory", ratio, f"× at {MEDIUM:,}", f"{large.megabytes:.0f} MB", at_most=FLAT)
