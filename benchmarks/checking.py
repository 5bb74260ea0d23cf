"""`check_log` on logs in made-up layouts, and its speed on a long one beside that of importing it."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from time import perf_counter

from benchmarks.commands import manage
from benchmarks.figure import Figure
from benchmarks.random_layouts import RandomLog, random_log
from benchmarks.records import FLAT, MEDIUM
from rounds.checking.check import check_files, plain_reading
from rounds.checking.drafts import ShowProgress
from rounds.checking.findings import Findings
from rounds.reading.files import opened

LAYOUTS = 100
# The search was made on other seeds. Two faults that these showed have been mended since.
FIRST_SEED = 1000
WORKING_OUT = ("layout", "diagnosing")


def measure(baseline: dict[str, float]) -> Iterator[Figure]:
    yield from _layouts()
    with tempfile.TemporaryDirectory() as folder:
        yield from _long_log(Path(folder))


def _layouts() -> Iterator[Figure]:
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


def _long_log(folder: Path) -> Iterator[Figure]:
    """The phases are timed in this process. The memory, and the import, are those of the real commands."""
    traits = {
        "shape": "two lists",
        "table": False,
        "in text": True,
        "cards": "list",
        "result": "balances",
        "cap": "pro_rata",
        "banker": "seat",
    }
    short, long = (random_log(Random(1), rounds, **traits) for rounds in (MEDIUM // 5, MEDIUM))
    seconds, latest = Counter[str](), ("reading", perf_counter())

    def show_progress(phase: str, _share: float) -> None:
        nonlocal latest
        seconds[latest[0]] += perf_counter() - latest[1]  # type: ignore[assignment]
        latest = phase, perf_counter()

    if not is_right(long, check(long, show_progress)):
        raise SystemExit("The long log was not checked rightly.")
    show_progress("done", 1)
    working_out = sum(seconds[phase] for phase in WORKING_OUT)
    yield Figure(f"check_log, {MEDIUM:,} rounds: layout and rules", working_out, "s", at_most=60)

    path, saved = (
        folder / long.name,
        ("--save-profile", f"{folder}/p.toml", "--save-rules", f"{folder}/r.toml"),
    )
    megabytes = []
    for log in (short, long):
        path.write_text(log.text, encoding="utf-8")
        megabytes.append(manage(folder / "data", "check_log", str(path), *saved, success=1).megabytes)
    options = "--profile", saved[1], "--rules", saved[3], "--timezone", "UTC"
    importing, rest = (
        manage(folder / "data", "import_rounds", str(path), *options).seconds,
        seconds.total() - working_out,
    )
    yield Figure(
        "  the rest", rest / importing, "× its import", f"{rest:.0f} s beside {importing:.0f} s", at_most=1
    )
    yield Figure(
        "  its memory",
        megabytes[1] / megabytes[0],
        f"× at {MEDIUM // 5:,}",
        f"{megabytes[1]:.0f} MB",
        at_most=FLAT,
    )


def check(log: RandomLog, show_progress: ShowProgress = lambda phase, share: None) -> Findings:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, log.name)
        path.write_text(log.text, encoding="utf-8")
        with opened([path]) as files:
            return check_files(files=files, reading=plain_reading(), options={}, show_progress=show_progress)


def is_right(log: RandomLog, findings: Findings) -> bool:
    """Whether every round was checked in full, under its true ref, and just the mispaid ones were called
    faults.
    """
    faults, undecided = ({ref for ref, *_rest in found} for found in (findings.faults, findings.undecided))
    players = {player for fault in findings.faults for player, *_rest in fault.payments if player}
    is_whole = not findings.failure and findings.checked == findings.rounds
    return is_whole and faults <= log.mispaid <= faults | undecided and players <= log.players
