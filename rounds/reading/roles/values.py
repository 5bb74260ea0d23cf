"""Opens the values in a record, and holds the transforms that a path may name.

Nothing here raises on a strange value. What cannot be opened is None, and `read_round` says what is missing.
"""

import binascii
import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest
from typing import Any

from rounds.core.times import time_in

_NUMBER = re.compile(r"[-+]?[0-9]{1,30}(\.[0-9]{1,30})?")
_WHOLE_FLOAT = re.compile(r"(-?[0-9]+)\.0+")
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _name: None)
# A record has few texts that need opening, and each is asked for once for every role of every hand.
_TEXTS_KEPT_OPEN = 64

Container = dict[str, Any] | list[Any]


class Matches(list[Any]):
    """The items that a join has found. A field of theirs is that of the first one that has it."""


def opened(value: Any) -> Container | None:
    """A list or an object, which may be written as JSON inside text."""
    if isinstance(value, dict | list):
        return value
    return _from_json(value) if isinstance(value, str) and value.endswith(("}", "]", "\n")) else None


@lru_cache(maxsize=_TEXTS_KEPT_OPEN)
def _from_json(written: str) -> Container | None:
    """An object may have text before it, as a line of a log has."""
    for start in (0, written.find("{")):
        with suppress(ValueError, RecursionError, ArithmeticError):
            if start >= 0 and isinstance(value := _DECODER.decode(written[start:]), dict | list):
                return value
    return None


def child(value: Any, key: Any) -> Any:
    """A list is the same as an object that is keyed by position, from 1."""
    if type(value) is dict:
        return value.get(key if type(key) is str else text(key))
    if type(value) is Matches and type(key) is str:
        return next((found for item in value if (found := child(item, key)) not in (None, "")), None)
    if isinstance(value, list):
        position = key if type(key) is int else number(key)
        return value[position - 1] if type(position) is int and 0 < position <= len(value) else None
    return None if (inside := opened(value)) is None else child(inside, key)


def entries(value: Any) -> Iterable[tuple[Any, Any]]:
    inside = opened(value) or []
    return inside.items() if isinstance(inside, dict) else enumerate(inside, start=1)


def items(value: Any) -> list[Any]:
    return [item for _key, item in entries(value)]


def text(value: Any) -> str:
    """The form in which values are compared, so that 7, 7.0 and "7" are equal."""
    if type(value) is str:
        return whole[1] if value.endswith(".0") and (whole := _WHOLE_FLOAT.fullmatch(value)) else value
    if type(value) is int:
        return str(value)
    if value is None:
        return ""
    if isinstance(value, Decimal | float):
        return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(str(value))) else str(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def number(value: Any) -> int | Decimal | None:
    if type(value) is int:
        return value
    written = text(value).strip()
    found = _NUMBER.fullmatch(written)
    return None if not found else Decimal(written) if found[1] else int(written)


def is_nothing(value: Any) -> bool:
    """Whether it is blank, false or zero, however that is written."""
    return not value or (isinstance(value, str) and (number(value) == 0 or value in ("false", "NULL", "\\N")))


def split(value: Any, mark: Any) -> list[str] | None:
    written = text(value).strip().removesuffix(text(mark))
    return [piece.strip() for piece in written.split(text(mark))] if written and text(mark) else None


def part(value: Any, first: Any, count: Any = None) -> Any:
    """So many characters or items from the first that is named, or all from there on."""
    whole = text(value) if opened(value) is None else items(value)
    start, length = number(first), len(whole) if count is None else number(count)
    is_valid = type(start) is int and type(length) is int and start > 0
    return whole[int(start or 0) - 1 :][: int(length or 0)] or None if is_valid else None


def cut(value: Any, width: Any) -> list[Any] | None:
    """Text or a list, in pieces of one width."""
    whole, step = part(value, 1), number(width)
    if whole is None or type(step) is not int or step < 1:
        return None
    return [whole[start : start + step] for start in range(0, len(whole), step)]


def _decoded(decode: Callable[[str], bytes]) -> Callable[[Any], Any]:
    def transform(value: Any) -> Any:
        """The JSON that the bytes hold, or else their numbers."""
        try:
            data = decode(text(value))
        except ValueError:
            return None
        return opened(data.decode(errors="replace")) or list(data) or None

    return transform


def _from_hex(written: str) -> bytes:
    return bytes.fromhex(written.removeprefix("0x").removeprefix("\\x"))


def signed(value: Any) -> Any:
    """A loss that was printed as an unsigned number of 32 or 64 bits."""
    amount = number(value)
    for bits in (32, 64):
        if type(amount) is int and 1 << bits - 1 <= amount < 1 << bits:
            return amount - (1 << bits)
    return value


def long(value: Any) -> Any:
    """A number of 64 bits in two halves, as JavaScript's libraries write it."""
    low, high = child(value, "low") or 0, child(value, "high") or 0
    is_split = isinstance(value, dict) and type(low) is int and type(high) is int
    return (high << 32) + low % (1 << 32) if is_split else value


def place(values: Any, wanted: Any) -> Any:
    """The position or the key at which a list or an object has this value."""
    return next((key for key, value in entries(values) if text(value) == text(wanted) != ""), None)


def total(values: Any) -> int | Decimal | None:
    amounts = [amount for value in items(values) if (amount := number(value)) is not None]
    return sum(amounts) if amounts else None


TRANSFORMS: dict[str, Callable[..., Any]] = {
    "split": split,
    "part": part,
    "cut": cut,
    "hex": _decoded(_from_hex),
    "base64": _decoded(lambda written: binascii.a2b_base64(written, strict_mode=True)),
    "signed": signed,
    "long": long,
    "abs": lambda value: None if (amount := number(value)) is None else abs(amount),
    "time": lambda value: time_in(text(value)) or None,
    "place": place,
    "total": total,
    "zip": lambda *lists: [list(row) for row in zip_longest(*map(items, lists))],
    "join": lambda *values: "_".join("_".join(text(value).split()) for value in values),
}
