"""The roles that the user gives, and the choices that they are offered for each."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from rounds.checking.inference.cards import MOST_SEATS, NEARLY_ALL, PROBE
from rounds.checking.inference.flatten import mentions
from rounds.checking.inference.outcomes import possible_bankers
from rounds.checking.inference.places import CardPlace
from rounds.checking.inference.table import Column, Table, Test, share
from rounds.core.profile import CARD_COLUMNS, IGNORE
from rounds.reading.roles.paths import AXES, into
from rounds.reading.roles.values import is_nothing, text
from rules.engine.errors import OptionError
from rules.engine.hand_types import TYPES
from rules.engine.messages import Message, listing, printable, quote

# What a list of choices in the preview can show, and what a message can.
MOST_CANDIDATES, SAMPLES, LONGEST_SAMPLE, MOST_LISTED = 6, 3, 60, 36

Choices = dict[str, dict[str, Any]]

# What a column must be like to be offered for a role, in the order in which the roles are shown.
_SUITS: dict[str, Callable[[Column], object]] = {
    "round": lambda one: one.distinct > MOST_SEATS,
    "played_at": lambda one: one.is_time,
    "table": lambda one: not one.is_time and one.distinct < len(one.codes) / MOST_SEATS,
    "player": lambda one: one.may_be_id and one.distinct > 2 and not one.is_small,
    "display_name": lambda one: one.may_be_id and one.distinct > 2 and not one.is_numeric,
    "seat": lambda one: one.is_small and one.distinct > 2,
    "role": lambda _one: False,
    "cards": lambda _one: False,
    "claimed_type": lambda one: MOST_SEATS / 2 < one.distinct <= 2 * len(TYPES),
    **dict.fromkeys(("bet", "base"), lambda one: one.is_amount and not np.any(one.numbers < -1)),
    "bid": lambda one: one.is_small,
    "paid": lambda one: one.is_amount and not one.is_small,
    "tax": lambda one: one.is_amount and not one.is_small and share(one.numbers == 0) > 1 / 4,
    "balance": lambda one: one.is_amount and one.distinct > MOST_SEATS and not np.any(one.numbers < 0),
    "robot": lambda one: one.distinct == 2,
}
_OF_A_ROUND = ("round", "played_at", "table", "base")


def choices_of(
    hands: Table, players: Table, roles: Mapping[str, Any], places: Sequence[CardPlace], bets: list[Column]
) -> Choices:
    """`players` is another table than `hands` where the hands are shared, and `bets` are then its amounts."""
    choices: Choices = {}
    first_rows = {id(one): one.rows.only(range(min(len(one.rows), PROBE))) for one in (hands, players)}
    known = {column.path: list(column.texts[:PROBE]) for column in bets}
    others = {"role": [one.path for one in possible_bankers(hands)], "cards": [one.cards for one in places]}
    others |= {"bet": list(known), "seat": [], "base": [], "bid": []} if players is not hands else {}
    for role, suits in _SUITS.items():
        table = hands if role in (*_OF_A_ROUND, "role", "cards", "claimed_type") else players
        # Ids are numbers too, but no amounts.
        ids = [roles.get("player"), roles.get("round")] if role not in ("player", "round") else []
        columns = table.columns if role in ("bet", "bid") else table.of_rows
        paths = [
            column.path
            for column in (table.of_rounds if role in _OF_A_ROUND else columns)
            if share(column.filled) > 1 - NEARLY_ALL and column.path not in ids and suits(column)
            if column.path in AXES or not mentions(roles["cards"], column.path)
        ]
        chosen, candidates = roles.get("banker" if role == "role" else role), []
        offered = dict.fromkeys([chosen, *others.get(role, sorted(paths, key=lambda path: "(" in path))])
        for path in list(filter(None, offered))[:MOST_CANDIDATES]:
            values = known.get(path) or first_rows[id(table)].follow(path)
            texts = (" ".join(map(text, one)) if isinstance(one, list) else text(one) for one in values)
            samples = [printable(written[:LONGEST_SAMPLE]) for written in dict.fromkeys(texts) if written]
            candidates.append({"path": path, "samples": samples[:SAMPLES]})
        if candidates or role not in others:
            choices[role] = {"chosen": chosen, "candidates": candidates}
    return choices


class Given:
    """A profile's `columns`. Each key is a path, a field's name, names joined by `+`, or `no ROLE`."""

    def __init__(self, columns: Mapping[str, str]) -> None:
        self._ignored = [name for name, role in columns.items() if role == IGNORE]
        self._names = {
            role: name for name, role in columns.items() if role in _SUITS and name != f"no {role}"
        }
        self.absent = {role for name, role in columns.items() if name == f"no {role}"} - {"round", "cards"}
        if cards := [name for card in CARD_COLUMNS for name, role in columns.items() if role == card]:
            self._names["cards"] = "+".join(cards)

    def places(self, found: list[CardPlace]) -> list[CardPlace]:
        names = [name.rpartition(".")[2] for name in self._names.get("cards", "").split("+")]
        exact = [place for place in found if place.cards == self._names.get("cards")]
        kept = [place for place in found if place.cards not in self._ignored]
        return exact or [place for place in kept if all(name in place.cards for name in names)]

    def rule_out(self, table: Table) -> Table:
        """Call it after the joins, since a field that plays no role may still be what they go by."""
        table.columns = [c for c in table.columns if not any(_answers_to(c, name) for name in self._ignored)]
        return table

    def allows(self, role: str, column: Column) -> bool:
        return role not in self._names or _answers_to(column, self._names[role])

    def path(self, table: Table, role: str) -> str:
        """Empty if the role was not given, or the table has nothing by that name."""
        return _path_of(table, self._names[role], role) if role in self._names else ""

    def roles(self, table: Table) -> dict[str, str]:
        paths = {role: self.path(table, role) for role in self._names.keys() - {"cards", "role", "round"}}
        return {role: path for role, path in paths.items() if path}

    def bankers(self, table: Table) -> list[Test]:
        """The given field may be a flag or a pointer, and the duels say how it marks the banker."""
        found = [table.nobody] if "role" in self.absent else possible_bankers(table)
        if not (path := self.path(table, "role")):
            return [one for one in found if one.path not in self._ignored]
        using = [one for one in found if path in (one.path, one.column and one.column.path)]
        return using or [Test(path, np.array([not is_nothing(value) for value in table.rows.follow(path)]))]

    def check(self, hands: Table, players: Table, bets: list[Column]) -> None:
        for role, name in self._names.items():
            is_found = role == "cards" or any(_answers_to(column, name) for column in bets)
            if not (is_found or self.path(hands, role) or self.path(players, role)):
                paths = listing([column.path for column in players.columns][:MOST_LISTED])
                message = Message(
                    "The log has nothing at %(path)s. It has %(paths)s.", path=quote(name), paths=paths
                )
                raise OptionError("bad_value", message, "columns")


def _path_of(table: Table, name: str, role: str) -> str:
    """Empty if the table has nothing by that name."""
    if named := [column for column in table.columns if _answers_to(column, name)]:
        is_own = role not in _OF_A_ROUND
        return min(named, key=lambda one: (one.per_round == is_own, one.path != name, "(" in one.path)).path
    names = name.split("+") if " + " not in name else []
    if names[1:] and all(parts := [_path_of(table, one, role) for one in names]):
        return f"{'join' if role == 'played_at' else ''}({', '.join(parts)})"
    for path in (into("", name), name):
        with suppress(ValueError):
            # A base may be given as unknown.
            if path == "None" or any(value is not None for value in table.rows.follow(path)):
                return path
    return ""


def _answers_to(column: Column, name: str) -> bool:
    return name in (column.path, column.name, re.sub(rf"\[({'|'.join(AXES)})\]", "", column.path))
