"""Turns a path, such as `seats[HAND].cards`, into a function of a record.

Paths borrow Python's syntax so that its parser can read them. Nothing in one is ever run as Python.
"""

import ast
import inspect
import keyword
import operator
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce
from typing import Any, Protocol

from rounds.reading.roles.values import TRANSFORMS, Matches, child, is_nothing, items, number, text

# Each stands for every position or key, in turn, of the list or object that it first follows.
AXES = ("GROUP", "ROW", "HAND", "BETTOR", "BET")
_RESERVED = {*AXES, "RECORD", "PREFIX", "RECORDS", "TABLES"}
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# Far above any real path, and low enough for neither the parser nor the functions to overflow the stack.
LONGEST_PATH, DEEPEST_PATH = 5000, 60


class Others(Protocol):
    """The other records of the log, for joins."""

    def find(self, join: "Join", key: tuple[str, ...]) -> list[Any]: ...


@dataclass(slots=True)
class Scope:
    """Where a path is followed: a record, and a key for each axis."""

    value: Any
    prefix: str = ""
    others: Others | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    # What joins have found in this record, which every hand would otherwise look for again.
    joined: dict[object, Any] = field(default_factory=dict)

    # The items that have been reached from this very scope, which several roles share.
    reached: dict[Any, Any] = field(default_factory=dict)

    def at(self, axis: str, key: Any) -> "Scope":
        return Scope(self.value, self.prefix, self.others, {**self.keys, axis: key}, self.joined)


Getter = Callable[[Scope], Any]


@dataclass(frozen=True, eq=False)
class Join:
    """The fields by which items are looked up. Among other records, `table` says which."""

    fields: Sequence[Getter]
    table: str = ""

    def key_of(self, item: Any) -> tuple[str, ...]:
        scope = Scope(item)
        return tuple([text(get(scope)) for get in self.fields])


class Paths:
    """Compiles the paths of one mapping, and notes their axes and their joins to other records."""

    def __init__(self) -> None:
        self.axes: dict[str, Getter] = {}
        self.outer_joins: list[Join] = []
        self._getters: dict[str, Getter] = {}
        self._joins: dict[tuple[str, ...], Join] = {}

    def compile(self, path: str) -> Getter:
        """Raises a ValueError that holds the piece that it cannot read."""
        if path not in self._getters:
            self._getters[path] = self._getter(_parsed(path))
        return self._getters[path]

    def _getter(self, node: ast.expr) -> Getter:
        if (spelling := ast.unparse(node)) not in self._getters:
            get = self._new_getter(node)
            self._getters[spelling] = (
                _remembering(get) if isinstance(node, ast.Subscript | ast.Tuple) else get
            )
        return self._getters[spelling]

    def _new_getter(self, node: ast.expr) -> Getter:
        match node:
            case ast.Constant(value=None | int() | str() | float() as value):
                constant = Decimal(str(value)) if isinstance(value, float) else value
                return lambda _scope: constant
            case ast.Name(id=name) if name not in ("RECORDS", "TABLES"):
                return _named(name)
            case ast.Attribute(value=outer, attr=name):
                get = self._getter(outer)
                return lambda scope: child(get(scope), name)
            case ast.Subscript(value=outer, slice=ast.Compare() as condition):
                return self._join(outer, [condition])
            case ast.Subscript(value=outer, slice=ast.Tuple(elts=conditions)):
                return self._join(outer, conditions)
            case ast.Subscript(value=outer, slice=inner):
                get, get_key = self._getter(outer), self._getter(inner)
                if isinstance(inner, ast.Name) and inner.id in AXES:
                    self.axes.setdefault(inner.id, get)
                return lambda scope: child(get(scope), get_key(scope))
            case ast.Tuple(elts=members):
                return self._listed(members)
            case ast.Call(func=ast.Name(id="each"), args=[outer, inner], keywords=[]):
                get, get_own = self._getter(outer), self._getter(inner)
                return lambda scope: [get_own(Scope(item)) for item in items(get(scope))]
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if _takes(name, arguments):
                transform, getters = TRANSFORMS[name], [self._getter(argument) for argument in arguments]
                return lambda scope: transform(*[get(scope) for get in getters])
        return self._operation(node)

    def _operation(self, node: ast.expr) -> Getter:
        match node:
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._getter(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _ARITHMETIC:
                one, other, apply = self._getter(left), self._getter(right), _ARITHMETIC[type(sign)]
                return lambda scope: _calculated(apply, number(one(scope)), number(other(scope)))
            case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as sign], comparators=[right]):
                one, other, wanted = self._getter(left), self._getter(right), isinstance(sign, ast.Eq)
                return lambda scope: (text(one(scope)) == text(other(scope))) == wanted
            case ast.BoolOp(op=sign, values=values):
                getters, goes_on = [self._getter(value) for value in values], isinstance(sign, ast.Or)
                return lambda scope: reduce(
                    lambda value, get: get(scope) if is_nothing(value) == goes_on else value,
                    getters[1:],
                    getters[0](scope),
                )
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                holds, one, other = self._getter(test), self._getter(body), self._getter(otherwise)
                return lambda scope: other(scope) if is_nothing(holds(scope)) else one(scope)
        raise ValueError(ast.unparse(node))

    def _listed(self, members: list[ast.expr]) -> Getter:
        """A list of the members. A star puts in all the items of one."""
        getters = [
            (True, self._getter(member.value))
            if isinstance(member, ast.Starred)
            else (False, self._getter(member))
            for member in members
        ]
        return lambda scope: [
            item for starred, get in getters for item in (items(get(scope)) if starred else (get(scope),))
        ]

    def _join(self, outer: ast.expr, conditions: list[ast.expr]) -> Getter:
        """In each condition, the left side is a field of the item and the right side one of the record."""
        own, wanted = [], []
        for condition in conditions:
            if not isinstance(condition, ast.Compare) or [*map(type, condition.ops)] != [ast.Eq]:
                raise ValueError(ast.unparse(condition))
            own.append(condition.left)
            wanted.append(self._getter(condition.comparators[0]))
        table = _table_named(outer)
        name = tuple(map(ast.unparse, (outer, *own)))
        if name not in self._joins:
            self._joins[name] = Join([self._getter(left) for left in own], table or "")
            self.outer_joins += [] if table is None else [self._joins[name]]
        join, get = self._joins[name], self._getter(outer) if table is None else None

        def find(scope: Scope) -> Matches | None:
            key = tuple([text(get_wanted(scope)) for get_wanted in wanted])
            if "" in key:
                return None
            return _among_items(scope, join, get(scope)).get(key) if get else _among_records(scope, join, key)

        return find


