"""Step 1: turns records into values by path. It works on many at once, because one alone shows too little."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice, permutations
from string import digits
from typing import Any, NamedTuple

from rounds.checking.inference.cards import MOST_SEATS, NEARLY_ALL, PROBE, are_hands, spread, symbols_in
from rounds.checking.inference.texts import as_time, openings, windows
from rounds.reading.roles.paths import LONGEST_PATH, Rows, into
from rounds.reading.roles.values import DEEPEST, Matches, child, entries, flat, items, opened, text
from rules.engine.cards import ALL_CARDS, HAND_SIZE, RANKS, SUITS

# A field is of one kind if this share of its values are.
MOST = 0.8
# A longer list is no tuple, whose every position has a meaning of its own.
LONGEST_TUPLE = 24
# More keys than this, and five times what one object has, are ids and not names. So are more kinds of event.
MOST_NAMES = 30
# A list that could be of seats is of events if so many items share less than this of their fields.
SHARED_FIELDS, MOST_EVENTS = 0.6, 800
# This leaves room for a path to be joined to others.
LONGEST_INNER = LONGEST_PATH // 8

_HALVES = {"low", "high", "unsigned"}
_LAST_DIGITS = re.compile(r"(.*?)([0-9]{1,2})(\D*)")

Inside = Callable[[str], Iterator["Field"]]


class Field(NamedTuple):
    path: str
    values: list[Any]
    # Whether its items are alike, so that they can be gone through or looked up.
    is_list: bool = False
    is_hand: bool = False
    # Whether some objects leave it out, and none has null for it.
    is_left_out: bool = False


def listed(paths: Sequence[str]) -> str:
    return f"({', '.join(paths)})"


def literal(value: str) -> str:
    return value if re.fullmatch("0|-?[1-9][0-9]{0,8}", value) else repr(value)


def mentions(path: str, inner: str) -> bool:
    return inner in path and bool(re.search(rf"(?<![\w.]){re.escape(inner)}(?!\w)", path))


def filled_keys(value: Any) -> list[Any]:
    """In a table of several kinds of event, each leaves the columns of the others blank."""
    return [key for key, item in entries(value) if item is not None and item != ""]


def _mostly(probe: Sequence[Any], holds: Callable[[Any], object]) -> bool:
    return sum(bool(holds(value)) for value in probe) >= MOST * len(probe)


def fields_of(values: list[Any]) -> list[Field]:
    """The single values in these items, as far in as an id or an amount can be."""
    return [field for field in flatten(Rows.of(values), "", 4) if not (field.is_list or field.is_hand)]


def flatten(rows: Rows, path: str, depth: int = DEEPEST, closed: Collection[str] = ()) -> Iterator[Field]:
    """The field at this path, or the records at the empty one, and all inside it that is not `closed`."""
    name, inside = path or "RECORD", partial(flatten, rows, depth=depth - 1, closed=closed)
    values = rows.follow(name) if depth > 0 and name not in closed and len(name) < LONGEST_INNER else []
    if not (probe := spread([value for value in values if value is not None and value != ""], PROBE)):
        return
    inners = list(map(opened, probe))
    is_text, plain = isinstance(probe[0], str), [one for at, one in enumerate(probe) if inners[at] is None]
    if len(plain) > (1 - MOST) * len(probe):
        # Another game may have a list in the same field.
        is_text = isinstance(plain[0], str)
        yield Field(name, values, is_hand=is_text and are_hands(probe))
        for opening in openings(list(map(text, plain))) if is_text else ():
            yield from inside(opening.replace("RECORD", name, 1))
        return
    if is_text and probe[0][0] not in "{[":
        yield from inside(f"time({name})")  # The text before a line's JSON may hold the only time.
    if is_text and len(set(map(text, probe))) <= MOST_SEATS:
        yield Field(name, values)  # A room's options may be such a text.
    if not (probe := list(filter(None, inners))):
        return
    if all(isinstance(value, dict) and {"low"} <= value.keys() <= _HALVES for value in probe):
        yield from inside(f"long({name})")
    elif _mostly(probe[:HAND_SIZE], as_time):
        yield Field(name, values)
    elif _mostly(probe, lambda value: isinstance(value, dict) and not all(map(str.isdigit, map(str, value)))):
        yield from _objects(rows, path, probe, inside)
    else:
        yield from _lists(rows, name, probe, inside)


def _objects(rows: Rows, path: str, probe: list[Any], inside: Inside) -> Iterator[Field]:
    values = rows.follow(path or "RECORD")
    # Many rows may reach one object.
    objects = [one for one in map(opened, {id(one): one for one in values}.values()) if isinstance(one, dict)]
    keys = Counter(chain.from_iterable(objects))
    kinds = {type(item) for value in probe for item in items(value)} - {type(None)}
    is_long = any(isinstance(item, list) and len(item) > LONGEST_TUPLE for item in items(probe[0]))
    if path and len(keys) > 1 and not is_long and (len(kinds) == 1 or not kinds & {str, dict, list}):
        yield Field(path, values, is_list=True)
    if len(keys) <= max(MOST_NAMES, 5 * keys.total() / len(objects)) or len(kinds) > 1 or not path:
        sparse = (key for key, count in keys.items() if count < len(objects))
        left_out = {into(path, key) for key in sparse if all(one.get(key, 0) is not None for one in objects)}
        for field in _members(rows, path, list(keys), inside):
            yield field._replace(is_left_out=True) if field.path in left_out else field


def _lists(rows: Rows, path: str, probe: list[Any], inside: Inside) -> Iterator[Field]:
    is_hand = are_hands(probe)
    yield Field(path, rows.follow(path), is_list=True, is_hand=is_hand)
    pooled = [item for value in probe for item in items(value)[:PROBE] if item is not None]
    if is_hand or not pooled or (_mostly(some := spread(pooled, PROBE), symbols_in) and are_hands(some)):
        return
    if opened(pooled[0]):
        inner = _cards_in_items(probe, pooled) or _kinds_of_event(probe, pooled)
    else:
        inner = list(windows(list(map(items, probe)), 1)) if max(map(len, probe)) <= len(ALL_CARDS) else []
    for opening in inner:
        yield from inside(opening.replace("RECORD", path, 1))
    [(length, count)] = Counter(map(len, probe)).most_common(1)
    if isinstance(probe[0], Matches) and isinstance(pooled[0], dict):
        # A field that only one of a join's matches has is the join's own.
        counts = [Counter(chain(*map(filled_keys, matches))) for matches in probe]
        keys = [key for key in dict.fromkeys(chain(*counts)) if _mostly([n[key] < 2 for n in counts], bool)]
        yield from _members(rows, path, keys, inside)
    elif count >= MOST * len(probe) and length <= (1 if isinstance(pooled[0], dict) else LONGEST_TUPLE):
        yield from _members(rows, path, range(1, length + 1), inside)


def _members(rows: Rows, path: str, keys: Sequence[Any], inside: Inside) -> Iterator[Field]:
    """The members themselves, and the lists that numbered ones and neighbouring cards make."""
    paths = {key: into(path, key) for key in keys}
    fields = [field for member in paths.values() for field in inside(member)]
    for member in (numbered := list(_numbered(paths))):
        fields.append(Field(member, values := rows.follow(member), True, are_hands(spread(values, PROBE))))
    yield from fields
    own = {*paths.values(), *numbered, *(f"split({member}, ',')" for member in paths.values())}
    for trial in _pieces_of_hands([field for field in fields if field.path in own]):
        probe = spread(values := rows.follow(trial), PROBE)
        if are_hands(probe, NEARLY_ALL):
            yield Field(trial, values, is_hand=True)
        elif are_hands(list(map(flat, chain(*probe))), NEARLY_ALL):
            yield Field(trial, values, is_list=True)


def _numbered(paths: dict[Any, str]) -> Iterator[str]:
    """Columns such as bet1, bet2 and so on. Those with two numbers make a list of lists."""
    groups: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for key, path in paths.items():
        # Columns without names are called #1, #2 and so on.
        if isinstance(key, str) and (found := _LAST_DIGITS.fullmatch(key)) and found[1] != "#":
            groups[f"{found[1]}#{found[3]}"][int(found[2])] = path
    lists = {
        name: listed([group[number] for number in sorted(group)])
        for name, group in groups.items()
        if 1 < len(group) <= LONGEST_TUPLE and len("".join(group.values())) < LONGEST_INNER
    }
    yield from chain(lists.values(), _numbered(lists)) if lists else ()


def _pieces_of_hands(fields: list[Field]) -> Iterator[str]:
    """Fields that may together make a hand: five cards, four and the last, or the suits and the ranks."""
    sizes, counts, hands = {}, {}, {field.path for field in fields if field.is_hand}
    for field in fields:
        # In a table of events, most rows have no cards at all.
        filled = spread(list(filter(None, field.values)), PROBE)
        symbols = [symbol for one in filled for symbol in _start(one)[:MOST_SEATS]]
        if not any(isinstance(symbol, dict | list) for symbol in symbols):
            sizes[field.path] = [len(_start(one)) for one in spread(field.values, PROBE)]
            counts[field.path] = len(set(symbols))
    fives = {path: counts[path] for path in sizes if max(sizes[path]) == HAND_SIZE}
    yield from (f"zip{listed(pair)}" for pair in _suits_and_ranks(fives))
    cardlike = [path for path, count in counts.items() if len(RANKS) + 2 < count <= len(ALL_CARDS) + 2]
    for length in range(2, HAND_SIZE + 1):
        for run in (cardlike[start : start + length] for start in range(len(cardlike) - length + 1)):
            totals = [total for total in map(sum, zip(*map(sizes.__getitem__, run), strict=True)) if total]
            if hands.isdisjoint(run) and 2 * totals.count(HAND_SIZE) > len(totals):
                yield f"flat{listed(run)}"
            elif len(set(totals)) > 2 and _mostly(totals, lambda total: total % HAND_SIZE == 0):
                yield f"zip{listed(run)}"  # Parallel lists may each have some cards of every hand.


def _start(value: Any) -> list[Any]:
    """The first cards that a value could hold, in whatever groups."""
    if opened(value) is None:
        return [] if value in (None, "") else [value]
    return flat(items(value)[: MOST_SEATS + 1])


def _suits_and_ranks(counts: dict[str, int]) -> Iterator[tuple[str, str]]:
    """The pairs of fields that have as many values as a suit and a rank have, with room for the jokers."""
    for suit, rank in permutations(sorted(counts, key=lambda key: -counts[key]), 2):
        if 0 <= counts[suit] - len(SUITS) <= 2 and MOST_SEATS <= counts[rank] <= len(RANKS) + 2:
            yield suit, rank


def _cards_in_items(probe: list[Any], pooled: list[Any]) -> list[str]:
    """Cards that are in groups, or that are each an object: a number in a wrapper, or a suit and a rank."""
    trials = ["flat(RECORD)"] if isinstance(opened(pooled[0]), list) and len(probe[0]) < HAND_SIZE else []
    if isinstance(pooled[0], dict) and HAND_SIZE in map(len, probe):
        counts = {into("", key): len({text(child(opened(one), key)) for one in pooled}) for key in pooled[0]}
        whole = [key for key in counts if counts[key] <= len(ALL_CARDS)]
        trials = [f"each(RECORD, {card})" for card in (*map(listed, _suits_and_ranks(counts)), *whole)]
    return [path for path in trials if are_hands(Rows.of(probe).follow(path), MOST)][:1]


def _kinds_of_event(probe: list[Any], pooled: list[Any]) -> list[str]:
    """Splits a list of events by the field that best predicts their shape."""
    events = [list(filter(None, map(opened, items(some)[:PROBE]))) for some in probe]
    shapes = list(map(_shape, islice(chain(*events), MOST_EVENTS)))
    differ = len(frozenset.intersection(*shapes)) < SHARED_FIELDS * len(frozenset.union(*shapes))
    found = {}
    for key in filled_keys(pooled[0]) if differ or max(map(len, probe)) > MOST_SEATS else ():
        lists = [[text(child(event, key)) for event in some] for some in events]
        tags, counts = list(chain(*lists)), Counter(chain(*map(dict.fromkeys, lists)))
        usual = {tag: n for (tag, _), n in Counter(zip(tags, shapes, strict=False)).most_common()[::-1]}
        purity, runs = sum(usual.values()) / len(shapes), len(list(groupby(tags)))
        # Most lists have the same few kinds, each of its own shape or else with its events in a row.
        is_few = len(counts) <= MOST_NAMES and sum(n >= MOST * len(probe) for n in counts.values()) > 1
        if is_few and _mostly(tags, bool) and ((differ and purity >= MOST) or runs <= MOST * len(tags)):
            found[round(purity, 1), -runs] = [f"{into('', key)} == {literal(tag)}" for tag in counts if tag]
    return [f"RECORD[{test}]" for test in found[max(found)]] if found else []


def _shape(event: Any) -> frozenset[object]:
    inner = ((key, name) for key, item in entries(event) for name in filled_keys(item))
    return frozenset((*filled_keys(event), *((key, str(name).strip(digits)) for key, name in inner)))
