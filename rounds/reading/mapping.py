"""Runs a profile's jq program on each record, in processes that it cannot harm or see out of."""

import marshal
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from rounds.core.spreadsheets import unguard
from rounds.reading.cells import EMPTY, UNCALCULATED, clean_id, not_calculated
from rounds.reading.json_records import value_of
from rounds.reading.records import NumberCell, Record, RowTable, TableRow, as_json
from rounds.reading.remarks import is_ruling
from rounds.reading.stop import Stop
from rules import RulesError
from rules.engine.messages import Message, printable

PROCESSES = 2
RECORDS_AT_ONCE, CHARACTERS_AT_ONCE = 100, 1 << 20
RECORD_SHOWN = 300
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
        self.started = self.thread.submit(self.ask, (list(map(str, sys.path)), program, seconds), 1)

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


class Mapper:
    """Close it when the import is read."""

    def __init__(self, program: str, seconds: float) -> None:
        self._program, self._seconds = program, seconds
        self._sandboxes: list[_Sandbox] = []

    def close(self) -> None:
        for sandbox in self._sandboxes:
            sandbox.close()

    def map(self, records: Iterable[Record]) -> Iterator[tuple[Record, list[str] | None]]:
        """Each record with the JSON texts that the program yields for it, or None if it is not JSON."""
        waiting: deque[tuple[list[Record], Future[list[Answer]]]] = deque()
        for number, batch in enumerate(_batches(records)):
            sandbox = self._sandbox(number % PROCESSES)
            # jq would take text that is not valid Unicode for a fault of the program.
            texts = [record.text if printable(record.text) == record.text else "{" for record in batch]
            waiting.append((batch, sandbox.thread.submit(sandbox.ask, texts, len(texts))))
            if len(waiting) > 2 * PROCESSES:
                yield from self._results(*waiting.popleft())
        while waiting:
            yield from self._results(*waiting.popleft())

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
        self, batch: list[Record], answers: Future[list[Answer]]
    ) -> Iterator[tuple[Record, list[str] | None]]:
        for record, (kind, content) in zip(batch, answers.result(), strict=False):
            if kind == "rounds":
                yield record, content
            elif kind == "error" and not _is_json(record.text):
                yield record, None
            else:
                raise MappingStop(record, self._problem(kind, content))

    def _problem(self, kind: str, content: str) -> Message:
        if kind == "time":
            return Message(
                "The mapping was stopped after %(seconds)s seconds on one record, so it probably loops.",
                seconds=f"{self._seconds:g}",
            )
        if kind == "memory":
            return Message("The mapping was stopped, because it needs too much memory for one record.")
        return Message("The mapping failed, and jq says: %(problem)s.", problem=printable(content))


def header_row(top: list[TableRow]) -> list[str]:
    """The first row that is about as full as any, since titles may stand above it."""
    filled = [sum(map(bool, cells)) for _line, cells in top]
    return next(
        (cells for (_line, cells), count in zip(top, filled, strict=True) if count > max(filled) / 2), []
    )


def records_of(table: RowTable, header: list[str]) -> Iterator[Record]:
    """Each row under the header, as an object. A column without a name of its own goes by `#3` and so on."""
    names = [_plain(name) for name in header]
    keys = [
        as_json(name if name and names.index(name) == position else f"#{position + 1}")
        for position, name in enumerate(names)
    ]
    is_below = False
    for line, cells in table.rows:
        is_below = is_below or cells == header
        if not is_below or cells == header or not any(cells) or is_ruling(cells):
            continue
        if UNCALCULATED in cells:
            raise table.origin.stop(not_calculated(), line=line)
        is_cut = line == table.unfinished_line and len(cells) < len(header)
        if table.cells_can_slip and (any(cells[len(header) :]) or is_cut):
            cause = Message(
                "The row has %(count)s cells, and the header %(expected)s.",
                count=len(cells),
                expected=len(header),
            )
            raise table.origin.stop(cause, line=line)
        values = map(_as_json, [*cells, *[""] * (len(keys) - len(cells))])
        pairs = (f"{key}: {value}" for key, value in zip(keys, values, strict=False))
        yield Record(table.origin, line, "{" + ", ".join(pairs) + "}")


def _as_json(cell: str) -> str:
    if isinstance(cell, NumberCell):
        return cell.lstrip("0") or "0" if cell.isdigit() else cell
    return "null" if cell and cell in EMPTY else as_json(_plain(cell))


def _plain(cell: str) -> str:
    return clean_id(unguard(cell), "`") if cell[:1] in "`'=" else cell


def _is_json(text: str) -> bool:
    try:
        value_of(text, None)
    except RulesError:
        return False
    return True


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
