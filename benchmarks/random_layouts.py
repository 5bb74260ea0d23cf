"""Logs in made-up layouts, for the benchmark and the tests of `check_log`."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest
from random import Random
from typing import Any, NamedTuple

from benchmarks.random_server import BOXES, SEATS, TRAITS, Fields, Server

# How a record holds a whole round.
_IN_ONE_RECORD = (
    *("nested", "parallel", "keyed by seat", "keyed by player", "numbered columns", "unnamed columns"),
    *("two lists", "tuples", "split text", "banker apart", "winners apart", "one document", "list of events"),
)
_SHARED = ("row a bettor", "list of bettors", "table of bettors", "row a bet", "table of bets")
SHAPES = (*_IN_ONE_RECORD, "row a hand", "record a player", "events", "tables", "rooms", *_SHARED)
ROUNDS_IN_A_ROOM = 10

# A table's name, which is empty in a file of one kind, and one of its records.
Row = tuple[str, Fields]


class RandomLog(NamedTuple):
    name: str
    text: str
    # What was drawn, to say which kinds of layout go wrong.
    traits: dict[str, Any]
    # The ref of each mispaid round.
    mispaid: set[str]
    players: set[str]


def random_log(random: Random, rounds: int = 300, **fixed: Any) -> RandomLog:
    """Whatever of its shape and its `TRAITS` is not fixed is drawn."""
    traits = {name: random.choice(values) for name, values in ({"shape": SHAPES} | TRAITS).items()} | fixed
    shape = traits["shape"]
    if traits["banker"] == "none" and shape in ("banker apart", *_SHARED):
        traits["banker"] = "flag"
    if shape in ("split text", "record a player", *_SHARED) and traits["cards"] in (
        "five fields",
        "pairs",
        "three and two",
    ):
        traits["cards"] = "text"
    if shape == "split text" and traits["cards"] == "list":
        traits["cards"] = "text"
    server = Server(random, traits | ({"cap": "none"} if shape in _SHARED else {}))
    played = [list(_rows(server, number)) for number in range(1, rounds + 1)]
    if shape in ("events", "record a player"):
        # Tables play at the same time, so the records of their rounds are mixed.
        played = [list(filter(None, chain(*zip_longest(*played[at : at + 3])))) for at in range(0, rounds, 3)]
    if traits["other game"] and shape != "rooms":
        played = [[*rows, _other_game(server, rows[0][0], at)] for at, rows in enumerate(played)]
    rows = list(chain(*played))
    name, text = _written(server, _in_rooms(server, rows) if shape == "rooms" else rows)
    return RandomLog(name, text, server.traits, server.mispaid, set(map(str, server.players)))


def _written(server: Server, rows: list[Row]) -> tuple[str, str]:
    records, shape = [record for _table, record in rows], server.traits["shape"]
    if shape == "one document":
        return "log.json", json.dumps(
            {server.name("code"): 0, server.name("data"): {server.name("list"): records}}
        )
    if rows[0][0]:
        return "log.sql", "".join(
            f"INSERT INTO {server.name(table)} ({', '.join(record)}) "
            f"VALUES ({', '.join(map(_in_sql, record.values()))});\n"
            for table, record in sorted(rows, key=lambda row: row[0])
        )
    if server.traits["table"]:
        writer = csv.DictWriter(out := io.StringIO(), [*{name: 0 for record in records for name in record}])
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in record.items()} for record in records)
        return "log.csv", out.getvalue()
    return "log.jsonl", "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _in_sql(value: object) -> str:
    return f"'{cell}'" if isinstance(cell := _cell(value), str) else str(cell)


def _other_game(server: Server, table: str, number: int) -> Row:
    """A game of three cards."""
    cards = server.random.sample(range(1, 53), 3)
    fields = {"ref": f"{900_000 + number}", "game": 3, "cards": cards, "paid": server.random.randint(-90, 90)}
    return table and "other game", server.named(fields)


def _rows(server: Server, number: int) -> Iterator[Row]:
    shape, named = server.traits["shape"], server.named
    if shape in _SHARED:
        yield from _shared_rows(server, number)
        return
    shared, hands = server.play(number)
    if shape == "row a hand":
        yield from (("", named(shared) | named(hand)) for hand in hands)
    elif shape == "record a player":
        cards = {str(hand["seat"]): hand.pop("cards") for hand in hands}
        if server.traits["banker"] in ("flag", "word"):
            shared["dealer"] = next(hand["seat"] for hand in hands if hand["bet"] == 0)
        yield from (("", named(shared | hand | {"all cards": cards})) for hand in hands)
    elif shape == "tables":
        yield "rounds", named(shared)
        for hand in hands:
            yield "hands", named({"id": number * SEATS + hand["seat"], "of round": shared["ref"]} | hand)
    elif shape == "events":
        yield from (("", named({"ref": shared["ref"]}) | event) for event in _events(server, shared, hands))
    elif shape == "list of events":
        yield "", named({"ref": shared.pop("ref"), "events": list(_events(server, shared, hands))})
    else:
        inner = {server.name(f"list of {name}"): value for name, value in _inside(server, hands).items()}
        if shape.endswith("columns"):
            inner = _inside(server, hands)
        elif server.traits["in text"]:
            inner = {server.name("detail"): json.dumps(inner)}
        yield "", named(shared) | inner


def _inside(server: Server, hands: list[Fields]) -> Fields:
    """The hands of a round, as one record holds them."""
    shape, named = server.traits["shape"], [server.named(hand) for hand in hands]
    if shape.endswith("columns"):
        by_seat = {hand["seat"]: own for hand, own in zip(hands, named, strict=True)}
        return {
            f"{field}{seat}" if shape == "numbered columns" else server.name(f"{field}{seat}"): by_seat.get(
                seat, {}
            ).get(field)
            for seat in range(1, SEATS + 1)
            for field in named[0]
        }
    if shape == "parallel":
        return {field: [hand[field] for hand in named] for field in named[0]}
    if shape.startswith("keyed"):
        key = shape.split()[-1]
        return {"hands": {str(hand[key]): server.named(hand, key) for hand in hands}}
    if shape == "two lists":
        cards = [name for name in hands[0] if name.startswith(("card", "type"))]
        return {
            "shown": [server.named({name: hand[name] for name in ("seat", *cards)}) for hand in hands],
            "hands": [server.named(hand, *cards) for hand in server.random.sample(hands, len(hands))],
        }
    if shape == "tuples":
        return {"hands": [list(hand.values()) for hand in named]}
    if shape == "split text":
        return {"hands": ";".join(":".join(map(str, hand.values())) for hand in named)}
    if shape == "banker apart":
        banker = next(at for at, hand in enumerate(hands) if hand["bet"] == 0)
        return {"banker": named.pop(banker), "hands": named}
    if shape == "winners apart":
        won = [hand.get("paid", hand.get("after", 0) - hand.get("before", 0)) > 0 for hand in hands]
        return {
            side: [own for own, wins in zip(named, won, strict=True) if wins == (side == "won")]
            for side in ("won", "lost")
        }
    return {"hands": named}


def _events(server: Server, shared: Fields, hands: list[Fields]) -> Iterator[Fields]:
    """A start, then each player's bet, each one's cards, and each one's result."""
    yield server.named({"event": 100} | shared)
    kinds = {101: ("bet", "rob", "flag", "role"), 102: ("card", "type")}
    for kind in (*kinds, 103):
        for hand in server.random.sample(hands, len(hands)):
            own = {
                name: value
                for name, value in hand.items()
                if kind == next((tag for tag, names in kinds.items() if name.startswith(names)), 103)
            }
            yield server.named({"event": kind, "player": hand["player"]} | own)


