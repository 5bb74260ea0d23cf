"""The demo's rounds: a month at eight tables, ending in the worked examples of docs/rules.md."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any

from rounds.demo.game_server import play_round, play_shared_round, spoil
from rules import RuleSet, Seat, format_amount, parse_hand, settle
from rules.engine.amounts import POINT

ROUNDS = 3000
DAYS = 30
# The player that the demo's player account is linked to.
VISITOR = "east"
CHINESE_NAMES = "红中", "发财", "白板", "大象", "小鹿", "熊猫"
PEOPLE = VISITOR, "south", "west", "north", *CHINESE_NAMES, "lucky_7", "0012"
ROBOTS = {"bot-01": "风车", "bot-02": "灯笼", "bot-03": "茶壶"}
RIGGED_EVERY = 3
HOUSE_RULES = {"base": "club", "cap": "pro_rata", "commission_percent": 3}
_RULES = "classic", "classic", "house", "crazy", "showdown", "wild_jokers"
TABLES = {f"T{number}": rules for number, rules in enumerate(_RULES, start=1)}
# Each table's rules, and how many boxes it has.
SHARED_TABLES = {"百人": ("hundred_players", 4), "Live": ("bull_bull", 3)}
SHARED_ROUNDS = 60
CROWD = tuple(f"guest-{number:03}" for number in range(300))

# (ref, the banker's cards, the visitor's cards), oldest first.
WORKED_EXAMPLES = (
    ("example-five-small", "9S 9H 9C 9D KS", "AS AH AC AD 2S"),
    ("example-niu-1", "方块1黑桃2梅花3方块5红桃K", "黑桃4黑桃5黑桃8梅花9红桃J"),
    ("example-niu-niu", "黑桃6红桃9方块10梅花J方块K", "梅花3方块8方块9黑桃J红桃K"),
)


def _before(now: datetime, **time: float) -> datetime:
    return (now - timedelta(**time)).replace(microsecond=0)


def generated_rounds(now: datetime) -> Iterator[dict[str, Any]]:
    """The game cheats by beating big bets. A player can see that trick too, unlike one with robots."""
    random = Random(2026)
    ages = sorted((random.uniform(1, DAYS * 24) for _ in range(ROUNDS)), reverse=True)
    for number, hours_ago in enumerate(ages):
        table = random.choice(list(TABLES))
        name = TABLES[table]
        players = random.sample([*PEOPLE, *ROBOTS], random.choice((3, 4, 5, 5, 5)))
        data = play_round(
            random,
            ref=f"R{number + 1:05}",
            played_at=_before(now, hours=hours_ago),
            table=table,
            players=players,
            rules=RuleSet.from_options(HOUSE_RULES) if name == "house" else RuleSet.preset(name),
            rigged=number % RIGGED_EVERY == 0,
        )
        for hand in data["hands"]:
            hand |= {"robot": hand["player"] in ROBOTS, "display_name": ROBOTS.get(hand["player"])}
        # Faults come at fixed intervals, so that the newest page of history shows each kind.
        before_end = ROUNDS - number
        if before_end % 50 == 2:
            spoil(random, data)
        elif before_end % 500 == 9:
            data["hands"] = [hand | {"paid": None} for hand in data["hands"]]
        elif before_end % 500 == 6:
            # Some servers log nothing of a seat but its cards.
            seat = next(one for one in data["hands"] if not one["banker"] and one["player"] != VISITOR)
            for field in seat.keys() - {"cards"}:
                del seat[field]
            data["partial"] = True
        elif before_end % 1000 == 13:
            first, second = (hand["cards"].split() for hand in data["hands"][:2])
            data["hands"][1]["cards"] = " ".join([first[0], *second[1:]])
        yield data | {"rules": name}


def shared_rounds(now: datetime) -> Iterator[dict[str, Any]]:
    """The visitor bets in each. The newest at each table draws the whole crowd, and one is mispaid."""
    random = Random(100)
    for before_end in reversed(range(SHARED_ROUNDS)):
        table = list(SHARED_TABLES)[before_end % len(SHARED_TABLES)]
        name, boxes = SHARED_TABLES[table]
        guests = CROWD if before_end < len(SHARED_TABLES) else random.sample(CROWD[:20], 12)
        data = play_shared_round(
            random,
            ref=f"B{SHARED_ROUNDS - before_end:03}",
            played_at=_before(now, minutes=40 + 700 * (before_end // 2), seconds=before_end),
            table=table,
            bettors=[VISITOR, *guests],
            rules=RuleSet.preset(name),
            boxes=boxes,
            banker="发财" if before_end % 4 == 0 else "",
        )
        if before_end == 2:
            data["bettors"][1]["paid"] = "1.00"
        yield data | {"rules": name}


def dealt_round(now: datetime) -> dict[str, Any]:
    """A play for the site's own dealer."""
    return {
        "ref": "dealt-here",
        "played_at": _before(now, minutes=30).isoformat(),
        "table": "T1",
        "hands": [
            {"player": "发财", "banker": True, "client_seed": "恭喜发财"},
            {"player": VISITOR, "bet": 20, "client_seed": "lucky 8"},
            {"player": "south", "bet": 10, "client_seed": ""},
        ],
    }


def worked_examples(now: datetime) -> Iterator[dict[str, Any]]:
    for number, (ref, banker, player) in enumerate(WORKED_EXAMPLES):
        seats = [Seat(parse_hand(banker), banker=True), Seat(parse_hand(player), bet=10 * POINT)]
        bank, visitor = (format_amount(hand.due) for hand in settle(seats).hands)
        yield {
            "ref": ref,
            "played_at": _before(now, minutes=len(WORKED_EXAMPLES) - number).isoformat(),
            "table": "T1",
            "hands": [
                {"player": "红中", "banker": True, "cards": banker, "paid": bank},
                {"player": VISITOR, "cards": player, "bet": 10, "paid": visitor},
            ],
        }
