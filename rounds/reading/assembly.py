"""What a table's rows and a mapping's objects both need, to become one round."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Flaw
from rounds.core.times import read_time
from rounds.core.values import read_role
from rules import RulesError
from rules.engine.amounts import POINT
from rules.engine.messages import Message, quote

# Servers stamp each player's row as they write it. Rows further apart than this are of two rounds.
LONGEST_ROUND = timedelta(minutes=10)
# More rows or records than this under one ref are refused unread. A round may have 5,000 bettors.
MOST_PARTS = 6000
_NO_CARDS = re.compile(r"[-–—/无無0,;|\s\[\]{}]*|(?i:none|nan|null)")


def sat_out(hand: dict[str, Any], conventions: Conventions) -> bool:
    """Whether this is a seat that was dealt no cards, and neither won nor lost."""
    if not _NO_CARDS.fullmatch(str(hand.get("cards") or "")) or is_banker(hand):
        return False
    with suppress(RulesError):
        return conventions.read_amount(hand.get("paid") or 0) == 0
    return False


def has_role(row: dict[str, Any], role: str) -> bool:
    """For `box` and `bettor`, the roles that the rows of a shared round have beside the banker's."""
    return str(row.get("banker") or "").lower() == role


def is_banker(hand: dict[str, Any]) -> bool:
    with suppress(RulesError):
        return read_role(hand.get("banker") or "")
    return False


def earliest_time(written: Sequence[object], conventions: Conventions) -> int | None:
    """The position of the earliest of one round's times. None if they are too far apart, or not all times."""
    with suppress(RulesError):
        times = [read_time(time, conventions.zone, conventions.profile.date_order) for time in written]
        if max(times) - min(times) <= LONGEST_ROUND:
            return times.index(min(times))
    return None


def multiply_stakes(hands: list[dict[str, Any]], conventions: Conventions) -> Iterator[Flaw]:
    """Makes each `bet` the stake: its `base` times its multiple. A hand without a base takes the round's."""
    bases = [hand["base"] for hand in hands if "base" in hand]
    for position, hand in enumerate(hands):
        if hand.get("bet") in (None, ""):
            continue
        field = "base"
        try:
            if "base" not in hand and (not bases or bases.count(bases[0]) < len(bases)):
                raise RulesError("missing_field", Message("This is required, but missing or empty."))
            base = conventions.read_amount(hand.get("base", bases[0]))
            if base <= 0:
                raise RulesError("bad_amount", Message("A base must be above zero."))
            field = "bet"
            hand["bet"] = Decimal(base * conventions.read_amount(hand["bet"])) / POINT**2
        except RulesError as error:
            yield Flaw.of(error, field, position)


def disagreement(value: object, first: object, field: str, hand: int | None) -> Flaw:
    cause = Message(
        "%(value)s differs from %(first)s in the same round.", value=quote(value), first=quote(first)
    )
    return Flaw("bad_value", cause, field, hand=hand)


def too_many_parts() -> Flaw:
    cause = Message("More than 6,000 rows or records have this ref. Only the first are kept as evidence.")
    return Flaw("seat_count", cause, "hands")
