"""Any sequence of steps, against a ledger kept here that shares no code with the services."""

from collections import Counter
from decimal import Decimal
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from rounds.audit.services import audit_source
from rounds.cases import services
from rounds.cases.services import mark_applied
from rounds.history.serializers import round_document
from rounds.models import Correction, DisputeState, OwedCorrection, RoundState, Source
from rounds.tests.cases.steps import basis, case_of, correct, dispute
from rounds.tests.support import a_round, record
from rules import RulesError

# Alice banks niu 1, beats Bob for 10 and loses 5 to Cy's niu 2.
DUE = {1: 500, 2: -1000, 3: 500}
CY = {"player": "cy", "cards": "KS QS JS AH AC", "bet": 5}
AMOUNTS = st.integers(-3000, 3000)


def positive_sum(entries):
    return sum(max(amount, 0) for amount in [*entries, -sum(entries)])


class Ledger(RuleBasedStateMachine):
    def __init__(self, source, auditors, ref, seen):
        super().__init__()
        self.source, (self.ann, self.ben), self.ref, self.seen = source, auditors, ref, seen
        self.posted, self.owed, self.moved, self.waiting = [], 0, 0, None

    @initialize(paid=st.tuples(AMOUNTS, AMOUNTS, AMOUNTS), limit=st.sampled_from([5000, None, 1000]))
    def play(self, paid, limit):
        alice, bob, cy = ({"paid": Decimal(each) / 100} for each in paid)
        data = a_round(self.ref, alice=alice, bob=bob)
        data["hands"].append(CY | cy)
        Source.objects.update(approval_limit=limit)
        self.id, self.limit, self.nets = (
            record(self.source, data).id,
            limit,
            dict(zip(DUE, paid, strict=True)),
        )
        dispute(self.id)

    @rule(kind=st.sampled_from(["resettle", "top_up"]))
    def settle(self, kind):
        # The test of repayment checks what counts as an award. Here it only matters that they are kept.
        wanted = {stake.seat: DUE[stake.seat] + stake.awarded for stake in case_of(self.id).record.stakes}
        self.attempt(
            kind,
            {
                seat: wanted[seat] if kind == "resettle" else max(net, wanted[seat])
                for seat, net in self.nets.items()
            },
        )

    @rule(amounts=st.dictionaries(st.sampled_from(list(DUE)), AMOUNTS, min_size=1))
    def adjust(self, amounts):
        self.attempt("adjust", {seat: net + amounts.get(seat, 0) for seat, net in self.nets.items()}, amounts)

    @precondition(lambda self: len(self.posted) >= 2)
    @rule(kind=st.sampled_from(["void", "withdraw"]))
    def end(self, kind):
        self.attempt(kind, dict.fromkeys(DUE, 0))

    @precondition(lambda self: self.waiting)
    @rule(approve=st.sampled_from([True, True, False]))
    def second_look(self, approve):
        step = {"round_id": self.id, "basis": basis(self.id), "actor": self.ben}
        if approve:
            services.decide("approve", **step)
            self.post(*self.waiting)
        else:
            services.decide("decline", reason="No.", **step)
        self.waiting = None

    @precondition(lambda self: self.owed)
    @rule()
    def apply_in_the_game(self):
        owed = OwedCorrection.objects.filter(correction__round=self.id).first()
        mark_applied(correction_id=owed.pk, actor=self.ann)
        self.owed -= 1

    def attempt(self, kind, after, amounts=None):
        ended = "withdraw" in self.posted or ("void" in self.posted and kind != "withdraw")
        pointless = after == self.nets and kind not in ("void", "withdraw")
        refusable = bool(ended or pointless or self.waiting)
        try:
            result = correct(self.id, self.ann, kind, amounts=amounts)
        except RulesError:
            assert refusable
            return
        assert not refusable
        moves = positive_sum([after[seat] - self.nets[seat] for seat in DUE])
        assert isinstance(result, Correction) == (self.limit is None or self.moved + moves <= self.limit)
        if isinstance(result, Correction):
            self.post(kind, after, moves)
        else:
            self.waiting = kind, after, moves

    def post(self, kind, after, moves):
        self.owed = 0 if kind == "withdraw" else self.owed + (after != self.nets)
        self.nets, self.moved = after, self.moved + moves
        self.posted.append(kind)
        self.seen[kind] += 1

    @invariant()
    def entries_sum_to_zero_and_each_net_is_its_entries(self):
        document = round_document(case_of(self.id).record, self.source)
        totals = Counter()
        for settlement in document["settlements"]:
            amounts = {entry["seat"]: Decimal(entry["amount"]) * 100 for entry in settlement["entries"]}
            assert sum(amounts.values()) + Decimal(settlement["house"]) * 100 == 0
            totals.update(amounts)
        assert [each["kind"] for each in document["settlements"]] == ["original", *self.posted]
        assert (
            {hand["seat"]: Decimal(hand["net"]) * 100 for hand in document["hands"]}
            == dict(totals)
            == self.nets
        )
        assert RoundState.objects.get(pk=self.id).status == document["status"]

    @invariant()
    def the_queues_follow(self):
        assert OwedCorrection.objects.filter(correction__round=self.id).count() == self.owed
        stage = DisputeState.objects.get(dispute__round=self.id).stage
        assert stage == ("closed" if "withdraw" in self.posted else "open")


def test_any_sequence_of_corrections_keeps_the_books(source, ann, ben):
    refs, seen = count(), Counter()
    run_state_machine_as_test(
        lambda: Ledger(source, (ann, ben), str(next(refs)), seen),
        settings=settings(max_examples=15, stateful_step_count=10),
    )
    assert seen.total() >= 10, "too few corrections were posted to show anything"
    assert audit_source(source).problems == []
