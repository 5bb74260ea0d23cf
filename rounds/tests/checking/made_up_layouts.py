"""The ways in which game servers write their rounds down. Each function gives the records of one round."""

import base64
import json
from itertools import zip_longest
from random import Random

from rounds.tests.checking.made_up_games import CHAIRS, seated, shared

LAYOUTS = {}
SUITS, RANKS = "♦♣♥♠", ["", "A", *map(str, range(2, 11)), "J", "Q", "K"]
BOXES = ("zhuang", "tian", "di", "xuan", "huang")


def layout(play=seated, *, ref=lambda game: str(game.id), lacks=(), **options):
    """`lacks` is what the log does not hold, and the `options` are those of `play`."""

    def register(write):
        def made(**more):
            games = list(play(**options | more))
            rows = [row for game in games for row in write(game)]
            return rows, {"games": games, "ref": ref, "lacks": lacks}

        LAYOUTS[write.__name__] = made
        return write

    return register


def house(**options):
    return layout(shared, **{"lacks": ["banker's player"]} | options)


def in_room(game):
    return f"{game.room}/{game.no}"


def head(game):
    return {"roundId": game.id, "roomId": game.room, "time": game.time}


def banked(game):
    return head(game) | {"bankerId": game.banker.uid, "bankerTimes": game.bid}


def plain(seat, **fields):
    return {
        "uid": seat.uid,
        "cards": seat.cards,
        "niu": seat.type,
        "bet": seat.bet,
        "score": seat.win,
    } | fields


def joined(values, mark=","):
    return mark.join(map(str, values))


def by_chair(game, name, empty=0):
    values = {seat.chair: getattr(seat, name) for seat in game.seats}
    return [values.get(chair, empty) for chair in range(CHAIRS)]


def symbols(hand, mark=""):
    return mark.join(SUITS[card % 4] + RANKS[card.rank] for card in hand)


def with_cards(name, write):
    """The plainest layout, with its cards written in another way."""

    def records(game):
        seats = [{"uid": s.uid, "bet": s.bet, "score": s.win} | write(s.hand, s.cards) for s in game.seats]
        yield banked(game) | {"players": seats}

    records.__name__ = f"cards_{name}"
    layout()(records)


for _name, _write in {
    "three_and_two": lambda hand, numbers: {"niuCards": numbers[:3], "rest": numbers[3:]},
    "four_and_the_last": lambda hand, numbers: {"first": numbers[:4], "lastCard": numbers[4]},
    "in_two_groups": lambda hand, numbers: {"groups": [numbers[:3], numbers[3:]]},
    "as_pairs": lambda hand, numbers: {"c": [[card % 4 + 1, card.rank] for card in hand]},
    "as_suits_and_ranks": lambda hand, _: {"huase": [c % 4 for c in hand], "dian": [c.rank for c in hand]},
    "as_named_objects": lambda hand, _: {
        "c": [
            {"suit": c.suit, "rank": RANKS[c.rank], "up": True, "point": min(c.rank, 10), "img": f"{c}.png"}
            for c in hand
        ]
    },
    "keyed_from_zero": lambda hand, _: {
        "c": {str(at): {"num": c.rank, "type": c % 4} for at, c in enumerate(hand)}
    },
    "as_symbols": lambda hand, numbers: {"c": symbols(hand)},
    "as_letter_and_number": lambda hand, _: {"c": [f"{c.rank:02}{'abcd'[c % 4]}" for c in hand]},
    "as_suit_dash_rank": lambda hand, _: {"c": joined(f"{c % 4 + 1}-{c.rank}" for c in hand)},
    "as_spaced_hex": lambda hand, numbers: {"c": " ".join(f"{number:02x}" for number in numbers)},
    "packed_in_threes": lambda hand, _: {"c": "".join(f"{c % 4 + 1}{c.rank:02}" for c in hand)},
    "as_go_prints_them": lambda hand, numbers: {"c": f"[{joined(numbers, ' ')}]"},
    "with_three_lowest": lambda hand, _: {"c": [(c % 4 + 1) * 100 + (c.rank - 3) % 13 + 3 for c in hand]},
    "as_decimals": lambda hand, _: {"c": [f"{c.rank}.{c % 4 + 1}" for c in hand]},
    "with_a_sixth_zero": lambda hand, numbers: {"c": [*numbers, 0]},
}.items():
    with_cards(_name, _write)


