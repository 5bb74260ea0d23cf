"""Importing, auditing and exporting, as whole commands on SQLite."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.commands import Run, baseline, manage
from benchmarks.figure import Figure
from benchmarks.histories import history_file

MEDIUM = 100_000
# Ten times the rounds may take this much more memory and still count as flat.
FLAT = 1.25


class Paced(NamedTuple):
    ratio: float
    rates: str
    run: Run


def data_folder(folder: Path, rounds: int) -> Path:
    return folder / f"data-{rounds}"


def import_history(folder: Path, rounds: int) -> Run:
    data = data_folder(folder, rounds)
    shutil.rmtree(data, ignore_errors=True)
    # The baseline does not count the making of its tables either.
    manage(data, "migrate")
    run = manage(data, "import_rounds", str(history_file(folder, rounds)), "--json")
    if json.loads(run.output)["recorded"] != rounds:
        raise SystemExit(f"The import did not record all {rounds} rounds.")
    return run


def measure_imports(folder: Path, large: int) -> Iterator[Figure]:
    medium = beside_baseline(folder, MEDIUM, 3, import_history)
    yield Figure(f"import, {MEDIUM:,} rounds", medium.ratio, "× bulk_create", medium.rates, at_least=1.5)
    big = beside_baseline(folder, large, 1, import_history)
    disk = sum(file.stat().st_size for file in data_folder(folder, large).iterdir()) / 1e9
    detail = f"{big.rates}, {disk:.2f} GB on disk"
    yield Figure(f"import, {large:,} rounds", big.ratio, "× bulk_create", detail, at_least=1.5)
    yield Figure("  its memory", big.run.megabytes, "MB", at_most=600)


def measure_audits(folder: Path, large: int) -> Iterator[Figure]:
    def audit(folder: Path, rounds: int) -> Run:
        return manage(data_folder(folder, rounds), "audit", "--json")

    medium, big = beside_baseline(folder, MEDIUM, 3, audit), beside_baseline(folder, large, 1, audit)
    for rounds, paced in ((MEDIUM, medium), (large, big)):
        yield Figure(f"audit, {rounds:,} rounds", paced.ratio, "× bulk_create", paced.rates, at_least=4)
    yield memory_figure(big.run, medium.run)


def measure_exports(folder: Path, large: int) -> Iterator[Figure]:
    for form in ("csv", "jsonl"):
        medium, run = (
            manage(data_folder(folder, each), "export_rounds", "--format", form) for each in (MEDIUM, large)
        )
        detail = f"{run.first_byte_seconds:.2f} s with start-up; then {large / run.seconds:,.0f}/s"
        ratio = run.first_byte_seconds / medium.first_byte_seconds
        yield Figure(f"{form} export of {large:,}, first byte", ratio, f"× at {MEDIUM:,}", detail, at_most=2)
        yield memory_figure(run, medium)


def beside_baseline(folder: Path, rounds: int, times: int, work: Callable[[Path, int], Run]) -> Paced:
    """The median run. A shared machine changes speed from minute to minute, so the baseline goes between."""
    history_file(folder, rounds)
    plain, paced = [baseline(folder)["bulk_create_rounds"]], []
    for _ in range(times):
        run = work(folder, rounds)
        plain.append(baseline(folder)["bulk_create_rounds"])
        rate, beside = rounds / run.seconds, mean(plain[-2:])
        paced.append(Paced(rate / beside, f"{rate:,.0f}/s beside {beside:,.0f}/s", run))
    return sorted(paced)[times // 2]


def memory_figure(large: Run, medium: Run) -> Figure:
    ratio = large.megabytes / medium.megabytes
    return Figure("  its memory", ratio, f"× at {MEDIUM:,}", f"{large.megabytes:.0f} MB", at_most=FLAT)
