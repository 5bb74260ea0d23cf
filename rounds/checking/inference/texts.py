"""Finds the ways in which a field's text holds several values. Each is a path in which RECORD is the text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from statistics import median_high
from typing import Any

from rounds.checking.inference.cards import FIVE_WORDS, NEARLY_ALL, are_hands
from rounds.core.times import parse_time
from rounds.reading.roles.values import cut, pairs, split, text
from rules import RulesError
from rules.engine.cards import ALL_CARDS, HAND_SIZE

# Ten hands of fifteen characters, with a few between and after them.
LONGEST_PACKED = 180
# A plain log has many other lines between those of the game.
LEAST_SHARE_NAMED = 0.1
# Numbers that would be earlier times are amounts or ids.
EARLIEST_YEAR = 2005
# The weak ones also stand inside ids and words, so they count only where they part cards or hands.
_MARKS, _WEAK_MARKS = ";|~#&@,: \t", "-_/."


def as_time(value: Any) -> datetime | None:
    """Without a zone where none is written. The order of day and month makes no difference here."""
    for order in (None, "dmy", "mdy") if len(text(value)) >= len("20260301") else ():
        with suppress(RulesError):
            moment = parse_time(value, None, order)
            return moment if EARLIEST_YEAR <= moment.year <= datetime.now(UTC).year + 1 else None
    return None


def openings(probe: list[str]) -> list[str]:
    """As named fields, between marks, in hex or base64, or packed."""
    if (all(map(as_time, probe[:HAND_SIZE])) and not probe[0].isdigit()) or are_hands(probe, NEARLY_ALL):
        return []
    # Names that few texts have are values, and it takes two of the others.
    named = [names for value in probe if len(names := (pairs(value) or {}).keys() - {"before"}) > 1]
    usual = [name for name, count in Counter(chain(*named)).items() if count > len(named) / 2]
    if len(usual) > 1 and len(named) > LEAST_SHARE_NAMED * len(probe):
        return ["pairs(RECORD)", "time(RECORD)"]
    counts = {mark: median_high(value.count(mark) for value in probe) for mark in _MARKS + _WEAK_MARKS}
    for mark in filter(counts.__getitem__, _WEAK_MARKS):
        pieces = [split(value, mark) or [] for value in probe]
        if are_hands(pieces) or are_hands([*chain(*pieces)], 1 / 2):
            return [f"split(RECORD, {mark!r})"]
    # The outermost mark is the rarest, unless that is the one between five cards.
    inner = {found[1][0] for found in FIVE_WORDS.finditer(probe[0])}
    if mark := min(filter(counts.get, _MARKS), key=lambda one: (one in inner, counts[one]), default=""):
        return [f"split(RECORD, {mark!r})"]
    if all(value.startswith(("0x", "\\x")) for value in probe):
        return ["hex(RECORD)"]
    packed = [*windows(probe, 2)] or [*windows(probe, 3)] if max(map(len, probe)) <= LONGEST_PACKED else []
    # Base64 ends in padding, unless its bytes come to a multiple of three, as those of three hands do.
    is_base64 = any(value.endswith("=") for value in probe) or all(len(value) % 20 == 0 for value in probe)
    return packed or ["base64(RECORD)"] * is_base64


def windows(probe: Sequence[Any], width: int) -> Iterator[str]:
    """Slides along packed text or a flat list, whose cards are each so wide, and finds the hands in it."""
    size, longest, start = HAND_SIZE * width, max(map(len, probe)), 1
    starts: list[int] = []
    while start + size - 1 <= longest:
        found = [value[start - 1 : start - 1 + size] for value in probe]
        # The last seats are taken too seldom to tell, but the length of the whole shows them.
        taken = sum(len(set(map(str, one))) > 1 for one in found) if starts else len(found)
        is_rare = longest % size == 0 and taken < len(probe) / 4
        hands = (cut(one, width) if width > 1 else one for one in found)
        may_be = HAND_SIZE < len({str(one[:width]) for one in found}) <= len(ALL_CARDS) + 2
        # A window that is off by one character has a symbol twice in a fifth of its hands.
        if is_rare or (may_be and are_hands(list(hands), NEARLY_ALL)):
            starts.append(start)
            start += size - 1
        start += 1
    if len(starts) > 1:
        step = starts[1] - starts[0]
        length = f", {len(starts) * step}" if starts[-1] + step <= longest else ""
        yield f"cut(part(RECORD, {starts[0]}{length}), {step})"
    elif starts and longest > size:
        yield f"part(RECORD, {starts[0]}, {size})"
    elif starts and width > 1:
        is_hex = width == 2 and re.fullmatch("[0-9]*[a-f][0-9a-f]*", "".join(probe).lower())
        yield "hex(RECORD)" if is_hex else f"cut(RECORD, {width})"
    # What is left over may be the banker's seat, or a multiple in hex.
    left = (*range(1, starts[0]), *range(starts[-1] + size, longest + 1)) if starts and width > 1 else ()
    for at in left[:HAND_SIZE]:
        yield from (f"part(RECORD, {at}, 1)", f"hex(part(RECORD, {at}, 2))")
