"""Which of a table's columns is which."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial

from rounds.core.export_columns import CHINESE_HEADER, EXPORT_HEADER
from rounds.core.profile import CARD_COLUMNS, COLUMNS, IGNORE, Profile
from rounds.reading.cells import AMOUNTS, CLEANERS, EMPTY, read_cell, read_id
from rounds.reading.records import MOST_COLUMNS, RowTable
from rules.engine.messages import Message, quote

# Their cells are names and ids, which are kept as they are written.
NAME_COLUMNS = ("round", "table", "player", "display_name")
TEXT_COLUMNS = ("round", "table", "rules", "player", "display_name", "claimed_type")
# Release 1.0 exported so many columns, and every later export starts with the same.
_EXPORTED = 21

_DAYS, _CLOCKS = ("date", "日期"), ("time", "时间", "時間")
_ALSO = {
    "round": "ref roundid 局号 局號 牌局编号 牌局編號",
    "played_at": " ".join(_DAYS + _CLOCKS),
    "player": "userid name 玩家",
    "cards": "hand 手牌",
    "role": "banker 庄闲 莊閒 莊閑 角色",
    "bet": "stake 下注",
    "base": "底分",
    "table": "room 桌号 桌號 房间 房間",
    "seat": "座位",
    "bid": "抢庄倍数 搶莊倍數",
    "rules": "规则 規則",
    "claimed_type": "type 牌型",
    "paid": "net result profit 输赢 輸贏",
    "balance": "余额 餘額",
    "display_name": "nickname 昵称 暱稱",
    "robot": "机器人 機器人",
    **{f"card{number}": f"牌{number} 牌{word}" for number, word in enumerate("一二三四五", start=1)},
}
_ALIASES = {alias: ours for ours, aliases in _ALSO.items() for alias in aliases.split()}
_OWN_NAMES = {ours.replace("_", ""): ours for ours in COLUMNS}
# Only units that change nothing: “paid (cents)” and “time (UTC)” need someone to look at them.
_PLAIN_UNIT = re.compile(r"[(\[](points?|pts|分|积分|積分|元)[)\]]$")
_FIELD_OF = {"round": "ref", "role": "banker"}
_OUR_FIELDS = {*COLUMNS, *_FIELD_OF.values(), "hands", "bettors", "card_codes", "rules_options"}


@dataclass(frozen=True)
class TableLayout:
    header: tuple[str, ...]
    # Each of our columns that the table has, with the positions of the cells that are joined to make it.
    places: Mapping[str, tuple[int, ...]]
    table: RowTable = field(compare=False)
    # For each position of a name or an id, the mark that all of its cells have had so far.
    marks: dict[int, str] = field(default_factory=dict, compare=False)

    @cached_property
    def is_export(self) -> bool:
        return is_export_header(self.header)

    @cached_property
    def names(self) -> list[int]:
        return [position for ours in NAME_COLUMNS for position in self.places.get(ours, ())]

    @property
    def ignored(self) -> list[str]:
        used = {position for positions in self.places.values() for position in positions}
        return [name for position, name in enumerate(self.header) if name and position not in used]

    @cached_property
    def reach(self) -> int:
        """How many cells a row needs to have all that we read."""
        return max(map(max, self.places.values())) + 1

    @cached_property
    def amounts(self) -> list[int]:
        return [position for ours in AMOUNTS for position in self.places.get(ours, ())]

    @cached_property
    def times(self) -> tuple[int, ...]:
        """The cells that say when a round was played. Without any, its ref is the nearest thing."""
        return self.places.get("played_at") or self.places["round"]

    @cached_property
    def single(self) -> list[tuple[str, int, Callable[[str], str | None] | None]]:
        """The columns of one cell: the field's name, its position and any cleaner. `marks` must be final."""
        return [
            (field_of(ours), positions[0], _cleaner(ours, self.marks.get(positions[0], ""), self.is_export))
            for ours, positions in self.places.items()
            if len(positions) == 1
        ]

    @cached_property
    def joined(self) -> list[tuple[str, tuple[int, ...]]]:
        return [(ours, positions) for ours, positions in self.places.items() if len(positions) > 1]

    @cached_property
    def others(self) -> list[tuple[str, int]]:
        """The names and positions of the columns that we do not read, and could not take for our own."""
        if self.is_export:
            return [("status", EXPORT_HEADER.index("status"))]
        names = [name for name in self.ignored[:MOST_COLUMNS] if name not in _OUR_FIELDS]
        return [(name, self.header.index(name)) for name in names]

    def title(self, name: str) -> str:
        """The header that a field comes from."""
        ours = next((ours for ours, theirs in _FIELD_OF.items() if theirs == name), name)
        return "+".join(self.header[position] for position in self.places.get(ours, ())) or ours

    def where(self, line: int, name: str) -> Message:
        place = self.table.origin.line(line)
        return Message("%(place)s, column %(name)s", place=place, name=quote(self.title(name)))


def field_of(column: str) -> str:
    """The name that our JSON has for a column."""
    return _FIELD_OF.get(column, column)


@cache
def _cleaner(column: str, mark: str, is_export: bool) -> Callable[[str], str | None] | None:
    """What takes other programs' marks off a cell. It remembers, because cells repeat."""
    clean = CLEANERS.get(field_of(column))
    if column in TEXT_COLUMNS:
        clean = read_cell if is_export else partial(read_id, mark=mark, column=column)
    if clean is None:
        return None
    return lru_cache(maxsize=16384)(lambda cell: None if cell in EMPTY else clean(cell))


