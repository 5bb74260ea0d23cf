"""Reads single values: text, yes or no, a role, and whole numbers."""

import re
import unicodedata
from decimal import Decimal

from rules.engine.errors import RulesError
from rules.engine.messages import Message, quote

LONGEST_NAME, LONGEST_MESSAGE = 100, 2000
HIGHEST_SEAT = 9999

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_WHOLE = re.compile(r"[+x×]?([0-9]{1,9})(?:\.0*)?[x×倍]?")
_YES_NO = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "是"), True)
_YES_NO |= dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "否", ""), False)
_ROLES = _YES_NO | dict.fromkeys(("banker", "dealer", "庄", "庄家", "莊", "莊家"), True)
_ROLES |= dict.fromkeys(("player", "闲", "闲家", "閒", "閒家", "閑", "閑家"), False)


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


def read_reason(reason: object) -> str:
    return read_message(reason, "reason", Message("Give a reason. It is kept with the round for good."))


def read_message(value: object, attr: str, missing: Message) -> str:
    try:
        text = read_text("" if value is None else value, LONGEST_MESSAGE)
    except RulesError as error:
        raise RulesError(error.code, error.message, attr) from None
    if not text:
        raise RulesError("missing_field", missing, attr)
    return text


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
    if (role := _ROLES.get(_word(value))) is None:
        raise RulesError("bad_value", Message("%(value)s is neither banker nor player.", value=quote(value)))
    return role


def read_yes_no(value: object) -> bool:
    if (answer := _YES_NO.get(_word(value))) is None:
        raise RulesError("bad_value", Message("%(value)s is neither yes nor no.", value=quote(value)))
    return answer


def read_whole(value: object) -> int:
    if number := _WHOLE.fullmatch(_word(value)):
        return int(number[1])
    raise RulesError("bad_value", Message("%(value)s is not a whole number from 0 up.", value=quote(value)))


def read_seat(value: object) -> int:
    seat = read_whole(value)
    if seat > HIGHEST_SEAT:
        raise RulesError("bad_value", Message("Seats go up to 9999, not %(value)s.", value=quote(value)))
    return seat


def is_scalar(value: object) -> bool:
    return type(value) in (str, int, float, Decimal)


def _word(value: object) -> str:
    """A list or an object spells no word that we know."""
    is_word = is_scalar(value) or isinstance(value, bool)
    return unicodedata.normalize("NFKC", str(value)).strip().lower() if is_word else "?"
