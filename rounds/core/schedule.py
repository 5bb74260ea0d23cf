"""Which rules a round is played by, where they differ by room, by another field of the record, or by date."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, tzinfo
from functools import cached_property, lru_cache, reduce
from typing import Any, NamedTuple, Self

import tomli_w

from rounds.core.draft import Draft
from rules import RulesError, RuleSet
from rules.engine.differences import shortest_options
from rules.engine.errors import OptionError
from rules.engine.messages import Message, listing, quote
from rules.engine.named import NamedRules
from rules.engine.options import OPEN_KEYS, SCHEDULE_KEYS
from rules.engine.values import LONGEST_MESSAGE, is_scalar, read_text

# Every round is held against each section. Real servers need a dozen.
MOST_SECTIONS = 200
# What the owner may declare to be normal for their logs.
EXPECTABLE = ("balance_gaps", "missing_rounds", "partly_checked")
# A status that says this needs no listing in `cancelled`.
_CALLED_OFF = re.compile("cancel|void|abort|refund|取消|作废|作廢|流局", re.IGNORECASE)
_UNANSWERED = "  # If this is your rule, make it true. If it is not, delete this section."

# For each field, the values that it may have, as text.
Values = Mapping[str, frozenset[str]]


class Setting(NamedTuple):
    """All that a schedule may ask about a round. It can never ask who played."""

    table: str
    played_at: datetime | None
    has_banker: bool
    fields: Mapping[str, object]

    @classmethod
    def of(cls, draft: Draft) -> Self:
        return cls(draft.table, draft.played_at, any(hand.banker for hand in draft.hands), draft.fields)

    def value(self, name: str) -> str:
        if name == "table":
            return self.table
        return as_text(self.has_banker if name == "has_banker" else self.fields.get(name))


def as_text(value: object) -> str:
    """A field's value as it is compared, so that 2 in a log matches "2" in a rules file."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return unicodedata.normalize("NFC", str(value).strip()) if is_scalar(value) else ""


@dataclass(frozen=True, eq=False)
class Section:
    """An entry of the menu, or an override: options to change, and the rounds that it is for."""

    change: Mapping[str, Any]
    values: Values = field(default_factory=dict)
    since: datetime | None = None
    confirmed: bool = True

    @cached_property
    def instant(self) -> datetime | None:
        """A `since` that has no offset counts as UTC."""
        return self.since and self.since.replace(tzinfo=self.since.tzinfo or UTC)

    def matches(self, setting: Setting) -> bool:
        if self.instant and (setting.played_at is None or setting.played_at < self.instant):
            return False
        return all(setting.value(name) in values for name, values in self.values.items())

    @property
    def when(self) -> dict[str, Any]:
        return _written(self.values) | ({"since": self.since} if self.since else {})

    @property
    def options(self) -> dict[str, Any]:
        when, doubt = self.when, {} if self.confirmed else {"confirmed": False}
        return ({"when": when} if when else {}) | doubt | dict(self.change)

    @property
    def key(self) -> str:
        """Names the question that it stands for. It leaves out the zone, which may be given later."""
        said = [self.change, _written(self.values), self.since and self.since.replace(tzinfo=None)]
        return hashlib.sha256(json.dumps(said, default=str, sort_keys=True).encode()).hexdigest()[:12]


# The sections that apply to a round, in their order.
Layer = tuple[Section, ...]


