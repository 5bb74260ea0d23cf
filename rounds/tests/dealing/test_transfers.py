from collections import Counter
from random import Random

from rounds.dealing.transfers import MOST_SEARCHED, transfers


def test_debts_that_cancel_in_groups_take_fewer_payments():
    # The largest loser paying the largest winner would take four.
    assert sorted(transfers({"a": -6, "b": -4, "c": 4, "d": 3, "e": 3, "f": 0})) == [
        ("a", "d", 3),
        ("a", "e", 3),
        ("b", "c", 4),
    ]


def test_the_payments_square_everyone_and_nobody_both_pays_and_collects():
    random = Random(18)
    for count in [*range(1, 12)] * 5 + [MOST_SEARCHED, 40]:
        nets = {f"p{number}": random.randint(-9, 9) for number in range(count - 1)}
        nets[""] = -sum(nets.values())
        payments, moved = transfers(nets), Counter()
        for payer, payee, amount in payments:
            assert nets[payer] < 0 < min(amount, nets[payee])
            moved.update({payer: -amount, payee: amount})
        assert all(moved[party] == net for party, net in nets.items())
        assert len(payments) < count
