"""A log's rounds as drafts, in batches. Each is read once, however often the batches are walked."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from rounds.checking.faults import Place
from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Refused
from rounds.core.staging import PackedRounds, Staging
from rounds.reading.files import FileReader
from rounds.reading.spool import Spooled
from rules import Hand

T = TypeVar("T")
R = TypeVar("R")

# Takes the name of a phase, and how much of it is done, from 0 to 1.
ShowProgress = Callable[[str, float], object]
ROUNDS_AT_ONCE = 1000
# Long records make a batch smaller, so that memory stays flat.
BYTES_AT_ONCE = 4 << 20
# So many hands say what a claimed type means. More would only take time.
HANDS_FOR_A_CLAIM = 500


class Spread(Protocol):
    """Works like `map`, perhaps in other processes. Closing the generator ends them."""

    def __call__(self, work: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]: ...


def in_this_process(work: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
    yield from map(work, items)


@dataclass
class Batch:
    """Some rounds, and what reading them has shown."""

    rounds: list[Draft | Refused]
    places: list[Place]
    # How much of the files lies before the next batch.
    share: float
    # By a round's position, the kinds of warning that apply to it.
    notes: dict[int, set[str]] = field(default_factory=dict)
    # Each ref and player that was cleaned, as ("ref" or "player", the old spelling, the new one).
    cleaned: set[tuple[str, str, str]] = field(default_factory=set)
    used_base: bool = False


class Drafts:
    """Iterating gives every draft. The first walk puts them on disk, and a log that needs none is not put there."""

    def __init__(
        self,
        reader: FileReader,
        conventions: Conventions,
        spread: Spread,
        show_progress: ShowProgress,
        size: int = ROUNDS_AT_ONCE,
    ) -> None:
        self._reader, self._conventions, self._size = reader, conventions, size
        self._spread, self._show_progress = spread, show_progress
        self._staging: Staging[tuple[Batch, PackedRounds[Draft]]] | None = None
        self._claims: defaultdict[str, list[Hand]] = defaultdict(list)
        # What to put in place of each claimed type, once the log's codes have been worked out.
        self.claim_meanings: Callable[[str], str] | None = None

    def close(self) -> None:
        if self._staging:
            self._staging.__exit__()

    def __iter__(self) -> Iterator[Draft]:
        for staged in self._staged():
            yield from (draft for draft in self._unpacked(staged).rounds if isinstance(draft, Draft))

    def claims(self) -> dict[str, list[Hand]]:
        """Each claimed type that the log has, with some of the hands that claim it."""
        self._staged()
        return self._claims

    def map(self, work: Callable[[Batch], R]) -> Generator[R, None, None]:
        """Works on every batch, in the files' order."""
        if self._staging:
            return self._spread(lambda staged: work(self._unpacked(staged)), self._staging)
        return self._spread(lambda unread: work(self._read(*unread)), self._unread())

    def _staged(self) -> Iterable[tuple[Batch, PackedRounds[Draft]]]:
        if self._staging is None:
            with closing(self.map(_packed)) as batches:
                self._staging = Staging()
                for batch, packed, claims in batches:
                    self._staging.append((batch, packed))
                    for claim, hands in claims.items():
                        self._claims[claim] += hands[: HANDS_FOR_A_CLAIM - len(self._claims[claim])]
                    self._show_progress("surveying", batch.share)
        return self._staging

    def _unpacked(self, staged: tuple[Batch, PackedRounds[Draft]]) -> Batch:
        batch, packed = staged
        batch.rounds = packed.unpacked()
        if meaning := self.claim_meanings:
            for hand in (hand for draft in batch.rounds if isinstance(draft, Draft) for hand in draft.hands):
                hand.claimed_type = meaning(hand.claimed_type)
        return batch

    def _unread(self) -> Iterator[tuple[list[Spooled], float]]:
        rounds, length = list[Spooled](), 0
        for spooled, share in self._reader.spooled():
            if len(rounds) >= self._size or length >= BYTES_AT_ONCE:
                yield rounds, share
                rounds, length = [], 0
            rounds.append(spooled)
            for _number, content in spooled[2]:
                length += len(content)
        yield rounds, 1

    def _read(self, spooled: list[Spooled], share: float) -> Batch:
        batch = Batch([], [], share)
        for position, found in enumerate(map(self._reader.file_round, spooled)):
            batch.rounds.append(found.read(self._conventions))
            batch.places.append(Place(found.origin, found.line))
            batch.cleaned.update(found.cleaned)
            batch.used_base |= found.used_base
            if found.notes:
                batch.notes[position] = found.notes
        return batch


def _packed(batch: Batch) -> tuple[Batch, PackedRounds[Draft], dict[str, list[Hand]]]:
    claims: defaultdict[str, list[Hand]] = defaultdict(list)
    for hand in (hand for draft in batch.rounds if isinstance(draft, Draft) for hand in draft.hands):
        if hand.claimed_type and len(hands := claims[hand.claimed_type]) < HANDS_FOR_A_CLAIM // 10:
            hands.append(hand.cards)
    packed, batch.rounds = PackedRounds[Draft](batch.rounds), []
    return batch, packed, claims