@dataclass(frozen=True)
class Schedule:
    default: NamedRules
    # What a room that no override names may play instead. None if there is no menu, while an empty one
    # can still grow.
    menu: tuple[Section, ...] | None = None
    overrides: tuple[Section, ...] = ()
    # The field whose value is a round's room.
    room: str = "table"
    # The options that no round has shown yet, such as `multipliers.bomb`. It has `room` while rooms may yet
    # differ, and `suits` while the card scheme's suits are a guess.
    open: tuple[str, ...] = ()
    # The statuses of rounds that were called off.
    cancelled: Values = field(default_factory=dict)
    expected: tuple[str, ...] = ()
    # The rules of each layer that has been asked for.
    _combined: dict[Layer, NamedRules] = field(default_factory=dict, init=False, compare=False, repr=False)

    @classmethod
    def from_options(cls, options: object, default: NamedRules | None = None) -> Self:
        """Read a rules file. With a `default`, the options hold only what `sections` gives."""
        if not isinstance(options, Mapping):
            return cls(NamedRules.of(RuleSet.from_options(options)))
        top = {key: value for key, value in options.items() if key not in SCHEDULE_KEYS}
        if default is None:
            default = NamedRules.of(RuleSet.from_options(top))
        elif top:
            cause = Message(
                "%(key)s belongs in the default rules or in a section. Here the keys are %(keys)s.",
                key=quote(next(iter(top))),
                keys=listing(SCHEDULE_KEYS),
            )
            raise _error(cause)
        if not (room := as_text(options.get("room", "table"))):
            raise _error(Message("room is the name of a field, such as “table”."))
        return cls(
            default,
            _read_sections(options, "menu", default.rule_set) if "menu" in options else None,
            _read_sections(options, "override", default.rule_set),
            room,
            _read_names(options, "open", ("room", "suits", *OPEN_KEYS)),
            _read_values("cancelled", options.get("cancelled", {})),
            _read_names(options, "expected", EXPECTABLE),
        )

    @property
    def options(self) -> dict[str, Any]:
        """What a rules file holds, ready to be written as TOML."""
        return shortest_options(self.default.rule_set) | self.sections

    @property
    def text(self) -> str:
        return as_toml(self.options)

    @property
    def sections(self) -> dict[str, Any]:
        """The options but for the default rules."""
        parts = {
            "room": "" if self.room == "table" else self.room,
            "open": list(self.open),
            "expected": list(self.expected),
            "cancelled": _written(self.cancelled),
        }
        menu = {} if self.menu is None else {"menu": [entry.options for entry in self.menu]}
        overrides = {"override": [section.options for section in self.overrides]} if self.overrides else {}
        return {key: value for key, value in parts.items() if value} | menu | overrides

    @property
    def unconfirmed(self) -> list[Section]:
        """The questions that nobody has answered."""
        return [section for section in (*(self.menu or ()), *self.overrides) if not section.confirmed]

    @property
    def is_settled(self) -> bool:
        """Whether a round's rules follow from that round's setting alone."""
        return self.menu is None and not self.open and not self.unconfirmed

    def answered(self, key: str, is_rule: bool) -> Self:
        """With a question's section confirmed or deleted. Another kind of question can become expected."""
        if key in EXPECTABLE:
            others = tuple(name for name in self.expected if name != key)
            return replace(self, expected=(*others, key) if is_rule else others)

        def kept(sections: Iterable[Section]) -> Layer:
            return tuple(
                replace(section, confirmed=True) if section.key == key else section
                for section in sections
                if is_rule or section.confirmed or section.key != key
            )

        return replace(self, menu=self.menu and kept(self.menu), overrides=kept(self.overrides))

    def in_zone(self, zone: tzinfo | None) -> Self:
        """With each `since` that has no offset read in this zone."""
        return self._dated(lambda one: one.since and one.since.replace(tzinfo=one.since.tzinfo or zone))

    def shown_in(self, zone: tzinfo | None) -> Self:
        """With the same moments as this zone's clocks showed them, or without an offset if none is known."""
        return self._dated(
            lambda one: one.instant and one.instant.astimezone(zone or UTC).replace(tzinfo=zone)
        )

    def _dated(self, since: Callable[[Section], datetime | None]) -> Self:
        return replace(self, overrides=tuple(replace(each, since=since(each)) for each in self.overrides))

    def cancels(self, draft: Draft) -> bool:
        return is_cancelled(draft, self.cancelled)

    def matching(self, setting: Setting) -> Layer:
        """The overrides for this round, confirmed or not."""
        return matching(self.overrides, setting)

    def entries(self, *, with_unconfirmed: bool = False) -> list[Layer]:
        """What a room that no override names may play: the default rules, as (), or an entry of the menu."""
        menu = sorted(self.menu or (), key=lambda entry: not entry.confirmed)
        return [(), *((entry,) for entry in menu if entry.confirmed or with_unconfirmed)]

    def names_room(self, overrides: Iterable[Section]) -> bool:
        """Whether they take a room off the menu. A dated one only changes what the room played before."""
        return any(self.room in section.values and not section.since for section in overrides)

    def rules_of(self, layer: Layer) -> NamedRules:
        if layer not in self._combined:
            rules = layered(self.default.rule_set, layer)
            self._combined[layer] = self.default if rules == self.default.rule_set else NamedRules.of(rules)
        return self._combined[layer]

    def choices(self, setting: Setting) -> list[NamedRules]:
        """The confirmed rules that a round may have been played by, the usual ones first."""
        overrides = tuple(section for section in self.matching(setting) if section.confirmed)
        entries = [()] if self.names_room(overrides) else self.entries()
        choices = [self.rules_of(entry + overrides) for entry in entries]
        return sorted(choices, key=lambda rules: rules.rule_set.has_banker != setting.has_banker)

    def by_other_fields(self, setting: Setting) -> list[NamedRules]:
        """The rules that a stored round may have got through a field that is not stored with it."""
        known = ("table", "has_banker")
        guesses = [
            {name: min(values) for name, values in section.values.items() if name not in known}
            for section in self.overrides
        ]
        return [rules for guess in guesses if guess for rules in self.choices(setting._replace(fields=guess))]


@lru_cache(maxsize=4096)
def layered(rules: RuleSet, layer: Layer) -> RuleSet:
    """The rules, changed by each section in turn."""
    return reduce(RuleSet.changed, (section.change for section in layer), rules)


def matching(overrides: Iterable[Section], setting: Setting) -> Layer:
    return tuple(section for section in overrides if section.matches(setting))


