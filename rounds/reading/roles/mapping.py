"""Makes parts of rounds from records, by a table of roles and their paths."""

import os
import pickle
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import compress, groupby
from operator import itemgetter
from typing import Any

from rounds.core.staging import in_batches
from rounds.reading.records import Part, Record
from rounds.reading.roles.paths import AXES, Join, Key, Rows, Step, compiled, list_along
from rounds.reading.roles.values import cards_in, is_nothing, number, of_numbers, text
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, quote

_OF_A_ROUND = ("round", "played_at", "table", "base", "bid")
_OF_A_HAND = ("cards", "seat", "claimed_type")
_OF_A_PLAYER = ("paid", "player", "display_name", "robot", "tax", "balance", "bet")
_OF_A_BANKER = ("banker_player", "banker_paid")
_CONDITIONS = ("banks", "where", "ignore")
# An axis runs over the first list that it follows, in this order of the roles.
_PATHS = (*_OF_A_HAND, "banker", *_OF_A_PLAYER, *_OF_A_ROUND, "box", *_OF_A_BANKER, *_CONDITIONS)
_TABLES = ("boxes", "kinds", "fields", "otherwise")
# In the order in which they are written.
KEYS = ("from", *dict.fromkeys((*_OF_A_ROUND, *_PATHS)), "one_bet_a_record", *_TABLES)
# A few hundred ordinary records or rounds, which spreads the cost of each step and keeps memory flat.
CHARACTERS_AT_ONCE, ROUNDS_AT_ONCE = 200_000, 500

# The keys of a round, which no other field may take.
OWN_FIELDS = {*_OF_A_ROUND, "ref", "hands", "bettors", "partial", "hands_dealt", "card_codes"}
OWN_FIELDS |= {"rules", "rules_options"}

Fields = dict[str, Any]


class RoleMapping:
    def __init__(self, roles: Mapping[str, Any]) -> None:
        self._layouts = [_Roles(roles)]
        while roles := roles.get("otherwise", {}):
            self._layouts.append(_Roles(roles))
        self._joins = list(dict.fromkeys(join for layout in self._layouts for join in layout.joins))
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._files: dict[int, sqlite3.Connection] = {}

    def look_ahead(self, records: Iterator[Record]) -> None:
        """The records that joins look for wait in a temporary file, so that memory stays flat."""
        if not self._joins:
            return
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        with self._file() as file:
            file.executescript("PRAGMA synchronous = OFF; CREATE TABLE records (key, value)")
            for batch in _batches(records):
                for place, join in enumerate(self._joins):
                    values = [record.value for record in batch if record.table == join.table]
                    keyed = zip(Rows.of(values).follow(join.key), values, strict=True)
                    rows = ((ascii((place, key)), pickle.dumps(value)) for key, value in keyed if all(key))
                    file.executemany("INSERT INTO records VALUES (?, ?)", rows)
            file.execute("CREATE INDEX by_key ON records (key)")

    def _file(self) -> sqlite3.Connection:
        """A connection must not be carried over a fork, so each process has its own."""
        if self._folder and os.getpid() not in self._files:
            self._files[os.getpid()] = sqlite3.connect(f"{self._folder.name}/joined", check_same_thread=False)
        return self._files[os.getpid()]

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, Iterable[Part]]]:
        """A record that is only there to be joined to, or is to be ignored, is neither given nor skipped."""
        joined = {join.table for join in self._joins} - {""}
        for batch in _batches(records):
            parts: dict[int, Iterable[Part]] = {}
            ignored = {at for at, record in enumerate(batch) if record.table in joined}
            for layout in self._layouts:
                left = [at for at, record in enumerate(batch) if at not in parts and layout.takes(record)]
                rows = Rows.of_records([batch[at] for at in left], self._find)
                ignored.update(compress(left, layout.holds("ignore", rows)))
                for position, group in groupby(layout.parts(rows), itemgetter(0)):
                    parts[left[position]] = own = map(itemgetter(1), group)
                    if len(batch) == 1:
                        break  # A long document's parts are made only as they are needed.
                    parts[left[position]] = list(own)
            for at, record in enumerate(batch):
                if at in parts or at not in ignored:
                    yield record, parts.get(at, [])

    def _find(self, join: Join, key: Key) -> list[Any]:
        query = "SELECT value FROM records WHERE key = ? ORDER BY rowid"
        rows = self._file().execute(query, [ascii((self._joins.index(join), key))])
        # Exports that overlap hold a record twice.
        return [pickle.loads(value) for (value,) in dict.fromkeys(rows)]


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    return in_batches(records, CHARACTERS_AT_ONCE, lambda record: len(record.text), CHARACTERS_AT_ONCE)


