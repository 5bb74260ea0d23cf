"""A busy room's log: five-hand rounds among 5,000 players at 20 tables over 180 days, one in 100 spoiled."""

import csv
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from rounds.demo.game_server import play_round, spoil
from rules import RuleSet

START = datetime.fromisoformat("2025-01-01T00:00:00+08:00")
DAYS = 180
PLAYERS = [f"p{number:04}" for number in range(5000)]
TABLES = [f"T{number}" for number in range(1, 21)]
# Sits in one round of 300, so that even the smallest history fills a page with their rounds.
REGULAR = "regular"
HEADER = (
    "round",
    "played_at",
    "table",
    "seat",
    "player",
    "role",
    "cards",
    "bet",
    "bid",
    "claimed_type",
    "paid",
)


def history_file(folder: Path, rounds: int) -> Path:
    """Always the same file for the same size, so one that is already there is used as it is."""
    path = folder / f"history-{rounds}.csv"
    if not path.exists():
        unfinished = path.with_suffix(".part")
        _write(unfinished, rounds)
        unfinished.rename(path)
    return path


def _write(path: Path, rounds: int) -> None:
    random, rules = Random(rounds), RuleSet.preset("classic")
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for number in range(rounds):
            players = random.sample(PLAYERS, 5)
            if number % 300 == 0:
                players[0] = REGULAR
            data = play_round(
                random,
                ref=f"R{number:07}",
                played_at=START + timedelta(seconds=DAYS * 86400 * number // rounds),
                table=random.choice(TABLES),
                players=players,
                rules=rules,
            )
            if number % 100 == 50:
                spoil(random, data)
            for seat, hand in enumerate(data["hands"], start=1):
                role, bid = ("banker", data["bid"]) if hand["banker"] else ("player", "")
                where = (data["ref"], data["played_at"], data["table"], seat, hand["player"], role)
                writer.writerow((*where, hand["cards"], hand["bet"], bid, hand["claimed_type"], hand["paid"]))
