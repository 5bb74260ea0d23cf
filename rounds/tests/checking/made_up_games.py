"""Plays honest rounds for the tests to write down in many layouts, and says what a reading got wrong."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from random import Random
from types import SimpleNamespace

from benchmarks.random_play import deal
from rounds.checking.check import plain_reading
from rounds.checking.inference.layout import work_out_layout
from rounds.core.draft import Refused
from rounds.core.profile import Profile
from rounds.reading.files import opened, records
from rounds.tests.imports.tables import read_drafts
from rules import Bet, HandType, RuleSet, Seat, settle, settle_shared

CHAIRS, ROUNDS_IN_A_ROOM = 6, 10
TYPE_CODES = {str(int(kind)): kind.key for kind in HandType}


def _round(number, room, random):
    at = datetime(2026, 3, 1, 12, tzinfo=UTC) + timedelta(seconds=47 * number + random.randrange(20))
    return SimpleNamespace(
        id=81_000 + number,
        room=room,
        no=number % ROUNDS_IN_A_ROOM + 1,
        at=at,
        time=f"{at:%Y-%m-%d %H:%M:%S}",
        seconds=int(at.timestamp()),
    )


def _hand(cards, result, **fields):
    numbers = [card % 4 * 16 + card.rank for card in cards]
    return SimpleNamespace(hand=cards, cards=numbers, type=int(result.type), **fields)


def seated(count=60, *, rules="club", seats=(3, 6), in_order=False, has_bid=True, tax=5, seed=0):
    """Rooms of ten rounds, each with its own base stake and players. Chairs count from 0."""
    random, rule_set = Random(seed), RuleSet.from_options({"base": rules, "commission_percent": tax})
    gold = {uid: random.randint(900_000, 2_000_000) for uid in random.sample(range(100_000, 999_999), 24)}
    for number in range(count):
        if number % ROUNDS_IN_A_ROOM == 0:
            room, base = random.randint(100_000, 999_999), random.choice([20, 100, 200])
            uids = random.sample(list(gold), random.randint(*seats))
            chairs = range(len(uids)) if in_order else sorted(random.sample(range(CHAIRS), len(uids)))
        robs = [random.randint(0, 3) * has_bid for _uid in uids]
        banker = max(range(len(uids)), key=lambda at: (robs[at], random.random()))
        banker = banker if rule_set.has_banker else None
        times = [
            0 if at == banker else 1 if banker is None else random.choice([1, 2, 3, 5])
            for at in range(len(uids))
        ]
        hands, game = deal(random, rule_set, len(uids)), _round(number, room, random)
        game.base, game.bid = base, 1 if banker is None else robs[banker] or 1
        table = [Seat(hand, at == banker, times[at] * base * 100 or None) for at, hand in enumerate(hands)]
        game.seats = []
        for at, result in enumerate(settle(table, rule_set, game.bid).hands):
            uid, win = uids[at], result.due // 100
            seat = _hand(hands[at], result, uid=uid, chair=chairs[at], rob=robs[at], times=times[at], win=win)
            seat.bet, seat.banks, seat.tax = times[at] * base, at == banker, result.commission // 100
            seat.before, seat.after, seat.nick = gold[uid], gold[uid] + win, f"玩家{uid % 997}"
            gold[uid] += win
            game.seats.append(seat)
        game.banker = None if banker is None else game.seats[banker]
        game.others = [seat for seat in game.seats if not seat.banks]
        yield game


def shared(count=80, *, boxes=4, bettors=(1, 5), seed=0):
    """`hands` has the banker's first. A bettor's `bets` are each a box from 1, its stake and its result."""
    random, rules = Random(seed), RuleSet.from_options({"base": "club"})
    uids = random.sample(range(100_000, 999_999), 24)
    for number in range(count):
        game, hands = _round(number, 7 + number % 2, random), deal(random, rules, boxes + 1)
        table = [Seat(hand, at == 0) for at, hand in enumerate(hands)]
        game.banker_uid, *players = random.sample(uids, random.randint(*bettors) + 1)
        game.bettors = []
        for uid in players:
            backed = sorted(random.sample(range(1, boxes + 1), random.randint(1, boxes)))
            stakes = {box: random.choice([10, 20, 50, 130, 500]) for box in backed}
            settled = settle_shared(
                table, [[Bet(box + 1, stake * 100)] for box, stake in stakes.items()], rules
            )
            bets = [(*bet, own.due // 100) for bet, own in zip(stakes.items(), settled.bettors, strict=True)]
            by_box = [stakes.get(box, 0) for box in range(1, boxes + 1)]
            game.bettors.append(
                SimpleNamespace(uid=uid, bets=bets, by_box=by_box, win=sum(bet[2] for bet in bets))
            )
        game.hands = [_hand(hand, result) for hand, result in zip(hands, settled.hands, strict=True)]
        game.banker_win = -sum(bettor.win for bettor in game.bettors)
        yield game


def write(folder, rows):
    """Rows that are each a table's name and a record make a database, and plain records a line each."""
    if not isinstance(rows[0], tuple):
        path = folder / ("game.log" if isinstance(rows[0], str) else "log.jsonl")
        path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
        return path
    tables = defaultdict(list)
    for name, row in rows:
        tables[name].append(
            [json.dumps(cell) if isinstance(cell, dict | list) else cell for cell in row.values()]
        )
    with closing(sqlite3.connect(folder / "log.db")) as file, file:
        for name, row in dict(rows).items():
            file.execute(f"CREATE TABLE {name} ({', '.join(row)})")
            file.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", tables[name])
    return folder / "log.db"


