from rules import RulesError
from rules.engine.messages import Message

_FLAGS = {
    "timezone": "--timezone",
    "date_order": "--date-order",
    "decimal_mark": "--decimal-mark",
    "encoding": "--encoding",
    "card_codes": "--card-codes",
    "type_codes": "--type-codes (type_codes in a --profile)",
    "columns": "--column THEIRS=OURS",
    "merged_cells": "--merged-cells",
    "sheet": "--sheet",
    "force": "--force",
}


class Stop(RulesError):
    """A doubt about the whole file: nothing of it may be recorded until `option` settles it."""

    def __init__(self, cause: Message, option: str | None = None, code: str = "malformed") -> None:
        message = cause
        if option:
            message = Message("%(cause)s The option for this is %(flag)s.", cause=cause, flag=_FLAGS[option])
        super().__init__(code, message, option)
        # Without the flag, for a page, which has a field for the option.
        self.cause = cause


def at(place: Message, cause: Message) -> Message:
    return Message("%(place)s: %(cause)s", place=place, cause=cause)


def on_line(line: int) -> Message:
    return Message("Line %(line)s", line=line)
