"""Rounds kept on disk, so that a file of any size is read once and can still be checked afterwards."""

import marshal
from collections.abc import Iterator
from typing import IO

from rounds.diagnosis.cases import Case, CaseHand
from rules import Hand


def write_case(spool: IO[bytes], case: Case) -> None:
    packed = marshal.dumps((case.ref, case.bid, [(bytes(hand.cards), *hand[1:]) for hand in case.hands]))
    spool.write(len(packed).to_bytes(4) + packed)


def read_cases(spool: IO[bytes]) -> Iterator[Case]:
    spool.seek(0)
    while length := int.from_bytes(spool.read(4)):
        ref, bid, hands = marshal.loads(spool.read(length))
        yield Case(ref, bid, [CaseHand(Hand(cards), *rest) for cards, *rest in hands])