@layout(ref=in_room)
def scoreboard_of_a_php_room(game):
    players = [
        {
            "p": str(s.uid),
            "s": f"{s.win:+}",
            "c": str(s.bet),
            "ct": f"牛{s.type}",
            "ib": str(int(s.banks)),
            "pc": [f"{RANKS[c.rank]}_{'DCBA'[c % 4]}" for c in s.hand],
        }
        for s in game.seats
    ]
    result = {"gnum": game.no, "tnum": 10, "bm": game.bid, "pAry": players}
    yield (
        "result",
        {"create_time": game.seconds, "room_id": game.room, "game_num": game.no, "game_result": result},
    )


@layout()
def an_object_by_player_for_each_field(game):
    maps = {name: {s.uid: getattr(s, name) for s in game.seats} for name in ("cards", "type", "win", "rob")}
    yield (
        head(game) | maps | {"bets": {s.uid: str(s.bet) for s in game.others}, "banker": str(game.banker.uid)}
    )


@layout()
def arrays_by_chair(game):
    lists = {f"l{name}": by_chair(game, name) for name in ("uid", "times", "win", "tax", "rob")}
    yield (
        head(game)
        | lists
        | {"wBanker": game.banker.chair, "lCell": game.base, "cbCard": by_chair(game, "cards", [0] * 5)}
    )


@layout()
def one_flat_array_of_cards(game):
    cards = [card for hand in by_chair(game, "cards", [0] * 5) for card in hand]
    yield banked(game) | {name: by_chair(game, name) for name in ("uid", "bet", "win")} | {"data": cards}


@layout(ref=in_room, in_order=True, has_bid=False)
def players_in_the_rooms_table(game):
    if game.no == 1:
        users = {f"user_id{chair}": uid for chair, uid in enumerate(by_chair(game, "uid"))}
        yield "t_rooms", {"id": game.room, "base_info": {"difen": game.base, "max": 10}} | users
    info = {
        "button": game.banker.chair,
        "holds": [s.cards for s in game.seats],
        "bei": [s.times for s in game.seats],
    }
    yield (
        "t_games",
        {
            "room": game.room,
            "game_index": game.no,
            "info": info,
            "create_time": game.seconds,
            "result": [s.win for s in game.seats],
        },
    )


@layout()
def winners_and_losers_apart(game):
    yield banked(game) | {
        "winners": [plain(s) for s in game.seats if s.win > 0],
        "losers": [plain(s) for s in game.seats if s.win <= 0],
    }


@layout()
def zeros_left_out(game):
    def lean(fields):
        return {name: value for name, value in fields.items() if value}

    seats = [
        lean(
            {
                "seat": s.chair,
                "uid": s.uid,
                "cards": base64.b64encode(bytes(s.cards)).decode(),
                "niu": s.type,
                "rob": s.rob,
                "mul": s.times,
                "win": str(s.win),
            }
        )
        for s in game.seats
    ]
    yield lean(head(game) | {"bankerSeat": game.banker.chair, "base": game.base, "seats": seats})


@layout(ref=in_room)
def a_line_for_each_event(game):
    at = {"level": "info", "ts": game.time, "room": game.room, "round": game.no}
    yield at | {"msg": "start", "base": game.base}
    yield from (at | {"msg": "deal", "uid": s.uid, "cards": s.cards[:4]} for s in game.seats)
    yield from (at | {"msg": "rob", "uid": s.uid, "value": s.rob} for s in game.seats)
    yield at | {"msg": "banker", "uid": game.banker.uid}
    yield from (at | {"msg": "bet", "uid": s.uid, "value": s.times} for s in game.others)
    yield from (at | {"msg": "show", "uid": s.uid, "cards": s.cards} for s in game.seats)
    yield at | {"msg": "settle", "scores": [{"uid": s.uid, "score": s.win} for s in game.seats]}


