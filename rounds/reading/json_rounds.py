"""Rounds that a file has in our own JSON, and hands that it has as objects named like columns."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, Flaw, Refused
from rounds.core.read_round import read_round
from rounds.reading.cells import clean_amount
from rounds.reading.columns import AMOUNT_COLUMNS, MOST_COLUMNS
from rounds.reading.json_records import value_of
from rounds.reading.records import FileRound, Record, TableRow, as_json
from rounds.reading.stop import Origin
from rules import RulesError
from rules.engine.messages import Message, printable

# As much of an endless line as is kept with its refusal.
LONGEST_EVIDENCE = 1 << 16


class JsonRound(FileRound):
    def __init__(self, record: Record) -> None:
        self.origin, self.line, self._text = record.origin, record.line, record.text

    def read(self, conventions: Conventions) -> Draft | Refused:
        try:
            data = value_of(self._text)
        except RulesError as error:
            evidence = self._text[:LONGEST_EVIDENCE] if error.code == "too_long" else self._text
            return placed(Refused([Flaw.of(error, None)], printable(evidence)), self.origin, self.line)
        settlements = data.get("settlements") if isinstance(data, dict) else None
        self.shows_corrections = isinstance(settlements, list) and len(settlements) > 1
        for hand in hands_of(data):
            for name in AMOUNT_COLUMNS:
                if isinstance(hand.get(name), Decimal):
                    hand[name] = Decimal(clean_amount(str(hand[name])))
        result = read_round(data, conventions)
        result.raw = self._text
        return placed(result, self.origin, self.line) if isinstance(result, Refused) else result


def placed(refused: Refused, origin: Origin, line: int) -> Refused:
    place, field = origin.line(line), refused.fault.place
    refused.place = Message("%(place)s, %(field)s", place=place, field=field) if field else place
    refused.line = line
    return refused


def hands_of(data: object) -> list[dict[str, Any]]:
    """Those that are objects. Anything else is for `read_round` to refuse."""
    hands = data.get("hands") if isinstance(data, dict) else None
    return [hand for hand in hands if isinstance(hand, dict)] if isinstance(hands, list) else []


def keys_of(record: Record) -> list[str]:
    with suppress(RulesError):
        if isinstance(value := value_of(record.text, None), dict):
            return list(value)
    return []


def rows_of_objects(records: Iterable[Record]) -> Iterator[TableRow]:
    """A row for each object. The header grows, and is given again, whenever an object has a new key."""
    header: dict[str, None] = {}
    for record in records:
        try:
            value = value_of(record.text)
            if not isinstance(value, dict):
                raise RulesError("malformed", Message("This must be a list of objects, one for each hand."))
        except RulesError as error:  # Nobody could tell which round lacks this hand.
            raise record.origin.stop(error.message, code=error.code, line=record.line) from None
        if len(header) < MOST_COLUMNS and not header.keys() >= value.keys():
            header |= dict.fromkeys(value)
            yield record.line, list(header)
        yield record.line, [_cell(value.get(key)) for key in header]


def _cell(value: object) -> str:
    if isinstance(value, Decimal) and abs(value.adjusted()) < 30:
        return f"{value.normalize():f}"
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else as_json(value)
