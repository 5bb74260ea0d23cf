"""Records a history that is wide and not long into NIUNIU_DATA: many sources, or many bettors.

`sources COUNT` spreads the same number of rounds over so many sources. `bettors COUNT` records rounds of so
many bettors, and prints the seconds that one took to record.
"""

import os
import sys
from datetime import timedelta
from itertools import count
from random import Random

import django

from benchmarks.figure import median_seconds
from benchmarks.histories import PLAYERS, REGULAR, START
from rounds.demo.game_server import play_round, play_shared_round
from rules import RuleSet

ROUNDS = 20_000


def record(source_name: str, rounds: list[dict[str, object]]) -> None:
    from rounds.actor import Actor
    from rounds.core.read_round import read_round
    from rounds.ledger.record import Recorded, record_rounds
    from rounds.models import Source
    from rounds.sources.queries import conventions_of
    from rounds.sources.services import add_source

    actor = Actor.of_command("benchmark")
    source = Source.objects.filter(name=source_name).first() or add_source(name=source_name, actor=actor)
    conventions = conventions_of(source)
    results = record_rounds(
        source=source, drafts=[read_round(data, conventions) for data in rounds], actor=actor
    )
    if not all(isinstance(result, Recorded) for result in results):
        raise SystemExit("A round was not recorded.")


def record_sources(sources: int) -> None:
    random, rules, batches = Random(0), RuleSet.preset("classic"), 200
    for batch in range(batches):
        rounds = [
            play_round(
                random,
                ref=f"R{number}",
                played_at=START + timedelta(minutes=number),
                table="T1",
                players=[REGULAR, *random.sample(PLAYERS[:50], 4)],
                rules=rules,
            )
            for number in range(batch, ROUNDS, batches)
        ]
        record(f"club {batch % sources}" if batch % sources else "default", rounds)


def record_bettors(bettors: int) -> None:
    name, refs = "hundred_players", count()
    data = play_shared_round(
        Random(0),
        ref="",
        played_at=START,
        table="T1",
        bettors=PLAYERS[:bettors],
        rules=RuleSet.preset(name),
        boxes=4,
    )
    print(median_seconds(lambda: record("default", [data | {"ref": f"B{next(refs)}", "rules": name}]), 5))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "niuniu_site.settings"
    django.setup()
    {"sources": record_sources, "bettors": record_bettors}[sys.argv[1]](int(sys.argv[2]))
