"""Opens the values in a record, and holds the transforms that a path may name.

Nothing here raises on a strange value. What cannot be opened is None, and `read_round` says what is missing.
"""

import ast
import binascii
import json
import operator
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache, partial
from itertools import chain, zip_longest
from typing import Any

from rounds.core.times import time_in
from rounds.reading.roles.printed import fields_in
from rules import RulesError, parse_amount
from rules.engine.amounts import POINT

# Records are searched to this depth, which is twice what wrappers within an envelope need.
DEEPEST = 16

_NUMBER = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]{1,30})?")
# As spreadsheets write them, such as (1,500.00) or 1.5E+3.
_AMOUNT = re.compile(r"\W{0,3}[0-9]([0-9,.]|[\s'’][0-9]{3}){0,20}(E[-+]?[0-9]+)?\W?", re.IGNORECASE)
_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)\.0+")
_WORD = re.compile(r"[^\W_]+")
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _name: None)

Container = dict[str, Any] | list[Any]


class Matches(list[Any]):
    """The items that a join has found. A field of theirs is that of the first one that has it."""


def opened(value: Any) -> Container | None:
    """A list or an object, which may be JSON inside text. An object may have text before it, as in a log."""
    if isinstance(value, dict | list):
        return value
    for start in (0, value.find("{")) if isinstance(value, str) and value.endswith(("}", "]", "\n")) else ():
        with suppress(ValueError, RecursionError, ArithmeticError):
            if start >= 0 and isinstance(inside := _DECODER.decode(value[start:]), dict | list):
                return inside
    return None


def child(inside: Container | None, key: Any) -> Any:
    """A list is the same as an object that is keyed by position, from 1."""
    if isinstance(inside, dict):
        return inside.get(key if type(key) is str else text(key))
    if type(inside) is Matches and type(key) is str:
        return next((found for item in inside if (found := child(opened(item), key)) not in (None, "")), None)
    position = key if type(key) is int else number(key)
    return inside[position - 1] if inside and type(position) is int and 0 < position <= len(inside) else None


def entries(value: Any) -> Iterable[tuple[Any, Any]]:
    inside = opened(value) or []
    return inside.items() if isinstance(inside, dict) else enumerate(inside, start=1)


def items(value: Any) -> list[Any]:
    inside = opened(value) or []
    return list(inside.values()) if isinstance(inside, dict) else inside


def text(value: Any) -> str:
    """The form in which values are compared, so that 7, 7.0 and "7" are equal."""
    if type(value) is int:
        return str(value)
    written = "" if value is None else str(value).lower() if type(value) is bool else str(value)
    return whole[1] if written[-1:] == "0" and (whole := _WHOLE_FLOAT.fullmatch(written)) else written


def number(value: Any) -> int | Decimal | None:
    return value if type(value) is int else _number_in(text(value).strip()[:80])


@lru_cache(maxsize=4096)
def _number_in(written: str) -> int | Decimal | None:
    if found := _NUMBER.fullmatch(written):
        return Decimal(written) if found[1] else int(written)
    with suppress(RulesError):
        return Decimal(parse_amount(written)) / POINT if _AMOUNT.fullmatch(written) else None
    return None


def is_nothing(value: Any) -> bool:
    """Whether it is blank, false or zero, however that is written."""
    return not value or (isinstance(value, str) and (number(value) == 0 or value in ("false", "NULL", "\\N")))


def cards_in(value: Any) -> Any:
    """Cards as `read_round` takes them. None for an empty seat, whose cards are blank or all one filler."""
    if (inside := opened(value)) is None:
        words = _WORD.findall(written := text(value))
        is_filler = len(set(words)) <= 1 and (len(words) != 1 or len(set(words[0])) == 1)
        return None if is_filler or written == "NULL" else written
    # A card may be a pair of its suit and its rank.
    cards = [
        card if type(card) is int else join(*card) if type(card) is list and len(card) == 2 else text(card)
        for card in items(inside)
    ]
    return cards if len(set(cards)) > 1 else None


def split(value: Any, mark: Any) -> list[str] | None:
    written = text(value).strip().removesuffix(text(mark))
    return [piece.strip() for piece in written.split(text(mark))] if written and text(mark) else None


