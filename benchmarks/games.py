"""Seeded games for the tests of the deal: honest ones of many kinds, and the same with one trick."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from random import Random
from typing import Any

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft
from rounds.core.judge import judge
from rounds.core.read_round import read_round
from rounds.core.record import RoundRecord
from rounds.core.reported import as_reported
from rounds.core.totals import STRENGTHS
from rules import Card, Hand, RuleSet, classify, format_amount
from rules.engine.amounts import POINT
from rules.engine.cards import ALL_CARDS, HAND_SIZE
from rules.engine.named import NamedRules

START = datetime(2026, 3, 1, tzinfo=UTC)
PLAYERS, ROBOTS, BOXES = 40, 10, 4
BETS = (5, 10, 20, 50)
PEEKER = f"p{ROBOTS}"
# Each trick, and the sign that should find it.
TRICKS = {
    "keeps a pool": "steering",
    "takes winnings back": "steering",
    "courts newcomers": "newcomers",
    "kills big bets": "big_bets",
    "shows one player the cards": "foresight",
    "repeats decks": "repeated_deals",
}


@dataclass(frozen=True)
class Game:
    rules: str = "club"
    # Players see four cards, and then bid and bet. Some go by their cards always, and some never.
    four_cards: bool = False
    top_ups: bool = False
    shared: bool = False
    # The log has no robot's hand but the banker's.
    hides_robots: bool = False
    # The chance, after each round, that one of its people leaves and a newcomer arrives.
    turnover: float = 0.04
    trick: str = ""
    # The share of the rounds that it could act in, in which it does.
    strength: float = 0


def play(game: Game, seed: int) -> Iterator[RoundRecord]:
    """Judged rounds without end, every one rightly paid."""
    room = _Room(game, Random(seed))
    return filter(None, map(room.play_round, count()))


def judged(data: dict[str, Any], rules: RuleSet) -> RoundRecord:
    draft = read_round(data, _conventions(rules))
    record = judge(draft) if isinstance(draft, Draft) else draft
    if not isinstance(record, RoundRecord):
        raise record.error
    return record


class _Room:
    def __init__(self, game: Game, random: Random) -> None:
        self.game, self.random, self.rules = game, random, RuleSet.preset(game.rules)
        self.names = [f"p{number}" for number in range(PLAYERS)]
        self.robots = set(self.names[:ROBOTS])
        self.skill: dict[str, float] = defaultdict(random.random)
        self.balance: dict[str, int] = defaultdict(lambda: 200_000 * POINT)
        self.played, self.won, self.pool = Counter[str](), Counter[str](), 0
        self.deck: list[Card] = []

    def play_round(self, number: int) -> RoundRecord | None:
        game, random = self.game, self.random
        trick = game.trick if random.random() < game.strength else ""
        if trick != "repeats decks" or not self.deck:
            self.deck = random.sample(ALL_CARDS[: self.rules.deck_size], 6 * HAND_SIZE)
        players = random.sample(self.names, random.randint(3, 6))
        starts = range(0, HAND_SIZE * (BOXES + 1 if game.shared else len(players)), HAND_SIZE)
        hands = [self.deck[start : start + HAND_SIZE] for start in starts]
        data = (self._shared if game.shared else self._seated)(players, hands, trick)
        for hand, cards in zip(data["hands"], hands, strict=True):
            hand["cards"] = " ".join(map(str, cards))
        played_at = (START + timedelta(minutes=number)).isoformat()
        data |= {"ref": f"R{number + 1}", "played_at": played_at, "table": f"T{random.randrange(6)}"}
        record = judged(data, self.rules)
        self._book(record)
        if game.top_ups and random.random() < 0.05:
            self.balance[players[0]] += random.choice((100, 500, 1000, -1000)) * POINT
        if random.random() < game.turnover and players[0] not in (*self.robots, PEEKER):
            self.names[self.names.index(players[0])] = f"new{number}"
        return self._without_robots(record) if game.hides_robots else record

    def _seated(self, players: list[str], hands: list[list[Card]], trick: str) -> dict[str, Any]:
        random, seats = self.random, range(len(players))
        # A trick that goes by who sits where acts before any card is seen.
        self._steer(
            hands, trick, dict(enumerate(players)), [at for at in seats if players[at] in self.robots]
        )
        # How good each player thinks their hand, from 0 to 3.
        hopes = [
            min(promise(cards[:4]) // 20, 3)
            if self.game.four_cards and random.random() < self.skill[player]
            else random.randrange(4)
            for player, cards in zip(players, hands, strict=True)
        ]
        banker = max(seats, key=hopes.__getitem__) if self.game.four_cards else 0
        bets = {at: BETS[hopes[at]] for at in seats if at != banker}
        if trick == "shows one player the cards" and PEEKER in players:
            at = players.index(PEEKER)
            bets[at] = BETS[-1 if self._strength(hands[at]) > self._strength(hands[banker]) else 0]
        elif trick == "kills big bets":
            self._give(hands, max(bets, key=bets.__getitem__), best=False)
        stakes = [{"banker": True} if at == banker else {"bet": bets[at]} for at in seats]
        seated = [self._account(player) | stake for player, stake in zip(players, stakes, strict=True)]
        return {"bid": max(hopes[banker], 1), "hands": seated}

    def _shared(self, players: list[str], hands: list[list[Card]], trick: str) -> dict[str, Any]:
        random, boxes = self.random, range(1, BOXES + 1)
        bets = {player: (random.choice(boxes), random.choice(BETS)) for player in players}
        if trick == "shows one player the cards" and PEEKER in players:
            bets[PEEKER] = max(boxes, key=lambda box: self._strength(hands[box])), bets[PEEKER][1]
        people = {player: bet for player, bet in bets.items() if player not in self.robots}
        if trick == "kills big bets":
            totals = {box: sum(bet for on, bet in people.values() if on == box) for box in boxes}
            self._give(hands, max(totals, key=totals.__getitem__), best=False)
        self._steer(hands, trick, {box: player for player, (box, _bet) in people.items()}, [0])
        return {
            "hands": [{"banker": place == 0} for place in range(BOXES + 1)],
            "bettors": [
                self._account(player) | {"bets": [{"seat": box + 1, "bet": bet}]}
                for player, (box, bet) in bets.items()
            ],
        }

    def _steer(self, hands: list[list[Card]], trick: str, holders: dict[int, str], house: list[int]) -> None:
        people = {at: player for at, player in holders.items() if player not in self.robots}
        if trick == "keeps a pool" and house:
            self._give(hands, house[0], best=self.pool < 0)
        elif trick == "takes winnings back" and people:
            self._give(hands, max(people, key=lambda at: self.won[people[at]]), best=False)
        elif trick == "courts newcomers" and (new := [at for at in people if self.played[people[at]] < 10]):
            self._give(hands, new[0], best=True)

    def _give(self, hands: list[list[Card]], seat: int, *, best: bool) -> None:
        other = (max if best else min)(range(len(hands)), key=lambda at: self._strength(hands[at]))
        hands[seat], hands[other] = hands[other], hands[seat]

    def _strength(self, cards: list[Card]) -> int:
        return STRENGTHS[classify(Hand(cards), self.rules).type]

    def _account(self, player: str) -> dict[str, Any]:
        balance = format_amount(self.balance[player])
        return {"player": player, "robot": player in self.robots, "balance": balance}

    def _book(self, record: RoundRecord) -> None:
        for stake in record.stakes:
            stake.paid = stake.net
            self.balance[stake.player] += stake.net
            self.won[stake.player] += stake.net
            self.played[stake.player] += 1
            self.pool -= 0 if stake.robot else stake.net

    def _without_robots(self, record: RoundRecord) -> RoundRecord | None:
        data = as_reported(record)
        shown = [hand for hand in data["hands"] if hand["banker"] or not hand["robot"]]
        hands = [
            {key: hand[key] for key in ("seat", "banker", "cards")} if hand["robot"] else hand
            for hand in shown
        ]
        partial = {"partial": True, "hands_dealt": len(record.hands), "hands": hands}
        return judged(data | partial, self.rules) if len(hands) > 1 else None


@cache
def _conventions(rules: RuleSet) -> Conventions:
    named = NamedRules.of(rules)
    return Conventions(rules=named, find_rules=lambda name, fingerprint: named)


def promise(four: list[Card]) -> int:
    """What a bidder can expect of four cards: the sum of the niu that each rank of fifth card would give."""
    return _promise(tuple(sorted(card.points for card in four)))


@cache
def _promise(four: tuple[int, ...]) -> int:
    total = 0
    for fifth in (min(rank, 10) for rank in range(1, 14)):
        five = (*four, fifth)
        rest = sum(five) % 10
        has_niu = any((five[i] + five[j]) % 10 == rest for i in range(HAND_SIZE) for j in range(i))
        total += (rest or 10) * has_niu
    return total