def _parsed(path: str) -> ast.expr:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        if (
            len(path) <= LONGEST_PATH
            and _depth(tree := ast.parse(path.strip(), mode="eval").body) <= DEEPEST_PATH
        ):
            return tree
    raise ValueError(path)


def _remembering(get: Getter) -> Getter:
    def remembered(scope: Scope) -> Any:
        if get not in scope.reached:
            scope.reached[get] = get(scope)
        return scope.reached[get]

    return remembered


def _among_items(scope: Scope, join: Join, container: Any) -> dict[tuple[str, ...], Matches]:
    if (join, id(container)) not in scope.joined:
        index: dict[tuple[str, ...], Matches] = {}
        for item in items(container):
            index.setdefault(join.key_of(item), Matches()).append(item)
        # The container is kept too, so that no other can get its id.
        scope.joined[join, id(container)] = index, container
    return scope.joined[join, id(container)][0]  # type: ignore[no-any-return]


def _among_records(scope: Scope, join: Join, key: tuple[str, ...]) -> Matches | None:
    if (join, key) not in scope.joined:
        scope.joined[join, key] = Matches(scope.others.find(join, key) if scope.others else ())
    return scope.joined[join, key] or None


def _named(name: str) -> Getter:
    if name in AXES:
        return lambda scope: scope.keys.get(name)
    if name in ("RECORD", "PREFIX"):
        return operator.attrgetter("value" if name == "RECORD" else "prefix")
    return lambda scope: child(scope.value, name)


def _table_named(node: ast.expr) -> str | None:
    match node:
        case ast.Name(id="RECORDS"):
            return ""
        case (
            ast.Attribute(value=ast.Name(id="TABLES"), attr=name)
            | ast.Subscript(value=ast.Name(id="TABLES"), slice=ast.Constant(value=str(name)))
        ):
            return name
    return None


def _takes(name: str, arguments: list[ast.expr]) -> bool:
    try:
        inspect.signature(TRANSFORMS[name]).bind(*arguments)
    except (KeyError, TypeError):
        return False
    return True


def _calculated(apply: Callable[[Any, Any], Any], one: Any, other: Any) -> Any:
    if one is None or other is None:
        return None
    if apply is operator.truediv:
        return Decimal(one) / other if other else None
    return apply(one, other)


def _depth(node: ast.AST) -> int:
    return 1 + max(map(_depth, ast.iter_child_nodes(node)), default=0)


def into(path: str, key: str | int) -> str:
    """The path of a field or a position within another. The record itself has the empty path."""
    is_name = isinstance(key, str) and key.isidentifier() and not keyword.iskeyword(key)
    # Python's parser would change a name that is not in this normal form.
    if is_name and unicodedata.is_normalized("NFKC", str(key)) and (path or key not in _RESERVED):
        return f"{path}.{key}" if path else str(key)
    return f"{path or 'RECORD'}[{key!r}]"
