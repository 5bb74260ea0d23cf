"""The hand types, with their codes, keys and Chinese names."""

from enum import IntEnum

UNKNOWN_TYPE_CHINESE = "异常牌型"


class HandType(IntEnum):
    """The codes are names, not strength: a rule set orders its own specials."""

    NO_NIU = 0
    NIU_1 = 1
    NIU_2 = 2
    NIU_3 = 3
    NIU_4 = 4
    NIU_5 = 5
    NIU_6 = 6
    NIU_7 = 7
    NIU_8 = 8
    NIU_9 = 9
    NIU_NIU = 10
    SILVER = 11
    GOLD = 12
    BOMB = 13
    FIVE_SMALL = 14
    STRAIGHT = 15
    FLUSH = 16
    FULL_HOUSE = 17
    STRAIGHT_FLUSH = 18

    @property
    def key(self) -> str:
        return KEYS[self]

    @property
    def chinese(self) -> str:
        return _CHINESE[self]

    @property
    def is_special(self) -> bool:
        """Whether a rule set may leave it out. Ask this, and never compare codes to find out."""
        return not HandType.NO_NIU <= self <= HandType.NIU_NIU

    @property
    def tie_key(self) -> str:
        """Its key in a rule set's `ties`, where niu 1 to 9 share one."""
        return "niu" if HandType.NIU_1 <= self <= HandType.NIU_9 else self.key


TYPES = tuple(HandType)
KEYS = tuple(hand_type.name.lower() for hand_type in TYPES)
BY_KEY = dict(zip(KEYS, TYPES, strict=True))
PLAIN_TYPES = tuple(hand_type for hand_type in TYPES if not hand_type.is_special)
SPECIAL_TYPES = tuple(hand_type for hand_type in TYPES if hand_type.is_special)
SPECIAL_KEYS = tuple(special.key for special in SPECIAL_TYPES)
_CHINESE = (
    "没牛",
    *("牛" + digit for digit in "一二三四五六七八九牛"),
    *("银牛", "金牛", "炸弹", "五小牛", "顺子牛", "同花牛", "葫芦牛", "同花顺"),
)


def chinese_name(code: int) -> str:
    return _CHINESE[code] if 0 <= code < len(_CHINESE) else UNKNOWN_TYPE_CHINESE
