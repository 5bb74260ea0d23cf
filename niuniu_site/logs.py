"""Keeps secrets out of the server's log."""

import logging
import re

_SECRET = re.compile(
    r"""
    (?<=/links/)[\w-]{12,}                          # a link's token, even one that lost its end
    | (?<![\w-])(?=[\w-]*[A-Z])[\w-]{43,}           # a key or a token, anywhere
    | [0-9a-f]{32,}                                 # a status token or a seed
    """,
    re.VERBOSE | re.ASCII,
)


class RedactingFormatter(logging.Formatter):
    """Redacts the finished text, because a secret can also be in a traceback or a database's message."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub("[hidden]", super().format(record))
