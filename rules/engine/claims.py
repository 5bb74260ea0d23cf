"""What a game said a hand was. A claim is kept as a type's key, as 有牛, or as the unknown text it is."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from rules.engine.errors import AmbiguousError, OptionError
from rules.engine.hand_types import BY_KEY, KEYS, PLAIN_TYPES, TYPES, HandType
from rules.engine.messages import Message, quote

ANY_NIU = "有牛"
# A server's own numbers, or its own words, for the types.
TypeCodes = Mapping[int | str, HandType]
COMMON_CODES: TypeCodes = {int(plain): plain for plain in PLAIN_TYPES}

_ALSO = {
    "no_niu": "无牛 notniu nobull niu0 bull0",
    "niu_1": "牛丁",
    "niu_niu": "牛十 牛10 满牛 niu10 bull10 bullbull",
    "silver": "四花牛 四花 silverniu silverbull fourflowers",
    "gold": "五花牛 五花 goldniu goldbull fiveflowers fivefaces",
    "bomb": "炸弹牛 四炸 bombniu fourofakind",
    "five_small": "五小 smallniu",
    "straight": "顺子",
    "flush": "同花",
    "full_house": "葫芦",
    "straight_flush": "同花顺牛",
}
_NAMES = {
    **{key.replace("_", ""): key for key in KEYS},
    **{hand_type.chinese: hand_type.key for hand_type in TYPES},
    **{f"{word}{number}": KEYS[number] for word in ("牛", "bull") for number in range(1, 10)},
    **{name: key for key, names in _ALSO.items() for name in names.split()},
    ANY_NIU: ANY_NIU,
}
_SIMPLIFY = str.maketrans("沒無滿銀彈順蘆", "没无满银弹顺芦", " _-")
_NUMBER = re.compile(r"([+-]?[0-9]{1,18})(?:\.0*)?|(0x[0-9a-f]{1,16})")


def read_claim(text: str, codes: TypeCodes = COMMON_CODES) -> str:
    claim = code_of(text)
    if claim in codes:
        return KEYS[codes[claim]]
    if isinstance(claim, int):
        message = Message(
            "Servers disagree on what type %(number)s is. Give type_codes: “classic”, or a table of numbers.",
            number=claim,
        )
        raise AmbiguousError("bad_value", message, "type_codes")
    return claim


def claim_fits(claim: str, hand_type: int) -> bool:
    return claim == KEYS[hand_type] or (claim == ANY_NIU and HandType.NIU_1 <= hand_type <= HandType.NIU_9)


def read_type_codes(table: object) -> TypeCodes:
    """`"classic"` for our own codes, or numbers or words with their types' keys, on top of 0 to 10."""
    if table == "classic":
        return {int(hand_type): hand_type for hand_type in TYPES}
    if not isinstance(table, Mapping):
        text = quote(table)
        cause = Message("type_codes is “classic” or a table of number to type, not %(value)s.", value=text)
        raise _error(cause)
    codes = dict(COMMON_CODES)
    for written, name in table.items():
        code = code_of(str(written))
        if code in BY_KEY or code == ANY_NIU:
            raise _error(Message("type_codes: %(value)s is a type's own name.", value=quote(written)))
        key = code_of(name) if isinstance(name, str) else None
        if not isinstance(key, str) or key not in BY_KEY:
            raise _error(Message("type_codes: %(value)s is not a hand type.", value=quote(name)))
        codes[code] = BY_KEY[key]
    return codes


@lru_cache(maxsize=1024)
def code_of(text: str) -> str | int:
    """A number, the key of the type that the text names, or else the text itself."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    if number := _NUMBER.fullmatch(plain):
        return int(number[1]) if number[1] else int(number[2], 16)
    return _NAMES.get(plain.translate(_SIMPLIFY), text)


def _error(message: Message) -> OptionError:
    return OptionError("bad_value", message, "type_codes")
