"""Reads the free text that people write: an auditor's reason, or a player's message."""

from rules import RulesError
from rules.engine.messages import Message
from rules.engine.values import read_text

LONGEST_MESSAGE = 2000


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
