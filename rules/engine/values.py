"""Reads single values: text, yes or no, a role, and whole numbers."""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from rules.engine.errors import RulesError
from rules.engine.messages import Message, quote

LONGEST_NAME = 100
HIGHEST_SEAT = 9999

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_WHOLE = re.compile(r"[+x×]?([0-9]{1,9})(?:\.0*)?[x×倍]?")
_YES_NO = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "是"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0", "0.0", "否", ""), False
)
_ROLES = (
    _YES_NO
    | dict.fromkeys(("banker", "dealer", "庄", "庄家", "莊", "莊家"), True)
    | dict.fromkeys(("player", "闲", "闲家", "閒", "閒家", "閑", "閑家"), False)
)


def read_text(value: object, longest: int = LONGEST_NAME) -> str:
    """Text as typed, apart from outer spaces and Unicode NFC. A whole number is its digits."""
    if not isinstance(value, str):
        if type(value) is not int:
            raise RulesError("malformed", Message("%(value)s is not text.", value=quote(value)))
        value = str(value)
    text = value.strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
    return check_text(text, longest)


def check_text(text: str, longest: int = LONGEST_NAME) -> str:
    """What any text must be for us to store it and send it back."""
    if len(text) > longest:
        message = Message(
            "%(value)s is past the limit of %(limit)s characters.", value=quote(text), limit=longest
        )
        raise RulesError("too_long", message)
    if not text.isprintable() and _UNSTORABLE.search(text):
        message = Message("%(value)s holds a NUL or half of a surrogate pair.", value=quote(text))
        raise RulesError("bad_value", message)
    return text


def read_role(value: object) -> bool:
    """Whether the hand is the banker's."""
    role = _look_up(value, _ROLES)
    if role is None:
        raise RulesError("bad_value", Message("%(value)s is neither banker nor player.", value=quote(value)))
    return role


def read_yes_no(value: object) -> bool:
    answer = _look_up(value, _YES_NO)
    if answer is None:
        raise RulesError("bad_value", Message("%(value)s is neither yes nor no.", value=quote(value)))
    return answer


def read_whole(value: object) -> int:
    if is_scalar(value) and (number := _WHOLE.fullmatch(_folded(str(value)))):
        return int(number[1])
    raise RulesError("bad_value", Message("%(value)s is not a whole number from 0 up.", value=quote(value)))


def read_seat(value: object) -> int:
    seat = read_whole(value)
    if seat > HIGHEST_SEAT:
        raise RulesError("bad_value", Message("Seats go up to 9999, not %(value)s.", value=quote(value)))
    return seat


def is_scalar(value: object) -> bool:
    return type(value) in (str, int, float, Decimal)


def _look_up(value: object, words: Mapping[str, bool]) -> bool | None:
    if isinstance(value, bool):
        return value
    return words.get(_folded(str(value))) if is_scalar(value) else None


@lru_cache(maxsize=256)
def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()