def is_export_header(header: Sequence[str]) -> bool:
    """Our exports are read as they were written, whatever a profile says of the source's own files."""
    return tuple(header[:_EXPORTED]) in (EXPORT_HEADER[:_EXPORTED], CHINESE_HEADER[:_EXPORTED])


def count_known(cells: Sequence[str], columns: Mapping[str, str]) -> int:
    """How many of these cells are headers that we know."""
    named = {key_of(part) for theirs in columns for part in (theirs, *theirs.split("+"))}
    keys = {key_of(cell) for cell in cells if cell}
    return sum(key in named or key in _OWN_NAMES or key in _ALIASES for key in keys)


def find_places(header: Sequence[str], columns: Mapping[str, str]) -> dict[str, list[tuple[int, ...]]]:
    """The best candidates for each of our columns: what `columns` says, else its own name, else an alias."""
    if is_export_header(header):
        # Its other columns are our own results, which are not read back.
        in_english = dict(zip(CHINESE_HEADER, EXPORT_HEADER, strict=True))
        names = [in_english.get(name, name) for name in header]
        return {name: [(position,)] for position, name in enumerate(names) if name in COLUMNS}
    header = header[:MOST_COLUMNS]
    keys = [key_of(cell) for cell in header]
    told: dict[str, list[tuple[int, ...]]] = {}
    taken: set[int] = set()
    for theirs, ours in columns.items():
        for positions in locate(theirs, header):
            told.setdefault(ours, []).append(positions)
            # The parts of a join keep their own meaning: with room+round, room is still the table.
            taken.update(positions if len(positions) == 1 else ())

    def named(names: Mapping[str, str]) -> dict[str, list[tuple[int, ...]]]:
        found: dict[str, list[tuple[int, ...]]] = {}
        for position, key in enumerate(keys):
            if key in names and position not in taken:
                found.setdefault(names[key], []).append((position,))
        return found

    aliased = named(_ALIASES)
    times = sorted(aliased.get("played_at", []), key=lambda found: keys[found[0]] in _CLOCKS)
    if [keys[found[0]] in _CLOCKS for found in times] == [False, True]:
        aliased["played_at"] = [times[0] + times[1]]
    own = named(_OWN_NAMES)
    places = aliased | own | told
    singles = [places.pop(name) for name in CARD_COLUMNS if name in places]
    outranked = "cards" in told or ("cards" in own and told.keys().isdisjoint(CARD_COLUMNS))
    if len(singles) == len(CARD_COLUMNS) and not outranked:
        # A sixth card is never dropped: it makes the hand one to refuse.
        sixth = tuple(position for position, key in enumerate(keys) if key in ("card6", "牌6"))
        twice = next((found for found in singles if len(found) > 1), None)
        places["cards"] = twice or [tuple(found[0][0] for found in singles) + sixth]
    places.pop(IGNORE, None)
    return places


def locate(theirs: str, header: Sequence[str]) -> list[tuple[int, ...]]:
    """Where a header, or several joined by `+`, stand. `#3` is the third column, whatever it is called."""

    def positions(name: str) -> list[int]:
        exact = [position for position, cell in enumerate(header) if name in (cell, f"#{position + 1}")]
        return exact or [position for position, cell in enumerate(header) if key_of(cell) == key_of(name)]

    if whole := positions(theirs):
        return [(position,) for position in whole]
    parts = [positions(part.strip()) for part in theirs.split("+")]
    return [tuple(part[0] for part in parts)] if all(len(part) == 1 for part in parts) else []


def missing_columns(header: Sequence[str], profile: Profile) -> list[str]:
    required = ("round", "player", "cards") if profile.date else ("round", "played_at", "player", "cards")
    places = find_places(header, profile.columns)
    return [name for name in required if name not in places]


def is_header(cells: Sequence[str], profile: Profile) -> bool:
    return not missing_columns(cells, profile)


def read_layout(header: Sequence[str], profile: Profile, table: RowTable) -> TableLayout | None:
    """None if this row lacks a required column, and so is no header."""
    columns = profile.columns
    if count_known(header, columns) < 2 or not is_header(header, profile):
        return None
    found = find_places(header, columns)
    for ours, candidates in found.items():
        if len(candidates) > 1:
            one, other = (quote("+".join(header[at] for at in positions)) for positions in candidates[:2])
            cause = Message(
                "The headers %(one)s and %(other)s both fit the column %(column)s.",
                one=one,
                other=other,
                column=ours,
            )
            raise table.origin.stop(cause, "columns")
    places = {ours: candidates[0] for ours, candidates in found.items()}
    layout = TableLayout(tuple(header), places, table)
    _check_one_unit(layout)
    return layout


def _check_one_unit(layout: TableLayout) -> None:
    """Alone, 分 means points. Beside 元 it means hundredths of one."""
    names = [layout.header[position] for position in layout.amounts]
    whole, cents = ([name for name in names if re.search(rf"[(（\[]\s*{unit}", name)] for unit in "元分")
    if whole and cents:
        cause = Message(
            "The columns %(one)s and %(other)s are in different units. Convert one, in the file or in a "
            "mapping.",
            one=quote(whole[0]),
            other=quote(cents[0]),
        )
        raise layout.table.origin.stop(cause, "mapping", "bad_amount")


@lru_cache(maxsize=4 * MOST_COLUMNS)
def key_of(header: str) -> str:
    """A header without its case, width, spaces and plain unit."""
    plain = re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", header[:200]).casefold())
    return _PLAIN_UNIT.sub("", plain.strip(":*`'")) or header
