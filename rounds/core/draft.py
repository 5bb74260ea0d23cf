"""A round as someone reported it: a draft if it can have happened, and otherwise a refusal."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from rounds.core.engines import Terms
from rules import RulesError
from rules.engine.errors import Flaw, first_flaw
from rules.engine.messages import Message, printable
from rules.engine.named import NamedRules
from rules.engine.reading import DraftBettor, DraftHand

__all__ = ["Dealt", "Draft", "DraftBettor", "DraftHand", "Flaw", "Refused"]


class Dealt(NamedTuple):
    """How a round that we dealt ourselves follows from its commitment. Seed and commitment are hex."""

    deal_id: int
    commitment: str
    server_seed: str
    client_seeds: list[str]


@dataclass(slots=True)
class Draft(Terms):
    """A round that can have happened, with its hands in seat order."""

    ref: str
    played_at: datetime
    table: str
    rules: NamedRules
    # False if the rules are only the source's default. A retry is then not compared on its rules.
    rules_named: bool
    bid: int | None
    hands: list[DraftHand]
    # The data as it arrived, which is kept if the round is refused after all.
    raw: object
    dealt: Dealt | None = None
    partial: bool = False
    hands_missing: int = 0
    shared: bool = False
    bettors: Sequence[DraftBettor] = ()
    # Whatever else the game said of the round, such as its room or mode. Rules may go by it.
    fields: Mapping[str, str] = field(default_factory=dict)

    def refused(self, flaw: Flaw) -> "Refused":
        return Refused([flaw], self.raw, self.ref, self.table, self.played_at)


@dataclass(slots=True)
class Refused:
    """A round that cannot be recorded, with whatever could be read of it."""

    faults: list[Flaw]
    raw: object
    ref: str = ""
    table: str = ""
    played_at: datetime | None = None
    # Set by a file reader, which knows the line and the column.
    place: Message | None = None
    line: int = 0
    # The round, if its only flaw is a time ahead of our clock. It may then still prove to be a retry.
    early: Draft | None = None

    @property
    def fault(self) -> Flaw:
        return first_flaw(self.faults)

    @property
    def code(self) -> str:
        return self.fault.code

    @property
    def detail(self) -> Message:
        flaw = self.fault
        place = self.place or flaw.place
        return Message("%(place)s: %(cause)s", place=place, cause=flaw.cause) if place else flaw.cause

    @property
    def error(self) -> RulesError:
        return RulesError(self.code, self.detail, self.fault.attr)

    @property
    def raw_text(self) -> str:
        if isinstance(self.raw, str):
            return printable(self.raw)
        return printable(json.dumps(self.raw, ensure_ascii=False, default=str))
