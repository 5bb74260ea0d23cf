"""Works through a log in batches, which wait in a file between two passes, so that memory stays flat."""

import io
import pickle
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, Protocol, Self, TypeVar

from rounds.core.draft import Draft, Refused
from rounds.core.record import RoundRecord
from rules import Hand
from rules.engine.cards import ALL_CARDS, HAND_SIZE

Item = TypeVar("Item")
Result = TypeVar("Result")
Kind = TypeVar("Kind", Draft, RoundRecord)


class Spread(Protocol):
    """Works like `map`, perhaps in other processes. Closing the generator ends them."""

    def __call__(
        self, work: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[Result, None, None]: ...


def in_this_process(work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    yield from map(work, items)


def in_batches(
    items: Iterable[Item], most: int, weigh: Callable[[Item], int], heaviest: int
) -> Iterator[list[Item]]:
    """Batches of at most `most` items, in order. One ends early where it would weigh more than `heaviest`."""
    batch, weight = list[Item](), 0
    for item in items:
        more = weigh(item)
        if batch and (len(batch) == most or weight + more > heaviest):
            yield batch
            batch, weight = [], 0
        batch.append(item)
        weight += more
    if batch:
        yield batch


class Staging(Generic[Item]):
    """Append every item, and then iterate as often as needed. One item at a time is in memory."""

    def __init__(self, path: Path | None = None) -> None:
        """With a path, the items outlast the process. Only this program may have written that file."""
        self._file = path.open("a+b") if path else tempfile.TemporaryFile()  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def append(self, item: Item) -> None:
        pickle.dump(item, self._file)
        # A process that is forked later must not inherit bytes that are still to be written.
        self._file.flush()

    def __iter__(self) -> Iterator[Item]:
        position, end = 0, self._file.seek(0, io.SEEK_END)
        while position < end:
            self._file.seek(position)
            item, position = pickle.load(self._file), self._file.tell()
            yield item


class PackedRounds(Generic[Kind]):
    """Drafts or judged rounds, and refusals, in few bytes, to pass between processes or to wait on disk.

    The fields are pickled a column at a time, which is twice as fast as a round at a time.
    """

    def __init__(self, rounds: Sequence[Kind | Refused]) -> None:
        whole = [one for one in rounds if not isinstance(one, Refused)]
        refused = [(at, refusal) for at, refusal in enumerate(rounds) if isinstance(refusal, Refused)]
        hands = list(chain.from_iterable(one.hands for one in whole))
        of_rounds, of_hands = _columns(whole), _columns(hands)
        of_rounds["hands"] = [len(one.hands) for one in whole]
        of_hands["cards"] = bytes(chain.from_iterable(of_hands.get("cards", ())))
        kinds = (type(whole[0]), type(hands[0])) if whole else None
        self.data = pickle.dumps((kinds, of_rounds, of_hands, refused), pickle.HIGHEST_PROTOCOL)

    def unpacked(self) -> list[Kind | Refused]:
        kinds, of_rounds, of_hands, refused = pickle.loads(self.data)
        rounds: list[Kind | Refused] = []
        if kinds:
            cards = map(ALL_CARDS.__getitem__, of_hands["cards"])
            of_hands["cards"] = map(tuple.__new__, repeat(Hand), zip(*[cards] * HAND_SIZE, strict=True))
            hands = map(kinds[1], *of_hands.values())
            of_rounds["hands"] = [list(islice(hands, count)) for count in of_rounds["hands"]]
            rounds += map(kinds[0], *of_rounds.values())
        for position, refusal in refused:
            rounds.insert(position, refusal)
        return rounds


def _columns(instances: Sequence[Any]) -> dict[str, Any]:
    """Each field's values, in the order of the class's arguments."""
    names = instances[0].__match_args__ if instances else ()
    return {name: list(map(attrgetter(name), instances)) for name in names}
