"""Pages and reports over a large history, against a small one and against each other."""

import json
from collections.abc import Iterator
from datetime import timedelta
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import manage, python
from benchmarks.figure import Figure
from benchmarks.histories import REGULAR, START
from benchmarks.records import data_folder

SMALL = 10_000
DAYS = "since=2025-02-10&until=2025-05-20"
# For each filter, values from common to absent. No round here is void, or has a straight.
FILTERS = (
    [f"player={REGULAR}"],
    ["table=T7", "table=none"],
    [DAYS],
    ["type=no_niu", "type=silver", "type=straight"],
    ["status=ok", "status=flagged", "status=void"],
    ["ref=R0000123"],
)
ADMIN_LISTS = (
    *(f"{model}/" for model in ("round", "flaggedround", "refusal", "dispute", "correction", "player")),
    *(f"round/?q={word}" for word in ("R0000123", REGULAR, "T7", "none")),
    *("flaggedround/?q=R0000150", f"player/?q={REGULAR}"),
)
REPORTS = ("players", "daily", "tables", "hand-types", "findings", "fairness")
# Seconds and queries, by name.
Timings = dict[str, tuple[float, int]]


def measure_pages(folder: Path, large: int) -> Iterator[Figure]:
    small, big = (_time(folder, rounds, _pages(rounds)) for rounds in (SMALL, large))
    for name, (seconds, queries) in big.items():
        detail = f"{seconds * 1000:.0f} ms, {queries} queries"
        yield Figure(name, seconds / small[name][0], f"× at {SMALL:,}", detail, at_most=2)
    grown = [name for name in big if big[name][1] > small[name][1]]
    yield Figure("pages that took more queries", len(grown), "pages", ", ".join(grown), at_most=0)

    pairs = [f"{a}&{b}" for one, other in combinations(FILTERS, 2) for a in one for b in other]
    timed = _time(folder, large, {"first": "/rounds/"} | {pair: f"/rounds/?{pair}" for pair in pairs})
    times = {name: timing[0] for name, timing in timed.items()}
    yield _slowest(f"two filters, slowest of {len(pairs)}", times, "first", "× first page", 3)
    yield from measure_sources()
    yield from measure_bettors()


def measure_sources() -> Iterator[Figure]:
    urls = {"history": "/rounds/", "one player's history": f"/rounds/?player={REGULAR}&since=2025-01-02"}
    (_output, one), (_output, many) = (_time_crowd("sources", count, urls) for count in (1, 200))
    for name, (seconds, queries) in many.items():
        detail = f"{queries} queries; {seconds * 1000:.0f} ms, against {one[name][0] * 1000:.0f} ms"
        yield Figure(f"{name}, 200 sources", queries / one[name][1], "× queries with 1", detail, at_most=1)


def measure_bettors() -> Iterator[Figure]:
    urls = {"replay page": "/rounds/1/", "replay in the API": "/api/v1/rounds/1/replay/"}
    seconds = {}
    for count in (500, 5000):
        output, timed = _time_crowd("bettors", count, urls)
        seconds[count] = {"recording": float(output)} | {name: timing[0] for name, timing in timed.items()}
    for name, large in seconds[5000].items():
        ratio = (large / 5000) / (seconds[500][name] / 500)
        yield Figure(f"{name}, a bettor of 5,000", ratio, "× one of 500", f"{large * 1000:.0f} ms", at_most=2)


def _time_crowd(kind: str, count: int, urls: dict[str, str]) -> tuple[bytes, Timings]:
    with TemporaryDirectory() as folder:
        manage(Path(folder), "migrate")
        output = python(Path(folder), "-m", "benchmarks.crowds", kind, str(count)).output
        return output, _time_in(Path(folder), urls)


def measure_reports(folder: Path, large: int) -> Iterator[Figure]:
    narrowed = {"everyone": "", "one player": f"player={REGULAR}", "one table": "table=T7"}
    for period, days, limit in (("", "all days", 20), (DAYS, "99 days", 200)):
        for whom, query in narrowed.items():
            urls = {report: f"/api/v1/reports/{report}/?{period}&{query}" for report in REPORTS}
            states = time_reports(data_folder(folder, large), {"round": f"/rounds/{large // 2}/"} | urls)
            # The round page remembers nothing, so one time of it serves for every state.
            yardstick = {"round": states["again"]["round"]}
            for state, timed in states.items():
                work = f"report, {days}, {whom}, {state}"
                yield _slowest(work, timed | yardstick, "round", "× round page", limit)


def time_reports(data: Path, urls: dict[str, str]) -> dict[str, dict[str, float]]:
    """Seconds by name, for a repeated request, one after a new round, and one with nothing remembered."""
    run = python(data, "-m", "benchmarks.report_requests", json.dumps(urls))
    states: dict[str, dict[str, float]] = json.loads(run.output)
    return states


def _pages(rounds: int) -> dict[str, str]:
    deep = int((START + timedelta(days=10)).timestamp()) * 10**6
    return {
        "history": "/rounds/",
        "history, deep page": f"/rounds/?cursor={deep}-0",
        **{f"history, {value}": f"/rounds/?{value}" for values in FILTERS for value in values},
        "round page": f"/rounds/{rounds // 2}/",
        "receipt": f"/api/v1/rounds/{rounds // 2}/receipt/",
        **{f"admin, {address}": f"/admin/rounds/{address}" for address in ADMIN_LISTS},
        "admin, front page": "/admin/",
        "admin, case screen": f"/admin/rounds/round/{rounds // 2}/change/",
    }


def _time(folder: Path, rounds: int, urls: dict[str, str]) -> Timings:
    return _time_in(data_folder(folder, rounds), urls)


def _time_in(data: Path, urls: dict[str, str]) -> Timings:
    run = python(data, "-m", "benchmarks.timed_requests", json.dumps(urls))
    timings: Timings = json.loads(run.output)
    return timings


def _slowest(work: str, timed: dict[str, float], yardstick: str, unit: str, limit: float) -> Figure:
    unit_seconds = timed.pop(yardstick)
    name = max(timed, key=timed.__getitem__)
    seconds = timed[name]
    return Figure(work, seconds / unit_seconds, unit, f"{seconds * 1000:.0f} ms ({name})", at_most=limit)
