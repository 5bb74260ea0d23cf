"""Loads rounds as records, in a fixed number of queries.

Nothing here asks who may see a round. Pages and the API go through `rounds.history.queries`, which does.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TypeVar

from django.db.models import Max, Q, QuerySet
from django.db.models.expressions import RawSQL

from rounds.core.draft import Dealt
from rounds.core.record import BettorRecord, HandRecord, RoundRecord
from rounds.core.settlements import SettlementKind, SettlementRecord
from rounds.core.staging import in_batches
from rounds.ledger.rows import (
    ACCEPTANCES,
    BETTORS,
    CORRECTIONS,
    HANDS,
    ROUNDS,
    UNREADABLE,
    Codec,
    RoundDamaged,
    by_round,
)
from rounds.ledger.sql import any_of
from rounds.models import Acceptance, AppliedEntry, Correction, Hand, Handover, Round
from rules.models import RuleVersion

S = TypeVar("S", HandRecord, BettorRecord)
_DEAL = ("deal_id", "deal__commitment", "deal__server_seed", "client_seeds")
_LINKS = _REPLACES, _REPLACED_BY = "predecessor__replaced_id", "successor__round_id"
# A loaded and checked stake takes about a kilobyte, so a batch stays within a few tens of megabytes.
MOST_BETTORS_AT_ONCE = 20_000


def load_rounds(ids: Sequence[int]) -> list[RoundRecord]:
    """The rounds with these ids that exist, in the order given."""
    if not ids:
        return []
    try:
        records = _load(ids)
    except UNREADABLE as error:
        if len(ids) == 1:
            raise RoundDamaged(ids[0]) from error
        # The driver itself may have failed on a value, and does not say in which row.
        return load_rounds(ids[: len(ids) // 2]) + load_rounds(ids[len(ids) // 2 :])
    return [records[round_id] for round_id in ids if round_id in records]


def _load(ids: Sequence[int]) -> dict[int, RoundRecord]:
    wanted = any_of(ids)
    columns = ROUNDS.fetch(Round.objects.filter(pk__in=wanted), "rules_id", "imported_id", *_LINKS, *_DEAL)
    rules = RuleVersion.objects.in_bulk(set(columns["rules_id"]))
    with_boxes = list(compress(columns["id"], columns["shared"]))
    seats, is_bettor = Hand.objects.order_by("round_id", "seat"), Q(round__in=any_of(with_boxes), cards="")
    hands = _seats(HANDS, seats.filter(~is_bettor if with_boxes else Q(), round__in=wanted))
    bettors = _seats(BETTORS, seats.filter(is_bettor)) if with_boxes else {}
    decided = Acceptance.objects.filter(round__in=wanted).order_by("log_index")
    accepted = ACCEPTANCES.fetch(decided, "round_id")
    corrections, acceptances = load_corrections(wanted), by_round(accepted, ACCEPTANCES.build(accepted))
    found = set(columns["id"])
    if found - hands.keys() or set(columns["rules_id"]) - rules.keys():
        raise ValueError("a round without its hands or its rules")
    if {*corrections, *acceptances} - found:
        raise ValueError("a decision about a round that is gone")
    records = ROUNDS.build(
        columns,
        rules=[rules[pk].named for pk in columns["rules_id"]],
        hands=[hands[pk] for pk in columns["id"]],
        bettors=[tuple(bettors.get(pk, ())) for pk in columns["id"]],
        replaces=columns[_REPLACES],
        replaced_by=columns[_REPLACED_BY],
        dealt=map(_dealt, *(columns[name] for name in _DEAL)),
        import_id=columns["imported_id"],
        acceptances=[acceptances.get(pk, ()) for pk in columns["id"]],
    )
    for record in records:
        for correction in corrections.get(record.id, ()):
            record.add_correction(correction)
    return {record.id: record for record in records}


def _seats(codec: Codec[S], rows: QuerySet[Hand]) -> dict[int, list[S]]:
    columns = codec.fetch(rows, "round_id", "player__name")
    names = [name or "" for name in columns["player__name"]]
    return by_round(columns, codec.build(columns, player=names, net=columns["original"]))


def _dealt(deal_id: int | None, commitment: str, server_seed: str, client_seeds: str | None) -> Dealt | None:
    if deal_id is None and client_seeds is None:
        return None
    if deal_id is None or client_seeds is None:
        raise ValueError("half of a deal")
    return Dealt(deal_id, commitment, server_seed, json.loads(client_seeds))


def load_corrections(round_ids: RawSQL) -> dict[int, list[SettlementRecord]]:
    """By round id, the corrections of these rounds, oldest first."""
    rows = Correction.objects.filter(round__in=round_ids).order_by("log_index")
    columns = CORRECTIONS.fetch(rows, "round_id", "proposal__by", "applied__at")
    ids, rounds = columns["id"], columns["round_id"]
    if not ids:
        return {}
    marked = defaultdict(set)
    for pk, seat in AppliedEntry.objects.filter(correction__in=any_of(ids)).values_list("correction", "seat"):
        marked[pk].add(seat)
    withdrawal = SettlementKind.WITHDRAW.value
    withdrawn = {pk for pk, kind in zip(rounds, columns["kind"], strict=True) if kind == withdrawal}
    in_force = Handover.objects.filter(correction__in=any_of(ids)).exclude(round__correction__kind=withdrawal)
    taken_over = set(in_force.values_list("correction", flat=True) if withdrawn else ())
    corrections = CORRECTIONS.build(
        columns,
        proposed_by=[by or "" for by in columns["proposal__by"]],
        applied_at=columns["applied__at"],
        marked_seats=[frozenset(marked[pk]) for pk in ids],
        lapsed=[of in withdrawn and pk not in taken_over for pk, of in zip(ids, rounds, strict=True)],
    )
    return by_round(columns, corrections)


def batches_of_ids(ids: Sequence[int], most: int) -> Iterator[list[int]]:
    """Batches of at most `most` rounds' ids, in order. One ends early where its rounds have many bettors."""
    for start in range(0, len(ids), most):
        some = ids[start : start + most]
        seats = Hand.objects.filter(round__in=any_of(some), round__shared=True).values_list("round")
        # Bettors take the seats after the few hands, so the last seat, if undamaged, is near their number.
        counts = Counter({pk: last for pk, last in seats.annotate(Max("seat")) if isinstance(last, int)})
        yield from in_batches(some, most, counts.__getitem__, MOST_BETTORS_AT_ONCE)
