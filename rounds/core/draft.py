"""A round as someone reported it: a draft if it can have happened, and otherwise a refusal."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from rules import Hand, RulesError
from rules.engine.errors import REFUSAL_CODES, AmbiguousError
from rules.engine.messages import Message, printable
from rules.engine.named import NamedRules

# Stands in for cards that could not be read, so that the rest of a round can still be checked.
NO_CARDS = tuple.__new__(Hand)


@dataclass(slots=True)
class DraftHand:
    """What the game said of one hand. Amounts are hundredths, and None where it said nothing."""

    seat: int = -1
    player: str = ""
    display_name: str = ""
    robot: bool | None = None
    banker: bool = False
    cards: Hand = NO_CARDS
    bet: int | None = None
    balance: int | None = None
    claimed_type: str = ""
    paid: int | None = None


class Dealt(NamedTuple):
    """How a round that we dealt ourselves follows from its commitment. Seed and commitment are hex."""

    deal_id: int
    commitment: str
    server_seed: str
    client_seeds: list[str]


@dataclass(slots=True)
class Draft:
    """A round that can have happened, with its hands in seat order."""

    ref: str
    played_at: datetime
    table: str
    rules: NamedRules
    # False where the rules are only the source's default, which a retry is not held to.
    rules_named: bool
    bid: int
    hands: list[DraftHand]
    # What arrived, in case it has to be kept as a refusal.
    raw: object
    dealt: Dealt | None = None

    def refused(self, fault: "Fault") -> "Refused":
        return Refused([fault], self.raw, self.ref, self.table, self.played_at)


class Fault(NamedTuple):
    """One reason why a round is refused, and where in the round it lies."""

    code: str
    cause: Message
    # Such as `played_at`, or `cards` in a hand. None where the whole round or hand is at fault.
    field: str | None = None
    # The reading option that would settle it, where the input is only ambiguous.
    option: str | None = None
    # The hand's position, counted from 0 in the order in which the hands arrived.
    hand: int | None = None

    @classmethod
    def of(cls, error: RulesError, field: str | None, hand: int | None = None) -> "Fault":
        option = error.attr if isinstance(error, AmbiguousError) else None
        return cls(error.code, error.message, field, option, hand)

    @property
    def attr(self) -> str | None:
        """The place as the API's errors name it, such as `hands.1.cards`."""
        if self.hand is None:
            return self.field
        return f"hands.{self.hand}.{self.field}" if self.field else f"hands.{self.hand}"

    @property
    def place(self) -> Message | str | None:
        """The place in words."""
        if self.hand is None:
            return self.field
        if self.field:
            return Message("hand %(number)s, %(field)s", number=self.hand + 1, field=self.field)
        return Message("hand %(number)s", number=self.hand + 1)


@dataclass(slots=True)
class Refused:
    """A round that cannot be recorded, with whatever could be read of it."""

    faults: list[Fault]
    raw: object
    ref: str = ""
    table: str = ""
    played_at: datetime | None = None
    # Set by a file reader, which knows the line and the column.
    place: Message | None = None
    line: int = 0

    @property
    def fault(self) -> Fault:
        return min(self.faults, key=lambda fault: REFUSAL_CODES.index(fault.code))

    @property
    def code(self) -> str:
        return self.fault.code

    @property
    def detail(self) -> Message:
        fault = self.fault
        place = self.place or fault.place
        return Message("%(place)s: %(cause)s", place=place, cause=fault.cause) if place else fault.cause

    @property
    def error(self) -> RulesError:
        return RulesError(self.code, self.detail, self.fault.attr)

    @property
    def raw_text(self) -> str:
        if isinstance(self.raw, str):
            return printable(self.raw)
        return printable(json.dumps(self.raw, ensure_ascii=False, default=str))
