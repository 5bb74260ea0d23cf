"""Progress bars for commands."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management.base import OutputWrapper

from rounds.audit.walk import ReportProgress

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(stderr: OutputWrapper) -> Iterator[Callable[[str, float], None]]:
    """Gives a function that takes a label and a share from 0 to 1. In a log it writes a line now and then."""
    if not stderr.isatty():
        due = time.monotonic() + SECONDS_BETWEEN_LINES

        def write_line(label: str, share: float) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + SECONDS_BETWEEN_LINES
                stderr.write(f"{label} {share:.0%}", str)

        yield write_line
        return

    # Loaded late: it would add a tenth of a second to every run from a script.
    from rich.console import Console
    from rich.progress import Progress, TaskID

    with Progress(console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, TaskID] = {}

        def draw(label: str, share: float) -> None:
            if label not in tasks:
                for earlier in tasks.values():
                    bars.update(earlier, completed=1)
                tasks[label] = bars.add_task(label, total=1)
            bars.update(tasks[label], completed=share)

        yield draw


@contextmanager
def log_progress(title: str) -> Iterator[ReportProgress]:
    """A bar on standard error, where that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, size: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(title), total=None)
        yield lambda done, size: bar.update(task, completed=done, total=size)
