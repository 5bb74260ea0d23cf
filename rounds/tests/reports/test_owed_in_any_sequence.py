"""Corrections, awards, marks, withdrawals and replacements in any order, beside a game's wallets."""

from collections import Counter
from contextlib import suppress
from decimal import Decimal
from random import Random

import pytest

from rounds.actor import Actor
from rounds.audit.services import audit_source
from rounds.cases.bulk import batches_of_import
from rounds.cases.replacing import rejudge_rounds
from rounds.cases.services import withdraw_rounds
from rounds.core.read_round import read_round
from rounds.core.schedule import Schedule
from rounds.ledger.record import record_rounds
from rounds.models import Import
from rounds.sources.queries import conventions_of
from rounds.tests.cases.steps import correct
from rounds.tests.proofs.support import replace
from rounds.tests.support import OPERATOR, a_round
from rules import RulesError

PLAYERS = ("alice", "bob")
STEPS = 20


def cents(amount):
    return int(Decimal(amount) * 100)


class Game:
    """One ref at a table of its own. Alice beats Bob for 10 times a multiplier that the rules decide."""

    def __init__(self, source, api, auditor, seed):
        self.source, self.api, self.auditor, self.random = source, api, auditor, Random(seed)
        self.ref, self.seen = f"R{seed}", Counter()
        self.paid = {"alice": self.random.choice([5, 10, 20]), "bob": self.random.choice([-10, -20, -35])}
        self.wallets = Counter({player: 100 * amount for player, amount in self.paid.items()})
        # The entries that the game has fetched, booked and marked, each by correction id and player.
        self.fetched, self.booked, self.marked = {}, set(), set()
        self.awarded, self.imports, self.void = Counter(), [], False
        self.choose_rules()
        self.import_it()
        self.import_it()

    def choose_rules(self):
        self.multiplier = self.random.choice([1, 2, 3])
        return {"multipliers": {"niu_1": self.multiplier}}

    def data(self):
        alice, bob = ({"paid": self.paid[player]} for player in PLAYERS)
        rules = {"multipliers": {"niu_1": self.multiplier}}
        return a_round(self.ref, table=self.ref, alice=alice, bob=bob, rules=rules)

    def live(self):
        return next(iter(self.api.get("/api/v1/rounds/", {"ref": self.ref}).json()["results"]), None)

    def to_book(self):
        rows = self.api.get("/api/v1/corrections/?applied=false&limit=1000").json()["results"]
        return {
            (row["id"], entry["player"]): cents(entry["amount"])
            for row in rows
            if row["ref"] == self.ref
            for entry in row["entries"]
        }

    def correct(self, kind, **more):
        """Whether it was posted. Not every kind fits every state of the round."""
        with suppress(RulesError):
            correct(self.live()["id"], self.auditor, kind, **more)
            self.seen[kind] += 1
            return True
        return False

    # What staff do.

    def resettle(self):
        self.correct(self.random.choice(["resettle", "resettle", "top_up"]))

    def adjust(self):
        """Goodwill, or part of what is owed. Only the first is an award."""
        hand = self.random.choice(self.live()["hands"])
        short = self.uncorrected[hand["player"]]
        amount = (short + 1) // 2 if short > 0 else 500
        if self.correct("adjust", amounts={hand["seat"]: amount}) and short <= 0:
            self.awarded[hand["player"]] += amount
            self.seen["awarded"] += 1

    def void_it(self):
        if self.random.random() < 0.4 and self.correct("void"):
            self.void, self.awarded = True, Counter()

    def judge_again(self):
        if not self.void:
            rules = Schedule.from_options(self.choose_rules())
            bases = {self.live()["id"]: None}
            self.replaced(
                rejudge_rounds(bases=bases, rules=rules, reason="Other rules.", actor=self.auditor).done
            )

    def replace_with_the_seats_swapped(self):
        self.choose_rules()
        data = self.data()
        self.random.shuffle(data["hands"])
        replace(self.source, data)
        self.void = False
        self.replaced(1)

    def replaced(self, count):
        self.seen["replaced between paying and marking"] += count and bool(self.booked - self.marked)

    def import_it(self):
        imported = Import.objects.create(source=self.source, digest=self.random.random(), by="test")
        data, live = self.data(), self.live()
        if live and live["hands"][0]["player"] == "bob":
            data["hands"].reverse()
        drafts = [read_round(data, conventions_of(self.source))]
        record_rounds(source=self.source, drafts=drafts, actor=OPERATOR, import_id=imported.pk)
        self.imports.append(imported)

    def withdraw_an_import(self):
        imported = self.imports.pop(self.random.choice([0, 0, -1]))
        for ids in batches_of_import(imported, live=False):
            result = withdraw_rounds(round_ids=ids, reason="Wrong file.", actor=OPERATOR, imported=imported)
        self.seen["kept"] += result.kept
        if self.imports:
            assert self.live()
        else:
            assert bool(self.live()) == bool(result.skipped)
            self.withdraw_and_import_again()

    def withdraw_and_import_again(self):
        if self.live():
            self.correct("withdraw")
        assert (self.to_book(), self.reported()) == ({}, {})
        if self.random.random() < 0.5:
            self.book()
            self.mark()
        self.imports, self.void = [], False
        self.choose_rules()
        self.import_it()

    # What the game does, at its own pace. It may book what it fetched long ago.

    def fetch(self):
        self.fetched |= self.to_book()

    def book(self):
        for entry in sorted(self.fetched.keys() - self.booked):
            if self.random.random() < 0.7:
                self.booked.add(entry)
                self.wallets[entry[1]] += self.fetched[entry]

    def poll(self):
        self.fetch()
        self.book()

    def mark(self):
        for pk, player in sorted(self.booked - self.marked)[:1]:
            entries = {entry for entry in self.fetched if entry[0] == pk}
            whole = entries <= self.booked and self.random.random() < 0.5
            answer = self.api.post(f"/api/v1/corrections/{pk}/applied/", {} if whole else {"player": player})
            assert answer.status_code == 200
            self.marked |= entries if whole else {(pk, player)}
            self.seen["marked whole" if whole else "marked one entry"] += 1

    def reported(self):
        rows = self.api.get("/api/v1/reports/owed/", {"table": self.ref}).json()["results"]
        return {row["player"]: (cents(row["uncorrected"]), cents(row["unapplied"])) for row in rows}

    def check(self):
        """What is paid or still to book is what is due and awarded, less what is uncorrected."""
        to_book, reported, played = self.to_book(), self.reported(), self.live()
        assert not to_book.keys() & self.marked
        assert self.fetched.keys() - self.marked <= to_book.keys(), "a debt has left the list"
        self.uncorrected = {}
        for hand in played["hands"]:
            player = hand["player"]
            listed = {entry: amount for entry, amount in to_book.items() if entry[1] == player}
            told = self.wallets[player] + sum(listed[entry] for entry in listed.keys() - self.booked)
            due = 0 if self.void else 1000 * self.multiplier * (1 if player == "alice" else -1)
            self.uncorrected[player] = due + self.awarded[player] - told
            assert told == cents(hand["net"])
            assert reported.get(player, (0, 0)) == (self.uncorrected[player], sum(listed.values()))

    def play(self):
        self.check()
        self.withdraw_an_import()
        staff = [self.resettle, self.adjust, self.judge_again] * 2 + [self.void_it, self.import_it]
        staff += [
            self.replace_with_the_seats_swapped,
            self.withdraw_an_import,
            self.withdraw_and_import_again,
        ]
        for step in self.random.choices([*staff, self.fetch, *[self.poll] * 3, *[self.mark] * 3], k=STEPS):
            step()
            if step not in (self.fetch, self.poll):
                self.check()
        self.correct("resettle")
        self.check()
        assert set(self.uncorrected.values()) == {0}


# Every game of one test reads the others' corrections too, so many games are quicker in several tests.
MORE_SEEDS = [
    pytest.param(range(first, first + 16), marks=pytest.mark.thorough) for first in range(3, 60, 16)
]


@pytest.mark.parametrize("seeds", [range(3), *MORE_SEEDS], ids=lambda seeds: f"from {seeds.start}")
def test_the_game_is_told_to_book_what_is_due_and_awarded_once(source, api, make_user, seeds):
    auditor, seen = Actor.of_user(make_user("ann", "Auditors", "Operators")), Counter()
    for seed in seeds:
        game = Game(source, api, auditor, seed)
        game.play()
        seen += game.seen
    assert seen.keys() >= {
        *("resettle", "void", "withdraw", "awarded", "kept"),
        *("marked whole", "marked one entry", "replaced between paying and marking"),
    }
    assert audit_source(source).problems == []
