"""Turns records into values by path. It works on many records at once, because one alone shows too little.

Every path that it gives is one that a mapping can follow to the same values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, combinations
from typing import Any, NamedTuple

from rounds.checking.inference.cards import DEEPEST, are_hands, spread
from rounds.core.times import parse_time
from rounds.reading.roles.paths import into
from rounds.reading.roles.values import TRANSFORMS, Matches, child, cut, entries, items, opened, part, text
from rules import RulesError
from rules.engine.cards import ALL_CARDS, HAND_SIZE

# What a value is like is judged from so many, and must be true of this share of them.
PROBE, MOST = 80, 0.8
# A longer list is no tuple, whose every position has a meaning of its own.
LONGEST_TUPLE = 24
# More keys than this, and five times what one object has, are ids and not names.
MOST_NAMES = 30
MOST_TAGS = 30
# Events are of different kinds if they have less than this share of their fields in common.
SHARED_FIELDS = 0.6
# A window that is off by one character has a symbol twice in a fifth of its hands.
PURE_WINDOW = 0.95
# Ten hands of ten characters, with a few between and after them.
LONGEST_PACKED = 130
# Numbers that would be earlier times are amounts or ids.
EARLIEST_YEAR = 2005

_MARKS = ";|~,:#& \t"
# These also stand inside ids and words, so they count only where they could part five cards.
_WEAK_MARKS = "-_/."
_LAST_DIGITS = re.compile(r"(.*?)([0-9]{1,2})(\D*)")
_TAG_NAMES = re.compile("type|event|cmd|action|kind", re.IGNORECASE)


class Field(NamedTuple):
    path: str
    values: list[Any]
    # Whether its items are alike, so that they can be gone through or looked up.
    is_list: bool = False
    is_hand: bool = False
    # Whether some objects leave it out, and none has null for it.
    is_left_out: bool = False


def flatten(path: str, values: list[Any], depth: int = DEEPEST) -> Iterator[Field]:
    """The field at this path, which may be the empty one of the records, and all that are inside it."""
    probe = spread([value for value in values if value is not None and value != ""], PROBE)
    if not probe or depth == 0:
        return
    if _mostly(probe, lambda value: opened(value) is not None):
        yield from _containers(path, values, probe, depth - 1)
        if isinstance(probe[0], str) and probe[0].endswith(("}", "\n")) and probe[0][0] != "{":
            # The text before a line's JSON may hold the only time.
            yield from flatten(f"time({path})", list(map(TRANSFORMS["time"], values)), 1)
        if isinstance(probe[0], str) and len(set(map(text, probe))) <= MOST_TAGS / 3:
            yield Field(path, values)  # A room's options may be such a text.
    elif isinstance(probe[0], str) and are_hands(probe):
        yield Field(path or "RECORD", values, is_hand=True)
    else:
        yield Field(path or "RECORD", values)
        if isinstance(probe[0], str) and not as_time(probe[0]):
            for inner_path, transform in _openings(path or "RECORD", [text(value) for value in probe]):
                fields = list(flatten(inner_path, list(map(transform, values)), depth - 1))
                is_weak = inner_path.endswith(tuple(f", {mark!r})" for mark in _WEAK_MARKS))
                if not is_weak or any(field.is_hand for field in fields):
                    yield from fields


def as_time(value: Any) -> datetime | None:
    """Without a zone where none is written. The order of day and month makes no difference here."""
    for order in (None, "dmy", "mdy"):
        with suppress(RulesError):
            moment = parse_time(value, None, order)
            is_amount = type(value) is not str and len(text(value)) < len("20260301")
            is_recent = EARLIEST_YEAR <= moment.year <= datetime.now(UTC).year + 1
            return moment if is_recent and not is_amount else None
    return None


def _mostly(probe: Sequence[Any], holds: Callable[[Any], object]) -> bool:
    return sum(bool(holds(value)) for value in probe) >= MOST * len(probe)


def _containers(path: str, values: list[Any], probe: Sequence[Any], depth: int) -> Iterator[Field]:
    values, probe, name = list(map(opened, values)), list(filter(None, map(opened, probe))), path or "RECORD"
    if not probe:
        return
    if all(
        isinstance(value, dict) and {"low"} <= value.keys() <= {"low", "high", "unsigned"} for value in probe
    ):
        yield Field(f"long({name})", list(map(TRANSFORMS["long"], values)))
    elif _mostly(probe[:HAND_SIZE], as_time):
        yield Field(name, values)
    elif _mostly(probe, lambda value: isinstance(value, dict) and not all(map(str.isdigit, map(str, value)))):
        yield from _objects(path, values, probe, depth)
    else:
        yield from _lists(name, values, probe, depth)


def _objects(path: str, values: list[Any], probe: Sequence[Any], depth: int) -> Iterator[Field]:
    objects = [value for value in values if isinstance(value, dict)]
    keys = Counter(chain.from_iterable(objects))
    kinds = {type(item) for value in probe for item in items(value)} - {type(None)}
    are_ids = len(keys) > max(MOST_NAMES, 5 * keys.total() / len(objects)) and len(kinds) == 1
    is_long = any(isinstance(item, list) and len(item) > LONGEST_TUPLE for item in items(probe[0]))
    if path and len(keys) > 1 and not is_long and (len(kinds) == 1 or not kinds & {str, dict, list}):
        yield Field(path, values, is_list=True)
    if not are_ids:
        members = {key: [child(value, key) for value in values] for key in keys}
        left_out = {
            into(path, key)
            for key, count in keys.items()
            if count < len(objects) and count == len(values) - members[key].count(None)
        }
        for field in _members(path, members, depth):
            yield field._replace(is_left_out=True) if field.path in left_out else field


def _members(path: str, members: dict[Any, list[Any]], depth: int) -> Iterator[Field]:
    """The members themselves, and the lists that numbered ones and neighbouring cards make."""
    columns = {key: (into(path, key), values) for key, values in members.items()}
    for inner_path, values in columns.values():
        yield from flatten(inner_path, values, depth)
    for inner_path, values in chain(_numbered(columns), _five_in_a_row(list(columns.values()))):
        yield from _lists(inner_path, values, spread(values, PROBE), depth, is_made=True)


Member = tuple[str, list[Any]]


def _together(members: Sequence[Member]) -> Member:
    paths, columns = zip(*members, strict=True)
    return f"({', '.join(paths)})", list(map(list, zip(*columns, strict=True)))


def _numbered(columns: dict[Any, Member]) -> Iterator[Member]:
    """Columns such as bet1, bet2 and so on. Those with two numbers make a list of lists."""
    groups: defaultdict[str, dict[int, Member]] = defaultdict(dict)
    for key, member in columns.items():
        if isinstance(key, str) and (found := _LAST_DIGITS.fullmatch(key)):
            groups[f"{found[1]}#{found[3]}"][int(found[2])] = member
    lists = {
        name: _together([group[number] for number in sorted(group)])
        for name, group in groups.items()
        if 1 < len(group) <= LONGEST_TUPLE
    }
    if lists:
        yield from lists.values()
        yield from _numbered(lists)


def _five_in_a_row(members: list[Member]) -> Iterator[Member]:
    """Neighbours that make a hand, or parallel lists that make a list of hands."""
    run: list[Member] = []
    for member in members:
        probe = spread(member[1], PROBE)
        symbols = {text(symbol) for value in probe for symbol in (items(value)[:HAND_SIZE] or [value])}
        run = [*run[1 - HAND_SIZE :], member] if 2 * HAND_SIZE <= len(symbols) <= len(ALL_CARDS) + 2 else []
        if len(run) == HAND_SIZE:
            path, values = _together(run)
            if any(map(opened, probe)):
                path, values = f"zip{path}", [TRANSFORMS["zip"](*lists) for lists in values]
            hands = [
                hand for value in spread(values, PROBE) for hand in (value if path[0] == "z" else [value])
            ]
            if are_hands(hands, PURE_WINDOW):
                run = []
                yield path, values


def _lists(
    path: str, values: list[Any], probe: Sequence[Any], depth: int, *, is_made: bool = False
) -> Iterator[Field]:
    is_hand = are_hands(probe)
    yield Field(path, values, is_list=True, is_hand=is_hand)
    pooled = [item for value in probe for item in items(value)[:PROBE] if item is not None]
    [(length, count)] = Counter(map(len, probe)).most_common(1)
    if is_hand or not pooled:
        return
    if length == HAND_SIZE and opened(pooled[0]):
        yield from _cards_as_objects(path, values, probe)
    if _mostly(pooled, lambda item: isinstance(item, dict)):
        if len(pooled) > len(probe):
            yield from _events(path, values, pooled, depth)
        if isinstance(probe[0], Matches):
            yield from _members(
                path, {key: [child(value, key) for value in values] for key in _once(probe)}, depth
            )
    elif not is_made:
        if _is_small_number(pooled[0]) and HAND_SIZE < max(map(len, probe)) <= len(ALL_CARDS):
            for inner_path, transform in _windows(path, [items(value) for value in probe], 1):
                yield from flatten(inner_path, list(map(transform, values)), depth)
        if count >= MOST * len(probe) and length <= LONGEST_TUPLE:
            yield from _members(
                path, {at: [child(value, at) for value in values] for at in range(1, length + 1)}, depth
            )


def _is_small_number(value: Any) -> bool:
    return opened(value) is None and len(text(value)) <= HAND_SIZE


def _once(probe: Sequence[Matches]) -> list[str]:
    """The fields that only one of a join's matches has, and that are therefore the match's own."""
    counts = [Counter(key for item in matches for key, _value in entries(item)) for matches in probe]
    keys = dict.fromkeys(chain.from_iterable(counts))
    return [key for key in keys if _mostly(counts, lambda count, key=key: count[key] <= 1)]  # type: ignore[misc]


def _cards_as_objects(path: str, values: list[Any], probe: Sequence[Any]) -> Iterator[Field]:
    """Cards that are each a number in a wrapper, or a suit and a rank."""
    cards = [card for value in probe for card in items(value)]
    keys = dict.fromkeys(key for card in cards[:PROBE] for key, _value in entries(card))
    few = [key for key in keys if len({text(child(card, key)) for card in cards}) <= len(ALL_CARDS)]
    for chosen in chain(combinations(few, 1), combinations(few, 2)) if len(keys) <= HAND_SIZE else ():

        def symbols(hand: Any, chosen: tuple[Any, ...] = chosen) -> list[str]:
            return [TRANSFORMS["join"](*(child(card, key) for key in chosen)) for card in items(hand)]

        if are_hands(list(map(symbols, probe)), MOST):
            own = ", ".join(into("", key) for key in chosen)
            yield Field(
                f"each({path}, {own if len(chosen) == 1 else f'join({own})'})",
                list(map(symbols, values)),
                is_hand=True,
            )
            return


def _events(path: str, values: list[Any], pooled: list[Any], depth: int) -> Iterator[Field]:
    """Splits a list of events by the field that predicts their shape."""
    events = [event for event in spread(pooled, 4 * PROBE) if isinstance(event, dict)]
    shapes = [frozenset(_shape(event)) for event in events]
    differ = len(frozenset.intersection(*shapes)) < SHARED_FIELDS * len(frozenset.union(*shapes))
    purities = {}
    for key in events[0]:
        tags = [event.get(key) for event in events]
        is_word = _TAG_NAMES.search(str(key)) and isinstance(tags[0], str)
        if (
            (differ or is_word)
            and all(type(tag) in (int, str) for tag in tags)
            and 1 < len(set(tags)) <= MOST_TAGS
        ):
            usual = {
                tag: count
                for (tag, _shape), count in reversed(Counter(zip(tags, shapes, strict=True)).most_common())
            }
            purities[key] = sum(usual.values()) / len(events), bool(is_word), -len(usual)
    key = max(purities, key=purities.__getitem__, default=None)
    if key is not None and purities[key][0] >= MOST:
        groups: defaultdict[str, list[Any]] = defaultdict(lambda: [None] * len(values))
        for row, value in enumerate(values):
            for event in items(value):
                matches = groups[text(child(event, key))]
                matches[row] = matches[row] or Matches()
                matches[row].append(event)
        for tag in list(filter(None, groups))[:MOST_TAGS]:
            yield from flatten(f"{path}[{into('', key)} == {literal(tag)}]", groups[tag], depth)


def _shape(event: dict[str, Any]) -> Iterator[object]:
    for key, value in event.items():
        yield key
        if isinstance(inside := opened(value), dict):
            yield from ((key, inner) for inner in inside if not str(inner).isdigit())


def literal(value: str) -> str:
    return value if re.fullmatch("0|-?[1-9][0-9]{0,8}", value) else repr(value)


Opening = tuple[str, Callable[[Any], Any]]


def _openings(path: str, probe: list[str]) -> Iterator[Opening]:
    """The ways in which text holds several values: between marks, in base64, or packed side by side."""
    counts = {
        mark: sorted(value.count(mark) for value in probe)[len(probe) // 4] for mark in _MARKS + _WEAK_MARKS
    }
    marks = [mark for mark in _MARKS if counts[mark]]
    marks += [mark for mark in _WEAK_MARKS if counts[mark] >= HAND_SIZE - 1]
    if marks:
        # The outermost mark is the rarest.
        mark = min(marks, key=counts.__getitem__)
        yield f"split({path}, {mark!r})", lambda value: TRANSFORMS["split"](value, mark)
    elif _mostly(probe, lambda value: value.startswith("0x") and len(value) > 2 * HAND_SIZE):
        yield f"hex({path})", TRANSFORMS["hex"]
    elif any(value.endswith("=") for value in probe) or _mostly(probe, lambda value: len(value) % 20 == 0):
        yield f"base64({path})", TRANSFORMS["base64"]
    if not marks and _mostly(probe, lambda value: 2 * HAND_SIZE <= len(value) <= LONGEST_PACKED):
        yield from _windows(path, probe, 2)


def _windows(path: str, probe: Sequence[Any], width: int) -> Iterator[Opening]:
    """Slides along packed text or a flat list, whose cards are each so wide, and finds the hands in it."""
    size, longest, starts, start = HAND_SIZE * width, max(map(len, probe)), [], 1
    while start + size - 1 <= min(longest, LONGEST_PACKED):
        windows = [value[start - 1 : start - 1 + size] for value in probe]
        is_hand = are_hands(
            windows if width == 1 else [cut(window, width) for window in windows], PURE_WINDOW
        )
        # The last seats are taken too seldom to tell, but the length of the whole shows them.
        is_rare = bool(starts) and longest % size == 0 and sum(map(bool, windows)) < len(probe) / 4
        starts += [start] if is_hand or is_rare else []
        start += size if is_hand or is_rare else 1
    if not starts:
        return
    first, step = starts[0], starts[1] - starts[0] if len(starts) > 1 else size
    length = None if starts[-1] + step > longest else len(starts) * step
    whole = (
        path if (first, length) == (1, None) else f"part({path}, {first}{f', {length}' if length else ''})"
    )
    if len(starts) > 1:
        yield f"cut({whole}, {step})", lambda value: cut(part(value, first, length), step)
    elif longest > size:
        yield f"part({path}, {first}, {size})", lambda value: part(value, first, size)
    elif re.fullmatch("[0-9a-f]*[a-f][0-9a-f]*", "".join(probe).lower()):
        yield f"hex({path})", TRANSFORMS["hex"]
    else:
        yield f"cut({path}, {width})", lambda value: cut(value, width)
    # What is left over may be the banker's seat, or a multiple in hex.
    for at in (*range(1, first), *range(starts[-1] + size, longest + 1))[:HAND_SIZE] if width > 1 else ():
        yield f"part({path}, {at}, 1)", lambda value, at=at: part(value, at, 1)  # type: ignore[misc]
        yield f"hex(part({path}, {at}, 2))", lambda value, at=at: TRANSFORMS["hex"](part(value, at, 2))  # type: ignore[misc]
