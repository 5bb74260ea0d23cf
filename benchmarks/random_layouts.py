"""Logs in made-up layouts with meaningless field names, for the benchmark and the tests of `check_log`."""

import csv
import io
import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any, NamedTuple

from benchmarks.random_play import deal
from rules import Hand, RuleSet, Seat, SeatResult, settle
from rules.engine.card_codes import SCHEMES, CardCodes
from rules.engine.hand_types import TYPES

SHAPES = (
    *("row a hand", "nested", "parallel", "keyed by seat", "keyed by player", "numbered columns"),
    *("unnamed columns", "two lists", "tuples", "split text", "banker apart", "one document"),
)
MISPAID_EVERY = 60
SEATS = 6

Fields = dict[str, Any]


class RandomLog(NamedTuple):
    name: str
    text: str
    # What was drawn, to say which kinds of layout go wrong.
    traits: dict[str, Any]
    # The ref of each mispaid round.
    mispaid: set[str]
    players: set[str]


def random_log(random: Random, rounds: int = 300, **fixed: Any) -> RandomLog:
    server = _Server(random, fixed)
    records = [record for number in range(1, rounds + 1) for record in server.records(number)]
    traits, players = server.traits, set(map(str, server.players))
    if traits["shape"] == "one document":
        text = json.dumps({server.name("code"): 0, server.name("data"): {server.name("list"): records}})
        return RandomLog("log.json", text, traits, server.mispaid, players)
    if traits["table"]:
        writer = csv.DictWriter(out := io.StringIO(), [*{name: 0 for record in records for name in record}])
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in record.items()} for record in records)
        return RandomLog("log.csv", out.getvalue(), traits, server.mispaid, players)
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return RandomLog("log.jsonl", text, traits, server.mispaid, players)


def _cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def _traits(random: Random) -> dict[str, Any]:
    choices: dict[str, Any] = {
        "shape": SHAPES,
        "table": (False, True),
        "in text": (False, False, True),
        "scheme": (None, *SCHEMES, "made up", "made up"),
        "cards": ("list", "list", "text", "five fields", "pairs"),
        "result": ("amount", "amount", "balances", "amount and balances", "amount and tax"),
        "stake": ("amount", "amount", "multiple", "multiple", "multiple of a table's base"),
        "bid": ("none", "of the round", "of each hand"),
        "banker": ("flag", "word", "seat", "player", "seat", "none"),
        "types": ("from 0", "from 1", "shuffled", "words", "none"),
        "time": ("text", "seconds", "milliseconds"),
        "rules": ("classic", "club", "casino", "crazy"),
        "commission": (0, 0, 3, 5),
        "cap": ("none", "none", "pro_rata"),
    }
    return {name: random.choice(values) for name, values in choices.items()}