def is_cancelled(draft: Draft, statuses: Values) -> bool:
    """A status calls a round off only if nothing was paid in it."""
    fields = draft.fields.items() if draft.fields and pays_nothing(draft) else ()
    return any(value in statuses.get(name, ()) or _CALLED_OFF.search(value) for name, value in fields)


def pays_nothing(draft: Draft) -> bool:
    """Whether the game says so. A round that reports no payout at all may have paid anything."""
    return {seat.paid for seat in draft.seats} - {None} == {0}


def as_json(options: Mapping[str, Any]) -> dict[str, Any]:
    """A schedule's options with times and exact fractions as text, which `from_options` reads as well."""
    plain: dict[str, Any] = json.loads(json.dumps(options, default=str))
    return plain


def as_toml(options: Mapping[str, Any]) -> str:
    """With each option on one line, so that a section is easy to read and to delete."""
    sections = [(kind, section) for kind in ("menu", "override") for section in options.get(kind, ())]
    lines = [_pair(key, value) for key, value in options.items() if key not in dict(sections)]
    for kind, section in sections:
        lines += ["", f"[[{kind}]]", *(_pair(*pair) for pair in section.items())]
    return "\n".join([*lines, ""]).lstrip()


def _pair(key: str, value: object) -> str:
    hint = _UNANSWERED if (key, value) == ("confirmed", False) else ""
    return tomli_w.dumps({key: 0}).removesuffix("0\n") + _inline(value) + hint


def _inline(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(_pair(*pair) for pair in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomli_w.dumps({"value": value}).removeprefix("value = ").rstrip()


def _written(values: Values) -> dict[str, Any]:
    return {
        name: "true" in texts if name == "has_banker" else sorted(texts, key=lambda text: (len(text), text))
        for name, texts in values.items()
    }


def _read_sections(options: Mapping[str, Any], kind: str, rules: RuleSet) -> Layer:
    written = options.get(kind, [])
    if not isinstance(written, list) or not all(isinstance(section, Mapping) for section in written):
        raise _error(Message("Start each section with [[%(kind)s]], in double brackets.", kind=kind))
    if len(written) > MOST_SECTIONS:
        cause = Message("There may be up to %(most)s sections [[%(kind)s]].", most=MOST_SECTIONS, kind=kind)
        raise _error(cause)
    sections = []
    for number, section in enumerate(written, start=1):
        try:
            sections.append(_read_section(dict(section), rules, has_when=kind == "override"))
        except RulesError as error:
            place = f"[[{kind}]] {number}"
            raise _error(Message("%(place)s: %(cause)s", place=place, cause=error.message)) from None
    return tuple(sections)


def _read_section(change: dict[str, Any], rules: RuleSet, *, has_when: bool) -> Section:
    confirmed, when = change.pop("confirmed", True), change.pop("when", {}) if has_when else {}
    if not isinstance(confirmed, bool):
        raise _error(Message("confirmed is true or false, without quotes."))
    if misplaced := [key for key in change if key in SCHEDULE_KEYS]:
        raise _error(Message("Move %(key)s to the top, above the first section.", key=misplaced[0]))
    rules.changed(change)
    since = None
    if isinstance(when, Mapping) and "since" in when:
        when = dict(when)
        since = _read_since(when.pop("since"))
    return Section(change, _read_values("when", when), since, confirmed)


def _read_since(since: object) -> datetime:
    if isinstance(since, str):
        with suppress(ValueError):
            return datetime.fromisoformat(since)
    if isinstance(since, date):
        return since if isinstance(since, datetime) else datetime.combine(since, time())
    cause = Message("since is a time such as 2026-03-10T14:00:00+08:00, not %(value)s.", value=quote(since))
    raise _error(cause)


def _read_values(key: str, table: object) -> Values:
    if not isinstance(table, Mapping):
        raise _error(
            Message("%(key)s is a table of fields and their values, such as {mode = [1, 2]}.", key=key)
        )
    read = {}
    for name, written in table.items():
        values = written if isinstance(written, list) else [written]
        if name == "has_banker" and not isinstance(written, bool):
            raise _error(Message("has_banker is true or false, without quotes."))
        if not values or not all(isinstance(value, bool) or is_scalar(value) for value in values):
            message = Message(
                "%(key)s takes one or more texts or numbers, not %(value)s.",
                key=quote(f"{key}.{name}"),
                value=quote(written),
            )
            raise _error(message)
        read[read_text(name)] = frozenset(read_text(as_text(value), LONGEST_MESSAGE) for value in values)
    return read


def _read_names(options: Mapping[str, Any], key: str, known: Collection[str]) -> tuple[str, ...]:
    names = options.get(key, [])
    for name in names if isinstance(names, list) else [None]:
        if not isinstance(name, str) or name not in known:
            message = Message(
                "%(key)s is a list of names such as %(example)s, and cannot hold %(value)s.",
                key=key,
                example=quote(max(known)),
                value=quote(names if name is None else name),
            )
            raise _error(message)
    return tuple(names)


def _error(message: Message) -> OptionError:
    return OptionError("unknown_rules", message, "rules")
