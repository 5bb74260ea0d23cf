"""The error that stops a whole import, and the places in a file that errors name."""

from typing import NamedTuple

from rules import RulesError
from rules.engine.messages import Message, quote

# Any other option has a flag of its own name.
_FLAGS = {
    "type_codes": "--type-codes (type_codes in a --profile)",
    "columns": "--column THEIRS=OURS",
    **{option: f"--profile ({option})" for option in ("mapping", "base", "roles")},
}


class Stop(RulesError):
    """A doubt about the whole file: nothing of it may be recorded until `option` settles it."""

    def __init__(self, cause: Message, option: str | None = None, code: str = "malformed") -> None:
        message = cause
        if option:
            flag = _FLAGS.get(option, f"--{option.replace('_', '-')}")
            message = Message("%(cause)s The option for this is %(flag)s.", cause=cause, flag=flag)
        super().__init__(code, message, option)
        # A page shows the cause without the flag, because it has a field for the option.
        self.cause = cause

    def __reduce__(self) -> tuple[object, ...]:
        """It comes back from forked helpers, and is kept with an upload."""
        return Stop, (self.cause, self.attr, self.code)


class Origin(NamedTuple):
    """Where rows or records come from. The file is named only if the import has several."""

    file: str = ""
    sheet: str = ""

    def line(self, number: int) -> Message:
        place = Message("Line %(line)s", line=number)
        if self.sheet:
            place = Message("Sheet %(sheet)s, row %(line)s", sheet=quote(self.sheet), line=number)
        return Message("%(place)s, %(field)s", place=quote(self.file), field=place) if self.file else place

    def stop(
        self, cause: Message, option: str | None = None, code: str = "malformed", *, line: int = 0
    ) -> Stop:
        place = self.line(line) if line else self.file and quote(self.file)
        return Stop(at(place, cause) if place else cause, option, code)


def at(place: Message | str, cause: Message) -> Message:
    return Message("%(place)s: %(cause)s", place=place, cause=cause)
