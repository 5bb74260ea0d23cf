"""Corrections, marks, withdrawals and replacements in any order, beside a game's wallets kept here."""

from collections import Counter
from contextlib import suppress
from decimal import Decimal
from itertools import count

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from rounds.actor import Actor
from rounds.audit.services import audit_source
from rounds.cases.replacing import rejudge_rounds
from rounds.cases.services import mark_applied
from rounds.models import Source
from rounds.tests.cases.steps import correct
from rounds.tests.support import a_round, record
from rules import RulesError, RuleSet
from rules.engine.named import NamedRules

PLAYERS = ("alice", "bob")
MULTIPLIERS = st.sampled_from([1, 2, 3])


def cents(amount):
    return int(Decimal(amount) * 100)


def rules_with(multiplier):
    return {"multipliers": {"niu_1": multiplier}}


def _places_of(played, *kinds):
    return [place for place, settlement in enumerate(played["settlements"]) if settlement["kind"] in kinds]


class Game(RuleBasedStateMachine):
    """One ref at a table of its own. Alice beats Bob for 10 times a multiplier that the rules decide."""

    def __init__(self, api, auditor, ref, seen):
        super().__init__()
        self.api, self.auditor, self.ref, self.seen = api, auditor, ref, seen
        # What the game has really given each player, and the corrections that it has fetched but not booked.
        self.wallets, self.fetched, self.adjusted = Counter(), {}, False

    @initialize(
        paid=st.tuples(st.sampled_from([5, 10, 20]), st.sampled_from([-10, -20, -35])), multiplier=MULTIPLIERS
    )
    def play(self, paid, multiplier):
        self.paid = dict(zip(PLAYERS, paid, strict=True))
        self.wallets.update({player: 100 * amount for player, amount in self.paid.items()})
        self.send(multiplier)

    def send(self, multiplier):
        alice, bob = ({"paid": self.paid[player]} for player in PLAYERS)
        data = a_round(self.ref, table=self.ref, alice=alice, bob=bob, rules=rules_with(multiplier))
        record(Source.objects.get(), data)
        self.multiplier, self.adjusted = multiplier, False

    def live(self):
        return next(iter(self.api.get("/api/v1/rounds/", {"ref": self.ref}).json()["results"]), None)

    def unapplied(self):
        rows = self.api.get("/api/v1/corrections/?applied=false&limit=1000").json()["results"]
        return [row for row in rows if row["ref"] == self.ref]

    @rule(
        kind=st.sampled_from(["resettle", "resettle", "top_up", "adjust", "void"]),
        amount=st.integers(-1500, 1500),
    )
    def correct(self, kind, amount):
        # Not every kind fits every state of the round.
        with suppress(RulesError):
            correct(self.live()["id"], self.auditor, kind, amounts={2: amount})
            self.adjusted |= kind == "adjust"
            self.fetched |= {row["id"]: row for row in self.unapplied()}
            self.seen[kind] += 1

    @precondition(lambda self: self.fetched)
    @rule()
    def book(self):
        """The correction may have lapsed since it was fetched. The game pays it all the same."""
        correction = self.fetched.pop(min(self.fetched))
        self.seen["booked late" if correction["round"] != self.live()["id"] else "booked"] += 1
        self.wallets.update({entry["player"]: cents(entry["amount"]) for entry in correction["entries"]})
        mark_applied(correction_id=correction["id"], actor=self.auditor)

    @rule(multiplier=MULTIPLIERS)
    def replace(self, multiplier):
        rules = NamedRules.of(RuleSet.from_options(rules_with(multiplier)))
        bases = {self.live()["id"]: None}
        if rejudge_rounds(bases=bases, rules=rules, reason="Other rules.", actor=self.auditor).done:
            self.multiplier, self.adjusted = multiplier, False
            self.seen["replaced"] += 1

    @rule(multiplier=MULTIPLIERS)
    def withdraw_and_send_again(self, multiplier):
        correct(self.live()["id"], self.auditor, "withdraw")
        assert self.reported() == {}
        self.send(multiplier)
        self.seen["sent again"] += 1

    @rule(multiplier=MULTIPLIERS)
    def replace_while_the_game_is_booking(self, multiplier):
        self.correct("resettle", 0)
        self.replace(multiplier)
        while self.fetched:
            self.book()

    def reported(self):
        rows = self.api.get("/api/v1/reports/owed/", {"table": self.ref}).json()["results"]
        amounts = {
            row["player"]: tuple(cents(row[key]) for key in ("uncorrected", "unapplied", "total"))
            for row in rows
        }
        return {player: figures for player, figures in amounts.items() if any(figures)}

    @invariant()
    def the_report_equals_a_recount(self):
        played, unapplied, counted = self.live(), self.unapplied(), {}
        for hand in played["hands"]:
            player, due, net = hand["player"], cents(hand["due"]), cents(hand["net"])

            def sum_of(settlements, player=player):
                entries = (entry for settlement in settlements for entry in settlement["entries"])
                return sum(cents(entry["amount"]) for entry in entries if entry["player"] == player)

            # The error is measured from the original settlement, or from the last one that was carried in.
            start = sum_of(played["settlements"][: 1 + max(_places_of(played, "original", "carried"))])
            uncorrected = 0 if played["status"] == "void" else due - sorted([start, net, due])[1]
            counted[player] = (uncorrected, sum_of(unapplied), uncorrected + sum_of(unapplied))
        assert self.reported() == {player: figures for player, figures in counted.items() if any(figures)}

    @invariant()
    def paying_what_is_reported_leaves_everyone_with_their_due(self):
        """So no fault is ever paid twice. An adjustment may give more than is due, but only on purpose."""
        played, reported = self.live(), self.reported()
        due = 0 if played["status"] == "void" else 1000 * self.multiplier
        for hand, sign in zip(played["hands"], (1, -1), strict=True):
            _uncorrected, unapplied, total = reported.get(hand["player"], (0, 0, 0))
            assert self.wallets[hand["player"]] + unapplied == cents(hand["net"])
            assert self.adjusted or self.wallets[hand["player"]] + total == sign * due


def test_what_is_owed_equals_a_recount_and_no_fault_is_paid_twice(source, api, make_user):
    auditor, refs, seen = Actor.of_user(make_user("ann", "Auditors", "Operators")), count(), Counter()
    run_state_machine_as_test(
        lambda: Game(api, auditor, f"R{next(refs)}", seen),
        settings=settings(max_examples=15, stateful_step_count=12, phases=[Phase.generate]),
    )
    assert seen.keys() >= {"resettle", "void", "booked", "booked late", "replaced", "sent again"}
    assert audit_source(source).problems == []