def pairs(value: Any) -> dict[str, Any] | None:
    return fields_in(text(value))


def part(value: Any, first: Any, count: Any = None) -> Any:
    """So many characters or items from the first that is named, or all from there on."""
    whole = text(value) if opened(value) is None else items(value)
    start, length = number(first), len(whole) if count is None else number(count)
    if type(start) is not int or type(length) is not int or start < 1:
        return None
    return whole[start - 1 :][:length] or None


def cut(value: Any, width: Any) -> list[Any] | None:
    """Text or a list, in pieces of one width."""
    whole, step = part(value, 1), number(width)
    if whole is None or type(step) is not int or step < 1:
        return None
    return [whole[start : start + step] for start in range(0, len(whole), step)]


def flat(*values: Any) -> list[Any]:
    """One list of all that is in these, and in their items, without blanks."""
    for _depth in range(2):
        values = tuple(chain(*([one] if opened(one) is None else items(one) for one in values)))
    return [value for value in values if value not in (None, "")]


def join(*values: Any) -> str:
    return "_".join("_".join(text(value).split()) for value in values)


def _decoded(decode: Callable[[str], bytes], value: Any) -> Any:
    """The JSON that the bytes hold, or else their numbers."""
    try:
        data = decode(text(value))
    except ValueError:
        return None
    return opened(data.decode(errors="replace")) or list(data) or None


def signed(value: Any) -> Any:
    """A loss that was printed as an unsigned number of 32 or 64 bits."""
    amount = number(value)
    for bits in (32, 64):
        if type(amount) is int and 1 << bits - 1 <= amount < 1 << bits:
            return amount - (1 << bits)
    return value


def long(value: Any) -> Any:
    """A number of 64 bits in two halves, as JavaScript's libraries write it."""
    low, high = (value.get("low") or 0, value.get("high") or 0) if isinstance(value, dict) else (None, None)
    return (high << 32) + low % (1 << 32) if type(low) is int and type(high) is int else value


def total(values: Any) -> int | Decimal | None:
    amounts = [amount for value in items(values) if (amount := number(value)) is not None]
    return sum(amounts) if amounts else None


def of_numbers(apply: Callable[..., Any], *values: Any) -> Any:
    """Arithmetic, whose result is missing where any of its numbers is."""
    amounts = list(map(number, values))
    with suppress(ArithmeticError):
        return None if None in amounts else apply(*amounts)
    return None


TRANSFORMS: dict[str, Callable[..., Any]] = {
    **{
        transform.__name__: transform
        for transform in (split, pairs, part, cut, flat, join, signed, long, total)
    },
    "hex": partial(_decoded, lambda written: bytes.fromhex(written.removeprefix("0x").removeprefix("\\x"))),
    "base64": partial(_decoded, partial(binascii.a2b_base64, strict_mode=True)),
    "abs": lambda value: of_numbers(abs, value),
    "max": lambda one, other: of_numbers(max, one, other),
    "time": lambda value: time_in(text(value)) or None,
    "place": lambda values, wanted: next(
        (at for at, item in entries(values) if text(item) == text(wanted)), None
    ),
    "zip": lambda *lists: [list(row) for row in zip_longest(*map(items, lists))],
}

# What Python's syntax means in a path.
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: partial(of_numbers, operator.add),
    ast.Sub: partial(of_numbers, operator.sub),
    ast.Mult: partial(of_numbers, operator.mul),
    ast.Div: partial(of_numbers, lambda one, other: Decimal(one) / other),
    ast.Eq: lambda one, other: text(one) == text(other),
    ast.NotEq: lambda one, other: text(one) != text(other),
    ast.Or: lambda *values: next((value for value in values if not is_nothing(value)), values[-1]),
    ast.And: lambda *values: next(filter(is_nothing, values), values[-1]),
    ast.IfExp: lambda test, one, other: other if is_nothing(test) else one,
    ast.Tuple: lambda *values: list(values),
    ast.Starred: lambda *lists: [item for some in lists for item in items(some)],
    ast.Constant: lambda value: value,
}
