"""A reading profile: how one source's data is read, so that nobody types it twice."""

import codecs
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import partial
from typing import Any, Self

from rounds.core.times import CLOCK_SLACK, DATE_ORDERS, EARLIEST
from rules import RulesError, format_amount, parse_amount
from rules.engine.card_codes import CardCodes, read_card_codes
from rules.engine.claims import COMMON_CODES, TypeCodes, read_type_codes
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, printable, quote

CARD_COLUMNS = ("card1", "card2", "card3", "card4", "card5")
COLUMNS = (
    *("round", "played_at", "player", "cards", "role", "bet", "base", "table", "seat", "bid", "rules"),
    *("claimed_type", "paid", "balance", "display_name", "robot", "tax", "partial", "hands_dealt"),
    "bets",
    *CARD_COLUMNS,
)
IGNORE = "ignore"
LONGEST_MAPPING = 100_000


@dataclass(frozen=True)
class Profile:
    encoding: str | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    card_codes: CardCodes | None = None
    type_codes: TypeCodes = field(default_factory=lambda: COMMON_CODES)
    # Their header, or headers joined by `+`, to our column.
    columns: Mapping[str, str] = field(default_factory=dict)
    # Whether a blank time or table at the top of a round repeats the round above: "across" or "within".
    merged_cells: str | None = None
    # The one sheet of a workbook, or the one table of a SQL dump, to read.
    sheet: str | None = None
    # Whether a backslash in a cell escapes the next character, as MySQL writes: "escape" or "plain".
    backslashes: str | None = None
    # A jq program that turns one record into any number of rounds.
    mapping: str | None = None
    # For a log that holds only multiples: the base stake in hundredths, or one for each table.
    base: int | Mapping[str, int] | None = None
    # Which path in a record plays which role. `rounds/reading/roles` says how it is written.
    roles: Mapping[str, Any] | None = None
    # For a log that holds no times: the day to give its rounds, as 2026-03-01.
    date: str | None = None

    def over(self, other: Self) -> Self:
        """This profile, with the other's value for each option that this one does not set."""
        unset = Profile()
        own = {name: value for name, value in vars(self).items() if value != getattr(unset, name)}
        return replace(other, **own)

    def base_at(self, table: str) -> Decimal | None:
        """The base stake at a table, in points. One named like `room/table` may go by either part."""
        base = self.base
        if isinstance(base, Mapping):
            base = next(filter(None, map(base.get, (table, *table.split("/")))), None)
        return None if base is None else Decimal(format_amount(base))

    @classmethod
    def from_options(cls, options: object) -> Self:
        if not isinstance(options, Mapping):
            raise _error(Message("A reading profile is a table of options."), "profile")
        for key in options:
            if key not in _READERS:
                message = Message(
                    "A reading profile has no option %(key)s. Its options are %(known)s.",
                    key=quote(key),
                    known=listing(_READERS),
                )
                raise _error(message, "profile")
        return cls(**{key: _READERS[key](value) for key, value in options.items() if value is not None})


def _encoding(name: object) -> str:
    try:
        # Also refuses codecs that are not for files of text, such as base64 and idna.
        "a".encode(str(name)).decode(str(name), "surrogateescape")
        return codecs.lookup(str(name)).name
    except (LookupError, ValueError):
        raise _error(Message("%(name)s is not a text encoding.", name=quote(name)), "encoding") from None


def _one_of(key: str, choices: tuple[str, ...], value: object) -> object:
    if value in choices:
        return value
    shown = " ".join(map(quote, choices))
    message = Message(
        "%(key)s is one of %(choices)s, not %(value)s.", key=key, choices=shown, value=quote(value)
    )
    raise _error(message, key)


def _columns(columns: object) -> dict[str, str]:
    if not isinstance(columns, Mapping) or not all(isinstance(ours, str) for ours in columns.values()):
        raise _error(Message("columns is a table of the file's headers to our column names."), "columns")
    for ours in columns.values():
        if ours not in (*COLUMNS, IGNORE):
            message = Message(
                "There is no column %(name)s. The columns are %(known)s; “ignore” leaves one out.",
                name=quote(ours),
                known=listing(COLUMNS),
            )
            raise _error(message, "columns")
    return dict(columns)


def _mapping(program: object) -> str | None:
    if not isinstance(program, str) or len(program) > LONGEST_MAPPING or printable(program) != program:
        raise _error(Message("mapping is a jq program, as text of up to 100,000 characters."), "mapping")
    return program.replace("\r\n", "\n").strip() or None


def _roles(roles: object) -> dict[str, Any] | None:
    if not isinstance(roles, Mapping):
        raise _error(Message("roles is a table of roles and their paths."), "roles")
    return dict(roles) or None


def _date(day: object) -> str:
    with suppress(ValueError):
        read = date.fromisoformat(str(day))
        if EARLIEST.date() <= read <= (datetime.now(UTC) + CLOCK_SLACK).date():
            return read.isoformat()
    message = Message(
        "date is a day from 2000 until today, like 2026-03-01, not %(value)s.", value=quote(day)
    )
    raise _error(message, "date")


def _base(base: object) -> int | dict[str, int]:
    if isinstance(base, Mapping):
        return {str(table).strip(): _stake(value) for table, value in base.items()}
    return _stake(base)


def _stake(value: object) -> int:
    with suppress(RulesError):
        if (amount := parse_amount(value)) > 0:
            return amount
    message = Message(
        "base is an amount above zero, or a table of them by the table's name, not %(value)s.",
        value=quote(value),
    )
    raise _error(message, "base")


def _error(message: Message, key: str) -> OptionError:
    return OptionError("bad_value", message, key)


_READERS: dict[str, Callable[[Any], Any]] = {
    "encoding": _encoding,
    "date_order": partial(_one_of, "date_order", DATE_ORDERS),
    "decimal_mark": partial(_one_of, "decimal_mark", (".", ",")),
    "card_codes": read_card_codes,
    "type_codes": read_type_codes,
    "columns": _columns,
    "merged_cells": partial(_one_of, "merged_cells", ("within", "across")),
    "sheet": str,
    "backslashes": partial(_one_of, "backslashes", ("escape", "plain")),
    "mapping": _mapping,
    "base": _base,
    "roles": _roles,
    "date": _date,
}
