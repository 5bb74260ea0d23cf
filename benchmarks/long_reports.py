"""A page of a report with 100,000 players or tables, against one with 5,000."""

import json
import shutil
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from random import Random

from benchmarks.commands import manage
from benchmarks.figure import Figure
from benchmarks.histories import DAYS, START
from benchmarks.pages import time_reports
from rounds.demo.game_server import play_round
from rules import RuleSet

FEW, MANY = 5000, 100_000
PAGES = {
    "players, API": "/api/v1/reports/players/",
    "players by win rate, API": "/api/v1/reports/players/?ordering=-win_rate",
    "players, page": "/players/",
    "tables, API": "/api/v1/reports/tables/",
    "the room, page": "/reports/",
}


def measure_long_reports(folder: Path) -> Iterator[Figure]:
    few, many = (time_reports(_data(folder, size), PAGES) for size in (FEW, MANY))
    for state, timed in many.items():
        for name, seconds in timed.items():
            detail = f"{seconds * 1000:.0f} ms with {MANY:,}, against {few[state][name] * 1000:.0f} ms"
            yield Figure(f"{name}, {state}", seconds / few[state][name], f"× at {FEW:,}", detail, at_most=2)


def _data(folder: Path, size: int) -> Path:
    """A history of `size` players and as many tables, with a round at each table."""
    data, log = folder / f"crowd-{size}", folder / f"crowd-{size}.jsonl"
    if data.exists() and not log.exists():
        return data
    shutil.rmtree(data, ignore_errors=True)
    random, rules = Random(size), RuleSet.preset("classic")
    with log.open("w", encoding="utf-8") as file:
        for number in range(size):
            played = play_round(
                random,
                ref=f"R{number}",
                played_at=START + timedelta(days=DAYS * number / size),
                table=f"T{number}",
                players=[f"p{(number + step * 997) % size}" for step in range(3)],
                rules=rules,
            )
            print(json.dumps(played, default=str), file=file)
    manage(data, "import_rounds", str(log))
    log.unlink()
    return data
