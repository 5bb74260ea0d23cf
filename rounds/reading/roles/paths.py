"""Follows a path, such as `seats[HAND].cards`, through many records at once.

Paths borrow Python's syntax so that its parser can read them. Nothing in one is ever run as Python.
"""

import ast
import inspect
import keyword
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice
from typing import Any, Self

from rounds.reading.records import Record
from rounds.reading.roles.values import OPERATORS, TRANSFORMS, Matches, child, entries, items, opened, text

# Each stands for every position or key, in turn, of the list or object that it first follows.
AXES = ("ROW", "ITEM", "HAND", "BETTOR", "BET")
RESERVED = {*AXES, "RECORD", "PREFIX", "RECORDS", "TABLES"}
# Far above any real path, and low enough for neither the parser nor we to overflow the stack.
LONGEST_PATH, DEEPEST_PATH = 20_000, 100

Key = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Step:
    """A function of other steps and of constants, with the axes that its value depends on."""

    apply: Callable[..., Any]
    operands: tuple[Any, ...]
    axes: frozenset[str]

    def walk(self) -> Iterator["Step"]:
        """Itself, after all that it needs."""
        for operand in self.operands:
            yield from operand.walk() if isinstance(operand, Step) else ()
        yield self


@dataclass(frozen=True)
class Join:
    """A look-up among the records of a table, or among those that have none, by some of their fields."""

    table: str
    key: Step


Find = Callable[[Join, Key], list[Any]]


@lru_cache(maxsize=1 << 15, typed=True)
def _step(apply: Callable[..., Any], *operands: Any) -> Step:
    """Equal steps are one object, so that paths which start alike share their work."""
    return Step(apply, operands, frozenset().union(*(one.axes for one in operands if isinstance(one, Step))))


# The steps whose values the rows bring with them. An axis that nothing has gone along is blank.
_GIVEN = {name: Step(lambda _: None, (name,), frozenset({name} & {*AXES})) for name in (*RESERVED, "find")}


class Rows:
    """Records, or the items along an axis. A step is taken once, at the outermost level that decides it."""

    def __init__(self, given: dict[str, list[Any]], owners: Sequence[int], parent: Self | None) -> None:
        self._given, self._parent = given, parent
        self._known = {_GIVEN[name]: values for name, values in given.items()}
        # For each row, the position of the parent's row that it is in.
        self.owners = owners

    @classmethod
    def of(cls, values: list[Any], prefixes: Sequence[str] = (), find: Find | None = None) -> "Rows":
        given = {"RECORD": values, "PREFIX": [*prefixes] or [""] * len(values), "find": [find] * len(values)}
        return cls(given, range(len(values)), None)

    @classmethod
    def of_records(cls, records: Sequence[Record], find: Find | None) -> "Rows":
        return cls.of([record.value for record in records], [record.prefix for record in records], find)

    def __len__(self) -> int:
        return len(self.owners)

    @property
    def records(self) -> Sequence[int]:
        """For each row, the position of its record."""
        return self.owners if self._parent is None else _picked(self._parent.records, self.owners)

    def follow(self, path: str | Step) -> list[Any]:
        return self._values(compiled(path) if isinstance(path, str) else path)

    def along(self, axis: str, path: str | Step | None, most: int | None = None) -> "Rows":
        """A row for each item of the list at this path. Without a path, each row is its own one item."""
        if not path:
            return Rows({axis: [None] * len(self)}, range(len(self)), self)
        lists = enumerate(self._values(_step(opened, compiled(path) if isinstance(path, str) else path)))
        every = ((at, key) for at, inside in lists for key, item in entries(inside) if item is not None)
        found = list(islice(every, most))
        return Rows({axis: [key for _at, key in found]}, [at for at, _key in found], self)

    def picked(self, positions: Sequence[int]) -> "Rows":
        """These rows, which share with the others all that is known of their parent."""
        given = {name: _picked(values, positions) for name, values in self._given.items()}
        return Rows(given, _picked(self.owners, positions), self._parent)

    def only(self, positions: Sequence[int]) -> "Rows":
        """These rows, with no more of their parents than they need."""
        given = {name: _picked(values, positions) for name, values in self._given.items()}
        if self._parent is None:
            return Rows(given, range(len(positions)), None)
        places: dict[int, int] = {}
        owners = [places.setdefault(self.owners[position], len(places)) for position in positions]
        return Rows(given, owners, self._parent.only(list(places)))

    def _values(self, step: Any) -> list[Any]:
        if not isinstance(step, Step):
            return [step] * len(self)
        if step not in self._known:
            if self._parent is not None and step.axes.isdisjoint(self._given):
                self._known[step] = _picked(self._parent._values(step), self.owners)
            elif step.apply is _each:
                self._known[step] = _each(self._values(step.operands[0]), step.operands[1])
            else:
                self._known[step] = list(map(step.apply, *map(self._values, step.operands)))
        return self._known[step]


def _picked(values: Sequence[Any], positions: Sequence[int]) -> list[Any]:
    return [values[position] for position in positions]