@layout(lacks=["ref"])
def rows_with_only_a_table_and_a_time(game):
    for s in game.seats:
        yield (
            "log",
            {"desk": game.room, "at": game.time, "zhuang": "是" if s.banks else "否", "qz": s.rob} | plain(s),
        )


@layout()
def results_in_a_wallets_table(game):
    hands = [{"uid": s.uid, "cards": s.cards, "bet": s.bet} for s in game.seats]
    yield "game", banked(game) | {"detail": hands}
    for s in game.seats:
        yield "coin_log", {"user_id": s.uid, "biz_no": game.id, "kind": 3, "amount": s.win, "remain": s.after}
    yield "coin_log", {"user_id": game.banker.uid, "biz_no": 0, "kind": 1, "amount": 500, "remain": 7}


@layout()
def wins_and_losses_in_two_columns(game):
    for s in game.seats:
        yield (
            "log",
            banked(game)
            | {"uid": s.uid, "cards": s.cards, "bet": s.bet, "ying": max(s.win, 0), "shu": max(-s.win, 0)},
        )


@layout()
def a_size_and_a_word_for_its_sign(game):
    yield banked(game) | {
        "seats": [plain(s, score=abs(s.win), result="win" if s.win > 0 else "lose") for s in game.seats]
    }


@layout(tax=0)
def balances_alone(game):
    yield banked(game) | {
        "seats": [{"uid": s.uid, "c": s.cards, "bet": s.bet, "a": s.before, "b": s.after} for s in game.seats]
    }


@layout()
def fields_in_the_text_of_a_message(game):
    for s in game.seats:
        text = f"settle round={game.id} room={game.room} uid={s.uid} banker={s.banks} "
        text += f"cards={s.cards} bet={s.bet} bid={game.bid} score={s.win}"
        yield {"time": game.time, "level": "INFO", "msg": text}


@layout()
def the_banker_in_columns_of_their_own(game):
    own = {
        "banker_cards": joined(game.banker.cards),
        "banker_niu": game.banker.type,
        "banker_score": game.banker.win,
    }
    yield "game", banked(game) | own | {"players": [plain(s, cards=joined(s.cards)) for s in game.others]}


@layout()
def the_banker_in_an_object_of_their_own(game):
    own = {"uid": game.banker.uid, "cards": game.banker.cards, "rob": game.bid, "score": game.banker.win}
    yield head(game) | {"zhuang": own, "xian": list(map(plain, game.others))}


@layout(lacks=["banker's result"])
def a_row_for_each_duel(game):
    for s in game.others:
        yield "duel", banked(game) | {"banker_cards": game.banker.cards} | plain(s)


@layout(has_bid=False)
def the_banker_comes_first(game):
    yield head(game) | {"seats": [plain(s, bet=s.bet or game.base) for s in (game.banker, *game.others)]}


@layout()
def a_record_for_each_player_with_the_whole_table(game):
    detail = json.dumps(
        {
            "banker": game.banker.chair,
            "bid": game.bid,
            "seats": [{"pos": s.chair, "cards": s.cards, "bet": s.bet} for s in game.seats],
        }
    )
    for s in game.seats:
        yield head(game) | {"account": s.uid, "pos": s.chair, "profit": s.win, "detail": detail}


@layout()
def each_players_copy_of_the_whole_round(game):
    for s in game.seats:
        yield banked(game) | {"owner": s.uid, "gain": s.win, "all": list(map(plain, game.seats))}


@layout(rules="showdown", has_bid=False)
def no_banker_and_only_a_base(game):
    yield head(game) | {
        "difen": game.base,
        "users": [{"id": s.uid, "pai": s.cards, "fen": s.win, "win": s.win > 0} for s in game.seats],
    }


