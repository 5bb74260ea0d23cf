"""Deals as they may be shown, without their seeds, and hosts' tables with their rounds."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from operator import attrgetter
from typing import Literal, NamedTuple

from django.db.models import Exists, OuterRef, Subquery
from django.shortcuts import get_object_or_404
from django.utils import timezone

from rounds.actor import Actor
from rounds.core.record import RoundRecord, Status
from rounds.ledger.load import load_rounds
from rounds.models import Deal, HostTable, OpenDeal, Round, RoundState

LIFETIME = timedelta(hours=1)


class Commitment(NamedTuple):
    id: int
    source_id: int
    log_index: int
    at: datetime
    commitment: str
    round_id: int | None
    on_offer: bool

    @property
    def expires_at(self) -> datetime:
        return self.at + LIFETIME

    @property
    def state(self) -> Literal["open", "played", "expired"]:
        if self.round_id is not None:
            return "played"
        return "open" if self.on_offer and timezone.now() < self.expires_at else "expired"


def get_deal(actor: Actor, deal_id: int) -> Commitment:
    rows = actor.narrow(Deal.objects.filter(pk=deal_id), player=None).annotate(
        round_id=Subquery(Round.objects.filter(deal=OuterRef("pk")).values("pk")),
        on_offer=Exists(OpenDeal.objects.filter(pk=OuterRef("pk"))),
    )
    return Commitment._make(attrgetter(*Commitment._fields)(get_object_or_404(rows)))


def open_commitment(actor: Actor, table: HostTable) -> Commitment | None:
    deal = None if table.deal_id is None else get_deal(actor, table.deal_id)
    return deal if deal and deal.state == "open" else None


def rounds_at(table: HostTable, most: int | None = None) -> dict[int, RoundRecord]:
    """The table's rounds by number, newest first and as they stand now: undone, corrected or replaced."""
    numbers = {table.ref(number): number for number in range(table.rounds_played, 0, -1)[:most]}
    states = RoundState.objects.filter(source=table.source_id, ref__in=numbers).order_by("round_id")
    latest = dict(states.values_list("ref", "round_id"))
    records = {record.ref: record for record in load_rounds(list(latest.values()))}
    return {number: records[ref] for ref, number in numbers.items() if ref in records}


def last_round(table: HostTable) -> RoundRecord | None:
    return rounds_at(table, 1).get(table.rounds_played)


def totals_at(table: HostTable, rounds: Mapping[int, RoundRecord]) -> dict[str, int]:
    """Each player's net: those at the table in seat order, then any who have left it."""
    totals = dict.fromkeys(table.players, 0)
    for number, record in rounds.items():
        for stake in record.stakes if record.status is not Status.WITHDRAWN else ():
            player = table.name_now(stake.player, number)
            totals[player] = totals.get(player, 0) + stake.net
    return totals


def is_mispaid(record: RoundRecord) -> bool:
    """Whether some of its points are in the wrong hands, and nobody has yet decided what to do about it."""
    return record.status is Status.FLAGGED and record.at_stake > 0
