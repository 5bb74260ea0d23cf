"""Lists every value that some records hold, however it is wrapped, with the jq that reaches it.

Where a wrapping is doubtful, such as text that could be split at either of two marks, both readings are kept.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rounds.checking.inference.cards import cards_in, holds_hands
from rules.engine.cards import HAND_SIZE
from rules.engine.exact_json import loosely_parsed

# The stages of a jq pipeline. The functions that they call are defined in `mapping_text`.
Path = tuple[str, ...]

# These keep the work bounded, whatever a file holds.
DEEPEST, MOST_FIELDS, MOST_KEYS, LONGEST_TUPLE = 9, 600, 150, 60
LOOKED_AT = 60
MOST_SEATS = 12
_SEPARATORS = (";", "|", "#", "/", "&", ",", " ", ":", "_", "=", "-")
_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}(?:[ T][0-9]{1,2}:[-+:.0-9A-Z ]*)?")
# A card such as S13 or 3-12 has two of these.
_CARD_PART = re.compile("[0-9]+|[^-0-9_:.]+")
_NAME = re.compile("[A-Za-z_][A-Za-z0-9_]*")


@dataclass
class Field:
    path: Path
    # One for each row of its frame.
    values: list[Any]

    @property
    def name(self) -> str:
        return " ".join(self.path)

    @cached_property
    def is_cards(self) -> bool:
        return holds_hands(self.values)


@dataclass(eq=False)
class Family:
    """A list, or an object whose keys are data. It may have an entry for each seat."""

    path: Path
    # For each row of its frame, the keys and values of its entries.
    entries: list[list[tuple[Any, Any]]]

    @cached_property
    def frame(self) -> "Frame":
        """It has a row for each entry."""
        return frame_of([value for entries in self.entries for _key, value in entries])


@dataclass
class Frame:
    size: int
    fields: list[Field] = field(default_factory=list)
    families: list[Family] = field(default_factory=list)


def frame_of(rows: Sequence[Any]) -> Frame:
    frame = Frame(len(rows))
    _describe(frame, (), list(rows), 0)
    return frame


def into(path: Path, key: str | int) -> Path:
    step = f".{key}" if isinstance(key, str) and _NAME.fullmatch(key) else f"[{quoted(key)}]"
    if path and path[-1].startswith("."):
        return (*path[:-1], path[-1] + step)
    return (*path, step if step.startswith(".") else f".{step}")


def reach(root: str, path: Path) -> str:
    """The jq for this path from a variable."""
    stages = [root, *path]
    if path and path[0].startswith("."):
        stages[:2] = [root + (path[0][1:] if path[0].startswith(".[") else path[0])]
    return stages[0] if len(stages) == 1 else f"({' | '.join(stages)})"


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _describe(frame: Frame, path: Path, values: list[Any], depth: int) -> None:
    present = [value for value in values if value not in (None, "", [], {})]
    if not present or depth > DEEPEST or len(frame.fields) + len(frame.families) > MOST_FIELDS:
        return
    [(kind, _count)] = Counter(type(value) for value in present[:400]).most_common(1)
    if kind is dict:
        _describe_objects(frame, path, [value if type(value) is dict else None for value in values], depth)
    elif kind is list:
        _describe_lists(frame, path, [value if type(value) is list else None for value in values], depth)
    else:
        scalars = Field(path, [None if isinstance(value, dict | list) else value for value in values])
        frame.fields.append(scalars)
        if kind is str and not scalars.is_cards:
            texts = [value for value in present[:LOOKED_AT] if type(value) is str]
            for stage, open_text in _openings(texts):
                opened = [open_text(value) if type(value) is str and value else None for value in values]
                _describe(frame, (*path, stage), opened, depth + 1)


def _openings(texts: list[str]) -> Iterator[tuple[str, Callable[[str], object]]]:
    def most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(text)) for text in texts) > 0.6 * len(texts)

    if most(lambda text: isinstance(loosely_parsed(text), dict | list)):
        yield "parsed", loosely_parsed
    elif most(re.compile("[0-9A-Fa-f]{20,}").fullmatch):
        yield '[scan(".{10}")]', re.compile(".{10}").findall
        yield '[scan("^(?:.{10})+(.*)")[0] | scan(".")]', lambda text: list(text[len(text) // 10 * 10 :])
    elif most(re.compile("[0-9]{15}").fullmatch):
        yield '[scan("...")]', re.compile("...").findall
    elif not most(_DATE.fullmatch):
        for mark in _SEPARATORS:
            # A minus sign is no separator.
            if most(re.compile(r"\w-\w" if mark == "-" else re.escape(mark)).search):
                yield f"parts({quoted(mark)})", lambda text, mark=mark: text.split(mark)  # type: ignore[misc]


def _describe_objects(frame: Frame, path: Path, objects: list[Any], depth: int) -> None:
    given = [found for found in objects if found]
    keys = Counter(key for found in given for key in found)
    if all(map(_has_parallel_lists, given[:LOOKED_AT])):
        rows = [list(enumerate(_rows(found))) if found else [] for found in objects]
        frame.families.append(Family((*path, "rows"), rows))
    kinds = {type(value) for found in given[:LOOKED_AT] for value in found.values()} - {type(None)}
    is_varied = len(keys) > 1.1 * keys.total() / len(given)
    is_numbered = all(re.search("[0-9]", key) for key in keys)
    if (len(kinds) == 1 or kinds <= {int, float}) and (is_varied or is_numbered) and path:
        frame.families.append(Family(path, [list((found or {}).items()) for found in objects]))
        if is_varied and (len(keys) > MOST_SEATS * HAND_SIZE or (len(keys) > MOST_SEATS and is_numbered)):
            return
    children = [
        (key, [found.get(key) if found else None for found in objects]) for key in [*keys][:MOST_KEYS]
    ]
    _describe_children(frame, path, children, depth)


def _has_parallel_lists(fields: dict[str, Any]) -> bool:
    """Whether five or more are equally long. Fewer are joined later, but so many may be one card each."""
    lengths = [len(value) for value in fields.values() if type(value) is list]
    return len(lengths) >= HAND_SIZE and len(set(lengths)) == 1


def _rows(fields: dict[str, Any]) -> list[dict[str, Any]]:
    lists = {name: value for name, value in fields.items() if type(value) is list}
    return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=False)]


def _describe_lists(frame: Frame, path: Path, lists: list[Any], depth: int) -> None:
    whole = Field(path, lists)
    if whole.is_cards:
        frame.fields.append(whole)
        return
    given = [found for found in lists if found]
    lengths = Counter(map(len, given))
    for stage, reshape in _reshapings(given[:LOOKED_AT], set(lengths)):
        _describe(frame, (*path, stage), [found and reshape(found) for found in lists], depth + 1)
        if (
            frame.fields
            and frame.fields[-1].path[: len(path) + 1] == (*path, stage)
            and frame.fields[-1].is_cards
            and lengths.most_common(1)[0][0] == HAND_SIZE
        ):
            return  # It was one hand, and its parts hold nothing more.
    frame.families.append(Family(path, [list(enumerate(found or ())) for found in lists]))
    [(length, count)] = lengths.most_common(1)
    kinds = {type(value) for found in given[:LOOKED_AT] for value in found}
    # A list that is always as long may be a record whose fields have no names.
    if count >= 0.9 * len(given) and length <= (1 if kinds == {dict} else LONGEST_TUPLE):
        children = [
            (at, [found[at] if len(found or ()) > at else None for found in lists]) for at in range(length)
        ]
        _describe_children(frame, path, children, depth)


def _reshapings(lists: list[list[Any]], lengths: set[int]) -> Iterator[tuple[str, Callable[[Any], object]]]:
    items = [item for found in lists for item in found]
    if all(type(item) in (int, str) for item in items):
        if all(length % HAND_SIZE == 0 for length in lengths) and max(lengths) > HAND_SIZE:
            yield (
                "fives",
                lambda found: [found[at : at + HAND_SIZE] for at in range(0, len(found), HAND_SIZE)],
            )
        if HAND_SIZE in lengths and all(len(_CARD_PART.findall(str(item))) == 2 for item in items):
            yield (
                f"if . then map([scan({quoted(_CARD_PART.pattern)})]) end",
                lambda found: [_CARD_PART.findall(str(item)) for item in found],
            )
    elif all(type(item) in (dict, list) for item in items):
        if HAND_SIZE in lengths:
            yield from _cards_from_pairs(items)
        if tag := _tag(items):
            yield f"by_tag({into((), tag)[0]})", lambda events: _by_tag(events, tag)


def _cards_from_pairs(items: list[Any]) -> Iterator[tuple[str, Callable[[Any], object]]]:
    """For cards that are written as a suit and a rank apart."""

    def part(item: Any, key: Any) -> str:
        with suppress(LookupError, TypeError):
            return str(item[key])
        return ""

    keys = list(items[0] if type(items[0]) is dict else range(len(items[0])))[:6]
    alphabets = {key: sorted({part(item, key) for item in items}) for key in keys}
    suits = [key for key in keys if 4 <= len(alphabets[key]) <= 5]
    ranks = [key for key in keys if 10 <= len(alphabets[key]) <= 15]
    if not suits or not ranks:
        return
    suit, rank = suits[0], ranks[0]
    suit_jq, rank_jq = into((), suit)[0], into((), rank)[0]

    def joined(cards: list[Any]) -> list[str]:
        return [part(card, rank) + part(card, suit) for card in cards]

    if not part(items[0], suit).isdigit() and set(alphabets[rank]).isdisjoint(("11", "12", "13")):
        yield f'if . then map("\\({rank_jq})\\({suit_jq})") end', joined
        return
    hundreds = {name: 100 * place for place, name in enumerate(alphabets[suit], start=1)}
    if all(name.isdigit() for name in alphabets[rank]):
        yield (
            f"if . then map({quoted(hundreds)}[{suit_jq} | tostring] + ({rank_jq} | tonumber)) end",
            lambda cards: [hundreds.get(part(card, suit), 0) + _whole(part(card, rank)) for card in cards],
        )


def _whole(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else 0


def _tag(items: list[Any]) -> str | None:
    """In a list of events, the field that says what kind of event each is, and so which fields it has."""
    if not all(type(item) is dict for item in items):
        return None

    def shape(value: Any, depth: int = 0) -> object:
        if type(value) is dict and depth < 2:
            return frozenset((key, shape(inner, depth + 1)) for key, inner in value.items())
        return type(value) in (dict, list)

    shapes = [shape(item) for item in items]
    for key in items[0] if len(set(shapes)) > 2 else ():
        tags = [item.get(key) for item in items]
        is_tag = all(type(tag) in (int, str) for tag in tags) and 3 <= len(set(tags)) <= 30
        if is_tag and len(set(zip(tags, shapes, strict=True))) <= 1.2 * len(set(tags)):
            return str(key)
    return None


def _by_tag(events: list[Any], tag: str) -> dict[str, list[Any]]:
    groups: dict[str, list[Any]] = {}
    for event in events:
        if type(event) is dict:
            groups.setdefault(str(event.get(tag)), []).append(event)
    return groups


def _describe_children(frame: Frame, path: Path, children: list[tuple[Any, list[Any]]], depth: int) -> None:
    """Five fields that each hold one card are listed as one field, in the place of the first."""
    hands = {keys[0]: (keys, values) for keys, values in _single_cards(dict(children))}
    taken = {key for keys, _values in hands.values() for key in keys}
    for key, values in children:
        if key in hands:
            keys, cards = hands[key]
            frame.fields.append(Field((*path, f"[{', '.join(into((), key)[0] for key in keys)}]"), cards))
        elif key not in taken:
            _describe(frame, into(path, key), values, depth + 1)


def _single_cards(children: dict[Any, list[Any]]) -> Iterator[tuple[list[Any], list[list[Any]]]]:
    alphabets = {}
    for key, values in children.items():
        alphabet = {value for value in values[:600] if type(value) in (int, str)}
        if min(20, len(values) / 3) <= len(alphabet) <= 57:
            alphabets[key] = alphabet
    keys = [
        key
        for key, own in alphabets.items()
        if sum(len(own & other) >= 0.3 * min(len(own), len(other)) for other in alphabets.values())
        >= HAND_SIZE
    ]
    while len(keys) >= HAND_SIZE:
        cards = [list(row) for row in zip(*(children[key] for key in keys[:HAND_SIZE]), strict=True)]
        # Five cards never repeat one. Five ids or amounts from a like alphabet do, or are not always all
        # there.
        filled = [row for row in cards[:600] if len(set(map(repr, row))) > 1]
        if holds_hands(cards) and sum(map(bool, map(cards_in, filled))) >= 0.97 * len(filled):
            yield keys[:HAND_SIZE], cards
            del keys[:HAND_SIZE]
        else:
            del keys[0]
