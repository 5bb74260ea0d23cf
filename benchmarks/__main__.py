"""`make bench`: prints each figure beside its target, and exits 1 if one is missed."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import django

from benchmarks import commands, long_reports, pages, postgresql, posts, reading, records
from benchmarks.figure import Figure

# Each of these is a module with `measure(baseline)`, and needs no history.
STANDALONE = ("engine", "diagnosis", "fairness", "checking")
OF_A_HISTORY = ("reading", "import", "audit", "pages", "reports", "export")
PARTS = (*STANDALONE, *OF_A_HISTORY, "posts", "postgresql", "long-reports")


def main() -> int:
    parser = ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {' '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=1_000_000, help="the size of the large history")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the histories here, and use them again"
    )
    parser.add_argument(
        "--postgresql", metavar="URL", help="a database on a server where the run may make and drop its own"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {' '.join(unknown)}")
    if "postgresql" in options.parts and not options.postgresql:
        parser.error("that part needs --postgresql URL")
    with TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        os.environ.update(NIUNIU_DATA=scratch, DATABASE_URL="", DJANGO_SETTINGS_MODULE="niuniu_site.settings")
        django.setup()
        runs = [commands.baseline(folder) for _ in range(3)]
        baseline = {name: median(run[name] for run in runs) for name in runs[0]}
        print(
            "Baseline, a second:",
            ", ".join(f"{name} {rate:,}" for name, rate in baseline.items()),
            flush=True,
        )
        held = [
            show(figure)
            for part in options.parts or PARTS
            for figure in measure(part, baseline, folder, options)
        ]
    return 0 if all(held) else 1


def measure(part: str, baseline: dict[str, float], folder: Path, options: Namespace) -> Iterable[Figure]:
    large = options.rounds
    if part in STANDALONE:
        figures: list[Figure] = import_module(f"benchmarks.{part}").measure(baseline)
        return figures
    if part == "posts":
        return posts.measure_posts(folder)
    if part == "postgresql":
        if not options.postgresql:
            print("PostgreSQL is left out, because no --postgresql URL was given.")
            return []
        return postgresql.measure_postgresql(folder, options.postgresql, min(large, records.MEDIUM))
    if part == "long-reports":
        return long_reports.measure_long_reports(folder)
    if part == "reading":
        return reading.measure_reading(folder, large)
    if part == "import":
        return records.measure_imports(folder, large)
    for rounds in (pages.SMALL, records.MEDIUM, large):
        if not records.data_folder(folder, rounds).exists():
            records.import_history(folder, rounds)
    if part == "audit":
        return records.measure_audits(folder, large)
    over_history = {
        "pages": pages.measure_pages,
        "reports": pages.measure_reports,
        "export": records.measure_exports,
    }
    return over_history[part](folder, large)


def show(figure: Figure) -> bool:
    bounds = [
        f"{sign} {bound:g}"
        for sign, bound in (("≥", figure.at_least), ("≤", figure.at_most))
        if bound is not None
    ]
    verdict = "" if figure.holds else "MISSED"
    measured = f"{figure.work:<50} {figure.value:>8.2f} {figure.unit:<16}"
    print(f"{measured} {' '.join(bounds):<7} {verdict:<6} {figure.detail}", flush=True)
    return figure.holds


if __name__ == "__main__":
    sys.exit(main())
