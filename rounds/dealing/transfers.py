"""Who pays whom at the end of an evening."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

# The search doubles with each party. This is a full table, the house, and a few who left early.
MOST_SEARCHED = 14


class Transfer(NamedTuple):
    payer: str
    payee: str
    amount: int


def transfers(nets: Mapping[str, int]) -> list[Transfer]:
    """Payments that bring these nets, which sum to zero, back to zero.

    A group whose nets cancel settles in one payment fewer than it has members, so the fewest payments come
    from the most such groups. Past `MOST_SEARCHED` parties, everyone is one group.
    """
    parties = [party for party, net in nets.items() if net]
    groups = _cancelling_groups(parties, nets) if len(parties) <= MOST_SEARCHED else [parties]
    return [transfer for group in groups for transfer in _settle({party: nets[party] for party in group})]


def _cancelling_groups(parties: list[str], nets: Mapping[str, int]) -> Iterator[list[str]]:
    bits = {1 << place: party for place, party in enumerate(parties)}
    # For each subset of the parties, as a bit mask: its sum, and the most groups that cancel within it.
    sums, most = [0], [0]
    for subset in range(1, 1 << len(parties)):
        lowest = subset & -subset
        sums.append(sums[subset ^ lowest] + nets[bits[lowest]])
        most.append(max(most[subset ^ bit] for bit in bits if subset & bit) + (sums[subset] == 0))
    subset, group = len(sums) - 1, []
    while subset:
        bit = next(b for b in bits if subset & b and most[subset ^ b] == most[subset] - (sums[subset] == 0))
        group.append(bits[bit])
        subset ^= bit
        if sums[subset] == 0:
            yield group
            group = []


def _settle(nets: dict[str, int]) -> Iterator[Transfer]:
    """The largest loser pays the largest winner, until nothing is left."""
    while any(nets.values()):
        payer, payee = min(nets, key=nets.__getitem__), max(nets, key=nets.__getitem__)
        amount = min(-nets[payer], nets[payee])
        nets[payer] += amount
        nets[payee] -= amount
        yield Transfer(payer, payee, amount)