class _Roles:
    """The roles of one layout. A log may have several."""

    def __init__(self, roles: Mapping[str, Any]) -> None:
        _check(roles)
        self._roles = roles
        self._steps = {role: _compiled(role, roles[role]) for role in _PATHS if role in roles}
        self._fields = {name: _compiled(name, path) for name, path in roles.get("fields", {}).items()}
        every = [*self._steps.values(), *self._fields.values()]
        self._lists = {axis: list_along(axis, every) for axis in AXES}
        operands = (operand for step in every for inner in step.walk() for operand in inner.operands)
        self.joins = [operand for operand in operands if isinstance(operand, Join)]

    def takes(self, record: Record) -> bool:
        tables = self._roles.get("from")
        return not tables or record.table in (tables if isinstance(tables, list) else [tables])

    def holds(self, condition: str, rows: Rows, *, default: bool = False) -> list[bool]:
        step = self._steps.get(condition)
        return [not is_nothing(value) for value in rows.follow(step)] if step else [default] * len(rows)

    def _along(self, axis: str, rows: Rows) -> Rows:
        return rows.along(axis, self._lists[axis])

    def _values(self, rows: Rows, roles: Iterable[str]) -> list[Fields]:
        """For each row, the values of such of these roles as the layout has."""
        found: list[Fields] = [{} for _row in range(len(rows))]
        for role in filter(self._steps.__contains__, roles):
            values, as_read = rows.follow(self._steps[role]), _AS_READ.get(role)
            for fields, value in zip(found, map(as_read, values) if as_read else values, strict=True):
                fields[role] = value
        return found

    def parts(self, records: Rows) -> Iterator[tuple[int, Part]]:
        """Each part, after the position of its record."""
        units = self._along("ROW", records)
        units = self._along("ITEM", units) if self._lists["ITEM"] else units
        for start in range(0, len(units), ROUNDS_AT_ONCE):
            some = units.picked(range(len(units))[start : start + ROUNDS_AT_ONCE])
            positions = some.records
            yield from ((positions[unit], part) for unit, part in self._parts(some))

    def _parts(self, units: Rows) -> Iterator[tuple[int, Part]]:
        seats, steps, is_shared = self._along("HAND", units), self._steps, "box" in self._steps
        hands = self._values(seats, _OF_A_HAND if is_shared else (*_OF_A_HAND, *_OF_A_PLAYER))
        # A record may not know who banks, so only being the banker is said.
        for hand in compress(hands, self.holds("banker", seats)):
            hand |= {"banker": True, "bet": None} if "bet" in hand else {"banker": True}
        # A seat that won or lost without cards is kept, so that its round is refused and not misjudged.
        ours = compress(range(len(seats)), self.holds("where", seats, default=True))
        taken = (at for at in ours if hands[at]["cards"] or number(hands[at].get("paid")))
        groups = (list(group) for _unit, group in groupby(taken, seats.owners.__getitem__))
        dealt = [group for group in groups if any(hands[at]["cards"] for at in group)]
        # The fields of a round are read at its banker's hand, whose bid is the one that counts.
        chosen = [next((at for at in group if "banker" in hands[at]), group[0]) for group in dealt]
        rows = seats.picked(chosen)
        rounds = self._values(rows, _OF_A_ROUND)
        for name, step in self._fields.items():
            for part, value in zip(rounds, rows.follow(step), strict=True):
                part[name] = text(value)
        bettors, bankers = self._bettors(units) if is_shared else ({}, {})
        for group, at, part in zip(dealt, chosen, rounds, strict=True):
            unit, own = seats.owners[at], [hands[at] for at in group]
            part["ref"], part["hands"], bid = part.pop("round"), own, part.pop("bid", 1)
            if is_shared:
                part["bettors"] = list(bettors.get(unit, {}).values())
                own.sort(key=lambda hand: number(hand.get("seat")) or 0)
                hands[at] |= bankers.get(unit, {}) if "banker" in hands[at] else {}
                is_whole = all(bettor.get("player") and bettor["bets"] for bettor in part["bettors"])
            else:
                part |= {"bid": bid} if "banker" in hands[at] and "bet" in steps else {}
                is_whole = all(one.get("player") and ("banker" in one or text(one.get("bet"))) for one in own)
            yield unit, part if is_whole else part | {"partial": True}

    def _bettors(self, units: Rows) -> tuple[dict[int, dict[object, Fields]], dict[int, Fields]]:
        """Each unit's bettors, and its human banker. One who is listed for each bet gets their sum."""
        rows = self._along("BETTOR", units)
        listed, stakes = self._values(rows, _OF_A_PLAYER[:-1]), self._along("BET", rows)
        for owner, stake in zip(stakes.owners, self._values(stakes, ("bet", "box")), strict=True):
            if not is_nothing(stake.get("bet")):
                seat, kind = (self._roles.get(table, {}).get(stake["box"]) for table in ("boxes", "kinds"))
                bet = {"seat": seat or stake["box"], "bet": stake["bet"], "kind": kind}
                listed[owner].setdefault("bets", []).append(bet)
        bettors: dict[int, dict[object, Fields]] = defaultdict(dict)
        bankers = {
            unit: {"player": banker["banker_player"], "paid": banker.get("banker_paid")}
            for unit, banker in zip(rows.owners, self._values(rows, _OF_A_BANKER), strict=True)
            if not is_nothing(banker.get("banker_player"))
        }
        for unit, bettor, banks in zip(rows.owners, listed, self.holds("banks", rows), strict=True):
            if not banks and (bettor.setdefault("bets", []) or not is_nothing(bettor.get("paid"))):
                same = bettors[unit].setdefault(bettor.get("player") or len(bettors[unit]), bettor)
                same |= {"piece": True} if self._roles.get("one_bet_a_record") else {}
                if same is not bettor:
                    same["bets"] += bettor["bets"]
                    for role in same.keys() & {"paid", "tax"}:
                        same[role] = of_numbers(lambda *amounts: sum(amounts), same[role], bettor[role])
        return bettors, bankers