def _reading(options):
    reading = plain_reading()
    conventions = replace(reading.conventions, zone=UTC, profile=Profile.from_options(options))
    return replace(reading, recognises=False, conventions=conventions)


def layout_of(path, **given):
    with opened([path]) as files:
        return work_out_layout(lambda: records(files, _reading({})), given)


def _ranks(hand):
    return tuple(sorted(card.rank for card in hand))


def misread(path, options, games, *, ref=lambda game: str(game.id), lacks=()):
    """The first value of each kind that these options read wrongly, beside the true one."""
    drafts, wrong = list(read_drafts(path, _reading(options | {"type_codes": TYPE_CODES}))), {}
    if refused := [str(draft.detail) for draft in drafts if isinstance(draft, Refused)]:
        return {"refused": refused[0]}
    if len(drafts) != len(games):
        return {"rounds": (len(drafts), len(games))}
    for draft, game in zip(sorted(drafts, key=lambda draft: draft.played_at), games, strict=True):
        facts = [
            ("ref", draft.ref, ref(game)),
            ("time", draft.played_at, game.at),
            ("table", draft.table, str(game.room)),
        ]
        for kind, read, true in (
            *facts,
            *(_of_bettors if hasattr(game, "bettors") else _of_seats)(draft, game),
        ):
            if read != true and kind not in lacks:
                wrong.setdefault(kind, (read, true))
    return wrong


def _of_seats(draft, game):
    true = sorted(game.seats, key=lambda seat: (_ranks(seat.hand), str(seat.uid)))
    read = sorted(draft.hands, key=lambda hand: (_ranks(hand.cards), hand.player))
    yield "cards", [_ranks(hand.cards) for hand in read], [_ranks(seat.hand) for seat in true]
    for hand, seat in zip(read, true, strict=False):
        yield "player", hand.player, str(seat.uid)
        yield "banker", hand.banker, seat.banks
        yield "banker's result" if seat.banks else "result", hand.paid, seat.win * 100
        yield "stake", (hand.bet or 0) * (draft.bid or 1), seat.bet * game.bid * 100
        if hand.balance is not None:
            yield "balance", hand.balance, seat.before * 100


def _of_bettors(draft, game):
    yield "banker", [_ranks(hand.cards) for hand in draft.hands if hand.banker], [_ranks(game.hands[0].hand)]
    yield (
        "banker's player",
        [(hand.player, hand.paid) for hand in draft.hands if hand.banker],
        [(str(game.banker_uid), game.banker_win * 100)],
    )
    yield "player", sorted(one.player for one in draft.bettors), sorted(str(one.uid) for one in game.bettors)
    boxes = {hand.seat: _ranks(hand.cards) for hand in draft.hands}
    for read, true in zip(
        sorted(draft.bettors, key=lambda one: one.player),
        sorted(game.bettors, key=lambda one: one.uid),
        strict=False,
    ):
        yield "result", read.paid, true.win * 100
        stakes = sorted((_ranks(game.hands[box].hand), stake * 100) for box, stake, _win in true.bets)
        yield "stake", sorted((boxes[bet.seat], bet.bet) for bet in read.bets), stakes
