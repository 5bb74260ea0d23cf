"""The roles that the user gives, and the choices that they are offered for each."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rounds.checking.inference.flatten import PROBE
from rounds.checking.inference.hand_table import Hands
from rounds.checking.inference.outcomes import Banker, possible_bankers
from rounds.checking.inference.sources import Source
from rounds.checking.inference.table import Column, Table
from rounds.core.profile import CARD_COLUMNS, IGNORE
from rounds.reading.roles.paths import AXES, into
from rounds.reading.roles.values import is_nothing, text
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, printable, quote

# What a list of choices in the preview can show.
MOST_CANDIDATES, SAMPLES, LONGEST_SAMPLE = 12, 3, 60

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
            "candidates": [{"path": path, "samples": _samples(table, path)} for path in offered],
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
        path = _path_of(units, self._names.get("round", ""))
        return [units.column(path)] if path else []

    def roles(self, table: Table) -> dict[str, str]:
        """The paths of the given roles that this table has. It also takes the ignored columns out of it."""
        table.columns = [c for c in table.columns if not any(_answers_to(c, name) for name in self._ignored)]
        paths = {
            role: _path_of(table, name, is_time=role == "played_at") for role, name in self._names.items()
        }
        return {role: path for role, path in paths.items() if path and role not in ("cards", "role", "round")}

    def bankers(self, table: Table, found: list[Banker]) -> list[Banker]:
        """The given field may be a flag or a pointer, and the duels say how it marks the banker."""
        if not (path := _path_of(table, self._names.get("role", ""))):
            return [banker for banker in found if banker.path not in self._ignored]
        using = [banker for banker in found if path in (banker.path, *(c.path for c in banker.columns))]
        rows = np.array([not is_nothing(value) for value in table.sample.follow(path, table.scopes)])
        return using or [Banker(path, rows)]

    def check(self, *tables: Table) -> None:
        for role, name in self._names.items():
            if role != "cards" and not any(_path_of(table, name) for table in tables):
                message = Message(
                    "The log has nothing at %(path)s. It has %(paths)s.",
                    path=quote(name),
                    paths=listing([column.path for column in tables[-1].columns][: 3 * MOST_CANDIDATES]),
                )
                raise OptionError("bad_value", message, "columns")


def _path_of(table: Table, name: str, *, is_time: bool = False) -> str:
    """Empty if the table has nothing by that name."""
    if named := [column.path for column in table.columns if _answers_to(column, name)]:
        return name if name in named else named[0]
    if (
        "+" in name
        and all(parts := [_path_of(table, part) for part in name.split("+")])
        and " + " not in name
    ):
        return f"{'join' if is_time else ''}({', '.join(parts)})"
    for path in (into("", name), name):
        with suppress(ValueError):
            # A base may be given as unknown, and no table has a row for each bet.
            found = table.sample.follow(path, table.scopes)
            if path == "None" or "[BET]" in path or any(value is not None for value in found):
                return path
    return ""


def _answers_to(column: Column, name: str) -> bool:
    plain = re.sub(rf"\[({'|'.join(AXES)})\]", "", column.path)
    return name in (column.path, plain) or (name == column.name and "(" not in column.path)


def _samples(table: Table, path: str) -> list[str]:
    values = table.sample.follow(path, table.scopes[:PROBE])
    texts = (" ".join(map(text, value)) if isinstance(value, list) else text(value) for value in values)
    return [printable(written[:LONGEST_SAMPLE]) for written in dict.fromkeys(texts) if written][:SAMPLES]
