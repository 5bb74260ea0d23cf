from collections.abc import Callable
from statistics import median
from time import perf_counter
from typing import NamedTuple


class Figure(NamedTuple):
    """One measured line of the report. `value` is held to `at_least` or `at_most`, where either is set."""

    work: str
    value: float
    unit: str
    # The raw numbers behind the value.
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def holds(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


def median_seconds(work: Callable[[], object], runs: int = 3) -> float:
    def once() -> float:
        start = perf_counter()
        work()
        return perf_counter() - start

    return median(once() for _ in range(runs))
