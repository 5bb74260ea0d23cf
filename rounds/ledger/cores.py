"""Spreads a long job over the machine's cores, with forked processes that know all that their parent did."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection, connections

T = TypeVar("T")
R = TypeVar("R")

# Each process holds a batch in memory, and past this many the one writer cannot keep up with them.
MOST_PROCESSES = 4
# An item is a batch of a tenth of a second or so, and forking takes about as long as a few of them.
ITEMS_WORTH_FORKING = 4

_work: Callable[[Any], Any]


def process_count() -> int:
    """How many processes a job may use. Only Linux forks safely, and no fork can join a transaction."""
    if sys.platform != "linux" or connection.in_atomic_block:
        return 1
    if connection.vendor == "sqlite" and connection.is_in_memory_db():  # type: ignore[attr-defined]
        return 1
    return min(len(os.sched_getaffinity(0)), MOST_PROCESSES)


@contextmanager
def spread(
    work: Callable[[T], R], processes: int, *, ahead: int
) -> Iterator[Callable[[Iterable[T]], Iterator[R]]]:
    """Yields a function like `map` for `work`, which starts at once and keeps `ahead` items under way.

    Items and results are pickled, but `work` is not. With one process, the work is simply done here.
    """
    if processes < 2:
        yield lambda items: map(work, items)
        return
    # A connection must not cross a fork. Each process opens its own when it needs one.
    connections.close_all()
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start, (work,))

    def in_order(items: Iterable[T]) -> Iterator[R]:
        submitted = (pool.submit(_do, item) for item in items)
        return _results(deque(islice(submitted, ahead)), submitted)

    try:
        # The first task makes the pool fork.
        pool.submit(int).result()
        yield in_order
    except BrokenProcessPool as error:
        raise OSError("A worker process was killed, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def on_every_core(work: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
    """Like `map`. It forks only if there are items enough, and closing it ends the helpers."""
    rest = iter(items)
    first = list(islice(rest, ITEMS_WORTH_FORKING))
    processes = process_count() if len(first) == ITEMS_WORTH_FORKING else 1
    with spread(work, processes, ahead=2 * processes) as each:
        yield from each(chain(first, rest))


class InTurn:
    """Makes numbered steps happen in order, whichever process takes each. Make it before `spread` forks."""

    _FAILED = -1

    def __init__(self) -> None:
        self._changed = multiprocessing.Condition()
        self._next = multiprocessing.RawValue("q", 0)

    @contextmanager
    def step(self, number: int) -> Iterator[Callable[[], None]]:
        """Yields a function that waits for the steps before this one. After a failure, none goes ahead."""

        def wait() -> None:
            with self._changed:
                self._changed.wait_for(lambda: self._next.value in (number, self._FAILED))
            if self._next.value == self._FAILED:
                raise CancelledError

        following = self._FAILED
        try:
            yield wait
            following = number + 1
        finally:
            with self._changed:
                # The earlier steps are let finish, so that it is this failure which gets reported.
                self._changed.wait_for(lambda: self._next.value in (number, self._FAILED))
                self._next.value = following
                self._changed.notify_all()


def _results(under_way: "deque[Future[R]]", more: "Iterator[Future[R]]") -> Iterator[R]:
    while under_way:
        result = under_way.popleft().result()
        under_way.extend(islice(more, 1))
        yield result


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # A helper holds one batch and then frees it whole, so the collector need not look while it has one.
    gc.set_threshold(1_000_000)
    # Ctrl-C is for the parent to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pool stops the other helpers with SIGTERM when one dies, so no inherited handler may catch that.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _do(item: object) -> Any:
    return _work(item)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