class _Server:
    def __init__(self, random: Random, fixed: Fields) -> None:
        self.random, self.traits = random, _traits(random) | fixed
        traits = self.traits
        if traits["banker"] == "none":
            traits |= {"rules": "showdown", "bid": "none"}
            traits["shape"] = "nested" if traits["shape"] == "banker apart" else traits["shape"]
        if "balances" not in traits["result"]:
            traits["cap"] = "none"
        if traits["shape"] == "split text":
            traits["cards"] = "text"
        self.rules = RuleSet.from_options(
            {"base": traits["rules"], "commission_percent": traits["commission"], "cap": traits["cap"]}
        )
        self.codes = SCHEMES.get(traits["scheme"])
        if traits["scheme"] == "made up":
            steps = random.choice([(1, 13), (4, 1), (1, 20), (10, 1), (1, 100), (100, 1), (16, 1)])
            suits, ace = "".join(random.sample("DCHS", 4)), random.choice(["first", "last"])
            self.codes = CardCodes(random.choice([0, 1, 2, 101]), *steps, suits, ace)
        type_codes: dict[str, list[Any]] = {
            "from 1": [int(kind) + 1 for kind in TYPES],
            "shuffled": random.sample(range(40), len(TYPES)),
            "words": [f"T_{self._word()}" for _kind in TYPES],
        }
        self.type_codes = type_codes.get(traits["types"], list(map(int, TYPES)))
        self.players = random.sample(range(100_000, 900_000), 40)
        self.bases = {
            room: random.choice([1, 2, 5, 10]) * size for room, size in ((11, 1), (12, 10), (25, 100))
        }
        self.decoys = random.sample(["level", "size", "multiplier", "won", "noise", "nickname"], 3)
        self.mispaid: set[str] = set()
        self._names: dict[str, str] = {}
        self._order: dict[str, float] = {}

    def name(self, ours: str) -> str:
        return self._names.setdefault(
            ours, self._word() + "xyz"[len(self._names) % 3] * (len(self._names) // 3)
        )

    def records(self, number: int) -> Iterator[Fields]:
        shared, hands = self._play(number)
        shape, by_seat = self.traits["shape"], {hand["seat"]: hand for hand in hands}
        fields = list(self._named(hands[0]))
        named = [self._named(hand) for hand in hands]
        inner: Fields = {"hands": named}
        if shape == "row a hand":
            yield from (self._named(shared) | hand for hand in named)
            return
        if shape.endswith("columns"):
            for seat in range(1, SEATS + 1):
                hand = self._named(by_seat[seat]) if seat in by_seat else {}
                for field in fields:
                    column = f"{field}{seat}" if shape == "numbered columns" else self.name(f"{field}{seat}")
                    inner[column] = hand.get(field)
            del inner["hands"]
            yield self._named(shared) | inner
            return
        if shape == "parallel":
            inner = {field: [hand[field] for hand in named] for field in fields}
        elif shape.startswith("keyed"):
            key = shape.split()[-1]
            inner = {"hands": {str(hand[key]): self._named({**hand, key: None}, key) for hand in hands}}
        elif shape == "two lists":
            cards = [name for name in hands[0] if name.startswith(("card", "type"))]
            inner = {
                "shown": [self._named({name: hand[name] for name in ("seat", *cards)}) for hand in hands],
                "hands": [self._named(hand, *cards) for hand in self.random.sample(hands, len(hands))],
            }
        elif shape == "tuples":
            inner = {"hands": [list(hand.values()) for hand in named]}
        elif shape == "split text":
            inner = {"hands": ";".join(":".join(map(str, hand.values())) for hand in named)}
        elif shape == "banker apart":
            banker = next(at for at, hand in enumerate(hands) if hand["bet"] == 0)
            inner = {"banker": named.pop(banker), "hands": named}
        inner = {self.name(f"list of {name}"): value for name, value in inner.items()}
        yield self._named(shared) | (
            {self.name("detail"): json.dumps(inner)} if self.traits["in text"] else inner
        )

    def _play(self, number: int) -> tuple[Fields, list[Fields]]:
        random, traits, rules = self.random, self.traits, self.rules
        count, room = random.randint(3, SEATS), random.choice(list(self.bases))
        places, players = (
            sorted(random.sample(range(1, SEATS + 1), count)),
            random.sample(self.players, count),
        )
        banker = random.randrange(count) if rules.has_banker else None
        bids = [random.randint(1, 4) if traits["bid"] != "none" else 1 for _hand in range(count)]
        multiples = [0 if at == banker else random.choice([1, 2, 3, 5, 8]) for at in range(count)]
        base, bid = self.bases[room], bids[banker or 0]
        seats = [
            Seat(
                cards, at == banker, multiples[at] * base * 100 or None, random.randint(20, 900) * base * 100
            )
            for at, cards in enumerate(deal(random, rules, count))
        ]
        results = settle(seats, rules, bid).hands
        paid, ref = [result.due for result in results], f"{70_000 + number * 3}"
        if number % MISPAID_EVERY == 0:
            paid[random.randrange(count)] += 700 * base
            self.mispaid.add(ref)
        at = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=47 * number)
        times = {
            "text": f"{at:%Y-%m-%d %H:%M:%S}",
            "seconds": int(at.timestamp()),
            "milliseconds": int(at.timestamp()) * 1000,
        }
        shared = {
            "ref": ref,
            "time": times[traits["time"]],
            "room": room,
            "game": 7,
            "noise": random.randint(1, 99),
        }
        shared |= {"base": base} if traits["stake"] == "multiple" else {}
        shared |= {"bid": bid} if traits["bid"] == "of the round" else {}
        if banker is not None and traits["banker"] in ("seat", "player"):
            shared["dealer"] = (places if traits["banker"] == "seat" else players)[banker]
        hands = []
        for at_table, (seat, result) in enumerate(zip(seats, results, strict=True)):
            hand: Fields = {"player": players[at_table], "seat": places[at_table]}
            hand["bet"] = multiples[at_table] * (base if traits["stake"] == "amount" else 1)
            hand |= {"rob": bids[at_table]} if traits["bid"] == "of each hand" else {}
            hands.append(hand | self._cards(seat.cards) | self._outcome(hand, seat, result, paid[at_table]))
        return shared, hands

    def _cards(self, hand: Hand) -> Fields:
        style = self.traits["cards"]
        cards = [self.codes.number(card) if self.codes else str(card) for card in hand]
        if style == "pairs":
            return {"cards": [{self.name("suit"): card % 4, self.name("rank"): card.rank} for card in hand]}
        if style == "five fields":
            return {f"card{place}": card for place, card in enumerate(cards)}
        return {"cards": cards if style == "list" else ",".join(map(str, cards))}

    def _outcome(self, hand: Fields, seat: Seat, result: SeatResult, paid: int) -> Fields:
        traits, before = self.traits, seat.balance or 0
        fields = {
            "flag": int(seat.banker) if traits["banker"] == "flag" else None,
            "role": ("Z" if seat.banker else "X") if traits["banker"] == "word" else None,
            "type": self.type_codes[result.type] if traits["types"] != "none" else None,
            "paid": _points(paid) if "amount" in traits["result"] else None,
            "tax": _points(result.commission) if "tax" in traits["result"] else None,
            "before": _points(before) if "balances" in traits["result"] else None,
            "after": _points(before + paid) if "balances" in traits["result"] else None,
        }
        decoys = {
            "level": hand["player"] % 30,
            "size": _points(abs(paid)),
            "multiplier": result.multiplier,
            "won": 1 if paid > 0 else -1,
            "noise": self.random.randint(1, 5000),
            "nickname": f"玩家{hand['player'] % 9973}",
        }
        return {name: value for name, value in fields.items() if value is not None} | {
            f"decoy {name}": decoys[name] for name in self.decoys
        }

    def _named(self, fields: Fields, *left_out: str) -> Fields:
        """Under this server's names, in an order of its own. Five cards stay side by side."""
        order = sorted(
            fields, key=lambda name: self._order.setdefault(name.rstrip("01234"), self.random.random())
        )
        return {self.name(name): fields[name] for name in order if name not in left_out}

    def _word(self) -> str:
        return "".join(self.random.choices("bcfghjkmpqvw", k=4))


def _points(hundredths: int) -> float:
    return hundredths / 100 if hundredths % 100 else hundredths // 100
