"""Runs a profile's jq program on each record, in processes that it cannot harm or see out of."""

import marshal
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rounds.reading.formats.json_records import WRAPPER, is_plain, record_of
from rounds.reading.records import Record, as_json
from rounds.reading.stop import Stop
from rules.engine.messages import Message, printable

RECORD_SHOWN = 300
# The slowest of our own profiles needs one, and a busy machine several times that.
SECONDS_PER_MEGABYTE = 5
_TIMED_OUT = 1
_NO_ROUNDS: tuple[str, Any] = "rounds", ()


class MappingStop(Stop):
    """The mapping failed on this record."""

    def __init__(self, record: Record, problem: Message) -> None:
        shown = printable(record.text[:RECORD_SHOWN]) + "…" * (len(record.text) > RECORD_SHOWN)
        cause = Message("%(problem)s The record is: %(record)s", problem=problem, record=shown)
        super().__init__(record.origin.stop(cause, line=record.line).cause, "mapping")
        self.record, self.problem = record, problem

    def __reduce__(self) -> tuple[object, ...]:
        return MappingStop, (self.record, self.problem)


class JqMapping:
    """Close it when the import is read."""

    def __init__(self, program: str, seconds: float) -> None:
        self._program, self._seconds = program, seconds
        # By the id of the process that talks to each. A forked helper's sandbox ends when the helper does.
        self._sandboxes: dict[int, subprocess.Popen[bytes]] = {}
        # A program that takes MongoDB's wrappers off by itself must find them there.
        self._unwraps = any(map(WRAPPER.fullmatch, re.findall(r'"(\$\w+)"', program)))

    def close(self) -> None:
        if sandbox := self._sandboxes.pop(os.getpid(), None):
            with suppress(OSError), sandbox:
                sandbox.kill()

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, Iterable[Any]]]:
        batch = list(records)
        if os.getpid() not in self._sandboxes:
            self._start()
        texts = [self._text_of(record) for record in batch if not record.error]
        answers = iter(self._ask(texts, len(texts)))
        for record in batch:
            kind, content = _NO_ROUNDS if record.error else next(answers)
            if kind != "rounds":
                raise MappingStop(record, self._problem(kind, content, len(record.text)))
            # What cannot be read back stays text, which is refused as no round.
            yield record, (part.text if part.error else part.value for part in map(record_of, content))

    def _text_of(self, record: Record) -> str:
        """What jq must read to see the value that any other mapping sees."""
        if is_plain(record.text) or (self._unwraps and '"$' in record.text):
            return record.text
        return as_json(record.value)

    def _start(self) -> None:
        # Python itself may need these two to start. The mapping cannot see even them.
        needed = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("sandbox.py"))]
        self._sandboxes[os.getpid()] = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=needed
        )
        settings = list(map(str, sys.path)), self._program, self._seconds, SECONDS_PER_MEGABYTE
        [(kind, problem)] = self._ask(settings, 1)
        if kind != "ready":
            cause = Message("The mapping is not a valid jq program: %(problem)s", problem=problem)
            # jq works out constant expressions as it compiles, and so can pass a limit already.
            raise Stop(cause if kind == "error" else self._problem(kind, ""), "mapping")

    def _ask(self, request: Any, count: int) -> list[tuple[str, Any]]:
        """Up to `count` answers. If the sandbox dies, the last of them says why."""
        sandbox, answers = self._sandboxes[os.getpid()], []
        assert sandbox.stdin
        assert sandbox.stdout
        try:
            sandbox.stdin.write(marshal.dumps(request))
            sandbox.stdin.flush()
            for _ in range(count):
                answers.append(marshal.load(sandbox.stdout))
        except (EOFError, OSError, ValueError):
            answers.append(("time" if sandbox.wait() == _TIMED_OUT else "memory", None))
        return answers

    def _problem(self, kind: str, content: str, size: int = 0) -> Message:
        if kind == "time":
            return Message(
                "The mapping was stopped after %(seconds)s seconds on one record, so it probably loops.",
                seconds=f"{round(self._seconds + SECONDS_PER_MEGABYTE * size / 1e6, 1):g}",
            )
        if kind == "memory":
            return Message("The mapping was stopped, because it needs too much memory for one record.")
        return Message("The mapping failed, and jq says: %(problem)s.", problem=printable(content))
