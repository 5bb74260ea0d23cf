"""Keeps a log's rounds in a temporary file between two passes over them, so that memory stays flat."""

import io
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from operator import attrgetter, itemgetter
from typing import Any, Generic, Self, TypeVar

from rounds.core.draft import DraftBettor, DraftHand, Refused
from rounds.core.record import HandRecord, RoundRecord
from rules import Hand
from rules.engine.cards import ALL_CARDS, HAND_SIZE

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


class PackedRounds:
    """Judged and refused rounds in few bytes, to pass between processes or to wait on disk.

    The fields are pickled a column at a time, which is twice as fast as a round at a time.
    """

    def __init__(self, rounds: Sequence[RoundRecord | Refused]) -> None:
        records = [record for record in rounds if isinstance(record, RoundRecord)]
        refused = [(at, refusal) for at, refusal in enumerate(rounds) if isinstance(refusal, Refused)]
        of_rounds = _columns(RoundRecord, records)
        of_hands = _columns(HandRecord, list(chain.from_iterable(of_rounds["hands"])))
        of_rounds["hands"] = list(map(len, of_rounds["hands"]))
        of_hands["cards"] = bytes(chain.from_iterable(of_hands["cards"]))
        self.data = pickle.dumps((of_rounds, of_hands, refused), pickle.HIGHEST_PROTOCOL)

    def unpacked(self) -> list[RoundRecord | Refused]:
        of_rounds, of_hands, refused = pickle.loads(self.data)
        cards = map(ALL_CARDS.__getitem__, of_hands["cards"])
        of_hands["cards"] = map(tuple.__new__, repeat(Hand), zip(*[cards] * HAND_SIZE, strict=True))
        hands = map(HandRecord, *of_hands.values())
        of_rounds["hands"] = [list(islice(hands, count)) for count in of_rounds["hands"]]
        rounds: list[RoundRecord | Refused] = list(map(RoundRecord, *of_rounds.values()))
        for position, refusal in refused:
            rounds.insert(position, refusal)
        return rounds


def _columns(kind: Any, instances: Sequence[object]) -> dict[str, Any]:
    """Each field's values, in the order of the class's arguments."""
    return {name: list(map(attrgetter(name), instances)) for name in kind.__match_args__}


def _unchecked_hand(cards: bytes) -> Hand:
    return tuple.__new__(Hand, itemgetter(*cards)(ALL_CARDS) if cards else ())


def _by_arguments(kind: Any) -> Any:
    arguments = attrgetter(*kind.__match_args__)
    return lambda instance: (kind, arguments(instance))


class _Pickler(pickle.Pickler):
    """Writes hands as plain arguments, which is several times as fast as pickling their attributes."""

    dispatch_table = {
        **{kind: _by_arguments(kind) for kind in (DraftHand, DraftBettor)},
        Hand: lambda cards: (_unchecked_hand, (bytes(cards),)),
    }
