"""Times reports against NIUNIU_DATA with and without its cache, and leaves the data as it was.

Takes {name: URL} as JSON, and prints {state: {name: seconds}}.
"""

import json
import os
import sys
from collections.abc import Callable
from datetime import timedelta
from itertools import count
from random import Random
from statistics import median

import django

from benchmarks.crowds import record
from benchmarks.figure import median_seconds
from benchmarks.histories import DAYS, PLAYERS, START
from rounds.demo.game_server import play_round
from rules import RuleSet

RUNS = 7


def time_reports(urls: dict[str, str]) -> dict[str, dict[str, float]]:
    from django.contrib.auth.models import User
    from django.core.cache import cache
    from django.db import transaction
    from django.test import Client

    client, random, refs = Client(headers={"host": "localhost"}), Random(0), count()

    def record_a_round() -> None:
        played = play_round(
            random,
            ref=f"new {next(refs)}",
            played_at=START + timedelta(days=DAYS, hours=-1),
            table="T7",
            players=random.sample(PLAYERS, 5),
            rules=RuleSet.preset("classic"),
        )
        record("default", [played])

    def request(url: str) -> None:
        if (status := client.get(url).status_code) != 200:
            raise SystemExit(f"{url} answered {status}")

    def seconds_after(step: Callable[[], None], url: str) -> float:
        step()
        return median_seconds(lambda: request(url), 1)

    steps = {"again": lambda: None, "after a new round": record_a_round, "first request": cache.clear}
    timed: dict[str, dict[str, float]] = {state: {} for state in steps}
    with transaction.atomic():
        client.force_login(User.objects.get_or_create(username="bench", is_superuser=True, is_staff=True)[0])
        for name, url in urls.items():
            # This compiles the templates and fills the database's cache.
            request(url)
            for state, step in steps.items():
                timed[state][name] = median(seconds_after(step, url) for _ in range(RUNS))
        transaction.set_rollback(True)
    return timed


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "niuniu_site.settings"
    django.setup()
    print(json.dumps(time_reports(json.loads(sys.argv[1]))))
