"""An import through a mapping, beside that of the same rounds as a plain table."""

import csv
import json
import tempfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from benchmarks.commands import Run, manage
from benchmarks.figure import Figure
from benchmarks.histories import history_file
from benchmarks.records import FLAT, MEDIUM

PROFILE = """mapping = '''
(.detail | fromjson) as $detail
| {ref: .id, played_at: .at, table: .desk, bid: $detail.bid,
   hands: [.users[] as $user | $detail.shown[] | select(.chair == $user.chair)
           | {player: $user.uid, seat: .chair, banker: (.chair == $detail.dealer), cards: .cards,
              claimed_type: .kind, bet: .stake, paid: $user.win}]}
'''
"""


def measure(baseline: dict[str, float]) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain = manage(folder / "plain", "import_rounds", str(history_file(folder, MEDIUM)))
        short, mapped = (_mapped_import(folder, rounds) for rounds in (MEDIUM // 5, MEDIUM))
    detail = f"{mapped.seconds:.0f} s beside {plain.seconds:.0f} s"
    yield Figure(
        f"mapped import, {MEDIUM:,} rounds",
        plain.seconds / mapped.seconds,
        "× a CSV's speed",
        detail,
        at_least=0.5,
    )
    yield Figure(
        "  its memory",
        mapped.megabytes / short.megabytes,
        f"× at {MEDIUM // 5:,}",
        f"{mapped.megabytes:.0f} MB",
        at_most=FLAT,
    )


def _mapped_import(folder: Path, rounds: int) -> Run:
    """Each record has JSON inside text, and two lists that must be joined by seat."""
    log, profile = folder / "log.jsonl", folder / "profile.toml"
    profile.write_text(PROFILE, encoding="utf-8")
    with (
        history_file(folder, rounds).open(encoding="utf-8") as table,
        log.open("w", encoding="utf-8") as lines,
    ):
        for ref, group in groupby(csv.DictReader(table), key=lambda row: row["round"]):
            rows = list(group)
            banker = next(row for row in rows if row["role"] == "banker")
            shown = [
                {
                    "chair": row["seat"],
                    "cards": row["cards"],
                    "kind": row["claimed_type"],
                    "stake": row["bet"],
                }
                for row in rows
            ]
            detail = json.dumps({"dealer": banker["seat"], "bid": banker["bid"], "shown": shown})
            users = [{"chair": row["seat"], "uid": row["player"], "win": row["paid"]} for row in rows]
            print(
                json.dumps(
                    {
                        "id": ref,
                        "at": banker["played_at"],
                        "desk": banker["table"],
                        "detail": detail,
                        "users": users,
                    }
                ),
                file=lines,
            )
    return manage(folder / f"mapped-{rounds}", "import_rounds", str(log), "--profile", str(profile))
