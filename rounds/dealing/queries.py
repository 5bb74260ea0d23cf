"""Deals as they may be shown, without their seeds, and hosts' tables with their rounds."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from django.db.models import Exists, OuterRef, Subquery
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from rounds.actor import Actor
from rounds.core.record import RoundRecord, Status
from rounds.ledger.load import load_rounds
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Deal, HostTable, OpenDeal, Player, Round, RoundState, Source

LIFETIME = timedelta(hours=1)
MOST_SHOWN = 8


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
    if deal_id > LARGEST_ID:
        raise Http404
    rows = actor.narrow(Deal.objects.filter(pk=deal_id), player=None).annotate(
        round_id=Subquery(Round.objects.filter(deal=OuterRef("pk")).values("pk")),
        on_offer=Exists(OpenDeal.objects.filter(pk=OuterRef("pk"))),
    )
    for row in rows.values_list(*Commitment._fields):
        return Commitment(*row)
    raise Http404


def get_table(actor: Actor, table_id: int) -> HostTable:
    if table_id > LARGEST_ID:
        raise Http404
    return get_object_or_404(
        actor.narrow(HostTable.objects.select_related("source"), player=None), pk=table_id
    )


def latest_tables(source: Source) -> list[HostTable]:
    return list(HostTable.objects.filter(source=source).order_by("-pk")[:MOST_SHOWN])


def table_of(record: RoundRecord) -> HostTable | None:
    return HostTable.objects.filter(source=record.source_id, code=record.ref.rpartition("-")[0]).first()


def open_commitment(actor: Actor, table: HostTable) -> Commitment | None:
    deal = None if table.deal_id is None else get_deal(actor, table.deal_id)
    return deal if deal and deal.state == "open" else None


def rounds_at(table: HostTable, *, only_last: bool = False) -> dict[int, RoundRecord]:
    """The table's rounds by number, newest first and as they stand now: undone, corrected or replaced."""
    numbers = {
        table.ref(number): number for number in range(table.rounds_played, 0, -1)[: 1 if only_last else None]
    }
    states = RoundState.objects.filter(source=table.source_id, ref__in=numbers).order_by("round_id")
    latest = dict(states.values_list("ref", "round_id"))
    records = {record.ref: record for record in load_rounds(list(latest.values()))}
    return {number: records[ref] for ref, number in numbers.items() if ref in records}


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


def unknown_players(source: Source, names: Collection[str]) -> list[str]:
    known = set(Player.objects.filter(source=source, name__in=names).values_list("name", flat=True))
    return [name for name in names if name not in known]
