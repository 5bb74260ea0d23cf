"""Tells how far a long command has got, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management.base import OutputWrapper

from rounds.jobs.tasks import PHASE_LABELS

# A terminal has one line that is written over, while a log keeps every line.
SECONDS_ON_A_TERMINAL, SECONDS_IN_A_LOG = 0.2, 10
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_line(stderr: OutputWrapper) -> Iterator[Callable[[str, float], None]]:
    """Gives a function that takes a phase, or any other label, and a share from 0 to 1."""
    is_terminal = stderr.isatty()
    pause = SECONDS_ON_A_TERMINAL if is_terminal else SECONDS_IN_A_LOG
    start, ending, due = CLEAR_LINE * is_terminal, "" if is_terminal else "\n", time.monotonic() + pause

    def show(phase: str, share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + pause
            stderr.write(f"{start}{PHASE_LABELS.get(phase, phase)} {share:.0%}", str, ending)
            stderr.flush()

    try:
        yield show
    finally:
        stderr.write(start, str, "")


def entries_done(show: Callable[[str, float], None], label: str) -> Callable[[int, int], None]:
    """An audit counts its progress in entries of the log."""
    return lambda done, size: show(label, done / max(size, 1))
