"""`check_log` on a history in a layout that it has to work out, and the imports of that log."""

import csv
import json
import shutil
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmarks.commands import Run, manage
from benchmarks.figure import Figure
from benchmarks.histories import history_file
from benchmarks.records import MEDIUM, beside_baseline, import_history, memory_figure
from rules import parse_hand
from rules.engine.card_codes import SCHEMES
from rules.engine.hand_types import BY_KEY

SHORT = 1000
JQ_PROFILE = """card_codes = "byte"
type_codes = "classic"
mapping = '''
.dealer as $dealer
| {ref: .id, played_at: .at, table: .desk, bid: .times,
   hands: [.users[] | {player: .uid, seat: .chair, banker: (.chair == $dealer), cards: .pokers,
                       claimed_type: .kind, bet: .ante, paid: .win}]}
'''
"""


def measure_reading(folder: Path, large: int) -> Iterator[Figure]:
    for rounds in (SHORT, MEDIUM):
        log_file(folder, rounds)
    short = sorted(_check(folder, SHORT) for _ in range(3))[1]
    yield Figure(f"check_log, {SHORT:,} rounds", short.seconds, "s", "with start-up")
    medium = beside_baseline(folder, MEDIUM, 3, _check)
    yield Figure(f"check_log, {MEDIUM:,} rounds", medium.ratio, "× bulk_create", medium.rates, at_least=1.5)

    plain = import_history(folder, MEDIUM)
    (folder / "jq.toml").write_text(JQ_PROFILE, encoding="utf-8")
    for how, profile, target in (("the saved profile", "profile.toml", 0.8), ("jq", "jq.toml", 0.5)):
        seconds = _import(folder, folder / profile).seconds
        detail = f"{seconds:.0f} s beside {plain.seconds:.0f} s"
        yield Figure(f"  its import with {how}", plain.seconds / seconds, "× a CSV's speed", detail, target)

    big = _check(folder, large)
    yield Figure(f"check_log, {large:,} rounds", big.seconds, "s")
    yield memory_figure(big, medium.run)


def log_file(folder: Path, rounds: int) -> Path:
    """The history's rounds as a server might log them: a line each, with numbers for cards and types."""
    path = folder / f"log-{rounds}.jsonl"
    if not path.exists():
        unfinished = path.with_suffix(".part")
        with history_file(folder, rounds).open(encoding="utf-8") as table, unfinished.open("w") as lines:
            for _ref, rows in groupby(csv.DictReader(table), key=lambda row: row["round"]):
                print(json.dumps(_record(list(rows))), file=lines)
        unfinished.rename(path)
    return path


def _record(rows: list[dict[str, str]]) -> dict[str, object]:
    banker = next(row for row in rows if row["role"] == "banker")
    users = [
        {
            "chair": int(row["seat"]),
            "uid": row["player"],
            "pokers": list(map(SCHEMES["byte"].number, parse_hand(row["cards"]))),
            "kind": int(BY_KEY[row["claimed_type"]]),
            "ante": round(float(row["bet"] or 0)),
            "win": round(float(row["paid"])),
        }
        for row in rows
    ]
    where = {"id": banker["round"], "at": banker["played_at"], "desk": banker["table"]}
    return where | {"dealer": int(banker["seat"]), "times": int(banker["bid"]), "users": users}


def _check(folder: Path, rounds: int) -> Run:
    log, profile = str(log_file(folder, rounds)), str(folder / "profile.toml")
    run = manage(folder / "no-data", "check_log", log, "--json", "--save-profile", profile, success=1)
    if f'"checked": {rounds},'.encode() not in run.output:
        raise SystemExit(f"check_log did not check all {rounds} rounds.")
    return run


def _import(folder: Path, profile: Path) -> Run:
    data, log = folder / "data-mapped", str(log_file(folder, MEDIUM))
    shutil.rmtree(data, ignore_errors=True)
    manage(data, "migrate")
    return manage(data, "import_rounds", log, "--profile", str(profile))
