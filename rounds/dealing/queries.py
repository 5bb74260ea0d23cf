"""Deals as they may be shown: without their seeds."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.http import Http404
from django.utils import timezone

from rounds.actor import Actor
from rounds.core.record import RoundRecord
from rounds.ledger.load import load_rounds
from rounds.ledger.sql import LARGEST_ID
from rounds.models import Deal, OpenDeal, Round, Source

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
    found = _commitments(actor, Deal.objects.filter(pk=deal_id)) if deal_id <= LARGEST_ID else []
    if not found:
        raise Http404
    return found[0]


def open_deals(actor: Actor, source: Source) -> list[Commitment]:
    """The newest open deals that this person committed to."""
    deals = Deal.objects.filter(pk__in=OpenDeal.objects.values("pk"), source=source, by=actor.by)
    return [deal for deal in _commitments(actor, deals) if deal.state == "open"]


def dealt_rounds(actor: Actor, source: Source) -> list[RoundRecord]:
    """The newest rounds that were dealt here."""
    # Ordering by deal, and filtering the source with `exclude`, makes the database use the index of deals.
    dealt = Round.objects.filter(deal__isnull=False).exclude(source__in=Source.objects.exclude(pk=source.pk))
    ids = list(dealt.order_by("-deal_id").values_list("pk", flat=True)[:MOST_SHOWN])
    return [seen for record in load_rounds(ids) if (seen := actor.view_of(record))]


def _commitments(actor: Actor, deals: QuerySet[Deal]) -> list[Commitment]:
    rows = actor.narrow(deals, player=None).annotate(
        round_id=Subquery(Round.objects.filter(deal=OuterRef("pk")).values("pk")),
        on_offer=Exists(OpenDeal.objects.filter(pk=OuterRef("pk"))),
    )
    return [Commitment(*row) for row in rows.order_by("-pk").values_list(*Commitment._fields)[:MOST_SHOWN]]
