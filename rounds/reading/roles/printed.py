"""The fields of text such as `uid=7 score=-20`, or of an object as Go, Java, Kotlin or Lua prints it.

No library reads these, since they are meant for people: they quote nothing, and differ in their brackets.
"""

import re
from typing import Any

# Printed objects nest half as deep.
DEEPEST = 8
# While the text around them is split, brackets hide in the two planes of Unicode that no real text uses.
_HIDDEN, MOST_BRACKETS = 0xF0000, 100_000
_STAND_IN = re.compile("[\U000f0000-\U0010ffff]")
# With the name of its class, if that stands before it.
_INNERMOST = re.compile(r"((?<![\w.$&])&?[\w.$]*)?[\[{(]([^\[\]{}()]*)[\]})]")
# A number before a colon is part of a time, except in one of Go's maps.
_KEY = re.compile(r"(?<![\w.-])([^\W\d]\w*|[0-9]+(?==)) ?[=:：]")
_KEY_OF_A_MAP = re.compile(r"(?<!\S)(\w+):")


def fields_in(text: str) -> dict[str, Any] | None:
    """What stands before the first field is called `before`. A text with few gives its longest object's."""
    brackets: dict[str, re.Match[str]] = {}

    def hidden(found: re.Match[str]) -> str:
        brackets[stand_in := chr(_HIDDEN + min(len(brackets), MOST_BRACKETS))] = found
        return stand_in

    def restored(piece: str) -> str:
        return _STAND_IN.sub(lambda found: restored(brackets[found[0]][0]), piece)

    def fields(piece: str, key: re.Pattern[str] = _KEY) -> dict[str, Any] | None:
        before, *rest = (part.strip(" ,;|&，\t\r\n'\"") for part in key.split(piece))
        found = dict(zip(rest[::2], map(meant, rest[1::2]), strict=True))
        # A name that recurs belongs to the items of a list, and keeping one of its values would be a guess.
        is_object = found and len(found) == len(rest) // 2
        return ({"before": restored(before)} if before else {}) | found if is_object else None

    def meant(piece: str) -> Any:
        if piece not in brackets:
            return restored(piece)
        name, inside = brackets[piece].groups()
        if found := fields(inside, _KEY_OF_A_MAP if name == "map" else _KEY):
            return found
        # JSON is opened by whoever follows a path into it, and a nickname may end in brackets.
        if name or '"' in inside:
            return restored(piece)
        return [meant(item.strip(" '")) for item in inside.split("," if "," in inside else None)]

    text, count = _STAND_IN.sub("\ufffd", text), 1
    for _depth in range(DEEPEST):
        text, count = _INNERMOST.subn(hidden, text) if count else (text, 0)
    if len(brackets) > MOST_BRACKETS:
        return None
    found = fields(text) or {}
    # A logger's own words may pass for a field, as in `Room:212 - settle Result{…}`.
    if len(found.keys() - {"before"}) < 2:
        longest = max(_STAND_IN.findall(text), key=lambda one: len(restored(one)), default="")
        if isinstance(inner := meant(longest), dict):
            return inner
    return found or None