def _id_of(value: Any) -> str:
    """An id that has several parts is missing if any of them is."""
    parts = list(map(text, value if isinstance(value, list) else [value]))
    return "/".join(parts) if all(parts) else ""


# Text that is compared is made alike first.
_AS_READ: dict[str, Callable[[Any], Any]] = {"cards": cards_in, "round": _id_of, "table": _id_of}
_AS_READ |= dict.fromkeys(("player", "display_name", "banker_player", "box"), text)


def _compiled(role: str, path: object) -> Step:
    try:
        return compiled(path if isinstance(path, str) else repr(path))
    except ValueError as error:
        piece = quote(str(error))
    raise _error(Message("The path of %(role)s cannot be read at %(piece)s.", role=role, piece=piece))


def _check(roles: Mapping[str, Any]) -> None:
    for key, value in roles.items():
        if key not in KEYS:
            names = {"key": quote(key), "known": listing(KEYS)}
            raise _error(Message("roles has no key %(key)s. Its keys are %(known)s.", **names))
        if key in _TABLES and not isinstance(value, Mapping):
            raise _error(Message("In roles, %(key)s is a table.", key=key))
    for role in ("round", "cards"):
        if role not in roles:
            raise _error(Message("roles needs a path for %(role)s.", role=role))
    for name in OWN_FIELDS.intersection(roles.get("fields", ())):
        raise _error(Message("In roles, a field cannot be called %(name)s. Give it another name.", name=name))


def _error(message: Message) -> OptionError:
    return OptionError("bad_value", message, "roles")