@layout(seats=(5, 5), in_order=True)
def five_players_whose_ids_look_like_a_hand(game):
    lists = {name: [getattr(s, name) for s in game.seats] for name in ("uid", "cards", "bet", "win")}
    yield banked(game) | lists


@layout(seats=(2, 2), count=90)
def two_players(game):
    yield banked(game) | {"players": list(map(plain, game.seats))}


@layout(count=30)
def thirty_rounds(game):
    yield head(game) | {
        "base": game.base,
        "p": [plain(s, bet=s.times, rob=s.rob, isBanker=s.banks) for s in game.seats],
    }


@layout()
def seven_hundred_other_fields(game):
    random = Random(game.id)
    noise = {
        f"{a}_{b}": random.randrange(1 + 7 * len(a) * ord(b) % 900)
        for a in map(chr, range(0x4E00, 0x4E1C))
        for b in "abcdefghijklmnopqrstuvwxy"
    }
    yield noise | banked(game) | {"players": list(map(plain, game.seats))}


@layout()
def among_other_games(game):
    random = Random(game.id)
    yield banked(game) | {"kind": 27, "players": list(map(plain, game.seats))}
    for kind, size in ((6, 3), (200, 17), (9, 5)):
        cards = iter(random.sample([suit * 16 + rank for suit in range(4) for rank in range(1, 14)], 52))
        seats = [plain(s, cards=[next(cards) for _ in range(size)]) for s in game.seats[:3]]
        yield banked(game) | {"roundId": game.id + 1000 * kind, "kind": kind, "players": seats}


@layout(in_order=True)
def an_object_for_each_numbered_seat(game):
    yield banked(game) | {f"player{s.chair + 1}": plain(s) for s in game.seats}


@layout()
def seats_in_delimited_text(game):
    yield (
        "log",
        banked(game) | {"detail": "".join(f"{s.uid}:{joined(s.cards)}:{s.bet}:{s.win}|" for s in game.seats)},
    )


@layout()
def parallel_lists_in_delimited_text(game):
    lists = {name: joined(getattr(s, name) for s in game.seats) for name in ("uid", "bet", "win")}
    yield "log", banked(game) | lists | {"cards": joined((joined(s.cards) for s in game.seats), ";")}


@layout()
def a_replay_of_tuples(game):
    steps = [[1, s.chair, s.rob] for s in game.seats] + [[2, game.banker.chair, game.bid]]
    steps += [[3, s.chair, s.bet] for s in game.others] + [[4, s.chair, s.cards] for s in game.seats]
    yield head(game) | {
        "steps": steps,
        "users": [{"seat": s.chair, "uid": s.uid, "score": s.win} for s in game.seats],
    }


@layout()
def onlookers_among_the_seats(game):
    idle = {"uid": 4242, "cards": [], "niu": -1, "bet": 0, "score": 0}
    yield banked(game) | {"players": [*map(plain, game.seats), *[idle] * (game.id % 3 == 0)]}


@layout()
def a_gross_result_beside_the_net_one(game):
    for s in game.seats:
        yield (
            "log",
            {"id": game.id * 10 + s.chair}
            | banked(game)
            | plain(s, gross=s.win + s.tax, fee=s.tax, gold=s.after, nick=s.nick),
        )


@layout()
def four_tables(game):
    if game.no == 1:
        yield "room", {"id": game.room, "base": game.base, "owner": game.seats[0].uid}
    yield (
        "game",
        {"id": game.id, "room_id": game.room, "banker_seat": game.banker.chair, "created": game.time},
    )
    for s in game.seats:
        yield "hand", {"game_id": game.id, "seat": s.chair, "cards": joined(s.cards), "niu": s.type}
        yield (
            "play",
            {
                "game_id": game.id,
                "seat": s.chair,
                "user_id": s.uid,
                "rob": s.rob,
                "times": s.times,
                "score": s.win,
            },
        )


