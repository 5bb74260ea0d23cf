"""A log's rounds as drafts, in batches. Each is read once, however often the batches are walked."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from rounds.checking.faults import Place
from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, DraftHand, Refused
from rounds.core.staging import PackedRounds, Staging, in_batches
from rounds.reading.files import FileReader
from rounds.reading.spool import Spooled, length_of
from rules import Hand
from rules.engine.messages import Message

Result = TypeVar("Result")

# Takes the name of a phase, and how much of it is done, from 0 to 1.
ShowProgress = Callable[[str, float], object]
# Long records make a batch smaller, so that memory stays flat.
ROUNDS_AT_ONCE, BYTES_AT_ONCE = 1000, 4 << 20
# So many hands say what a claimed type means. More would only take time.
HANDS_FOR_A_CLAIM = 500


@dataclass
class Batch:
    """Some rounds, and what reading them has shown."""

    # How much of the files lies before the next batch.
    share: float
    rounds: list[Draft | Refused] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    # By a round's position, the kinds of warning that apply to it.
    notes: dict[int, set[str]] = field(default_factory=dict)
    # Each ref and player that was cleaned, as ("ref" or "player", the old spelling, the new one).
    cleaned: set[tuple[str, str, str]] = field(default_factory=set)


Staged = tuple[Batch, PackedRounds[Draft]]
Claims = dict[str, list[Hand]]


class Drafts:
    """Iterating gives every draft, and first stages them on disk. One `map` alone needs no staging."""

    def __init__(
        self, reader: FileReader, conventions: Conventions, show_progress: ShowProgress, size: int
    ) -> None:
        self._reader, self._conventions = reader, conventions
        self._show_progress, self._size = show_progress, size
        self._staging: Staging[Staged] | None = None
        # Staging finds out these: each claimed type with some of its hands, and the conventions' `doubts`.
        self.claims: Claims = defaultdict(list)
        self.doubts: dict[str | None, Message] = {}
        # What to put in place of each claimed type, once the log's codes have been worked out.
        self.claim_meanings: Callable[[str], str] | None = None

    def close(self) -> None:
        if self._staging:
            self._staging.close()

    def __iter__(self) -> Iterator[Draft]:
        for staged in self.stage():
            yield from (draft for draft in self._unpacked(staged).rounds if isinstance(draft, Draft))

    def map(self, work: Callable[[Batch], Result]) -> Generator[Result, None, None]:
        """Works on every batch, on every core, and gives the results in the files' order."""
        if self._staging:
            return self._reader.spread(lambda staged: work(self._unpacked(staged)), self._staging)
        unread = in_batches(self._reader.spool.rounds(), self._size, length_of, BYTES_AT_ONCE)
        return self._reader.spread(lambda spooled: work(self._read(spooled)), unread)

    def walk(self, work: Callable[[list[Draft]], Result]) -> Generator[Result, None, None]:
        """Like `map`, for work on the drafts alone that may be done several times."""
        self.stage()
        return self.map(lambda batch: work([draft for draft in batch.rounds if isinstance(draft, Draft)]))

    def stage(self) -> Staging[Staged]:
        if self._staging is None:
            with closing(self.map(self._packed)) as batches:
                self._staging = Staging()
                for staged, claims, doubts in batches:
                    self._staging.append(staged)
                    self.doubts = doubts | self.doubts
                    for claim, hands in claims.items():
                        self.claims[claim] += hands[: HANDS_FOR_A_CLAIM - len(self.claims[claim])]
                    self._show_progress("surveying", staged[0].share)
        return self._staging

    def _read(self, spooled: list[Spooled]) -> Batch:
        batch = Batch(spooled[-1][1] / self._reader.spool.size)
        for position, found in enumerate(map(self._reader.file_round, spooled)):
            batch.rounds.append(found.read(self._conventions))
            batch.places.append(Place(found.origin, found.line))
            batch.cleaned.update(*[part.cleaned for part in found.parts])
            if found.notes:
                batch.notes[position] = found.notes
        return batch

    def _packed(self, batch: Batch) -> tuple[Staged, Claims, dict[str | None, Message]]:
        claims: Claims = defaultdict(list)
        for hand in _hands_of(batch):
            # A batch gives a tenth, so that the hands come from more than the log's start.
            if hand.claimed_type and len(hands := claims[hand.claimed_type]) < HANDS_FOR_A_CLAIM // 10:
                hands.append(hand.cards)
        packed, batch.rounds = PackedRounds[Draft](batch.rounds), []
        return (batch, packed), claims, self._conventions.doubts or {}

    def _unpacked(self, staged: Staged) -> Batch:
        batch, packed = staged
        batch.rounds = packed.unpacked()
        if meaning := self.claim_meanings:
            for hand in _hands_of(batch):
                hand.claimed_type = meaning(hand.claimed_type)
        return batch


def _hands_of(batch: Batch) -> list[DraftHand]:
    return [hand for draft in batch.rounds if isinstance(draft, Draft) for hand in draft.hands]