def _each(values: list[Any], step: Any) -> list[list[Any]]:
    """Unlike other steps it takes all the rows, to follow a path through all their items at once."""
    lists = list(map(items, values))
    found = iter(Rows.of([item for some in lists for item in some])._values(step))
    return [list(islice(found, len(some))) for some in lists]


@lru_cache(maxsize=1 << 13)
def compiled(path: str) -> Step:
    """Raises a ValueError that holds the piece that it cannot read."""
    with suppress(SyntaxError, RecursionError, MemoryError):
        if len(path) <= LONGEST_PATH:
            step = _read(ast.parse(path.strip(), mode="eval").body, DEEPEST_PATH)
            return step if isinstance(step, Step) else _step(OPERATORS[ast.Constant], step)
    raise ValueError(path)


def _read(node: ast.expr, depth: int) -> Any:
    """A step, or a constant."""
    if depth == 0:
        raise ValueError("…")
    read = partial(_read, depth=depth - 1)
    match node:
        case ast.Constant(value=None | int() | str() | float() as value):
            return Decimal(str(value)) if isinstance(value, float) else value
        case ast.Name(id=name) if name not in ("RECORDS", "TABLES"):
            return _GIVEN[name] if name in RESERVED else _step(child, _step(opened, _GIVEN["RECORD"]), name)
        case ast.Attribute(value=outer, attr=name):
            return _step(child, _step(opened, read(outer)), name)
        case ast.Subscript(value=outer, slice=ast.Compare() | ast.Tuple() as inner):
            return _join(outer, inner.elts if isinstance(inner, ast.Tuple) else [inner], read)
        case ast.Subscript(value=outer, slice=inner):
            return _step(child, _step(opened, read(outer)), read(inner))
        case ast.Tuple(elts=[_first, *_others] as members):
            lists = [
                read(one.value) if isinstance(one, ast.Starred) else _step(OPERATORS[ast.Tuple], read(one))
                for one in members
            ]
            return _step(OPERATORS[ast.Starred], *lists)
        case ast.Call(func=ast.Name(id="each"), args=[outer, inner], keywords=[]):
            return _step(_each, _step(opened, read(outer)), read(inner))
        case ast.Call(func=ast.Name(id=name), args=[_first, *_others] as arguments, keywords=[]):
            with suppress(KeyError, TypeError):
                inspect.signature(TRANSFORMS[name]).bind(*arguments)
                return _step(TRANSFORMS[name], *map(read, arguments))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _step(OPERATORS[ast.Sub], 0, read(operand))
        case ast.BinOp(one, sign, other) | ast.Compare(one, [sign], [other]) if type(sign) in OPERATORS:
            return _step(OPERATORS[type(sign)], read(one), read(other))
        case ast.BoolOp(op=either, values=values):
            return _step(OPERATORS[type(either)], *map(read, values))
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return _step(OPERATORS[ast.IfExp], read(test), read(body), read(otherwise))
    raise ValueError(ast.unparse(node))


def _join(outer: ast.expr, conditions: list[ast.expr], read: Callable[[ast.expr], Any]) -> Step:
    """In each condition, the left side is a field of the item and the right side one of the record."""
    tests = [one for one in conditions if isinstance(one, ast.Compare) and [*map(type, one.ops)] == [ast.Eq]]
    if not tests or tests != conditions:
        raise ValueError(", ".join(map(ast.unparse, conditions)))
    own = _step(_key, *(read(test.left) for test in tests))
    wanted = _step(_key, *(read(test.comparators[0]) for test in tests))
    match outer:
        case ast.Name(id="RECORDS"):
            return _step(_among_records, _GIVEN["find"], Join("", own), wanted)
        case ast.Attribute(ast.Name("TABLES"), name) | ast.Subscript(ast.Name("TABLES"), ast.Constant(name)):
            return _step(_among_records, _GIVEN["find"], Join(str(name), own), wanted)
    inside = _step(opened, read(outer))
    return _step(dict.get, _step(index_of, inside, _step(_each, inside, own)), wanted)


def _key(*values: Any) -> Key:
    return tuple(map(text, values))


def index_of(values: Any, keys: list[Key]) -> dict[Key, Matches]:
    """A blank matches nothing, not even another blank."""
    index: dict[Key, Matches] = {}
    for key, item in zip(keys, items(values), strict=True):
        if "" not in key:
            index.setdefault(key, Matches()).append(item)
    return index


def _among_records(find: Find | None, join: Join, key: Key) -> Matches | None:
    return Matches(find(join, key) if find else ()) or None


def list_along(axis: str, steps: Sequence[Step]) -> Step | None:
    """The first list that this axis follows in these paths."""
    every = (inner.operands for step in steps for inner in step.walk() if inner.apply is child)
    return next((outer for outer, key in every if key is _GIVEN[axis]), None)


def into(path: str, key: str | int) -> str:
    """The path of a field or a position within another. The record itself has the empty path."""
    is_name = isinstance(key, str) and key.isidentifier() and not keyword.iskeyword(key)
    # Python's parser would change a name that is not in this normal form.
    if is_name and unicodedata.is_normalized("NFKC", str(key)) and (path or key not in RESERVED):
        return f"{path}.{key}" if path else str(key)
    return f"{path or 'RECORD'}[{key!r}]"