@layout(ref=in_room, in_order=True)
def a_document_for_each_room(game, rooms={}):  # noqa: B006
    if game.no == 1:
        rooms["open"] = {
            "roomId": game.room,
            "conf": {"base": game.base},
            "users": [{"uid": s.uid, "name": s.nick} for s in game.seats],
            "games": [],
        }
        yield rooms["open"]
    lists = {name: [getattr(s, name) for s in game.seats] for name in ("cards", "times", "win")}
    rooms["open"]["games"].append({"t": game.seconds, "zhuang": game.banker.chair, "qiang": game.bid} | lists)


def hands_by_name(game):
    return {f"{name}_cards": joined(hand.cards) for name, hand in zip(BOXES, game.hands, strict=True)}


def all_hands(game):
    return head(game) | {"cards": [hand.cards for hand in game.hands]}


@house()
def a_table_of_single_bets(game):
    yield "issue", {"id": game.id, "room_id": game.room, "open_time": game.time} | hands_by_name(game)
    for one in game.bettors:
        for box, stake, win in one.bets:
            yield (
                "bet",
                {
                    "issue_id": game.id,
                    "uid": one.uid,
                    "area": BOXES[box],
                    "money": stake,
                    "bonus": stake + win,
                },
            )


@house(boxes=3)
def a_feed_with_a_key_for_each_bet(game):
    result = {
        name: joined(hand.cards, "-")
        for name, hand in zip(("banker", "player1", "player2", "player3"), game.hands, strict=True)
    }
    for one in game.bettors:
        detail = {
            f"player{box}Double{end}": value
            for box, stake, win in one.bets
            for end, value in (("", stake), ("Win", max(stake + win, 0)))
        }
        yield head(game) | {
            "userName": one.uid,
            "betPoints": sum(one.by_box),
            "winOrLoss": one.win + sum(one.by_box),
            "result": json.dumps({"first": 7} | result),
            "betDetail": json.dumps(detail),
        }


@house(boxes=3)
def a_feed_with_its_hands_in_words(game):
    result = " ".join(
        f"{name}:{symbols(hand.hand)}"
        for name, hand in zip(("庄", "闲1", "闲2", "闲3"), game.hands, strict=True)
    )
    for one in game.bettors:
        for box, stake, win in one.bets:
            yield head(game) | {
                "user": one.uid,
                "betResult": f"闲{box}翻倍",
                "bet": f"{stake}.00",
                "winLoss": f"{win}.0000",
                "gameResult": result,
            }


@house()
def bets_and_results_in_two_lists(game):
    bets = [
        {"uid": one.uid, "area": box - 1, "gold": stake}
        for one in game.bettors
        for box, stake, _win in one.bets
    ]
    yield all_hands(game) | {
        "bets": bets,
        "users": [{"uid": one.uid, "win": one.win} for one in game.bettors],
    }


@layout(shared)
def a_human_bankers_row_among_the_bettors(game):
    yield all_hands(game) | {"uid": game.banker_uid, "isBanker": 1, "bets": [], "win": game.banker_win}
    for one in game.bettors:
        yield all_hands(game) | {"uid": one.uid, "isBanker": 0, "bets": one.by_box, "win": one.win}


@layout(shared)
def a_human_banker_named_by_the_round(game):
    users = [{"uid": one.uid, "jetton": one.by_box, "win": one.win} for one in game.bettors]
    banker = {"uid": game.banker_uid, "jetton": [0] * 4, "win": game.banker_win}
    yield all_hands(game) | {"bankerUid": game.banker_uid, "users": [*users, banker]}


@layout(shared)
def bets_under_their_boxes(game):
    areas = [
        {
            "cards": hand.cards,
            "type": hand.type,
            "bets": {one.uid: one.by_box[at] for one in game.bettors if one.by_box[at]},
        }
        for at, hand in enumerate(game.hands[1:])
    ]
    banker = {
        "uid": game.banker_uid,
        "cards": game.hands[0].cards,
        "type": game.hands[0].type,
        "win": game.banker_win,
    }
    yield head(game) | {
        "banker": banker,
        "areas": areas,
        "results": {one.uid: one.win for one in game.bettors},
    }


