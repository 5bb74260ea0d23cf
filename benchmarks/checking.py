"""`check_log` on logs in made-up layouts."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.figure import Figure
from benchmarks.random_layouts import RandomLog, random_log
from rounds.checking.check import check_files, plain_reading
from rounds.checking.findings import Findings
from rounds.reading.files import opened

LAYOUTS = 100
# The search was made on other seeds. Move on to new ones after mending what these show.
FIRST_SEED = 2000


def measure(baseline: dict[str, float]) -> Iterator[Figure]:
    wrong, sure_and_wrong = [], 0
    for seed in range(FIRST_SEED, FIRST_SEED + LAYOUTS):
        log = random_log(Random(seed))
        if not is_right(log, findings := check(log)):
            wrong.append(f"{seed} ({log.traits['shape']}, {findings.confidence})")
            sure_and_wrong += findings.confidence == "sure"
    yield Figure(
        "made-up layouts that come out right",
        LAYOUTS - len(wrong),
        f"of {LAYOUTS}",
        "; ".join(wrong),
        at_least=90,
    )
    yield Figure("  wrong, and said to be sure", sure_and_wrong, "layouts", at_most=0)


def check(log: RandomLog) -> Findings:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, log.name)
        path.write_text(log.text, encoding="utf-8")
        with opened([path]) as files:
            return check_files(files=files, reading=plain_reading(), options={})


def is_right(log: RandomLog, findings: Findings) -> bool:
    """Whether every round was checked in full, under its true ref, and just the mispaid ones were called
    faults.
    """
    faults, undecided = ({ref for ref, *_rest in found} for found in (findings.faults, findings.undecided))
    players = {player for fault in findings.faults for player, *_rest in fault.payments if player}
    is_whole = not findings.failure and findings.checked == findings.rounds
    return is_whole and faults <= log.mispaid <= faults | undecided and players <= log.players
