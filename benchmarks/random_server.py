"""A made-up game server, with rules, codes, decoys and meaningless field names of its own."""

from base64 import b64encode
from collections import Counter
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from benchmarks.random_play import deal
from rules import Bet, Hand, RuleSet, Seat, SeatResult, settle, settle_shared
from rules.engine.card_codes import SCHEMES, CardCodes
from rules.engine.hand_types import TYPES

MISPAID_EVERY = 60
SEATS, BOXES = 6, 4
DECOYS = ("level", "size", "multiplier", "won", "noise", "nickname", "ping", "running total")
TRAITS: dict[str, Any] = {
    "table": (False, True),
    "in text": (False, False, True),
    "scheme": (None, *SCHEMES, "made up", "made up"),
    "cards": ("list", "list", "text", "five fields", "pairs", "words", "hex", "base64", "three and two"),
    "result": ("amount", "amount", "balances", "amount and balances", "amount and tax"),
    "stake": ("amount", "amount", "multiple", "multiple", "multiple of a table's base"),
    "bid": ("none", "of the round", "of each hand"),
    "banker": ("flag", "word", "seat", "player", "seat", "none"),
    "types": ("from 0", "from 1", "shuffled", "words", "none"),
    "time": ("text", "seconds", "milliseconds"),
    "rules": ("classic", "club", "casino", "crazy"),
    "commission": (0, 0, 3, 5),
    "cap": ("none", "none", "pro_rata"),
    "other game": (False, False, True),
    "human banker": (False, True),
}

Fields = dict[str, Any]


class Server:
    def __init__(self, random: Random, traits: Fields) -> None:
        self.random, self.traits = random, traits
        if traits["banker"] == "none":
            traits |= {"rules": "showdown", "bid": "none"}
        if "balances" not in traits["result"]:
            traits["cap"] = "none"
        if traits["cards"] in ("hex", "base64"):
            traits["scheme"] = "byte"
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
            "words": [f"T_{self.word()}" for _kind in TYPES],
        }
        self.type_codes = type_codes.get(traits["types"], list(map(int, TYPES)))
        self.players = random.sample(range(100_000, 900_000), 40)
        self.bases = {
            room: random.choice([1, 2, 5, 10]) * size for room, size in ((11, 1), (12, 10), (25, 100))
        }
        self.decoys = random.sample(DECOYS, 3)
        self.mispaid: set[str] = set()
        self._totals = Counter[int]()
        self._names: dict[str, str] = {}
        self._order: dict[str, float] = {}

    def name(self, ours: str) -> str:
        return self._names.setdefault(
            ours, self.word() + "xyz"[len(self._names) % 3] * (len(self._names) // 3)
        )

    def play(self, number: int) -> tuple[Fields, list[Fields]]:
        """The fields of a round, and those of each hand."""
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
        shared = self._round(number, room)
        paid = self._paid(number, shared["ref"], [result.due or 0 for result in results], 700 * base)
        shared |= {"base": base} if traits["stake"] == "multiple" else {}
        shared |= {"bid": bid} if traits["bid"] == "of the round" else {}
        if banker is not None and traits["banker"] in ("seat", "player"):
            shared["dealer"] = (places if traits["banker"] == "seat" else players)[banker]
        hands = []
        for at_table, (seat, result) in enumerate(zip(seats, results, strict=True)):
            hand: Fields = {"player": players[at_table], "seat": places[at_table]}
            hand["bet"] = multiples[at_table] * (base if traits["stake"] == "amount" else 1)
            hand |= {"rob": bids[at_table]} if traits["bid"] == "of each hand" else {}
            hands.append(hand | self.cards(seat.cards) | self._outcome(hand, seat, result, paid[at_table]))
        return shared, hands

    def play_shared(self, number: int, *, is_split: bool) -> tuple[Fields, list[Hand], list[Fields]]:
        """The fields of a round, its hands with the banker's first, and those of each bettor or bet."""
        random, hands = self.random, deal(self.random, self.rules, BOXES + 1)
        banker, *players = random.sample(self.players, random.randint(2, 7))
        bets = [
            {
                box: random.choice([10, 20, 50, 130, 500])
                for box in random.sample(range(BOXES), random.randint(1, BOXES))
            }
            for _player in players
        ]
        if is_split:
            players = [player for player, own in zip(players, bets, strict=True) for _box in own]
            bets = [{box: bet} for own in bets for box, bet in own.items()]
        seats = [Seat(cards, at == 0) for at, cards in enumerate(hands)]
        stakes = [[Bet(box + 2, bet * 100) for box, bet in own.items()] for own in bets]
        settled = settle_shared(seats, stakes, self.rules)
        dues = [bettor.due or 0 for bettor in settled.bettors or ()]
        shared = self._round(number, random.choice(list(self.bases)))
        paid = self._paid(number, shared["ref"], dues, 700)
        rows = list(zip(players, bets, paid, strict=True))
        if self.traits["human banker"] and not is_split and number % 3 == 0:
            rows.append((banker, {}, settled.hands[0].due or 0))
        bettors = [
            {"player": player, "bets": own, "paid": _points(amount), "banks": int(not own)}
            for player, own, amount in rows
        ]
        return shared, hands, [bettor | {"ping": random.randint(20, 300)} for bettor in bettors]

    def _round(self, number: int, room: int) -> Fields:
        at = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=47 * number)
        times = {
            "text": f"{at:%Y-%m-%d %H:%M:%S}",
            "seconds": int(at.timestamp()),
            "milliseconds": int(at.timestamp()) * 1000,
        }
        return {
            "ref": f"{70_000 + number * 3}",
            "time": times[self.traits["time"]],
            "room": room,
            "game": 7,
            "noise": self.random.randint(1, 99),
        }

    def _paid(self, number: int, ref: str, dues: list[int], excess: int) -> list[int]:
        if number % MISPAID_EVERY == 0:
            dues[self.random.randrange(len(dues))] += excess
            self.mispaid.add(ref)
        return dues

    def cards(self, hand: Hand) -> Fields:
        style = self.traits["cards"]
        cards = [self.codes.number(card) if self.codes else str(card) for card in hand]
        if style == "pairs":
            return {"cards": [{self.name("suit"): card % 4, self.name("rank"): card.rank} for card in hand]}
        if style == "words":
            suits = {"D": "fang", "C": "mei", "H": "hong", "S": "hei"}
            cards = [f"{suits[card.suit]}_{card.rank}" for card in hand]
        if style in ("hex", "base64"):
            packed = bytes(map(int, cards))
            return {"cards": packed.hex() if style == "hex" else b64encode(packed).decode()}
        if style == "three and two":
            return {"card0": cards[:3], "card1": cards[3:]}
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
        self._totals[hand["player"]] += paid
        decoys = {
            "ping": self.random.randint(20, 300),
            "running total": _points(self._totals[hand["player"]]),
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

    def named(self, fields: Fields, *left_out: str) -> Fields:
        """Under this server's names, in an order of its own. Five cards stay side by side."""
        order = sorted(
            fields, key=lambda name: self._order.setdefault(name.rstrip("01234"), self.random.random())
        )
        return {self.name(name): fields[name] for name in order if name not in left_out}

    def word(self) -> str:
        return "".join(self.random.choices("bcfghjkmpqvw", k=4))


def _points(hundredths: int) -> float:
    return hundredths / 100 if hundredths % 100 else hundredths // 100