@house()
def a_column_for_each_box(game):
    for one in game.bettors:
        bets = dict(zip(BOXES[1:], one.by_box, strict=True))
        yield (
            "record",
            head(game)
            | hands_by_name(game)
            | {"uid": one.uid}
            | bets
            | {"total": sum(one.by_box), "change": one.win},
        )


@house()
def bettors_by_their_ids(game):
    yield all_hands(game) | {
        "bet": {one.uid: {box: stake for box, stake, _ in one.bets} for one in game.bettors},
        "win": {one.uid: one.win for one in game.bettors},
    }


@house()
def tables_of_rounds_boxes_and_bets(game):
    yield "game", {"id": game.id, "room_id": game.room, "created": game.time}
    for at, hand in enumerate(game.hands):
        yield "box", {"game_id": game.id, "pos": at, "cards": hand.cards, "niu": hand.type}
    for one in game.bettors:
        for box, stake, win in one.bets:
            yield "bet", {"game_id": game.id, "uid": one.uid, "pos": box, "amount": stake, "profit": win}


@house()
def tables_of_bets_and_of_settlements(game):
    yield "game", all_hands(game)
    for one in game.bettors:
        yield "settle", {"round_id": game.id, "uid": one.uid, "profit": one.win}
        for box, stake, _win in one.bets:
            yield "bet", {"round_id": game.id, "uid": one.uid, "pos": box, "amount": stake}


@house()
def a_line_for_each_chip(game):
    for one in game.bettors:
        for box, stake, _win in one.bets:
            yield head(game) | {"ev": "bet", "uid": one.uid, "area": box, "chip": stake}
    yield all_hands(game) | {"ev": "open"}
    yield from (head(game) | {"ev": "pay", "uid": one.uid, "win": one.win} for one in game.bettors)


@house(count=40)
def forty_rounds_of_shared_hands(game):
    for one in game.bettors:
        yield all_hands(game) | {"uid": one.uid, "bets": joined(one.by_box, "|"), "win": one.win}


@house(bettors=(1, 1))
def one_bettor_a_round(game):
    [one] = game.bettors
    yield all_hands(game) | {
        "uid": one.uid,
        "areas": [{"id": box, "bet": stake, "win": win} for box, stake, win in one.bets],
    }


@layout()
def the_rest_of_the_deck_beside_the_hands(game):
    deck = [suit * 16 + rank for suit in range(4) for rank in range(1, 14)]
    rest = [card for card in Random(game.id).sample(deck, 52) if all(card not in s.cards for s in game.seats)]
    yield banked(game) | {"left": rest, "players": list(map(plain, game.seats))}


@layout()
def hands_as_dealt_and_as_arranged(game):
    seats = [
        plain(s, shown=sorted(s.cards), best=max(s.cards), order=[3, 1, 0, 4, 2], options=[1, 2, 3, 5, 8])
        for s in game.seats
    ]
    yield banked(game) | {"players": seats}


@layout()
def a_line_for_each_hand_as_dealt_and_as_settled(game):
    for step in ("deal", "end"):
        yield from (
            banked(game) | {"step": step} | plain(s, score=s.win * (step == "end")) for s in game.seats
        )


@layout()
def a_multiple_that_includes_the_hands(game):
    for s in game.seats:
        pays = {7: 2, 8: 2, 9: 3, 10: 4}.get(s.type, 1)
        own = {
            "cardTimes": pays,
            "allTimes": pays * game.bid * s.times,
            "valid": abs(s.win),
            "base": game.base,
        }
        yield "log", head(game) | plain(s, bet=s.times, rob=s.rob, banker=int(s.banks)) | own


@layout()
def names_for_keys(game):
    seats = {
        f"{s.uid}": {
            "info": {"nick": s.nick, "ip": f"10.0.{s.uid % 250}.7"},
            "hand": {"cards": s.cards, "niu": s.type},
            "bet": s.bet,
            "score": s.win,
        }
        for s in game.seats
    }
    yield {
        "@timestamp": "2026-03-02T00:00:00Z",
        "message": f"{game.time} INFO end " + json.dumps(banked(game) | {"seats": seats}),
    }


