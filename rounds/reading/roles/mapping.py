"""Makes parts of rounds from records, by a table of roles and their paths."""

import pickle
import re
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rounds.reading.records import Part, Record
from rounds.reading.roles.paths import Getter, Join, Paths, Scope
from rounds.reading.roles.values import entries, is_nothing, items, number, opened, text
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, quote

# An axis runs over the first list that it follows, so these roles are compiled in this order.
_OF_A_HAND = ("cards", "seat", "claimed_type")
_OF_A_PLAYER = ("paid", "bet", "player", "display_name", "robot", "tax", "balance")
_OF_A_ROUND = ("round", "played_at", "table", "base", "bid")
_CONDITIONS = ("banker", "where", "own", "banks", "ignore")
_PATHS = (*_OF_A_HAND, *_OF_A_PLAYER, *_OF_A_ROUND, *_CONDITIONS, "box")
_TABLES = ("boxes", "kinds", "fields", "otherwise")
# In the order in which they are written.
KEYS = ("from", *_OF_A_ROUND, *_OF_A_HAND, *_OF_A_PLAYER, *_CONDITIONS, "box", "one_bet_a_record", *_TABLES)
# The keys of a round in our JSON, which no other field may take.
OWN_FIELDS = frozenset(
    (
        *_OF_A_ROUND,
        "ref",
        "hands",
        "bettors",
        "partial",
        "hands_dealt",
        "rules",
        "rules_options",
        "card_codes",
    )
)
_WORD = re.compile(r"[^\W_]+")


class RoleMapping:
    def __init__(self, roles: Mapping[str, Any]) -> None:
        self._layouts = [_Layout(roles)]
        while roles := roles.get("otherwise", {}):
            self._layouts.append(_Layout(roles))
        self._joins = [join for layout in self._layouts for join in layout.paths.outer_joins]
        self._others: _StoredRecords | None = None

    def look_ahead(self, records: Iterator[Record]) -> None:
        if self._joins:
            self._others = _StoredRecords(self._joins, records)

    def parts(self, records: Iterable[Record]) -> Iterator[tuple[Record, list[Part]]]:
        """A record that is only there to be joined to is neither given nor skipped."""
        for record in records:
            scope = Scope(record.value, record.prefix, self._others)
            layouts = [
                layout for layout in self._layouts if not layout.tables or record.table in layout.tables
            ]
            parts = next(filter(None, (layout.parts(scope) for layout in layouts)), [])
            if parts or not (self._is_joined(record) or any(layout.ignores(scope) for layout in layouts)):
                yield record, parts

    def _is_joined(self, record: Record) -> bool:
        return bool(record.table) and any(join.table == record.table for join in self._joins)


class _StoredRecords:
    """The records that joins look for. They wait in a temporary file, so that memory stays flat."""

    def __init__(self, joins: list[Join], records: Iterator[Record]) -> None:
        self._numbers = {join: number for number, join in enumerate(joins)}
        self._file = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._file.close)
        self._file.execute("CREATE TABLE records (key, value)")
        rows = (
            (ascii((number, key)), pickle.dumps(record.value))
            for record in records
            for join, number in self._numbers.items()
            if join.table == record.table and "" not in (key := join.key_of(record.value))
        )
        self._file.executemany("INSERT INTO records VALUES (?, ?)", rows)
        self._file.execute("CREATE INDEX by_key ON records (key)")

    def find(self, join: Join, key: tuple[str, ...]) -> list[Any]:
        query = "SELECT value FROM records WHERE key = ? ORDER BY rowid"
        rows = self._file.execute(query, [ascii((self._numbers[join], key))])
        # Exports that overlap hold a record twice.
        return [pickle.loads(value) for (value,) in dict.fromkeys(rows)]


