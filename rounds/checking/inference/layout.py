"""From a log's first records to a profile that reads it, or to the step at which the search came up empty."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from rounds.checking.inference.cards import numberings
from rounds.checking.inference.fields import into, quoted
from rounds.checking.inference.hand_table import HandTable, hand_tables
from rounds.checking.inference.joins import Column
from rounds.checking.inference.labels import (
    find_players,
    find_ref,
    find_seat,
    find_table,
    find_time,
    find_type,
)
from rounds.checking.inference.mapping_text import Roles, write_mapping
from rounds.checking.inference.outcomes import Outcomes, find_outcomes, is_convincing
from rounds.checking.inference.stakes import find_balance, find_stakes, find_tax
from rules import RulesError
from rules.engine.messages import Message

MOST_TABLES = 6
GOOD_FIT = 0.6
MOST_KINDS, FEWEST_OF_A_KIND, MOST_OF_A_KIND = 12, 30, 1500


class NoLayout(RulesError):
    """`steps` says what was tried, and the last of them what was not found."""

    def __init__(self, *steps: Message) -> None:
        super().__init__("malformed", steps[-1])
        self.steps = steps


@dataclass
class FoundLayout:
    # The options of a profile that reads the log.
    options: dict[str, Any]
    # For each of our fields that was found, the log's own names for what it comes from.
    sources: dict[str, list[str]]
    # The share of so many sure duels whose winner is as the results say.
    agreement: float
    duels: int


def infer_layout(records: Sequence[Any]) -> FoundLayout:
    try:
        return _layout_of(records)
    except NoLayout:
        for only, some in islice(_kinds_of_record(records), MOST_KINDS):
            with suppress(NoLayout):
                return _layout_of(some, only)
        raise


def _kinds_of_record(records: Sequence[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Other games may share a log.

    So each value of a field that has few is tried, with the jq that picks it.
    """
    kinds: dict[str, dict[str, list[Any]]] = {}
    for record in records:
        for name, value in record.items() if isinstance(record, dict) else ():
            if type(value) in (int, str) and len(values := kinds.setdefault(name, {})) <= MOST_KINDS:
                values.setdefault(str(value), []).append(record)
    for name, values in sorted(kinds.items(), key=lambda entry: len(entry[1])):
        for value, some in values.items() if 2 <= len(values) <= MOST_KINDS else ():
            if len(some) >= FEWEST_OF_A_KIND:
                yield f"({into((), name)[0]}? | text) == {quoted(value)}", some[:MOST_OF_A_KIND]


def _layout_of(records: Sequence[Any], only: str = "") -> FoundLayout:
    has_hands, tried, found = False, [], []
    for table in islice(hand_tables(records), MOST_TABLES):
        has_hands = True
        if not numberings(filter(None, table.hands)):
            continue
        tried.append(outcomes := find_outcomes(table))
        if outcomes and is_convincing(outcomes):
            found.append((table, outcomes, roles := _roles(table, outcomes)))
            # Cards may be logged twice, as dealt and as shown, so a reading that lacks something is not the
            # last.
            if (
                roles.player
                and not roles.player.may_lack.any()
                and roles.stakes
                and roles.stakes.fit > GOOD_FIT
            ):
                break
    if not found:
        raise NoLayout(*_steps(len(records), has_hands, tried))
    table, outcomes, roles = max(found, key=lambda entry: _worth(*entry))
    options: dict[str, Any] = {"card_codes": outcomes.numbering.option} if outcomes.numbering.option else {}
    options["mapping"] = write_mapping(table, roles, only)
    return FoundLayout(options, _sources(table, roles), outcomes.agreement, outcomes.duels)


def _steps(records: int, has_hands: bool, tried: list[Outcomes | None]) -> Iterator[Message]:
    yield Message(
        "%(count)s records were searched for cards: in fields, lists, numbered columns, JSON inside text, "
        "and text that can be split.",
        count=f"{records:,}",
    )
    if not has_hands:
        yield Message("No rounds were found in which each hand has five cards and no card is there twice.")
    elif not tried:
        yield Message(
            "There are groups of five numbers, but they do not number a deck of 13 ranks and 4 suits."
        )
    else:
        yield Message("Hands of five cards were found.")
        yield _no_results([outcomes for outcomes in tried if outcomes])


def _no_results(tried: list[Outcomes]) -> Message:
    best = max(tried, key=lambda outcomes: outcomes.agreement, default=None)
    if best and best.duels < 50:
        return Message(
            "There are too few rounds to tell which field holds the results. A few dozen are needed."
        )
    return Message(
        "No field, and no difference of two fields, rises and falls as Niu Niu says that those hands win "
        "and lose. This may be another game's log, one without results, or one that needs a mapping."
    )


def _worth(table: HandTable, outcomes: Outcomes, roles: Roles) -> tuple[float, ...]:
    fit = roles.stakes.fit if roles.stakes else 0
    return (
        round(outcomes.agreement * 20),
        round(fit * 10),
        bool(roles.player),
        bool(roles.claimed_type),
        len(table.rounds),
    )


def _roles(table: HandTable, outcomes: Outcomes) -> Roles:
    staked = [(result, find_stakes(table, outcomes, result)) for result in outcomes.results]
    best = max(stakes.fit if stakes else 0 for _result, stakes in staked)
    result, stakes = next(pair for pair in staked if (pair[1].fit if pair[1] else 0) >= best - 0.25)
    claimed_type = find_type(table, outcomes.types)
    roles = Roles(
        outcomes.banker, result, stakes, claimed_type, find_tax(table, result), find_balance(table, result)
    )

    def taken() -> set[int]:
        return set(map(id, roles.columns))

    roles.player, roles.nickname = find_players(table, taken())
    roles.seat, roles.time = find_seat(table, taken()), find_time(table)
    roles.ref = find_ref(table, taken() - set(map(id, roles.time)), roles.time)
    roles.table = (stakes and stakes.table) or find_table(table, taken() - set(map(id, roles.ref)))
    return roles


def _sources(table: HandTable, roles: Roles) -> dict[str, list[str]]:
    stakes = roles.stakes
    columns: dict[str, Sequence[Column | None]] = {
        "round": roles.ref,
        "played_at": roles.time,
        "table": [roles.table],
        "player": [roles.player],
        "cards": [table.cards],
        "claimed_type": [roles.claimed_type],
        "bet": stakes.bet if stakes else (),
        "base": stakes.base if stakes else (),
        "bid": stakes.bid if stakes else (),
        "paid": roles.result,
        "tax": [roles.tax],
        "balance": [roles.balance[0] if roles.balance else None],
    }
    names = {ours: [column.name for column in found if column] for ours, found in columns.items()}
    names["role"] = [roles.banker.name] if roles.banker.jq else []
    sources = {ours: [_plain(name) for name in found] for ours, found in names.items() if found}
    return sources | {"paid": [" − ".join(sources["paid"])]}


def _plain(name: str) -> str:
    """A path without the steps that only open a value."""
    return (
        "".join(stage for stage in re.split(r" (?=[.\[a-z])", name) if stage[:1] in ".[").lstrip(".") or "[]"
    )