@layout()
def the_bankers_bid_in_the_column_of_bets(game):
    for s in game.seats:
        yield (
            "log",
            head(game) | plain(s, bet=game.bid if s.banks else s.times, role=2 - s.banks, base=game.base),
        )


@layout()
def the_bankers_place_in_a_list_of_players(game):
    at = game.seats.index(game.banker)
    yield head(game) | {
        "button": at,
        "bid": game.bid,
        "uids": [s.uid for s in game.seats],
        "detail": [[s.cards, s.bet, s.win] for s in game.seats],
    }


@layout()
def lists_in_different_orders(game):
    random = Random(game.id)
    yield banked(game) | {
        "hands": [{"pos": s.chair, "cards": s.cards} for s in random.sample(game.seats, len(game.seats))],
        "users": [{"pos": s.chair, "uid": s.uid} for s in random.sample(game.seats, len(game.seats))],
        "bets": [{"uid": s.uid, "gold": s.bet} for s in game.others],
        "wins": {s.uid: s.win for s in game.seats},
    }


@layout()
def a_start_and_an_end_record(game):
    yield {
        "cmd": "start",
        "data": banked(game) | {"hands": [{"uid": s.uid, "cards": s.cards} for s in game.seats]},
    }
    yield {"cmd": "heartbeat", "data": {"online": game.id % 50}}
    yield {
        "cmd": "end",
        "data": {
            "roundId": game.id,
            "users": [{"uid": s.uid, "bet": s.bet, "win": s.win} for s in game.seats],
        },
    }


@layout(lacks=["ref"])
def rounds_without_any_id(game):
    yield {
        "room": game.room,
        "ts": game.seconds,
        "bid": game.bid,
        "p": [plain(s, z=int(s.banks)) for s in game.seats],
    }


@layout(ref=in_room)
def a_rooms_rounds_by_number_in_one_cell(game, rooms={}):  # noqa: B006
    if game.no == 1:
        rooms["open"] = {"room_id": game.room, "creator": game.seats[0].uid, "record": {}}
        yield "history", rooms["open"]
    rooms["open"]["record"][game.no] = {
        "t": game.seconds,
        "bid": game.bid,
        "seats": {s.chair: plain(s, z=s.banks) for s in game.seats},
    }


@layout(lacks=["banker's result"], seats=(2, 2), count=90, has_bid=False)
def one_player_against_the_banker(game):
    [one] = game.others
    yield (
        "log",
        head(game)
        | {
            "dealer": game.banker.uid,
            "playerCards": one.cards,
            "bankerCards": game.banker.cards,
            "uid": one.uid,
            "bet": one.bet,
            "payout": one.bet + one.win,
        },
    )


@layout()
def a_column_for_each_card(game):
    for s in game.seats:
        cards = {
            f"{part}{at + 1}": value
            for at, card in enumerate(s.hand)
            for part, value in (("hua", card % 4), ("dian", card.rank))
        }
        yield "log", banked(game) | {"uid": s.uid, "bet": s.bet, "score": s.win} | cards