class _Layout:
    def __init__(self, roles: Mapping[str, Any]) -> None:
        _check(roles)
        tables = roles.get("from", [])
        self.tables, self.paths = tables if isinstance(tables, list) else [tables], Paths()
        self._get = {role: self._compiled(role, roles[role]) for role in _PATHS if role in roles}
        self._fields = {name: self._compiled(name, path) for name, path in roles.get("fields", {}).items()}
        self._boxes, self._kinds = roles.get("boxes", {}), roles.get("kinds", {})
        self._is_shared, self._in_pieces = "box" in roles, bool(roles.get("one_bet_a_record"))
        self._of_a_hand, self._of_a_player = (
            [(role, self._get[role]) for role in some if role in roles]
            for some in (_OF_A_HAND[1:], _OF_A_PLAYER)
        )
        # Where a record has every hand, it may have a claim for its own alone.
        self._of_own = (
            {"claimed_type"} if "own" in roles and "HAND" not in roles.get("claimed_type", "") else set()
        )

    def _compiled(self, role: str, path: object) -> Getter:
        try:
            return self.paths.compile(path if isinstance(path, str) else repr(path))
        except ValueError as error:
            message = Message(
                "The path of %(role)s cannot be read at %(piece)s.", role=role, piece=quote(str(error))
            )
            raise _error(message) from None

    def ignores(self, scope: Scope) -> bool:
        return self._holds("ignore", scope, default=False)

    def parts(self, record: Scope) -> list[Part]:
        rows = (row for group in self._along("GROUP", record) for row in self._along("ROW", group))
        return [part for row in rows if (part := self._part(row))]

    def _along(self, axis: str, scope: Scope) -> list[Scope]:
        get = self.paths.axes.get(axis)
        return [scope.at(axis, key) for key, _item in entries(get(scope))] if get else [scope]

    def _value(self, role: str, scope: Scope) -> Any:
        return self._get[role](scope) if role in self._get else None

    def _holds(self, condition: str, scope: Scope, *, default: bool) -> bool:
        return not is_nothing(self._get[condition](scope)) if condition in self._get else default

    def _part(self, row: Scope) -> Part | None:
        scopes = [scope for scope in self._along("HAND", row) if self._holds("where", scope, default=True)]
        dealt = [(scope, hand) for scope in scopes if (hand := self._hand(scope))]
        if not any(hand["cards"] for _scope, hand in dealt):
            return None
        first, hands = dealt[0][0], [hand for _scope, hand in dealt]
        part: Part = {name: value for name, get in self._fields.items() if (value := text(get(first)))}
        part |= {"ref": _joined(self._value("round", first), "/"), "hands": hands}
        if "played_at" in self._get:
            part["played_at"] = self._value("played_at", first)
        if "table" in self._get:
            part["table"] = _joined(self._value("table", first), "/")
        if "base" in self._get:
            part["base"] = self._value("base", first)
        if self._is_shared:
            return part | self._bettors(row, hands)
        for scope, hand in dealt:
            if hand["banker"] and self._holds("own", scope, default=True) and "bet" in self._get:
                part["bid"] = self._value("bid", scope) if "bid" in self._get else 1
        if not all(hand.get("player") and (hand["banker"] or text(hand.get("bet"))) for hand in hands):
            part["partial"] = True
        return part

    def _hand(self, scope: Scope) -> dict[str, Any] | None:
        hand = {"cards": cards_in(self._get["cards"](scope))}
        is_own = not self._is_shared and self._holds("own", scope, default=True)
        # A seat that won or lost without cards is kept, so that its round is refused and not misjudged.
        if not hand["cards"] and (not is_own or is_nothing(self._value("paid", scope))):
            return None
        hand |= {role: get(scope) for role, get in self._of_a_hand if is_own or role not in self._of_own}
        hand["banker"] = self._holds("banker", scope, default=False)
        if is_own:
            hand |= self._player(scope)
        if "bet" in self._get and not self._is_shared and (hand["banker"] or not is_own):
            hand["bet"] = None
        return hand

    def _player(self, scope: Scope) -> dict[str, Any]:
        player = {role: get(scope) for role, get in self._of_a_player}
        return player | {role: text(player[role]) for role in ("player", "display_name") if role in player}

    def _bettors(self, row: Scope, hands: list[dict[str, Any]]) -> Part:
        """A bettor who is listed once for each bet gets them all, with the sum of their results."""
        bettors: dict[object, dict[str, Any]] = {}
        for scope in self._along("BETTOR", row):
            bettor = self._player(scope)
            bettor.pop("bet", None)
            if self._holds("banks", scope, default=False):
                for hand in hands:
                    hand |= {"player": bettor.get("player")} if hand["banker"] else {}
                continue
            bets = [bet for own in self._along("BET", scope) if (bet := self._bet(own))]
            if not bets and is_nothing(bettor.get("paid")):
                continue
            same = bettors.setdefault(bettor.get("player") or len(bettors), bettor)
            same["bets"] = same.get("bets", []) + bets
            for role in ("paid", "tax") if same is not bettor else ():
                amounts = number(same.get(role)), number(bettor.get(role))
                same[role] = None if None in amounts else sum(filter(None, amounts))
            if self._in_pieces:
                same["piece"] = True
        is_whole = all(bettor.get("player") and bettor["bets"] for bettor in bettors.values())
        return {"bettors": list(bettors.values())} | ({} if is_whole else {"partial": True})

    def _bet(self, scope: Scope) -> dict[str, Any] | None:
        amount, label = self._value("bet", scope), text(self._get["box"](scope))
        if is_nothing(amount):
            return None
        return {"seat": self._boxes.get(label, label), "bet": amount, "kind": self._kinds.get(label)}


def cards_in(value: Any) -> Any:
    """Cards as `read_round` takes them. None for an empty seat, whose cards are blank or all one filler."""
    if opened(value) is None:
        words = _WORD.findall(written := text(value))
        is_filler = len(set(words)) <= 1 and (len(words) != 1 or len(set(words[0])) == 1)
        return None if is_filler or written == "NULL" else written
    cards = [text(card) for card in items(value)]
    return cards if len(set(cards)) > 1 else None


def _joined(value: Any, mark: str) -> str:
    """An id that has several parts is missing if any of them is."""
    parts = [text(piece) for piece in value] if isinstance(value, list) else [text(value)]
    return mark.join(parts) if all(parts) else ""


def _check(roles: Mapping[str, Any]) -> None:
    for key, value in roles.items():
        if key not in KEYS:
            message = Message(
                "roles has no key %(key)s. Its keys are %(known)s.", key=quote(key), known=listing(KEYS)
            )
            raise _error(message)
        if key in _TABLES and not isinstance(value, Mapping):
            raise _error(Message("In roles, %(key)s is a table.", key=key))
    for role in ("round", "cards"):
        if role not in roles:
            raise _error(Message("roles needs a path for %(role)s.", role=role))
    for name in OWN_FIELDS.intersection(roles.get("fields", ())):
        raise _error(Message("In roles, a field cannot be called %(name)s. Give it another name.", name=name))


def _error(message: Message) -> OptionError:
    return OptionError("bad_value", message, "roles")
