"""Turns records into values by path. It works on many records at once, because one alone shows too little.

Every path that it gives is one that a mapping can follow to the same values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, combinations
from typing import Any, NamedTuple

from rounds.checking.inference.cards import DEEPEST, are_hands, spread
from rounds.core.times import parse_time
from rounds.reading.roles.paths import Paths, Scope, into
from rounds.reading.roles.values import TRANSFORMS, Matches, child, cut, entries, items, opened, text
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

# These also stand inside ids and words, so they count only where they could part five cards.
_WEAK_MARKS = "-_/."
_MARKS = ";|~,:#& \t" + _WEAK_MARKS
_HALVES = {"low", "high", "unsigned"}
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
    name, is_text = path or "RECORD", isinstance(probe[0], str)
    if _mostly(probe, lambda value: opened(value) is not None):
        yield from _containers(
            path, list(map(opened, values)), list(filter(None, map(opened, probe))), depth - 1
        )
        if is_text and probe[0].endswith(("}", "\n")) and probe[0][0] != "{":
            # The text before a line's JSON may hold the only time.
            yield from _derived("time(RECORD)", name, values, 1)
        if is_text and len(set(map(text, probe))) <= MOST_TAGS / 3:
            yield Field(name, values)  # A room's options may be such a text.
    elif is_text and are_hands(probe):
        yield Field(name, values, is_hand=True)
    else:
        yield Field(name, values)
        for opening in (
            _openings([text(value) for value in probe]) if is_text and not as_time(probe[0]) else ()
        ):
            yield from _derived(opening, name, values, depth - 1)


def _derived(opening: str, path: str, values: Sequence[Any], depth: int) -> Iterator[Field]:
    """An opening is a path in which RECORD stands for the value."""
    return flatten(opening.replace("RECORD", path, 1), _follow(opening, values), depth)


def _follow(opening: str, values: Sequence[Any]) -> list[Any]:
    return list(map(Paths().compile(opening), map(Scope, values)))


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
    name = path or "RECORD"
    if all(isinstance(value, dict) and {"low"} <= value.keys() <= _HALVES for value in probe):
        yield from _derived("long(RECORD)", name, values, 1) if probe else ()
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
        yield Field(inner_path, values, is_list=True, is_hand=are_hands(spread(values, PROBE)))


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
            hands = spread(values, PROBE)
            if any(map(opened, probe)):
                path, values = f"zip{path}", [TRANSFORMS["zip"](*lists) for lists in values]
                hands = list(chain.from_iterable(spread(values, PROBE)))
            if are_hands(hands, PURE_WINDOW):
                run = []
                yield path, values


def _lists(path: str, values: list[Any], probe: Sequence[Any], depth: int) -> Iterator[Field]:
    is_hand = are_hands(probe)
    yield Field(path, values, is_list=True, is_hand=is_hand)
    pooled = [item for value in probe for item in items(value)[:PROBE] if item is not None]
    [(length, count)] = Counter(map(len, probe)).most_common(1)
    if is_hand or not pooled:
        return
    if length == HAND_SIZE and opened(pooled[0]):
        yield from _cards_as_objects(path, values, probe)
    keys: Iterable[Any] = ()
    if _mostly(pooled, lambda item: isinstance(item, dict)):
        yield from _events(path, values, pooled, depth) if len(pooled) > len(probe) else ()
        keys = _once(probe) if isinstance(probe[0], Matches) else ()
    else:
        if not opened(pooled[0]) and HAND_SIZE < max(map(len, probe)) <= len(ALL_CARDS):
            for opening in _windows([items(value) for value in probe], 1):
                yield from _derived(opening, path, values, depth)
        keys = range(1, length + 1) if count >= MOST * len(probe) and length <= LONGEST_TUPLE else ()
    yield from _members(path, {key: [child(value, key) for value in values] for key in keys}, depth)


def _once(probe: Sequence[Matches]) -> list[str]:
    """The fields that only one of a join's matches has, and that are therefore the match's own."""
    counts = [Counter(key for item in matches for key in filled_keys(item)) for matches in probe]
    twice = Counter(key for count in counts for key in count if count[key] > 1)
    return [key for key in dict.fromkeys(chain(*counts)) if twice[key] <= (1 - MOST) * len(probe)]


def filled_keys(value: Any) -> list[Any]:
    """In a table of several kinds of event, each leaves the columns of the others blank."""
    return [key for key, item in entries(value) if item is not None and item != ""]


def _cards_as_objects(path: str, values: list[Any], probe: Sequence[Any]) -> Iterator[Field]:
    """Cards that are each a number in a wrapper, or a suit and a rank."""
    keys = [into("", key) for key in filled_keys(child(probe[0], 1))]
    pairs = (f"join({one}, {other})" for one, other in combinations(keys, 2))
    for card in (*keys, *pairs) if len(keys) < HAND_SIZE else ():
        if are_hands(_follow(opening := f"each(RECORD, {card})", probe), MOST):
            return _derived(opening, path, values, 2)
    return iter(())


def _events(path: str, values: list[Any], pooled: list[Any], depth: int) -> Iterator[Field]:
    """Splits a list of events by the field that predicts their shape."""
    events = [event for event in spread(pooled, 4 * PROBE) if isinstance(event, dict)]
    shapes = [frozenset(_shape(event)) for event in events]
    differ = len(frozenset.intersection(*shapes)) < SHARED_FIELDS * len(frozenset.union(*shapes))
    purities = {}
    for key in events[0]:
        tags = [text(event.get(key)) for event in events]
        is_named = bool(_TAG_NAMES.search(str(key))) and not tags[0].isdigit()
        if (differ or is_named) and all(tags) and 1 < len(set(tags)) <= MOST_TAGS:
            counts = Counter(zip(tags, shapes, strict=True)).most_common()
            usual = {tag: count for (tag, _shape), count in reversed(counts)}
            purities[key] = sum(usual.values()) / len(events), is_named, -len(usual)
    key = max(purities, key=purities.__getitem__, default=None)
    if key is not None and purities[key][0] >= MOST:
        groups: defaultdict[str, list[Matches]] = defaultdict(lambda: [Matches() for _value in values])
        for row, value in enumerate(values):
            for event in items(value):
                groups[text(child(event, key))][row].append(event)
        for tag in list(filter(None, groups))[:MOST_TAGS]:
            found = [matches or None for matches in groups[tag]]
            yield from flatten(f"{path}[{into('', key)} == {literal(tag)}]", found, depth)


def _shape(event: dict[str, Any]) -> Iterator[object]:
    for key in filled_keys(event):
        yield key
        yield from ((key, inner) for inner in filled_keys(event[key]) if not str(inner).isdigit())


def literal(value: str) -> str:
    return value if re.fullmatch("0|-?[1-9][0-9]{0,8}", value) else repr(value)


def _openings(probe: list[str]) -> list[str]:
    """The ways in which text holds several values: between marks, in base64, or packed side by side."""
    counts = {mark: sorted(value.count(mark) for value in probe)[len(probe) // 4] for mark in _MARKS}
    # The outermost mark is mostly the rarest, unless another one lays a hand bare.
    marks = sorted(filter(counts.__getitem__, _MARKS), key=counts.__getitem__)
    splits = [f"split(RECORD, {mark!r})" for mark in marks if mark not in _WEAK_MARKS]
    weak = [
        f"split(RECORD, {mark!r})" for mark in marks if mark in _WEAK_MARKS and counts[mark] >= HAND_SIZE - 1
    ]
    for opening in (*splits, *weak) if len(splits) > 1 or weak else ():
        if any(field.is_hand for field in _derived(opening, "text", probe, 2)):
            return [opening]
    if splits:
        return splits[:1]
    if _mostly(probe, lambda value: value.startswith("0x")):
        return ["hex(RECORD)"]
    packed = list(_windows(probe, 2)) if max(map(len, probe)) <= LONGEST_PACKED else []
    # Base64 ends in padding, unless its bytes come to a multiple of three, as those of three hands do.
    is_base64 = any(value.endswith("=") for value in probe) or all(len(value) % 20 == 0 for value in probe)
    return packed or (["base64(RECORD)"] if is_base64 else [])


def _windows(probe: Sequence[Any], width: int) -> Iterator[str]:
    """Slides along packed text or a flat list, whose cards are each so wide, and finds the hands in it."""
    size, longest, start = HAND_SIZE * width, max(map(len, probe)), 1
    starts: list[int] = []
    while start + size - 1 <= longest:
        windows = [value[start - 1 : start - 1 + size] for value in probe]
        # The last seats are taken too seldom to tell, but the length of the whole shows them.
        is_rare = starts and longest % size == 0 and sum(map(bool, windows)) < len(probe) / 4
        if is_rare or are_hands(windows if width == 1 else [cut(one, width) for one in windows], PURE_WINDOW):
            starts.append(start)
            start += size - 1
        start += 1
    if len(starts) > 1:
        step = starts[1] - starts[0]
        length = f", {len(starts) * step}" if starts[-1] + step <= longest else ""
        yield f"cut(part(RECORD, {starts[0]}{length}), {step})"
    elif starts and longest > size:
        yield f"part(RECORD, {starts[0]}, {size})"
    elif starts:
        is_hex = re.fullmatch("[0-9]*[a-f][0-9a-f]*", "".join(probe).lower())
        yield "hex(RECORD)" if is_hex else f"cut(RECORD, {width})"
    # What is left over may be the banker's seat, or a multiple in hex.
    left = (*range(1, starts[0]), *range(starts[-1] + size, longest + 1)) if starts and width > 1 else ()
    for at in left[:HAND_SIZE]:
        yield from (f"part(RECORD, {at}, 1)", f"hex(part(RECORD, {at}, 2))")