def _in_rooms(server: Server, rows: list[Row]) -> list[Row]:
    """A document for each room. Its rounds have no id but their place."""
    by_room = defaultdict(list)
    for _table, record in rows:
        by_room[record.pop(server.name("room"))].append(record)
    rooms: list[Row] = []
    for room, records in by_room.items():
        for start in range(0, len(records), ROUNDS_IN_A_ROOM):
            number, rounds = 500_000 + 7 * len(rooms), records[start : start + ROUNDS_IN_A_ROOM]
            for place, record in enumerate(rounds, start=1):
                if (ref := record.pop(server.name("ref"))) in server.mispaid:
                    server.mispaid ^= {ref, f"{number}/{place}"}
            rooms.append(("", server.named({"number": number, "room": room, "rounds": rounds})))
    return rooms


def _shared_rows(server: Server, number: int) -> Iterator[Row]:
    shape, traits = server.traits["shape"], server.traits
    shared, hands, bettors = server.play_shared(number, is_split=(is_split := "bettor" not in shape))
    banker, *boxes = (server.cards(hand)["cards"] for hand in hands)
    shared |= {"banker": banker, "boxes": boxes} if traits["banker"] == "flag" else {"all": [*boxes, banker]}
    for bettor in bettors:
        bets = bettor.pop("bets")
        if is_split:
            [(box, bettor["bet"])] = bets.items()
            bettor["box"] = box if traits["stake"] == "amount" else server.name(f"box {box}")
            continue
        bettor["bets"] = {
            "amount": [bets.get(box, 0) for box in range(BOXES)],
            "multiple": [
                server.named({"box": server.name(f"box {box}"), "bet": bet}) for box, bet in bets.items()
            ],
        }.get(traits["stake"], {str(box): bet for box, bet in bets.items()})
    if shape.startswith("row"):
        yield from (("", server.named(shared | bettor)) for bettor in bettors)
    elif shape == "list of bettors":
        yield "", server.named(shared | {"bettors": list(map(server.named, bettors))})
    else:
        yield "rounds", server.named(shared)
        yield from (("bettors", server.named({"of round": shared["ref"]} | bettor)) for bettor in bettors)
