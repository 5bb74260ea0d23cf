"""What any text must be for us to store it and send it back."""

import re

from rules.engine.errors import RulesError
from rules.engine.messages import Message, quote

LONGEST_NAME = 100

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check_text(text: str, longest: int = LONGEST_NAME) -> str:
    if len(text) > longest:
        message = Message(
            "%(value)s is past the limit of %(limit)s characters.", value=quote(text), limit=longest
        )
        raise RulesError("too_long", message)
    if not text.isprintable() and _UNSTORABLE.search(text):
        message = Message("%(value)s holds a NUL or half of a surrogate pair.", value=quote(text))
        raise RulesError("bad_value", message)
    return text
