"""Writes what was found as a jq program that a person can read and change."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rounds.checking.inference.fields import quoted
from rounds.checking.inference.hand_table import HandTable
from rounds.checking.inference.joins import Column
from rounds.checking.inference.outcomes import Banker, Result
from rounds.checking.inference.stakes import Stakes

# A program gets only those that it calls. One may call those above it.
_FUNCTIONS = {
    "text": 'def text: if . == null then "" else tostring end;',
    "number": "def number: tonumber? // null;",
    "parsed": "def parsed: fromjson? // null;",
    "parts": 'def parts($mark): if type == "string" and . != "" then split($mark) else null end;',
    "fives": "def fives: [range(0; length; 5) as $at | .[$at:$at + 5]];",
    "rows": "def rows:  # Parallel lists become a list of objects.\n"
    "  map_values(arrays)? | keys_unsorted as $names\n"
    "  | [[.[]] | transpose[] | [$names, .] | transpose | map({key: .[0], value: .[1]}) | from_entries];",
    "by_tag": "def by_tag(tag):\n"
    "  reduce (.[]? | objects) as $event ({}; .[$event | tag | tostring] += [$event]);",
    "find": "def find(key; $wanted):\n"
    "  first(. // [] | to_entries[] | select((key | text) == ($wanted | text))) // {};",
    "difference": "def difference($a; $b):\n"
    "  try (($a | tonumber) - ($b | tonumber) | . * 100 | round / 100) catch null;",
    "product": "def product:  # A factor that is zero or blank counts as 1.\n"
    "  reduce (.[] | number // 0 | select(. != 0)) as $factor (1; . * $factor) | . * 100 | round / 100;",
}
_OPENING = re.compile(r"\((\$round[\w.]+ \| parsed(?: \| by_tag\(\.\w+\))?)")
# Rounds need a time. This is the earliest that can be recorded, so that nobody takes it for a real one.
NO_TIME = "2000-01-01T00:00:00Z"


@dataclass
class Roles:
    """The column that plays each part. One that was not found is None, or empty."""

    banker: Banker
    result: Result
    stakes: Stakes | None
    claimed_type: Column | None
    tax: Column | None
    # With whether it is the balance after the round.
    balance: tuple[Column, bool] | None
    player: Column | None = None
    nickname: Column | None = None
    seat: Column | None = None
    ref: Sequence[Column] = ()
    time: Sequence[Column] = ()
    table: Column | None = None

    @property
    def columns(self) -> list[Column]:
        stakes = self.stakes or Stakes(0)
        singles = (
            *self.result,
            self.claimed_type,
            self.tax,
            self.player,
            self.nickname,
            self.seat,
            self.table,
        )
        found = (*singles, self.balance and self.balance[0], *stakes.bet, *stakes.base, *stakes.bid)
        return [column for column in (*found, *self.ref, *self.time) if column]


def write_mapping(table: HandTable, roles: Roles, only: str = "") -> str:
    """`only` is the jq that is true of the records to read, where other games share the log."""
    blanks = ", ".join(dict.fromkeys(map(quoted, [None, "", *table.fillers])))
    dealt = f"select({table.cards.jq} | IN({blanks}) | not)"
    needs = [
        *dict.fromkeys([*roles.banker.needs, *(need for column in roles.columns for need in column.needs)])
    ]
    hand = _object(_hand_fields(table, roles))
    lines = (
        [". as $record", f"({table.rounds_jq}) as {{key: $place, value: $round}}"]
        if table.rounds_jq
        else [". as $round"]
    )
    if table.hands_jq:
        steps = "\n| ".join(["$entries[] as $hand", dealt, *needs, hand])
        lines += [
            f"[try ({table.hands_jq})] as $entries",
            f"[{textwrap.indent(steps, '   ').lstrip()}] as $hands",
            "select($hands != [])",
        ]
    else:
        lines += [f"(try {dealt})", f"[{hand}] as $hands"]
    start = 2 if table.rounds_jq else 1
    openings, rest = _opened_once("\n| ".join([*lines[start:], _object(_round_fields(table, roles))]))
    body = "\n| ".join([*([f"select({only})"] if only else []), *lines[:start], *openings, rest])
    definitions: list[str] = []
    for name, definition in reversed(_FUNCTIONS.items()):
        if re.search(rf"(?<![.\w\"]){name}\b", "\n".join([body, *definitions])):
            definitions.insert(0, definition)
    return "\n".join([*definitions, body]) + "\n"


def _opened_once(program: str) -> tuple[list[str], str]:
    """Gives each text that the program parses a variable, so that it is parsed once for the whole round."""
    openings = []
    for number, opening in enumerate(dict.fromkeys(_OPENING.findall(program)), start=1):
        variable = f"$inside{number}"
        openings.append(f"({opening}) as {variable}")
        program = re.sub(rf"\({re.escape(opening)} \| (\.[\w.]+)\)", rf"{variable}\1", program)
        program = program.replace(f"({opening})", variable).replace(f"({opening} | .", f"({variable} | .")
    return openings, program


def _hand_fields(table: HandTable, roles: Roles) -> dict[str, str | None]:
    stakes, banks, paid = roles.stakes, roles.banker.jq, _result(roles.result)
    bet = _product(stakes.bet, ~roles.banker.rows) if stakes else None
    balance = None
    if roles.balance:
        column, is_after = roles.balance
        balance = f"difference({column.jq}; {paid})" if is_after else column.jq
    seat = _jq(roles.seat)
    if roles.seat and np.min(roles.seat.numbers) == 0:
        seat = f"(({seat} | number) + 1)"
    return {
        "player": _jq(roles.player),
        "display_name": _jq(roles.nickname),
        "seat": seat,
        "banker": banks and f"({banks})",
        "cards": table.cards.jq,
        "claimed_type": _jq(roles.claimed_type),
        "bet": f"(if {banks} then null else {bet} end)" if bet and banks else bet,
        "bid": _product(stakes.bid) if stakes and stakes.bid else None,
        "paid": paid,
        "tax": f"({roles.tax.jq} | number | if . then fabs end)" if roles.tax else None,
        "balance": balance,
    }


def _round_fields(table: HandTable, roles: Roles) -> dict[str, str | None]:
    stakes = roles.stakes
    lacks_players = roles.player is None or roles.player.may_lack.any()
    base = _product(stakes.base) if stakes and stakes.base else None
    bid = "([$hands[] | select(.banker) | .bid][0])" if stakes and stakes.bid else None
    return {
        # Where no field tells the rounds apart, the first hand's cards do, with the time.
        "ref": _joined(roles.ref, "/")
        or f'([$hands[0].cards, {_joined(roles.time, " ") or "null"}] | flatten | join(" "))',
        "played_at": _joined(roles.time, " ") or quoted(NO_TIME),
        "table": _jq(roles.table),
        "base": "null" if stakes and stakes.lacks_base else base,
        "bid": bid or ("1" if lacks_players and stakes and roles.banker.jq else None),
        "partial": "true" if lacks_players or not stakes else None,
        "hands": f"($hands | map(.bet |= if . then [., {base}] | product end))"
        if base and stakes and stakes.lacks_base
        else "$hands",
    }


def _jq(column: Column | None) -> str | None:
    return column.jq if column else None


def _result(result: Result) -> str:
    plus, minus = result
    return plus.jq if plus and not minus else f"difference({plus.jq if plus else 0}; {minus and minus.jq})"


def _product(columns: Sequence[Column], rows: NDArray[np.bool_] | slice = slice(None)) -> str:
    if len(columns) == 1 and np.all(columns[0].numbers[rows] > 0):
        return columns[0].jq
    return f"([{', '.join(column.jq for column in columns)}] | product)" if columns else "1"


def _joined(columns: Iterable[Column], mark: str) -> str:
    parts = [column.jq for column in columns]
    return f"([{', '.join(parts)}] | map(text) | join({quoted(mark)}))" if len(parts) > 1 else "".join(parts)


def _object(fields: dict[str, str | None]) -> str:
    return "{" + ",\n   ".join(f"{name}: {jq}" for name, jq in fields.items() if jq) + "}"
