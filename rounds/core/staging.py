"""Keeps a log's rounds in a temporary file between two passes over them, so that memory stays flat."""

import io
import pickle
import tempfile
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from typing import Any, Generic, Self, TypeVar

from rounds.core.draft import DraftBettor, DraftHand
from rounds.core.record import HandRecord
from rules import Hand
from rules.engine.cards import ALL_CARDS

Item = TypeVar("Item")


class Staging(Generic[Item]):
    """Append every item, and then iterate. Up to `at_once` of them are in memory together."""

    def __init__(self, at_once: int = 100) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._at_once = at_once
        self._waiting: list[Item] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._file.close()

    def append(self, item: Item) -> None:
        self._waiting.append(item)
        if len(self._waiting) >= self._at_once:
            _Pickler(self._file).dump(self._waiting)
            self._waiting = []

    def __iter__(self) -> Iterator[Item]:
        end = self._file.seek(0, io.SEEK_END)
        self._file.seek(0)
        while self._file.tell() < end:
            yield from pickle.load(self._file)
        yield from self._waiting


def packed(item: object) -> bytes:
    """The item as `pickle.loads` reads it, for a process that hands rounds to another."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(item)
    return buffer.getvalue()


def _unchecked_hand(cards: bytes) -> Hand:
    return tuple.__new__(Hand, itemgetter(*cards)(ALL_CARDS) if cards else ())


def _by_arguments(kind: Any) -> Any:
    arguments = attrgetter(*kind.__match_args__)
    return lambda instance: (kind, arguments(instance))


class _Pickler(pickle.Pickler):
    """Writes hands as plain arguments, which is several times as fast as pickling their attributes."""

    dispatch_table = {
        **{kind: _by_arguments(kind) for kind in (DraftHand, DraftBettor, HandRecord)},
        Hand: lambda cards: (_unchecked_hand, (bytes(cards),)),
    }
