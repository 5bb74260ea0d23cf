"""Loads rounds as records, in a fixed number of queries.

Nothing here asks who may see a round. Pages and the API go through `rounds.history.queries`, which does.
"""

import json
from collections.abc import Sequence
from itertools import compress
from typing import TypeVar

from django.db.models import Q, QuerySet

from rounds.core.draft import Dealt
from rounds.core.record import BettorRecord, HandRecord, RoundRecord
from rounds.ledger.corrections import load_corrections
from rounds.ledger.damage import UNREADABLE, RoundDamaged
from rounds.ledger.rows import ACCEPTANCES, BETTORS, HANDS, ROUNDS, Codec, by_round
from rounds.ledger.sql import any_of
from rounds.models import Acceptance, Hand, Round
from rules.models import RuleVersion

S = TypeVar("S", HandRecord, BettorRecord)
_DEAL = ("deal_id", "deal__commitment", "deal__server_seed", "client_seeds")
_LINKS = _REPLACES, _REPLACED_BY = "predecessor__replaced_id", "successor__round_id"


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
    accepted = ACCEPTANCES.fetch(
        Acceptance.objects.filter(round__in=wanted).order_by("log_index"), "round_id"
    )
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
