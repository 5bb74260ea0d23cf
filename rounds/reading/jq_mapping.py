"""Runs a profile's jq program on each record, in processes that it cannot harm or see out of."""

import marshal
import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from rounds.reading.json_records import WRAPPER, is_plain, record_of
from rounds.reading.records import Record, as_json
from rounds.reading.stop import Stop
from rules.engine.messages import Message, printable

PROCESSES = 2
RECORDS_AT_ONCE, CHARACTERS_AT_ONCE = 100, 1 << 20
RECORD_SHOWN = 300
# The slowest of our own profiles needs one, and a busy machine several times that.
SECONDS_PER_MEGABYTE = 5
_TIMED_OUT = 1

Answer = tuple[str, Any]


class MappingStop(Stop):
    """The mapping failed on this record."""

    def __init__(self, record: Record, problem: Message) -> None:
        shown = printable(record.text[:RECORD_SHOWN]) + "…" * (len(record.text) > RECORD_SHOWN)
        cause = Message("%(problem)s The record is: %(record)s", problem=problem, record=shown)
        super().__init__(record.origin.stop(cause, line=record.line).cause, "mapping")
        self.record, self.problem = record, problem


class _Sandbox:
    def __init__(self, program: str, seconds: float) -> None:
        # Python itself may need these two to start. The mapping cannot see even them.
        environment = {
            name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ
        }
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("sandbox.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        # One thread talks to the process, so that the file is read on while jq works.
        self.thread = ThreadPoolExecutor(1)
        self.started = self.thread.submit(
            self.ask, (list(map(str, sys.path)), program, seconds, SECONDS_PER_MEGABYTE), 1
        )

    def ask(self, request: Any, count: int) -> list[Answer]:
        """Up to `count` answers. If the process dies, the last of them says why."""
        requests, output, answers = self.process.stdin, self.process.stdout, []
        assert requests
        assert output
        try:
            requests.write(marshal.dumps(request))
            requests.flush()
            for _ in range(count):
                answers.append(marshal.load(output))
        except (EOFError, OSError, ValueError):
            answers.append(("time" if self.process.wait() == _TIMED_OUT else "memory", None))
        return answers

    def close(self) -> None:
        self.process.kill()
        self.thread.shutdown(cancel_futures=True)
        with suppress(OSError), self.process:
            pass


class JqMapping:
    """Close it when the import is read."""

    def __init__(self, program: str, seconds: float) -> None:
        self._program, self._seconds = program, seconds
        self._sandboxes: list[_Sandbox] = []
        # A program that takes MongoDB's wrappers off by itself must find them there.
        self._unwraps = any(map(WRAPPER.fullmatch, re.findall(r'"(\$\w+)"', program)))

    def close(self) -> None:
        for sandbox in self._sandboxes:
            sandbox.close()

    def look_ahead(self, records: Iterator[Record]) -> None:
        pass

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, Iterable[Any]]]:
        waiting: deque[tuple[list[Record], Future[list[Answer]]]] = deque()
        for number, batch in enumerate(_batches(records)):
            sandbox = self._sandbox(number % PROCESSES)
            texts = [self._text_of(record) for record in batch if not record.error]
            waiting.append((batch, sandbox.thread.submit(sandbox.ask, texts, len(texts))))
            if len(waiting) > 2 * PROCESSES:
                yield from self._results(*waiting.popleft())
        while waiting:
            yield from self._results(*waiting.popleft())

    def _text_of(self, record: Record) -> str:
        """What jq must read to see the value that any other mapping sees."""
        if is_plain(record.text) or (self._unwraps and '"$' in record.text):
            return record.text
        return as_json(record.value)

    def _sandbox(self, number: int) -> _Sandbox:
        if number == len(self._sandboxes):
            self._sandboxes.append(sandbox := _Sandbox(self._program, self._seconds))
            [(kind, problem)] = sandbox.started.result()
            if kind != "ready":
                cause = Message("The mapping is not a valid jq program: %(problem)s", problem=problem)
                # jq works out constant expressions as it compiles, and so can pass a limit already.
                raise Stop(cause if kind == "error" else self._problem(kind, ""), "mapping")
        return self._sandboxes[number]

    def _results(
        self, batch: list[Record], asked: Future[list[Answer]]
    ) -> Iterator[tuple[Record, Iterable[Any]]]:
        answers = iter(asked.result())
        for record in batch:
            kind, content = ("rounds", []) if record.error else next(answers)
            if kind != "rounds":
                raise MappingStop(record, self._problem(kind, content, len(record.text)))
            # What cannot be read back stays text, which is refused as no round.
            yield record, (part.text if part.error else part.value for part in map(record_of, content))

    def _problem(self, kind: str, content: str, size: int = 0) -> Message:
        if kind == "time":
            return Message(
                "The mapping was stopped after %(seconds)s seconds on one record, so it probably loops.",
                seconds=f"{round(self._seconds + SECONDS_PER_MEGABYTE * size / 1e6, 1):g}",
            )
        if kind == "memory":
            return Message("The mapping was stopped, because it needs too much memory for one record.")
        return Message("The mapping failed, and jq says: %(problem)s.", problem=printable(content))


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.text)
        if len(batch) >= RECORDS_AT_ONCE or size >= CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
