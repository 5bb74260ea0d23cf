from collections.abc import Callable
from typing import Any

MOST_REMEMBERED = 20_000
LONGEST_REMEMBERED = 100


class FieldReader(dict[str, object]):
    """`reader[text]` is what the text means, or None if it is blank.

    A file names the same players, roles and stakes over and over, and a look-up costs a tenth of a reading.
    """

    def __init__(self, read: Callable[[Any], object], *, repeats: bool = True) -> None:
        self.read = read
        self._repeats = repeats

    def __missing__(self, text: str) -> object:
        value = self.read(text) if text.strip() else None
        if self._repeats and len(text) <= LONGEST_REMEMBERED:
            if len(self) >= MOST_REMEMBERED:
                self.clear()
            self[text] = value
        return value
