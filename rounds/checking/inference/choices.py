"""The roles that the user gives, and the choices that they are offered for each."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.outcomes import Banker, possible_bankers
from rounds.checking.inference.roles import samples
from rounds.checking.inference.sources import Source
from rounds.checking.inference.table import Column, Table
from rounds.core.profile import CARD_COLUMNS, IGNORE
from rounds.reading.roles.paths import Paths, into
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, quote

MOST_CANDIDATES, SAMPLES = 12, 3

Choices = dict[str, dict[str, Any]]


def _is_amount(column: Column) -> bool:
    return column.is_numeric and not column.is_time


# What a column must be like to be offered for a role, in the order in which the roles are shown.
_SUITS: dict[str, Callable[[Column], bool]] = {
    "round": lambda column: column.per_round and column.distinct > 1,
    "played_at": lambda column: column.is_time,
    "table": lambda column: column.per_round and not column.is_time,
    "player": lambda column: not column.per_round and not column.is_time,
    "display_name": lambda column: not column.per_round and not column.is_numeric,
    "seat": lambda column: not column.per_round and _is_amount(column),
    "role": lambda _column: False,
    "cards": lambda _column: False,
    "claimed_type": lambda column: not column.per_round,
    "bet": _is_amount,
    "base": lambda column: column.per_round and _is_amount(column),
    "bid": _is_amount,
    **dict.fromkeys(("paid", "tax", "balance"), lambda column: not column.per_round and _is_amount(column)),
    "robot": lambda column: column.distinct <= 2 and not column.per_round,
}
_NOT_SHARED = ("seat", "base", "bid", "bet")


def choices_of(hands: Hands, players: Table, roles: Mapping[str, Any], sources: Sequence[Source]) -> Choices:
    choices: Choices = {}
    for role, suits in _SUITS.items():
        if players is not hands.table and role in _NOT_SHARED:
            continue
        table = (
            hands.table
            if role in ("round", "played_at", "table", "role", "cards", "claimed_type")
            else players
        )
        paths = [column.path for column in table.columns if column.distinct and suits(column)]
        paths.sort(key=lambda path: "(" in path)
        if role == "role":
            paths = [banker.path for banker in possible_bankers(table)[1:]]
        elif role == "cards":
            paths = [source.cards for source in sources]
        chosen = roles.get("banker" if role == "role" else role)
        offered = list(dict.fromkeys([chosen, *paths] if chosen else paths))[:MOST_CANDIDATES]
        choices[role] = {
            "chosen": chosen,
            "candidates": [{"path": path, "samples": samples(table, path, SAMPLES)} for path in offered],
        }
    return choices


class Given:
    """A profile's `columns`. Each key is a path, a field's own name, or names joined by `+`."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self._ignored = [name for name, role in columns.items() if role == IGNORE]
        self._names = {role: name for name, role in columns.items() if role in _SUITS}
        if cards := [name for card in CARD_COLUMNS for name, role in columns.items() if role == card]:
            self._names["cards"] = "+".join(cards)

    def sources(self, found: list[Source]) -> list[Source]:
        names = self._names.get("cards", "").split("+")
        exact = [source for source in found if [source.cards] == names]
        kept = [source for source in found if source.cards not in self._ignored]
        return exact or [
            source for source in kept if all(name.rpartition(".")[2] in source.cards for name in names)
        ]

    def key(self, units: Table) -> list[Column]:
        name = self._names.get("round")
        return [units.column(self._path(units, name))] if name else []

    def roles(self, table: Table) -> dict[str, str]:
        """The paths of the roles that are given. It also takes the ignored columns out of the table."""
        table.columns = [c for c in table.columns if not any(_answers_to(c, name) for name in self._ignored)]
        return {
            role: self._path(table, name, role)
            for role, name in self._names.items()
            if role not in ("cards", "role", "round")
        }

    def bankers(self, table: Table, found: list[Banker]) -> list[Banker]:
        """The given field may be a flag or a pointer, and the duels say how it marks the banker."""
        if "role" not in self._names:
            return [banker for banker in found if banker.path not in self._ignored]
        path = self._path(table, self._names["role"])
        using = [banker for banker in found if path in (banker.path, *(c.path for c in banker.columns))]
        rows = np.array([value is True for value in table.sample.follow(path, table.scopes)])
        return using or [Banker(path, rows)]

    def _path(self, table: Table, name: str, role: str = "") -> str:
        named = [column.path for column in table.columns if _answers_to(column, name)]
        if named:
            return name if name in named else named[0]
        if "+" in name and " + " not in name:
            parts = ", ".join(self._path(table, part.strip()) for part in name.split("+"))
            return f"join({parts})" if role == "played_at" else f"({parts})"
        for path in (into("", name), name):
            if _can_follow(table, path):
                return path
        message = Message(
            "The log has nothing at %(path)s. It has %(paths)s.",
            path=quote(name),
            paths=listing([column.path for column in table.columns][: 3 * MOST_CANDIDATES]),
        )
        raise OptionError("bad_value", message, "columns")


def _answers_to(column: Column, name: str) -> bool:
    plain = column.path.replace("[HAND]", "").replace("[BETTOR]", "").replace("[ROW]", "")
    return name in (column.path, plain, column.name, column.as_number) and (
        name != column.name or "(" not in column.path
    )


def _can_follow(table: Table, path: str) -> bool:
    try:
        Paths().compile(path)
    except ValueError:
        return False
    # A bettor's fields are not to be found from the hands, and a base may be given as unknown.
    return (
        path == "None"
        or "[BET" in path
        or any(value is not None for value in table.sample.follow(path, table.scopes))
    )