@layout()
def pages_of_a_feed(game, pages={}):  # noqa: B006
    if game.no in (1, 6):
        pages["open"] = {"code": 0, "data": {"page": game.id // 5, "rows": []}}
        yield pages["open"]
    pages["open"]["data"]["rows"] += [
        banked(game) | plain(s, order=f"{game.id}{s.chair}") for s in game.seats
    ]


@house()
def boxes_in_any_order(game):
    areas = [{"area": at, "cards": hand.cards} for at, hand in enumerate(game.hands)]
    users = [
        {"uid": one.uid, "bets": [{"area": box, "gold": stake} for box, stake, _ in one.bets], "win": one.win}
        for one in game.bettors
    ]
    yield head(game) | {"areas": Random(game.id).sample(areas, 5), "users": users}


@house()
def boxes_with_their_totals(game):
    areas = [
        {
            "cards": hand.cards,
            "gold": sum(one.by_box[at] for one in game.bettors),
            "win": sum(win for one in game.bettors for box, _, win in one.bets if box == at + 1),
        }
        for at, hand in enumerate(game.hands[1:])
    ]
    for one in game.bettors:
        yield head(game) | {
            "bank": game.hands[0].cards,
            "areas": areas,
            "uid": one.uid,
            "mine": one.by_box,
            "change": one.win,
        }


@house()
def bets_in_delimited_text(game):
    for one in game.bettors:
        bets = "|".join(f"{box}:{stake}" for box, stake, _win in one.bets)
        yield (
            "log",
            all_hands(game)
            | {
                "uid": one.uid,
                "bets": bets,
                "before": 90_000 + one.uid + game.id,
                "after": 90_000 + one.uid + game.id + one.win,
            },
        )


@house()
def a_payout_beside_a_column_for_each_box(game):
    yield (
        "game",
        {
            "id": game.id,
            "room_id": game.room,
            "at": game.time,
            "result": [joined(hand.cards) for hand in game.hands],
        },
    )
    for one in game.bettors:
        coins = {f"coin_{at + 1}": stake for at, stake in enumerate([*one.by_box, 0, 0])}
        yield "record", {"gameid": game.id, "uid": one.uid} | coins | {"back": one.win + sum(one.by_box)}


@house(bettors=(15, 22), count=50)
def many_bettors(game):
    yield all_hands(game) | {"users": [[one.uid, one.by_box, one.win] for one in game.bettors]}


@layout()
def a_raise_beside_the_bet(game):
    seats = [plain(s, bet=min(s.times, 3), tui=max(s.times - 3, 0)) for s in game.seats]
    yield banked(game) | {"base": game.base, "players": seats}


@layout()
def a_raise_in_place_of_the_bet(game):
    seats = [plain(s, bet=s.times % 5 or 1 + game.id % 3, tui=s.times // 5 * 5) for s in game.seats]
    yield banked(game) | {"base": game.base, "players": seats}


@layout()
def the_banker_beside_numbered_columns(game):
    row = head(game) | {
        "庄家": game.banker.uid,
        "庄家牌": joined(game.banker.cards),
        "庄家倍数": game.bid,
        "庄家输赢": game.banker.win,
    }
    for number, seat in zip_longest(range(1, CHAIRS), game.others):
        values = (seat.uid, joined(seat.cards), seat.bet, seat.win) if seat else [None] * 4
        row |= {
            f"闲{number}{name}": value for name, value in zip(("", "牌", "注", "输赢"), values, strict=True)
        }
    yield "sheet", row


def printed(value, brackets, equals, comma):
    """As a language prints its objects, with `brackets` for one of those and then for a list."""
    if isinstance(value, dict):
        inside = (f"{key}{equals}{printed(item, brackets, equals, comma)}" for key, item in value.items())
        return brackets[0].format(comma.join(inside))
    if isinstance(value, list):
        return brackets[1].format(comma.join(printed(item, brackets, equals, comma) for item in value))
    return str(value)


@layout()
def as_java_prints_it_among_other_lines(game):
    result = printed(
        banked(game) | {"seats": list(map(plain, game.seats))}, ("Result({})", "[{}]"), "=", ", "
    )
    yield f"[pool-1] INFO Room:212 - settled {result}"
    yield f"[pool-2] DEBUG Gate:12 - ping from {game.room}"


@layout()
def as_go_prints_it(game):
    result = printed(banked(game) | {"seats": list(map(plain, game.seats))}, ("{{{}}}", "[{}]"), ":", " ")
    yield f"room.go:412: game over: &{result}"


@layout()
def as_lua_prints_it(game):
    yield printed(banked(game) | {"seats": list(map(plain, game.seats))}, ("{{{}}}", "{{{}}}"), " = ", ", ")


@layout()
def a_list_without_names(game):
    yield [*banked(game).values(), [list(plain(seat).values()) for seat in game.seats]]
