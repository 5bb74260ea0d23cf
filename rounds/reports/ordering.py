"""The order of a report's rows. A cursor holds the last row's values, so new rows shift no page."""

import base64
import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from rounds.ledger.sql import Columns
from rules import RulesError
from rules.engine.messages import Message, quote

# A row's values in such a form that plain comparison gives the order wanted.
Place = tuple[Any, ...]


class Order(NamedTuple):
    # Each field, and whether the largest come first. The last field tells any two rows apart.
    fields: tuple[tuple[str, bool], ...]

    def place_of(self, row: Mapping[str, Any]) -> Place:
        return self._place(row[key] for key, _descending in self.fields)

    def places_of(self, columns: Columns) -> list[Place]:
        sortable = (map(_sortable, columns[key], repeat(descending)) for key, descending in self.fields)
        return list(zip(*sortable, strict=True))

    def cursor_of(self, row: Mapping[str, Any]) -> str:
        values = json.dumps([row[key] for key, _descending in self.fields])
        return base64.urlsafe_b64encode(values.encode()).decode()

    def start_after(
        self, cursor: str, ordered: Sequence[Any], place_of: Callable[[Any], Place] | None = None
    ) -> int:
        """The index at which the page after this cursor starts."""
        if not cursor:
            return 0
        try:
            return bisect_right(
                ordered, self._place(json.loads(base64.urlsafe_b64decode(cursor))), key=place_of
            )
        except (ValueError, TypeError, RecursionError):
            message = Message(
                "%(value)s is not a cursor. Follow the link to the next page.", value=quote(cursor)
            )
            raise RulesError("bad_value", message, "cursor") from None

    def _place(self, values: Iterable[Any]) -> Place:
        pairs = zip(values, self.fields, strict=True)
        return tuple([_sortable(value, descending) for value, (_key, descending) in pairs])


def _sortable(value: Any, descending: bool) -> Any:
    if value is None:
        value = float("-inf")
    if not descending:
        return value
    # The final 1 is above any negated letter, so that "ab" comes before "a".
    return (*(-ord(letter) for letter in value), 1) if isinstance(value, str) else -value
